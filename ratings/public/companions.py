"""Whom a player has played against, and with."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ratings.engine.rater import DRAW, LOSS, WIN
from ratings.public.columns import Column, fetch_columns, looked_up
from ratings.public.form import Record
from ratings.public.lookups import Named, names_of
from ratings.public.trails import Trail

# In a larger field, being there together is not meeting.
MOST_SIDES_MET = 30
LISTED = 5


class Companion(NamedTuple):
    player: Named
    record: Record


def companions(player_id: int, trail: Trail) -> tuple[list[Companion], list[Companion]]:
    """The opponents met most often, and the teammates with whom the player does best."""
    trail = trail[trail["sides"] <= MOST_SIDES_MET]
    trail = trail[trail["match_id"].argsort()]
    ids = "), (".join(map(str, [0, *trail["match_id"].tolist()]))
    matches, seated, sides, places = fetch_columns(
        ["match_id", "player_id", "side", "place"],
        f"(VALUES ({ids})) AS m {looked_up('contests_participant', 'p', 'match_id = m.column1')}",
    )
    # Each participant's match in the trail, and the player's own seat in that match.
    turn, mine = trail["match_id"].searchsorted(matches), np.flatnonzero(seated == player_id)
    own = mine[matches[mine].argsort()][turn]
    opposed = sides != sides[own]
    together = ~opposed & (seated != player_id)

    players, records = _records(seated[opposed], np.sign(places - places[own])[opposed])
    opponents = _leading(players, records, records.sum(axis=1))
    players, records = _records(seated[together], trail["outcome"][turn][together])
    # Two imagined draws keep one lucky win from outshining a long partnership.
    success = (records[:, 0] - records[:, 2]) / (records.sum(axis=1) + 2)
    teammates = _leading(players, records, success)

    names = names_of([player_id, *opponents, *teammates])
    return (
        [Companion(names[pk], record) for pk, record in opponents.items()],
        [Companion(names[pk], record) for pk, record in teammates.items()],
    )


def _records(players: Column, outcomes: Column) -> tuple[Column, Column]:
    """Each player once, and a row of wins, draws and losses for each."""
    distinct, which = np.unique(players, return_inverse=True)
    counts = [
        np.bincount(which[outcomes == kind], minlength=len(distinct)) for kind in (WIN, DRAW, LOSS)
    ]
    return distinct, np.column_stack(counts)


def _leading(players: Column, records: Column, merits: NDArray[Any]) -> dict[int, Record]:
    best = np.argsort(-merits, kind="stable")[:LISTED]
    return dict(zip(players[best].tolist(), map(Record._make, records[best].tolist()), strict=True))
