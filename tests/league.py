"""Shorthand for putting results in and reading ratings out."""

import io
from datetime import UTC, datetime, timedelta

from django.core.management import call_command

from contests.models import Category, Player
from contests.results import Result, SideResult, record_match
from contests.transactions import reading
from ratings.boards import Boards
from ratings.categories import create_category
from ratings.checking import all_differences
from ratings.queries.lookups import read_ledgers


def day(number):
    """Noon on that day of 2025, where 1 is 1 January."""
    return datetime(2025, 1, 1, 12, tzinfo=UTC) + timedelta(days=number - 1)


def category(slug="chess", preset="elo", provisional=1):
    return create_category(name=slug.title(), slug=slug, preset=preset, provisional=provisional)


def player(name):
    return Player.objects.filter(name=name).first() or Player.objects.create(name=name)


def result(category, *sides, places=None, scores=None, **details):
    """Each side is a name or a list, with None for a guest. By default they finish as listed."""
    teams = [[side] if side is None or isinstance(side, str) else side for side in sides]
    places = places or range(1, len(teams) + 1)
    return Result(
        category=category,
        sides=[
            SideResult([player(name) for name in team if name], place, score, team.count(None))
            for team, place, score in zip(teams, places, scores or [None] * len(teams), strict=True)
        ],
        **details,
    )


def play(category, *sides, **details):
    return record_match(result(category, *sides, **details))


def board(category=None, **options):
    with reading():
        boards = Boards(read_ledgers(), **options)
        return boards.of(category.pk) if category else boards.overall()


def standing(category, name):
    return board(category).standing(player(name).pk)


def ratings(category=None):
    """Everyone's rating by name, provisional or not."""
    names, found = dict(Player.everything.values_list("pk", "name")), board(category)
    return {names[pk]: rating for pk, rating in zip(found.players, found.ratings, strict=True)}


def assert_exact():
    """The stored ledgers, seasons and podiums are what a replay from nothing gives."""
    for pk in Category.objects.values_list("pk", flat=True):
        assert list(all_differences(pk)) == []


def command(*arguments):
    """Run a command, and return its standard output."""
    out = io.StringIO()
    call_command(*map(str, arguments), stdout=out, stderr=io.StringIO())
    return out.getvalue()
