"""Where a player stands and how they came there: records, streaks, companions and rivals."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from django.db.models import Exists, OuterRef
from django.utils import timezone
from numpy.typing import NDArray

from contests.models import Match, Participant
from contests.models.matches import Status
from contests.transactions import id_batches
from ratings.boards import Board, Boards
from ratings.engine.rater import DRAW, LOSS, WIN, Rater
from ratings.engine.state import GUEST, Side, State
from ratings.engine.tiers import Tier, shown, shown_change
from ratings.ledger import rows
from ratings.ledger.points import Point, micros
from ratings.models import Ledger
from ratings.queries.disclosure import PublicStanding, is_established, public_standing
from ratings.queries.lookups import Named, names_of
from ratings.queries.matchmaking import Suggestion, suggested_opponents
from ratings.queries.rating_history import HISTORY, RatingHistory, matches_played, public_histories
from ratings.queries.recent_results import FieldRecord, Record

# In a larger field, being there together is not meeting.
MOST_SIDES_MET = 30
LISTED = 5
OTHER = f"coalesce(other.player_id, {GUEST:d})"

Column = NDArray[np.int64]


@dataclass(frozen=True, slots=True)
class BoardPosition:
    """A player on one board: the overall one if there is no ledger."""

    ledger: Ledger | None
    standing: PublicStanding
    ranked_players: int
    # The share of the other ranked players who are rated lower, rounded down.
    percentile: int | None
    next_tier: Tier | None

    @property
    def points_to_next_tier(self) -> int | None:
        if self.next_tier is None or self.next_tier.starts is None or self.standing.rating is None:
            return None
        return self.next_tier.starts - shown(self.standing.rating)


class Career:
    """All that a player's profile says of their ratings. Make and use it in one `reading()`."""

    def __init__(self, player_id: int, ledgers: Sequence[Ledger]) -> None:
        self.player_id, self._boards = player_id, Boards(ledgers)
        own = [each for each in ledgers if self._boards.snapshots[each.pk].state_of(player_id)]
        found = (_position(player_id, self._boards.of(ledger.pk), ledger) for ledger in own)
        # The most played first.
        self.positions = sorted(filter(None, found), key=lambda each: -each.standing.matches)
        self.overall = _position(player_id, self._boards.overall(), None)
        self.played = matches_played(player_id)
        self.histories = public_histories(player_id, ledgers, self.played)

    def suggested_opponents(self, ledger: Ledger) -> list[Suggestion]:
        match_ids = self.histories[ledger.pk]["match_id"].tolist()
        return suggested_opponents(self._boards, ledger.pk, self.player_id, match_ids)


def _position(player_id: int, board: Board, ledger: Ledger | None) -> BoardPosition | None:
    ranked = board.ranked()
    standing = board.standing(player_id, ranked.rank_of(player_id))
    if standing is None:
        return None
    threshold = ledger.rules.provisional_matches if ledger else None
    public = public_standing(standing, board.tiers, threshold)
    percentile = None
    if public.rank and len(ranked) > 1:
        percentile = 100 * int((ranked.keys > -standing.rating).sum()) // (len(ranked) - 1)
    above = board.tiers.all[board.tiers.all.index(public.tier) + 1 :] if public.tier else []
    return BoardPosition(ledger, public, len(ranked), percentile, above[0] if above else None)


class Streaks(NamedTuple):
    longest_winning: int
    longest_losing: int
    current: int
    current_outcome: int


def record(history: RatingHistory) -> Record:
    return Record.of(_duel_outcomes(history).tolist())


def field_record(history: RatingHistory) -> FieldRecord | None:
    in_field = history["sides"] > 2
    return FieldRecord.of(history["place"][in_field].tolist(), history["sides"][in_field].tolist())


def _duel_outcomes(history: RatingHistory) -> Column:
    outcomes: Column = history["outcome"][history["sides"] == 2]
    return outcomes


def streaks(history: RatingHistory) -> Streaks | None:
    outcomes = _duel_outcomes(history)
    if not len(outcomes):
        return None
    starts = np.append(0, np.flatnonzero(np.diff(outcomes)) + 1)
    lengths, kinds = np.diff(starts, append=len(outcomes)), outcomes[starts]
    winning, losing = (int(lengths[kinds == kind].max(initial=0)) for kind in (WIN, LOSS))
    return Streaks(winning, losing, int(lengths[-1]), int(kinds[-1]))


class Beaten(NamedTuple):
    rating: float
    exact: bool


def best_wins(history: RatingHistory, count: int) -> dict[int, Beaten]:
    """Match ids, each with the rating that was beaten, the highest first."""
    wins = history[(history["outcome"] == WIN) & ~np.isnan(history["opponent_rating"])]
    best = wins[np.argsort(-wins["opponent_rating"], kind="stable")[:count]]
    columns = best[["match_id", "opponent_rating", "settled"]].tolist()
    return {pk: Beaten(rating, bool(settled)) for pk, rating, settled in columns}


def every_match(played: Column, histories: Iterable[RatingHistory]) -> list[int]:
    """Rated or not, the latest first. The histories already give the time of nearly all of them."""
    rated = np.concatenate([np.empty(0, HISTORY), *histories])
    others: list[tuple[int, int]] = []
    # The 0 keeps the number of queries the same when all are rated.
    for batch in id_batches([0, *played[~np.isin(played, rated["match_id"])].tolist()]):
        found = Match.objects.filter(pk__in=batch).values_list("played_at", "pk")
        others += [(micros(played_at), pk) for played_at, pk in found]
    turns = np.column_stack([rated["at"], rated["match_id"]])
    times, ids = np.concatenate([turns, np.array(others, np.int64).reshape(-1, 2)]).T
    # While a match moves between categories, it may be in both ledgers.
    return list(dict.fromkeys(ids[np.lexsort((ids, times))[::-1]].tolist()))


class Companion(NamedTuple):
    player: Named
    record: Record


def companions(player_id: int, history: RatingHistory) -> tuple[list[Companion], list[Companion]]:
    """The opponents met most often, and the teammates with whom the player does best."""
    history = history[history["match_id"].argsort()]
    ids, met = history["match_id"], history["sides"] <= MOST_SIDES_MET
    # The history says who a duel was against. Only larger matches need their rows read.
    duels = history["opponent"] > 0
    matches, seated, apart, behind = _others(
        player_id, ids[met & ~duels],
        "match_id", OTHER, "other.side - own.side", "other.place - own.place",
    )  # fmt: skip
    opposed = apart != 0

    players, records = _records(
        np.append(history["opponent"][duels], seated[opposed]),
        np.append(history["outcome"][duels], np.sign(behind[opposed])),
    )
    opponents = _leading(players, records, records.sum(axis=1))
    squads = _others(player_id, ids[~met], "match_id", OTHER, own_side=True)
    matches, seated = np.hstack([squads, [matches[~opposed], seated[~opposed]]])
    players, records = _records(seated, _halves(history)[ids.searchsorted(matches)])
    # Two imagined draws keep one lucky win from outshining a long partnership.
    success = (records[:, 0] - records[:, 2]) / (records.sum(axis=1) + 2)
    teammates = _leading(players, records, success)

    names = names_of([player_id, *opponents, *teammates])
    return (
        [Companion(names[pk], record) for pk, record in opponents.items()],
        [Companion(names[pk], record) for pk, record in teammates.items()],
    )


def _halves(history: RatingHistory) -> Column:
    """Each match's outcome, where the top half of a field counts as a win."""
    half = np.sign(history["sides"] + 1 - 2 * history["place"])
    return np.where(history["sides"] == 2, history["outcome"], half)


def _others(player_id: int, match_ids: Column, *columns: str, own_side: bool = False) -> Column:
    """Columns about everyone else in these matches, in order of match.

    Plain SQL, since the ORM would take longer over a busy player's ids than the database does.
    """
    ids = ", ".join(map(str, [0, *match_ids.tolist()]))
    found = rows.fetch(f"""
        SELECT {", ".join(columns)}
        FROM contests_participant own JOIN contests_participant other USING (match_id)
        WHERE own.player_id = {player_id:d} AND {OTHER} <> own.player_id
        {"AND other.side = own.side" if own_side else ""} AND match_id IN ({ids}) ORDER BY match_id
    """)
    return np.array(found, np.int64).reshape(-1, len(columns)).T


def _records(players: Column, outcomes: Column) -> tuple[Column, Column]:
    """Each player but guests once, and a row of wins, draws and losses for each."""
    players, outcomes = players[players != GUEST], outcomes[players != GUEST]
    distinct, which = np.unique(players, return_inverse=True)
    counts = [
        np.bincount(which[outcomes == kind], minlength=len(distinct)) for kind in (WIN, DRAW, LOSS)
    ]
    return distinct, np.column_stack(counts)


def _leading(players: Column, records: Column, merits: NDArray[Any]) -> dict[int, Record]:
    best = np.argsort(-merits, kind="stable")[:LISTED]
    return dict(zip(players[best].tolist(), map(Record._make, records[best].tolist()), strict=True))


class Meetings(NamedTuple):
    """The matches that set two players against each other, the latest first."""

    match_ids: list[int]
    # The first player's, in the rated ones, by who finished ahead.
    record: Record
    any_field: bool

    @property
    def unrated(self) -> int:
        return len(self.match_ids) - sum(self.record)


def unrated_meetings(player_id: int, other_id: int) -> dict[int, list[Point]]:
    """By category: forfeits and unrated matches. A void one never took place."""
    other = Participant.objects.filter(player_id=other_id, match_id=OuterRef("match_id"))
    opposed = Participant.objects.filter(
        Exists(other.exclude(side=OuterRef("side"))), player_id=player_id
    )
    matches = Match.objects.filter(pk__in=opposed.values("match_id"))
    matches = matches.filter(status__in=[Status.FORFEIT, Status.UNRATED])
    found = defaultdict(list)
    for category_id, played_at, pk in matches.values_list("category_id", "played_at", "pk"):
        found[category_id].append(Point(micros(played_at), pk))
    return found


def meetings(one: RatingHistory, other: RatingHistory, unrated: Iterable[Point]) -> Meetings:
    _, own, theirs = np.intersect1d(one["match_id"], other["match_id"], return_indices=True)
    opposed = one["side"][own] != other["side"][theirs]
    one, other = one[own[opposed]], other[theirs[opposed]]
    points = sorted([*one[["at", "match_id"]].tolist(), *unrated], reverse=True)
    return Meetings(
        # During a replay, a match that is no longer rated may still be in the ledger.
        list(dict.fromkeys(match_id for _, match_id in points)),
        Record.of(np.sign(other["place"] - one["place"]).tolist()),
        bool((one["sides"] > 2).any()),
    )


@dataclass(frozen=True, slots=True)
class Forecast:
    """For a duel on neutral ground. Each pair is the shown change of the first, then the second."""

    chance: float
    first_wins: tuple[int, ...]
    draw: tuple[int, ...]
    second_wins: tuple[int, ...]


def rivals(
    ledger: Ledger, player_ids: Sequence[int]
) -> tuple[list[BoardPosition | None], Forecast | None]:
    """Where two players stand, and what a duel between them would do."""
    boards = Boards([ledger])
    board, snapshot = boards.of(ledger.pk), boards.snapshots[ledger.pk]
    forecast = _forecast(Rater(ledger.rules, snapshot.beliefs), *map(snapshot.state_of, player_ids))
    return [_position(pk, board, ledger) for pk in player_ids], forecast


def _forecast(rater: Rater, one: State | None, other: State | None) -> Forecast | None:
    """None unless both are established, since any part of it would give a rating away."""
    if not (one and other and all(is_established(each, rater.rules) for each in (one, other))):
        return None
    now = micros(timezone.now())

    def stakes(place: int, other_place: int) -> tuple[int, ...]:
        sides = [Side([one], place), Side([other], other_place)]
        return tuple(shown_change(c.rating_before, c.rating) for c in rater.what_if(sides, now))

    chance = rater.forecast(Side([one], 1), Side([other], 1), now)
    return Forecast(chance, stakes(1, 2), stakes(1, 1), stakes(2, 1))
