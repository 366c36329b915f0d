"""How far the database has been migrated, which may be to an earlier release's tables."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.apps import apps
from django.apps.registry import Apps
from django.core.exceptions import ValidationError
from django.db import connection, connections
from django.db.migrations.loader import MigrationLoader
from django.db.utils import ConnectionHandler

OUR_PACKAGES = ("arena_site", "contests", "ratings")


class Schema:
    def __init__(self) -> None:
        self._loader = MigrationLoader(connection)
        self.applied = sorted(self._loader.applied_migrations)
        known = self._loader.graph.nodes.keys()
        ours = {app.label for app in apps.get_app_configs() if app.name.startswith(OUR_PACKAGES)}
        if any(key[0] in ours and key not in known for key in self.applied):
            raise ValidationError(
                "A later release of Arena has used this database. Upgrade to open it."
            )
        self.is_current = known <= set(self.applied)

    def models(self) -> Apps:
        """As the tables are now."""
        if self.is_current:
            return apps
        graph = self._loader.graph
        nodes = [key for key in self.applied if key in graph.nodes]
        then: Apps = graph.make_state(nodes, real_apps=self._loader.unmigrated_apps).apps
        return then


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


def lock_schema(*, to_change: bool) -> None:
    """Call it first in a transaction. PostgreSQL's snapshots do not hide a table's new shape."""
    if connection.vendor == "postgresql":
        mode = "ACCESS EXCLUSIVE" if to_change else "ACCESS SHARE"
        with connection.cursor() as cursor:
            cursor.execute(f"LOCK TABLE django_migrations IN {mode} MODE")
