import re
from html import unescape

import pytest
from django.test import Client

from contests.models import Match, StartingRating
from tests import league
from tests.arena_site.admin.pages import ADD, LIST, act, field, page_of, said, stored


@pytest.fixture
def match(chess):
    StartingRating.objects.create(category=chess, player=league.player("Ann"), rating=1600)
    return league.play(chess, "Ann", "Bob")


def pages(match):
    category = f"/admin/contests/category/{match.category_id}"
    own = [ADD, LIST, page_of(match), f"{LIST}suggestions/?q=a"]
    return [
        *own,
        f"{category}/change/",
        f"{category}/ratings/",
        "/admin/contests/category/ratings/",
    ]


def test_visitors_and_staff_without_permissions_see_nothing(staff, match):
    idle = staff()
    for url in pages(match):
        assert Client().get(url).url.startswith("/admin/login/")
        assert idle.get(url).status_code == 403
    assert "Ann" not in idle.get("/admin/").text


def test_a_viewer_sees_a_match_and_changes_nothing(staff, match):
    viewer = staff("view_match", "view_startingrating")
    page = viewer.get(page_of(match))
    assert "Ann beat Bob" in said(page)
    assert 'id="result"' not in page.text
    starting = f"/admin/contests/startingrating/{StartingRating.objects.get().pk}/change/"
    assert "Ann" in said(viewer.get(starting))

    form = field("Ann", "Bob") | {"category": match.category_id, "outcome": "second"}
    assert [viewer.post(url, form).status_code for url in (ADD, page_of(match))] == [403, 403]
    go = league.category("go")
    for action in ("void", "move", "delete_selected"):
        act(viewer, action, [match], post="yes", destination=go.pk)
    assert Match.objects.filter(category=match.category, status="played").count() == 1
    assert stored()[0] == ("Ann", 1, None)
    Match.objects.update(status="void")
    act(viewer, "unvoid", [match])
    assert Match.objects.get().status == "void"


def test_a_scorekeeper_neither_deletes_nor_changes_rules(scorekeeper, match):
    act(scorekeeper, "delete_selected", [match], post="yes")
    assert scorekeeper.post(f"{LIST}{match.pk}/delete/", {"post": "yes"}).status_code == 403
    assert Match.objects.exists()
    category = f"/admin/contests/category/{match.category_id}/change/"
    assert scorekeeper.post(category, {"name": "Mine"}).status_code == 403


@pytest.mark.parametrize("who", ["boss", "scorekeeper"])
def test_every_link_that_is_shown_can_be_followed(request, who, match):
    client = request.getfixturevalue(who)
    html = "".join(client.get(url).text for url in ["/admin/", *pages(match)])
    links = {unescape(url) for url in re.findall(r'<a [^>]*href="(/[^"]*)"', html)}
    assert len(links) > 10
    assert {url for url in links if client.get(url, follow=True).status_code != 200} == set()


def test_an_empty_site_says_what_to_do_first(boss, scorekeeper):
    league.command("configure", "--name", "Club")
    home = said(boss.get("/admin/"))
    assert "Create a category Import a file" in home
    assert "Task" not in home
    assert "once an admin has created a category" in said(scorekeeper.get("/admin/"))
    assert "there is none yet" in said(boss.get(ADD))
    assert "Nobody has a rating" in said(boss.get("/admin/contests/category/ratings/"))
    assert boss.get("/admin/contests/").status_code == 200
