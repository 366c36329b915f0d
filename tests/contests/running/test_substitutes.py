"""Whoever plays for a team is the one rated, match by match."""

from dataclasses import replace

import pytest
from django.core.exceptions import ValidationError
from django.utils import timezone

from contests.models import Match
from contests.reports.tables import open_tables, record_at_table, seats
from contests.results import Result, SideResult, correct_match, record_match, result_of
from contests.running import lifecycle
from contests.running.recording import Remedy, loose_match
from contests.running.substitutes import (
    add_substitute,
    field_players,
    remove_substitute,
    set_regulars,
)
from contests.transactions import writing
from tests.contests.running.hall import (
    beats,
    column,
    draft,
    entrant,
    now_is,
    player_ids,
    table_of,
    teams,
    who_played,
)
from tests.league import assert_exact, player, ratings

pytestmark = pytest.mark.django_db


def result(contest, *sides):
    lines = [[player(name) for name in side.split()] for side in sides]
    listed = [SideResult(line, place) for place, line in enumerate(lines, start=1)]
    return Result(category=contest.category, sides=listed)


@pytest.mark.parametrize("format_", ["round-robin", "knockout"])
def test_a_substitute_plays_the_one_round_and_stays_through_a_correction(format_):
    contest = teams(format_)
    field_players(entrant(contest, "A1"), 1, player_ids("A1 A3"))
    assert [table.round for _tournament, table in open_tables(player("A3"))] == [1]
    beats(contest, "D", "A")
    beats(contest, "A", "D")
    beats(contest, "B", "C")
    beats(contest, "A", "B")
    assert who_played() == ["A1 A3 D1 D2", "B1 B2 C1 C2", "A1 A2 B1 B2"]
    assert {"A3", "D3"} & set(ratings(contest.category)) == {"A3"}
    assert column("rank")["A"] == 1
    assert_exact()


def test_naming_a_substitute_afterwards_corrects_that_match_alone():
    contest = teams("round-robin")
    beats(contest, "A", "D")
    beats(contest, "A", "B")
    field_players(entrant(contest, "A1"), 1, player_ids("A3 A2"))
    assert who_played() == ["A2 A3 D1 D2", "A1 A2 B1 B2"]
    assert column("points")["A"] == 2
    assert_exact()


def test_new_regulars_play_from_then_on_and_who_has_played_stays_in_the_team():
    contest = teams("round-robin")
    team = entrant(contest, "A1")
    beats(contest, "A", "D")
    set_regulars(team, player_ids("A1 A3"))
    beats(contest, "A", "B")
    assert who_played() == ["A1 A2 D1 D2", "A1 A3 B1 B2"]
    assert column("points")["A"] == 2
    with pytest.raises(ValidationError, match="has played"):
        remove_substitute(team, player("A2"))


def test_removing_a_picked_substitute_brings_the_regulars_back():
    contest = teams("round-robin")
    field_players(entrant(contest, "A1"), 1, player_ids("A1 A3"))
    remove_substitute(entrant(contest, "A1"), player("A3"))
    beats(contest, "A", "D")
    assert who_played() == ["A1 A2 D1 D2"]


def test_a_correction_from_outside_may_swap_in_only_the_teams_own_substitute():
    contest = teams("knockout")
    beats(contest, "A", "D")
    match = Match.objects.get()

    def correct(side):
        correct_match(match, replace(result_of(match), sides=result(contest, side, "D1 D2").sides))

    for wrong in ("A1 B3", "A1 Stranger", "A1 A2 A3", "A1"):
        with pytest.raises(ValidationError, match="must first be added"):
            correct(wrong)
    correct("A1 A3")
    assert table_of(contest, "A", "D").win.winner == entrant(contest, "A1").pk


def test_a_result_with_substitutes_finds_its_table():
    contest = teams("knockout")
    given, table = result(contest, "D3 D2", "A3 A2"), table_of(contest, "A", "D")
    assert [each for each in now_is(contest).unplayed if seats(each, given)] == [table]
    with writing():
        record_at_table((now_is(contest), table), given, timezone.now())
    assert who_played() == ["A2 A3 D2 D3"]
    loose = record_match(result(contest, "B2 B3", "C1 C2"))
    assert loose_match(now_is(contest), table_of(contest, "B", "C"))[0] == loose


def test_a_result_that_is_handed_over_does_not_take_an_earlier_rounds_substitute():
    contest = teams("knockout")
    field_players(entrant(contest, "D1"), 1, player_ids("D1 D3"))
    for winner, loser in ("AD", "BC", "AB"):
        beats(contest, winner, loser)
    beats(contest, "D", "A", remedy=Remedy.HAND_OVER)
    assert who_played() == ["A1 A2 D1 D3", "B1 B2 C1 C2", "B1 B2 D1 D2"]


def test_a_contest_that_is_one_match_rates_the_regulars():
    contest = teams("standings", "AB")
    for place, name in enumerate(("A1", "B1"), start=1):
        contest.entrants.filter(pk=entrant(contest, name).pk).update(place=place)
    lifecycle.finish(contest)
    assert who_played() == ["A1 A2 B1 B2"]
    set_regulars(entrant(contest, "B1"), player_ids("B2 B3"))
    assert who_played() == ["A1 A2 B2 B3"]
    assert_exact()


def test_a_substitute_is_for_a_team_and_belongs_to_one():
    contest = draft(["Solo"])
    team = lifecycle.enter_team(contest, [player("A1"), player("A2")])
    with pytest.raises(ValidationError, match="Only a team"):
        add_substitute(entrant(contest, "Solo"), player("X"))
    with pytest.raises(ValidationError, match="already in"):
        add_substitute(team, player("Solo"))
    with pytest.raises(ValidationError, match="Choose 2"):
        set_regulars(team, player_ids("A1 Solo"))
