"""What is cached, and what every page costs."""

import re

import pytest
from django.core.cache import cache
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from contests.transactions import writing
from tests.arena_site.pages.visiting import ranked, source
from tests.league import category, day, play, player


def addresses(match):
    pages = ["/", "/?q=a&date=2025-06-01", "/board.csv", "/categories/chess/", "/players/ann/"]
    pages += ["/categories/chess/rules/", "/compare/?a=ann&b=bob", match.get_absolute_url()]
    pages += ["/rules/"]
    replies = ["categories", "board", "board/on-the-way", "categories/chess/board", "players"]
    replies += ["players/ann", "players/ann/history", "matches", f"matches/{match.pk}"]
    return pages + [f"/api/v1/{reply}" for reply in replies]


def test_every_page_runs_the_same_queries_whatever_the_number_of_rows(client, db):
    def grow(slugs, size):
        with writing():
            for slug in slugs:
                game = category(slug, provisional=2)
                for number in range(size):
                    play(game, "Ann", "Bob", played=day(number + 50))
                    play(game, ["Ann", f"A{number}"], ["Bob", f"B{number}"], played=day(number))
                    play(game, "Ann", f"A{number}", played=day(number))
            return play(game, "Ann", "Bob", *(f"{slug} {number}" for number in range(size)))

    def costs(match):
        counts = []
        for address in addresses(match):
            # The first visit may also unpack a checkpoint, which the process then remembers.
            source(client, address)
            cache.clear()
            with CaptureQueriesContext(connection) as queries:
                source(client, address)
            counts.append(len(queries))
        return counts

    few = costs(grow(["chess"], 3))
    assert costs(grow(["darts", "go"], 25)) == few
    assert max(few) <= 26


def test_a_result_or_a_rename_shows_on_the_very_next_request(client, db):
    chess = category()
    match = play(chess, "Ann", "Bob")
    assert ranked(client, "/")[0] == (1, "Ann", 1520)
    play(chess, "Bob", "Ann")
    assert ranked(client, "/")[0] == (1, "Bob", 1502)
    naming = [address for address in addresses(match) if "Bob" in source(client, address)]
    bob = player("Bob")
    bob.name = "Robert"
    bob.save()
    assert len(naming) > 10
    assert not any("Bob" in source(client, address) for address in naming)


def test_every_page_sends_an_etag_that_holds_until_the_next_write(client, db):
    chess = category()
    tags = {
        address: client.get(address)["ETag"] for address in addresses(play(chess, "Ann", "Bob"))
    }

    def statuses():
        return {client.get(a, headers={"If-None-Match": t}).status_code for a, t in tags.items()}

    assert statuses() == {304}
    play(chess, "Ann", "Bob")
    assert statuses() == {200}


@pytest.mark.parametrize(("address", "target"), [("/", "board"), ("/players/ann/", "history")])
def test_a_cached_fragment_is_never_served_as_a_page(client, db, address, target):
    play(category(), "Ann", "Bob")
    for _ in range(2):
        assert source(client, address, target).startswith(f'<div id="{target}"')
        assert source(client, address).startswith("<!doctype html>")
    restoring = {"HX-Request": "true", "HX-Target": target, "HX-History-Restore-Request": "true"}
    assert client.get(address, headers=restoring).content.startswith(b"<!doctype html>")


def test_staff_and_visitors_get_the_same_pages(admin_client):
    for address in addresses(play(category(provisional=5), "Ann", "Bob")):
        cache.clear()
        staffs = source(admin_client, address)
        cache.clear()
        assert staffs == source(Client(), address)


def test_an_open_board_learns_of_a_result_for_one_query(client, db, django_assert_num_queries):
    chess = category()
    watch = re.search('data-watch hx-get="([^"]+)"', source(client, "/"))[1]
    with django_assert_num_queries(1):
        quiet = client.get(watch)
    assert (quiet.status_code, quiet.get("HX-Trigger")) == (204, None)
    play(chess, "Ann", "Bob")
    assert client.get(watch)["HX-Trigger"] == "stale"
