"""A single-elimination bracket, worked out afresh from the seeds and the results.

Nothing records who advanced. A result counts only if it is between the two entrants whom the
earlier rounds send to its slot, so no correction can leave the bracket contradicting itself.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from pydantic import Field

from contests.formats.base import (
    Plan,
    Position,
    Results,
    RoundName,
    Seat,
    Slot,
    TournamentFormat,
    Win,
    gettext_noop,
)
from contests.formats.ranks import SortKey, shared_ranks
from contests.formats.tiebreaks import EntrantStanding

WAITING = Seat(settled=False)
# By the number of rounds that follow.
LAST_ROUNDS = gettext_noop("Final"), gettext_noop("Semi-finals"), gettext_noop("Quarter-finals")


class Knockout(TournamentFormat):
    name = "knockout"
    label = gettext_noop("Knockout")
    most_entrants = 2048
    has_bracket = True
    views = ("bracket",)
    start_options = {"third_place": gettext_noop("With a third-place match")}

    third_place: bool = Field(default=False, title=gettext_noop("third-place match"))

    def plan(self, entrants: int) -> Plan:
        return Plan(self.name, (entrants - 1).bit_length(), entrants - 1)

    def bracket(self, results: Results) -> list[Slot]:
        forfeited = results.forfeited_rounds
        return bracket(results.seeds, results.wins, forfeited, third_place=self.third_place)

    def standings(
        self, results: Results, rating_changes: Mapping[int, float]
    ) -> list[EntrantStanding]:
        ranks = knockout_ranks(results.seeds, results.slots)
        return [EntrantStanding(entrant, rank, 0, {}) for entrant, rank in ranks.items()]


def seed_order(size: int) -> list[int]:
    """Seeds from top to bottom of a bracket whose size is a power of two: 1 8 4 5 2 7 3 6."""
    order = [1]
    while len(order) < size:
        order = [each for seed in order for each in (seed, 2 * len(order) + 1 - seed)]
    return order


def bracket(
    seeds: Sequence[int],
    wins: Mapping[Position, Win],
    forfeited_rounds: Mapping[int, Collection[int]],
    *,
    third_place: bool = False,
) -> list[Slot]:
    """Every slot, round by round. The third-place match is table 2 of the last round."""
    rounds = (len(seeds) - 1).bit_length()
    seats = [Seat(seeds[n - 1]) if n <= len(seeds) else Seat() for n in seed_order(2**rounds)]
    slots: list[Slot] = []
    for round_ in range(1, rounds + 1):
        name = RoundName(gettext_noop("Round %d"), (round_,))
        if rounds - round_ < len(LAST_ROUNDS):
            name = RoundName(LAST_ROUNDS[rounds - round_])
        pairs = zip(seats[::2], seats[1::2], strict=True)
        added = [
            _slot((round_, table), name, first, second, wins, forfeited_rounds)
            for table, (first, second) in enumerate(pairs, start=1)
        ]
        slots += added
        seats = [slot.winner for slot in added]
    if slots:
        slots[-1] = replace(slots[-1], stage=name.text)
    if third_place and len(seeds) >= 4:
        upper, lower = slots[-3:-1]
        third = _slot((rounds, 2), name, upper.loser, lower.loser, wins, forfeited_rounds)
        slots.append(replace(third, stage=gettext_noop("Third place"), for_third_place=True))
    return slots


def _slot(
    position: Position,
    name: RoundName,
    first: Seat,
    second: Seat,
    wins: Mapping[Position, Win],
    forfeited_rounds: Mapping[int, Collection[int]],
) -> Slot:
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
