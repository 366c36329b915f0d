"""What every Arena command shares."""

import io
import os
import signal
import sqlite3
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from enum import Enum, auto
from typing import Any

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured, ValidationError
from django.core.management import BaseCommand, CommandError, call_command
from django.core.management.commands import migrate
from django.db import Error
from django.utils import timezone

from arena_site.backups.folder import locked_folder
from arena_site.backups.schema import Schema
from arena_site.management import opening
from arena_site.server.outages import is_disk_full
from contests.importing.problems import without_controls
from contests.models import Category, Contest, Site


class Access(Enum):
    """What a command does to a site."""

    # Works from a read-only data folder too.
    READS = auto()
    WRITES = auto()
    # Only these make a site where there is none.
    STARTS = auto()
    # As READS, and where there is no site it tries things on an empty one that is not kept.
    TRIES = auto()


def migrate_if_needed() -> None:
    opening.make_room()
    # Two first connections to a new SQLite file cannot both set its journal up.
    with locked_folder(settings.DATA_DIR):
        is_current = Schema().is_current
    if not is_current:
        call_command("migrate", verbosity=0, skip_checks=True)


@contextmanager
def plain_errors() -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        raise CommandError(without_controls("\n".join(error.messages))) from error
    except ImproperlyConfigured as error:
        raise CommandError(error) from error
    except BrokenPipeError:
        # The reader has had enough, as `head` does. Python would complain again on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        raise CommandError(f"{where}{error.strerror or error}") from error
    except (Error, sqlite3.Error) as error:
        # SQLite may call it a "disk I/O error".
        trouble = "has run out of disk space" if is_disk_full(error) else "reported a problem"
        raise CommandError(f"The database {trouble}: {error}") from error
    except KeyboardInterrupt:
        raise CommandError("Interrupted.", returncode=130) from None


class ArenaCommand(BaseCommand):
    """Runs on a migrated database, in the site's time zone, and fails with a plain message."""

    requires_system_checks: list[str] = []
    access = Access.WRITES

    def run(self, **options: Any) -> None:
        raise NotImplementedError

    def access_for(self, options: dict[str, Any]) -> Access:
        return self.access

    def run_from_argv(self, argv: list[str]) -> None:
        # As for Ctrl-C, so that half-written files are removed.
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        super().run_from_argv(argv)

    def handle(self, *args: Any, **options: Any) -> None:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8", newline="\n")
        access = self.access_for(options)
        with plain_errors(), ExitStack() as stack:
            on_copy = access in {Access.READS, Access.TRIES} and opening.is_read_only()
            if on_copy:
                stack.enter_context(opening.private_copy())
            if access is Access.TRIES and not opening.site_exists():
                self.note(f"There is no site in {opening.place()}. Trying this on an empty one.")
                stack.enter_context(opening.empty_database())
                on_copy = True
            elif access is not Access.STARTS:
                opening.require_site()
            self.open_and_run(options, on_copy=on_copy)

    def open_and_run(self, options: dict[str, Any], *, on_copy: bool) -> None:
        if self.access_for(options) is Access.STARTS:
            migrate_if_needed()
        elif not Schema().is_current:
            # A copy needs no backup first.
            call_command(migrate.Command() if on_copy else "migrate", verbosity=0, skip_checks=True)
        with timezone.override(Site.load().zone):
            self.run(**options)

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
