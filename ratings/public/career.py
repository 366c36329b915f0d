"""Where a player stands, overall and in each category, and how they came there."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from contests.models import Match
from contests.transactions import id_batches
from ratings.boards import Board, Boards
from ratings.engine.rater import LOSS, WIN
from ratings.engine.tiers import Tier, shown
from ratings.ledger.points import micros
from ratings.models import Ledger
from ratings.public.columns import fetch_columns
from ratings.public.disclosure import PublicStanding, public_standing
from ratings.public.form import Record
from ratings.public.trails import TRAIL, Trail


@dataclass(frozen=True, slots=True)
class Position:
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


def positions(player_id: int, boards: Boards) -> tuple[Position | None, list[Position]]:
    """Overall, and in each of the player's categories, the most played first."""
    ledgers = boards.ledgers.values()
    own = [ledger for ledger in ledgers if boards.snapshots[ledger.pk].state_of(player_id)]
    found = [position(player_id, boards.of(ledger.pk), ledger) for ledger in own]
    overall = position(player_id, boards.overall(), None)
    return overall, sorted(filter(None, found), key=lambda each: -each.standing.matches)


def position(player_id: int, board: Board, ledger: Ledger | None) -> Position | None:
    ranked = board.ranked()
    standing = board.standing(player_id, ranked.ranks_of([player_id]).get(player_id))
    if standing is None:
        return None
    threshold = ledger.rules.provisional_matches if ledger else None
    public = public_standing(standing, board.tiers, threshold)
    percentile = None
    if public.rank and len(ranked) > 1:
        percentile = 100 * int((ranked.keys > -standing.rating).sum()) // (len(ranked) - 1)
    above = board.tiers.all[board.tiers.all.index(public.tier) + 1 :] if public.tier else []
    return Position(ledger, public, len(ranked), percentile, above[0] if above else None)


class Streaks(NamedTuple):
    longest_winning: int
    longest_losing: int
    current: int
    current_outcome: int


def record(trail: Trail) -> Record:
    return Record.of(trail["outcome"].tolist())


def streaks(trail: Trail) -> Streaks | None:
    outcomes = trail["outcome"]
    if not len(outcomes):
        return None
    starts = np.append(0, np.flatnonzero(np.diff(outcomes)) + 1)
    lengths, kinds = np.diff(starts, append=len(outcomes)), outcomes[starts]
    winning, losing = (int(lengths[kinds == kind].max(initial=0)) for kind in (WIN, LOSS))
    return Streaks(winning, losing, int(lengths[-1]), int(kinds[-1]))


def best_wins(trail: Trail, count: int) -> dict[int, float]:
    """Match ids, each with the rating that was beaten, the highest first."""
    wins = trail[(trail["outcome"] == WIN) & ~np.isnan(trail["opponent_rating"])]
    best = wins[np.argsort(-wins["opponent_rating"], kind="stable")[:count]]
    return dict(best[["match_id", "opponent_rating"]].tolist())


def every_match(player_id: int, trails: Iterable[Trail]) -> list[int]:
    """Rated or not, the latest first. The trails already give the time of nearly all of them."""
    rated = np.concatenate([np.empty(0, TRAIL), *trails])
    [played] = fetch_columns(["match_id"], f"contests_participant WHERE player_id = {player_id:d}")
    others: list[tuple[int, int]] = []
    # The 0 keeps the number of queries the same when all are rated.
    for batch in id_batches([0, *played[~np.isin(played, rated["match_id"])].tolist()]):
        found = Match.objects.filter(pk__in=batch).values_list("played_at", "pk")
        others += [(micros(played_at), pk) for played_at, pk in found]
    turns = np.column_stack([rated["at"], rated["match_id"]])
    times, ids = np.concatenate([turns, np.array(others, np.int64).reshape(-1, 2)]).T
    # While a match moves between categories, it may be in both ledgers.
    return list(dict.fromkeys(ids[np.lexsort((ids, times))[::-1]].tolist()))
