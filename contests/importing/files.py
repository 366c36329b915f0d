"""A CSV file or a workbook as one table: a header, and numbered rows of text below it."""

import csv
import hashlib
import math
import re
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import islice
from pathlib import Path

import charset_normalizer
from django.conf import settings
from django.utils.translation import gettext as _

from contests.importing import limits
from contests.importing.options import Options, Question, answer
from contests.importing.problems import Problem, Refused, printable
from contests.importing.workbooks import SIGNATURES, read_sheets, sheet_rows
from contests.names import TERMINAL_CODE

SEPARATORS = ",;\t|"

Row = tuple[int, list[str]]
RowReader = Callable[[], Iterator[Row]]
Recogniser = Callable[[list[str]], int]

HEADER_SEARCH_ROWS = 50
COLUMNS_THAT_MAKE_A_TABLE = 3
NO_HEADER = 0

_RULE = re.compile(r"[-=_*~+:|`\s]*")
_JSON = re.compile(rb'\[?\{(?:"[^"]*":|\}|$)|\[\]?$')
_MARKS_AND_SPACE = b"\xef\xbb\xbf\xff\xfe\0 \t\r\n"


@dataclass
class Source:
    """The kind of a file is told from its content: people rename files freely."""

    path: Path
    encoding: str = ""

    def __post_init__(self) -> None:
        try:
            size = self.path.stat().st_size
            with self.path.open("rb") as file:
                self.start = file.read(1000)
        except OSError as error:
            message = _("Cannot read {path}: {reason}.")
            raise Refused(message.format(path=self.path, reason=error.strerror)) from error
        if not size:
            raise Refused(_("The file is empty."))
        if size > limits.FILE_BYTES:
            message = _("The file is over the limit of {limit} MB. Import it in parts.")
            raise Refused(message.format(limit=limits.FILE_BYTES // limits.MEGABYTE))

    @property
    def is_workbook(self) -> bool:
        return self.start.startswith(SIGNATURES)

    @property
    def is_json(self) -> bool:
        return bool(_JSON.match(self.start.translate(None, _MARKS_AND_SPACE)))

    @property
    def is_legacy_text(self) -> bool:
        return not self.is_workbook and not self.text_encoding.startswith(("utf", "ascii"))

    @cached_property
    def text_encoding(self) -> str:
        if self.encoding:
            return self.encoding
        # Left free to choose among all code pages, detection misreads accents in short files.
        # Text that decodes as UTF-8 is UTF-8, however odd its names look.
        matches = charset_normalizer.from_path(
            self.path,
            cp_isolation=["utf_8", "utf_16", settings.ARENA_LEGACY_ENCODING],
            preemptive_behaviour=False,
            threshold=math.inf,
        )
        match = max(matches, key=lambda each: each.encoding.startswith("utf"), default=None)
        if match is None or (b"\0" in self.start[:100] and match.encoding != "utf_16"):
            raise Refused(
                _(
                    "This is not a workbook, nor text in UTF-8, UTF-16 or {legacy}. "
                    "Save it as CSV UTF-8, or name its encoding (--encoding)."
                ).format(legacy=settings.ARENA_LEGACY_ENCODING)
            )
        return match.encoding

    @cached_property
    def line_count(self) -> int:
        """Counted in bytes, so that an endless line is refused before anything is decoded."""
        count = 0
        with self.path.open("rb") as file:
            while block := file.read(limits.LINE_BYTES):
                ends = block.count(b"\n") or block.count(b"\r")
                if not ends and len(block) == limits.LINE_BYTES:
                    message = _("This line is over the limit of {limit} MB. Give each row a line.")
                    limit = limits.LINE_BYTES // limits.MEGABYTE
                    raise Refused(Problem(message.format(limit=limit), count + 1))
                count += ends
        return count

    def digest(self, sheet: str = "") -> str:
        with self.path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256")
        digest.update(sheet.encode())
        return digest.hexdigest()

    def lines(self) -> Iterator[str]:
        """Each line with its line end, read afresh on every call. Only JSON's may be any length."""
        if not self.is_json:
            self.line_count  # noqa: B018
        try:
            with self.path.open(encoding=self.text_encoding, newline="") as file:
                for line in file:
                    line = TERMINAL_CODE.sub("", line) if "\x1b" in line else line
                    # Files joined end to end carry a byte-order mark at each seam.
                    yield line.removeprefix("\ufeff")
        except LookupError as error:
            message = _('"{encoding}" is not an encoding. Try utf-8 or cp1252 (--encoding).')
            raise Refused(message.format(encoding=self.encoding)) from error
        except UnicodeError as error:
            message = _("The file is not {encoding} text. Name its encoding (--encoding).")
            raise Refused(message.format(encoding=self.text_encoding)) from error


def delimited_rows(source: Source, separator: str) -> Iterator[tuple[int, list[str]]]:
    """Each row, under the number of the line on which it starts."""
    reader = csv.reader(source.lines(), delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            if reader.line_num > line and _swallows_rows(cells, separator):
                raise _unclosed_quote(line)
            yield line, [cell.strip() for cell in cells]
            line = reader.line_num + 1
    except csv.Error as error:
        message = _('A cell is far too long. Perhaps a quotation mark (") is never closed.')
        raise Refused(Problem(message, line)) from error


def _swallows_rows(cells: list[str], separator: str) -> bool:
    """Whether a cell of several lines is really whole rows, caught behind a stray quote."""
    separators_in_a_row = max(len(cells) - 1, 2)
    return any(
        part.count(separator) >= separators_in_a_row
        for cell in cells
        for part in cell.splitlines()[1:]
    )


def _unclosed_quote(line: int) -> Refused:
    message = _('A cell opens with a quotation mark (") and runs on. Close or remove the mark.')
    return Refused(Problem(message, line))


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
    english_keys: list[str] = field(default_factory=list)  # if the header is in another language

    @property
    def keys(self) -> list[str]:
        """What each header is known by."""
        return self.english_keys + list(map(header_key, self.header[len(self.english_keys) :]))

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
    source: Source,
    recognise: Recogniser,
    options: Options,
    is_familiar: Callable[[Table], bool] = lambda _table: False,
) -> Table:
    """Find the table in a file.

    `recognise` counts the cells of a row that are headers known to the caller. The separator,
    the sheet and the header row are those with which it knows most. Of several sheets that could
    be meant, one that `is_familiar` has been chosen before.
    """
    if source.is_workbook:
        sheets = read_sheets(source.path, options.sheet)
        readers = [(each.name, partial(sheet_rows, each)) for each in sheets]
    elif source.is_json:
        raise Refused(
            _(
                "This is JSON, which is not read as a table. Save it as CSV. A judge's scoreboard "
                "is imported as a contest: with import_contest, or under Contests in the admin."
            )
        )
    elif source.line_count > limits.ROWS:
        raise _too_long()
    else:
        readers = [("", partial(delimited_rows, source, each)) for each in SEPARATORS]
    found = [_find_header(read, name, recognise, options.header_line) for name, read in readers]
    tables = [table for table in found if table]
    if not tables:
        for _name, read in readers:
            next(read(), None)  # raises whatever kept the file from being read
        raise Refused(_("The file holds no rows."))
    best = max(tables, key=lambda table: (table.recognised, len(table.header)))
    if source.is_workbook:
        enough = min(best.recognised, COLUMNS_THAT_MAKE_A_TABLE)
        best = _one_sheet([table for table in tables if table.recognised >= enough], is_familiar)
        best.other_sheets = [table.sheet for table in tables if table is not best]
    if len(best.header) > limits.COLUMNS:
        raise Refused(_("The file is over the limit of {n:,} columns.").format(n=limits.COLUMNS))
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


def _one_sheet(rivals: list[Table], is_familiar: Callable[[Table], bool]) -> Table:
    if len(meant := list(filter(is_familiar, rivals)) or rivals) == 1:
        return meant[0]
    answers = tuple(answer(printable(table.sheet), f"sheet={table.sheet}") for table in rivals)
    raise Refused(Question(_("Several sheets could be meant. Which is it?"), answers=answers))


def _too_long() -> Refused:
    message = _("The file is over the limit of {limit:,} rows. Import it in parts.")
    return Refused(message.format(limit=limits.ROWS))


def _too_wide(line: int, cells: list[str], width: int) -> Problem:
    message = _(
        "This row has more cells than the header's {width}. Put quotes around any cell that "
        "holds the separator, or give the extra column a header."
    )
    return Problem(message.format(width=width), line, value=next(filter(None, cells[width:])))
