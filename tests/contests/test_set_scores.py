import pytest
from django.core.exceptions import ValidationError

from contests.audit.restoring import restore_match
from contests.audit.wording import Wording
from contests.models import Match, Revision
from contests.results import correct_match, record_match, result_of, with_sets
from contests.set_scores import read_sets, stored_sets, write_sets
from tests import league


@pytest.mark.parametrize(
    "typed",
    [
        "11-9 7-11 11-5",
        " 11-9,7-11, 11-5. ",
        "11:9; 7:11; 11:5",
        "11 – 9\u00a07 – 11  11 – 5",
        "11/9 7/11 11/5",
        "11-9/7-11/11-5",
        "11 9, 7 11, 11 5",
        "(11-9, 7-11, 11-5)",
        "2:1 (11:9, 7:11, 11:5)",
        "2-1 11-9 7-11 11-5",
        "11-9 7-11 11-5 0-0 0-0",
        "１１-９ ７-１１\n１１-５",
    ],
)
def test_sets_are_read_as_people_type_them(typed):
    assert write_sets(read_sets(typed)) == "11-9 7-11 11-5"


def test_a_tie_break_is_kept():
    sets = read_sets("7-6 (7-5) 6-7(0) [10-8]")
    assert write_sets(sets) == "7-6(5) 6-7(0) 10-8"
    assert stored_sets(write_sets(sets)) == sets


@pytest.mark.parametrize(
    "typed",
    [
        "11",
        "11-9 7",
        "11-9-7-11",
        "11-97-11",
        "11-9 won",
        "9,-7,5",
        "3-0 (11-9, 11-5)",
        "1-0 " * 36,
    ],
)
def test_anything_else_is_refused(typed):
    with pytest.raises(ValidationError):
        read_sets(typed)


def entered(text, *sides, winner_given=False, **details):
    result = league.result(league.category(), *(sides or ("Ann", "Bob")), **details)
    return with_sets(result, read_sets(text), winner_given=winner_given)


@pytest.mark.parametrize(
    ("text", "finish", "stored"),
    [
        ("9-11 11-2 5-11", [(2, 1), (1, 2)], "9-11 11-2 5-11"),
        ("21-15", [(1, 21), (2, 15)], None),
        ("2-2", [(1, 2), (1, 2)], None),
    ],
)
def test_the_winner_and_the_scores_follow(db, text, finish, stored):
    match = record_match(entered(text))
    assert [(side.place, side.score) for side in result_of(match).sides] == finish
    assert Match.objects.get().sets == stored


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("9-11 5-11", {"winner_given": True}, "say that Bob won"),
        ("11-9 5-11", {}, "level"),
        ("11-11 11-5", {}, "Set 1 has no winner"),
    ],
)
def test_doubtful_sets_are_questioned(db, text, options, message):
    with pytest.raises(ValidationError, match=message):
        entered(text, **options)


def test_the_trail_shows_and_restores_sets_and_guests(db):
    first = entered("11-9 11-5", ["Ann", None], [None, None], played=league.day(1))
    match = record_match(first)
    correct_match(match, league.result(first.category, "Ann", "Bob", played=league.day(1)))
    revision = Revision.objects.latest("pk")
    summary = Wording([revision], brief=True).summary(revision)
    assert "1. Ann & Guest (2), 2. Guest & Guest (0)" in summary
    assert "Set scores: 11–9, 11–5 → –" in summary
    assert result_of(restore_match(revision)) == first
    league.assert_exact()
