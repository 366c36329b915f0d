from concurrent.futures import ThreadPoolExecutor

import pytest
from django.core.cache import cache
from django.db import connection
from django.http import HttpRequest, HttpResponse
from django.urls import path
from django.utils import timezone

from contests.core import page_cache
from contests.core.page_cache import public_page, read_site_state, site_state
from contests.models import Player, Site, User
from tests import league

pytestmark = pytest.mark.urls(__name__)


def add_player_elsewhere():
    Player.objects.create(name="Late")
    connection.close()


@page_cache.public_page
def count_players(request):
    before = Player.objects.count()
    if "race" in request.GET:
        with ThreadPoolExecutor(1) as other:
            other.submit(add_player_elsewhere).result()
    return HttpResponse(f"{before} {Player.objects.count()} {bool(request.htmx)}")


urlpatterns = [path("", count_players)]


def test_a_cached_page_costs_one_query_until_the_next_write(client, db, django_assert_num_queries):
    etag = client.get("/")["ETag"]
    with django_assert_num_queries(1):
        assert client.get("/").text == "0 0 False"
    assert client.get("/", headers={"If-None-Match": etag}).status_code == 304
    Player.objects.create(name="A")
    assert client.get("/", headers={"If-None-Match": etag}).text == "1 1 False"


def test_a_page_sees_one_moment_and_is_not_served_after_it(client, db):
    assert client.get("/?race").text == "0 0 False"
    assert client.get("/?race").text == "1 1 False"


def test_a_fragment_is_never_served_as_a_page(client, db, monkeypatch):
    monkeypatch.setattr(page_cache, "SLOTS", 1)
    fragment = client.get("/", headers={"HX-Request": "true"})
    assert (fragment.text, "HX-Request" in fragment["Vary"]) == ("0 0 True", True)
    assert client.get("/", headers={"If-None-Match": fragment["ETag"]}).text == "0 0 False"


def test_query_strings_cannot_grow_the_cache(client, db, monkeypatch):
    monkeypatch.setattr(page_cache, "SLOTS", 8)
    for number in range(100):
        client.get(f"/?junk={number}")
    assert len(cache._cache) == 8


def test_a_nul_in_an_address_is_refused(client, db):
    assert client.get("/?q=%00").status_code == client.get("/%00/").status_code == 400


def test_a_page_is_drawn_in_the_time_zone_of_the_moment_that_it_shows(db, rf):
    """The zone changes after the request has begun, and before its snapshot."""
    page = public_page(lambda request: HttpResponse(timezone.get_current_timezone_name()))
    with timezone.override("UTC"):
        Site.objects.update(time_zone="Asia/Tokyo")
        assert page(rf.get("/zone/")).text == "Asia/Tokyo"


@pytest.mark.parametrize("has_members", [False, True])
def test_a_request_with_no_connection_yet_reads_the_same_state(db, has_members):
    Site.objects.update(name="Schachfreunde Köln ♞", time_zone="Europe/Berlin")
    User.objects.create_user("ann", player=league.player("Ann") if has_members else None)
    expected = read_site_state()
    connection.close()
    assert site_state(HttpRequest()) == expected
    assert (expected.name, expected.has_members) == ("Schachfreunde Köln ♞", has_members)
