"""What a player has played lately, counting the reports that still wait."""

from datetime import datetime

from django.db.models import Count, Max, QuerySet

from contests.models import Category, Match, Participant, Player, Report, ReportedPlayer
from contests.models.categories import Policy
from contests.models.reports import State
from contests.reports.accounts import account_of
from contests.reports.filing import MAX_PLAYERS
from contests.results import Result, result_of

LOOKED_BACK = 40


def open_categories() -> QuerySet[Category]:
    return Category.objects.exclude(report_policy=Policy.ADMINS)


def _reports(player: Player) -> QuerySet[Report]:
    standing = [State.PENDING, State.DISPUTED, State.ACCEPTED]
    found = Report.objects.of(player).filter(state__in=standing, category__in=open_categories())
    return found.whole().order_by("-played_at")


def _matches(player: Player, categories: list[Category]) -> list[int]:
    """The latest entered, which an index finds at once, in order of play. No large fields."""
    own = Participant.objects.filter(player=player, match__category__in=categories)
    latest = list(own.order_by("-match_id").values_list("match_id", flat=True)[:LOOKED_BACK])
    found = Match.objects.filter(pk__in=latest, contest=None).exclude(status=Match.Status.VOID)
    small = found.annotate(size=Count("participants")).filter(size__lte=MAX_PLAYERS)
    return list(small.order_by("-played_at", "-pk").values_list("pk", flat=True))


def last_game(player: Player, category: Category | None = None) -> Result | None:
    """In a category that takes reports."""
    categories, games = [category] if category else list(open_categories()), []
    if report := _reports(player).filter(category__in=categories, match=None).first():
        games.append((report.played_at, account_of(report)))
    for match in Match.objects.filter(pk__in=_matches(player, categories)[:1]):
        games.append((match.played_at, result_of(match)))
    return max(games, key=lambda game: game[0])[1] if games else None


def last_spoken_of(player: Player) -> datetime | None:
    """When the last game that they reported or confirmed was played. "Again" means a later one."""
    spoke = ReportedPlayer.objects.filter(player=player).exclude(role="")
    latest: datetime | None = spoke.aggregate(latest=Max("report__played_at"))["latest"]
    return latest


def usual_category(player: Player) -> Category | None:
    """That of their last report, or else of their last game."""
    if own := Report.objects.by(player).filter(category__in=open_categories()).last():
        return own.category
    game = last_game(player)
    return game.category if game else open_categories().first()


def recent_company(player: Player, category: Category) -> list[Player]:
    """Those whom the player has played with or against, the latest first."""
    reports = _reports(player).filter(category=category, match=None).values_list("pk", flat=True)
    met = [
        *ReportedPlayer.objects.filter(report__in=list(reports[:LOOKED_BACK])).values_list(
            "report__played_at", "player"
        ),
        *Participant.objects.filter(match__in=_matches(player, [category])).values_list(
            "match__played_at", "player"
        ),
    ]
    met.sort(key=lambda meeting: meeting[0], reverse=True)
    ids = list(dict.fromkeys(pk for _played_at, pk in met if pk and pk != player.pk))
    players = Player.objects.in_bulk(ids)
    return [players[pk] for pk in ids if pk in players]
