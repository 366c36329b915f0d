import re

import pytest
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
    page.get_by_role("radio", name="Knockout").check()
    page.get_by_label("With a third-place match").check()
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


def test_scores_choose_the_winner_and_a_lost_connection_loses_nothing(open_page, admin_user):
    contest = started("swiss", "AB")
    page = open_page(admin_user)
    page.goto(f"/admin/contests/contest/{contest.pk}/round/")
    page.get_by_text("Score, no-show, clear").click()
    page.get_by_label("Score of A").fill("7")
    page.get_by_label("Score of B").fill("11")
    page.get_by_label("Score of B").blur()
    expect(page.get_by_text("B won")).to_be_visible()

    page.context.set_offline(True)
    page.get_by_role("radio", name="Draw").check()
    expect(page.get_by_text("Not saved.")).to_be_visible()
    page.context.set_offline(False)
    press(page, "Save")
    assert column("points") == {"A": 0.5, "B": 0.5}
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
