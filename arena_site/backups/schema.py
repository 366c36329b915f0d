"""How far the database has been migrated, which may be to an earlier release's tables."""

from django.apps import apps
from django.apps.registry import Apps
from django.core.exceptions import ValidationError
from django.db import connection
from django.db.migrations.loader import MigrationLoader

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


def lock_schema(*, to_change: bool) -> None:
    """Call it first in a transaction. PostgreSQL's snapshots do not hide a table's new shape."""
    if connection.vendor == "postgresql":
        mode = "ACCESS EXCLUSIVE" if to_change else "ACCESS SHARE"
        with connection.cursor() as cursor:
            cursor.execute(f"LOCK TABLE django_migrations IN {mode} MODE")
