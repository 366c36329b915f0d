"""Double elimination and groups through the admin, the API and the public pages."""

import pytest

from contests.models import Match, Revision
from contests.transactions import writing
from tests.arena_site.admin import pages
from tests.arena_site.admin.pages import LIST, page_of, said, send
from tests.arena_site.admin.test_knockout_matches import answer, match_of
from tests.arena_site.admin.test_organiser import act, url
from tests.arena_site.api.bots import Bot
from tests.contests.running.hall import beats, draft, entrant, now_is, pairs, started, table_of
from tests.contests.running.test_brackets import DOUBLE, GROUPS, play_rounds
from tests.league import assert_exact

pytestmark = pytest.mark.django_db

REVISIONS = "/admin/contests/revision/"


@pytest.fixture
def cup():
    """One group, in which C's win over B was put right before A beat B in the final."""
    contest = started(GROUPS, "ABC")
    beats(contest, "C", "B")
    beats(contest, "B", "C")
    with writing():
        beats(contest, "A", "B")
        beats(contest, "A", "C")
        play_rounds(contest)
    return contest


def latest(match):
    return Revision.objects.filter(match_id=match.pk).latest("pk")


CHANGES = {
    "flip": lambda client, match: send(client, page_of(match), outcome="second"),
    "delete": lambda client, match: client.post(f"{LIST}{match.pk}/delete/", {"post": "yes"}),
    "restore": lambda client, match: client.post(f"{REVISIONS}{latest(match).pk}/change/"),
    "restore many": lambda client, match: client.post(
        REVISIONS, {"action": "restore_selected", "_selected_action": latest(match).pk}
    ),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_group_correction_asks_and_can_leave_the_knockout_as_drawn(admin_client, cup, change):
    revisions = Revision.objects.count()
    question = CHANGES[change](admin_client, match_of(cup, "B", "C"))
    assert "The knockout has begun" in said(question)
    assert "Already played: A against B (Final)" in said(question)
    assert Revision.objects.count() == revisions
    answer(admin_client, question, "keep-draw")
    assert Revision.objects.count() == revisions + 1
    assert (pairs(cup, 4), now_is(cup).strays) == ([("A", "B")], [])
    assert now_is(cup).groups[0].by_hand
    assert_exact()


def test_the_sheet_asks_and_can_hand_the_final_over(admin_client, cup):
    table = table_of(cup, "B", "C")
    form = pages.values(admin_client.get(url(cup, "round"), {"round": table.round}), "sheet")
    form["result-1"] = "first" if str(table.first) == "C" else "second"
    assert "place 2: C instead of B" in admin_client.post(url(cup, "round"), form).text
    admin_client.post(url(cup, "round"), form | {"answer": "hand-over 1"})
    assert (pairs(cup, 4), now_is(cup).unplayed) == ([("A", "C")], [])
    assert_exact()


def test_a_void_in_a_group_asks_in_the_admin_and_is_refused_by_the_api(admin_client, admin_user):
    cup = started(GROUPS, "BAC")  # B is the better seed, so level points put B first
    play_rounds(cup)
    match = match_of(cup, "A", "B")
    assert "The knockout has begun" in said(pages.act(admin_client, "void", [match]))
    refusal = Bot(admin_user).send("POST", f"/{match.pk}/void")
    assert "Group A, place 1: B instead of A" in refusal.text
    assert not Match.objects.filter(status="void")


def test_the_organiser_rules_on_a_group_and_is_asked_about_the_final(admin_client, cup):
    ids = [entrant(cup, name).pk for name in "ACB"]
    form = {"group": "A", "entrant": ids} | {f"place-{pk}": n for n, pk in enumerate(ids, 1)}
    level = form | {f"place-{ids[0]}": 2}
    assert "a different place" in act(admin_client, cup, "groups", "order", **level).text
    assert "nothing was done" in act(admin_client, cup, "groups", "order", version="x", **form).text
    assert "Already played" in act(admin_client, cup, "groups", "order", **form).text
    assert pairs(cup, 4) == [("A", "B")]
    act(admin_client, cup, "groups", "order", remedy="void", **form)
    assert [str(table.second) for table in now_is(cup).unplayed] == ["C"]
    assert "organiser has set" in admin_client.get("/contests/open/?view=groups").text


def test_the_public_bracket_has_sections_table_numbers_and_a_search(client):
    contest = started(DOUBLE, ["Ann", "Bob", "Cat", "Dan", "Eve"])
    play_rounds(contest, 1)
    page = said(client.get("/contests/open/"))
    assert "Ready to play Table 2" in page
    for text in ("Winners’ bracket", "Losers’ bracket", "Loser of table 3", "If needed"):
        assert text in page
    assert client.get("/contests/open/?q=eve").text.count('<div class="slot') == 2
    assert "Table 8 Grand final" in said(client.get("/contests/open/?q=8"))


def test_next_round_leads_to_one_with_an_open_table(admin_client):
    contest = started(DOUBLE, "ABCD")
    play_rounds(contest, 1)
    form = pages.values(admin_client.get(url(contest, "round"), {"round": 3}), "sheet")
    saved = admin_client.post(url(contest, "round"), form | {"result-4": "first", "then": "next"})
    assert saved.url.endswith("?round=2")


@pytest.mark.parametrize(
    ("format_", "where"),
    [(DOUBLE, "Winners’ round 1 · table 1"), (GROUPS, "Group A, round 1 · table 1")],
)
def test_a_players_own_page_calls_them_to_their_table(member, format_, where):
    started(format_, "ABCD")
    assert where in said(member("A").get("/me/"))


def test_groups_and_games_are_chosen_beside_start(admin_client):
    contest = draft("ABCDEF", rounds=7)
    typed = {f"{GROUPS}-groups": 3, f"{GROUPS}-best_of": 3, "knockout-best_of": 5, "format": GROUPS}
    for qualifiers, message in ((3, "More would go through"), (0, "Go through from each group: ")):
        typed[f"{GROUPS}-qualifiers"] = qualifiers
        page = act(admin_client, contest, "entrants", "start", **typed).text
        assert message in page
        assert f'name="{GROUPS}-groups" value="3"' in page
    act(admin_client, contest, "entrants", "start", **typed | {f"{GROUPS}-qualifiers": 1})
    tournament = now_is(contest)
    assert (len(tournament.groups), len(tournament.slots), tournament.best_of((1, 1))) == (3, 2, 3)
    settings = admin_client.get(url(contest, "change")).text
    assert 'name="qualifiers"' in settings
    assert 'name="rounds"' not in settings
