"""The sheets of an XLSX, XLSB, XLS or ODS file, as rows of text."""

import subprocess
import sys
import zipfile
from collections.abc import Iterator, Sequence
from datetime import datetime, time, timedelta
from pathlib import Path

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

# The library lays a sheet out in full, so one far-off cell could take all the memory, and it aborts
# the process that runs out. So a process with a limit tries the workbook first.
_TRIAL = """
import resource, sys, python_calamine
path, memory, only = sys.argv[1:]
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_DATA, (int(memory), int(memory)))
workbook = python_calamine.CalamineWorkbook.from_filelike(open(path, "rb"))
shown = [s.name for s in workbook.sheets_metadata if s.visible == type(s.visible).Visible]
sheets = [workbook.get_sheet_by_name(name) for name in ([only] if only else shown)]
"""
SMALLEST_ROW_BYTES = 10


def read_sheets(path: Path, only: str = "") -> list[CalamineSheet]:
    """The visible sheets that hold anything, or the one named."""
    try:
        size = _unpacked_size(path)
        memory = limits.WORKBOOK_MEMORY + limits.MEMORY_PER_WORKBOOK_BYTE * size
        trial = [sys.executable, "-P", "-c", _TRIAL, str(path), str(memory), only]
        # Any other failure comes up again below, with its reason.
        if subprocess.run(trial, capture_output=True, check=False).returncode < 0:
            raise _nearly_empty()
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as workbook:
            names = _sheet_names(workbook, only)
            sheets = [workbook.get_sheet_by_name(name, load_merged_cells=False) for name in names]
    except (CalamineError, zipfile.BadZipFile) as error:
        if "Cell limit" in str(error):  # the library's own, which allows gigabytes
            raise _nearly_empty() from error
        message = _("The workbook cannot be opened ({reason}). Save it again, as XLSX or CSV.")
        raise Refused(message.format(reason=error)) from error
    if any(sheet.total_height > limits.EMPTY_ROWS + size // SMALLEST_ROW_BYTES for sheet in sheets):
        raise _nearly_empty()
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
        message = _('There is no sheet "{name}". Choose one (--sheet) of: {names}.')
        raise Refused(message.format(name=only, names=", ".join(workbook.sheet_names)))
    return [only]


def _unpacked_size(path: Path) -> int:
    if not zipfile.is_zipfile(path):
        return path.stat().st_size
    with zipfile.ZipFile(path) as archive:
        size = sum(member.file_size for member in archive.infolist())
    if size > limits.UNPACKED_WORKBOOK_BYTES:
        message = _("The workbook unpacks to over the limit of {limit} MB. Save it as CSV.")
        raise Refused(message.format(limit=limits.UNPACKED_WORKBOOK_BYTES // limits.MEGABYTE))
    return size


def _nearly_empty() -> Refused:
    return Refused(
        _(
            "A sheet has a stray cell far from the rest. Ctrl+End goes to its row and column: "
            "delete it, or save the results alone as CSV."
        )
    )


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
