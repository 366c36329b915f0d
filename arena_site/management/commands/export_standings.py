from typing import Any

from django.core.management import CommandParser

from arena_site.management.base import Access, ArenaCommand
from contests.transactions import reading
from ratings.queries.standings import write_standings


class Command(ArenaCommand):
    help = "Write a contest's standings as CSV."
    access = Access.READS

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug")

    def run(self, **options: Any) -> None:
        with reading():
            write_standings(self.contest(options["slug"]), self.stdout)
