"""What a category's threshold and floors are doing, for the admin who sets them."""

from collections import Counter
from dataclasses import replace
from typing import NamedTuple

from contests.transactions import reading
from ratings.boards import Boards, read_ledgers
from ratings.engine.tiers import Tier
from ratings.ledger import rows

USUAL_THRESHOLDS = (5, 10, 30)


class Threshold(NamedTuple):
    matches: int
    ranked: int
    is_current: bool


class Figures(NamedTuple):
    thresholds: list[Threshold]
    active: int
    tiers: list[tuple[Tier, int]]
    floor_points: float
    floor_players: int


def category_figures(category_id: int) -> Figures:
    with reading():
        (ledger,) = read_ledgers(pk=category_id)
        board = Boards([ledger]).of(category_id)
        # A rating raised by the minimum, not by a floor, does not end on its floor. SQLite uses
        # the index `entry_on_floor` only if its condition is repeated to the letter.
        ((points, players),) = rows.fetch(
            f"SELECT coalesce(sum(adjustment), 0), count(DISTINCT player_id) FROM {rows.ENTRIES}"
            f" WHERE category_id = {ledger.pk:d} AND {rows.is_visible(ledger)}"
            " AND adjustment > 0.0 AND rating = floor"
        )

    def ranked_at(threshold: int) -> int:
        return len(replace(board, progress=board.matches / threshold).ranked())

    current = ledger.category.rules.provisional_matches
    in_tier = Counter(map(ledger.tiers.of, board.ranked().ratings.tolist()))
    return Figures(
        [Threshold(n, ranked_at(n), n == current) for n in sorted({*USUAL_THRESHOLDS, current})],
        ranked_at(1),
        [(tier, in_tier[tier]) for tier in ledger.tiers.all],
        points,
        players,
    )
