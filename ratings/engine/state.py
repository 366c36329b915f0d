"""What goes into a rating system and what comes out."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from math import fsum
from typing import NamedTuple

# Times are whole microseconds since 1970: exact, and cheap to store, compare and subtract.
DAY = 86_400_000_000
# Stands for any guest where a history lists players' ids.
GUEST = -1

# Home sides win about two thirds of decided games. Far more means the winner was listed first.
MOST_FIRST_SIDE_WINS = 0.8
# A few home wins in a row are no reason to tell anyone that their file is at fault.
FEWEST_TO_SUSPECT = 20


@dataclass(slots=True)
class State:
    """One player in one category. A value that does not apply, or not yet, is 0.

    The fields with a `struct` code are stored in checkpoints, in this order and at that width.
    """

    rating: float = field(metadata={"struct": "d"})
    deviation: float = field(default=0.0, metadata={"struct": "d"})
    volatility: float = field(default=0.0, metadata={"struct": "d"})
    matches: int = field(default=0, metadata={"struct": "i"})
    # Only an established player has one, so it also marks whoever was established on arrival.
    peak: float = field(default=0.0, metadata={"struct": "d"})
    floor: float = field(default=0.0, metadata={"struct": "f"})
    last_played: int | None = None
    # Whatever else the system keeps about a player: see `System.own_values`.
    own: tuple[float, ...] = ()
    # A newcomer for one match, whose state is never kept.
    guest: bool = False


STATE_FIELDS: dict[str, str] = {f.name: f.metadata["struct"] for f in fields(State) if f.metadata}


class Side(NamedTuple):
    members: Sequence[State]
    place: int
    score: float | None = None
    first: bool = False
    # Over all sets, if their points are kept. The score is then the sets won.
    points: int | None = None


# A system's result for one player: change from the result, expected, actual, K, deviation going
# in, deviation after, volatility after, change from experience. A plain tuple, since a replay
# makes millions.
Update = tuple[float, float, float, float, float, float, float, float]


def winning_margin(one: Side, other: Side) -> float | None:
    """0 for a draw. None if a score is missing, or if the scores do not tell the winner apart."""
    if one.score is None or other.score is None:
        return None
    return 0.0 if one.place == other.place else abs(one.score - other.score) or None


def points_margin(one: Side, other: Side) -> float | None:
    """The same in set points. A win with fewer points than the loser is the narrowest of wins."""
    if one.points is None or other.points is None or winning_margin(one, other) is None:
        return None
    lead = one.points - other.points if one.place < other.place else other.points - one.points
    return 0.0 if one.place == other.place else float(max(lead, 0))


def mean_rating(members: Sequence[State]) -> float:
    if len(members) == 1:
        return members[0].rating
    # fsum is exact, so the order of teammates cannot move even the last bit.
    return fsum(member.rating for member in members) / len(members)
