"""A player's tables in contests."""

from collections.abc import Iterable
from datetime import datetime

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from contests.models import Contest, Match, Pairing, Player, Report
from contests.models.contests import State
from contests.reports.accounts import account_of
from contests.results import Result, record_match
from contests.running.dates import when_played
from contests.running.recording import as_match, make_way, use_match
from contests.running.tournaments import Played, Table, Tournament, read_tournaments, seated

Seat = tuple[Tournament, Table]


def unplayed_tables(contests: Iterable[Contest]) -> list[Seat]:
    live = [contest for contest in contests if contest.is_live and contest.is_tournament]
    return [(each, table) for each in read_tournaments(live) for table in each.unplayed]


def open_tables(player: Player) -> list[Seat]:
    contests = Contest.objects.filter(state=State.RUNNING, members__player=player)
    return [
        (tournament, table)
        for tournament, table in unplayed_tables(contests.select_related("category").order_by("pk"))
        if player.pk in table.first.player_ids | table.second.player_ids
    ]


def reportable_tables(player: Player) -> list[Seat]:
    return [seat for seat in open_tables(player) if seat[0].contest.players_report]


def seats(table: Table, result: Result) -> bool:
    return seated(table.first, table.second, [side.member_ids for side in result.sides]) is not None


def seat_of(report: Report, unplayed: Iterable[Seat]) -> Seat | None:
    for tournament, table in unplayed:
        if table.position == (report.round, report.table) and seats(table, account_of(report)):
            return tournament, table
    return None


def filled(seat: Seat, result: Result) -> Table:
    """The table with this result, unless the contest cannot take it."""
    tournament, table = seat
    if not seats(table, result):
        raise ValidationError(_("These are not the players at that table."))
    played = [
        Played(player.pk, number, side.place, side.score)
        for number, side in enumerate(result.sides, 1)
        for player in side.players
    ]
    pairing = Pairing(round=table.round, table=table.number)
    table = Table.read(pairing, table.first, table.second, result.status, played, result.sets)
    make_way(tournament, table, None)
    return table


def record_at_table(seat: Seat, result: Result, played_at: datetime) -> Match:
    tournament, table = seat[0], filled(seat, result)
    played = when_played(tournament, table.round) or played_at
    match = record_match(as_match(tournament, table, played))
    use_match(tournament, table, match)
    return match
