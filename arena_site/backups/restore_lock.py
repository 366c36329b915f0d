"""Keeps a restore and a running site apart: work under way would carry on with the wrong data."""

from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.files import locks
from django.db import connection

from arena_site.environment import give_to_owner
from contests.core.lease import SILENCE, alive
from contests.models import Import, Job
from ratings.models import Ledger


@contextmanager
def running() -> Iterator[None]:
    """For as long as a server or a worker runs."""
    with _locked(locks.LOCK_SH, "A backup is being restored here. Start again once that is done."):
        yield


@contextmanager
def alone() -> Iterator[None]:
    refusal = "This site's server or worker is running, or another restore. Stop it first."
    with _locked(locks.LOCK_EX, refusal):
        yield


def check_no_long_work() -> None:
    """Heartbeats tell of what holds no lock here: a command, or a worker on another machine."""
    work = Job.objects.filter(state=Job.State.RUNNING), Import.objects, Ledger.objects
    if any(rows.filter(alive()).exists() for rows in work):
        raise ValidationError(
            "An import, a replay or another job is under way on this site. "
            f"Let it finish, or stop it and wait {SILENCE.seconds} seconds."
        )


@contextmanager
def _locked(kind: int, refusal: str) -> Iterator[None]:
    # One data folder may be used with several databases. A lock ends with its process.
    database = repr([str(connection.settings_dict[part]) for part in ("HOST", "PORT", "NAME")])
    path = settings.DATA_DIR / f".{sha256(database.encode()).hexdigest()[:12]}.lock"
    path.touch(mode=0o600)
    give_to_owner(path, settings.DATA_DIR)
    with path.open("ab") as file:
        if not locks.lock(file, kind | locks.LOCK_NB):
            raise ValidationError(refusal)
        yield
