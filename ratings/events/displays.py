"""A tournament laid out for people: a round's tables, the bracket and the crosstable."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from django.utils.translation import gettext as _

from contests.events.lineups import Lineup
from contests.events.tables import FIRST_WON, NO_SCORES, SECOND_WON, Table
from contests.events.tournaments import Tournament
from contests.formats.cards import PLAYED, Outcome, Turn
from contests.formats.knockout import Seat, Slot
from contests.models.events import ROUND_ROBINS
from ratings.events.notation import OUTCOME_SIGNS, RESULT_SIGNS, Mark, figure
from ratings.events.standings import Row
from ratings.events.standings_table import Line


class Side(NamedTuple):
    lineup: Lineup | None
    sign: str = ""
    won: bool = False
    note: str = ""  # in place of an entrant


class Shown(NamedTuple):
    first: Side
    second: Side
    table: Table | None = None


class Column(NamedTuple):
    name: str
    slots: list[Shown]
    third_place: Shown | None


def show_table(tournament: Tournament, table: Table) -> Shown:
    result = tournament.counted_result(table)
    signs = RESULT_SIGNS[result] if table.scores == NO_SCORES else tuple(map(figure, table.scores))
    return Shown(
        Side(table.first, signs[0], result in FIRST_WON),
        Side(table.second, signs[1], result in SECOND_WON),
        table,
    )


def without_table(tournament: Tournament, round_: int) -> list[tuple[Lineup, object]]:
    """Who sits this round out, and on what terms. Those who have left are not listed."""
    if tournament.is_knockout:
        alone = (slot for slot in tournament.slots if slot.round == round_ and slot.winner.entrant)
        byes = (slot.entrants[0] for slot in alone if len(slot.entrants) == 1)
        return [(tournament.entrants[pk], _("Bye")) for pk in byes]
    seated = {lineup.pk for t in tournament.tables_of(round_) for lineup in (t.first, t.second)}
    terms = {entrant: outcome for n, entrant, outcome in tournament.sit_outs if n == round_}
    return [
        (lineup, OUTCOME_SIGNS[terms[pk]][1] if pk in terms else _("Not paired"))
        for pk, lineup in tournament.entrants.items()
        if pk not in seated and (pk in terms or pk not in tournament.withdrawn)
    ]


def bracket_columns(tournament: Tournament) -> list[Column]:
    columns = []
    for round_, group in groupby(tournament.slots, lambda slot: slot.round):
        slots = list(group)
        third = _show_slot(tournament, slots.pop()) if slots[-1].for_third_place else None
        shown = [_show_slot(tournament, slot) for slot in slots]
        columns.append(Column(tournament.round_name(round_), shown, third))
    return columns


def _show_slot(tournament: Tournament, slot: Slot) -> Shown:
    if table := tournament.tables.get(slot.position):
        return show_table(tournament, table)

    def side(seat: Seat) -> Side:
        if seat.entrant is None:
            return Side(None, note=_("Bye") if seat.settled else "")
        return Side(tournament.entrants[seat.entrant], won=seat == slot.winner)

    return Shown(side(slot.first), side(slot.second))


def crosstable(
    tournament: Tournament, everyone: Sequence[Row], page: Sequence[Line]
) -> tuple[range, list[tuple[int, Row, list[Mark], list[str]]]]:
    """Column numbers, and numbered rows: by opponent for a round robin, and else by round."""
    numbers = {row.lineup.pk: number for number, row in enumerate(everyone, start=1)}
    by_opponent = tournament.contest.format in ROUND_ROBINS
    rows = []
    for row, _totals, tie_breaks, _problems in page:
        card = tournament.cards[row.lineup.pk]
        if by_opponent:
            marks = [_meetings_mark(card, pk, own=pk == row.lineup.pk) for pk in numbers]
        else:
            marks = [_round_mark(tournament, turn, numbers) for turn in card]
        rows.append((numbers[row.lineup.pk], row, marks, tie_breaks))
    return range(1, 1 + (len(rows[0][2]) if rows else 0)), rows


def _round_mark(tournament: Tournament, turn: Turn, numbers: dict[int, int]) -> Mark:
    sign, meaning, tone = OUTCOME_SIGNS[turn.outcome]
    if turn.opponent is None:
        return Mark("", sign, tone, meaning)
    detail = str(numbers[turn.opponent])
    if tournament.contest.has_first_move and turn.outcome in PLAYED:
        detail += "○" if turn.moved_first else "●"
    return Mark(sign, detail, tone, f"{meaning}: {tournament.entrants[turn.opponent]}")


def _meetings_mark(card: Sequence[Turn], opponent: int, *, own: bool) -> Mark:
    met = (t.outcome for t in card if t.opponent == opponent and t.outcome is not Outcome.PENDING)
    signs = [OUTCOME_SIGNS[outcome] for outcome in met]
    tones = {tone for _sign, _meaning, tone in signs}
    tone = "own" if own else "draw" if len(tones) > 1 else "".join(tones)
    return Mark(" ".join(str(sign) for sign, _meaning, _tone in signs), tone=tone)
