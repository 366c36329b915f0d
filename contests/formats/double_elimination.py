"""A winners' bracket, a losers' bracket for those who have lost once, and a grand final."""

from collections.abc import Callable, Mapping, Sequence

from pydantic import Field

from contests.formats.base import (
    Origin,
    Plan,
    Results,
    RoundName,
    Seat,
    Slot,
    TournamentFormat,
    gettext_noop,
)
from contests.formats.best_of import BEST_OF_OPTION
from contests.formats.brackets import (
    WAITING,
    Column,
    Feed,
    NumberedBracket,
    in_bracket_order,
    in_pairs,
    rounds_for,
)
from contests.formats.ranks import SortKey, shared_ranks
from contests.formats.tiebreaks import EntrantStanding

WINNERS = gettext_noop("Winners’ bracket")
LOSERS = gettext_noop("Losers’ bracket")
GRAND_FINAL = gettext_noop("Grand final")
RESET = gettext_noop("Grand final, second match")


class DoubleElimination(TournamentFormat):
    name = "double-elimination"
    label = gettext_noop("Double elimination")
    most_entrants = 1024
    has_bracket = True
    views = ("bracket",)
    start_options = BEST_OF_OPTION | {
        "reset_final": gettext_noop("With a reset of the grand final, if it is needed")
    }

    reset_final: bool = Field(
        default=True,
        title=gettext_noop("reset of the grand final"),
        description=gettext_noop(
            "If the winner of the losers’ bracket wins the grand final, the two play once more, "
            "so that nobody goes out on their first loss."
        ),
    )

    def plan(self, entrants: int) -> Plan:
        """Without the reset, which may not be needed."""
        rounds = rounds_for(entrants) + _losers_rounds(entrants) + 1
        return Plan(self.name, rounds, 2 * entrants - 2)

    def bracket(self, results: Results) -> list[Slot]:
        return double_bracket(results, reset=self.reset_final)

    def standings(
        self, results: Results, rating_changes: Mapping[int, float]
    ) -> list[EntrantStanding]:
        ranks = double_elimination_ranks(results.seeds, results.slots)
        return [EntrantStanding(entrant, rank, 0, {}) for entrant, rank in ranks.items()]


def _losers_rounds(entrants: int) -> int:
    """The first is all byes unless over three quarters of the bracket is filled."""
    depth = rounds_for(entrants)
    return max(0, 2 * (depth - 1) - (4 * entrants <= 3 << depth))


def crossed(losers: Column, drop: int) -> Column:
    """The order in which a round's losers join the losers' bracket, for the `drop`th time.

    They go to the part of it that is least likely to hold someone whom they have played.
    """
    half = len(losers) // 2
    swapped = losers[half:] + losers[:half]
    return (losers[::-1], swapped[::-1], swapped, losers)[drop % 4]


def double_bracket(
    results: Results, *, reset: bool, drop_order: Callable[[Column, int], Column] = crossed
) -> list[Slot]:
    """Every round comes after those that feed it. The reset goes once it is not needed."""
    if len(results.seeds) < 2:
        return []
    bracket = NumberedBracket(results)
    depth, losers_rounds = rounds_for(len(results.seeds)), _losers_rounds(len(results.seeds))

    def winners_round(column: Column, number: int) -> tuple[Column, Column]:
        name = RoundName(gettext_noop("Winners’ round %d"), (number,))
        if number == depth:
            name = RoundName(gettext_noop("Winners’ final"))
        return bracket.add_round(in_pairs(column), name, section=WINNERS)

    def losers_round(pairs: list[tuple[Feed | None, Feed | None]]) -> Column:
        number = 1 + len({slot.round for slot in bracket.slots if slot.section == LOSERS})
        name = RoundName(gettext_noop("Losers’ round %d"), (number,))
        if number == losers_rounds:
            name = RoundName(gettext_noop("Losers’ final"))
        return bracket.add_round(pairs, name, section=LOSERS)[0]

    upper, lower = winners_round(in_bracket_order([Feed(Seat(pk)) for pk in results.seeds]), 1)
    for drop in range(depth - 1):
        lower = losers_round(in_pairs(lower))
        upper, dropped = winners_round(upper, drop + 2)
        lower = losers_round(list(zip(drop_order(dropped, drop), lower, strict=True)))
    bracket.add_round([(upper[0], lower[0])], RoundName(GRAND_FINAL), section=GRAND_FINAL)
    final = bracket.slots[-1]
    first_loss = len(final.entrants) == 2 and final.winner == final.second
    if reset and (first_loss or not final.winner.settled):
        origin = Origin(gettext_noop("If needed"), {})
        first, second = (final.first, final.second) if first_loss else (WAITING, WAITING)
        again = Feed(first, origin), Feed(second, origin)
        bracket.add_round([again], RoundName(RESET), section=GRAND_FINAL)
    return bracket.slots


def double_elimination_ranks(seeds: Sequence[int], slots: Sequence[Slot]) -> dict[int, int]:
    """Those out in the same round share a rank, and so do all who are still in."""
    still_in: SortKey = (-len(slots) - 1,)
    keys = dict.fromkeys(seeds, still_in)
    for slot in slots:
        for entrant in slot.entrants:  # a later slot overrules an earlier loss
            lost = slot.winner.settled and entrant != slot.winner.entrant
            keys[entrant] = (-slot.round,) if lost else still_in
    return shared_ranks(keys)
