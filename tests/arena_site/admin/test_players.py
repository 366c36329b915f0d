import pytest
from django.contrib.auth.models import Group

from contests.models import Player, User
from contests.players.merging import merge_players
from tests import league

PLAYERS = "/admin/contests/player/"


@pytest.mark.parametrize("term", ["zoe", "HART zo", "m-17", "zozo"])
def test_autocomplete_finds_a_player_by_plain_letters_id_or_alias(scorekeeper, term):
    Player.objects.create(name="Zoë Hart", external_id="m-17").aliases.create(name="Zozo")
    league.player("Bob")
    field = {"app_label": "contests", "model_name": "participant", "field_name": "player"}
    found = scorekeeper.get("/admin/autocomplete/", {**field, "term": term}).json()
    assert [result["text"] for result in found["results"]] == ["Zoë Hart (m-17)"]


@pytest.mark.parametrize(
    ("data", "problem"),
    [
        ({"name": "\u200b"}, "visible character"),
        ({"name": " ANN "}, "Another player has this name"),
        ({"name": "Cy", "external_id": "7\u200b"}, "This id belongs to Ann"),
    ],
)
def test_a_player_who_could_not_be_told_apart_is_refused(boss, data, problem):
    duplicate = Player.objects.create(name="Anne", external_id="7")
    merge_players(duplicate=duplicate, survivor=league.player("Ann"))
    assert problem in boss.post(f"{PLAYERS}add/", data).text
    assert Player.objects.count() == 1


def test_the_list_sorts_by_matches_and_its_actions_work_when_sorted(boss):
    chess, admin = league.category(), boss
    league.play(chess, "Zed", "Ann")
    league.play(chess, "Zed", "Bob")
    league.player("Cy")
    listed = admin.get(PLAYERS, {"o": "-3"}).context["cl"].result_list
    assert [player.name for player in listed] == ["Zed", "Ann", "Bob", "Cy"]
    chosen = {"action": "merge_selected", "_selected_action": [listed[1].pk, listed[2].pk]}
    assert "will be merged" in admin.post(f"{PLAYERS}?o=-3", chosen, follow=True).text


def test_a_scorekeeper_is_made_on_one_page(boss):
    group, password = Group.objects.get(name="Scorekeepers"), "correct horse 9"
    form = {"username": "kim", "password1": password, "password2": password}
    boss.post("/admin/contests/user/add/", {**form, "is_staff": "on", "groups": group.pk})
    kim = User.objects.get(username="kim")
    assert kim.is_staff
    assert kim.has_perm("contests.add_match")
