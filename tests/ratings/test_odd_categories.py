"""Categories with little or nothing to judge still get a plain answer."""

import io
import json
import random

import pytest
from django.core.management import call_command
from django.urls import reverse

from contests.models import Match
from contests.transactions import writing
from ratings.engine.rules import PRESETS
from ratings.models import Backtest, Flag
from tests.league import category, command, day, play
from tests.ratings.clubs import settled_club, throw


def run(*arguments):
    """The command's JSON, and its notes."""
    out, notes = io.StringIO(), io.StringIO()
    call_command(*arguments, "--json", stdout=out, stderr=notes)
    return json.loads(out.getvalue()), notes.getvalue()


ODD = {
    "one home win": (1, lambda a, b, *_: [a, b], {"first_side": 1}),
    "all drawn": (30, lambda a, b, *_: [a, b], {"places": [1, 1], "scores": [0, 0]}),
    "uneven teams": (30, lambda a, b, c, *_: [[a, b], c], {"scores": [10, 4]}),
    "three teams": (30, lambda *six: [six[:2], six[2:4], six[4:]], {"places": [1, 2, 2]}),
}


@pytest.mark.parametrize("kind", ODD)
def test_an_odd_category_is_scored_and_checked(kind, staff):
    (count, sides, details), club, draw = ODD[kind], category(), random.Random(1)
    with writing():
        for number in range(count):
            play(club, *sides(*draw.sample("ABCDEF", 6)), played=day(1 + number), **details)

    scores, notes = run("backtest", "--category", club.slug)
    assert [score["name"] for score in scores] == [*PRESETS, "current", "tuned"]
    for score in scores:
        assert list(score) == ["name", "log_loss", "accuracy"]
        assert 0 < score["log_loss"] < 2
        assert (score["accuracy"] is None) == (kind == "all drawn")
    assert "too few matches" in notes
    assert "listed by result" not in notes
    flags, notes = run("fair_play")
    assert flags == []
    assert "flags 0" in notes

    admin = staff("view_category", "change_flag")
    assert "too few matches" in admin.get(Backtest.objects.get().get_absolute_url()).text
    assert "Players checked" in admin.get(reverse("admin:fair_play_check")).text


def test_a_check_says_when_there_is_nothing_to_check(db):
    assert run("fair_play") == ([], "There are no categories to check yet.\n")
    category()
    assert run("fair_play") == ([], "Chess has no rated matches to check.\n")


def test_a_window_after_the_latest_match_is_empty_and_not_backwards(db):
    throw(settled_club())
    flags, notes = run("fair_play", "--since", "2025-06-01")
    assert flags == []
    assert "2025-06-01 to 2025-06-01: players 0" in notes


def test_deleting_every_match_withdraws_the_flags(db):
    throw(settled_club())
    assert "sandbagging" in command("fair_play")
    Match.objects.all().delete()
    assert run("fair_play") == ([], "Chess has no rated matches to check.\n")
    assert not Flag.objects.exists()
