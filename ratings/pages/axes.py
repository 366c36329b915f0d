"""Round numbers and round dates for a chart's axes."""

from collections.abc import Iterator
from datetime import datetime
from itertools import count
from math import ceil

from dateutil.relativedelta import relativedelta
from django.utils import timezone
from django.utils.dateformat import format as format_date
from django.utils.translation import gettext as _

from ratings.engine.shapes import DAY
from ratings.ledger.points import micros, moment
from ratings.pages.wording import day_text

# As many as a phone has room for.
MOST_TICKS = 5
# Each unit with its usual length in days, and the steps that it is counted in.
UNITS = (
    ("minute", 1 / 1440, (1, 5, 15, 30)),
    ("hour", 1 / 24, (1, 2, 3, 6, 12)),
    ("day", 1, (1, 2, 4, 7, 14)),
    ("month", 30.5, (1, 2, 3, 6)),
    ("year", 365.25, (1, 2, 5, 10, 25, 50, 100, 250, 1000, 2500)),
)


def round_step(span: float, most: int) -> int:
    """The smallest round step that divides the span into at most that many parts."""
    steps: Iterator[int] = (first * 10**power for power in count() for first in (1, 2, 5))
    return next(step for step in steps if span <= step * most)


def round_ticks(low: float, high: float, most: int = 6) -> range:
    step = round_step(high - low, most)
    return range(ceil(low / step) * step, int(high) + 1, step)


def time_ticks(start: int, end: int) -> list[tuple[int, str]]:
    """Round moments from `start` to `end` in the active time zone, each with its label."""
    unit, step = next(
        (unit, step)
        for unit, days, steps in UNITS
        for step in steps
        if end - start < step * days * DAY * MOST_TICKS
    )
    first = timezone.localtime(moment(start))
    ticks: list[tuple[int, str]] = []
    for tick in _round_moments(first, unit, step):
        if micros(tick) > end:
            break
        if micros(tick) >= start:
            ticks.append((micros(tick), _label(tick, unit, is_first=not ticks)))
    return ticks if ticks and start < end else [(start, day_text(first))]


def _round_moments(near: datetime, unit: str, step: int) -> Iterator[datetime]:
    origin = near.replace(hour=0, minute=0, second=0, microsecond=0)
    if unit in {"month", "year"}:
        origin = origin.replace(month=1, day=1)
    if unit == "year":
        origin = origin.replace(year=max(1, origin.year - origin.year % step))
    if unit == "minute":
        origin = origin.replace(hour=near.hour)
    return (origin + relativedelta(None, None, **{f"{unit}s": n * step}) for n in count())


def _label(tick: datetime, unit: str, *, is_first: bool) -> str:
    if unit == "year":
        return str(tick.year)
    # Translators: labels on a time axis, in the letters of Django's date filter.
    month, day, time, day_and_time = _("M Y"), _("j M"), _("H:i"), _("j M H:i")
    if unit == "month":
        return format_date(tick, month)
    if unit == "day" or (tick.hour, tick.minute) == (0, 0):
        return format_date(tick, day)
    return format_date(tick, day_and_time if is_first else time)
