"""Dates as people and programs write them. A column's order of day and month is settled once."""

import re
import unicodedata
from collections.abc import Iterable
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from functools import lru_cache

from dateutil import parser
from django.utils import timezone as site_time
from django.utils.translation import gettext as _

from contests.importing.options import Options, Question, Unclear, answer
from contests.importing.problems import BadValue, Problem, Refused

When = date | datetime  # a day whose time is unknown, or a moment with its time zone
Numbers = tuple[str, ...]
Cell = tuple[int, str]

ORDERS = ("dmy", "mdy", "ymd")
EARLIEST_YEAR = 1400

_CLOCK = re.compile(
    r"""(?:(?<=\d)[T_]|,?\s+(?:at\s+|-\s+)?)
    (?P<hour>\d{1,2})
    (?::(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,](?P<fraction>\d+))?)?|(?=\s*[ap]\.?m\b))
    (?:\s*(?P<half>[ap])\.?m\b\.?)?
    (?:\s*(?P<utc>Z|UTC|GMT)|\s+(?P<zone>(?!OCT|SEPT)(?-i:[A-Z]{2,4}T))\b)?
    (?:\s*(?P<sign>[-+])(?P<hours>\d\d?)(?::?(?P<minutes>\d\d))?(?!\d)(?:\s*\(.*\))?)?""",
    re.VERBOSE | re.IGNORECASE,
)
_WEEKDAY = re.compile(r"\(?\b(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\b[.,)]*", re.IGNORECASE)
_THREE_NUMBERS = re.compile(r"(\d{1,4})[-/.\s年년]+(\d{1,2})[-/.\s月월]+(\d{1,4})[.日일]?")
_COMPACT = re.compile(r"(\d{4})(\d\d)(\d\d)(?:[T_ -]?(\d\d)(\d\d)(\d\d)?(Z)?)?")
_UNIX_TIME = re.compile(r"(?P<seconds>\d{9,10}(?:\.\d+)?)|\d{13}(?:\.0+)?")
DAY_AND_MONTH = re.compile(r"(\d\d?[-/.]\d\d?|\d\d?\w*[-. ]+[^\W\d]+|[^\W\d]+[-. ]+\d\d?[a-z]*)\.?")
_FORMAT_CODES = dict(zip(("YYYY", "YY", "MM", "DD", "hh", "mm", "ss"), "YymdHMS", strict=True))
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


def as_iso(text: str, form: str) -> str:
    """A date written in a form such as DD.MM.YYYY_hh-mm, as 2025-03-14T18:30:00."""
    codes = re.sub("|".join(_FORMAT_CODES), lambda code: f"%{_FORMAT_CODES[code[0]]}", form)
    if not all(part in form for part in ("YY", "MM", "DD")):
        raise Refused(_("A date's form (--date-format) needs YYYY, MM and DD."))
    try:
        return datetime.strptime(text, codes).isoformat()  # noqa: DTZ007
    except (ValueError, re.error):
        raise BadValue(_("This is not a date like {0}. Correct it.").format(form)) from None


def with_year(text: str, year: int) -> str:
    return f"{partial[1]} {year}" if (partial := DAY_AND_MONTH.fullmatch(text)) else text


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
        others = [o for o in ORDERS[:2] if day_in_order(numbers.groups(), o)]
        message = _("There is no such day in {order} order.").format(order=order)
        raise Unclear(message, *(answer(o, f"date-order={o}") for o in others), skippable=True)
    if re.fullmatch(r"\d{5}(?:[.,]\d+)?", text):
        raise BadValue(_("This is a spreadsheet's day number. Format the column as dates."))
    if "?" in text or re.fullmatch(r"\d{1,4}(?:[-/.]\d{1,4}\.?)?", text):
        raise _incomplete()
    if not any(map(str.isalpha, text)) or re.search(r"\b(?!OCT|SEPT|AUGUST)[A-Z]{2,4}T$", text):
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
    elif clock["zone"]:
        zone = _abbreviated(clock["zone"], day)
    elif of_day == time():
        return day  # how programs write a bare day
    else:
        zone = site_time.get_current_timezone()
    return datetime.combine(day, of_day, zone)


def _abbreviated(name: str, day: date) -> tzinfo:
    """CST is in Chicago, Havana and Beijing, so only the current zone can say which is meant."""
    for each in (day, date(day.year, 1, 1), date(day.year, 7, 1)):
        if (local := moment(each)).tzname() == name:
            return timezone(local.utcoffset() or timedelta())
    message = _("{name} can mean several time zones. Name the one (--zone America/New_York).")
    raise BadValue(message.format(name=name))


class DateColumn:
    """Give it every (line, text) of the column; then `read` turns a cell into a `When`."""

    def __init__(self, cells: Iterable[Cell], column: str, order: str = "") -> None:
        self.order = order or _settle_order(cells, column)
        self._latest = site_time.now() + timedelta(days=1)
        self.read = lru_cache(maxsize=4096)(self._read)

    def _read(self, text: str) -> When:
        when = read_date(text, self.order)
        if moment(when) > self._latest:
            raise BadValue(_("This date is in the future. Correct it, or remove the result."))
        return when


def given_date(options: Options) -> When | None:
    """The date for whatever has none."""
    text = options.date
    try:
        return DateColumn([(0, text)], "", options.date_order).read(text) if text else None
    except BadValue as error:
        raise Refused(_("The date given (--date {0}): {1}").format(text, error)) from None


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
            days = {order: _spelled(readings[order][numbers]) for order in fitting}
            message = _("This could be {0}. Which is it?").format(_(" or ").join(days.values()))
            answers = tuple(answer(day, f"date-order={order}") for order, day in days.items())
            raise Refused(Question(message, line or None, column, text, answers))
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
        "Correct the wrong ones, or give the order (--date-order) to have them listed."
    )
    problems = []
    for order, days in readings.items():
        others = {n for other in readings if other != order for n in readings[other]}
        if only := next((numbers for numbers in days if numbers not in others), None):
            line, text = seen[only]
            problems.append(Problem(message.format(order=order), line, column, text))
    return Refused(problems or _("The dates are in mixed orders. Give the order (--date-order)."))


def check_not_half_converted(cells: Iterable[Cell], column: str, order: str) -> None:
    """A spreadsheet set to the other order swaps the dates it can, and leaves the rest text."""
    swappable = None
    for line, text in cells:
        if iso := re.match(r"\d{4}-(\d\d)-(\d\d)", text):
            if int(iso[2]) > 12:
                return
            swappable = swappable or ((line, column, text) if iso[1] != iso[2] else None)
        elif (typed := unordered_numbers(text)) and max(map(int, typed[:2])) <= 12:
            return
    if swappable:
        message = _(
            "Only the dates whose day and month could be swapped are date cells, so the "
            "spreadsheet may have swapped them. Check them."
        )
        right = answer(_("They are right"), f"date-order={order}")
        raise Refused(Question(message, *swappable, answers=(right,)))


def _spelled(day: date) -> str:
    return f"{day.day} {day:%B %Y}"
