"""Walks every address that Django knows, so that a new view cannot be forgotten."""

import re

import pytest
from django.http import HttpResponse
from django.test import Client
from django.urls import URLResolver, get_resolver, path

from arena_site import urls
from contests.models import Match, Site
from ratings.ledger.catching_up import mark_stale
from ratings.models import CategoryRules
from tests import league
from tests.arena_site.admin.pages import ADD, said
from tests.arena_site.pages.visiting import words
from tests.contests.running import hall

NAMES = ["Quillon", "Wrexford", "Yarrow", "Zephyrine"]
OPEN = {"/login/", "/join/", "/admin/login/", "/admin/resume/", "/healthz", "/robots.txt"}
# Django itself redirects it, by its shape alone.
WITHOUT_SLASH = "/categories/chess"
HIDDEN_NOTE = " Out of date: reconnecting…"
PARAMETER = re.compile(r"\(\?P<\w+>[^)]*\)|<[^>]+>")


@pytest.fixture
def closed(db):
    chess = league.category("chess")
    CategoryRules.objects.update(season_length="yearly")
    league.play(chess, *NAMES[:2], played=league.day(1))
    hall.play_round(hall.started("swiss", NAMES, slug="open"))
    league.command("configure", "--visibility", "members")
    Site.objects.update(logo_type="image/gif", logo=b"GIF89a")
    return chess


def routes(patterns, prefix="/"):
    for pattern in patterns:
        route = prefix + str(pattern.pattern).strip("^$")
        if isinstance(pattern, URLResolver):
            yield from routes(pattern.url_patterns, route)
        else:
            yield route


def addresses():
    """Each route with each kind of key in it, so that some of them find something."""
    keys = ["chess", "quillon", "open", str(Match.objects.first().pk)]
    found = {"/nothing-here/", WITHOUT_SLASH, "/compare/?a=quillon&b=wrexford"}
    for route in routes(get_resolver().url_patterns):
        route = re.sub(r"seasons/<[^>]+>", "seasons/2025", route)
        route = route.replace("<str:kind>/<", "badge/<").replace("<str:kind>", "overall")
        found |= {PARAMETER.sub(key, route) for key in (keys[3:] if "admin" in route else keys)}
    return sorted(found)


def assert_closed(address, reply):
    content = f"{reply.content.decode()} {reply.headers}".replace(address, "")
    assert not [name for name in NAMES if name in content], address
    assert "private" in reply["Cache-Control"] or reply.status_code == 405, address
    if re.match(r"/tv/|/embed/|/players/.*/badge", address):
        assert reply.status_code == 403, address
        assert words(reply.text) == "Arena This site is for members only. Log in" + HIDDEN_NOTE
    elif address not in OPEN:
        assert reply.status_code in {301, 302, 401, 403}, address
        assert len(reply.content) < 100, address


def test_a_visitor_finds_no_name_even_just_after_a_member_has_warmed_the_cache(closed, member):
    reader, visitor, named = member(NAMES[0]), Client(), set()
    for address in addresses():
        assert_closed(address, visitor.get(address))
        assert_closed(address, visitor.post(address))
        if address.startswith("/admin/"):
            continue
        for headers in ({}, {"HX-Request": "true"}):
            seen = reader.get(address, headers=headers)
            assert "private" in seen["Cache-Control"], address
            assert "noindex" in seen.get("X-Robots-Tag", "") or address == "/healthz"
            if not seen.streaming and NAMES[1] in seen.text:
                named.add(address)
            assert_closed(address, visitor.get(address, headers=headers))
            if etag := seen.get("ETag"):
                assert_closed(
                    address, visitor.get(address, headers=headers | {"If-None-Match": etag})
                )
    assert {"/", "/board.csv", "/contests/open/", "/api/v1/matches"} <= named
    assert {"/categories/chess/seasons/2025/", "/categories/chess/hall-of-fame/"} <= named
    assert {"/tv/", "/embed/", "/embed/categories/chess/", "/embed/contests/open/"} <= named
    assert len(named) > 15


def test_a_view_added_later_is_closed(closed, client, member, settings):
    class Later:
        urlpatterns = [path("admin/later/", lambda r: HttpResponse(NAMES[0])), *urls.urlpatterns]
        urlpatterns.append(path("later/", lambda request: HttpResponse(NAMES[0])))

    settings.ROOT_URLCONF = Later
    assert client.get("/later/").url == "/login/?next=/later/"
    assert client.get("/admin/later/").url.startswith("/admin/login/")
    assert member("Ann").get("/later/")["Cache-Control"] == "private, no-cache"


def test_a_visitor_cannot_tell_who_is_a_player(closed, client):
    there, missing = (client.get(f"/players/{slug}/") for slug in ("quillon", "nobody"))
    assert (there.status_code, there.content) == (missing.status_code, missing.content)
    login = client.get(there.url)
    assert "members only" in said(login)
    assert "/logo" not in login.text
    assert "Disallow: /\n" in client.get("/robots.txt").text


def test_healthz_counts_categories_instead_of_naming_them(closed, client, monkeypatch):
    monkeypatch.setattr("django.db.transaction.on_commit", lambda *args, **options: None)
    mark_stale(closed.pk)
    report = {"status": "ok", "database": "ok", "stale": 0, "updating": 1}
    assert client.get("/healthz").json() == report


def test_a_token_reads_until_it_is_revoked(closed, client, member):
    user = member("Ann").user
    (secret,) = league.command("create_token", "--user", user.username).splitlines()
    headers = {"Authorization": f"Bearer {secret}"}
    for address in ("/api/v1/matches", "/board.csv"):
        assert NAMES[0] in client.get(address, headers=headers).text
    assert client.post("/api/v1/matches", headers=headers).status_code == 403
    user.tokens.update(revoked_at=league.day(1))
    assert client.get("/api/v1/matches", headers=headers).status_code == 401


def test_an_admins_post_that_finds_its_login_gone_is_still_kept(closed, client):
    page = client.post(ADD, {"csrfmiddlewaretoken": "a", "title": "Final"})
    assert "Your login has expired" in said(page)
    assert "title=Final" in page.text


def test_a_public_sites_cached_board_still_costs_one_query(db, client, django_assert_num_queries):
    league.play(league.category("chess"), *NAMES[:2])
    for address in ("/", "/categories/chess/"):
        client.get(address)
        with django_assert_num_queries(1):
            board = client.get(address)
        assert NAMES[0] in board.text
        assert not board.wsgi_request.session.accessed
        assert "X-Robots-Tag" not in board


def test_the_manifest_names_the_site_and_icons_that_exist(db, client):
    league.command("configure", "--name", "Harbour Club")
    assert 'rel="manifest" href="/manifest.webmanifest"' in client.get("/").text
    manifest = client.get("/manifest.webmanifest").json()
    assert manifest["name"] == "Harbour Club"
    for icon in manifest["icons"]:
        header = b"".join(client.get(icon["src"]))[16:24]
        assert icon["sizes"] == f"{int.from_bytes(header[:4])}x{int.from_bytes(header[4:])}"
