"""One date, with or without a time, as people and programs write it."""

import re
import unicodedata
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from functools import lru_cache

from dateutil import parser
from django.utils import timezone as site_time
from django.utils.translation import gettext as _

from contests.importing.problems import BadValue

When = date | datetime
"""A day whose time is unknown, or a moment with its time zone."""

ORDERS = ("dmy", "mdy", "ymd")
EARLIEST_YEAR = 1400

_CLOCK = re.compile(
    r"""(?:(?<=\d)[T_]|,?\s+(?:at\s+|-\s+)?)
    (?P<hour>\d{1,2})
    (?::(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,](?P<fraction>\d+))?)?|(?=\s*[ap]\.?m\b))
    (?:\s*(?P<half>[ap])\.?m\b\.?)?
    (?:\s*(?P<utc>Z|UTC|GMT))?
    (?:\s*(?P<sign>[-+])(?P<hours>\d\d?)(?::?(?P<minutes>\d\d))?(?!\d)(?:\s*\(.*\))?)?""",
    re.VERBOSE | re.IGNORECASE,
)
_WEEKDAY = re.compile(r"\(?\b(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\b[.,)]*", re.IGNORECASE)
_THREE_NUMBERS = re.compile(r"(\d{1,4})[-/.\s年년]+(\d{1,2})[-/.\s月월]+(\d{1,4})[.日일]?")
_COMPACT = re.compile(r"(\d{4})(\d\d)(\d\d)(?:[T_ -]?(\d\d)(\d\d)(\d\d)?(Z)?)?")
_UNIX_TIME = re.compile(r"(?P<seconds>\d{9,10}(?:\.\d+)?)|\d{13}(?:\.0+)?")
_DASHES = str.maketrans("‐‑–—−", "-----")


def read_date(text: str, order: str = "") -> When:
    """`order` is needed only for the dates that `unordered_numbers` finds."""
    text = _plain(text)
    try:
        if unix := _UNIX_TIME.fullmatch(text):
            return datetime.fromtimestamp(float(text) / (1 if unix["seconds"] else 1000), UTC)
        if (compact := _COMPACT.fullmatch(text)) and compact[4]:
            text = "{}-{}-{} {}:{}:{}".format(*compact.groups("00")) + (compact[7] or "")
        clock = _CLOCK.search(text)
        day = _read_day(_without(clock, text), order)
        if day.year < EARLIEST_YEAR:
            raise BadValue(_("This year is too early to be meant. Write the year in full."))
        return _at_time(day, clock) if clock else day
    except BadValue:
        raise
    except (ValueError, OverflowError) as error:
        raise BadValue(_("This is not a date. Write it like 2025-03-14.")) from error


def unordered_numbers(text: str) -> tuple[str, ...] | None:
    """The three numbers of a date such as 03/04/2025, which does not show its own order."""
    if text[:4].isdigit():
        return None
    text = _plain(text)
    numbers = _THREE_NUMBERS.fullmatch(
        _WEEKDAY.sub("", _without(_CLOCK.search(text), text)).strip()
    )
    return numbers.groups() if numbers and len(numbers[1]) <= 2 else None


def day_in_order(numbers: tuple[str, ...], order: str) -> date | None:
    year, month, day = (numbers[order.index(part)] for part in "ymd")
    if len(year) not in (2, 4):
        return None
    century = 0 if len(year) == 4 else 1900 if int(year) >= 69 else 2000
    try:
        return date(century + int(year), int(month), int(day))
    except ValueError:
        return None


def moment(when: When) -> datetime:
    """The time by which a match is ordered: a bare day is midnight in the site's time zone."""
    if isinstance(when, datetime):
        return when
    return datetime.combine(when, time(), site_time.get_current_timezone())


def _plain(text: str) -> str:
    return text if text.isascii() else unicodedata.normalize("NFKC", text).translate(_DASHES)


def _without(clock: re.Match[str] | None, text: str) -> str:
    return f"{text[: clock.start()]} {text[clock.end() :]}".strip() if clock else text


@lru_cache(maxsize=4096)
def _read_day(text: str, order: str) -> date:
    text = _WEEKDAY.sub("", text).strip()
    if numbers := _THREE_NUMBERS.fullmatch(text) or _COMPACT.fullmatch(text):
        order = "ymd" if len(numbers[1]) == 4 else order
        if not order:
            raise BadValue(_("The order of day and month is unclear. Write it like 2025-03-14."))
        if day := day_in_order(numbers.groups(), order):
            return day
        raise BadValue(_("There is no such day in {order} order.").format(order=order))
    if re.fullmatch(r"\d{5}(?:[.,]\d+)?", text):
        raise BadValue(_("This is a spreadsheet's day number. Format the column as dates."))
    if "?" in text or re.fullmatch(r"\d{1,4}(?:[-/.]\d{1,4}\.?)?", text):
        raise _incomplete()
    if zone := re.search(r"\b(?!OCT|SEPT|AUGUST)[A-Z]{2,4}T$", text):
        message = _("{zone} can mean several time zones. Write an offset such as +01:00.")
        raise BadValue(message.format(zone=zone[0]))
    if not any(map(str.isalpha, text)):
        raise ValueError(text)
    # dateutil fills in whatever is missing from its default, so two defaults show a gap.
    first, second = (
        parser.parse(
            text, default=datetime(year, n, n, tzinfo=UTC), dayfirst=not text[:4].isdigit()
        )
        for year, n in ((2000, 1), (2004, 3))
    )
    if first != second:
        raise _incomplete()
    if first.time() != time():
        raise BadValue(_("This time is unclear. Write it like 2025-03-14 18:30."))
    return first.date()


def _incomplete() -> BadValue:
    return BadValue(_("This date lacks a year, a month or a day. Write it like 2025-03-14."))


def _at_time(day: date, clock: re.Match[str]) -> When:
    hour = int(clock["hour"])
    if clock["half"] and hour <= 12:
        hour = hour % 12 + (12 if clock["half"] in "pP" else 0)
    microsecond = int((clock["fraction"] or "").ljust(6, "0")[:6])
    of_day = time(hour, int(clock["minute"] or 0), int(clock["second"] or 0), microsecond)
    zone: tzinfo
    if clock["sign"]:
        offset = timedelta(hours=int(clock["hours"]), minutes=int(clock["minutes"] or 0))
        zone = timezone(offset if clock["sign"] == "+" else -offset)
    elif clock["utc"]:
        zone = UTC
    elif of_day == time():
        return day  # how programs write a bare day
    else:
        zone = site_time.get_current_timezone()
    return datetime.combine(day, of_day, zone)
