"""The columns that --map names."""

import csv
from collections.abc import Collection

from django.utils.translation import gettext as _

from contests.importing.headers import Columns
from contests.importing.options import Options
from contests.importing.problems import Refused
from contests.importing.sources import Source
from contests.importing.tables import NO_HEADER, Recogniser, Table, header_key, open_table


def names_in(choice: str) -> list[str]:
    return [name.strip() for name in next(csv.reader([" ".join(choice.splitlines())]), [])]


def chosen_keys(mapping: dict[str, str]) -> set[str]:
    """The headers that a mapping mentions, by which the header row can be found."""
    names = {name for choice in mapping.values() for name in (choice, *names_in(choice))}
    keys = {header_key(end) for name in names for end in name.split("..")}
    return {key for key in keys if key and not key.isdigit()}


def open_mapped_table(
    source: Source, options: Options, recognise: Recogniser, *, known_in_a_header: int
) -> Table:
    """Columns chosen by number suggest that there is no header, unless a row is clearly one."""
    table = open_table(source, recognise, sheet=options.sheet, header_line=options.header_line)
    by_number = any(options.mapping.values()) and not chosen_keys(options.mapping)
    if not by_number or options.header_line is not None:
        return table
    _line, below = next(table.rows(), (0, []))
    if not _has_numbers(table.header) and (
        table.recognised >= known_in_a_header or _has_numbers(below)
    ):
        return table
    return open_table(source, recognise, sheet=options.sheet, header_line=NO_HEADER)


def chosen_columns(
    table: Table, mapping: dict[str, str], fields: Collection[str]
) -> dict[str, Columns]:
    """An empty choice gives no columns, which turns a recognised field off."""
    if unknown := [field for field in mapping if field not in fields]:
        message = _('--map has no field "{field}". The fields are: {fields}.')
        raise Refused(message.format(field=unknown[0], fields=", ".join(fields)))
    return {field: _columns(table, choice) for field, choice in mapping.items()}


def columns_found(table: Table) -> str:
    names = [f'"{name}"' for name in table.header if name]
    return ", ".join(names) or _("numbers 1 to {last}").format(last=len(table.header))


def _has_numbers(cells: list[str]) -> bool:
    return any(cell[:1].isdigit() for cell in cells)


def _columns(table: Table, choice: str) -> Columns:
    columns: list[int] = []
    for name in [choice] if choice and choice in table.header else names_in(choice):
        first, dots, last = name.partition("..")
        if dots and name not in table.header:
            end = _column(table, last) if last else len(table.header) - 1
            columns += range(_column(table, first), end + 1)
        else:
            columns.append(_column(table, name))
    return tuple(columns)


def _column(table: Table, name: str) -> int:
    if name.isdecimal() and len(name) < 6 and 1 <= int(name) <= len(table.header):
        return int(name) - 1
    found = [index for index, header in enumerate(table.header) if header == name]
    if not found and (key := header_key(name)):
        found = [index for index, header in enumerate(table.header) if header_key(header) == key]
    if len(found) == 1:
        return found[0]
    if found:
        message = _('Several columns are called "{name}". Give --map the number of one: {found}.')
        raise Refused(message.format(name=name, found=", ".join(str(i + 1) for i in found)))
    message = _('There is no column "{name}". The columns are: {found}.')
    raise Refused(message.format(name=name, found=columns_found(table)))
