"""One player's entries, oldest first, as an array: a long career is summed up in a moment."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from ratings.models import Entry, Ledger
from ratings.queries.disclosure import is_public, public_opposition

RATINGS = ("rating", "rating_before", "deviation")
HISTORY = np.dtype(
    [(name, "i8") for name in ("category_id", "at", "match_id")]
    + [
        (name, "i4")
        for name in ("matches", "credit", "side", "place", "sides", "outcome", "settled")
    ]
    + [(name, "f8") for name in (*RATINGS, "opponent_rating")]
)
RatingHistory = NDArray[np.void]


def private_history(player_id: int, category_id: int | None = None) -> RatingHistory:
    """Not for visitors: it has provisional ratings."""
    entries = (
        Entry.objects.of_player(player_id, category_id).credited().values_list(*HISTORY.names or ())
    )
    history = np.array(list(entries), HISTORY)
    return history[np.lexsort((history["match_id"], history["at"]))]


def public_histories(player_id: int, ledgers: Iterable[Ledger]) -> dict[int, RatingHistory]:
    """A history for each category, with NaN for what visitors may not see."""
    whole, histories = private_history(player_id), {}
    for ledger in ledgers:
        history = histories[ledger.pk] = whole[whole["category_id"] == ledger.pk]
        for column in RATINGS:
            public = is_public(column, history["credit"], history["settled"], ledger.rules)
            history[column][~public] = np.nan
        history["opponent_rating"] = public_opposition(
            history["opponent_rating"], history["sides"], history["settled"]
        )
    return histories


def rated_part(history: RatingHistory) -> RatingHistory:
    """Public history starts at the establishing match."""
    part: RatingHistory = history[~np.isnan(history["rating"])]
    return part
