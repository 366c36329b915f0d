from django.core.management import CommandParser

from arena_site.management.importing import ImportCommand, add_match_arguments


class Command(ImportCommand):
    help = "Import results from a CSV, TSV, XLSX, ODS or PGN file. Importing it again is safe."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        add_match_arguments(parser)
        parser.add_argument(
            "--latest-only", action="store_true", help="the file drops its oldest rows"
        )
        parser.add_argument("--trust-ids", action="store_true", help="an id may change its name")
