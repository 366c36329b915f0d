import pytest

from tests.arena_site.admin.test_organiser import url
from tests.arena_site.admin.test_organiser_in_a_browser import assert_usable, press
from tests.contests.running.hall import column, started

pytestmark = pytest.mark.browser


def test_tapping_names_gives_them_their_places(open_page, admin_user):
    contest = started("series", ["Ada", "Bashir", "Carmen", "Dmitri", "Eilidh"], kill_points=1)
    page = open_page(admin_user)
    page.goto(url(contest, "games"))
    page.locator("summary", has_text="Scoring").click()
    with page.expect_navigation():
        page.get_by_role("button", name="Battle royale").click()
    for name in ("Ada", "Bashir", "Ada", "Carmen"):  # the second tap on Ada takes hers away
        page.get_by_text(name, exact=True).click()
    page.get_by_label("Place of Dmitri").fill("2")
    page.get_by_text("Ada", exact=True).click()
    page.get_by_label("Kills of Ada").fill("3")
    assert_usable(page)
    press(page, "Save game 1")
    assert column("points") == {"Carmen": 10, "Ada": 7, "Bashir": 5.5, "Dmitri": 5.5}
    page.goto(contest.get_absolute_url())
    assert_usable(page)
