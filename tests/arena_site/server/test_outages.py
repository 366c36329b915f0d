import os
import shutil
import subprocess
from contextlib import closing

import pytest
import redis

from tests import postgres
from tests.arena_site.server.bots import PAGES, Bot, assert_stored_once_and_rated, prepare
from tests.arena_site.server.site import Site, eventually, free_port, is_listening

pytestmark = pytest.mark.stress


@pytest.mark.skipif(not os.environ.get("TEST_DATABASE_URL"), reason="part of the PostgreSQL run")
def test_the_site_and_its_worker_outlast_a_postgresql_restart(tmp_path):
    with postgres.cluster() as cluster, closing(Site(tmp_path, f"{cluster.url}/postgres")) as site:
        site.run("migrate")
        bot = Bot(site, prepare(site), 0)
        site.serve()
        assert all(bot.act() for _ in range(10))

        cluster.control("restart", "--mode=fast")
        assert {site.request(page)[0] for page in PAGES * 4} == {200}

        cluster.control("stop", "--mode=immediate")
        assert site.request("/healthz") == (503, '{"status": "down", "database": "unreachable"}')
        assert site.request("/")[0] == 503
        cluster.control("start")
        eventually(lambda: {site.request(page)[0] for page in PAGES * 4} == {200})

        assert all(bot.act() for _ in range(10))
        # Only the worker's sweep will pick this up.
        site.sql(
            "INSERT INTO ratings_stalemark (ledger_id, at, match_id, created_at)"
            " SELECT category_id, 0, 0, now() FROM ratings_ledger"
        )
        assert_stored_once_and_rated(site, [bot])


@pytest.mark.skipif(not os.environ.get("TEST_DATABASE_URL"), reason="part of the PostgreSQL run")
@pytest.mark.parametrize("which", [0, 1])
def test_no_visitor_notices_that_one_idle_connection_was_ended(site, which):
    """A page borrows the pool's first connection for the version, and is drawn on its second."""
    status = site.python(f"""
import json
from django.db import connection
from django.test import Client
pool = connection.pool
pool.open()
pool.resize(3)
held = [pool.getconn() for _ in range(3)]
held[2].execute("SELECT pg_terminate_backend(%s, 60000)", [held[{which}].info.backend_pid])
for each in held:
    pool.putconn(each)
print(json.dumps(Client(headers={{"host": "localhost"}}).get("/").status_code))
""")
    assert status == 200


def test_the_site_does_without_redis_and_takes_it_back(site):
    if not shutil.which("redis-server"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("redis-server is not installed")
    port = free_port()
    client = redis.Redis("127.0.0.1", port)

    def start_redis():
        command = ["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
        site.started.append(
            subprocess.Popen(command, stdout=subprocess.DEVNULL, start_new_session=True)
        )
        eventually(lambda: is_listening(port))
        return site.started[-1]

    site.env["CACHE_URL"] = f"redis://127.0.0.1:{port}/0"
    bot, cache = Bot(site, prepare(site), 0), start_redis()
    site.serve()
    assert site.request("/")[0] == 200
    assert client.dbsize() == 1

    cache.kill()
    cache.wait()
    assert bot.act()
    assert {site.request(page)[0] for page in PAGES * 4} == {200}
    ((_, winner),) = bot.acknowledged.values()
    assert winner in site.request("/")[1]

    start_redis()
    eventually(lambda: site.request("/")[0] == 200 and client.dbsize())
