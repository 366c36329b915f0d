from typing import Any

from django.core.management import CommandError, CommandParser
from django.http import Http404

from arena_site.management.base import Access, ArenaCommand
from contests.core.progress import progress_bar
from contests.transactions import reading
from ratings.boards import Boards
from ratings.ledger.catching_up import catch_up_fully
from ratings.queries.board_csv import everyone, write_csv
from ratings.queries.lookups import read_ledgers
from ratings.queries.seasons import PublicSeason, period_at


class Command(ArenaCommand):
    help = "Print a leaderboard as CSV."
    access = Access.READS

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--category", metavar="SLUG", help="default: the overall board")
        parser.add_argument("--season", help="one of the category's, like 2025-03, 2025-q1 or 2025")
        parser.add_argument(
            "--all", action="store_true", help="add inactive and provisional players"
        )

    def run(self, **options: Any) -> None:
        category = self.category(options["category"]) if options["category"] else None
        if options["season"] is not None and category is None:
            raise CommandError("Seasons belong to a category. Name it with --category.")
        try:
            period = (
                period_at(category, options["season"])
                if category and options["season"] is not None
                else None
            )
        except Http404 as error:
            raise CommandError(str(error)) from None
        with progress_bar() as progress:
            catch_up_fully(progress)
        with reading():
            if category and period:
                board = PublicSeason(category, period).board
            elif category:
                board = Boards(read_ledgers(pk=category.pk)).of(category.pk)
            else:
                board = Boards(read_ledgers()).overall()
            standings = everyone(board) if options["all"] else board.ranked()[:]
            write_csv(self.stdout, board, standings)
        if not standings and len(board.players):
            self.note("Nobody is ranked yet. --all lists provisional and inactive players too.")
