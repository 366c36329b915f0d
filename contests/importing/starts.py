"""A starting rating, in a roster or beside a player's results."""

from django.utils.translation import gettext as _

from contests.importing import words
from contests.importing.cells import Cells
from contests.importing.headers import Columns
from contests.importing.records import Start
from contests.importing.tables import Row
from contests.models.categories import DEVIATION_BOUNDS, MAX_MATCHES_BEFORE, RATING_BOUNDS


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
