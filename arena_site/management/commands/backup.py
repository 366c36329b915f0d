from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import CommandError, CommandParser
from django.db import connection
from django.template.defaultfilters import filesizeformat

from arena_site.backups.saving import save_backup
from arena_site.management.base import ArenaCommand
from contests.core.progress import progress_bar
from contests.models import Category, Player, User


class Command(ArenaCommand):
    help = "Save the whole site to one file. The site can stay up meanwhile."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")
        parser.add_argument("--overwrite", action="store_true", help="replace FILE if it exists")

    def run(self, **options: Any) -> None:
        path = options["file"].resolve()
        self.check_target(path, overwrite=options["overwrite"])
        # A scheduled job with the wrong environment would otherwise save nothing, every night.
        if not any(rows.exists() for rows in (User.objects, Category.objects, Player.everything)):
            raise CommandError(
                f"There is no site to back up in {connection.settings_dict['NAME']}. "
                "Set ARENA_DATA_DIR or DATABASE_URL as they are set for `serve`."
            )
        with progress_bar() as progress:
            manifest = save_backup(path, progress, overwrite=options["overwrite"])
        self.note(f"Saved {manifest.contents} to {path} ({filesizeformat(path.stat().st_size)}).")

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
