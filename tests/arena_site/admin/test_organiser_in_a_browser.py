import errno
import re

import pytest
from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from contests.models import Match
from tests.browser import scrolls_sideways, serious_axe_findings
from tests.contests.running.hall import beats, column, play_round, started
from tests.league import assert_exact, category

pytestmark = pytest.mark.browser

NAMES = ["Ada", "Bashir", "Carmen", "Dmitri", "Eilidh", "Farida", "Gustavo", "Hana"]


def press(page, name):
    with page.expect_navigation():
        page.get_by_role("button", name=name, exact=True).click()


def assert_usable(page):
    assert not scrolls_sideways(page)
    assert serious_axe_findings(page) == []


def create(page, names):
    category()
    page.goto("/admin/contests/contest/add/")
    page.get_by_label("Name").fill("Open")
    page.get_by_label("Category:").select_option(label="Chess")
    press(page, "Save")
    page.get_by_label("Names, one on each line").fill("\n".join(names))
    press(page, "Add")
    press(page, "Add them as new players")


def tap_winners(page):
    """Whoever comes first in the alphabet wins."""
    for table in page.locator(".table").all():
        winner = min(table.locator(".sides bdi").all_text_contents())
        table.get_by_role("radio", name=winner, exact=True).check()


def standings_of(page):
    return [name.strip() for name in page.locator("tbody .who").all_text_contents()]


def test_an_eight_player_swiss_from_creation_to_final_standings(open_page, admin_user):
    page, phone = open_page(admin_user), open_page()
    create(page, NAMES)
    expect(
        page.get_by_role("radio", name=re.compile("Swiss.*3 rounds, 12 matches"))
    ).to_be_checked()
    assert_usable(page)
    press(page, "Start")

    phone.clock.install()
    phone.goto("/contests/open/")
    expect(phone.get_by_text("Round 1 of 3")).to_be_visible()
    tap_winners(page)
    expect(page.locator("#steps")).to_contain_text("4 of 4")
    assert_usable(page)
    press(page, "Pair round 2")
    phone.clock.run_for(6000)
    expect(phone.get_by_text("Round 2 of 3")).to_be_visible()
    assert_usable(phone)

    for step in ("Pair round 3", "Finish"):
        tap_winners(page)
        press(page, step)
    expect(page.get_by_role("heading", name="Final standings")).to_be_visible()
    assert (standings_of(page)[0], standings_of(page)[-1]) == ("Ada", "Hana")
    for view in ("", "crosstable"):
        phone.goto(f"/contests/open/?view={view}")
        assert standings_of(phone) == standings_of(page)
        assert_usable(phone)
    assert Match.objects.count() == 12
    assert_exact()


@pytest.mark.parametrize("scripts", [True, False])
def test_a_six_player_knockout_from_creation_to_final_standings(open_page, admin_user, scripts):
    page = open_page(admin_user, java_script_enabled=scripts)
    create(page, NAMES[:6])
    page.get_by_role("radio", name="Knockout 3 rounds").check()
    page.get_by_label("With a third-place match").first.check()
    press(page, "Start")
    for step in ("Next round", "Next round", "Finish"):
        tap_winners(page)
        press(page, step)
    assert standings_of(page) == NAMES[:6]
    assert list(column("rank").values()) == [1, 2, 3, 4, 5, 5]

    page.get_by_role("link", name="Public page").click()
    expect(page.locator(".slot")).to_have_count(8)
    if scripts:
        assert_usable(page)


def test_a_flipped_semi_final_asks_about_the_final(open_page, admin_user):
    contest = started("knockout", "ABCD")
    play_round(contest)
    beats(contest, "A", "B")
    page = open_page(admin_user)
    page.goto(f"/admin/contests/contest/{contest.pk}/round/?round=1")
    page.get_by_role("radio", name="D", exact=True).check()
    expect(page.get_by_text("A against B (Final)")).to_be_visible()
    assert column("rank")["A"] == 1
    press(page, "The right people played: move the results to them")
    assert column("rank")["D"] == 1


def no_room(*args):
    raise OSError(errno.ENOSPC, "No space left on device")


def test_scores_choose_the_winner_and_an_outage_loses_nothing(open_page, admin_user, monkeypatch):
    contest = started("swiss", "AB")
    page = open_page(admin_user)
    page.clock.install()
    page.goto(f"/admin/contests/contest/{contest.pk}/round/")
    page.get_by_text("Score, no-show, clear").click()
    page.get_by_label("Score of A").fill("7")
    page.get_by_label("Score of B").fill("11")
    page.get_by_label("Score of B").blur()
    expect(page.get_by_text("B won")).to_be_visible()

    page.context.set_offline(True)
    page.get_by_role("radio", name="Draw").check()
    expect(page.get_by_text("may not have been saved")).to_be_visible()
    with monkeypatch.context() as outage:
        outage.setattr("arena_site.server.middleware.answer_once", no_room)
        page.context.set_offline(False)
        page.clock.run_for(5000)
        expect(page.get_by_text("Nothing was saved. The server's disk is full.")).to_be_visible()
    page.clock.run_for(5000)
    expect(page.get_by_text("Drawn")).to_be_visible()
    assert column("points") == {"A": 0.5, "B": 0.5}

    for name, score, outcome in [
        ("A", "2", None),
        ("B", "1", "A won 2–1"),
        ("B", "2", "Drawn 2–2"),
    ]:
        page.get_by_label(f"Score of {name}").fill(score)
        page.get_by_label(f"Score of {name}").blur()
        if outcome:
            expect(page.get_by_text(outcome)).to_be_visible()
    page.problems.clear()  # the browser's own report of the failed request


def test_start_does_not_leave_out_a_name_that_was_typed_but_not_added(open_page, admin_user):
    page = open_page(admin_user)
    create(page, NAMES[:3])
    page.get_by_label("Names, one on each line").fill("Hana")
    press(page, "Start")
    expect(page.get_by_text("Not started yet")).to_be_visible()
    press(page, "Add them as new players")
    press(page, "Start")
    expect(page.locator(".table")).to_have_count(2)


def open_sheet(open_page, user, contest, page_name="round"):
    page = open_page(user)
    page.clock.install()
    page.goto(f"/admin/contests/contest/{contest.pk}/{page_name}/")
    return page


def radio(page, name):
    return page.get_by_role("radio", name=name, exact=True)


def test_two_phones_see_each_other_and_a_clash_is_put_to_the_later_one(open_page, admin_user):
    contest = started("swiss", "ABCD")
    page = open_sheet(open_page, admin_user, contest)
    page.route(
        "**/round/*", lambda r: r.continue_() if r.request.post_data else r.fulfill(status=204)
    )
    beats(contest, "A", "C", scores=(3, 1))
    radio(page, "C").check()
    expect(page.get_by_text("Someone else has entered: A won 3–1")).to_be_visible()
    assert_usable(page)
    page.unroute("**/round/*")

    beats(contest, "D", "B")
    page.clock.run_for(5000)
    expect(radio(page, "D")).to_be_checked()
    radio(page, "B").check()
    expect(page.get_by_text("B won")).to_be_visible()
    assert column("points") == {"A": 1, "B": 1, "C": 0, "D": 0}
    press(page, "Replace it with mine")
    assert column("points") == {"A": 0, "B": 1, "C": 1, "D": 0}


def test_a_tap_after_a_lost_reply_is_what_is_stored(open_page, admin_user):
    contest = started("swiss", "AB")
    play_round(contest)
    page = open_sheet(open_page, admin_user, contest)
    page.route("**/round/*", lambda route: (route.fetch(), route.abort()))
    radio(page, "B").check()
    expect(page.get_by_text("Check the connection")).to_be_visible()
    assert column("points") == {"A": 0, "B": 1}
    page.unroute("**/round/*")
    radio(page, "A").check()
    expect(page.get_by_text("A won")).to_be_visible()
    assert column("points") == {"A": 1, "B": 0}
    page.problems.clear()  # the browser's own report of the failed request


def test_an_expired_login_says_so_and_loses_nothing(open_page, admin_user):
    page = open_sheet(open_page, admin_user, started("swiss", "AB"))
    Session.objects.all().delete()
    radio(page, "B").check()
    expect(page.get_by_text("Your login has expired")).to_be_visible()
    assert_usable(page)
    with page.expect_popup() as opened:
        page.get_by_role("link", name="Log in, in a new tab").click()
    opened.value.get_by_label("Username").fill(admin_user.username)
    opened.value.get_by_label("Password").fill("password")
    press(opened.value, "Log in")
    page.clock.run_for(5000)
    expect(page.get_by_text("B won")).to_be_visible()


def test_an_open_battle_royale_moves_on_and_keeps_what_is_tapped(open_page, admin_user):
    contest = started("royale", "ABCD")
    page = open_sheet(open_page, admin_user, contest, "royale")
    page.get_by_role("checkbox", name="B").check()
    contest.entrants.filter(members__player__name="A").update(out_in=1)
    page.clock.run_for(5000)
    press(page, "Out in round 2")
    press(page, "Finish and rate")
    expect(page.get_by_text("2 are still in")).to_be_visible()
    press(page, "Finish and rate anyway")
    assert column("rank") == {"C": 1, "D": 1, "B": 3, "A": 4}


def test_a_phone_shows_the_tie_break_that_decided(open_page):
    contest = started("swiss", "ABCD")
    beats(contest, "A", "C", scores=(3, 1))
    beats(contest, "D", "B", scores=(9, 0))
    page = open_page()
    page.goto("/contests/open/?view=standings")
    expect(page.locator("#standings thead abbr:visible")).to_have_text(["Diff"])
    assert standings_of(page) == list("DACB")
