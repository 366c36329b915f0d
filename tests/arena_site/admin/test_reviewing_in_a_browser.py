import pytest

from contests.models import User
from ratings.models import CategoryRules
from tests.browser import scrolls_sideways, serious_axe_findings
from tests.league import ratings
from tests.ratings.clubs import club_with_home_advantage, settled_club, throw

pytestmark = pytest.mark.browser


@pytest.fixture
def admin_page(open_page):
    return open_page(User.objects.create_superuser("boss"))


def assert_usable(page):
    assert not scrolls_sideways(page)
    assert serious_axe_findings(page) == []


def finish_job(page, run_jobs):
    page.wait_for_url("**/job/**")
    run_jobs()
    page.reload()
    page.get_by_role("link", name="Continue").click()


def test_an_admin_tunes_adopts_and_restores(admin_page, run_jobs):
    page, before = admin_page, club_with_home_advantage().rules.as_rules()
    page.goto("/admin/ratings/backtest/")
    page.locator("#content").get_by_role("link", name="League").click()
    page.get_by_role("button", name="Run the backtest").click()
    finish_job(page, run_jobs)
    page.get_by_role("heading", name="Calibration").wait_for()
    assert_usable(page)
    page.get_by_role("button", name="Adopt the tuned rules").click()
    page.get_by_text("are now in use").wait_for()
    assert CategoryRules.objects.get().as_rules() != before
    page.get_by_role("button", name="Restore the old rules").click()
    page.get_by_text("Restored the old rules").wait_for()
    assert CategoryRules.objects.get().as_rules() == before


def test_an_admin_checks_reviews_and_voids(admin_page, run_jobs):
    page, club = admin_page, settled_club()
    before = ratings(club)
    throw(club)
    page.goto("/admin/ratings/flag/")
    page.get_by_role("link", name="Check now").click()
    page.get_by_role("button", name="Run the check").click()
    finish_job(page, run_jobs)
    page.get_by_role("link", name="Ann").click()
    page.get_by_text("Lost 12 in a row").wait_for()
    assert page.locator(".point.marked").count() == 12
    assert_usable(page)
    page.get_by_role("button", name="Void the ticked matches").click()
    page.get_by_text("Voided 12 matches").wait_for()
    assert ratings(club) == before


def test_a_visitor_pairs_a_club_night_without_javascript(open_page):
    settled_club()
    page = open_page(java_script_enabled=False)
    page.goto("/categories/chess/club-night/")
    for name in ("Ann", "Bo", "Cy", "Di"):
        page.get_by_label(name, exact=True).check()
    page.get_by_role("button", name="Make pairs").click()
    page.get_by_role("heading", name="Fair pairs").wait_for()
    assert page.locator(".games > li").count() == 2
    for scheme in ("light", "dark"):
        scripted = open_page(color_scheme=scheme)
        scripted.goto(page.url)
        assert_usable(scripted)
