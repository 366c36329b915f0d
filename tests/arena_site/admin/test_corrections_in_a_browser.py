import pytest

from contests.models import Player
from tests import league
from tests.browser import scrolls_sideways, serious_axe_findings

pytestmark = pytest.mark.browser


def assert_usable(page):
    page.wait_for_load_state()
    assert not scrolls_sideways(page)
    assert serious_axe_findings(page) == []


def test_an_admin_restores_merges_and_anonymises_on_a_phone(open_page, boss):
    chess = league.category()
    league.play(chess, "Zoë Hart", "Bob", title="Hart v Bob")
    league.play(chess, "Z Hart", "Bob").delete()
    page = open_page(boss.user)

    page.goto("/admin/contests/revision/")
    page.get_by_role("link", name="Deleted").first.click()
    assert_usable(page)
    page.get_by_role("button", name="Restore the deleted match").click()
    page.get_by_text("is restored").wait_for()

    page.goto(f"/admin/contests/player/{league.player('Z Hart').pk}/change/")
    page.get_by_role("link", name="Merge", exact=True).click()
    page.locator(".select2-selection").last.click()
    page.keyboard.type("zoe")
    page.locator(".select2-results__option", has_text="Zoë Hart").click()
    page.get_by_role("button", name="Preview").click()
    assert_usable(page)
    page.get_by_role("button", name="Merge").click()

    page.get_by_role("link", name="Go to the player").click()
    page.get_by_role("link", name="Anonymise").click()
    assert_usable(page)
    assert page.get_by_label("Hart v Bob").is_checked()
    page.get_by_role("button", name="Anonymise for good").click()
    page.get_by_text("The player is now Anonymous").wait_for()
    assert league.standing(chess, Player.objects.exclude(name="Bob").get().name).matches == 2
