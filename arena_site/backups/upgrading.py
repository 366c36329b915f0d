"""Brings an earlier release's backup up to date, by the migrations that upgrade a live site."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.apps import apps
from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import connection, connections, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.utils import ConnectionHandler

from contests.progress import Progress

from .archive import LATER_RELEASE, Reader, open_backup
from .loading import continue_ids, load_tables
from .saving import write_backup


@contextmanager
def up_to_date(backup: Reader, progress: Progress) -> Iterator[Reader]:
    """The backup itself or, if it is older, what it becomes in a scratch database."""
    loader = MigrationLoader(None)
    replaced = {key for migration in loader.replacements.values() for key in migration.replaces}
    known = loader.graph.nodes.keys() | replaced
    made_with = {key for key in backup.manifest.migrations if key[0] in loader.migrated_apps}
    if made_with - known:
        raise ValidationError(LATER_RELEASE)
    if made_with >= loader.graph.nodes.keys():
        yield backup
        return
    with tempfile.TemporaryDirectory(dir=settings.DATA_DIR, prefix="restore-") as folder:
        upgraded = Path(folder, "upgraded.zip")
        with scratch_database(Path(folder, "scratch.sqlite3")), upgraded.open("wb") as file:
            _load_and_migrate(backup, progress)
            write_backup(file, progress)
        with open_backup(upgraded) as current:
            current.manifest.made_at = backup.manifest.made_at
            yield current


@contextmanager
def scratch_database(file: Path) -> Iterator[None]:
    """It stands in as this thread's default, so that no migration can reach the real site."""
    options = {"init_command": "PRAGMA synchronous=OFF"}
    config = {"ENGINE": "django.db.backends.sqlite3", "NAME": file, "OPTIONS": options}
    real, scratch = connections["default"], ConnectionHandler({"default": config})["default"]
    connections["default"] = scratch
    try:
        yield
    finally:
        connections["default"] = real
        scratch.close()


def _load_and_migrate(backup: Reader, progress: Progress) -> None:
    executor = MigrationExecutor(connection)
    graph, made_with = executor.loader.graph, set(backup.manifest.migrations)
    steps = executor.migration_plan(graph.leaf_nodes())
    plan = [step for step in steps if (step[0].app_label, step[0].name) in made_with]
    then = executor.migrate([], plan=plan)
    with transaction.atomic():
        load_tables(backup, then.apps, progress)
    MigrationExecutor(connection).migrate(graph.leaf_nodes())
    continue_ids(backup, apps)
