import http.client
import json
import sqlite3
from contextlib import closing

import pytest
from django.db import connection
from django.test import Client

from contests.models import Match
from contests.transactions import writing
from tests import league
from tests.arena_site.api.bots import Bot, duel
from tests.arena_site.api.test_writing import at_once
from tests.arena_site.server.bots import prepare


@pytest.fixture
def bot(boss):
    league.category()
    return Bot(boss.user)


@pytest.fixture
def sqlite(db):
    """A function that sets a pragma until the test ends."""
    if connection.vendor != "sqlite":
        pytest.skip("it needs SQLite")
    before = {}

    def pragma(name, value):
        before.setdefault(name, connection.connection.execute(f"PRAGMA {name}").fetchone()[0])
        connection.connection.execute(f"PRAGMA {name} = {value}")

    yield pragma
    for name, value in before.items():
        pragma(name, value)


@pytest.mark.parametrize(
    ("method", "path", "headers", "status", "reason"),
    [
        ("GET", "/api/v1/nothing", {}, 404, "no such address"),
        ("POST", "/api/v2/matches", {}, 404, "no such address"),
        ("DELETE", "/api/v1/matches", {}, 405, "POST"),
        ("GET", "/api/v1/players?q=%00", {}, 400, "character"),
        ("GET", "/api/v1/players", {"Host": "no such host"}, 400, "ARENA_PUBLIC_URL"),
        ("POST", "/api/v1/matches", {"Transfer-Encoding": "chunked"}, 411, "Content-Length"),
    ],
)
def test_what_django_would_answer_with_a_page_is_json(db, method, path, headers, status, reason):
    reply = Client().generic(method, path, headers=headers)
    assert reply.status_code == status
    assert reason in reply.json()["detail"]


def test_a_crash_is_json_and_gives_nothing_away(db, monkeypatch):
    monkeypatch.setattr("arena_site.api.matches.read_ledgers", lambda: {}["secret"])
    reply = Client(raise_request_exception=False).get("/api/v1/matches")
    assert (reply.status_code, list(reply.json())) == (500, ["detail"])
    assert "secret" not in reply.text


def test_a_locked_database_says_to_try_again(bot, sqlite):
    sqlite("busy_timeout", 10)
    with closing(sqlite3.connect(connection.settings_dict["NAME"])) as other:
        other.execute("BEGIN IMMEDIATE")
        reply = bot.record(duel(), key="game")
    assert (reply.status_code, reply["Retry-After"]) == (503, "5")
    assert "busy" in reply.json()["detail"]
    assert (bot.record(duel(), key="game").status_code, Match.objects.count()) == (201, 1)


def test_a_locked_postgresql_says_to_try_again(bot, monkeypatch):
    if connection.vendor != "postgresql":
        pytest.skip("it needs PostgreSQL")
    monkeypatch.setattr("contests.transactions.LOCK_WAIT_MS", 10)
    with writing():
        [reply] = at_once(lambda: bot.record(duel(), key="game"), 1)
    assert (reply.status_code, reply["Retry-After"]) == (503, "5")
    assert (bot.record(duel(), key="game").status_code, Match.objects.count()) == (201, 1)


def test_a_full_disk_says_so_and_stores_nothing(bot, sqlite):
    connection.connection.execute("VACUUM")
    sqlite("max_page_count", 1)
    sides = [{"players": [f"Player {n}"], "place": n} for n in range(1, 500)]
    reply = bot.record({"category": "chess", "sides": sides})
    assert (reply.status_code, Match.objects.count()) == (507, 0)
    assert "disk is full" in reply.json()["detail"]


def test_a_server_reads_chunked_bodies_and_refuses_large_ones(site):
    headers = {"Authorization": f"Bearer {prepare(site)}"}
    site.serve()

    def post(padding, *, chunked):
        body = b" " * padding + json.dumps(duel()).encode()
        chunks = (body[at : at + 5000] for at in range(0, len(body), 5000))
        with closing(http.client.HTTPConnection("127.0.0.1", site.port, timeout=60)) as server:
            server.request("POST", "/api/v1/matches", chunks if chunked else body, headers)
            reply = server.getresponse()
            return reply.status, json.load(reply).get("detail")

    assert post(0, chunked=True) == post(2_000_000, chunked=True) == (201, None)
    too_large = 413, "A body holds at most 2621440 bytes."
    assert post(3_000_000, chunked=True) == post(3_000_000, chunked=False) == too_large
