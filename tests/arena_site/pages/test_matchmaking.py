from dataclasses import replace

import pytest
from django.urls import reverse
from django.utils import timezone

from contests.models import Player, StartingRating
from contests.transactions import reading
from ratings.boards import Boards
from ratings.engine.rules import PRESETS
from ratings.models import Entry
from ratings.queries.lookups import read_ledgers
from ratings.queries.matchmaking import ClubNight, suggested_opponents
from tests.league import category, day, play, player
from tests.ratings.clubs import club_with_home_advantage

FIELD = {"Ann": 1900, "Bo": 1850, "Cy": 1700, "Di": 1660, "Ed": 1420, "Flo": 1400}


def bring(club, name, rating, matches=40, deviation=60):
    values = {"rating": rating, "matches": matches, "deviation": deviation}
    StartingRating.objects.update_or_create(category=club, player=player(name), defaults=values)


@pytest.fixture
def club(db):
    club = category(preset="glicko2", provisional=10)
    for name, rating in FIELD.items():
        bring(club, name, rating)
    return club


def suggestions(club, name):
    pk = player(name).pk
    played = list(Entry.objects.of_player(pk).in_order().values_list("match_id", flat=True))
    with reading():
        return suggested_opponents(Boards(read_ledgers()), club.pk, pk, played)


def suggested(club, name):
    return [suggestion.player.name for suggestion in suggestions(club, name)]


def night(client, names, make="pairs", view="club-night", **more):
    query = {"player": [player(name).slug for name in names], "make": make, **more}
    return client.get(reverse(view, args=["chess"]), query, follow=True)


def games(response):
    return [
        [[member.player.name for member in team.members] for team in teams]
        for _game, teams, _open in response.context["games"]
    ]


def test_opponents_are_near_in_rating_and_deviation_and_not_met_lately(club):
    assert suggested(club, "Cy") == ["Di", "Bo", "Ann", "Ed", "Flo"]
    assert suggestions(club, "Cy")[0].chance == pytest.approx(0.555, abs=1e-3)
    bring(club, "Bo", 1850, deviation=200)
    assert suggested(club, "Cy")[:3] == ["Di", "Ann", "Bo"]
    play(club, "Cy", "Di", places=[1, 1])
    assert suggested(club, "Cy")[-1] == "Di"


def test_nobody_inactive_barred_or_provisional_is_suggested(club):
    play(club, "Di", "Flo", played=day(-400))
    play(club, "Cy", "Ann", "Bo", "Ed", "New", played=day(1))
    Player.objects.filter(name="Bo").update(barred=True)
    assert suggested(club, "Cy") == ["Ann", "Ed"]
    assert suggested(club, "Bo") == suggested(club, "Stranger") == []


def test_nothing_public_depends_on_a_provisional_rating(club, client, monkeypatch):
    now = timezone.now()
    monkeypatch.setattr(timezone, "now", lambda: now)

    def public(rating):
        bring(club, "New", rating, matches=3)
        pages = [night(client, [*FIELD, "New"][1:], make).text for make in ("pairs", "teams")]
        return pages, [suggestions(club, name) for name in ("New", "Cy")]

    assert public(2345) == public(987)


def test_a_provisional_player_is_placed_by_their_record(club, client):
    for number in range(6):
        play(club, "Star", "Cub", played=day(number + 1))
    response = night(client, ["Ann", "Flo", "Star", "Cub"])
    assert games(response) == [[["Ann"], ["Star"]], [["Flo"], ["Cub"]]]
    assert "% chance" not in response.text


def test_staff_pair_by_true_ratings(club, client, staff):
    bring(club, "New", 1987, matches=3)
    present = ["Ann", "Ed", "Flo", "New"]
    response = night(staff("view_category"), present, view="staff-club-night")
    assert games(response) == [[["Ann"], ["New"]], [["Ed"], ["Flo"]]]
    assert "1987" in response.text
    assert "no-store" in response["Cache-Control"]
    assert night(staff(), present, view="staff-club-night").status_code == 403
    assert (
        night(client, present, view="staff-club-night")
        .redirect_chain[0][0]
        .startswith("/admin/login/")
    )


def test_pairs_avoid_a_rematch_and_whoever_played_last_sits_out(club, client):
    assert games(night(client, FIELD)) == [[["Ann"], ["Bo"]], [["Cy"], ["Di"]], [["Ed"], ["Flo"]]]
    play(club, "Ann", "Bo", places=[1, 1], played=day(1))
    play(club, "Cy", "Di", places=[1, 1], played=day(1))
    play(club, "Ed", "Flo", played=day(2))
    response = night(client, list(FIELD)[:5])
    assert games(response) == [[["Ann"], ["Cy"]], [["Bo"], ["Di"]]]
    assert "Ed sits this one out" in response.text


def test_the_most_even_teams(club, client):
    response = night(client, FIELD, "teams")
    assert games(response) == [[["Ann", "Di", "Flo"], ["Bo", "Cy", "Ed"]]]
    assert "Mean 1653 · 50% chance" in response.text


def test_a_player_new_to_the_category_can_be_found_by_name(club, client):
    slug = player("Zoë <b>").slug
    assert slug not in night(client, []).text
    assert "Zoë &lt;b&gt;" in night(client, [], q="zoe").text


def test_bad_requests(club, client):
    url = reverse("club-night", args=["chess"])
    assert "Tick from 2 to 100" in night(client, ["Ann", "Ann"]).text
    assert "Tick from 2 to 32" in night(client, [f"P{n}" for n in range(33)], "teams").text
    assert client.get(url, {"player": "nobody", "make": "x", "q": "%"}).status_code == 200
    assert client.get(url, {"player": "\0"}).status_code == 400
    assert client.get(reverse("club-night", args=["go"])).status_code == 404


def test_forecasts_use_what_the_category_has_learnt(db):
    club = club_with_home_advantage(100)
    club.rules.adopt(replace(PRESETS["adaptive"], provisional_matches=1))
    play(club, "Rookie", "Team 0", played=day(20))
    ledger, pair = read_ledgers()[0], [player("Rookie"), player("Team 1")]
    teams = ClubNight(ledger, pair, private=False).forecast([[each.pk] for each in pair])
    [chance] = [team.chance for team in teams if team.members[0].player == pair[0]]
    suggestion = suggested_opponents(Boards([ledger]), club.pk, pair[0].pk, [])[0]
    for opponent, promised in ((pair[1], chance), (suggestion.player, suggestion.chance)):
        match = play(club, "Rookie", opponent.name, played=timezone.now())
        assert Entry.objects.get(match=match, side=1).expected == pytest.approx(promised, abs=1e-6)
        match.delete()


def test_club_night_finds_words_in_any_order_as_the_boards_do(client, db):
    category()
    player("Eve Mei Ng")
    assert "Eve Mei Ng" in client.get("/categories/chess/club-night/?q=ng+eve").text
