import pytest

from tests.arena_site.announcements.listeners import announce
from tests.browser import scrolls_sideways, serious_axe_findings
from tests.league import category, command, play

pytestmark = pytest.mark.browser


def test_a_superuser_adds_and_tests_a_webhook_on_a_phone(open_page, admin_user, new_hook):
    command("configure", "--name", "Club")
    hook, page = new_hook().start(), open_page(admin_user)
    page.goto("/admin/")
    page.get_by_label("Add to Announcements").click()
    page.get_by_label("Name").fill("Scoreboard bot")
    page.get_by_label("A program").check()
    page.get_by_label("Address").fill(hook.url)
    page.get_by_role("button", name="Save and test").click()
    page.get_by_text("the test message was accepted").wait_for()
    assert [event["type"] for event in hook.events] == ["test"]

    hook.status = 404
    play(category(), "Ann", "Bob")
    announce()
    page.reload()
    page.get_by_text("Show", exact=True).click()
    assert "status 404" in page.get_by_role("table").inner_text()
    assert not scrolls_sideways(page)
    assert serious_axe_findings(page) == []
