"""A single-elimination bracket."""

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
from contests.formats.best_of import BEST_OF_OPTION
from contests.formats.brackets import decide, in_bracket_order, in_pairs, rounds_for
from contests.formats.ranks import SortKey, shared_ranks
from contests.formats.tiebreaks import EntrantStanding

# By the number of rounds that follow.
LAST_ROUNDS = gettext_noop("Final"), gettext_noop("Semi-finals"), gettext_noop("Quarter-finals")
THIRD_PLACE = gettext_noop("Third place")


class Knockout(TournamentFormat):
    name = "knockout"
    label = gettext_noop("Knockout")
    most_entrants = 2048
    has_bracket = True
    views = ("bracket",)
    start_options = BEST_OF_OPTION | {"third_place": gettext_noop("With a third-place match")}

    third_place: bool = Field(default=False, title=gettext_noop("third-place match"))

    def plan(self, entrants: int) -> Plan:
        return Plan(self.name, rounds_for(entrants), entrants - 1)

    def bracket(self, results: Results) -> list[Slot]:
        forfeited = results.forfeited_rounds
        return bracket(results.seeds, results.wins, forfeited, third_place=self.third_place)

    def standings(
        self, results: Results, rating_changes: Mapping[int, float]
    ) -> list[EntrantStanding]:
        ranks = knockout_ranks(results.seeds, results.slots)
        return [EntrantStanding(entrant, rank, 0, {}) for entrant, rank in ranks.items()]


def knockout_round_name(
    number: int, rounds: int, early: str = gettext_noop("Round %d")
) -> RoundName:
    if rounds - number < len(LAST_ROUNDS):
        return RoundName(LAST_ROUNDS[rounds - number])
    return RoundName(early, (number,))


def bracket(
    seeds: Sequence[int],
    wins: Mapping[Position, Win],
    forfeited_rounds: Mapping[int, Collection[int]],
    *,
    third_place: bool = False,
) -> list[Slot]:
    """Every slot, round by round. The third-place match is table 2 of the last round."""
    rounds, seats = rounds_for(len(seeds)), [Seat(pk) for pk in in_bracket_order(seeds)]
    slots: list[Slot] = []
    for round_ in range(1, rounds + 1):
        name = knockout_round_name(round_, rounds)
        added = [
            decide((round_, table), name, first, second, wins, forfeited_rounds)
            for table, (first, second) in enumerate(in_pairs(seats), start=1)
        ]
        slots += [replace(slot, row=(slot.table - 1, len(added))) for slot in added]
        seats = [slot.winner for slot in added]
    if slots:
        slots[-1] = replace(slots[-1], stage=name.text)
    if third_place and len(seeds) >= 4:
        upper, lower = slots[-3:-1]
        third = decide((rounds, 2), name, upper.loser, lower.loser, wins, forfeited_rounds)
        slots.append(replace(third, stage=THIRD_PLACE, for_third_place=True))
    return slots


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
