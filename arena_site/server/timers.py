"""Restarts the waits that setting the clock back would lengthen."""

from datetime import timedelta
from typing import Any

from axes.models import AccessAttempt
from django.db.models import QuerySet
from django.utils import timezone

from arena_site.announcements.models import Receiver
from arena_site.announcements.sending import LAST_RETRY
from contests.models import Job
from ratings.models import StaleMark

# The clocks of one site's machines may differ by this much.
SLACK = timedelta(seconds=15)


def restart_timers() -> None:
    now = timezone.now()
    timers: list[tuple[QuerySet[Any], str, timedelta]] = [
        (AccessAttempt.objects.all(), "attempt_time", SLACK),  # a lockout
        (Receiver.objects.all(), "due_at", LAST_RETRY + SLACK),  # an announcement's next try
        (StaleMark.objects.all(), "created_at", SLACK),  # a replay that a crash left
        (Job.objects.filter(state=Job.State.FAILED), "seen_at", SLACK),  # a replay's next try
    ]
    for rows, field, furthest in timers:
        ahead = rows.filter(**{f"{field}__gt": now + furthest})
        # Asked first, since on SQLite an update takes the write lock even if it finds no row.
        if ahead.exists():
            ahead.update(**{field: now})
