"""What goes into a rating system and what comes out."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from math import fsum
from typing import NamedTuple

# Times are whole microseconds since 1970: exact, and cheap to store, compare and subtract.
DAY = 86_400_000_000


@dataclass(slots=True)
class State:
    """One player in one category. A value that does not apply, or not yet, is 0.

    The fields with a `struct` code are stored in checkpoints, in this order and at that width.
    """

    rating: float = field(metadata={"struct": "d"})
    deviation: float = field(default=0.0, metadata={"struct": "d"})
    volatility: float = field(default=0.0, metadata={"struct": "d"})
    matches: int = field(default=0, metadata={"struct": "i"})
    peak: float = field(default=0.0, metadata={"struct": "d"})
    floor: float = field(default=0.0, metadata={"struct": "f"})
    last_played: int | None = None


STATE_FIELDS: dict[str, str] = {f.name: f.metadata["struct"] for f in fields(State) if f.metadata}


class Side(NamedTuple):
    members: Sequence[State]
    place: int
    score: float | None = None
    first: bool = False


# A system's result for one player: change, expected, actual, K, deviation going in, deviation
# after, volatility after. A plain tuple, since a replay makes millions.
Update = tuple[float, float, float, float, float, float, float]


def mean_rating(members: Sequence[State]) -> float:
    if len(members) == 1:
        return members[0].rating
    # fsum is exact, so the order of teammates cannot move even the last bit.
    return fsum(member.rating for member in members) / len(members)
