"""XLSX, XLS and ODS sheets, as the rows of text that a CSV file would hold."""

import zipfile
from collections.abc import Iterator, Sequence
from datetime import datetime, time, timedelta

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
from contests.importing.sources import ZIP_SIGNATURE, Source


def read_sheets(source: Source, only: str = "") -> list[CalamineSheet]:
    """The visible sheets that hold anything, or the one named."""
    try:
        _check_unpacked_size(source)
        with source.path.open("rb") as file, CalamineWorkbook.from_filelike(file) as workbook:
            names = _sheet_names(workbook, only)
            sheets = [workbook.get_sheet_by_name(name, load_merged_cells=False) for name in names]
    except (CalamineError, zipfile.BadZipFile) as error:
        message = _("The workbook cannot be opened ({reason}). Save it again, as XLSX or CSV.")
        raise Refused(message.format(reason=error)) from error
    return [sheet for sheet in sheets if sheet.start is not None]


def sheet_rows(sheet: CalamineSheet) -> Iterator[tuple[int, list[str]]]:
    margin = [""] * (sheet.start[1] if sheet.start else 0)
    rows: Iterator[Sequence[object]] = sheet.iter_rows(preserve_errors=True)
    for line, cells in enumerate(rows, start=1):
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


def _check_unpacked_size(source: Source) -> None:
    if source.signature != ZIP_SIGNATURE:
        return
    with zipfile.ZipFile(source.path) as archive:
        size = sum(member.file_size for member in archive.infolist())
    if size > limits.UNPACKED_WORKBOOK_BYTES:
        message = _("The workbook unpacks to over the limit of {limit} MB. Save it as CSV.")
        raise Refused(message.format(limit=limits.UNPACKED_WORKBOOK_BYTES // limits.MEGABYTE))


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
