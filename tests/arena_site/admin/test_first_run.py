import pytest
from django.core.management import CommandError

from contests.models import Category, Site
from tests import league
from tests.arena_site.admin.pages import said, send

FIRST_RUN = "/admin/contests/site/first-run/"


def test_a_new_sites_admin_is_asked_once(boss, scorekeeper):
    assert boss.get("/admin/").url == FIRST_RUN
    assert scorekeeper.get("/admin/").status_code == 200
    assert "required" in said(send(boss, FIRST_RUN, "first-run", name="Club"))

    answers = {"name": "Club", "time_zone": "Asia/Tokyo", "category": "Table tennis"}
    home = said(send(boss, FIRST_RUN, "first-run", **answers))
    assert "Import a file Invite players" in home
    assert league.command("configure") == "name: Club\ntime zone: Asia/Tokyo\nvisibility: members\n"
    assert Category.objects.get(slug="table-tennis").rules.provisional_matches == 5

    stale = boss.post(FIRST_RUN, answers | {"visibility": "public"}, follow=True)
    assert "set up already" in said(stale)
    assert Site.load().visibility == "members"


def test_a_site_filled_by_commands_gets_a_link_until_it_is_configured(boss):
    league.category()
    league.command("configure")
    assert FIRST_RUN in boss.get("/admin/").text
    assert "First category" not in said(boss.get(FIRST_RUN))
    league.command("configure", "--time-zone", "Europe/Oslo")
    assert FIRST_RUN not in boss.get("/admin/").text


def test_settings_that_leave_out_the_visibility_do_not_open_the_site(boss):
    league.command("configure", "--visibility", "members")
    boss.post("/admin/contests/site/1/change/", {"name": "Club", "time_zone": "UTC"})
    assert (Site.load().name, Site.load().visibility) == ("Club", "members")


@pytest.mark.parametrize("bad", [("--time-zone", "Mars"), ("--name", " "), ("--name", "a" * 61)])
def test_configure_refuses_a_bad_value_and_changes_nothing(db, bad):
    with pytest.raises(CommandError):
        league.command("configure", "--visibility", "members", *bad)
    assert Site.load().visibility == "public"


@pytest.mark.parametrize("name", [" ", "a" * 101])
def test_create_token_says_what_is_wrong_with_a_name(boss, name):
    with pytest.raises(CommandError, match="1 to 100 characters"):
        league.command("create_token", "--user", "boss", "--name", name)
