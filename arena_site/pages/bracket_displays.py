"""A bracket, and the groups that lead to it, laid out for people."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from django.utils.translation import gettext as _

from arena_site.pages.contest_displays import (
    ShownSide,
    ShownTable,
    StandingsTable,
    show_table,
    standings_table,
)
from contests.formats.base import Group, Origin, Seat, Slot
from contests.running.tournaments import Tournament
from ratings.queries.standings import StandingsRow, is_found


class ShownSlot(NamedTuple):
    sides: ShownTable
    number: int | None  # None for a bye
    stage: str
    is_open: bool
    is_fed: bool = False  # by a slot in the column before


class BracketColumn(NamedTuple):
    name: str
    rows: list[ShownSlot | None]  # None keeps the room of a bye
    third_place: ShownSlot | None
    leads_on: str  # how its lines reach the next column: "merging", "straight" or not at all


class BracketSection(NamedTuple):
    name: str
    columns: list[BracketColumn]


def bracket_sections(tournament: Tournament) -> list[BracketSection]:
    sections: dict[str, list[list[Slot]]] = {}
    for _round, found in groupby(tournament.slots, lambda slot: slot.round):
        slots = list(found)
        sections.setdefault(slots[0].section, []).append(slots)
    return [
        BracketSection(
            _(name) if name else _("Bracket"),
            [
                _column(tournament, *neighbours)
                for neighbours in zip([[], *rounds], rounds, [*rounds[1:], []], strict=False)
            ],
        )
        for name, rounds in sections.items()
    ]


def _column(
    tournament: Tournament, before: list[Slot], slots: list[Slot], after: list[Slot]
) -> BracketColumn:
    height = slots[0].row[1]
    fed = {row * height // among for row, among in (slot.row for slot in before)}
    rows: list[ShownSlot | None] = [None] * height
    third_place = None
    for slot in slots:
        if slot.for_third_place:
            third_place = show_slot(tournament, slot)
        else:
            rows[slot.row[0]] = show_slot(tournament, slot)._replace(is_fed=slot.row[0] in fed)
    leads_on = "" if not after else "merging" if after[0].row[1] < height else "straight"
    return BracketColumn(tournament.round_name(slots[0].round), rows, third_place, leads_on)


def show_slot(tournament: Tournament, slot: Slot) -> ShownSlot:
    def side(seat: Seat, origin: Origin | None) -> ShownSide:
        if seat.entrant is not None:
            return ShownSide(tournament.entrants[seat.entrant], won=seat == slot.winner)
        if seat.settled:
            return ShownSide(None, note=_("Bye"))
        return ShownSide(None, note=_(origin.text) % origin.values if origin else "")

    number = None if Seat() in (slot.first, slot.second) else slot.table
    if table := tournament.tables.get(slot.position):
        sides = show_table(tournament, table)
    else:
        first, second = map(side, (slot.first, slot.second), slot.origins)
        best_of = tournament.best_of_label(slot.position) if number else ""
        sides = ShownTable(first, second, best_of=best_of)
    is_open = bool(table) and not slot.winner.settled
    return ShownSlot(sides, number, tournament.stage(slot.position), is_open)


def shown_bracket(tournament: Tournament, search: str) -> dict[str, object]:
    """What the bracket's template needs."""
    return {
        "bracket": bracket_sections(tournament),
        "open_slots": open_slots(tournament),
        "found_slots": found_slots(tournament, search) if search else [],
    }


def open_slots(tournament: Tournament) -> list[ShownSlot]:
    ready = (s for s in tournament.slots if len(s.entrants) == 2 and not s.winner.settled)
    return [show_slot(tournament, slot) for slot in ready]


def found_slots(tournament: Tournament, search: str) -> list[ShownSlot]:
    """Those with this name or this number, the latest first."""
    found = {pk for pk, lineup in tournament.entrants.items() if is_found(lineup, search)}
    return [
        show_slot(tournament, slot)
        for slot in reversed(tournament.slots)
        if found.intersection(slot.entrants) or search == str(slot.table)
    ]


class ShownGroup(NamedTuple):
    group: Group
    standings: StandingsTable


def shown_groups(
    tournament: Tournament, everyone: Sequence[StandingsRow], search: str = ""
) -> list[ShownGroup]:
    """With a search, the whole of each group that has the name."""
    rows = {row.lineup.pk: row for row in everyone}
    return [
        ShownGroup(group, standings_table(tournament.contest, ["points"], own))
        for group in tournament.groups
        for own in [[rows[each.entrant] for each in group.standings]]
        if any(is_found(row.lineup, search) for row in own)
    ]
