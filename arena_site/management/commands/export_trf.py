from typing import Any

from django.core.management import CommandParser

from arena_site.management.base import Access, ArenaCommand
from contests.importing.trf.writing import gaps_in_report, write_report
from contests.transactions import reading


class Command(ArenaCommand):
    help = "Write a Swiss or a round robin as a FIDE tournament report. It holds birth dates."
    access = Access.READS

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug")

    def run(self, **options: Any) -> None:
        with reading():
            contest = self.contest(options["slug"])
            self.stdout.write(write_report(contest), ending="")
            for gap in gaps_in_report(contest):
                self.note(gap)
