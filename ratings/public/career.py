"""Where a player stands, overall and in each category, and how they came there."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ratings.boards import Board, Boards
from ratings.engine.rater import LOSS, WIN
from ratings.engine.tiers import Tier, shown
from ratings.ledger import rows
from ratings.models import Ledger
from ratings.public.disclosure import PublicStanding, public_standing
from ratings.public.form import Record
from ratings.public.lookups import Named
from ratings.public.trails import Trail

# In a larger field, being there together is not meeting.
MOST_SIDES_MET = 30
LISTED = 5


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


class Companion(NamedTuple):
    player: Named
    matches: int
    record: Record


def companions(player_id: int, ledger: Ledger) -> tuple[list[Companion], list[Companion]]:
    """The opponents met most often, and the teammates with whom the player does best."""

    def entries(of: str) -> str:
        return (
            f"(SELECT match_id, player_id, side, place, sides, outcome FROM {rows.ENTRIES}"
            f" WHERE category_id + 0 = {ledger.pk:d} AND {rows.is_visible(ledger)}) AS {of}"
        )

    def leading(together: int, order: str) -> str:
        return (
            f"SELECT together, {order} AS merit, name, slug, total, wins, losses FROM"
            f" (SELECT * FROM met WHERE together = {together} ORDER BY {order} DESC, player_id"
            f" LIMIT {LISTED}) AS best JOIN contests_player ON id = player_id"
        )

    result = "CASE WHEN other.side = own.side THEN own.outcome ELSE other.place - own.place END"
    met = (
        "SELECT other.player_id, CAST(other.side = own.side AS integer) AS together,"
        f" count(*) AS total, count(*) FILTER (WHERE {result} > 0) AS wins,"
        f" count(*) FILTER (WHERE {result} < 0) AS losses"
        f" FROM contests_participant p CROSS JOIN {entries('own')} CROSS JOIN {entries('other')}"
        f" WHERE p.player_id = {player_id:d} AND own.match_id = p.match_id"
        f" AND own.player_id = p.player_id AND own.sides <= {MOST_SIDES_MET}"
        " AND other.match_id = own.match_id AND other.player_id != own.player_id GROUP BY 1, 2"
    )
    # Two imagined draws keep one lucky win from outshining a long partnership.
    success = "(wins - losses) / (total + 2.0)"
    found = rows.fetch(f"WITH met AS ({met}) {leading(0, 'total')} UNION ALL {leading(1, success)}")
    lists: tuple[list[Companion], list[Companion]] = [], []
    for together, _, name, slug, total, wins, losses in sorted(found, key=lambda r: (-r[1], r[3])):
        tally = Record(wins, total - wins - losses, losses)
        lists[together].append(Companion(Named(name, slug), total, tally))
    return lists
