import pytest

from contests.models import Site
from tests.arena_site.members.joining import links_in
from tests.browser import scrolls_sideways, serious_axe_findings

pytestmark = pytest.mark.browser
PASSWORD = "horse-battery-9"


@pytest.mark.parametrize("scripts", [True, False])
def test_from_the_first_run_to_members_on_their_phones(open_page, admin_user, scripts):
    def check(page):
        assert not scrolls_sideways(page)
        assert not scripts or serious_axe_findings(page) == []

    def tap(page, name, role="button"):
        page.get_by_role(role, name=name).first.click()
        page.wait_for_load_state()

    admin = open_page(admin_user, java_script_enabled=scripts, timezone_id="Asia/Tokyo")
    admin.goto("/admin/")
    check(admin)
    assert admin.get_by_label("Time zone").input_value() == ("Asia/Tokyo" if scripts else "")
    admin.get_by_label("Time zone").select_option("Asia/Tokyo")
    admin.get_by_label("The site's name").fill("Harbour Club")
    admin.get_by_label("First category").fill("Table tennis")
    tap(admin, "Save and go on")
    assert Site.load().visibility == "members"
    tap(admin, "Invite players", "link")
    check(admin)
    admin.get_by_label("New players").fill("Ann Lee\nBob")
    tap(admin, "Make the invitations")
    check(admin)
    link = links_in(admin.content())[0]

    phone, referrers = open_page(java_script_enabled=scripts), []
    phone.on("request", lambda request: referrers.append(request.headers.get("referer", "")))
    phone.goto(link)
    check(phone)
    tap(phone, "Join as Ann Lee")
    assert phone.url.endswith("/me/")
    assert not [referrer for referrer in referrers if "code" in referrer]
    tap(phone, "Log in on another device", "link")
    check(phone)
    phone.fill("[name=new_password1]", PASSWORD)
    phone.fill("[name=new_password2]", PASSWORD)
    tap(phone, "Save the password")
    assert "log in as ann-lee" in phone.inner_text("main")
    tap(phone, "Log out", "link")
    tap(phone, "Log out")
    phone.goto("/categories/table-tennis/")
    check(phone)
    phone.get_by_label("Your name").fill("Ann Lee")
    phone.get_by_label("Password").fill(PASSWORD)
    tap(phone, "Log in")
    assert phone.url.endswith("/categories/table-tennis/")

    admin.goto("/admin/contests/invitation/add/")
    tap(admin, "Make a join link")
    newcomer = phone
    newcomer.context.clear_cookies()
    newcomer.goto(links_in(admin.content())[0])
    check(newcomer)
    newcomer.get_by_label("Your name").fill("Zoë")
    tap(newcomer, "Ask to join")
    admin.goto("/admin/")
    tap(admin, "Requests to join: 1", "link")
    tap(admin, "Zoë", "link")
    check(admin)
    tap(admin, "Approve")
    tap(newcomer, "Check again", "link")
    tap(newcomer, "Join as Zoë")
    assert newcomer.url.endswith("/me/")
