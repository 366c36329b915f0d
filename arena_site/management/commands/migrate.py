"""Django's command, made all or nothing: after a failure or a kill, the database is as it was."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from django.conf import settings
from django.core.management import CommandError
from django.core.management.commands import migrate
from django.db import connection, transaction

from arena_site.backups.folder import locked_folder, save_before_upgrade
from arena_site.backups.restore_lock import alone
from arena_site.backups.schema import Schema, lock_schema
from arena_site.management.base import plain_errors
from arena_site.management.opening import make_room, require_site, site_exists
from arena_site.server.outages import is_disk_full
from contests.core.progress import progress_bar

MIGRATION_LOCK = 0xA2E4A
UNCHANGED = "Nothing was changed, so the release that you had before still opens the site."


class Command(migrate.Command):
    help = "Back the site up, then migrate its database in one transaction."
    step: object = "its start"

    def execute(self, *args: Any, **options: Any) -> Any:
        with plain_errors(), ExitStack() as stack:
            if options["plan"] or options["check_unapplied"]:
                require_site()
                return super().execute(*args, **options)
            make_room()
            stack.enter_context(locked_folder(settings.DATA_DIR))
            is_upgrade = site_exists() and not Schema().is_current
            if is_upgrade:
                # Under the folder's lock, a server that runs here can only be an earlier release.
                stack.enter_context(alone())
                self.back_up(options)
            try:
                with one_transaction():
                    return super().execute(*args, **options)
            except Exception as error:
                if not is_upgrade:
                    raise
                if is_disk_full(error):
                    cause = "for want of disk space. Make room for a second copy of the database."
                else:
                    cause = f"at {self.step}: {type(error).__name__}: {error}"
                raise CommandError(f"The upgrade failed {cause}\n{UNCHANGED}") from error

    def back_up(self, options: dict[str, Any]) -> None:
        try:
            with plain_errors(), progress_bar() as progress:
                path = save_before_upgrade(progress)
        except CommandError as error:
            raise CommandError(
                "The site was not upgraded, since it could not be backed up first, "
                f"to {settings.ARENA_BACKUP_DIR}. {error}\n"
                f"ARENA_BACKUP_DIR chooses another folder. {UNCHANGED}"
            ) from error
        self.stderr.write(f"Upgrading the site. It was backed up first, to {path}.", style_func=str)

    def migration_progress_callback(
        self, action: str, migration: Any = None, fake: bool = False
    ) -> None:
        self.step = migration or self.step
        if action.endswith("apply_success"):
            if connection.vendor == "postgresql":
                # As a commit would. A table whose checks are still due cannot be altered.
                connection.check_constraints()
            self.step = "its end"
        super().migration_progress_callback(action, migration, fake)


@contextmanager
def one_transaction() -> Iterator[None]:
    # SQLite rebuilds tables with foreign keys off, and cannot turn them off inside a transaction.
    with connection.constraint_checks_disabled(), transaction.atomic():
        if connection.vendor == "postgresql":
            # Several machines may start at once on one database.
            with connection.cursor() as cursor:
                cursor.execute("SELECT pg_advisory_xact_lock(%s)", [MIGRATION_LOCK])
            if site_exists():
                lock_schema(to_change=True)
        yield
