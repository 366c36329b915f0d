"""Positions in a category's history."""

from datetime import UTC, date, datetime, timedelta
from typing import NamedTuple

from django.utils import timezone

from contests.results import midnight

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
MICROSECOND = timedelta(microseconds=1)


def micros(moment: datetime) -> int:
    return (moment - EPOCH) // MICROSECOND


def moment(at: int) -> datetime:
    return EPOCH + at * MICROSECOND


class Point(NamedTuple):
    """Orders matches: by time played, then by order entered."""

    at: int
    match_id: int = 0

    def next(self) -> "Point":
        return Point(self.at, self.match_id + 1)


# Starting ratings stand at the beginning, before every match.
BEGINNING = Point(micros(datetime(1, 1, 2, tzinfo=UTC)))
END = Point(micros(datetime(9999, 12, 30, tzinfo=UTC)))


def end_of(day: date) -> Point:
    """Just after every match of that day, in the active time zone."""
    day = min(max(day, date(2, 1, 1)), date(9999, 1, 1))
    return Point(micros(midnight(day + timedelta(days=1), timezone.get_current_timezone())))
