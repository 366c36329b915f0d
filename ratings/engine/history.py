"""A category's past as plain values, and its replay in memory under any rules."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ratings.engine.rater import Rater
from ratings.engine.rules import Rules
from ratings.engine.state import Side, State


class PastSide(NamedTuple):
    players: tuple[int, ...]
    place: int
    score: float | None = None
    first: bool = False


class PastMatch(NamedTuple):
    id: int
    at: int
    sides: Sequence[PastSide]


class Opening(NamedTuple):
    """A starting rating, counted from the category's start so that it fits any preset's scale."""

    above_start: float
    deviation: float | None
    matches: int
    established: bool = False


Openings = Mapping[int, Opening]


class MemoryReplay:
    def __init__(self, rules: Rules, openings: Openings) -> None:
        self.rater = Rater(rules)
        self.states: defaultdict[int, State] = defaultdict(self.rater.newcomer)
        for player, opening in openings.items():
            self.states[player] = self.rater.opening(rules.start + opening[0], *opening[1:])

    def sides(self, match: PastMatch) -> list[Side]:
        """The match's sides with their players' present states, ready to forecast and rate."""
        state_of = self.states.__getitem__
        return [
            tuple.__new__(Side, ([*map(state_of, players)], place, score, first))
            for players, place, score, first in match.sides
        ]
