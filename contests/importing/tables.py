"""Any CSV file or workbook as one table: a header, and numbered rows of text below it."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import islice

from django.utils.translation import gettext as _

from contests.importing import limits
from contests.importing.delimited import SEPARATORS, delimited_rows
from contests.importing.problems import Problem, Refused
from contests.importing.sources import Source
from contests.importing.workbooks import read_sheets, sheet_rows

Row = tuple[int, list[str]]
RowReader = Callable[[], Iterator[Row]]
Recogniser = Callable[[list[str]], int]

HEADER_SEARCH_ROWS = 50
SAMPLE_ROWS = 200
COLUMNS_THAT_MAKE_A_TABLE = 3
NO_HEADER = 0

_RULE = re.compile(r"[-=_*~+:|\s]*")


def header_key(header: str) -> str:
    """ "Home Score", "home_score" and "homeScore" are all "homescore"."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", header).casefold()))


@dataclass
class Table:
    header: list[str]
    header_line: int
    read: RowReader
    sheet: str = ""
    recognised: int = 0
    last_line: int = 0  # known once the rows have been read through
    other_sheets: list[str] = field(default_factory=list)

    def rows(self, problems: list[Problem] | None = None) -> Iterator[Row]:
        """The rows below the header, each as wide as it, read afresh on every call.

        Blank rows, rules and repeats of the header are left out. So is a row with more cells
        than the header, whose columns have probably slipped: that goes to `problems`.
        """
        names, width = {name.casefold() for name in self.header}, len(self.header)
        line = 0
        for count, (line, cells) in enumerate(self.read()):
            if count >= limits.ROWS:
                raise _too_long()
            if line <= self.header_line or _RULE.fullmatch("".join(cells)):
                continue
            if len(cells) != width:
                if any(cells[width:]):
                    if problems is not None:
                        problems.append(_too_wide(line, cells, width))
                    continue
                cells = cells[:width] + [""] * (width - len(cells))
            if cells[0].casefold() in names and {cell.casefold() for cell in cells} == names:
                self._check_same_order(line, cells)
            else:
                yield line, cells
        self.last_line = line

    def label(self, column: int) -> str:
        return self.header[column] or str(column + 1)

    def _check_same_order(self, line: int, header: list[str]) -> None:
        if list(map(header_key, header)) != list(map(header_key, self.header)):
            message = _("The columns change order here. Import each part as a file of its own.")
            raise Refused(Problem(message, line))


def open_table(
    source: Source, recognise: Recogniser, *, sheet: str = "", header_line: int | None = None
) -> Table:
    """Find the table in a file.

    `recognise` counts the cells of a row that are headers known to the caller. The separator,
    the sheet and the header row are those with which it knows most.
    """
    if source.is_workbook:
        readers = [(each.name, partial(sheet_rows, each)) for each in read_sheets(source, sheet)]
    elif any(islice(source.lines(), limits.ROWS, None)):
        raise _too_long()
    else:
        readers = [("", partial(delimited_rows, source, each)) for each in SEPARATORS]
    found = [_find_header(read, name, recognise, header_line) for name, read in readers]
    tables = [table for table in found if table]
    if not tables:
        for _name, read in readers:
            next(read(), None)  # raises whatever kept the file from being read
        raise Refused(_("The file holds no rows."))
    best = max(tables, key=lambda table: (table.recognised, len(table.header)))
    if len(best.header) > limits.COLUMNS:
        raise Refused(_("The file is over the limit of {n:,} columns.").format(n=limits.COLUMNS))
    if source.is_workbook:
        _check_one_sheet(best, tables)
        best.other_sheets = [table.sheet for table in tables if table is not best]
    return best


def _find_header(
    read: RowReader, sheet: str, recognise: Recogniser, header_line: int | None
) -> Table | None:
    rows: list[Row] = []
    # The wrong separator can make good quotes look bad. Real faults come up again in `rows`.
    with suppress(Refused):
        filled = (row for row in read() if any(row[1]) and row[0] >= (header_line or 0))
        rows.extend(islice(filled, HEADER_SEARCH_ROWS))
    if not rows:
        return None
    if header_line == NO_HEADER:
        return Table([""] * max(len(cells) for _line, cells in rows), NO_HEADER, read, sheet)
    if header_line:
        line, header = rows[0]
    else:
        line, header = max(rows, key=lambda row: recognise(row[1]))
        if not recognise(header):
            fullest = max(_filled(cells) for _line, cells in rows)
            line, header = next(row for row in rows if _filled(row[1]) * 2 > fullest)
    return Table(header, line, read, sheet, recognised=recognise(header))


def _filled(cells: list[str]) -> int:
    return sum(map(bool, cells))


def _check_one_sheet(best: Table, tables: list[Table]) -> None:
    enough = min(best.recognised, max(best.recognised - 1, COLUMNS_THAT_MAKE_A_TABLE))
    rivals = [table.sheet for table in tables if table.recognised >= enough]
    if len(rivals) > 1:
        message = _("Several sheets could be meant: {names}. Choose one with --sheet.")
        raise Refused(message.format(names=", ".join(rivals)))


def _too_long() -> Refused:
    message = _("The file is over the limit of {limit:,} rows. Import it in parts.")
    return Refused(message.format(limit=limits.ROWS))


def _too_wide(line: int, cells: list[str], width: int) -> Problem:
    message = _(
        "This row has more cells than the header's {width}. Put quotes around any cell that "
        "holds the separator, or give the extra column a header."
    )
    return Problem(message.format(width=width), line, value=next(filter(None, cells[width:])))
