"""The date of each row, from its date columns or from the options that stand in for them."""

import re
from collections.abc import Iterator

from django.utils.translation import gettext as _

from contests.importing.cells import BadRow
from contests.importing.chosen_columns import columns_found
from contests.importing.date_columns import DateColumn
from contests.importing.dates import When
from contests.importing.headers import Columns
from contests.importing.options import Options
from contests.importing.problems import BadValue, Problem, Refused
from contests.importing.tables import Row, Table

_DAY_AND_MONTH = re.compile(
    r"(\d\d?[-/.]\d\d?|\d\d?\w*[-. ]+[^\W\d]+|[^\W\d]+[-. ]+\d\d?[a-z]*)\.?"
)
_ISO_DAY = re.compile(r"\d{4}-(\d\d)-(\d\d)")
_TYPED_DAY = re.compile(r"(\d\d?)[-/.](\d\d?)[-/.]\d")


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
