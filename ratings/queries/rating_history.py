"""One player's entries, oldest first, as an array: a long career is summed up in a moment."""

from bisect import bisect_right
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from contests.models import StartingRating
from contests.models.categories import MAX_MATCHES_BEFORE
from contests.transactions import reading
from ratings.ledger import rows
from ratings.ledger.snapshots import recall, remember, settled_milestones
from ratings.models import Ledger
from ratings.models.ledger import VISIBLE
from ratings.queries.disclosure import is_public, public_opposition

RATINGS = ("rating", "rating_before", "deviation")
HISTORY = np.dtype(
    [(name, "i8") for name in ("category_id", "at", "match_id", "opponent")]
    + [
        (name, "i4")
        for name in ("matches", "credit", "side", "place", "sides", "outcome", "settled")
    ]
    + [(name, "f8") for name in (*RATINGS, "opponent_rating")]
)
RatingHistory = NDArray[np.void]
_DERIVED = {
    # As `EntryQuerySet.credited` has it, once any head start is added.
    "credit": "e.matches",
    # The only other player in a match of two sides, if they were on the other one. Otherwise 0.
    "opponent": f"""CASE WHEN e.sides > 2 THEN 0 ELSE (
        SELECT CASE WHEN count(*) = 1 AND max(o.side) <> e.side THEN max(o.player_id) ELSE 0 END
        FROM {rows.ENTRIES} o WHERE o.match_id = e.match_id AND o.player_id <> e.player_id
        AND o.generation = e.generation AND o.category_id + 0 = e.category_id
    ) END""",
}
# A shorter career is quick enough to read each time.
LONG_CAREER = 200


def matches_played(player_id: int) -> NDArray[np.int64]:
    """Their ids, whatever their status."""
    found = rows.fetch(f"SELECT match_id FROM contests_participant WHERE player_id = {player_id:d}")
    return np.array([match_id for (match_id,) in found], np.int64)


def private_history(
    player_id: int, category_id: int | None = None, *, played: NDArray[np.int64] | None = None
) -> RatingHistory:
    """Not for visitors: it has provisional ratings. Give `matches_played` if it is in hand.

    Entries lie scattered over the ledger, so the process remembers the settled part of a long
    career, and reads only the rest.
    """
    with reading():
        played = matches_played(player_id) if played is None else played
        milestones = settled_milestones()
        recalled = [recall((stamp, player_id)) for _, _, stamp in milestones]
        known = np.concatenate([np.empty(0, HISTORY), *(r for r in recalled if r is not None)])
        rest = _entries(player_id, played[~np.isin(played, known["match_id"])])
    history = np.concatenate([known, rest])
    history = history[np.lexsort((history["match_id"], history["at"]))]
    for (owner, point, stamp), part in zip(milestones, recalled, strict=True):
        if part is None and len(history) >= LONG_CAREER:
            own = history[history["category_id"] == owner]
            settled = own[: bisect_right(own[["at", "match_id"]].tolist(), point)]
            if len(settled) >= LONG_CAREER:
                remember((stamp, player_id), settled.copy())
    return history if category_id is None else history[history["category_id"] == category_id]


def _entries(player_id: int, match_ids: NDArray[np.int64]) -> RatingHistory:
    """Plain SQL, which takes two thirds of the ORM's time over a busy player's entries."""
    columns = (_DERIVED.get(name, f"e.{name}") for name in HISTORY.names or ())
    shown = VISIBLE.format(
        "e.generation", "e.at", "e.match_id", "l.generation", "l.cut_at", "l.cut_match_id"
    )
    found = rows.fetch(f"""
        SELECT {", ".join(columns)}
        FROM {rows.ENTRIES} e CROSS JOIN ratings_ledger l
        WHERE e.match_id IN ({", ".join(map(str, [0, *match_ids.tolist()]))})
        AND e.player_id = {player_id:d} AND l.category_id = e.category_id + 0 AND {shown}
    """)
    history = np.array(found, HISTORY)
    brought = StartingRating.objects.filter(player_id=player_id, established=True)
    head_start = np.isin(history["category_id"], list(brought.values_list("category", flat=True)))
    history["credit"] += MAX_MATCHES_BEFORE * head_start
    return history


def public_histories(
    player_id: int, ledgers: Iterable[Ledger], played: NDArray[np.int64] | None = None
) -> dict[int, RatingHistory]:
    """A history for each category, with NaN for what visitors may not see."""
    whole, histories = private_history(player_id, played=played), {}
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
