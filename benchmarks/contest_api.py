"""Putting and correcting a whole scoreboard through the API, and starting a large bracket.

    python -m benchmarks.contest_api [--entrants 2000]

The requests are made in one process, on a new SQLite database. Times are processor time, until the
ratings are up to date. The ratio is to one ordinary match posted in the same run.
"""

import argparse
import json
import os
import tempfile
import time
from random import Random

import django

DUELS = 20


def measure(entrants):
    from django.core.management import call_command
    from django.test import Client

    from contests.models import Token, User
    from ratings.categories import create_category

    call_command("migrate", verbosity=0)
    create_category(name="Coding", slug="coding", preset="elo", provisional=1)
    secret = Token(user=User.objects.create_superuser("admin"), name="bench").issue()
    client = Client(headers={"Authorization": f"Bearer {secret}", "Host": "localhost"})
    chance = Random(1)

    def send(method, path, body=None):
        text, began = json.dumps(body) if body else "", time.process_time()
        reply = client.generic(method, f"/api/v1/{path}", text, "application/json")
        assert reply.status_code in (200, 201), reply.text
        return time.process_time() - began

    def duel(winner, loser, **details):
        sides = [{"players": [winner], "place": 1}, {"players": [loser], "place": 2}]
        return send("POST", "matches", {"category": "coding", "sides": sides, **details})

    def board():
        lines = [
            {
                "players": [{"name": f"coder{n}", "external_id": n}],
                "solved": chance.randint(0, 8),
                "penalty": chance.randint(0, 900),
            }
            for n in range(entrants)
        ]
        return {"standings": lines}

    one_duel = sorted(duel("Ann", "Bob") for _ in range(DUELS))[DUELS // 2]
    draft = {"name": "Round", "category": "coding"}
    send("PUT", "contests/round", draft | {"format": "standings"})
    corrected, field = board(), [[f"coder{n}"] for n in range(1024)]
    seconds = {
        "one ordinary match": one_duel,
        f"put {entrants:,} new players": send("PUT", "contests/round/standings", board()),
        "put it corrected": send("PUT", "contests/round/standings", corrected),
        "put the same again": send("PUT", "contests/round/standings", corrected),
        "a double elimination of 1,024": send(
            "PUT", "contests/cup", draft | {"format": "double-elimination", "entrants": field}
        ),
        "start it": send("POST", "contests/cup/start"),
        "read its ready tables": send("GET", "contests/cup/ready"),
        "report one": duel("coder0", "coder1023", contest="cup", round=1),
    }
    call_command("rebuild_ratings", "--check")
    for name, each in seconds.items():
        print(f"{name:<32}{each:7.3f} s{each / one_duel:7.1f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--entrants", type=int, default=2000)
    with tempfile.TemporaryDirectory() as folder:
        os.environ |= {"ARENA_DATA_DIR": folder, "DATABASE_URL": ""}
        os.environ["DJANGO_SETTINGS_MODULE"] = "arena_site.settings"
        django.setup()
        measure(parser.parse_args().entrants)
