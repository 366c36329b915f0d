"""A single-elimination bracket, worked out afresh from the seeds and the results.

Nothing records who advanced. A result counts only if it is between the two entrants whom the
earlier rounds send to its slot, so no correction can leave the bracket contradicting itself.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from contests.formats.ranks import SortKey, shared_ranks

Position = tuple[int, int]  # round and table, both from 1


class Win(NamedTuple):
    winner: int
    loser: int


class Seat(NamedTuple):
    """An entrant; or nobody, either for good (`settled`) or until an earlier match is played."""

    entrant: int | None = None
    settled: bool = True


WAITING = Seat(settled=False)


@dataclass(frozen=True)
class Slot:
    round: int
    table: int
    first: Seat
    second: Seat
    winner: Seat
    loser: Seat
    played: bool = False
    for_third_place: bool = False

    @property
    def position(self) -> Position:
        return self.round, self.table

    @property
    def entrants(self) -> list[int]:
        return [seat.entrant for seat in (self.first, self.second) if seat.entrant is not None]


def seed_order(size: int) -> list[int]:
    """Seeds from top to bottom of a bracket whose size is a power of two: 1 8 4 5 2 7 3 6."""
    order = [1]
    while len(order) < size:
        order = [each for seed in order for each in (seed, 2 * len(order) + 1 - seed)]
    return order


def bracket(
    seeds: Sequence[int],
    wins: Mapping[Position, Win],
    *,
    third_place: bool = False,
    withdrawn: Collection[int] = (),
) -> list[Slot]:
    """Every slot, round by round. The third-place match is table 2 of the last round."""
    rounds = (len(seeds) - 1).bit_length()
    seats = [Seat(seeds[n - 1]) if n <= len(seeds) else Seat() for n in seed_order(2**rounds)]
    slots: list[Slot] = []
    for round_ in range(1, rounds + 1):
        pairs = zip(seats[::2], seats[1::2], strict=True)
        added = [
            _slot((round_, table), first, second, wins, withdrawn)
            for table, (first, second) in enumerate(pairs, start=1)
        ]
        slots += added
        seats = [slot.winner for slot in added]
    if third_place and len(seeds) >= 4:
        upper, lower = slots[-3:-1]
        slots.append(_slot((rounds, 2), upper.loser, lower.loser, wins, withdrawn, third=True))
    return slots


def _slot(
    position: Position,
    first: Seat,
    second: Seat,
    wins: Mapping[Position, Win],
    withdrawn: Collection[int],
    third: bool = False,
) -> Slot:
    win = wins.get(position)
    if win and {first.entrant, second.entrant} == set(win):
        return Slot(*position, first, second, Seat(win.winner), Seat(win.loser), True, third)
    winner = loser = WAITING
    if first.settled and second.settled:
        present = [s for s in (first, second) if s.entrant not in (None, *withdrawn)]
        if len(present) == 1:
            winner, loser = present[0], second if present[0] is first else first
        elif not present:
            winner = loser = Seat()
    return Slot(*position, first, second, winner, loser, False, third)


def knockout_ranks(seeds: Sequence[int], slots: Sequence[Slot]) -> dict[int, int]:
    """Those out in the same round share a rank, and so do all who are still in."""
    keys: dict[int, SortKey] = dict.fromkeys(seeds, (-len(seeds), 0))
    for slot in slots:
        if not slot.winner.settled:
            continue
        for entrant in slot.entrants:
            won = entrant == slot.winner.entrant
            if slot.for_third_place:
                keys[entrant] = (1 - slot.round, -won)
            elif not won:
                keys[entrant] = (-slot.round, 0)
    return shared_ranks(keys)
