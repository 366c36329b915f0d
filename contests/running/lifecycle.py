"""A contest from draft to finished and back, and entering or leaving it."""

from collections.abc import Collection, Mapping, Sequence

from django.core.exceptions import ValidationError
from django.db import connection
from django.db.models import Count, Q, QuerySet, Value
from django.db.models.functions import Concat, Left, Substr
from django.utils import timezone
from django.utils.translation import gettext as _

from contests.formats import FORMATS, format_named, plans
from contests.formats.base import Format, TournamentFormat
from contests.formats.scoring import ScoreboardFormat
from contests.models import Bye, Contest, Entrant, Match, Member, Pairing, Player
from contests.models.contests import State
from contests.models.players import free_slug
from contests.names import clean_name, slug_stem
from contests.running.dates import follow_new_date
from contests.running.groups import admit_new_settings
from contests.running.rounds import pair_next_round, require_all_results
from contests.running.scoreboards import rescore, retitle
from contests.running.seeding import seeded_field
from contests.running.series import read_series, store_ranks
from contests.running.tournaments import lineups, read_tournament
from contests.signals import contest_refreshed
from contests.transactions import current_write, writing


def free_contest_slug(name: str) -> str:
    stem = slug_stem(name, "contest")
    taken = Contest.objects.filter(slug__startswith=stem).values_list("slug", flat=True)
    return free_slug(stem, set(taken))


def check_size(format_: type[Format], entrants: int) -> None:
    if not format_.fits(entrants):
        names = {"format": _(format_.label), "limit": format_.most_entrants}
        raise ValidationError(_("%(format)s: the limit is %(limit)d entrants.") % names)


def start(
    contest: Contest, *, format: str = "", ratings: Mapping[int, float] | None = None
) -> None:
    """Seed as `contest.seeding` says. `ratings` are by player, for seeding by rating."""
    with writing():
        contest.refresh_from_db()
        if contest.state != State.DRAFT:
            return
        contest.format, contest.state = format or contest.format, State.RUNNING
        if contest.format not in FORMATS:
            raise ValidationError(_("Choose a format."))
        # They gave their places up, so they must not leave walkovers in the draw.
        contest.entrants.filter(withdrawn=True, submissions=None).delete()
        if waiting := lineups(list(incomplete_teams(contest)[:10])):
            message = _(
                "These teams lack a player, or one has yet to agree: %s. "
                "Check them in to start with them as they are, or remove them."
            )
            raise ValidationError(message % ", ".join(map(str, waiting)))
        if contest.date is None or contest.date >= timezone.localdate():
            contest.started_at = timezone.now().replace(microsecond=0)
            contest.date = timezone.localdate(contest.started_at)
        check_size(format_named(contest.format), contest.entrants.count())
        contest.save()
        rules = contest.rules
        if isinstance(rules, TournamentFormat):
            _draw(contest, rules, ratings)
        # They were asked for while the format and the number of rounds were still open.
        Bye.objects.filter(entrant__contest=contest, round__gt=last_bye_round(contest)).delete()


def incomplete_teams(contest: Contest) -> QuerySet[Entrant]:
    """In a draft: those with an open seat or an unanswered invitation, unless checked in."""
    unchecked = contest.entrants.filter(checked_in=False)
    lacking = Q(pk__in=contest.members.filter(is_invited=True).values("entrant"))
    if contest.team_size > 1:
        regulars = contest.members.filter(is_substitute=False).values("entrant")
        short = regulars.annotate(size=Count("pk")).filter(size__lt=contest.team_size)
        lacking |= Q(pk__in=short.values("entrant"))
    return unchecked.filter(lacking).order_by("pk")


def _draw(contest: Contest, rules: TournamentFormat, ratings: Mapping[int, float] | None) -> None:
    field = seeded_field(contest, ratings)
    if len(field) < 2:
        raise ValidationError(_("A contest needs at least two entrants."))
    if reason := rules.reason_not_to_start(len(field)):
        raise ValidationError(_(reason))
    for seed, lineup in enumerate(field, start=1):
        lineup.entrant.seed = seed
    Entrant.objects.bulk_update([lineup.entrant for lineup in field], ["seed"])
    if rules.pairs_by_round:
        pair_next_round(contest, 1)
    elif rounds := rules.schedule([lineup.pk for lineup in field]):
        Pairing.objects.bulk_create(
            Pairing(contest=contest, round=round_, table=table, first_id=first, second_id=second)
            for round_, pairs in enumerate(rounds, start=1)
            for table, (first, second) in enumerate(pairs, start=1)
        )


def back_to_draft(contest: Contest) -> None:
    with writing():
        contest.refresh_from_db()
        if matches_of(contest).exclude(status=Match.Status.VOID).exists():
            raise ValidationError(_("The contest has results. Clear them first."))
        contest.pairings.all().delete()
        contest.entrants.update(seed=None, forfeited_rounds=[], group_place=None)
        contest.members.exclude(picked_for=[]).update(picked_for=[])
        if contest.started_at:
            contest.date = contest.started_at = None
        contest.state, contest.round_dates, contest.final_rating_changes = State.DRAFT, {}, None
        contest.save()


def finish(contest: Contest) -> None:
    with writing():
        contest.refresh_from_db()
        if contest.state == State.DRAFT:
            raise ValidationError(_("The contest has not started."))
        rules = contest.rules
        if contest.is_series:
            if not read_series(contest).played:
                raise ValidationError(_("No game has been played yet."))
        elif not isinstance(rules, ScoreboardFormat):
            require_all_results(read_tournament(contest))
        elif reason := rules.reason_not_to_finish(contest.entrants.values(*rules.ranked_by)):
            raise ValidationError(_(reason))
        contest.state = State.FINISHED
        contest.save()
        refresh(contest.pk)
        contest.refresh_from_db()
        if contest.is_scoreboard and not contest.match_id:
            raise ValidationError(_("Fewer than two entrants took part: nothing can be rated."))


def warning_before_finish(contest: Contest) -> str:
    rules = contest.rules
    if contest.is_live and contest.is_series:
        series = read_series(contest)
        if 0 < len(series.played) < (planned := series.rules.games or 0):
            names = {"played": len(series.played), "planned": planned}
            return _("Games played so far: %(played)d of %(planned)d.") % names
    if not (contest.is_live and isinstance(rules, ScoreboardFormat)):
        return ""
    ranked = contest.entrants.exclude(rank=None).values(*rules.ranked_by)
    if rules.reason_not_to_finish(ranked):
        return ""
    text, count = rules.warning_before_finish(ranked)
    return _(text) % count if count else ""


def reopen(contest: Contest) -> None:
    """A scoreboard's match is withdrawn until it is finished again."""
    finished = Contest.objects.filter(pk=contest.pk, state=State.FINISHED)
    finished.update(state=State.RUNNING, final_rating_changes=None)
    contest.refresh_from_db()


def refresh(contest_id: int) -> None:
    """Bring what is stored about a contest in line with its results."""
    contest = Contest.objects.filter(pk=contest_id).first()
    if contest is None:
        return
    if contest.is_series:
        store_ranks(series := read_series(contest))
        if contest.state == State.FINISHED and not series.played:
            reopen(contest)
    elif contest.is_scoreboard:
        rescore(contest)
        # What that wrote needs no second look.
        current_write().contests.discard(contest_id)
    elif contest.state == State.FINISHED and read_tournament(contest).unplayed:
        reopen(contest)
    contest_refreshed.send(None, contest_id=contest_id)


def matches_of(contest: Contest) -> QuerySet[Match]:
    if contest.is_scoreboard:
        return Match.objects.filter(contest=contest)
    return Match.objects.filter(pairing__contest=contest)


def change_settings(contest: Contest) -> None:
    """Save an edited contest. Its matches follow it, but later rounds keep their own dates."""
    with writing():
        old = Contest.objects.get(pk=contest.pk)
        admit_new_settings(old, contest)
        if contest.date != old.date:
            contest.started_at = None
        contest.save()
        if contest.is_scoreboard or not (contest.date and old.date):
            return
        matches = matches_of(contest)
        if contest.name != old.name:
            was, now = (f"{clean_name(each.name)}:" for each in (old, contest))
            renamed = Concat(Value(now), Substr("title", len(was) + 1))
            retitle(matches.filter(title__startswith=was), Left(renamed, 200))
        if contest.category != old.category:
            matches.update(category=contest.category)
        if contest.date != old.date:
            follow_new_date(contest, old.date, contest.date)


def clear_entrants(contest: Contest) -> None:
    contest.pairings.all().delete()
    # Django would load every submission and member in order to delete it.
    with connection.cursor() as cursor:
        own = "SELECT id FROM contests_entrant WHERE contest_id = %s"
        for table in ("contests_submission", "contests_bye", "contests_member"):
            cursor.execute(f"DELETE FROM {table} WHERE entrant_id IN ({own})", [contest.pk])
        cursor.execute("DELETE FROM contests_entrant WHERE contest_id = %s", [contest.pk])


def delete_contest(contest: Contest) -> None:
    """With its matches, so that every rating is as if it had never been held."""
    with writing():
        match_ids = list(matches_of(contest).values_list("pk", flat=True))
        clear_entrants(contest)
        contest.delete()
        Match.objects.filter(pk__in=match_ids).delete()


def takes_entries(contest: Contest) -> bool:
    return contest.state == State.DRAFT or (contest.is_live and contest.rules.takes_late_entries)


def enter_players(contest: Contest, players: Sequence[Player]) -> list[Entrant]:
    """One entrant for each player who is not yet in."""
    with writing():
        entered = set(contest.members.values_list("player_id", flat=True))
        new = [player for player in dict.fromkeys(players) if player.pk not in entered]
        return enter_teams(contest, [[player] for player in new])


def enter_team(contest: Contest, players: Sequence[Player], name: str = "") -> Entrant:
    with writing():
        if not players:
            raise ValidationError(_("A team needs at least one player."))
        if member := contest.members.filter(player__in=players).first():
            raise ValidationError(_("%s is already in this contest.") % member.player.name)
        return enter_teams(contest, [list(dict.fromkeys(players))], name)[0]


def admit_entrants(contest: Contest, team_sizes: Sequence[int], *, replaced: int = 0) -> None:
    """Every way of adding entrants passes here first.

    Lowering the cap removes nobody, so a field may take the place of a `replaced` one as large.
    """
    # A size of 1 is the default, and leaves teams to the organiser.
    if 1 < contest.team_size < max(team_sizes, default=0):
        message = _("A team here has %d players. Add any others as substitutes.")
        raise ValidationError(message % contest.team_size)
    check_size(format_named(contest.format), contest.entrants.count() + len(team_sizes))
    if len(team_sizes) > replaced:
        contest.check_room(len(team_sizes))


def enter_teams(
    contest: Contest,
    teams: Sequence[Sequence[Player]],
    name: str = "",
    *,
    bench: Collection[int] = (),
) -> list[Entrant]:
    """`bench` has the ids of those in `teams` who are substitutes."""
    contest.refresh_from_db()
    if not takes_entries(contest):
        raise ValidationError(_("This contest takes no more entries."))
    admit_entrants(contest, [sum(each.pk not in bench for each in team) for team in teams])
    entrants = Entrant.objects.bulk_create(Entrant(contest=contest, team=name) for _ in teams)
    Member.objects.bulk_create(
        Member(contest=contest, entrant=entrant, player=player, is_substitute=player.pk in bench)
        for entrant, team in zip(entrants, teams, strict=True)
        for player in team
    )
    return entrants


def remove_entrant(entrant: Entrant) -> None:
    with writing():
        paired = entrant.contest.pairings.filter(Q(first=entrant) | Q(second=entrant))
        games = read_series(entrant.contest).games.values() if entrant.contest.is_series else ()
        played = paired.exists() or any(entrant.pk in game.finishes for game in games)
        if entrant.seed or entrant.out_in or played or entrant.submissions.exists():
            raise ValidationError(_("%s has taken part. Withdraw them instead.") % entrant)
        entrant.delete()


def last_bye_round(contest: Contest) -> int:
    """0 if the contest takes no byes."""
    if not contest.rules.takes_byes:
        return 0
    if contest.state != State.DRAFT:
        return read_tournament(contest).planned_rounds
    offered = plans(max(2, contest.entrants.count()), contest.settings)
    return max((plan.rounds for plan in offered if FORMATS[plan.format].takes_byes), default=0)


def grant_bye(entrant: Entrant, number: int, worth: str = Bye.Worth.DRAW) -> None:
    """For a round still to be paired, or one that a latecomer missed."""
    with writing():
        pairings = entrant.contest.pairings.filter(round=number)
        if pairings.filter(Q(first=entrant) | Q(second=entrant)).exists():
            names = {"name": entrant, "round": number}
            raise ValidationError(_("%(name)s is already paired in round %(round)d.") % names)
        Bye(entrant=entrant, round=number, worth=worth).clean_fields()
        if number > last_bye_round(Contest.objects.get(pk=entrant.contest_id)):
            raise ValidationError(_("This contest has no round %d to sit out.") % number)
        Bye.objects.update_or_create(entrant=entrant, round=number, defaults={"worth": worth})
