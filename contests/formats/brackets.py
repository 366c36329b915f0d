"""Building a bracket, afresh each time, from its seeds and its results.

Nothing records who advanced. A result counts only if it is between the two entrants whom the
earlier rounds send to its slot, so no correction can leave the bracket contradicting itself.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple, TypeVar

from contests.formats.base import (
    Origin,
    Position,
    Results,
    RoundName,
    Seat,
    Slot,
    Win,
    gettext_noop,
)

T = TypeVar("T")
WAITING = Seat(settled=False)


def seed_order(size: int) -> list[int]:
    """Seeds from top to bottom of a bracket whose size is a power of two: 1 8 4 5 2 7 3 6."""
    order = [1]
    while len(order) < size:
        order = [each for seed in order for each in (seed, 2 * len(order) + 1 - seed)]
    return order


def rounds_for(entrants: int) -> int:
    return (entrants - 1).bit_length()


def in_bracket_order(seeded: Sequence[T]) -> list[T | None]:
    """From top to bottom, with None for each bye."""
    order = seed_order(2 ** rounds_for(len(seeded)))
    return [seeded[seed - 1] if seed <= len(seeded) else None for seed in order]


def in_pairs(column: Sequence[T]) -> list[tuple[T, T]]:
    return list(zip(column[::2], column[1::2], strict=True))


def decide(
    position: Position,
    name: RoundName,
    first: Seat,
    second: Seat,
    wins: Mapping[Position, Win],
    forfeited_rounds: Mapping[int, Collection[int]],
) -> Slot:
    """The slot with its winner: by a result, by a bye, or because the other has withdrawn."""
    win = wins.get(position)
    if win and {first.entrant, second.entrant} == set(win):
        return Slot(*position, first, second, Seat(win.winner), Seat(win.loser), True, name)
    winner = loser = WAITING
    if first.settled and second.settled:
        present = [
            seat
            for seat in (first, second)
            if seat.entrant is not None
            and position[0] not in forfeited_rounds.get(seat.entrant, ())
        ]
        if len(present) == 1:
            winner, loser = present[0], second if present[0] is first else first
        elif not present:
            winner = loser = Seat()
    return Slot(*position, first, second, winner, loser, False, name)


class Feed(NamedTuple):
    """A seat, and where it is filled from."""

    seat: Seat
    origin: Origin | None = None


Column = list[Feed | None]  # None is a bye, whatever the results


class NumberedBracket:
    """Tables are numbered through the whole bracket, so no two that are open share a number.

    A bye has no slot, and a round of nothing but byes has no number.
    """

    def __init__(self, so_far: Results, after_round: int = 0) -> None:
        self.so_far, self.round = so_far, after_round
        self.slots: list[Slot] = []

    def add_round(
        self,
        pairs: Iterable[tuple[Feed | None, Feed | None]],
        name: RoundName,
        *,
        section: str = "",
        stage: str = "",
    ) -> tuple[Column, Column]:
        """Its winners and its losers, from top to bottom."""
        pairs = list(pairs)
        self.round += any(first and second for first, second in pairs)
        winners: Column = []
        losers: Column = []
        for row, (first, second) in enumerate(pairs):
            if not (first and second):
                winners.append(first or second)
                losers.append(None)
                continue
            slot = self.slot(first, second, name)
            self.slots.append(replace(slot, section=section, stage=stage, row=(row, len(pairs))))
            table = {"table": slot.table}
            won = Origin(gettext_noop("Winner of table %(table)d"), table)
            lost = Origin(gettext_noop("Loser of table %(table)d"), table)
            winners.append(Feed(slot.winner, won))
            losers.append(Feed(slot.loser, lost))
        return winners, losers

    def slot(self, first: Feed, second: Feed, name: RoundName) -> Slot:
        """The next table of the latest round."""
        position = self.round, len(self.slots) + 1
        slot = decide(
            position, name, first.seat, second.seat, self.so_far.wins, self.so_far.forfeited_rounds
        )
        return replace(slot, origins=(first.origin, second.origin))
