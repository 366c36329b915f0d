"""What every Arena command shares."""

import io
import os
import sys
from typing import Any

from django.core.exceptions import ValidationError
from django.core.management import BaseCommand, CommandError, call_command
from django.db import Error, connection
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone

from contests.importing.problems import without_controls
from contests.models import Category, Contest, Site

MIGRATION_LOCK = 0xA2E4A


def migrate_if_needed() -> None:
    executor = MigrationExecutor(connection)
    known = executor.loader.graph
    if any(
        key not in known.nodes
        for key in executor.loader.applied_migrations
        if key[0] in {"contests", "ratings"}
    ):
        raise CommandError("A later release of Arena has used this database. Upgrade to open it.")
    if not executor.migration_plan(known.leaf_nodes()):
        return
    with connection.cursor() as cursor:
        # Several machines may start at once on one database.
        shared = connection.vendor == "postgresql"
        if shared:
            cursor.execute("SELECT pg_advisory_lock(%s)", [MIGRATION_LOCK])
        call_command("migrate", verbosity=0, skip_checks=True)
        if shared:
            cursor.execute("SELECT pg_advisory_unlock(%s)", [MIGRATION_LOCK])


class ArenaCommand(BaseCommand):
    """Runs on a migrated database, in the site's time zone, and fails with a plain message."""

    requires_system_checks: list[str] = []

    def run(self, **options: Any) -> None:
        raise NotImplementedError

    def handle(self, *args: Any, **options: Any) -> None:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8", newline="\n")
        try:
            migrate_if_needed()
            with timezone.override(Site.load().zone):
                self.run(**options)
        except ValidationError as error:
            raise CommandError(without_controls("\n".join(error.messages))) from error
        except BrokenPipeError:
            # The reader has had enough, as `head` does. Python would complain again on exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        except OSError as error:
            where = f"{error.filename}: " if error.filename else ""
            raise CommandError(f"{where}{error.strerror or error}") from error
        except Error as error:
            raise CommandError(f"The database reported a problem: {error}") from error
        except KeyboardInterrupt:
            raise CommandError("Interrupted.", returncode=130) from None

    def note(self, message: str) -> None:
        """Say something that is not data, on standard error."""
        self.stderr.write(without_controls(message), style_func=str)

    def category(self, slug: str) -> Category:
        category = Category.objects.filter(slug=slug).first()
        if category is None:
            known = ", ".join(Category.objects.values_list("slug", flat=True)) or "none yet"
            raise CommandError(f"There is no category {slug!r}. Categories: {known}.")
        return category

    def contest(self, slug: str) -> Contest:
        contests = Contest.objects.public().newest_first()
        contest = contests.filter(slug=slug).first()
        if contest is None:
            known = ", ".join(contests.values_list("slug", flat=True)[:20]) or "none yet"
            raise CommandError(f"No contest {slug!r} has started. Contests: {known}.")
        return contest
