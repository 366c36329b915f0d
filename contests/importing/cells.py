"""A table's cells, read by field. A bad one becomes a problem that names its line and column."""

import re
from collections.abc import Callable, Iterator
from functools import cached_property, lru_cache
from typing import TypeVar

from django.utils.translation import gettext as _

from contests.importing import words
from contests.importing.dates import DateColumn, When
from contests.importing.files import Row, Table
from contests.importing.headers import Columns
from contests.importing.mapping import columns_found
from contests.importing.numbers import (
    decimal_mark,
    read_number,
)
from contests.importing.options import Options
from contests.importing.people import People
from contests.importing.problems import BadValue, Problem, Refused
from contests.importing.records import Person, Start
from contests.models.categories import DEVIATION_BOUNDS, MAX_MATCHES_BEFORE, RATING_BOUNDS

T = TypeVar("T")

DECIMAL_MARKS = {"point": ".", "comma": ","}

_DURATION = re.compile(r"(?:(\d{1,4}):)?(\d{1,4}):([0-5]\d(?:[.,]\d+)?)")

_DAY_AND_MONTH = re.compile(
    r"(\d\d?[-/.]\d\d?|\d\d?\w*[-. ]+[^\W\d]+|[^\W\d]+[-. ]+\d\d?[a-z]*)\.?"
)
_ISO_DAY = re.compile(r"\d{4}-(\d\d)-(\d\d)")
_TYPED_DAY = re.compile(r"(\d\d?)[-/.](\d\d?)[-/.]\d")


class BadRow(Exception):
    def __init__(self, problem: Problem) -> None:
        self.problem = problem


class Cells:
    def __init__(self, table: Table, options: Options, numeric: tuple[int, ...]) -> None:
        self.table = table
        self.options = options
        self.people = People()
        self._numeric = numeric
        self.number = lru_cache(maxsize=65536)(self._number)

    def read(self, row: Row, column: int, reader: Callable[[str], T]) -> T:
        try:
            return reader(row[1][column])
        except BadValue as error:
            raise self.bad(row, column, str(error)) from None

    def bad(self, row: Row, column: int, message: str) -> BadRow:
        return BadRow(Problem(message, row[0], self.table.label(column), row[1][column]))

    def person(self, row: Row, column: int, name: str, external_id: str = "") -> Person:
        try:
            return self.people.get(name, external_id, row[0])
        except BadValue as error:
            raise self.bad(row, column, str(error)) from None

    def values(self, columns: tuple[int, ...]) -> Iterator[str]:
        """One more pass over the file, for what only a whole column can settle."""
        return (cells[column] for _line, cells in self.table.rows() for column in columns)

    def score(self, text: str, lower_wins: bool) -> float:
        if ":" not in text or not (duration := _DURATION.fullmatch(text)):
            return self.number(text)
        if not lower_wins:
            raise BadValue(
                _(
                    "This is a time or two scores, not a number. For times, the category must "
                    "let the lower score win (--lower-score-wins)."
                )
            )
        hours, minutes, seconds = duration.groups("0")
        return int(hours) * 3600 + int(minutes) * 60 + float(seconds.replace(",", "."))

    def _number(self, text: str) -> float:
        try:
            return read_number(text)
        except BadValue:
            return read_number(text, self._decimal)

    @cached_property
    def _decimal(self) -> str:
        if self.options.decimal:
            return DECIMAL_MARKS[self.options.decimal]
        marks = set(map(decimal_mark, self.values(self._numeric))) - {""}
        return marks.pop() if len(marks) == 1 else ""


def read_start(cells: Cells, columns: dict[str, Columns], row: Row) -> Start:
    def number(field: str, low: float, high: float) -> float | None:
        if not columns.get(field) or words.word(row[1][columns[field][0]]) in words.NO_VALUE:
            return None
        value = cells.read(row, columns[field][0], cells.number)
        if not low <= value <= high or (field == "matches" and not value.is_integer()):
            message = _("This is out of range. Write a number from {low:,} to {high:,}.")
            raise cells.bad(row, columns[field][0], message.format(low=low, high=high))
        return value

    return Start(
        number("rating", *RATING_BOUNDS) or 0.0,
        number("deviation", *DEVIATION_BOUNDS),
        int(number("matches", 0, MAX_MATCHES_BEFORE) or 0),
    )


class RowDates:
    def __init__(self, table: Table, columns: Columns, options: Options) -> None:
        self._columns = columns
        self._year = options.year
        self._label = ", ".join(map(table.label, columns))
        self._fallback = _given_date(options)
        if self._fallback and any(text for _line, text in self._cells(table)):
            self._fallback = None  # among dates, a blank may mean "as above"
        if not columns and not self._fallback:
            message = _(
                "No column holds dates. Found: {found}. Name one with --map date=COLUMN, "
                "or give all the matches one date with --date 2025-03-14."
            )
            raise Refused(message.format(found=columns_found(table)))
        self._column = DateColumn(self._cells(table), self._label, options.date_order)
        self.order = self._column.order
        if table.sheet and self.order and not options.date_order:
            self._check_not_half_converted(table)

    def read(self, row: Row) -> When:
        text = self._text(row[1])
        if not text and self._fallback:
            return self._fallback
        try:
            return self._column.read(text)
        except BadValue as error:
            message = str(error)
            if not text:
                message += " " + _("Or give --fill-down.")
            elif _DAY_AND_MONTH.fullmatch(text):
                message += " " + _("Or give the year with --year.")
            raise BadRow(Problem(message, row[0], self._label, text)) from None

    def _cells(self, table: Table) -> Iterator[tuple[int, str]]:
        if self._columns:
            yield from ((line, self._text(cells)) for line, cells in table.rows())

    def _text(self, cells: list[str]) -> str:
        if not self._columns or not (text := cells[self._columns[0]]):
            return ""
        if self._year and (partial := _DAY_AND_MONTH.fullmatch(text)):
            text = f"{partial[1]} {self._year}"
        for column in self._columns[1:]:
            text = f"{text} {cells[column]}".rstrip()
        return text

    def _check_not_half_converted(self, table: Table) -> None:
        """A spreadsheet set to the other order swaps the dates it can, and leaves the rest text."""
        swappable = None
        for line, text in self._cells(table):
            if iso := _ISO_DAY.match(text):
                if int(iso[2]) > 12:
                    return
                if iso[1] != iso[2] and not swappable:
                    swappable = line, text
            elif (typed := _TYPED_DAY.match(text)) and max(map(int, typed.groups())) <= 12:
                return
        if swappable:
            message = _(
                "Only the dates whose day and month could be swapped are date cells, so the "
                "spreadsheet may have swapped them. Check them, then give --date-order {order}."
            )
            line, text = swappable
            raise Refused(Problem(message.format(order=self.order), line, self._label, text))


def _given_date(options: Options) -> When | None:
    if not options.date:
        return None
    try:
        return DateColumn([(0, options.date)], "", options.date_order).read(options.date)
    except BadValue as error:
        raise Refused(f"--date {options.date}: {error}") from None
    except Refused as error:
        raise Refused(f"--date {options.date}: {error.problems[0].message}") from None
