"""Tables that are played as a best of N, through every way of entering their results."""

from dataclasses import replace
from itertools import product
from operator import eq, ge, le

import pytest
from django.core.exceptions import ValidationError
from django.urls import reverse

from contests.audit.restoring import restore_match
from contests.formats.best_of import PLAYED_OUT, best_of_fault
from contests.formats.cards import TableResult
from contests.models import Category, Match, Revision
from contests.reports.filing import file_report
from contests.results import Result, SideResult, correct_match, result_of, with_sets
from contests.running import lifecycle
from contests.set_scores import read_sets
from tests.arena_site.admin.test_organiser import act, sheet, url
from tests.arena_site.api.bots import Bot
from tests.contests.running.hall import beats, now_is, started, table_of
from tests.league import player

pytestmark = pytest.mark.django_db


def endings(games):
    """Every score at which play can stop, found by playing every run of wins and draws."""
    found = set()
    for run in product((1, 0.5, 0), repeat=games):
        for played in range(1, games + 1):
            score = sum(run[:played]), played - sum(run[:played])
            if max(score) > games / 2:
                break
        found.add(score)
    return found


@pytest.mark.parametrize("games", range(2, 8))
def test_the_scores_taken_are_those_at_which_play_can_stop(games):
    halves = [n / 2 for n in range(-1, 2 * games + 3)]
    for result, earns in zip(PLAYED_OUT, (ge, eq, le), strict=True):
        taken = {s for s in product(halves, halves) if not best_of_fault(games, result, s, ())}
        assert taken == {scores for scores in endings(games) if earns(*scores)}


def by_round(contest):
    tournament = now_is(contest)
    return {
        slot.stage or tournament.round_name(slot.round): tournament.best_of(slot.position)
        for slot in tournament.slots
    }


def test_the_final_and_semi_finals_are_set_before_the_field_is_known(admin_client):
    settings = {"best_of": 3, "semi_final_best_of": 5, "final_best_of": 7, "third_place": True}
    cup = started("knockout", "ABCDEFG", **settings)
    assert by_round(cup) == {"Quarter-finals": 3, "Semi-finals": 5, "Final": 7, "Third place": 5}
    act(admin_client, cup, "round", "best-of", round=1, best_of=1)
    form = settings | {"name": "Cup", "slug": "cup", "category": cup.category_id, "date": cup.date}
    assert admin_client.post(url(cup, "change"), form).status_code == 302
    assert by_round(cup)["Quarter-finals"] == 1
    act(admin_client, cup, "round", "best-of", round=1, best_of="")
    assert by_round(cup)["Quarter-finals"] == 3
    double = started("double-elimination", "ABCD", slug="double", **settings)
    assert list(by_round(double).values()) == [3, 3, 5, 5, 7, 7]


def test_the_closing_rounds_after_groups_have_their_own_number():
    settings = {"best_of": 2, "semi_final_best_of": 3, "final_best_of": 5, "third_place": True}
    cup = started("groups-then-knockout", "ABCDEFGHI", groups=3, **settings)
    assert by_round(cup) == {"Quarter-finals": 2, "Semi-finals": 3, "Final": 5, "Third place": 3}
    assert now_is(cup).best_of((3, 1)) == 2
    with pytest.raises(ValidationError, match="too many games"):
        beats(cup, "A", "F", scores=(2, 1) if str(table_of(cup, "A", "F").first) == "A" else (1, 2))


def told(contest, text):
    sides = [SideResult([player(name)], 1) for name in "AB"]
    result = Result(category=contest.category, sides=sides)
    return with_sets(result, read_sets(text), winner_given=False)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("3-1", "too many games"),
        ("11-9", "too many games"),
        ("3-0", "no game can follow"),
        ("11-9 11-5 3-11", "no game can follow"),
        ("1-0", "not finished"),
    ],
)
def test_games_that_do_not_fit_are_refused_at_every_way_in(admin_client, admin_user, text, message):
    contest = started("round-robin", "AB", best_of=3, players_report=True)
    typed = sheet(admin_client, contest) | {"result-1": "first", "sets-1": text}
    assert message in admin_client.post(url(contest, "round"), typed).text
    seat = now_is(contest), table_of(contest, "A", "B")
    with pytest.raises(ValidationError, match=message):
        file_report(player("A"), told(contest, text), seat=seat)
    sides = [{"players": [name]} for name in "AB"]
    posted = Bot(admin_user).record({"contest": contest.slug, "sides": sides, "sets": text})
    assert message in posted.json()["detail"]
    assert not Match.objects.exists()
    admin_client.post(url(contest, "round"), typed | {"sets-1": "11-9 3-11 11-5"})
    with pytest.raises(ValidationError, match=message):
        correct_match(Match.objects.get(), told(contest, text))
    assert table_of(contest, "A", "B").scores == (2, 1)


def posted(user, places, scores):
    lines = zip("AB", places, scores, strict=True)
    sides = [{"players": [name], "place": place, "score": score} for name, place, score in lines]
    return Bot(user).record({"contest": "open", "sides": sides})


def test_the_side_with_fewer_games_cannot_be_the_winner(admin_user):
    started("knockout", "AB", best_of=3)
    assert "goes to the side with more games" in posted(admin_user, (1, 2), (0, 2)).text
    assert not Match.objects.exists()


@pytest.mark.parametrize(
    ("places", "scores", "message"),
    [
        ((None, None), (2, 1), "Give the winner alone"),
        ((1, 2), (5, 9), "Give the winner alone"),
        ((1, 2), (2, 2), "too many games"),
        ((1, 1), (None, None), "needs a winner"),
    ],
)
def test_where_the_lower_score_wins_a_winner_is_given_alone(admin_user, places, scores, message):
    contest = started("round-robin", "AB", best_of=3)
    Category.objects.update(lower_score_wins=True)
    assert message in posted(admin_user, places, scores).text
    assert not Match.objects.exists()
    with pytest.raises(ValidationError, match="Give the winner alone"):
        beats(contest, "A", "B", scores=(1, 2))
    assert posted(admin_user, (1, 2), (None, None)).status_code == 201


def test_a_winner_alone_and_a_retirement_are_taken_but_not_a_bare_draw():
    assert not best_of_fault(5, TableResult.FIRST_WINS, (None, None), ())
    assert not best_of_fault(5, TableResult.FIRST_BY_FORFEIT, (1, 0), ())
    assert not best_of_fault(2, TableResult.DRAW, (None, None), ())
    assert "needs a winner" in best_of_fault(3, TableResult.DRAW, (None, None), ())


def test_a_result_outlives_a_change_of_the_setting():
    contest = started("knockout", "AB", best_of=3)
    beats(contest, "A", "B", scores=(2, 1))
    contest.settings["best_of"] = 5
    lifecycle.change_settings(contest)
    assert now_is(contest).best_of((1, 1)) is None
    match = Match.objects.get()
    for change in ({"title": "Decider"}, {"status": "void"}, {"status": "played"}):
        correct_match(match, replace(result_of(match), **change))
    match.delete()
    assert now_is(contest).best_of((1, 1)) == 5
    restore_match(Revision.objects.latest("pk"))
    beats(contest, "B", "A", scores=(1, 2))
    beats(contest, "B", "A", scores=(1, 3))
    assert now_is(contest).best_of((1, 1)) == 5


@pytest.mark.parametrize("format_", ["swiss", "knockout", "double-elimination"])
def test_it_is_shown_wherever_the_table_is(admin_client, client, member, format_):
    contest = started(format_, "AB", best_of=5, players_report=True)
    assert "Best of 5" in admin_client.get(url(contest, "round")).text
    assert "Best of 5" in client.get(contest.get_absolute_url()).text
    for listing in ("pairings", "ready"):
        assert client.get(f"/api/v1/contests/open/{listing}").json()["items"][0]["best_of"] == 5
    for address in ("/me/", reverse("report-table", args=[contest.slug, 1, 1])):
        assert "Best of 5" in member("A").get(address).text
