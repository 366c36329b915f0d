from dataclasses import replace
from random import Random

import pytest
from django.core.exceptions import ValidationError

from contests.formats.cards import TableResult
from contests.models import Match, Participant
from contests.results import correct_match, result_of
from contests.running import lifecycle
from contests.running.recording import Remedy, ResultsDependOnIt, settle_strays
from tests.contests.running.hall import (
    beats,
    column,
    enter,
    now_is,
    pairs,
    play_round,
    started,
    table_of,
)
from tests.league import assert_exact, category, ratings, result

pytestmark = pytest.mark.django_db


@pytest.fixture
def cup():
    """A and B have won the semi-finals."""
    contest = started("knockout", "ABCD", third_place=True)
    play_round(contest)
    return contest


@pytest.fixture
def finished_cup(cup):
    play_round(cup)
    lifecycle.finish(cup)
    return cup


def semi_final(contest):
    return Match.objects.get(pk=table_of(contest, "A", "D").match_id)


def correct(match, *names, **details):
    return correct_match(match, result(match.category, *names, played=match.played, **details))


def test_a_draw_is_refused_on_the_screen_and_as_a_correction(cup):
    with pytest.raises(ValidationError, match="needs a winner"):
        enter(cup, (2, 1), TableResult.DRAW)
    with pytest.raises(ValidationError, match="needs a winner"):
        correct(semi_final(cup), "A", "D", places=[1, 1])


def test_other_players_are_refused_as_a_correction(cup):
    with pytest.raises(ValidationError, match="between A and D"):
        correct(semi_final(cup), "A", "Z")


def test_a_semi_final_flipped_before_the_final_replaces_the_finalist(cup):
    beats(cup, "D", "A")
    assert pairs(cup, 2) == [("D", "B"), ("A", "C")]
    correct(semi_final(cup), "A", "D")
    assert pairs(cup, 2) == [("A", "B"), ("D", "C")]


def test_flipped_after_the_final_it_names_what_depends_on_it(finished_cup):
    message = r"A against B \(Final\); D against C \(Third place\)"
    with pytest.raises(ResultsDependOnIt, match=message):
        beats(finished_cup, "D", "A")
    with pytest.raises(ResultsDependOnIt, match=message):
        correct(semi_final(finished_cup), "D", "A")
    assert column("rank") == {"A": 1, "B": 2, "C": 3, "D": 4}


@pytest.mark.parametrize(("remedy", "rated"), [(Remedy.VOID, 2), (Remedy.KEEP, 4)])
def test_later_results_can_leave_the_bracket(finished_cup, remedy, rated):
    beats(finished_cup, "D", "A", remedy=remedy)
    tournament = now_is(finished_cup)
    assert (len(tournament.unplayed), tournament.strays) == (2, [])
    assert tournament.contest.state == "running"
    assert Match.objects.filter(status="played").count() == rated
    play_round(finished_cup)
    assert column("rank") == {"B": 1, "D": 2, "A": 3, "C": 4}


def test_later_results_can_pass_to_the_replacement(finished_cup):
    beats(finished_cup, "D", "A", remedy=Remedy.HAND_OVER)
    assert column("rank") == {"D": 1, "B": 2, "C": 3, "A": 4}
    assert now_is(finished_cup).contest.state == "finished"
    assert max(ratings(finished_cup.category).items(), key=lambda each: each[1])[0] == "D"
    assert_exact()


@pytest.mark.parametrize("action", ["delete", "void"])
def test_losing_a_semi_final_from_outside_empties_the_final(finished_cup, action):
    match = Match.objects.filter(pk=semi_final(finished_cup).pk)
    match.delete() if action == "delete" else match.update(status="void")
    tournament = now_is(finished_cup)
    assert pairs(finished_cup, 2) == []
    assert (tournament.contest.state, len(tournament.strays)) == ("running", 2)

    beats(finished_cup, "D", "A")
    with pytest.raises(ValidationError, match="Another match was played here"):
        beats(finished_cup, "D", "B")
    settle_strays(finished_cup, void=True)
    beats(finished_cup, "D", "B")
    assert column("rank")["D"] == 1


def test_deleting_in_the_match_admin_leaves_a_consistent_bracket(finished_cup, admin_client):
    url = f"/admin/contests/match/{semi_final(finished_cup).pk}/delete/"
    assert admin_client.post(url, {"post": "yes", "remedy": "keep"}).status_code == 302
    assert [str(table.first) for table in now_is(finished_cup).unplayed] == ["A"]
    assert pairs(finished_cup, 2) == []


def test_putting_the_result_back_restores_the_rest(finished_cup):
    match = semi_final(finished_cup)
    played = result_of(match)
    correct_match(match, replace(played, status="void"))
    correct_match(match, played)
    assert column("rank") == {"A": 1, "B": 2, "C": 3, "D": 4}


def test_no_sequence_of_outside_edits_breaks_the_bracket():
    rng, other = Random(5), category("blitz")
    contest = started("knockout", "ABCDEFG", third_place=True)
    for _ in range(40):
        settle_strays(contest, void=rng.random() < 0.5)
        for table in now_is(contest).unplayed:
            enter(
                contest,
                table.position,
                rng.choice([TableResult.FIRST_WINS, TableResult.SECOND_WINS]),
            )
        pk = rng.choice([t.match_id for t in now_is(contest).stored.values() if t.match_id])
        match, sides = Match.objects.filter(pk=pk), Participant.objects.filter(match=pk)
        rng.choice(
            [
                match.delete,
                lambda match=match: match.update(status=rng.choice(Match.Status.values)),
                lambda match=match: match.update(category=other),
                lambda sides=sides: sides.filter(side=1).update(place=rng.randint(1, 3)),
                sides.filter(side=2).delete,
            ]
        )()
        tournament, beaten = now_is(contest), set()
        for table in tournament.tables.values():
            if table.position != (3, 2):
                assert not beaten & {table.first.pk, table.second.pk}
                beaten.add(table.win and table.win.loser)
            if table.result:
                winner = Participant.objects.filter(match=table.match_id).order_by("place")[0]
                assert {winner.player_id} == tournament.entrants[table.win.winner].player_ids
        assert len(column("rank")) == 7
    assert_exact()
