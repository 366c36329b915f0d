"""A series on the organiser's screen and the public page, and its games changed from elsewhere."""

import re
from dataclasses import replace
from datetime import date
from itertools import product

import pytest
from django.core.exceptions import ValidationError

from arena_site.admin.setting_fields import NumbersField
from contests.audit.restoring import restore_match
from contests.models import Match, Revision
from contests.results import correct_match, result_of
from contests.running import lifecycle
from contests.running.series import record_game
from contests.running.withdrawals import withdraw
from ratings.engine.systems.adaptive import FEWEST_MARGINS
from ratings.models import ContestTrophy
from tests.arena_site.admin.test_organiser import act, url
from tests.contests.running.hall import (
    column,
    draft,
    entrant,
    exported,
    game,
    player_ids,
    started,
    teams,
    who_played,
)
from tests.league import assert_exact, category, day, play, player, ratings, result

pytestmark = pytest.mark.django_db


def boxes(contest, kind, **values):
    return {f"{kind}-{entrant(contest, name).pk}": value for name, value in values.items()}


def test_games_are_entered_corrected_and_shown(admin_client, client):
    contest = started("series", "ABC", games=2, dropped_games=1)
    scoring = {"games": 2, "kill_points": 1, "dropped_games": 1}
    act(admin_client, contest, "games", "score", preset="10 6 5", **scoring)
    first = boxes(contest, "place", A=1, B=2, C=3) | boxes(contest, "kills", C=7)
    act(admin_client, contest, "games", "save", game=1, **first)
    page = act(admin_client, contest, "games", "save", game=2, **boxes(contest, "place", A=2, B=1))
    assert "Every game is in" in page.text
    assert exported() == [
        {"rank": "1", "player": "C", "points": "12.0", "game_1": "12.0", "game_2": ""},
        {"rank": "2", "player": "B", "points": "10.0", "game_1": "6.0", "game_2": "10.0"},
        {"rank": "3", "player": "A", "points": "10.0", "game_1": "10.0", "game_2": "6.0"},
    ]
    public = client.get(contest.get_absolute_url()).text
    assert "(6)<small>#2</small>" in public
    assert "12<small>#3 · 7</small>" in public
    assert Match.objects.first().get_absolute_url() in public
    lifecycle.finish(contest)
    act(admin_client, contest, "games", "save", game=1, **first | boxes(contest, "kills", C=0))
    assert (column("rank"), Match.objects.count()) == ({"B": 1, "A": 2, "C": 3}, 2)
    assert ContestTrophy.objects.get(place=1).entrant == entrant(contest, "B")
    assert client.get("/api/v1/players/b/contests").json()["items"][0]["rank"] == 1
    assert_exact()


def test_a_substitute_is_ticked_for_one_game(admin_client):
    contest = teams("series", "AB")
    a, b = (entrant(contest, name).pk for name in ("A1", "B1"))

    def save(number, names="", **more):
        typed = {f"place-{a}": 1, f"place-{b}": 2, f"players-{a}": player_ids(names)}
        return act(admin_client, contest, "games", "save", game=number, **typed, **more).text

    assert "more than their team fields" in save(1, "A1 A2 A3")
    save(1, "A1 A3")
    save(2)
    assert who_played() == ["A1 A3 B1 B2", "A1 A2 B1 B2"]
    page = admin_client.get(url(contest, "games"), {"game": 1}).text
    ticked = re.findall(rf'name="players-{a}" value="(\d+)"[^>]* checked', page)
    assert list(map(int, ticked)) == player_ids("A1 A3")
    version = re.search(r'name="game" value="1"><input[^>]*value="([^"]*)"', page)[1]
    save(1, "A2 A3")
    assert "Game 1 is now" in save(1, "A1 A3", version=version)
    assert who_played() == ["A2 A3 B1 B2", "A1 A2 B1 B2"]
    assert_exact()


def test_a_second_phone_does_not_overwrite_a_game_that_it_never_saw(admin_client):
    contest = started("series", "AB")
    page = admin_client.get(url(contest, "games")).text
    version = re.search(r'name="game" value="1"><input[^>]*value="([^"]*)"', page)[1]
    game(contest, "AB")
    mine = boxes(contest, "place", A=2, B=1)
    page = act(admin_client, contest, "games", "save", game=1, version=version, **mine).text
    assert "Game 1 is now: 1. A, 2. B." in page
    assert column("rank") == {"A": 1, "B": 2}


@pytest.mark.parametrize(
    ("number", "places", "kills", "message"),
    [
        (1, {"A": 1}, {}, "at least two entrants"),
        (1, {"A": 1, "B": 2}, {"C": 3}, "C has kills but no place"),
        (1, {"A": 1, "B": "x"}, {}, "Place of B"),
        (3, {"A": 1, "B": 2}, {}, "Game 3 is not open"),
    ],
)
def test_a_faulty_game_stores_nothing(admin_client, number, places, kills, message):
    contest = started("series", "ABC", kill_points=1)
    typed = boxes(contest, "place", **places) | boxes(contest, "kills", **kills)
    assert message in act(admin_client, contest, "games", "save", game=number, **typed).text
    assert not Match.objects.exists()


def test_only_entrants_who_are_still_in_play_and_only_as_many_games_as_planned():
    contest = started("series", "ABC", games=1)
    withdraw(entrant(contest, "C"))
    for names, message in [("AX", "X is not an entrant"), ("AC", "C has left")]:
        with pytest.raises(ValidationError, match=message):
            game(contest, names)
    match = game(contest, "AB")
    with pytest.raises(ValidationError, match="have been played"):
        game(contest, "BA")
    stored = result_of(match)
    stranger = [stored.sides[0], replace(stored.sides[1], players=[player("X")])]
    with pytest.raises(ValidationError, match="X is not an entrant"):
        correct_match(match, replace(stored, sides=stranger))
    with pytest.raises(ValidationError, match="has taken part"):
        lifecycle.remove_entrant(entrant(contest, "A"))


def test_standings_follow_a_void_a_deletion_and_a_restore():
    contest = started("series", "ABC")
    first, second = game(contest, "ABC"), game(contest, "CB")
    lifecycle.finish(contest)
    Match.objects.filter(pk=first.pk).update(status="void")
    assert (column("points"), entrant(contest, "C").rank) == ({"C": 2, "B": 1}, 1)
    second.delete()
    contest.refresh_from_db()
    assert (column("points"), contest.state) == ({}, "running")
    for revision in list(Revision.objects.order_by("-pk")[:2]):
        restore_match(revision)
    assert column("points") == {"A": 3, "B": 3, "C": 3}
    assert [entrant(contest, name).rank for name in "CAB"] == [1, 2, 3]
    assert_exact()


def test_the_match_form_takes_more_kills_from_a_lower_place(admin_client):
    contest = started("series", "ABC", kill_points=2)
    match = game(contest, "ABC")
    form = {"category": contest.category_id, "layout": "1-1-1", "date": contest.date}
    for n, (name, kills) in enumerate(zip("ABC", (0, 1, 4), strict=True), start=1):
        form |= {f"side{n}_player1": name, f"side{n}_place": n, f"side{n}_score": kills}
    address = f"/admin/contests/match/{match.pk}/change/"
    assert "a number of kills" in admin_client.post(address, form | {"side1_score": 0.5}).text
    admin_client.post(address, form)
    assert column("points") == {"C": 9, "B": 4, "A": 3}


def test_kills_are_no_margin_of_victory():
    karts, twin = (category(slug, "adaptive-scores") for slug in ("chess", "twin"))
    for each, _game in product((karts, twin), range(FEWEST_MARGINS)):
        play(each, "X", "Y", scores=(3, 1), played=day(1))
    contest = started("series", "AB", kill_points=1)
    match = record_game(contest, result(karts, "A", "B", scores=(0, 9)))
    play(twin, "A", "B", played=match.played_at)
    assert ratings(karts) == ratings(twin)
    assert column("points") == {"B": 10, "A": 2}
    assert_exact()


def test_a_team_is_one_side_and_its_games_follow_the_contest(client):
    contest = draft("", date=date(2024, 10, 2))
    for name, players in (("Reds", "AB"), ("Blues", "CD")):
        lifecycle.enter_team(contest, [player(each) for each in players], name)
    lifecycle.start(contest, format="series")
    with pytest.raises(ValidationError, match="on one side with their team"):
        game(contest, "AB")
    match = game(contest, ["CD", "AB"])
    assert column("points") == {"Blues": 2, "Reds": 1}
    assert "Blues" in client.get(match.get_absolute_url()).text
    contest.name, contest.date = "Cup", date(2024, 10, 3)
    lifecycle.change_settings(contest)
    match.refresh_from_db()
    assert (match.title, match.played) == ("Cup: Game 1", date(2024, 10, 3))
    lifecycle.delete_contest(contest)
    assert not Match.objects.exists()


@pytest.mark.parametrize(
    "typed", ["10 6 2.5", "10, 6, 2.5,", "10,6,2.5", "10-6-2.5", "10 / 6 / 2.5"]
)
def test_points_are_read_as_people_type_them(typed):
    assert NumbersField().clean(typed) == [10, 6, 2.5]


@pytest.mark.parametrize("typed", ["10 6 2,5", "10 -1", "ten", "nan"])
def test_points_that_could_be_misread_are_refused(typed):
    with pytest.raises(ValidationError):
        NumbersField().clean(typed)
