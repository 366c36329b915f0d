from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import CommandError, CommandParser
from django.template.defaultfilters import filesizeformat

from arena_site.backups.folder import save_if_changed, thin_out
from arena_site.backups.saving import save_backup
from arena_site.management.base import Access, ArenaCommand
from arena_site.management.opening import no_site
from contests.core.progress import progress_bar
from contests.models import Category, Player, User


class Command(ArenaCommand):
    help = "Save the whole site to one file. The site can stay up meanwhile."
    access = Access.READS

    def add_arguments(self, parser: CommandParser) -> None:
        target = parser.add_mutually_exclusive_group(required=True)
        target.add_argument("file", type=Path, metavar="FILE", nargs="?")
        target.add_argument(
            "--daily",
            action="store_true",
            help="as the worker does: into the backups folder, if anything has changed",
        )
        parser.add_argument("--overwrite", action="store_true", help="replace FILE if it exists")

    def open_and_run(self, options: dict[str, Any], *, on_copy: bool) -> None:
        """It never migrates: a backup matters most when an upgrade is due, or has failed."""
        if options["daily"]:
            return self.save_daily()
        path = options["file"].resolve()
        self.check_target(path, overwrite=options["overwrite"])
        # A scheduled job with the wrong environment would otherwise save nothing, every night.
        if not any(rows.exists() for rows in (User.objects, Category.objects, Player.everything)):
            raise no_site()
        with progress_bar() as progress:
            manifest = save_backup(path, progress, overwrite=options["overwrite"])
        self.note(f"Saved {manifest.contents} to {path} ({filesizeformat(path.stat().st_size)}).")

    def save_daily(self) -> None:
        with progress_bar() as progress:
            path = save_if_changed(progress)
        thin_out()
        self.note(f"Saved {path}." if path else "Nothing has changed since the latest backup.")

    def check_target(self, path: Path, *, overwrite: bool) -> None:
        if not path.parent.is_dir():
            raise CommandError(f"There is no folder {path.parent}.")
        if not path.exists():
            return
        if not path.is_file():
            raise CommandError(f"{path} is not a file. Name one, such as arena-backup.zip.")
        if path.parent == settings.DATA_DIR and path.name.startswith(
            ("arena.sqlite3", "secret_key")
        ):
            raise CommandError(f"{path} is part of the site itself. Choose another name.")
        if not overwrite:
            raise CommandError(f"{path} exists. Choose another name, or add --overwrite.")
