import gzip

import pytest

from arena_site.server.compression import compress_once
from tests import league

GZIP = {"Accept-Encoding": "gzip, deflate, br"}


@pytest.mark.parametrize("address", ["/", "/?q=ann", "/static/arena/site.css", "/api/v1/matches"])
def test_what_is_the_same_for_all_is_compressed_once(client, db, address):
    chess = league.category()
    for _ in range(3):
        league.play(chess, "Ann", "Bob")
    compress_once.cache_clear()
    plain, first, second = (client.get(address, headers=each) for each in ({}, GZIP, GZIP))
    packed = first.getvalue()
    assert gzip.decompress(packed) == plain.getvalue()
    assert (second.getvalue(), compress_once.cache_info().misses) == (packed, 1)
    assert (first["Content-Encoding"], first["Content-Length"]) == ("gzip", str(len(packed)))
    unchanged = client.get(address, headers=GZIP | {"If-None-Match": first["ETag"]})
    assert unchanged.status_code == 304
    assert all("Accept-Encoding" in reply["Vary"] for reply in (plain, first, unchanged))


@pytest.mark.parametrize(
    ("accepted", "is_compressed"),
    [("gzip;q=0", False), ("gzip; q=0.0, br", False), ("br", False), ("gzip;q=0.5", True)],
)
def test_only_for_those_who_accept_it(client, db, accepted, is_compressed):
    reply = client.get("/", headers={"Accept-Encoding": accepted})
    assert reply.has_header("Content-Encoding") == is_compressed


def test_no_page_is_compressed_that_holds_a_secret_beside_a_stranger_s_text(boss, member):
    league.category()
    ann = member("Ann")
    for client, address in ((boss, "/admin/contests/player/?q=x"), (ann, "/report/?q=x")):
        assert "Content-Encoding" not in client.get(address, headers=GZIP)
    league.command("configure", "--visibility", "members")
    assert "Content-Encoding" in ann.get("/", headers=GZIP)
    assert "Content-Encoding" not in ann.get("/?q=x", headers=GZIP)
