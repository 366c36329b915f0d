"""Score cards: what each entrant did in each round of a Swiss or a round robin."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum, StrEnum, auto
from typing import NamedTuple


class TableResult(StrEnum):
    FIRST_WINS = "first"
    DRAW = "draw"
    SECOND_WINS = "second"
    FIRST_BY_FORFEIT = "first-by-forfeit"
    SECOND_BY_FORFEIT = "second-by-forfeit"
    DOUBLE_FORFEIT = "double-forfeit"


class Outcome(Enum):
    WIN = auto()
    DRAW = auto()
    LOSS = auto()
    FORFEIT_WIN = auto()
    FORFEIT_LOSS = auto()
    FULL_BYE = auto()
    HALF_BYE = auto()
    ABSENT = auto()
    PENDING = auto()


OUTCOMES = {
    TableResult.FIRST_WINS: (Outcome.WIN, Outcome.LOSS),
    TableResult.DRAW: (Outcome.DRAW, Outcome.DRAW),
    TableResult.SECOND_WINS: (Outcome.LOSS, Outcome.WIN),
    TableResult.FIRST_BY_FORFEIT: (Outcome.FORFEIT_WIN, Outcome.FORFEIT_LOSS),
    TableResult.SECOND_BY_FORFEIT: (Outcome.FORFEIT_LOSS, Outcome.FORFEIT_WIN),
    TableResult.DOUBLE_FORFEIT: (Outcome.FORFEIT_LOSS, Outcome.FORFEIT_LOSS),
    None: (Outcome.PENDING, Outcome.PENDING),
}
PLAYED = frozenset({Outcome.WIN, Outcome.DRAW, Outcome.LOSS})
UNPLAYED_WINS = frozenset({Outcome.FORFEIT_WIN, Outcome.FULL_BYE})
WINS = UNPLAYED_WINS | {Outcome.WIN}


Scores = tuple[float | None, float | None]
NO_SCORES: Scores = None, None


class Meeting(NamedTuple):
    round: int
    first: int
    second: int
    result: TableResult | None = None
    scores: Scores = NO_SCORES


class SitOut(NamedTuple):
    round: int
    entrant: int
    outcome: Outcome = Outcome.FULL_BYE


class Turn(NamedTuple):
    outcome: Outcome
    opponent: int | None = None
    moved_first: bool = False
    score: float | None = None
    conceded: float | None = None


Card = list[Turn]


@dataclass(frozen=True)
class Points:
    win: float = 1
    draw: float = 0.5
    loss: float = 0

    def of(self, turn: Turn) -> float:
        if turn.outcome in WINS:
            return self.win
        if turn.outcome in (Outcome.DRAW, Outcome.HALF_BYE):
            return self.draw
        return self.loss if turn.outcome is Outcome.LOSS else 0

    def total(self, card: Card) -> float:
        return round(sum(map(self.of, card)), 6)


def score_cards(
    entrants: Iterable[int], meetings: Iterable[Meeting], sit_outs: Iterable[SitOut] = ()
) -> dict[int, Card]:
    """Cards up to the last round that has a result.

    A round that is only paired is left off, its byes too, so pairing changes no standing.
    """
    meetings = list(meetings)
    rounds = max((meeting.round for meeting in meetings if meeting.result), default=0)
    cards = {entrant: [Turn(Outcome.ABSENT)] * rounds for entrant in entrants}
    for round_, entrant, outcome in sit_outs:
        if round_ <= rounds:
            cards[entrant][round_ - 1] = Turn(outcome)
    for round_, first, second, result, (one, other) in meetings:
        if round_ <= rounds:
            for_first, for_second = OUTCOMES[result]
            cards[first][round_ - 1] = Turn(for_first, second, True, one, other)
            cards[second][round_ - 1] = Turn(for_second, first, False, other, one)
    return cards
