"""A column of dates, whose order of day and month is settled once for all its rows."""

from collections.abc import Iterable
from datetime import date, timedelta
from functools import lru_cache

from django.utils import timezone
from django.utils.translation import gettext as _

from contests.importing.dates import When, day_in_order, moment, read_date, unordered_numbers
from contests.importing.problems import BadValue, Problem, Refused

Numbers = tuple[str, ...]
Cell = tuple[int, str]


class DateColumn:
    """Give it every (line, text) of the column; then `read` turns a cell into a `When`."""

    def __init__(self, cells: Iterable[Cell], column: str, order: str = "") -> None:
        self.order = order or _settle_order(cells, column)
        self._latest = timezone.now() + timedelta(days=1)
        self.read = lru_cache(maxsize=4096)(self._read)

    def _read(self, text: str) -> When:
        if not text:
            raise BadValue(
                _('The date is blank. If that means "as above", fill it in down the column.')
            )
        when = read_date(text, self.order)
        if moment(when) > self._latest:
            raise BadValue(_("This date is in the future. Correct it, or remove the result."))
        return when


def _settle_order(cells: Iterable[Cell], column: str) -> str:
    seen: dict[Numbers, Cell] = {}
    numbers_in = lru_cache(maxsize=4096)(unordered_numbers)
    for cell in cells:
        if numbers := numbers_in(cell[1]):
            seen.setdefault(numbers, cell)
    if not seen:
        return ""
    readings = {order: _readings(seen, order) for order in ("dmy", "mdy")}
    if _year_may_come_first(by_year := _readings(seen, "ymd"), readings.values()):
        readings["ymd"] = by_year

    # A date that fits no order is a typo, reported on its own line; it settles nothing.
    readable = {numbers for days in readings.values() for numbers in days}
    fitting = [order for order, days in readings.items() if len(days) == len(readable)]
    if not fitting:
        raise _mixed_orders(seen, readings, column)
    for numbers, (line, text) in seen.items():
        if len({readings[order].get(numbers) for order in fitting}) > 1:
            choices = _(" or ").join(
                f"{_spelled(readings[order][numbers])} (--date-order {order})" for order in fitting
            )
            message = _("This could be {choices}. Say which.").format(choices=choices)
            raise Refused(Problem(message, line, column, text))
    return fitting[0]


def _readings(seen: Iterable[Numbers], order: str) -> dict[Numbers, date]:
    return {numbers: day for numbers in seen if (day := day_in_order(numbers, order))}


def _year_may_come_first(
    year_first: dict[Numbers, date], year_last: Iterable[dict[Numbers, date]]
) -> bool:
    """25-03-01 and 25-03-14 read as well year first as year last; 01-03-25 and 14-03-25 do not."""

    def years(days: dict[Numbers, date]) -> int:
        return len({day.year for day in days.values()})

    fullest = max(year_last, key=len)
    if len(year_first) != len(fullest):
        return len(year_first) > len(fullest)
    return years(year_first) < years(fullest)


def _mixed_orders(
    seen: dict[Numbers, Cell], readings: dict[str, dict[Numbers, date]], column: str
) -> Refused:
    message = _(
        "This date fits only {order} order, and others in the column do not. "
        "Correct the wrong ones, or give --date-order to have them listed."
    )
    problems = []
    for order, days in readings.items():
        others = {n for other in readings if other != order for n in readings[other]}
        if only := next((numbers for numbers in days if numbers not in others), None):
            line, text = seen[only]
            problems.append(Problem(message.format(order=order), line, column, text))
    return Refused(problems or _("The dates are in mixed orders. Give --date-order."))


def _spelled(day: date) -> str:
    return f"{day.day} {day:%B %Y}"
