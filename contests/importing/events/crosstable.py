"""A Swiss crosstable: a row for each entrant, and a column for each round.

A cell names the result, the colour and the opponent's number, in any of the usual orders: +W9
(FIDE's exercises), 9w1 (Swiss-Manager) or W9 (US Chess, which gives no colour).
"""

import re
from typing import NamedTuple

from django.utils.translation import gettext as _

from contests.formats.cards import OUTCOMES, Meeting, Outcome, SitOut
from contests.importing.events.columns import Columns, Row, round_columns
from contests.importing.events.records import ContestRecord, EntrantRecord, Person
from contests.importing.events.rounds import tournament
from contests.importing.numbers import plain
from contests.importing.tables import header_key

NUMBER_HEADERS = ("", "no", "nr", "sno", "startno", "number", "seed", "rk", "rank")
SIGNS = {"+": Outcome.WIN, "=": Outcome.DRAW, "-": Outcome.LOSS}
FORFEITS = {"+": Outcome.FORFEIT_WIN, "-": Outcome.FORFEIT_LOSS}
SCORES = {"1": Outcome.WIN, "1/2": Outcome.DRAW, "=": Outcome.DRAW, "0": Outcome.LOSS} | FORFEITS
LETTERS = {
    "w": Outcome.WIN,
    "d": Outcome.DRAW,
    "l": Outcome.LOSS,
    "x": Outcome.FORFEIT_WIN,
    "f": Outcome.FORFEIT_LOSS,
}
NOTATIONS = [
    (re.compile(r"(?P<result>[+=-])(?P<colour>[wb])(?P<opponent>\d{1,6})"), SIGNS),
    (re.compile(r"(?P<result>[+-])f(?P<opponent>\d{1,6})"), FORFEITS),
    (re.compile(r"(?P<opponent>\d{1,6})(?P<colour>[wb])(?P<result>1/2|[10=+-])"), SCORES),
    (re.compile(r"(?P<result>[wdlxf])(?P<opponent>[1-9]\d{0,5})"), LETTERS),
]
BYES = {
    **dict.fromkeys(["+bye", "bye", "-1", "b", "b0"], Outcome.FULL_BYE),
    **dict.fromkeys(["=bye", "-1/2", "h", "h0"], Outcome.HALF_BYE),
    **dict.fromkeys(["", "-", "--", "-bye", "0", "-0", "u", "u0"], Outcome.ABSENT),
}
RESULTS = {outcomes: result for result, outcomes in OUTCOMES.items()}


class Entry(NamedTuple):
    outcome: Outcome
    opponent: int | None = None
    colour: str = ""


def is_crosstable(columns: Columns) -> bool:
    """Numbered columns may also be problems or races; only a crosstable names opponents."""
    rounds = round_columns(columns.table.header)
    cells = (cells[column] for _line, cells in columns.table.rows() for column in rounds)
    return bool(rounds) and any((e := _entry(cell)) and e.opponent is not None for cell in cells)


def read_crosstable(columns: Columns) -> ContestRecord:
    rows = list(columns)
    numbers = _numbers(columns, rows)
    index = {number: position for position, number in enumerate(numbers)}
    named = "player" in columns or "team" in columns
    entrants = [
        EntrantRecord([row.person() if named else Person(str(number))], row.line)
        for number, row in zip(numbers, rows, strict=True)
    ]
    meetings, sit_outs, coloured = [], [], False
    for round_, column in enumerate(round_columns(columns.table.header), start=1):
        entries = [_entry(row.cells[column]) for row in rows]
        for own, (row, entry) in enumerate(zip(rows, entries, strict=True)):
            if entry is None:
                row.fault(column, _("This is not a result. Write it like +W9, 9w1 or W9."))
            elif entry.opponent is None:
                sit_outs.append(SitOut(round_, own, entry.outcome))
            elif (other := index.get(entry.opponent, own)) == own:
                row.fault(column, _("No other row has this opponent's number."))
            elif not (reply := entries[other]) or not _agree(entry, reply, numbers[own]):
                message = _("This does not fit the opponent's cell on line {line}.")
                row.fault(column, message.format(line=rows[other].line))
            elif entry.colour == "w" or (not entry.colour and not reply.colour and own < other):
                result = RESULTS[entry.outcome, reply.outcome]
                meetings.append(Meeting(round_, own, other, result))
                coloured |= bool(entry.colour)
    record = tournament(entrants, [(meeting, None) for meeting in meetings], sit_outs)
    record.has_first_move = coloured
    return record


def _numbers(columns: Columns, rows: list[Row]) -> list[int]:
    """The number by which opponents are named: a column's, or else the row's own."""
    keys = [header_key(cell) for cell in columns.table.header]
    for column in (keys.index(header) for header in NUMBER_HEADERS if header in keys):
        cells = [row.cells[column].rstrip(".") for row in rows]
        if all(cell.isdecimal() and len(cell) < 7 for cell in cells):
            numbers = list(map(int, cells))
            if len(set(numbers)) == len(rows):
                return numbers
    return list(range(1, len(rows) + 1))


def _entry(cell: str) -> Entry | None:
    text = "".join(plain(cell).split()).removeprefix("'")
    if text in BYES:
        return Entry(BYES[text])
    for pattern, outcomes in NOTATIONS:
        if found := pattern.fullmatch(text):
            colour = found.groupdict().get("colour", "")
            return Entry(outcomes[found["result"]], int(found["opponent"]), colour)
    return None


def _agree(entry: Entry, reply: Entry, own_number: int) -> bool:
    return (
        reply.opponent == own_number
        and (entry.outcome, reply.outcome) in RESULTS
        and {entry.colour, reply.colour} in ({"w", "b"}, {""})
    )
