import re
from html import unescape

import pytest
from django.core.cache import cache
from django.test import Client

from arena_site.sharing.models import ViewLink
from contests.models import Category, Picture, Token
from contests.players.anonymising import anonymise
from ratings.models import CategoryRules
from tests import league
from tests.arena_site.members.test_visibility import OPEN, addresses
from tests.arena_site.pages.visiting import words
from tests.contests.running import hall

LINKS = "/admin/sharing/viewlink/"


def make(boss, opens, query=""):
    page = boss.post(f"{LINKS}add/{query}", {"name": f"For {opens}", "opens": opens})
    assert "no-store" in page["Cache-Control"]
    return unescape(re.findall(r'class="secret">http://testserver(.*?)<', page.text)[-1])


def revoke(boss):
    ticked = list(ViewLink.objects.values_list("pk", flat=True))
    boss.post(LINKS, {"action": "revoke", "_selected_action": ticked})


def test_each_kind_of_link_opens_its_view_until_it_is_revoked(closed, boss, client):
    CategoryRules.objects.update(season_length="yearly", season_matches=1)
    contest = hall.started("swiss", ["Ann", "Bob"])
    hall.play_round(contest)
    codes = ["tv", "overall", f"board:{closed.pk}", f"season:{closed.pk}"]
    codes += [f"contest:{contest.pk}", f"badge:{league.player('Ann').pk}"]
    links = {make(boss, code): "" for code in codes}
    for link in links:
        reply, (path, _, query) = client.get(link), link.partition("?")
        assert "Ann" in reply.text, link
        assert reply["Referrer-Policy"] == "no-referrer"
        assert "private" in reply["Cache-Control"]
        assert not reply.cookies
        assert query[4:] not in f"{reply.text} {reply.headers} {cache._cache}"
        others = [f"{other.partition('?')[0]}?{query}" for other in links if other != link]
        assert {client.get(other).status_code for other in [*others, path]} == {403}
        links[link] = reply["ETag"]

    revoke(boss)
    for link, etag in links.items():
        for who in (client, boss):
            reply = who.get(link, headers={"If-None-Match": etag})
            assert reply.status_code == 403
            assert "This link does not work" in reply.text
            assert "Ann" not in reply.text


def test_a_link_and_its_passes_open_no_other_address(closed, boss, client):
    link = make(boss, "tv")
    pictures = {
        unescape(src) for src in re.findall(r'src="(/(?:logo|pict).*?)"', client.get(link).text)
    }
    shown, hidden = (Picture.objects.get(player__name=name).key for name in ("Ann", "Out"))
    assert {each.partition("?")[0] for each in pictures} == {"/logo", f"/pictures/{shown}.webp"}
    for picture in pictures:
        reply = client.get(picture)
        assert reply["Content-Type"].startswith("image/")
        assert "private" in reply["Cache-Control"]

    every = {each.partition("?")[0] for each in addresses()} | {f"/pictures/{hidden}.webp"}
    for own in (link, min(pictures)):
        path, _, query = own.partition("?")
        for address in every - OPEN - {path}:
            assert client.get(f"{address}?{query}").status_code in {301, 302, 401, 403}, address
    revoke(boss)
    assert {client.get(picture).status_code for picture in pictures} == {302}


def test_the_secret_is_shown_once_and_neither_stored_nor_logged(closed, boss, client, caplog):
    caplog.set_level("INFO", "django.request")
    link = make(boss, "overall", "?opens=overall&rows=3&theme=dark")
    secret = re.fullmatch(r"/embed/\?key=(\w{32})&theme=dark&rows=3", link)[1]
    stored = ViewLink.objects.values().get()
    assert client.get(f"/tv/?key={secret}").status_code == 403
    assert client.get(f"{link}&rows=0").status_code == 400
    pages = boss.get(LINKS).text + boss.get(f"{LINKS}{stored['id']}/change/").text
    assert "/tv/" in caplog.text
    assert secret not in f"{stored} {pages} {caplog.text}"


def test_a_link_never_passes_to_whatever_takes_its_address(closed, boss, client):
    board, badge = make(boss, f"board:{closed.pk}"), make(boss, f"badge:{league.player('Bob').pk}")
    Category.objects.update(slug="old", name="Old")
    league.category("chess")
    anonymise(league.player("Bob"))
    league.player("Bob")
    assert client.get(board).status_code == client.get(badge).status_code == 403


@pytest.mark.parametrize("opens", ["", "board", "board:999999", "tv:1", "badge:" + "9" * 30, "é"])
def test_a_link_to_nothing_is_refused(closed, boss, opens):
    page = boss.post(f"{LINKS}add/", {"name": "Wall", "opens": opens})
    assert "errorlist" in page.text
    assert not ViewLink.objects.exists()


def test_a_member_needs_no_link_and_cannot_make_one(closed, member, scorekeeper):
    ann = member("Ann")
    assert "Bob" in ann.get("/tv/").text
    page = ann.get("/share/board/chess/?rows=5").text
    assert "needs a link of its own" in words(page)
    assert f'{LINKS}add/?rows=5&amp;opens=board%3A{closed.pk}"' in page
    assert scorekeeper.post(f"{LINKS}add/", {"name": "Wall", "opens": "tv"}).status_code == 403


def test_a_public_site_ignores_links(chess):
    assert "pass=" not in Client().get("/tv/?key=old").text
    assert "Ann" in Client().get("/tv/?key=old").text


def test_a_link_outlasts_a_move_to_a_new_site(closed, boss, client, tmp_path, empty_database):
    link = make(boss, f"board:{closed.pk}")
    league.command("backup", tmp_path / "site.zip")
    empty_database()
    league.command("restore", tmp_path / "site.zip")
    assert "Ann" in client.get(link).text


def test_a_restore_reopens_no_revoked_link_or_token(closed, boss, client, tmp_path):
    link = make(boss, "tv")
    (token,) = league.command("create_token", "--user", boss.user.username).splitlines()
    league.command("backup", tmp_path / "site.zip")
    assert boss.get(f"{LINKS}{ViewLink.objects.get().pk}/delete/").status_code == 403
    revoke(boss)
    Token.objects.update(revoked_at=league.day(1))
    league.command("restore", tmp_path / "site.zip", "--overwrite")
    assert client.get(link).status_code == 403
    assert Token.objects.exists()
    assert not Token.with_secret(token)
