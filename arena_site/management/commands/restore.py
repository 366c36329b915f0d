from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from arena_site.announcements.models import Receiver
from arena_site.backups.restore_lock import alone
from arena_site.backups.restoring import restore_backup
from arena_site.management.base import Access, ArenaCommand
from contests.core.progress import progress_bar
from ratings.ledger.catching_up import catch_up_fully


class Command(ArenaCommand):
    help = "Load a backup into an unused site, on SQLite or PostgreSQL. Stop the server first."
    access = Access.STARTS

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")
        parser.add_argument(
            "--overwrite", action="store_true", help="replace the site that is here, all of it"
        )

    def run(self, **options: Any) -> None:
        with alone(), progress_bar() as progress:
            manifest = restore_backup(options["file"], progress, overwrite=options["overwrite"])
            catch_up_fully(progress)
        self.note(f"Restored {manifest.contents}, as of {manifest.made_at:%Y-%m-%d %H:%M} UTC.")
        self.note("Log in with a user and password that the site had then.")
        self.note("Players who have no password need a new invitation.")
        if Receiver.objects.exists():
            self.note(
                "Announcements are paused. To resume them, open Announcements in the admin, "
                "tick the receivers and choose “Resume the selected receivers”."
            )
