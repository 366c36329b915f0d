"""All play all, once or twice, in rounds that are fixed at the start."""

from collections.abc import Sequence
from typing import ClassVar

from contests.formats.base import Pairs, Plan, gettext_noop
from contests.formats.reported import ReportedTournament
from contests.formats.tiebreaks import ROUND_ROBIN_ORDER


class RoundRobin(ReportedTournament):
    name = "round-robin"
    reported_as = "Round-Robin"
    label = gettext_noop("Round robin")
    most_entrants = 100
    usual_tie_breaks = ROUND_ROBIN_ORDER
    crosstable_by_opponent = True
    legs: ClassVar[int] = 1
    suggested_for: ClassVar[range] = range(5, 8)  # while it fits in an evening

    def plan(self, entrants: int) -> Plan:
        rounds, matches = entrants - 1 + entrants % 2, entrants * (entrants - 1) // 2
        suggested = entrants in self.suggested_for
        return Plan(self.name, self.legs * rounds, self.legs * matches, suggested)

    def schedule(self, seeds: Sequence[int]) -> list[Pairs]:
        return berger_rounds(seeds, double=self.legs == 2)


class DoubleRoundRobin(RoundRobin):
    name = "double-round-robin"
    reported_as = "Double Round-Robin"
    label = gettext_noop("Double round robin")
    legs = 2
    suggested_for = range(5)


def berger_rounds(entrants: Sequence[int], *, double: bool = False) -> list[Pairs]:
    """Every round's pairs by FIDE's Berger tables. In an odd field, one entrant is free a round."""
    rotating = len(entrants) - 1 + len(entrants) % 2
    tables = (rotating + 1) // 2
    rounds = []
    for number in range(rotating):
        pivot = number * tables % rotating
        pairs = [
            ((pivot + step) % rotating, (pivot - step) % rotating) for step in range(1, tables)
        ]
        if rotating < len(entrants):
            pairs.insert(0, (rotating, pivot) if number % 2 else (pivot, rotating))
        rounds.append([(entrants[first], entrants[second]) for first, second in pairs])
    if not double:
        return rounds
    return_leg = [[(second, first) for first, second in pairs] for pairs in rounds]
    # FIDE's advice: this swap spares everyone the same colour three times running at the turn.
    rounds[-2:] = reversed(rounds[-2:])
    return rounds + return_leg
