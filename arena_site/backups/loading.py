"""Fills empty tables from a backup."""

from collections.abc import Iterator
from typing import Any

from django.apps.registry import Apps
from django.core.exceptions import ValidationError

from contests.progress import Progress

from . import tables
from .archive import Reader


def load_tables(backup: Reader, apps: Apps, progress: Progress) -> None:
    """Call it in a transaction: rows may refer to others that come later."""
    stored, models = backup.manifest.tables, tables.kept_tables(apps)
    have = {table: sorted(stored[table].columns) for table in stored.keys() & models.keys()}
    if have != {table: sorted(tables.columns(model)) for table, model in models.items()}:
        raise ValidationError("The backup's tables are not those of any release of Arena.")
    done, total = 0, sum(table.rows for table in stored.values())

    def rows(table: str) -> Iterator[list[Any]]:
        nonlocal done
        for batch in backup.batches(table):
            yield from batch
            done += len(batch)
            progress("Restoring", done, total)

    for table, model in models.items():
        tables.load_rows(model, stored[table].columns, rows(table))


def continue_ids(backup: Reader, apps: Apps) -> None:
    stored = backup.manifest.tables
    for table, model in tables.kept_tables(apps).items():
        tables.raise_last_id(model, stored[table].last_id if table in stored else 0)
