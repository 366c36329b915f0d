"""Shorthand for running a contest in a test."""

import csv
import io

from contests.formats.cards import TableResult
from contests.models import Category, Contest, Match
from contests.results import Result, SideResult
from contests.running import lifecycle
from contests.running.lifecycle import enter_players
from contests.running.recording import enter_result
from contests.running.series import record_game
from contests.running.substitutes import add_substitute
from contests.running.tournaments import read_tournament
from contests.transactions import writing
from tests.league import category, command, player


def draft(names, slug="open", **settings):
    chess = Category.objects.filter(slug="chess").first() or category()
    columns = {name: settings.pop(name) for name in list(settings) if hasattr(Contest, name)}
    contest = Contest.objects.create(
        name=slug.title(), slug=slug, category=chess, settings=settings, **columns
    )
    enter_players(contest, [player(name) for name in names])
    return contest


def started(format_, names, **settings):
    """Seeded in the order given."""
    contest = draft(names, **settings)
    lifecycle.start(contest, format=format_)
    return contest


def teams(format_, names="ABCD"):
    """Team A is A1 and A2, with A3 on the bench."""
    contest = draft("")
    for name in names:
        team = lifecycle.enter_team(contest, [player(f"{name}1"), player(f"{name}2")], name)
        add_substitute(team, player(f"{name}3"))
    lifecycle.start(contest, format=format_)
    return contest


def player_ids(names):
    return [player(name).pk for name in names.split()]


def who_played():
    return [
        " ".join(sorted(each.player.name for each in match.participants.all()))
        for match in Match.objects.order_by("pk")
    ]


def entrant(contest, name):
    return contest.entrants.get(members__player__name=name)


def now_is(contest):
    return read_tournament(Contest.objects.get(pk=contest.pk))


def pairs(contest, round_):
    return [(str(table.first), str(table.second)) for table in now_is(contest).tables_of(round_)]


def table_of(contest, *names):
    tables = now_is(contest).tables.values()
    return next(table for table in tables if {str(table.first), str(table.second)} == set(names))


def enter(contest, position, result, **options):
    with writing():
        enter_result(now_is(contest), position, result, **options)


def beats(contest, winner, loser, **options):
    table = table_of(contest, winner, loser)
    result = TableResult.FIRST_WINS if str(table.first) == winner else TableResult.SECOND_WINS
    enter(contest, table.position, result, **options)


def play_round(contest):
    """Whoever comes first in the alphabet wins."""
    for pair in pairs(contest, now_is(contest).current_round):
        beats(contest, *sorted(pair))


def game(contest, sides, number=None):
    """A series' game, in finishing order. Each letter is a player."""
    placed = [SideResult(list(map(player, side)), place) for place, side in enumerate(sides, 1)]
    return record_game(contest, Result(category=contest.category, sides=placed), number)


def exported(slug="open"):
    return list(csv.DictReader(io.StringIO(command("export_standings", slug))))


def column(name, slug="open"):
    return {row["player"]: float(row[name]) for row in exported(slug)}
