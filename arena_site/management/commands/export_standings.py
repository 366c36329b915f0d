from typing import Any

from django.core.management import CommandError, CommandParser

from arena_site.management.base import ArenaCommand
from contests.models import Contest
from contests.transactions import reading
from ratings.queries.standings import write_standings


class Command(ArenaCommand):
    help = "Write a contest's standings as CSV."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug")

    def run(self, **options: Any) -> None:
        with reading():
            contests = Contest.objects.public().newest_first()
            contest = contests.filter(slug=options["slug"]).first()
            if contest is None:
                known = ", ".join(contests.values_list("slug", flat=True)[:20]) or "none yet"
                raise CommandError(
                    f"No contest {options['slug']!r} has started. Contests: {known}."
                )
            write_standings(contest, self.stdout)
