"""What the ledger says about a contest: ratings to seed it by, and the changes it made."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from math import fsum

from contests.formats import FORMATS
from contests.models import Contest, Pairing
from contests.models.contests import State
from contests.running.tournaments import Lineup, lineups
from contests.transactions import writing
from ratings.boards import Boards
from ratings.engine.tiers import shown, shown_change
from ratings.models import Entry, Ledger, StaleMark
from ratings.queries.disclosure import is_public
from ratings.queries.lookups import read_ledgers


@dataclass(slots=True)
class Movement:
    """One player's rating over one contest."""

    exact: float = 0  # private: for tie-breaks and the organiser
    change: int | None = 0  # the sum of what the match pages show; None if one shows none
    rating: int | None = None  # after their last match in it; None while provisional


Movements = dict[int, Movement]  # by player


def seeding_ratings(contest: Contest) -> dict[int, float]:
    """Seeds are public, so a provisional player counts at the rating that they started with."""
    (ledger,) = read_ledgers(pk=contest.category_id)
    players = contest.members.values_list("player_id", flat=True)
    return dict.fromkeys(players, ledger.rules.start) | public_ratings(contest)


def public_ratings(contest: Contest) -> dict[int, float]:
    """Of the contest's players who are established, or who brought a starting rating."""
    (ledger,) = read_ledgers(pk=contest.category_id)
    board = Boards([ledger]).of(ledger.pk)
    players = contest.members.values_list("player_id", flat=True)
    brought = contest.category.starting_ratings.filter(player__in=players)
    ratings = dict(brought.values_list("player_id", "rating"))
    standings = filter(None, map(board.standing, players))
    return ratings | {each.player_id: each.rating for each in standings if each.established}


def tournament_movements(contests: Sequence[Contest]) -> dict[int, Movements]:
    pairings = Pairing.objects.filter(contest__in=contests).exclude(match=None)
    owners = dict(pairings.values_list("match_id", "contest_id"))
    return _movements(contests, owners, match_id__in=pairings.values("match_id"))


def rating_changes(field: Iterable[Lineup], movements: Movements) -> dict[int, float]:
    """By entrant. A team's is the mean over its seats, whoever sat in them."""
    return {
        lineup.pk: fsum(movements.get(player.pk, Movement()).exact for player in lineup.squad)
        / len(lineup.players)
        for lineup in field
    }


def fix_rating_changes(**filters: int) -> None:
    """Store them for finished tournaments that are fully rated, so no later replay moves them."""
    due = Contest.objects.filter(
        state=State.FINISHED,
        format__in=[name for name, each in FORMATS.items() if each.is_tournament],
        final_rating_changes__isnull=True,
        **filters,
    ).exclude(category__in=StaleMark.objects.values("ledger_id"))
    for pk in list(due.values_list("pk", flat=True)):
        with writing():
            if contest := due.filter(pk=pk).first():
                movements = tournament_movements([contest])[pk]
                changes = rating_changes(lineups(contest.entrants.all()), movements)
                due.filter(pk=pk).update(final_rating_changes=changes)


def scoreboard_movements(
    contests: Sequence[Contest], players: Collection[int]
) -> dict[int, Movements]:
    owners = {contest.match_id: contest.pk for contest in contests if contest.match_id}
    # No match has the id 0. It keeps the number of queries the same when nothing is rated.
    return _movements(contests, owners, match_id__in=[0, *owners], player_id__in=players)


def _movements(
    contests: Sequence[Contest], owners: dict[int, int], **filters: object
) -> dict[int, Movements]:
    categories = {contest.pk: contest.category_id for contest in contests}
    ledgers = Ledger.objects.in_bulk(set(categories.values()))
    found: dict[int, Movements] = {contest.pk: defaultdict(Movement) for contest in contests}
    columns = "match_id", "category_id", "player_id", "rating_before", "rating", "credit"
    entries = Entry.objects.get_queryset().credited().filter(**filters).values_list("at", *columns)
    for _at, match_id, category_id, player_id, before, after, credit in sorted(entries):
        # A match that was moved still counts in the contest, but its rating is another scale's.
        if category_id == categories[owners[match_id]]:
            movement = found[owners[match_id]][player_id]
            movement.exact += after - before
            rules = ledgers[category_id].rules
            movement.rating = shown(after) if is_public("rating", credit, 0, rules) else None
            if movement.change is not None and is_public("rating_before", credit, 0, rules):
                movement.change += shown_change(before, after)
            else:
                movement.change = None
    return {pk: dict(movements) for pk, movements in found.items()}
