import pytest
from playwright.sync_api import expect

from contests.models import Category, Match, Player, Site
from tests import league
from tests.arena_site.admin.pages import ADD, LIST, page_of, stored
from tests.browser import scrolls_sideways, serious_axe_findings

pytestmark = pytest.mark.browser
PHONE = {"is_mobile": True, "has_touch": True}


def press(page, name):
    with page.expect_navigation():
        page.get_by_role("button", name=name, exact=True).click()


def pick(page, typed, option):
    page.keyboard.type(typed)
    page.get_by_role("option", name=option, exact=True).tap()


def test_from_an_empty_site_to_a_corrected_duel_on_a_phone(open_page, boss):
    Site.objects.update(is_set_up=True)
    page = open_page(boss.user, **PHONE)
    page.goto("/admin/")
    page.get_by_role("link", name="Create a category").tap()
    page.get_by_label("Name").fill("Darts")
    page.get_by_label("Elo: the classic").check()
    press(page, "Save")

    page.get_by_role("link", name="Enter a result").tap()
    page.get_by_label("Side 1, player 1").tap()
    pick(page, "Zoë", "Add “Zoë” as a new player")
    pick(page, "Bob", "Add “Bob” as a new player")
    page.get_by_role("radio", name="Zoë").check()
    press(page, "Save")
    expect(page.get_by_role("status")).to_contain_text("1500 → 1520")

    page.get_by_label("Side 1, player 1").tap()
    pick(page, "zoe", "Zoë")
    pick(page, "b", "Bob")
    page.get_by_role("radio", name="Draw").check()
    expect(page.get_by_role("button", name="Save")).to_be_in_viewport()
    press(page, "Save")

    page.get_by_role("link", name="Correct it").tap()
    page.get_by_role("radio", name="Bob").check()
    press(page, "Save")
    expect(page.locator(".messagelist")).to_contain_text("0 later matches, and for 2 players")
    assert stored(Match.objects.latest("pk")) == [("Zoë", 2, None), ("Bob", 1, None)]
    assert Player.objects.count() == 2


def test_the_keyboard_alone_enters_a_duel_and_never_adds_a_typo(open_page, boss, chess):
    page = open_page(boss.user)
    page.goto(ADD)
    page.keyboard.type("an")
    expect(page.get_by_role("option", name="Ann", exact=True)).to_be_visible()
    page.keyboard.press("Enter")
    page.keyboard.type("Xyz")
    expect(page.get_by_role("option", name="new player")).to_be_visible()
    page.keyboard.press("Enter")
    expect(page.locator("[name=side2_player1_pick]")).to_have_value("")

    page.get_by_label("Side 2, player 1").fill("Bob")
    page.get_by_label("Score of side 1").fill("0.25")
    page.get_by_label("Score of side 2").fill("11")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    assert stored() == [("Ann", 2, 0.25), ("Bob", 1, 11)]


def test_a_free_for_all_with_a_newcomer_then_a_void_without_javascript(open_page, boss, chess):
    page = open_page(boss.user, java_script_enabled=False)
    page.goto(ADD)
    page.get_by_label("Side 1, player 1").fill("ann")
    press(page, "Free-for-all")
    page.get_by_label("Side 2, player 1").fill("Bobb")
    page.get_by_label("Side 3, player 1").fill("Eve")
    page.get_by_label("They finished in the order listed").check()
    press(page, "Save")
    page.get_by_role("radio", name="Bob", exact=True).check()
    page.get_by_role("radio", name="Add “Eve” as a new player").check()
    press(page, "Save")
    assert stored() == [("Ann", 1, None), ("Bob", 2, None), ("Eve", 3, None)]

    page.get_by_role("link", name="Correct it").click()
    press(page, "Void")
    assert league.ratings(chess) == {}


def test_matches_are_found_and_moved_from_the_list(open_page, scorekeeper, chess):
    go = league.category("go")
    league.play(chess, "Ann", "Bob")
    league.play(chess, "Cat", "Dan")
    page = open_page(scorekeeper.user, **PHONE)
    page.goto(LIST)
    page.get_by_role("searchbox").fill("cat")
    press(page, "Search")
    page.locator("#action-toggle").check()
    page.get_by_label("Action:").select_option("move")
    press(page, "Go")
    page.get_by_label("Move to").select_option(label="Go")
    press(page, "Move 1 match")
    assert league.ratings(go) == {"Cat": 1520, "Dan": 1480}


def test_a_category_shows_only_the_chosen_systems_parameters(open_page, boss, chess):
    page = open_page(boss.user, java_script_enabled=False)
    page.goto(f"/admin/contests/category/{chess.pk}/change/")
    expect(page.get_by_label("K when new")).to_be_visible()
    expect(page.get_by_label("Tau")).to_be_hidden()
    page.locator("#id_rules-0-system").select_option("glicko2")
    expect(page.get_by_label("K when new")).to_be_hidden()
    page.get_by_label("Tau").fill("0.3")
    press(page, "Save")
    assert Category.objects.get().ledger.rules.tau == 0.3


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_pages_fit_a_phone_and_pass_axe(open_page, boss, chess, scheme):
    match = league.play(chess, "W" * 200, "ليلى", "Ann", scores=[3, 2, 1])
    category = f"/admin/contests/category/{chess.pk}"
    page = open_page(boss.user, color_scheme=scheme)
    for url in [
        "/admin/", f"{ADD}?saved={match.pk}", LIST, page_of(match),
        "/admin/contests/category/add/", f"{category}/change/", f"{category}/ratings/",
    ]:  # fmt: skip
        page.goto(url)
        assert (url, scrolls_sideways(page), serious_axe_findings(page)) == (url, False, [])


def test_back_brings_no_folded_date_or_status_to_the_next_match(open_page, boss, chess):
    page = open_page(boss.user)
    page.goto(ADD)
    page.get_by_label("Side 1, player 1").fill("Ann")
    page.get_by_label("Side 2, player 1").fill("Bob")
    page.get_by_role("radio", name="Draw").check()
    page.get_by_text("Date, status and more").click()
    page.get_by_label("Date").fill("2025-10-01")
    page.get_by_label("Status").select_option("forfeit")
    press(page, "Save")
    page.go_back()
    expect(page.get_by_label("Date")).to_have_value("")
    expect(page.get_by_label("Status")).to_have_value("played")

    page.get_by_label("Side 1, player 1").fill("Bobb")
    expect(page.get_by_role("option", name="Bob", exact=True)).to_be_visible()
    page.keyboard.press("Enter")
    expect(page.get_by_label("Side 1, player 1")).to_have_value("Bobb")
