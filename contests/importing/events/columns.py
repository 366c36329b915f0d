"""The headers of contest tables, and their rows read by field."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import TypeVar

from django.utils.translation import gettext as _

from contests.importing.date_columns import DateColumn
from contests.importing.dates import When, moment
from contests.importing.events.records import Person
from contests.importing.numbers import decimal_mark, read_number
from contests.importing.people import People
from contests.importing.problems import BadValue, Problem, Refused
from contests.importing.tables import Table, header_key

T = TypeVar("T")
LARGEST_COUNT = 10**9

# Where a file has several headers for one field, the one listed first is taken.
HEADERS = {
    "player": "player playername handle username user contestant participant name who author "
    "entrant competitor driver member bot",
    "player_id": "playerid externalid fideid",
    "team": "team teamname squad",
    "problem": "problem problemlabel problemindex problemid task taskid",
    "minute": "minute minutes min contesttime time",
    "second": "second seconds relativetimeseconds",
    "verdict": "verdict judgement judgment result status outcome",
    "points": "points pts score totalpoints totalscore total",
    "place": "place rank position pos rk placement finish standing",
    "solved": "solved numsolved problemssolved",
    "penalty": "penalty penaltytime totaltime",
    "out_in": "eliminated eliminatedin eliminatedinround eliminationround roundeliminated outin "
    "outinround roundout",
    "date": "date",
}
FIELDS = {header: field for field, headers in HEADERS.items() for header in headers.split()}


def recognise(cells: list[str]) -> int:
    """Known headers in a row. Rounds 1, 2, 3 in a row count too, as a crosstable has them."""
    keys = [header_key(cell) for cell in cells]
    return len({FIELDS[key] for key in keys if key in FIELDS}) + bool(round_columns(cells))


def round_columns(header: list[str]) -> list[int]:
    """Columns headed 1, 2, 3, or R1, Rd 2, 3.Rd, Round 4."""
    columns: list[int] = []
    for column, cell in enumerate(header):
        n = len(columns) + 1
        if header_key(cell) in (f"{n}", f"r{n}", f"rd{n}", f"{n}rd", f"rnd{n}", f"round{n}"):
            columns.append(column)
    return columns if len(columns) > 1 and columns[0] else []


class Columns:
    """A table whose faults are gathered as it is read, and raised together by `check`."""

    def __init__(self, table: Table, *, date_order: str = "", decimal: str = "") -> None:
        self.table = table
        self.date_order = date_order
        self.people = People()
        self.problems: list[Problem] = []
        keys = [header_key(cell) for cell in table.header]
        self.index: dict[str, int] = {}
        for field, headers in HEADERS.items():
            if header := next((each for each in headers.split() if each in keys), None):
                if keys.count(header) > 1:
                    message = _("Two columns have this header. Rename or remove one.")
                    raise Refused(Problem(message, table.header_line, header))
                self.index[field] = keys.index(header)
        self.decimal = decimal or self._decimal_mark()
        self.number = lru_cache(maxsize=4096)(partial(read_number, decimal=self.decimal))

    def __contains__(self, field: str) -> bool:
        return field in self.index

    def __iter__(self) -> Iterator["Row"]:
        return (Row(self, line, cells) for line, cells in self.table.rows(self.problems))

    def _decimal_mark(self) -> str:
        columns = [self.index[field] for field in ("points", "minute") if field in self]
        written = {cells[column] for _line, cells in self.table.rows() for column in columns}
        marks = set(map(decimal_mark, written)) - {""}
        return marks.pop() if len(marks) == 1 else ""

    def count(self, text: str) -> int:
        value = self.number(text)
        if not value.is_integer() or not 0 <= value <= LARGEST_COUNT:
            raise BadValue(_("This should be a whole number, 0 or more. Correct it."))
        return int(value)

    def earliest_date(self) -> When | None:
        if "date" not in self:
            return None
        column = self.index["date"]
        rows = {cells[column]: Row(self, line, cells) for line, cells in self.table.rows()}
        written = [(row.line, text) for text, row in rows.items()]
        dates = DateColumn(written, self.table.label(column), self.date_order)
        read = (row.read("date", dates.read) for row in rows.values())
        return min(filter(None, read), key=moment, default=None)

    def check(self) -> None:
        if self.problems:
            raise Refused(sorted(self.problems, key=lambda problem: problem.line or 0))


@dataclass(slots=True)
class Row:
    columns: Columns
    line: int
    cells: list[str]

    def __getitem__(self, field: str) -> str:
        column = self.columns.index.get(field)
        return "" if column is None else self.cells[column]

    def read(self, field: str, parse: Callable[[str], T], *, required: bool = False) -> T | None:
        try:
            if self[field]:
                return parse(self[field])
            if required:
                raise BadValue(_("This is blank. Fill it in, or remove the row."))
        except BadValue as error:
            self.fault(self.columns.index[field], str(error))
        return None

    def fault(self, column: int, message: str) -> None:
        label = self.columns.table.label(column)
        self.columns.problems.append(Problem(message, self.line, label, self.cells[column]))

    def person(self) -> Person:
        """A file that names only teams has each team as one player."""
        field = "player" if "player" in self.columns else "team"
        try:
            found = self.columns.people.get(self[field], self["player_id"], self.line)
        except BadValue as error:
            self.fault(self.columns.index[field], str(error))
            return Person("")
        return Person(found.name, found.external_id)
