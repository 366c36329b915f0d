import pytest

from arena_site.sharing.models import AllowedOrigin
from tests import league

CLUB, ADD = "https://club.example.org", "/admin/sharing/allowedorigin/add/"
ALLOW = "Access-Control-Allow-Origin"


@pytest.fixture
def listed(chess):
    AllowedOrigin.objects.create(origin=CLUB)


def test_only_a_listed_origin_may_read_whoever_warmed_the_cache(listed, client):
    for origin in (CLUB, "http://club.example.org", f"{CLUB}:8443", "null", None, CLUB):
        headers = {"Origin": origin} if origin else {}
        first = client.get("/api/v1/board", headers=headers)
        again = client.get("/api/v1/board", headers=headers | {"If-None-Match": first["ETag"]})
        assert again.status_code == 304
        for reply in (first, again):
            assert reply.get(ALLOW) == (CLUB if origin == CLUB else None)
            assert "origin" in reply["Vary"]
            assert "Access-Control-Allow-Credentials" not in reply
    AllowedOrigin.objects.all().delete()
    assert ALLOW not in client.get("/api/v1/board", headers={"Origin": CLUB})


def test_it_may_not_write_send_a_token_or_read_pages(listed, client):
    def ask(method):
        headers = {"Origin": CLUB, "Access-Control-Request-Method": method}
        return client.options("/api/v1/matches", headers=headers)

    assert ask("GET")[ALLOW] == CLUB
    assert "authorization" not in ask("GET")["Access-Control-Allow-Headers"]
    for method in ("POST", "PUT", "PATCH", "DELETE"):
        assert ALLOW not in ask(method)
        assert ALLOW not in client.generic(method, "/api/v1/matches", headers={"Origin": CLUB})
    for address in ("/", "/tv/", "/admin/login/"):
        assert ALLOW not in client.get(address, headers={"Origin": CLUB})


def test_nor_read_a_members_only_site(listed, closed, client, member):
    asking = {"Origin": CLUB, "Access-Control-Request-Method": "GET"}
    assert ALLOW not in client.options("/api/v1/board", headers=asking)
    for who, status in ((client, 401), (member("Ann"), 200)):
        reply = who.get("/api/v1/board", headers={"Origin": CLUB})
        assert (reply.status_code, reply.get(ALLOW)) == (status, None)
    league.command("configure", "--visibility", "public")
    assert client.get("/api/v1/board", headers={"Origin": CLUB})[ALLOW] == CLUB


def test_an_origin_is_stored_as_browsers_send_it(db, boss, scorekeeper):
    typed = [" HTTPS://Club.Example.org:443/ladder/?a=1 ", CLUB, "http://[::1]:8080/"]
    typed += ["*", "null", "https://*.example.org", "club.example.org", "ftp://example.org"]
    for origin in [*typed, "https://example.org:99999", "https://straße.example"]:
        assert boss.post(ADD, {"origin": origin}).status_code in {200, 302}
    assert scorekeeper.post(ADD, {"origin": "https://other.example.org"}).status_code == 403
    assert {str(each) for each in AllowedOrigin.objects.all()} == {CLUB, "http://[::1]:8080"}
