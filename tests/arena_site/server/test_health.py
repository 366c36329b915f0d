import resource
from contextlib import contextmanager

import pytest
from django.db import connection

from arena_site.server import health
from contests.models import Job
from ratings.ledger import catching_up
from tests import league


@pytest.fixture
def ask(client, db):
    def healthz():
        health._probe_disk.cache_clear()
        reply = client.get("/healthz")
        assert reply.status_code == (200 if reply.json()["status"] == "ok" else 503)
        return reply.json()

    return healthz


@contextmanager
def no_room_for_a_file():
    if connection.vendor == "postgresql":
        connection.cursor().execute("SET temp_file_limit = 0")
        yield "unwritable"
        connection.cursor().execute("RESET temp_file_limit")
        return
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (health.PROBE_BYTES // 2, usual[1]))
    try:
        yield "full"
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)


def test_a_disk_without_room_is_reported_until_it_has_some(ask, monkeypatch):
    monkeypatch.setattr(health.logger, "disabled", True)  # its file is under the limit too
    with no_room_for_a_file() as status:
        report = ask()
    assert report == {"status": status, "database": status, "stale": [], "updating": []}
    assert ask()["status"] == "ok"


def test_a_replay_that_keeps_failing_is_reported_until_it_works(ask, monkeypatch, run_jobs):
    chess = league.category()
    with monkeypatch.context() as broken:
        broken.setattr(catching_up, "replay_if_short", lambda *args, **options: 1 / 0)
        league.play(chess, "Ann", "Bob")
        assert ask()["updating"] == ["chess"]
        run_jobs()
        assert ask() == {"status": "failing", "database": "ok", "stale": ["chess"], "updating": []}
        # The next try has not failed yet, but nor has it worked.
        league.play(chess, "Ann", "Bob")
        assert ask()["status"] == "failing"
    run_jobs()
    assert ask()["status"] == "ok"
    monkeypatch.setattr(catching_up, "catch_up", lambda category_id: None)
    league.play(chess, "Ann", "Bob")
    assert ask()["status"] == "ok"


def test_so_is_a_replay_that_kills_its_worker(ask, monkeypatch):
    chess = league.category()
    monkeypatch.setattr(catching_up, "replay_if_short", lambda *args, **options: 1 / 0)
    league.play(chess, "Ann", "Bob")
    Job.objects.update(state=Job.State.RUNNING, attempts=health.FAILING_AFTER_ATTEMPTS)
    assert ask()["status"] == "failing"
