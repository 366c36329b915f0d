"""A category's past as plain values, and its replay in memory under any rules."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ratings.engine.rater import Rater
from ratings.engine.rules import Rules
from ratings.engine.state import GUEST, Side, State


class PastSide(NamedTuple):
    players: tuple[int, ...]
    place: int
    score: float | None = None
    first: bool = False
    points: int | None = None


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


class _States(dict[int, State]):
    def __init__(self, rater: Rater) -> None:
        self.rater = rater

    def __missing__(self, player: int) -> State:
        if player == GUEST:
            return self.rater.guest()
        return self.setdefault(player, self.rater.newcomer())


class MemoryReplay:
    def __init__(self, rules: Rules, openings: Openings) -> None:
        self.rater = Rater(rules)
        self.states: dict[int, State] = _States(self.rater)
        for player, opening in openings.items():
            self.states[player] = self.rater.opening(rules.start + opening[0], *opening[1:])

    def sides(self, match: PastMatch) -> list[Side]:
        """The match's sides with their players' present states, ready to forecast and rate."""
        state_of = self.states.__getitem__
        return [
            tuple.__new__(Side, ([*map(state_of, players)], place, score, first, points))
            for players, place, score, first, points in match.sides
        ]
