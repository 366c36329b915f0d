"""Finds the site that a command is meant for, without making one by accident."""

import os
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from django.conf import settings
from django.core.management import CommandError
from django.db import connection

from arena_site import environment
from arena_site.backups.schema import scratch_database
from contests.models import Site

# One page, with no table: what a command of Django's leaves by merely connecting.
EMPTY_FILE = 4096


def sqlite_file() -> Path | None:
    return Path(connection.settings_dict["NAME"]) if connection.vendor == "sqlite" else None


def site_exists() -> bool:
    # Connecting would create the file.
    if (file := sqlite_file()) and not file.exists():
        return False
    return Site._meta.db_table in connection.introspection.table_names() and Site.objects.exists()


def place() -> str:
    if sqlite_file():
        return str(settings.DATA_DIR)
    config = connection.settings_dict
    return f"the database {config['NAME']} on {config['HOST'] or 'this machine'}"


def no_site() -> CommandError:
    return CommandError(
        f"There is no site in {place()}. Run this as the server's user, with ARENA_DATA_DIR and "
        "DATABASE_URL as they are set for `serve`. To start a new site, run `serve`."
    )


def require_site() -> None:
    if not site_exists():
        raise no_site()


def make_room() -> None:
    """Create the data folder, the secret key and SQLite's file if need be, all private."""
    environment.prepare_folder(settings.DATA_DIR)
    settings.SECRET_KEY = environment.secret_key(settings.DATA_DIR)
    # SQLite gives its side files the same mode.
    if (file := sqlite_file()) and (not file.exists() or file.stat().st_size <= EMPTY_FILE):
        file.touch(mode=0o600)
        file.chmod(0o600)
        environment.give_to_owner(file, settings.DATA_DIR)


def is_read_only() -> bool:
    file = sqlite_file()
    return bool(
        file and file.exists() and not all(os.access(p, os.W_OK) for p in (file, file.parent))
    )


@contextmanager
def empty_database() -> Iterator[None]:
    with (
        tempfile.TemporaryDirectory(prefix="arena-") as folder,
        scratch_database(Path(folder, "empty.sqlite3")),
    ):
        yield


@contextmanager
def private_copy() -> Iterator[None]:
    """Work on a copy of SQLite's file, which even a reader needs to write beside."""
    real = Path(connection.settings_dict["NAME"])
    with tempfile.TemporaryDirectory(prefix="arena-") as folder:
        copy = Path(folder, real.name)
        _copy_database(real, copy)
        connection.close()
        connection.settings_dict["NAME"] = copy
        try:
            yield
        finally:
            connection.close()
            connection.settings_dict["NAME"] = real


def _copy_database(real: Path, copy: Path) -> None:
    log, index = Path(f"{real}-wal"), Path(f"{real}-shm")
    if log.exists() and index.exists():
        # A server may have it open. With its side files there, SQLite can read one moment of it.
        with (
            closing(sqlite3.connect(f"{real.as_uri()}?mode=ro", uri=True, timeout=60)) as source,
            closing(sqlite3.connect(copy)) as target,
        ):
            source.backup(target)
        return

    def last_written() -> dict[Path, int]:
        return {file: file.stat().st_mtime_ns for file in (real, log) if file.exists()}

    before = last_written()
    for file in before:
        shutil.copyfile(file, copy.with_name(file.name))
    if last_written() != before:
        raise CommandError("The site was started while it was being read. Try again.")
