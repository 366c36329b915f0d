"""The organiser's pages for sign-up, seeding and substitutes."""

import pytest

from contests.models import Contest, Match, Player
from contests.running import lifecycle
from ratings.queries.contest_ratings import seeding_ratings
from tests.arena_site.admin.pages import said
from tests.arena_site.posts.test_every_form import Page
from tests.contests.running.hall import beats, draft, entrant, now_is, player_ids, teams, who_played
from tests.league import category, play

pytestmark = pytest.mark.django_db


def act(boss, contest, page, action, query="", **data):
    address = f"/admin/contests/contest/{contest.pk}/{page}/{query}"
    return said(boss.post(address, {"action": action, **data}, follow=True))


def typed(contest, box, **values):
    data = {f"{box}-{entrant(contest, name).pk}": value for name, value in values.items()}
    return data | {"entrant": [entrant(contest, name).pk for name in values]}


def seeds(boss, contest, **data):
    act(boss, contest, "entrants", "start", format="swiss", **data)
    return "".join(map(str, now_is(contest).entrants.values()))


def test_seeding_by_hand(boss):
    contest = draft("ABCDE")
    assert "A: " in act(boss, contest, "seeding", "save", **typed(contest, "position", A="0"))
    act(boss, contest, "seeding", "save", **typed(contest, "position", A="4", E="1"))
    lifecycle.enter_players(contest, [Player.objects.create(name="F")])
    assert seeds(boss, contest) == "EBCADF"
    assert "fixed" in act(boss, contest, "seeding", "save", **typed(contest, "position", A="1"))


def test_a_typed_outside_rating_comes_before_fides_and_the_unrated_come_last(boss):
    contest = draft("ABCD")
    for name, rating in {"B": 2400, "C": 2000}.items():
        Player.objects.filter(name=name).update(fide_rating=rating)
    act(boss, contest, "seeding", "save", **typed(contest, "rating", B="1800", D="1900"))
    assert seeds(boss, contest) == "CDBA"


def test_seeding_at_random(boss):
    names = "ABCDEFGHIJKLMNOP"
    drawn = seeds(boss, draft(names), seeding="random")
    assert drawn != names
    assert sorted(drawn) == list(names)


def test_no_seed_depends_on_a_provisional_players_results(boss):
    chess = category(provisional=2)
    for winner, loser in ("DA", "DA", "CB"):
        play(chess, winner, loser)
    contest = draft("ABCD")
    assert [seeding_ratings(contest)[pk] for pk in player_ids("B C")] == [1500, 1500]
    page = boss.get(f"/admin/contests/contest/{contest.pk}/entrants/")
    assert "2 players are new or provisional" in page.text
    assert seeds(boss, contest) == "DBCA"


def test_the_settings_give_a_draft_its_page(boss, client):
    contest = draft("AB")
    address = f"/admin/contests/contest/{contest.pk}/change/"
    form = boss.get(address).context["adminform"].form
    data = {box.name: box.value() for box in form if isinstance(box.value(), str | int | float)}
    data |= {"sign_up": "open", "planned_start": "2031-03-01T19:00", "cap": 16}
    assert "after the planned" in said(boss.post(address, data | {"entries_close": "2031-03-02"}))
    boss.post(address, data)
    assert "1 Mar 2031 Saturday, 19:00" in said(client.get("/contests/open/"))
    assert Contest.objects.get().cap == 16


def test_the_round_sheet_leads_to_a_substitute_for_that_table(boss, client):
    contest = teams("round-robin")
    query = f"?entrant={entrant(contest, 'A1').pk}&round=1"
    sheet = boss.get(f"/admin/contests/contest/{contest.pk}/round/")
    assert f"/team/{query}".replace("&", "&amp;") in sheet.text
    assert "Check the spelling" in act(boss, contest, "team", "add", query, names="Zed")
    act(boss, contest, "team", "add", query, names="Zed", agreed="Zed")
    assert "Choose 2" in act(
        boss, contest, "team", "choose", query, players=player_ids("A1 A2 Zed")
    )
    assert "now: A1, Zed" in act(
        boss, contest, "team", "choose", query, players=player_ids("A1 Zed")
    )
    stale = act(boss, contest, "team", "choose", query, players=player_ids("A1 A2"), version="old")
    assert "nothing was done" in stale
    beats(contest, "A", "D")
    assert who_played() == ["A1 D1 D2 Zed"]
    assert "Substitutes: A3 , Zed" in said(client.get("/contests/open/?view=standings"))


def test_the_match_form_takes_a_substitute(boss):
    contest = teams("knockout")
    beats(contest, "A", "D")
    address = f"/admin/contests/match/{Match.objects.get().pk}/change/"
    (form,) = (
        each for each in Page(address, boss.get(address)).forms if "side1_player2" in each.values
    )
    boss.post(address, form.values | {"side1_player2": "A3"})
    assert who_played() == ["A1 A3 D1 D2"]
    assert now_is(contest).wins
