"""What goes into a rating system and what comes out."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import fsum
from typing import NamedTuple, Protocol

# Times are whole microseconds since 1970: exact, and cheap to store, compare and subtract.
DAY = 86_400_000_000


@dataclass(slots=True)
class State:
    """One player in one category. A value that does not apply, or not yet, is 0."""

    rating: float
    deviation: float = 0.0
    volatility: float = 0.0
    matches: int = 0
    peak: float = 0.0
    floor: float = 0.0
    last_played: int | None = None


class Side(NamedTuple):
    members: Sequence[State]
    place: int
    score: float | None = None
    first: bool = False


# A system's verdict on one player: change, expected, actual, K, deviation going in, deviation
# after, volatility after. A plain tuple, since a replay makes millions.
Update = tuple[float, float, float, float, float, float, float]


class System(Protocol):
    def newcomer(self) -> State: ...

    def updates(self, sides: Sequence[Side], ratings: Sequence[float], at: int) -> Iterable[Update]:
        """One update per player, in listing order. `ratings` has one rating per side."""

    def spread(self, members: Sequence[State], at: int) -> float:
        """How uncertain a side's rating is at that time, in points; 0 if the system can't say."""


def mean_rating(members: Sequence[State]) -> float:
    if len(members) == 1:
        return members[0].rating
    # fsum is exact, so the order of teammates cannot move even the last bit.
    return fsum(member.rating for member in members) / len(members)
