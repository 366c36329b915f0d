"""CSV and its relatives, as numbered rows of text."""

import csv
from collections.abc import Iterator

from django.utils.translation import gettext as _

from contests.importing.problems import Problem, Refused
from contests.importing.sources import Source

SEPARATORS = ",;\t|"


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
