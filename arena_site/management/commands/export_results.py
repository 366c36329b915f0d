from typing import Any

from django.core.management import CommandParser

from arena_site.imports.results import export_results
from arena_site.management.base import Access, ArenaCommand


class Command(ArenaCommand):
    help = "Print a category's results as CSV that import_results reads back."
    access = Access.READS

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--category", metavar="SLUG", required=True)

    def run(self, **options: Any) -> None:
        export_results(self.stdout, self.category(options["category"]))
