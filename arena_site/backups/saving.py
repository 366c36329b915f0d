"""Writes a backup from one moment of the live site."""

import os
import tempfile
from pathlib import Path
from typing import IO

from django.apps import apps
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone

from arena_site.backups import tables
from arena_site.backups.archive import FORMAT, Manifest, Table, Writer
from contests.core.progress import Progress
from contests.transactions import reading


def save_backup(path: Path, progress: Progress, *, overwrite: bool) -> Manifest:
    """The file is private from its first byte, and appears under its name only when whole."""
    handle, name = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.", suffix=".part")
    draft = Path(name)
    try:
        with os.fdopen(handle, "wb") as file:
            manifest = write_backup(file, progress)
            file.flush()
            os.fsync(handle)
        if not overwrite:
            path.touch(mode=0o600, exist_ok=False)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    return manifest


def write_backup(file: IO[bytes], progress: Progress) -> Manifest:
    writer, done = Writer(file), 0
    with writer.zip, reading():
        applied = sorted(MigrationRecorder(connection).applied_migrations())
        manifest = Manifest(format=FORMAT, made_at=timezone.now(), migrations=applied, tables={})
        for table, model in tables.kept_tables(apps).items():
            count = 0
            for count in writer.write_rows(table, tables.read_rows(model)):
                progress("Backing up", done + count, 0)
            done += count
            manifest.tables[table] = Table(
                columns=tables.columns(model), rows=count, last_id=tables.last_id(model)
            )
        writer.write_manifest(manifest)
    return manifest
