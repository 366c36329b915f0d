"""One pairing, with the result that its match gives it."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple, Self

from contests.events.lineups import Lineup
from contests.formats.cards import Result
from contests.formats.knockout import Position, Win
from contests.models.entrants import Pairing
from contests.models.matches import Status

Scores = tuple[float | None, float | None]
NO_SCORES: Scores = None, None

# How each result is stored: the match's status, and the places of the first and second entrant.
STORED_AS = {
    Result.FIRST_WINS: (Status.PLAYED, 1, 2),
    Result.DRAW: (Status.PLAYED, 1, 1),
    Result.SECOND_WINS: (Status.PLAYED, 2, 1),
    Result.FIRST_BY_FORFEIT: (Status.FORFEIT, 1, 2),
    Result.SECOND_BY_FORFEIT: (Status.FORFEIT, 2, 1),
    Result.DOUBLE_FORFEIT: (Status.FORFEIT, 1, 1),
}
READ_AS = {stored: result for result, stored in STORED_AS.items()}
FIRST_WON = (Result.FIRST_WINS, Result.FIRST_BY_FORFEIT)
SECOND_WON = (Result.SECOND_WINS, Result.SECOND_BY_FORFEIT)


class Played(NamedTuple):
    """One participant of a match."""

    player_id: int
    side: int
    place: int
    score: float | None


@dataclass(frozen=True, slots=True)
class Table:
    round: int
    number: int
    first: Lineup
    second: Lineup
    pairing: Pairing | None = None  # a knockout stores none until there is a result
    status: str = ""  # the match's, if there is one
    result: Result | None = None
    scores: Scores = NO_SCORES

    @classmethod
    def read(
        cls, pairing: Pairing, first: Lineup, second: Lineup, status: str, played: Iterable[Played]
    ) -> Self:
        """A match between anyone but these two entrants gives no result."""
        members = defaultdict(list)
        for participant in played:
            members[participant.side].append(participant)
        sides = {frozenset(each.player_id for each in side): side[0] for side in members.values()}
        result, scores = None, NO_SCORES
        if status != Status.VOID and set(sides) == {first.player_ids, second.player_ids}:
            one, other = sides[first.player_ids], sides[second.player_ids]
            counted_as = Status.FORFEIT if status == Status.FORFEIT else Status.PLAYED
            result = READ_AS[
                counted_as, 1 + (one.place > other.place), 1 + (other.place > one.place)
            ]
            scores = one.score, other.score
        return cls(pairing.round, pairing.table, first, second, pairing, status, result, scores)

    @property
    def position(self) -> Position:
        return self.round, self.number

    @property
    def match_id(self) -> int | None:
        return self.pairing.match_id if self.pairing and self.status else None

    @property
    def is_void(self) -> bool:
        return self.status == Status.VOID

    @property
    def win(self) -> Win | None:
        if self.result in FIRST_WON:
            return Win(self.first.pk, self.second.pk)
        return Win(self.second.pk, self.first.pk) if self.result in SECOND_WON else None
