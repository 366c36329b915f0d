"""Which format suits a field, and what each would take."""

from typing import NamedTuple

from contests.formats.swiss import default_rounds

LARGEST_DOUBLE_ROUND_ROBIN = 4
LARGEST_ROUND_ROBIN = 7


class Plan(NamedTuple):
    format: str
    rounds: int
    matches: int
    suggested: bool


def plans(entrants: int, swiss_rounds: int | None = None) -> list[Plan]:
    """The suggested plan first: all play all while that fits in an evening, then a Swiss."""
    cycle, pairs = entrants - 1 + entrants % 2, entrants * (entrants - 1) // 2
    rounds = swiss_rounds or default_rounds(entrants)
    double = entrants <= LARGEST_DOUBLE_ROUND_ROBIN
    swiss = entrants > LARGEST_ROUND_ROBIN
    options = [
        Plan("swiss", rounds, rounds * (entrants // 2), swiss),
        Plan("knockout", default_rounds(entrants), entrants - 1, suggested=False),
        Plan("round-robin", cycle, pairs, not double and not swiss),
        Plan("double-round-robin", 2 * cycle, 2 * pairs, double),
    ]
    return sorted(options, key=lambda plan: not plan.suggested)
