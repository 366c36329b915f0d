"""Writes a backup from one moment of the live site."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import IO, Any

from django.apps.registry import Apps
from django.db.models import Q, QuerySet
from django.utils import timezone

from arena_site.backups import tables
from arena_site.backups.archive import FORMAT, Manifest, Table, Writer
from arena_site.backups.schema import Schema, lock_schema
from contests.core.progress import Progress
from contests.models import Import
from contests.transactions import reading


def save_backup(path: Path, progress: Progress, *, overwrite: bool) -> Manifest:
    with draft_of(path) as (file, draft):
        manifest = write_backup(file, progress)
        if not overwrite:
            path.touch(mode=0o600, exist_ok=False)
        draft.replace(path)
    return manifest


@contextmanager
def draft_of(path: Path) -> Iterator[tuple[IO[bytes], Path]]:
    """A file that is private from its first byte, and is removed unless the block renames it."""
    handle, name = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.", suffix=".part")
    try:
        with os.fdopen(handle, "wb") as file:
            yield file, Path(name)
    finally:
        Path(name).unlink(missing_ok=True)


def write_backup(file: IO[bytes], progress: Progress) -> Manifest:
    """Of the tables as they are, whichever release made them. It is on the disk on return."""
    writer, done = Writer(file), 0
    with writer.zip, reading():
        lock_schema(to_change=False)
        schema = Schema()
        apps = schema.models()
        manifest = Manifest(
            format=FORMAT,
            made_at=timezone.now(),
            migrations=schema.applied,
            tables={},
            matches=_visible(apps, "Match").count(),
            players=_visible(apps, "Player").filter(merged_into=None).count(),
        )
        for table, model in tables.kept_tables(apps).items():
            count = 0
            # A failed write's traceback would keep the cursor open for longer than the database.
            with closing(tables.read_rows(model)) as rows:
                for count in writer.write_rows(table, rows):
                    progress("Backing up", done + count, 0)
            done += count
            manifest.tables[table] = Table(
                columns=tables.columns(model), rows=count, last_id=tables.last_id(model)
            )
        writer.write_manifest(manifest)
    file.flush()
    os.fsync(file.fileno())
    return manifest


def _visible(apps: Apps, name: str) -> QuerySet[Any]:
    rows = QuerySet[Any](apps.get_model("contests", name))
    return rows.filter(Q(source=None) | Q(source__state=Import.State.DONE))
