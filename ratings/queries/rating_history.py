"""One player's entries, oldest first, as an array: a long career is summed up in a moment."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from ratings.models import Entry, Ledger

HISTORY = np.dtype(
    [(name, "i8") for name in ("category_id", "at", "match_id")]
    + [(name, "i4") for name in ("matches", "side", "place", "sides", "outcome", "settled")]
    + [(name, "f8") for name in ("rating", "rating_before", "deviation", "opponent_rating")]
)
RatingHistory = NDArray[np.void]


def private_history(player_id: int, category_id: int | None = None) -> RatingHistory:
    """Not for visitors: it has provisional ratings."""
    entries = Entry.objects.of_player(player_id, category_id).values_list(*HISTORY.names or ())
    history = np.array(list(entries), HISTORY)
    return history[np.lexsort((history["match_id"], history["at"]))]


def public_histories(player_id: int, ledgers: Iterable[Ledger]) -> dict[int, RatingHistory]:
    """A history for each category, with NaN for what visitors may not see."""
    whole, histories = private_history(player_id), {}
    for ledger in ledgers:
        history = histories[ledger.pk] = whole[whole["category_id"] == ledger.pk]
        to_go = ledger.rules.provisional_matches - history["matches"]
        history["rating"][to_go > 0] = history["deviation"][to_go > 0] = np.nan
        history["rating_before"][to_go >= 0] = np.nan
        history["opponent_rating"][history["settled"] == 0] = np.nan
    return histories


def rated_part(history: RatingHistory) -> RatingHistory:
    """Public history starts at the establishing match."""
    part: RatingHistory = history[~np.isnan(history["rating"])]
    return part
