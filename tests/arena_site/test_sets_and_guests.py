"""Set scores and guests, from each way in to the pages that show them."""

import pytest
from playwright.sync_api import expect

from contests.audit.restoring import restore_match
from contests.formats.cards import TableResult
from contests.models import Match, Player, Revision
from contests.players.anonymising import anonymise
from contests.players.merging import merge_players, undo_merge
from contests.results import result_of
from contests.running.recording import seated_match
from contests.set_scores import read_sets
from tests import league
from tests.arena_site.admin.pages import ADD, act, duel, field, page_of, said, send, stored, values
from tests.arena_site.api.bots import Bot
from tests.browser import scrolls_sideways, serious_axe_findings
from tests.contests.running.hall import beats, enter, started, table_of


@pytest.fixture
def chess(db):
    for name in ("Ann", "Bob"):
        league.player(name)
    return league.category()


def test_one_box_gives_the_winner_and_each_list_its_own_view(boss, client, chess):
    saved = duel(boss, outcome="", sets="9-11, 11-7, 5-11")
    assert "Saved: Bob beat Ann, 2–1 (11–9, 7–11, 11–5)" in said(saved)
    match = Match.objects.get()
    assert "Set 1 2 3 Bob 11 7 11 Ann 9 11 5" in said(client.get(match.get_absolute_url()))
    assert "9–11, 11–7, 5–11" in said(client.get("/players/ann/"))
    assert "11–9, 7–11, 11–5" in said(client.get("/players/bob/"))

    assert "already says this" in said(send(boss, page_of(match)))
    assert "say that Bob won" in said(send(boss, page_of(match), outcome="first"))
    send(boss, page_of(match), sets="11-9 11-7")
    assert stored() == [("Ann", 1, 2), ("Bob", 2, 0)]
    send(boss, page_of(match), sets="")
    assert (stored(), Match.objects.get().sets) == ([("Ann", 1, None), ("Bob", 2, None)], None)


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ({"sets": "11-9 7"}, "like 11-9 7-11 11-5"),
        ({"sets": "11-9 11-5", "outcome": "second"}, "say that Ann won"),
        ({"sets": "11-9 11-5", "side1_score": 3}, "other scores"),
        ({"sets": "11-9 11-5", **field("Ann", "Bob", "Guest")}, "between two sides"),
        (field("Guest", "guest"), "not a guest"),
    ],
)
def test_the_form_refuses_and_keeps_what_was_typed(boss, chess, typed, message):
    response = duel(boss, **typed)
    assert message in said(response)
    assert values(response)["sets"] == typed.get("sets", "")
    assert not Match.objects.exists()


def test_guests_are_entered_corrected_and_shown(scorekeeper, client, chess):
    for _ in range(2):
        send(scorekeeper, ADD, outcome="first", **field(["Ann", "guest"], ["Guest", "Guest"]))
    match = Match.objects.latest("pk")
    assert [side.guests for side in result_of(match).sides] == [1, 2]
    # A player of that name takes no guest's place.
    league.player("Guest")
    assert "already says this" in said(send(scorekeeper, page_of(match)))
    page = said(client.get(match.get_absolute_url()))
    assert "Ann & Guest beat Guest & Guest" in page
    assert "Opponents’ mean 1500" in page
    assert "provisional" not in page
    assert "with Guest" in said(client.get("/players/ann/"))
    assert "Deleted player" not in said(client.get("/players/ann/"))
    duel(scorekeeper, "Ann", "Zed", side2_player1_pick="guest:Zed")
    assert client.get(Match.objects.latest("pk").get_absolute_url()).status_code == 200
    assert not Player.objects.filter(name="Zed").exists()


def test_the_api_takes_and_gives_both(admin_user, client, chess):
    bot, ann, guest = Bot(admin_user), {"players": ["Ann"]}, {"guests": 1}
    made = bot.record({"category": "chess", "sides": [guest, ann], "sets": "9:11, 5:11"}).json()
    assert [(s["guests"], s["place"], s["score"]) for s in made["sides"]] == [(1, 2, 0), (0, 1, 2)]
    [listed] = client.get("/api/v1/matches").json()["items"]
    assert (listed["sets"], [side["guests"] for side in listed["sides"]]) == ("9-11 5-11", [0, 1])
    people = client.get(f"/api/v1/matches/{made['id']}").json()["participants"]["items"]
    assert [(each["guest"], each["rating"] is None) for each in people] == [(0, 0), (1, 1)]

    def patch(**body):
        return bot.send("PATCH", f"/{made['id']}", body)

    assert patch(sides=[ann | {"place": 1}, guest | {"place": 2}]).json()["sets"] == "11-9 11-5"
    assert patch(sides=[ann | {"place": 2}, guest | {"place": 1}]).status_code == 422
    version = patch(title="Final").json()["version"]
    assert patch(sets="11-9 11-6").json()["version"] != version
    assert [side["place"] for side in patch(sets="1-11 2-11").json()["sides"]] == [2, 1]
    assert patch(sets="").json()["sets"] == ""
    assert patch(sides=[ann | {"place": 1}, {"place": 2}]).status_code == 422
    league.assert_exact()


def test_a_tapped_winner_has_no_score(client, db):
    beats(started("round-robin", ["Ann", "Bob"]), "Ann", "Bob")
    page = said(client.get("/contests/open/?view=pairings"))
    assert "Ann W : L Bob" in page or "Bob L : W Ann" in page


@pytest.mark.parametrize(
    ("settings", "scores", "shown"),
    [
        ({}, (None, None), "½ : ½"),
        ({}, (3, 1), "D : D"),
        ({"win_points": 3, "draw_points": 1}, (None, None), "D : D"),
        ({"has_first_move": False}, (None, None), "D : D"),
    ],
)
def test_only_a_contest_like_chess_shows_results_as_points(client, db, settings, scores, shown):
    contest = started("round-robin", ["Ann", "Bob", "Cat", "Dan"], **settings)
    enter(contest, table_of(contest, "Ann", "Dan").position, TableResult.DRAW)
    enter(contest, table_of(contest, "Bob", "Cat").position, TableResult.FIRST_WINS, scores=scores)
    page = said(client.get("/contests/open/?view=pairings&round=1"))
    assert shown in page
    assert ("1 : 0" in page) == (shown == "½ : ½")


def test_a_game_with_a_guest_is_not_taken_for_a_contests(db):
    contest = started("round-robin", ["Ann", "Bob"])
    beats(contest, "Ann", "Bob")
    assert seated_match(league.result(contest.category, "Ann", "Bob"))
    assert not seated_match(league.result(contest.category, ["Ann", None], ["Bob", None]))


def test_correcting_a_point_gives_no_win_to_whoever_retired(boss, admin_user, chess):
    duel(boss, outcome="second", status="forfeit", sets="11-9 11-5")
    match = Match.objects.get()
    send(boss, page_of(match), sets="11-9 11-6")
    assert stored() == [("Ann", 2, 2), ("Bob", 1, 0)]
    assert Bot(admin_user).send("PATCH", f"/{match.pk}", {"sets": "11-9 11-7"}).status_code == 200
    assert stored() == [("Ann", 2, 2), ("Bob", 1, 0)]


def test_first_sets_from_the_api_overturn_no_winner(admin_user, chess):
    match = league.play(chess, "Ann", "Bob", places=[2, 1])
    assert Bot(admin_user).send("PATCH", f"/{match.pk}", {"sets": "11-9 11-7"}).status_code == 422


def test_guests_keep_the_first_move_when_the_api_lists_them_last(admin_user, chess):
    match = league.play(chess, None, "Ann", first_side=1)
    sides = [{"players": ["Ann"], "place": 1}, {"guests": 1, "place": 2}]
    assert Bot(admin_user).send("PATCH", f"/{match.pk}", {"sides": sides}).json()["first_side"] == 2


def test_teams_too_large_for_the_form_keep_their_sets(boss, chess):
    match = league.play(
        chess, ["Ann", *[None] * 300], "Bob", scores=[1, 0], sets=read_sets("7-6(2)")
    )
    assert "correction is saved" in said(send(boss, page_of(match), title="Final"))
    assert Match.objects.get().sets == "7-6(2)"


def test_a_stale_form_or_version_overwrites_neither_sets_nor_guests(boss, admin_user, chess):
    duel(boss, sets="11-9 11-5")
    match, bot = Match.objects.get(), Bot(admin_user)
    sides = [{"players": ["Ann"], "guests": 1, "place": 1}, {"players": ["Bob"], "place": 2}]
    for change in ({"sets": "11-9 11-6"}, {"sides": sides}):
        form = values(boss.get(page_of(match)))
        old = bot.send("PATCH", f"/{match.pk}", {}).json()["version"]
        new = bot.send("PATCH", f"/{match.pk}", change).json()["version"]
        assert bot.send("PATCH", f"/{match.pk}", {"version": old}).status_code == 409
        boss.post(page_of(match), form | {"title": "Stale"})
        assert bot.send("PATCH", f"/{match.pk}", {}).json()["version"] == new


def test_beating_only_guests_is_no_best_win(client, chess):
    league.play(chess, "Bob", "Ann")
    league.play(chess, "Ann", None, None)
    assert "Best wins" not in said(client.get("/players/ann/"))
    league.play(chess, "Ann", "Bob", None)
    assert "Best wins" in said(client.get("/players/ann/"))


@pytest.mark.django_db(transaction=True)
def test_both_survive_a_merge_anonymising_the_trail_and_a_backup(boss, chess, tmp_path):
    sets = read_sets("11-9 11-5")
    match = league.play(chess, ["Ann", None], [None, None], scores=[2, 0], sets=sets)
    league.play(chess, None, "Bob")
    ann, bob, pk, was = league.player("Ann"), league.player("Bob"), match.pk, result_of(match)
    preview = said(act(boss, "merge_selected", [ann, bob], "/admin/contests/player/"))
    merge = merge_players(duplicate=bob, survivor=ann)
    assert str(round(league.ratings(chess)["Ann"])) in preview
    undo_merge(merge)
    anonymise(ann)
    match.delete()
    restore_match(Revision.objects.get(action="deleted"))
    league.command("backup", tmp_path / "site.zip")
    league.command("restore", tmp_path / "site.zip", "--overwrite")
    assert result_of(Match.objects.get(pk=pk)) == was
    league.assert_exact()


@pytest.mark.browser
def test_sets_on_the_round_sheet_reach_the_bracket(open_page, admin_user):
    contest = started("knockout", ["Ann", "Bob", "Cat", "Dan"])
    page = open_page(admin_user)
    page.goto(f"/admin/contests/contest/{contest.pk}/round/")
    one, two = page.locator(".table").all()
    two.get_by_role("radio", name="Cat", exact=True).check()
    expect(two).to_contain_text("Cat won")
    for table in (one, two):
        table.locator("summary").click()
    for table, text in ((one, "9:11, 11:7, 5:11"), (two, "11-1 11-2")):
        table.locator(".sets").fill(text)
        table.locator(".sets").blur()
    expect(one).to_contain_text("Dan won 2–1")
    expect(one.get_by_role("radio", name="Dan", exact=True)).to_be_checked()
    expect(one.locator(".sets")).to_have_value("9-11 11-7 5-11")
    expect(two).to_contain_text("Those of Bob come first")

    page.goto("/contests/open/")
    expect(page.locator("#bracket")).to_contain_text("9–11, 11–7, 5–11")
    assert not scrolls_sideways(page)
    assert serious_axe_findings(page) == []
