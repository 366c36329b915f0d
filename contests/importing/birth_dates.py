"""Birth dates as rosters write them."""

import re
from collections.abc import Iterable
from contextlib import suppress

from django.utils import timezone

from contests.importing.dates import DateColumn, read_date, unordered_numbers
from contests.importing.problems import BadValue, Refused


def settled_order(cells: Iterable[str]) -> str:
    """The order of day and month, if the column leaves only one."""
    with suppress(Refused):
        return DateColumn([(0, text) for text in cells], "").order
    return ""


def year_first(text: str, order: str) -> str:
    """As `read_birth_date` takes it. What cannot be read is returned as it is."""
    if year := re.fullmatch(r"([12])[ ,.]?(\d{3})(?:[.,]00?)?", text):
        return year[1] + year[2]
    with suppress(BadValue):
        day = read_date(text, order)
        if day.year > timezone.localdate().year and str(day.year) not in text:
            day = day.replace(year=day.year - 100)  # 55 is 1955
        return day.isoformat()[:10]
    return text


def year_alone(text: str) -> str:
    """The year of a date such as 03/04/1990, whose day and month cannot be told apart."""
    numbers = unordered_numbers(text)
    return numbers[2] if numbers and len(numbers[2]) == 4 else ""
