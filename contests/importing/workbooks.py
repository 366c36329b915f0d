"""The sheets of an XLSX, XLS or ODS file, as rows of text."""

import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from datetime import datetime, time, timedelta
from pathlib import Path
from typing import IO, NamedTuple

from django.utils.translation import gettext as _
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from contests.importing import limits
from contests.importing.numbers import write_number
from contests.importing.problems import Refused

SIGNATURES = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"

_XLSX_CELL = re.compile(
    rb"""<(?:\w+:)?c\s[^<>]*?\br=["']([A-Z]{1,3})(\d{1,9})[^<>]*(?<!/)><(?!/)"""
)
_ODS_TAG = re.compile(rb"<table:(table|table-row|(?:covered-)?table-cell)([\s/][^<>]*)?>")
_ODS_REPEATS = re.compile(rb'-repeated="(\d{1,9})"')


class Extent(NamedTuple):
    """The last row and column of a sheet that hold anything, and how many rows and cells do."""

    row: int
    column: int
    rows: int
    cells: int


def read_sheets(path: Path, only: str = "") -> list[CalamineSheet]:
    """The visible sheets that hold anything, or the one named."""
    try:
        if zipfile.is_zipfile(path):
            _check_size(path)
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as workbook:
            names = _sheet_names(workbook, only)
            sheets = [workbook.get_sheet_by_name(name, load_merged_cells=False) for name in names]
    except (CalamineError, zipfile.BadZipFile, zlib.error, RuntimeError) as error:
        message = _("The workbook cannot be opened ({reason}). Save it again, as XLSX or CSV.")
        raise Refused(message.format(reason=error)) from error
    return [sheet for sheet in sheets if sheet.start is not None]


def sheet_rows(sheet: CalamineSheet) -> Iterator[tuple[int, list[str]]]:
    margin = [""] * (sheet.start[1] if sheet.start else 0)
    rows: Iterator[Sequence[object]] = sheet.iter_rows(preserve_errors=True)
    for line, cells in enumerate(rows, start=1):
        if cells.count("") < len(cells):
            yield line, margin + [_as_text(cell) for cell in cells]


def _sheet_names(workbook: CalamineWorkbook, only: str) -> list[str]:
    if not only:
        return [
            sheet.name
            for sheet in workbook.sheets_metadata
            if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
        ]
    if only not in workbook.sheet_names:
        message = _('There is no sheet "{name}". Give --sheet one of: {names}.')
        raise Refused(message.format(name=only, names=", ".join(workbook.sheet_names)))
    return [only]


def _check_size(path: Path) -> None:
    """The library lays a sheet out in full, so one far-off cell could take all the memory."""
    with zipfile.ZipFile(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > limits.UNPACKED_WORKBOOK_BYTES:
            message = _("The workbook unpacks to over the limit of {limit} MB. Save it as CSV.")
            raise Refused(message.format(limit=limits.UNPACKED_WORKBOOK_BYTES // limits.MEGABYTE))
        for name in archive.namelist():
            if name == "content.xml" or re.fullmatch(r"xl/worksheets/[^/]*\.xml", name):
                with archive.open(name) as xml:
                    for extent in (
                        _ods_extents(xml) if name == "content.xml" else _xlsx_extents(xml)
                    ):
                        _check_extent(extent)


def _check_extent(extent: Extent) -> None:
    row, column, rows, cells = extent
    if row * column - cells > limits.EMPTY_CELLS or row - rows > limits.EMPTY_ROWS:
        message = _(
            "A sheet reaches row {row} and column {column}, and is nearly all empty. "
            "Delete any stray cell there, or save the results alone as CSV."
        )
        letters = ""
        while column:
            column, letter = divmod(column - 1, 26)
            letters = chr(ord("A") + letter) + letters
        raise Refused(message.format(row=row, column=letters))


def _blocks(xml: IO[bytes], tag: bytes) -> Iterator[bytes]:
    """The XML in pieces that end at a `tag`, so that none cuts a cell in two."""
    rest = b""
    while block := xml.read(limits.MEGABYTE):
        whole, end, rest = (rest[-limits.MEGABYTE :] + block).rpartition(tag)
        yield whole + end
    yield rest


def _xlsx_extents(xml: IO[bytes]) -> Iterator[Extent]:
    rows: set[int] = set()
    columns: set[bytes] = set()
    cells = 0
    for block in _blocks(xml, b"c>"):
        found = _XLSX_CELL.findall(block)
        cells += len(found)
        columns.update(letters for letters, _row in found)
        rows.update(int(row) for _letters, row in found)
    column = 0
    for letter in max(columns, key=lambda letters: (len(letters), letters), default=b""):
        column = column * 26 + letter - ord("A") + 1
    yield Extent(max(rows, default=0), column, len(rows), cells)


def _ods_extents(xml: IO[bytes]) -> Iterator[Extent]:
    """A repeated row or cell counts as filled once: it takes memory, and no room in the file."""
    extent, row, column = Extent(0, 0, 0, 0), 0, 0
    for block in _blocks(xml, b">"):
        for tag, attributes in _ODS_TAG.findall(block):
            times = int(found[1]) if (found := _ODS_REPEATS.search(attributes)) else 1
            if tag == b"table":
                yield extent
                extent, row = Extent(0, 0, 0, 0), 0
            elif tag == b"table-row":
                row, column = row + times, 0
            else:
                column += times
                if b"value-type" in attributes:
                    rows = extent.rows + (row != extent.row)
                    extent = Extent(row, max(column, extent.column), rows, extent.cells + 1)
    yield extent


def _as_text(cell: object) -> str:
    match cell:
        case str():
            return cell.strip()
        case float() if cell.is_integer():
            return str(int(cell))
        case float():
            # Spreadsheets keep 15 digits; the rest is rounding noise that would break ties.
            return write_number(float(f"{cell:.15g}"))
        case datetime() if cell.time() == time():
            return cell.date().isoformat()
        case timedelta():
            minutes, seconds = divmod(cell.total_seconds(), 60)
            return f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:06.3f}".removesuffix(".000")
        case CellError():
            return cell.value
        case _:
            return str(cell)
