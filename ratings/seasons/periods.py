"""The calendar of seasons: months, quarters or years, in the site's time zone."""

import re
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple, Self
from zoneinfo import ZoneInfo

from django.db import models
from django.utils import timezone
from django.utils.dates import MONTHS
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from contests.results import EARLIEST_YEAR, midnight
from ratings.ledger.points import Point, micros, moment


class Length(models.TextChoices):
    MONTHLY = "monthly", _("Monthly")
    QUARTERLY = "quarterly", _("Quarterly")
    YEARLY = "yearly", _("Yearly")


MONTHS_IN: dict[str, int] = {Length.MONTHLY: 1, Length.QUARTERLY: 3, Length.YEARLY: 12}
KEY = re.compile(r"(?P<year>[0-9]{4})(-(?P<month>0[1-9]|1[0-2])|-q(?P<quarter>[1-4]))?")


class Period(NamedTuple):
    year: int
    month: int  # its first
    months: int

    @classmethod
    def named(cls, key: str) -> Self | None:
        """The inverse of `key`."""
        found = KEY.fullmatch(key.lower())
        if found is None or not EARLIEST_YEAR - 1 <= (year := int(found["year"])) < 9999:
            return None
        if found["month"]:
            return cls(year, int(found["month"]), 1)
        if found["quarter"]:
            return cls(year, 3 * int(found["quarter"]) - 2, 3)
        return cls(year, 1, 12)

    @classmethod
    def holding(cls, day: date, months: int) -> Self:
        return cls(day.year, day.month - (day.month - 1) % months, months)

    @property
    def key(self) -> str:
        """As in an address: 2025-03, 2025-q1 or 2025."""
        suffixes = {1: f"-{self.month:02}", 3: f"-q{self.quarter}", 12: ""}
        return f"{self.year}{suffixes[self.months]}"

    @property
    def name(self) -> str:
        if self.months == 12:
            return str(self.year)
        if self.months == 3:
            numbers = {"quarter": self.quarter, "year": self.year}
            return gettext("Q%(quarter)d %(year)d") % numbers
        return gettext("%(month)s %(year)d") % {"month": MONTHS[self.month], "year": self.year}

    @property
    def quarter(self) -> int:
        return (self.month + 2) // 3

    @property
    def first_day(self) -> date:
        return date(self.year, self.month, 1)

    @property
    def last_day(self) -> date:
        return date.fromordinal(self.shifted(1).first_day.toordinal() - 1)

    def shifted(self, seasons: int) -> "Period":
        years, month = divmod(self.month - 1 + seasons * self.months, 12)
        return Period(self.year + years, month + 1, self.months)


@dataclass(frozen=True)
class Calendar:
    months: int
    zone: ZoneInfo

    def start(self, period: Period) -> Point:
        return Point(micros(midnight(period.first_day, self.zone)))

    def stop(self, period: Period) -> Point:
        """Just after its last match."""
        return self.start(period.shifted(1))

    def period_at(self, at: int) -> Period:
        period = Period.holding(moment(at).astimezone(self.zone), self.months)
        # Clocks that go back over midnight show the old month again once the new one has begun.
        return period if at < self.stop(period).at else period.shifted(1)

    def current(self) -> Period:
        return self.period_at(micros(timezone.now()))
