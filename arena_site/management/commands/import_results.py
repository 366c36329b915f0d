from django.core.management import CommandParser

from arena_site.management.importing import ImportCommand
from contests.importing.dates import ORDERS


class Command(ImportCommand):
    help = "Import results from a CSV, TSV, XLSX, ODS or PGN file. Importing it again is safe."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        add = parser.add_argument
        add("--date-order", choices=ORDERS, help="how to read a date such as 03/04/2025")
        add("--date", help="the date of matches that have none")
        add("--date-format", metavar="FORM", help="how dates look, like YYYY-MM-DD_hh-mm-ss")
        add("--zone", help="the time zone of the file's times, like America/New_York")
        add("--year", type=int, help="the year of dates that lack one")
        add("--fill-down", action="store_true", help='a blank date, match or round is "as above"')
        add("--split", metavar="TEXT", help='what joins teammates in one cell, such as "&"')
        add("--first-side", action="store_true", help="side 1 was at home or moved first")
        add("--listed-twice", action="store_true", help="each duel has a row from either side")
        add("--sum-team-scores", action="store_true", help="a team scores its members' total")
        add("--rematches", action="store_true", help="rows that look repeated are separate duels")
        add("--latest-only", action="store_true", help="the file drops its oldest rows")
        add("--player", metavar="NAME", help="whose games these are, if only opponents are named")
