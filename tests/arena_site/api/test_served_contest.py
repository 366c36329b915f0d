"""Contests run over HTTP against a real server, by programs that know only the API."""

import json
import random
import re
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path

from contests.models import Contest
from tests import league
from tests.arena_site.api.bots import Bot
from tests.arena_site.server.bots import NAMES, prepare

MANUAL = Path(__file__).resolve().parents[3] / "docs/contest-api.md"


def test_the_manuals_example_runs(live_server, boss):
    league.category()
    env = {"ARENA_URL": live_server.url, "ARENA_TOKEN": Bot(boss.user).secret}
    [example] = re.findall(r"```python\n(.*?)```", MANUAL.read_text(), re.DOTALL)
    run = subprocess.run([sys.executable, "-c", example], env=env, capture_output=True, text=True)
    assert re.fullmatch(r"(Ann|Bob|Cy|Di|Ed) wins\n", run.stdout), run.stderr
    assert Contest.objects.get().state == "finished"


def run_double_elimination(site, token, category, *, with_keys):
    """Who lost how often. The grand final is reset, and both its games end the same way."""
    contest, keys, draw, losses = f"contests/{category}-cup", count(), random.Random(1), Counter()

    def twice(method, path, body=None):
        headers = {"Authorization": f"Bearer {token}"}
        if with_keys:
            headers["Idempotency-Key"] = str(next(keys))

        def send(_time):
            return site.request(f"/api/v1/{path}", body, method, headers)

        # One after the other, or both at once.
        with ThreadPoolExecutor(draw.choice([1, 2])) as pool:
            replies = list(pool.map(send, range(2)))
        assert replies[0][0] == replies[1][0] in (200, 201), replies
        first, second = (json.loads(text) for _status, text in replies)
        assert first.get("id") == second.get("id")
        return second

    entrants = [[name] for name in NAMES[:13]]
    draft = {"name": "Cup", "category": category, "format": "double-elimination"}
    twice("PUT", contest, draft | {"entrants": entrants})
    twice("POST", f"{contest}/start")
    while tables := twice("GET", f"{contest}/ready")["items"]:
        for table in tables:
            in_final = table["stage"].startswith("Grand final")
            order = table["sides"][::-1] if in_final else draw.sample(table["sides"], 2)
            names = [side["players"][0]["name"] for side in order]
            sides = [{"players": [name], "place": place} for place, name in enumerate(names, 1)]
            which = {} if with_keys else {"round": table["round"]}
            twice("POST", "matches", {"contest": f"{category}-cup", "sides": sides, **which})
            losses[names[1]] += 1
    assert twice("POST", f"{contest}/finish")["state"] == "finished"
    winner = twice("GET", f"{contest}/standings")["items"][0]
    assert (winner["rank"], losses[winner["entrant"]["name"]]) == (1, 1)
    return losses


def test_thirteen_play_a_double_elimination_with_every_request_sent_twice(site):
    token = prepare(site)
    site.serve()
    for category, with_keys in (("chess", True), ("go", False)):
        losses = run_double_elimination(site, token, category, with_keys=with_keys)
        assert sorted(losses.values()) == [1] + [2] * 12
    site.wait_until_rated()
    assert site.sql("SELECT count(*) FROM contests_match") == [(2 * 25,)]
    rated = site.sql("SELECT count(*) FROM ratings_entry GROUP BY match_id")
    assert rated == [(2,)] * (2 * 25)
    site.run("rebuild_ratings", "--check")
