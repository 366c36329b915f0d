from datetime import date, timedelta

import pytest
from django.core.exceptions import ValidationError
from django.db import IntegrityError
from django.utils import timezone

from contests import names
from contests.core.spreadsheets import as_text_cell, from_text_cell
from contests.models import Match, Participant, Player, StartingRating
from contests.results import places_from_scores, record_match, result_of
from ratings.categories import create_category
from ratings.models import CategoryRules
from tests import league


@pytest.mark.parametrize(
    ("sides", "details", "message"),
    [
        (["A", ["B", "A"]], {}, "A is in this match more than once"),
        (["A"], {}, "at least two sides"),
        (["A", []], {}, "at least two sides"),
        ("AB", {"places": [1, None]}, "needs a place"),
        ("AB", {"scores": [1, float("nan")]}, "ordinary number"),
        ("AB", {"played": timezone.now() + timedelta(days=2)}, "more than a day ahead"),
        ("AB", {"played": date(9999, 12, 31)}, "more than a day ahead"),
        ("AB", {"played": date(25, 1, 1)}, "too long ago"),
        ("AB", {"first_side": 3}, "first side"),
        ("AB", {"status": "won"}, "status"),
    ],
)
def test_a_bad_result_stores_nothing(db, sides, details, message):
    with pytest.raises(ValidationError, match=message):
        league.play(league.category(), *sides, **details)
    assert not Match.everything.exists()


def test_a_stored_match_reads_back_as_its_result(db):
    result = league.result(
        league.category(), ["A", "B"], "C", scores=[2.5, 0], played=date(2025, 5, 1), first_side=2
    )
    assert result_of(Match.objects.get(pk=record_match(result).pk)) == result


def test_places_from_scores():
    assert places_from_scores([7, 9, 9, 1], lower_wins=False) == [3, 1, 1, 4]
    assert places_from_scores([7, 9, 9, 1], lower_wins=True) == [2, 3, 3, 1]


@pytest.mark.parametrize(
    ("model", "values"),
    [
        (Participant, {"place": 0}),
        (Participant, {"score": float("inf")}),
        (Match, {"status": "won"}),
        (Player, {"external_id": "7"}),
        (CategoryRules, {"advantage": 500}),
        (CategoryRules, {"gold": 300}),
        (CategoryRules, {"maximum": 1000}),
        (StartingRating, {"rating": -1}),
    ],
)
def test_the_database_backs_the_form_checks(db, model, values):
    chess = league.category()
    league.play(chess, "A", "B")
    StartingRating.objects.create(category=chess, player=league.player("A"), rating=1500)
    with pytest.raises(IntegrityError):
        model.objects.update(**values)


def test_a_category_out_of_bounds_is_not_created(db):
    with pytest.raises(ValidationError):
        create_category(name="Go", slug="go", provisional=0)
    assert not CategoryRules.objects.exists()


def test_players_who_share_a_name_get_addresses_of_their_own(db):
    slugs = [
        Player.objects.create(name=name).slug for name in ("李雷", "李雷", "🙂", "Zoë  O'Neil")
    ]
    assert slugs == ["李雷", "李雷-2", "player", "zoë-oneil"]


def test_names_match_across_case_spacing_and_form_but_not_accents():
    assert names.name_key(" ZOE\u0308\u00a0 O’Neil\u200b") == names.name_key("Zoë O'Neil")
    assert names.name_key("Zoe") != names.name_key("Zoë")
    assert names.search_key("Zoë Łukasz Bjørn") == "zoe lukasz bjorn"


@pytest.mark.parametrize("text", ["=1+1", "+1", "-x", "@a", "'=1", "''+", "'Tis", "plain"])
def test_text_survives_a_spreadsheet(text):
    assert as_text_cell(text)[0] not in "=+-@"
    assert from_text_cell(as_text_cell(text)) == text


def test_a_starting_rating_moved_through_a_related_manager_is_replayed(db):
    chess, go = league.category(), league.category("go")
    go.starting_ratings.add(chess.starting_ratings.create(player=league.player("A"), rating=1700))
    assert (league.ratings(chess), league.ratings(go)) == ({}, {"A": 1700})
