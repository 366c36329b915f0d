"""A report that waits for its opponent, and a dispute that waits for an admin."""

from datetime import datetime, timedelta

from contests.models import Category, Player
from contests.reports.filing import file_report, object_to
from contests.results import Result, SideResult, with_sets
from contests.set_scores import read_sets


def create_reports(player: Player, one: Player, other: Player, *, now: datetime) -> None:
    """`player` has the first to confirm, and has disputed the second. All three have logins."""
    category = Category.objects.get(slug="table-tennis")

    def game(first: Player, second: Player, sets: str, minutes_ago: int) -> Result:
        sides = [SideResult([first], 1), SideResult([second], 1)]
        result = Result(category=category, sides=sides, played=now - timedelta(minutes=minutes_ago))
        return with_sets(result, read_sets(sets), winner_given=False)

    # As rematches, or a generated match of that afternoon would be taken for the same game.
    doubted = file_report(other, game(other, player, "11-8 9-11 12-10", 95), after=now).report
    account = game(player, other, "8-11 11-9 12-10", 95)
    object_to(doubted, player, account, note="The last set was mine.")
    file_report(one, game(one, player, "11-9 7-11 11-5", 20), after=now)
