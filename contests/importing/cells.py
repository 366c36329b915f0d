"""A table's cells, read by field. A bad one becomes a problem that names its line and column."""

import re
from collections.abc import Callable, Iterator
from functools import cached_property, lru_cache
from typing import TypeVar

from django.utils.translation import gettext as _

from contests.importing.numbers import decimal_mark, read_number
from contests.importing.options import Options
from contests.importing.people import People
from contests.importing.problems import BadValue, Problem
from contests.importing.records import Person
from contests.importing.tables import Row, Table

T = TypeVar("T")

DECIMAL_MARKS = {"point": ".", "comma": ","}

_DURATION = re.compile(r"(?:(\d{1,4}):)?(\d{1,4}):([0-5]\d(?:[.,]\d+)?)")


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
