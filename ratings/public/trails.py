"""One player's entries, oldest first, as an array: a long career is summed up in a moment."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from ratings.models import Entry, Ledger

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
Trail = NDArray[np.void]


def read_trail(player_id: int, category_id: int | None = None) -> Trail:
    """Not for visitors: it has provisional ratings."""
    entries = Entry.objects.of_player(player_id, category_id).values_list(*TRAIL.names or ())
    trail = np.array(list(entries), TRAIL)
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
