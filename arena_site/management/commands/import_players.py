from django.core.management.base import CommandParser

from arena_site.management.importing import ImportCommand
from contests.importing.dates import ORDERS


class Command(ImportCommand):
    help = "Import a roster: names, external ids, starting ratings and other details."
    is_roster = True

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--date-order", choices=ORDERS, help="of a birth date like 03/04/1990")
