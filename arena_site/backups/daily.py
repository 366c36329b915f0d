"""The daily backup as a job, and what the admin is told about it."""

import os
import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta

from django.conf import settings
from django.core.exceptions import ValidationError
from django.utils import timezone
from django.utils.translation import gettext as _

from arena_site.backups.folder import Saved, saved_backups, thin_out
from arena_site.server.web import child_environment
from contests.core.jobs import start_daily_job
from contests.core.progress import Progress
from contests.models import Category, Job, Player

BACKUP_JOB = "backup"
OLD_AFTER = timedelta(days=2)
NICENESS = 10


def _has_anything_to_lose() -> bool:
    return Category.objects.exists() or Player.everything.exists()


def back_up_when_due() -> None:
    # Also while backups fail, perhaps for want of room. `backup_status` tells of a bad folder.
    with suppress(OSError):
        thin_out()
    if settings.ARENA_DAILY_BACKUPS and _has_anything_to_lose():
        start_daily_job(backup_job, title=_("Back the site up"), key=BACKUP_JOB, queue="backup")


def backup_job(progress: Progress) -> dict[str, str]:
    """In a process of its own, which gives way to others: a thread would slow replays down."""
    command = [sys.executable, "-m", "arena_site", "backup", "--daily"]
    with subprocess.Popen(
        command, env=child_environment(), stderr=subprocess.PIPE, encoding="utf-8", errors="replace"
    ) as child:
        # Windows has no such call.
        with suppress(AttributeError, OSError):
            os.setpriority(os.PRIO_PROCESS, child.pid, NICENESS)
        said = child.communicate()[1].strip().rpartition("\n")[2].removeprefix("CommandError: ")
    if child.returncode:
        raise ValidationError(said or _("The backup was killed."))
    return {"message": said}


@dataclass(frozen=True)
class Status:
    # Newest first.
    backups: list[Saved]
    warning: str


def backup_status() -> Status:
    try:
        backups = saved_backups()[::-1]
    except OSError as error:
        return Status([], _("The backups folder cannot be read: %s") % error)
    return Status(backups, _warning(backups) if settings.ARENA_DAILY_BACKUPS else "")


def _warning(backups: list[Saved]) -> str:
    ended = Job.objects.filter(key=BACKUP_JOB, state__in=[Job.State.DONE, Job.State.FAILED])
    last = ended.order_by("pk").last()
    if last and last.state == Job.State.FAILED:
        return _("The last backup failed: %s") % last.error
    if not backups:
        if last:
            return _("The backups folder holds no backup of this site.")
        return _("No backup has been made yet.") if _has_anything_to_lose() else ""
    # A job that found nothing changed vouches for an earlier file.
    checked_at = max(backups[0].made_at, last.created_at) if last else backups[0].made_at
    if timezone.now() - checked_at > OLD_AFTER:
        return _("The latest backup is more than two days old. Check that the worker is running.")
    return ""
