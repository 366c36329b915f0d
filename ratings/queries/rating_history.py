"""One player's entries, oldest first, as an array: a long career is summed up in a moment."""

from collections.abc import Iterable

import numpy as np
from django.db import connection
from numpy.typing import NDArray

from ratings.ledger import rows
from ratings.models import Ledger
from ratings.queries.columns import fetch_columns, looked_up

TRAIL = np.dtype(
    [
        ("category_id", "i8"),
        ("at", "i8"),
        ("match_id", "i8"),
        ("matches", "i4"),
        ("side", "i4"),
        ("place", "i4"),
        ("sides", "i4"),
        ("outcome", "i4"),
        ("settled", "i4"),
        ("rating", "f8"),
        ("rating_before", "f8"),
        ("deviation", "f8"),
        ("opponent_rating", "f8"),
    ]
)
COLUMNS = TRAIL.names or ()
Trail = NDArray[np.void]
# Ratings travel as whole numbers of parts of a point, cut short so that they still round the same.
PARTS = 2**20
CUT = {"postgresql": "floor({})::bigint", "sqlite": "CAST({} AS integer)"}


def read_trail(player_id: int, category_id: int | None = None) -> Trail:
    """Not for visitors: it has provisional ratings."""
    floats = [name for name in COLUMNS if TRAIL[name].kind == "f"]
    cut = CUT[connection.vendor]
    entries = looked_up(rows.ENTRIES, "e", "e.match_id = p.match_id AND e.player_id = p.player_id")
    columns = fetch_columns(
        [cut.format(f"e.{name} * {PARTS}") if name in floats else f"e.{name}" for name in COLUMNS],
        f"contests_participant p {entries} CROSS JOIN ratings_ledger l"
        f" WHERE p.player_id = {player_id:d} AND l.category_id = e.category_id + 0"
        " AND (e.generation = l.generation OR e.generation < l.generation"
        " AND (e.at, e.match_id) < (l.cut_at, l.cut_match_id))",
    )
    trail = np.empty(len(columns[0]), TRAIL)
    for name, column in zip(COLUMNS, columns, strict=True):
        trail[name] = column / PARTS if name in floats else column
    if category_id is not None:
        trail = trail[trail["category_id"] == category_id]
    return trail[np.lexsort((trail["match_id"], trail["at"]))]


def public_trails(player_id: int, ledgers: Iterable[Ledger]) -> dict[int, Trail]:
    """A trail for each category, with NaN wherever `public_change` would give None."""
    whole, trails = read_trail(player_id), {}
    for ledger in ledgers:
        trail = trails[ledger.pk] = whole[whole["category_id"] == ledger.pk]
        to_go = ledger.rules.provisional_matches - trail["matches"]
        trail["rating"][to_go > 0] = trail["deviation"][to_go > 0] = np.nan
        trail["rating_before"][to_go >= 0] = np.nan
        trail["opponent_rating"][trail["settled"] == 0] = np.nan
    return trails


def rated_part(trail: Trail) -> Trail:
    """Public history starts at the establishing match."""
    part: Trail = trail[~np.isnan(trail["rating"])]
    return part
