"""When a match was played, from a date box and a time box that may both be empty."""

from datetime import UTC, date, datetime, time

from django.core.exceptions import ValidationError
from django.utils import timezone
from django.utils.translation import gettext as _

from contests.results import EARLIEST_YEAR

Played = datetime | date | None


def boxes_of(played: Played) -> tuple[date | None, time | None]:
    if not isinstance(played, datetime):
        return played, None
    local = timezone.localtime(played)
    return local.date(), local.time().replace(second=0, microsecond=0)


def played_from(day: date | None, clock: time | None, stored: Played) -> Played:
    """None means now. The boxes say less than is stored, so untouched ones keep what is."""
    shown = boxes_of(stored)
    if (day, clock) == shown:
        return stored
    if clock is None:
        return day
    # Where the clocks went back, a correction stays in the same pass through the hour.
    fold = shown[1].fold if shown[1] else 0
    zone = timezone.get_current_timezone()
    moment = datetime.combine(day or timezone.localdate(), clock.replace(fold=fold), zone)
    if not EARLIEST_YEAR <= moment.year < date.max.year:
        return moment.date()  # cannot be converted, and is refused for its year
    if moment.astimezone(UTC).astimezone(zone).time() != clock:
        raise ValidationError(_("The clocks went forward that day, and skipped this time."))
    return moment.astimezone(UTC)
