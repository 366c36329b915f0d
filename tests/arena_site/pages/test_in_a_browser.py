import re

import pytest
from playwright.sync_api import expect

from contests.models import Player
from contests.transactions import writing
from tests.arena_site.pages.visiting import bring, change_rules, crowd
from tests.browser import DESKTOP, scrolls_sideways, serious_axe_findings
from tests.league import category, day, play

pytestmark = pytest.mark.browser
LONG_NAME = "Wolfeschlegelsteinhausenbergerdorff" * 3


@pytest.fixture
def chess(db):
    with writing():
        chess = category(preset="glicko2", provisional=3)
        change_rules(chess, inactive_days=100_000)
        crowd(chess, range(1200, 1975, 15))
        bring(chess, LONG_NAME, 2100)
        for number in range(6):
            play(chess, *["Zoë", "Bob"][:: 1 if number % 3 else -1], played=day(20 * number))
        play(chess, ["Zoë", LONG_NAME], ["New", "P001"], played=day(101), scores=[10, 7])
    return chess


def names(page):
    return page.locator(".board .name")


def test_an_admin_enters_a_result_and_a_visitor_follows_it(open_page, chess, admin_user):
    visitor, admin = open_page(viewport=DESKTOP), open_page(admin_user)
    visitor.clock.install()
    visitor.goto("/categories/chess/")
    visitor.get_by_label("Find a player").press_sequentially("zoe")
    expect(names(visitor)).to_have_text(["Zoë"])
    expect(visitor).to_have_url(re.compile(r"\?q=zoe$"))
    expect(visitor.locator("td.played")).to_have_text("7")

    admin.goto("/admin/contests/match/add/")
    for side, name in enumerate(("Zoë", "Bob"), 1):
        admin.get_by_label(f"Side {side}, player 1").press_sequentially(name[:2])
        admin.get_by_role("option", name=name, exact=True).click()
    admin.get_by_role("radio", name="Zoë").check()
    with admin.expect_navigation():
        admin.get_by_role("button", name="Save", exact=True).click()

    # The open board refreshes itself, and keeps the search and the focus.
    visitor.clock.fast_forward(5000)
    expect(visitor.locator("td.played")).to_have_text("8")
    expect(visitor.locator("#latest li").first).to_contain_text("Zoë beat Bob")
    expect(visitor.get_by_label("Find a player")).to_be_focused()

    names(visitor).click()
    points, readout = visitor.locator(".point"), visitor.locator(".readout")
    expect(points).to_have_count(6)
    points.first.hover()
    expect(readout).to_contain_text("Won · 9 Feb 2025")
    points.first.focus()
    visitor.keyboard.press("ArrowRight")
    expect(readout).to_contain_text("Lost · 1 Mar 2025")
    visitor.get_by_role("link", name="Month", exact=True).click()
    expect(points).to_have_count(1)
    points.focus()
    visitor.keyboard.press("Enter")
    expect(visitor.get_by_role("heading", level=1)).to_have_text("Zoë beat Bob")

    visitor.go_back()
    expect(visitor.get_by_role("heading", level=1)).to_have_text("Zoë")
    expect(points).to_have_count(1)
    visitor.go_back()
    expect(names(visitor)).to_have_text(["Zoë"])
    expect(visitor.get_by_label("Find a player")).to_have_value("zoe")
    visitor.get_by_label("Find a player").clear()
    visitor.get_by_role("link", name="Next page").click()
    expect(visitor.locator("td.rank").first).to_have_text("51")
    visitor.go_back()
    expect(names(visitor)).to_have_count(50)


def test_a_home_page_opened_before_the_first_category_comes_to_life(open_page, db):
    page = open_page()
    page.clock.install()
    page.goto("/")
    chess = category()
    for loser in "Bob", "Cat":
        play(chess, "Ann", loser)
        page.clock.run_for(5100)
        expect(page.locator("#latest li").first).to_contain_text(f"Ann beat {loser}")
        expect(names(page).filter(has_text=loser)).to_be_visible()
        page.clock.run_for(100)
    page.get_by_label("Find a player").fill("bob")
    expect(names(page)).to_have_text(["Bob"])


def test_an_open_board_whose_page_empties_moves_to_the_last(open_page, chess):
    page = open_page()
    page.clock.install()
    page.goto("/?page=2")
    Player.objects.filter(name__startswith="P00").update(barred=True)
    page.clock.fast_forward(5000)
    expect(page.locator("td.rank").first).to_have_text("1")
    expect(page).to_have_url("/")


def test_a_search_typed_offline_says_so_and_is_answered_later(open_page, chess):
    page = open_page()
    page.goto("/")
    page.context.set_offline(True)
    page.get_by_label("Find a player").fill("zoe")
    expect(page.get_by_text("cannot be reached")).to_be_visible()
    page.context.set_offline(False)
    expect(names(page)).to_have_text(["Zoë"])
    expect(page.get_by_text("cannot be reached")).to_be_hidden()
    page.problems[:] = [p for p in page.problems if not re.search("DISCONNECTED|htmx:", p)]


def test_a_date_reaches_the_results_beside_the_board_and_the_other_tabs(open_page, chess):
    page = open_page()
    page.goto("/")
    page.get_by_text("Filters").click()
    page.get_by_label("As of").fill("2025-01-25")
    expect(page.locator("#latest li").first).to_contain_text("20 Jan 2025")
    expect(page.get_by_text("as it stood")).to_be_visible()
    page.locator(".tabs").get_by_role("link", name="Chess").click()
    expect(page).to_have_url("/categories/chess/?date=2025-01-25")


def test_a_tap_shows_a_points_details_and_their_link_opens_the_match(open_page, chess):
    page = open_page(is_mobile=True, has_touch=True)
    page.goto("/players/zoë/")
    page.locator(".point").first.tap()
    expect(page.locator(".readout")).to_contain_text("Won · 9 Feb 2025")
    page.get_by_role("link", name="See the match").tap()
    expect(page).to_have_url(re.compile("/matches/"))


def test_a_click_near_a_point_opens_the_match_in_the_readout(open_page, chess):
    page = open_page(viewport=DESKTOP)
    page.goto("/players/zoë/")
    box = page.locator(".point").nth(1).bounding_box()
    page.mouse.click(box["x"] + 20, box["y"] + 20)
    expect(page.locator("main")).to_contain_text("1 Mar 2025, 12:00")


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_every_page_fits_a_phone_and_passes_axe(open_page, chess, scheme):
    page = open_page(color_scheme=scheme)
    addresses = ["/?q=e", "/categories/chess/?page=2&date=2025-06-01", "/categories/chess/rules/"]
    addresses += ["/rules/"]
    addresses += ["/players/zoë/", "/players/new/", f"/compare/?a=zoë&b={LONG_NAME}"]
    for address in [*addresses, chess.matches.latest("pk").get_absolute_url(), "/?page=9"]:
        page.goto(address)
        assert page.locator("h1").count() == 1, address
        assert not scrolls_sideways(page), address
        assert serious_axe_findings(page) == [], address
    assert "404" in page.problems.pop()


def test_a_chosen_theme_is_remembered(open_page, chess):
    page = open_page(color_scheme="light")
    page.goto("/")
    page.get_by_role("button", name="Switch between light and dark").click()
    page.goto("/compare/")
    expect(page.locator("html")).to_have_css("color-scheme", "dark")


def test_a_name_keeps_to_one_line_at_any_width_and_filters_are_folded(open_page, db):
    bring(category(preset="glicko2"), "Uma Venkataraman", 1872)
    Player.objects.update(country="IN", organisation="Weir Street Library and Reading Rooms")
    page = open_page()
    page.goto("/categories/chess/")
    for width in (360, 660, 960, 1024, 1100, 1400):
        page.set_viewport_size({"width": width, "height": 800})
        assert page.locator(".board .person").bounding_box()["height"] < 32, width
    expect(page.get_by_label("Country")).to_be_hidden()
    page.goto("/categories/chess/?country=IN")
    expect(page.get_by_label("Country")).to_be_visible()


def test_everything_works_without_javascript(open_page, chess):
    page = open_page(java_script_enabled=False)
    page.goto("/")
    page.get_by_role("link", name="Next page").click()
    page.get_by_label("Find a player").fill("zoe")
    page.get_by_text("Filters").click()
    page.get_by_label("As of").fill("2025-03-01")
    page.get_by_role("button", name="Show").click()
    expect(page.locator("td.played")).to_have_text("4")
    names(page).click()
    page.get_by_role("link", name="Month", exact=True).click()
    expect(page.locator(".point")).to_have_count(3)
    page.locator(".point").first.click()
    page.get_by_role("link", name="Compare these players").click()
    page.get_by_label("Opponent").fill("p001")
    page.get_by_role("button", name="Compare").click()
    expect(page.get_by_text("Zoë won")).to_be_visible()
    page.goto("/api/v1/docs")
    assert "GET /api/v1/board" in page.locator("main").inner_text()


def test_the_api_docs_work_under_the_policy_with_no_other_host(open_page, chess):
    page = open_page()
    page.goto("/api/v1/docs")
    page.get_by_text("List Categories").wait_for()
    assert not scrolls_sideways(page)
    assert serious_axe_findings(page) == []
    page.get_by_text("List Categories").click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text('"slug": "chess"')
