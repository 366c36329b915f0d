import pytest

from contests.models import Alias, Match, Player
from contests.players.anonymising import anonymise
from contests.players.merging import merge_players
from tests import league
from tests.arena_site.admin.pages import ADD, LIST, duel, page_of, said, send, stored, values
from tests.contests.running import hall

SUGGESTIONS = f"{LIST}suggestions/"


def suggested(client, text):
    return [choice["label"] for choice in client.get(SUGGESTIONS, {"q": text}).json()["players"]]


def test_a_typo_is_asked_about_and_creates_nobody(boss, chess):
    john = league.player("John Smith")
    asked = duel(boss, "Jon Smith")
    assert "No player is called “Jon Smith”" in said(asked)
    unanswered = boss.post(ADD, values(asked))
    assert f'value="{john.pk}:Jon Smith"' in unanswered.text
    assert (Match.objects.count(), Player.objects.count()) == (0, 5)

    boss.post(ADD, values(asked) | {"side1_player1_pick": f"{john.pk}:Jon Smith"})
    assert stored()[0][0] == "John Smith"


def test_a_new_player_is_added_once_confirmed_even_after_another_error(boss, chess):
    refused = duel(boss, "李雷", side1_player1_pick="new:李雷", outcome="")
    boss.post(ADD, values(refused) | {"outcome": "second"})
    assert stored() == [("李雷", 2, None), ("Bob", 1, None)]


def test_a_pick_lapses_when_the_name_is_retyped(boss, chess):
    assert "No player is called “Evf”" in said(duel(boss, "Evf", side1_player1_pick="new:Eve"))
    duel(boss, "Cat", side1_player1_pick=f"{league.player('Ann').pk}:Ann")
    assert stored()[0][0] == "Cat"


def test_a_former_name_finds_its_player_unless_a_newcomer_is_meant(boss, chess):
    Alias.objects.create(player=league.player("Cat"), name="Kitty", key="kitty")
    assert suggested(boss, "Kitty") == ["Cat"]
    duel(boss, "Kitty")
    duel(boss, "Kitty", side1_player1_pick="new:Kitty")
    assert [stored(match)[0][0] for match in Match.objects.order_by("pk")] == ["Cat", "Kitty"]


def test_a_scorekeeper_cannot_add_a_player(scorekeeper, chess):
    assert "An admin can add them" in said(duel(scorekeeper, "Eve", side1_player1_pick="new:Eve"))
    assert scorekeeper.get(SUGGESTIONS, {"q": "Eve"}).json()["new"] is None
    assert Player.objects.count() == 4


def test_namesakes_are_told_apart_and_stay_so_through_a_correction(boss, chess):
    second = Player.objects.create(name="Ann")
    Player.objects.create(name="Ann", external_id="77")
    assert suggested(boss, "ann") == ["Ann (ann)", "Ann (ann-2)", "Ann (77)"]
    assert "More than one player is called “Ann”" in said(duel(boss))

    duel(boss, side1_player1_pick=f"{second.pk}:Ann")
    send(boss, page_of(Match.objects.get()), outcome="second")
    assert Match.objects.get().participants.get(place=2).player == second


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("zo", ["Zoë Hall", "Ida Zorn", "Enzo Ferri"]),
        ("hall zoe", ["Zoë Hall"]),
        ("M-17", ["Max (M-17)"]),
        ("Enso Feri", ["Enzo Ferri"]),
        ("%", []),
        ("  ", []),
    ],
)
def test_suggestions_put_the_likeliest_first(boss, db, text, expected):
    for name in ("Enzo Ferri", "Ida Zorn", "Zoë Hall"):
        league.player(name)
    Player.objects.create(name="Max", external_id="M-17")
    assert suggested(boss, text) == expected


def test_names_stay_text(boss, chess):
    name = '<script>"O\'Neil" & 100%s'
    asked = duel(boss, name)
    saved = duel(boss, name, side1_player1_pick=f"new:{name}")
    pages = [asked, saved, *map(boss.get, [LIST, page_of(Match.objects.get()), "/admin/"])]
    assert stored()[0][0] == name
    for page in pages:
        assert "&lt;script&gt;" in page.text
        assert "<script>" not in page.text


@pytest.mark.parametrize(
    ("text", "completes"),
    [("ev", True), ("ng eve", True), ("Eva", False), ("Dev Patil", False), ("atel", False)],
)
def test_enter_only_finishes_a_name(boss, text, completes):
    league.player("Eve Ng"), league.player("Dev Patel")
    found = boss.get(SUGGESTIONS, {"q": text}).json()
    assert (bool(found["players"]), found["completes"]) == (True, completes)


def test_a_spelling_merged_away_is_not_taken_for_a_new_player(boss, chess):
    merge_players(duplicate=league.player("Anne"), survivor=league.player("Ann"))
    assert boss.get(SUGGESTIONS, {"q": "anne"}).json()["new"] is None
    added = send(boss, "/admin/contests/player/add/", "player_form", name="Anne")
    assert "another name of Ann" in said(added)


def test_an_anonymised_players_old_name_is_a_strangers(boss, chess):
    anonymise(league.player("May Kowalski"))
    asked = duel(boss, "May Kowalski")
    assert "No player is called “May Kowalski”" in said(asked)
    assert "Anonymous" not in asked.text + boss.get(SUGGESTIONS, {"q": "May Kowalski"}).text
    assert not Match.objects.exists()


def test_the_entrants_box_takes_an_anonymised_players_old_name_for_a_strangers(boss):
    anonymise(league.player("May Kowalski"))
    contest = hall.draft([])
    url = f"/admin/contests/contest/{contest.pk}/entrants/"
    typed = {"action": "enter", "names": "May Kowalski"}
    assert "Check the spelling" in boss.post(url, typed).text
    boss.post(url, typed | {"agreed": "May Kowalski"})
    assert Player.objects.get(memberships__contest=contest).name == "May Kowalski"
