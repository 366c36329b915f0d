"""The backups that Arena makes by itself: their names, their making and their expiry."""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from hashlib import sha256
from itertools import pairwise
from pathlib import Path
from typing import IO

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.files import locks
from django.utils import timezone
from django.utils.translation import gettext as _

from arena_site.backups.archive import Reader, open_backup
from arena_site.backups.saving import draft_of, write_backup
from arena_site.environment import give_to_owner
from contests.core.progress import Progress
from contests.models import Site

# Both count from when a backup was superseded, so that a quiet month costs a site no backup.
ALL_KEPT_FOR = timedelta(days=7)
WEEKLY_KEPT_FOR = timedelta(days=28)
# In bytes, and the backup's own size on top: a larger site needs more room to carry on.
ROOM_LEFT = 20_000_000

STAMP = "%Y-%m-%d-%H%M%S"
BEFORE_UPGRADE = "-before-upgrade"
# The daily work writes these itself.
BOOKKEEPING = {"contests_job", "ratings_scan"}


@dataclass(frozen=True, order=True)
class Saved:
    made_at: datetime
    path: Path
    before_upgrade: bool
    size: int = 0


def _prefix() -> str:
    """Its own for each site, so that a new site in the same folder thins out nobody else's."""
    salt = Site.objects.values_list("salt", flat=True).get()
    return f"arena-{sha256(salt.encode()).hexdigest()[:6]}-"


def saved_backups() -> list[Saved]:
    """Oldest first."""
    pattern = re.compile(rf"{_prefix()}(\d{{4}}-\d\d-\d\d-\d{{6}})({BEFORE_UPGRADE})?\.zip")
    found = []
    for path in settings.ARENA_BACKUP_DIR.iterdir() if settings.ARENA_BACKUP_DIR.is_dir() else ():
        if parts := pattern.fullmatch(path.name):
            made_at = datetime.strptime(parts[1], STAMP).replace(tzinfo=UTC)
            # It may be expiring at this moment.
            with suppress(FileNotFoundError):
                found.append(Saved(made_at, path, bool(parts[2]), path.stat().st_size))
    return sorted(found)


def save_if_changed(progress: Progress) -> Path | None:
    """Compares what a backup holds, since logins, tokens and reports leave the version alone."""
    with _next_draft() as (file, draft, path):

        def watch_the_disk(stage: str, done: int, total: int) -> None:
            _check_room(file.tell())
            progress(stage, done, total)

        write_backup(file, watch_the_disk)
        contents = _checked_contents(draft)
        for latest in [one for one in saved_backups() if not one.before_upgrade][-1:]:
            # One that has been damaged since is made again.
            with suppress(ValidationError):
                if _checked_contents(latest.path) == contents:
                    return None
        draft.replace(path)
    return path


def save_before_upgrade(progress: Progress) -> Path:
    with _next_draft(BEFORE_UPGRADE) as (file, draft, path):
        migrations = write_backup(file, progress).migrations
        _checked_contents(draft)
        draft.replace(path)
        # A service that is restarted after each failed upgrade must not fill the disk.
        for earlier in saved_backups():
            if earlier.before_upgrade and earlier.path != path:
                with suppress(ValidationError), open_backup(earlier.path) as backup:
                    if backup.manifest.migrations == migrations:
                        earlier.path.unlink()
    return path


def thin_out() -> None:
    for backup in expired(saved_backups(), timezone.now()):
        backup.path.unlink(missing_ok=True)


def expired(backups: list[Saved], now: datetime) -> Iterator[Saved]:
    """The last of each week outlives the others. The latest of all never expires."""
    daily = [backup for backup in backups if not backup.before_upgrade]
    for backup, later in pairwise(daily):
        ends_week = backup.made_at.isocalendar()[:2] != later.made_at.isocalendar()[:2]
        if now - later.made_at > (WEEKLY_KEPT_FOR if ends_week else ALL_KEPT_FOR):
            yield backup
    for backup in backups:
        is_last_resort = settings.ARENA_DAILY_BACKUPS and backup is backups[-1]
        if backup.before_upgrade and not is_last_resort and now - backup.made_at > WEEKLY_KEPT_FOR:
            yield backup


def _check_room(written: int) -> None:
    """The disk may be the database's, and a daily backup must never be what fills it."""
    if shutil.disk_usage(settings.ARENA_BACKUP_DIR).free < ROOM_LEFT + written:
        raise ValidationError(
            _("The disk that holds %(folder)s is nearly full.")
            % {"folder": settings.ARENA_BACKUP_DIR}
        )


def _checked_contents(path: Path) -> dict[str, object]:
    """Reads every row back. Gives what tells this backup from one of a site that has changed."""
    with open_backup(path) as backup:
        found = {table: _summary(backup, table) for table in backup.manifest.tables}
    return {table: found[table] for table in found.keys() - BOOKKEEPING}


def _summary(backup: Reader, table: str) -> object:
    columns, digest = backup.manifest.tables[table].columns, sha256()
    if table == "contests_site":
        # Every start of the server replaces its version.
        ((row,),) = backup.batches(table)
        return dict(zip(columns, row, strict=True)) | {"version": None}
    for line, _rows in backup.lines(table):
        digest.update(line)
    return columns, digest.digest()


@contextmanager
def _next_draft(ending: str = "") -> Iterator[tuple[IO[bytes], Path, Path]]:
    """Waits for its turn. Gives the open draft, its path, and the path to rename it to."""
    folder: Path = settings.ARENA_BACKUP_DIR
    # Its parents are not made: they may be a disk that is not mounted.
    with suppress(FileExistsError):
        folder.mkdir(mode=0o700)
        give_to_owner(folder, settings.DATA_DIR)
    # An upgrade holds the data folder's lock already, and would wait for itself.
    is_held = ending == BEFORE_UPGRADE and folder.samefile(settings.DATA_DIR)
    with nullcontext() if is_held else locked_folder(folder):
        for left_by_a_kill in folder.glob(f".{_prefix()}*.part"):
            left_by_a_kill.unlink()
        path = folder / f"{_prefix()}{timezone.now():{STAMP}}{ending}.zip"
        with draft_of(path) as (file, draft):
            give_to_owner(draft, settings.DATA_DIR)
            yield file, draft, path


@contextmanager
def locked_folder(folder: Path) -> Iterator[None]:
    """Waits for its turn. It needs no right to write there, and leaves no file behind."""
    if os.name != "posix":
        yield
        return
    handle = os.open(folder, os.O_RDONLY)
    try:
        locks.lock(handle, locks.LOCK_EX)
        yield
    finally:
        os.close(handle)
