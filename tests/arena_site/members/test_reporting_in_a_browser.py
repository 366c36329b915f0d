import csv
import io

import pytest
from playwright.sync_api import expect

from contests.models import Match
from contests.results import result_of
from tests import league
from tests.browser import scrolls_sideways, serious_axe_findings
from tests.reporting import set_policy


def taps(page, *targets):
    """Tap each link, button or choice, with no scrolling, and return how many it took."""
    for role, name in targets:
        target = page.get_by_role(role, name=name).first
        expect(target).to_be_in_viewport()
        page.wait_for_load_state()
        assert not scrolls_sideways(page)
        target.tap()
    return len(targets)


@pytest.mark.parametrize("scripts", [True, False])
def test_two_phones_from_invitation_to_a_changed_board(open_page, live_server, scripts):
    ladder = league.category("ladder")
    for name in ("Ann", "Bob", "Cy"):
        league.player(name)
    invitations = csv.DictReader(
        io.StringIO(league.command("invite", "Ann", "Bob", "--url", live_server.url))
    )
    ann, bob = (open_page(java_script_enabled=scripts, has_touch=True) for _phone in range(2))
    for page, invitation in zip((ann, bob), invitations, strict=True):
        page.goto(invitation["link"])
        assert taps(page, ("button", f"Join as {invitation['player']}")) == 1
        expect(page.get_by_role("heading", level=1)).to_have_text(invitation["player"])

    ann.goto("/")
    steps = ("link", "Report"), ("link", "Bob"), ("radio", "I won"), ("button", "Save")
    assert taps(ann, *steps) == 4
    expect(ann.get_by_text("unless it is disputed").first).to_be_visible()
    bob.goto("/")
    expect(bob.get_by_text("No rated results yet")).to_be_visible()
    if scripts:
        expect(bob.locator("#awaiting")).to_contain_text("1")
    assert taps(bob, ("link", "My page"), ("button", "Confirm")) == 2
    expect(bob.get_by_text("Confirmed and rated.")).to_be_visible()

    taps(bob, ("link", "Boards"))
    bob.wait_for_url("/")
    expect(bob.locator(".board tbody th")).to_have_text(["Ann", "Bob"])
    if scripts:
        expect(bob.locator("tr[aria-current] th")).to_have_text("Bob")
    assert taps(bob, ("link", "My row")) == 1
    expect(bob.locator("tr:target th")).to_have_text("Bob")

    ann.reload()
    assert taps(ann, ("link", "Again"), ("radio", "Bob won"), ("button", "Save")) == 3
    expect(ann.get_by_role("button", name="Withdraw")).to_be_visible()
    bob.goto("/me/")
    assert taps(bob, ("button", "Confirm")) == 1
    expect(bob.get_by_text("Confirmed and rated.")).to_be_visible()
    assert [m.participants.get(place=1).player.name for m in ladder.matches.order_by("pk")] == [
        "Ann",
        "Bob",
    ]


def test_only_somebody_logged_in_asks_for_their_marks(open_page, member):
    league.play(league.category(), "Ann", "Bob")
    for user, expected in ((None, 0), (member("Ann").user, 1)):
        page, asked = open_page(user), []
        page.on("request", lambda request, asked=asked: asked.append(request.url))
        page.goto("/", wait_until="networkidle")
        assert sum("/me/marks/" in url for url in asked) == expected


def test_a_search_keeps_the_teammates_already_picked(open_page, member):
    set_policy(league.category(), "trust")
    for name in ("Bob", "Cy", "Di"):
        league.player(name)
    page = open_page(member("Ann").user, color_scheme="dark")
    page.goto("/report/?shape=teams")
    page.get_by_role("radiogroup", name="Cy").get_by_label("With me").click()
    page.get_by_role("searchbox").fill("di")
    expect(page.get_by_role("radiogroup")).to_have_count(2)
    page.get_by_role("radiogroup", name="Di").get_by_label("Against").click()
    page.get_by_role("button", name="Next").click()
    page.get_by_label("Score or sets").fill("11-9 11-5")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Saved and rated.")).to_be_visible()
    assert serious_axe_findings(page) == []
    assert [side.name for side in result_of(Match.objects.get()).sides] == ["Ann & Cy", "Di"]
