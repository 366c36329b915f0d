from contextlib import closing
from itertools import islice
from typing import Any

from django.core.management import CommandError, CommandParser

from arena_site.management.base import Access, ArenaCommand
from contests.core.progress import progress_bar
from contests.models import Category
from ratings.checking import all_differences
from ratings.ledger.catching_up import is_stale, rebuild

SHOWN_PER_CATEGORY = 10


class Command(ArenaCommand):
    help = "Replay every category's results from nothing."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--check", action="store_true", help="change nothing, and fail on any difference"
        )

    def access_for(self, options: dict[str, Any]) -> Access:
        return Access.READS if options["check"] else Access.WRITES

    def run(self, **options: Any) -> None:
        if not options["check"]:
            with progress_bar() as progress:
                rebuild(progress)
            self.note("The ratings are rebuilt.")
            return
        problems = []
        for category in Category.objects.all():
            with (
                progress_bar() as progress,
                closing(all_differences(category.pk, progress)) as found,
            ):
                shown = list(islice(found, SHOWN_PER_CATEGORY))
            if shown and is_stale(category.pk):
                shown.insert(0, "a replay is waiting or under way")
            problems += [f"{category.slug}: {difference}" for difference in shown]
        if problems:
            lines = [
                "The ratings differ from the results:",
                *problems,
                "rebuild_ratings mends this.",
            ]
            raise CommandError("\n".join(lines))
        self.note("The ratings follow exactly from the results.")
