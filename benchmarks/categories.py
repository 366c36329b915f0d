"""Times the home page with the same matches in any number of categories, on an empty site."""

import json
import random
import sys
import time
from datetime import timedelta
from statistics import median

import numpy as np

from benchmarks.large_site import add_duels, start_django

PLAYERS, MATCHES, REPEATS = 30, 3000, 15


def measure(count):
    """The median milliseconds of the uncached page."""
    from django.core.cache import cache
    from django.test import Client
    from django.utils import timezone

    from arena_site.management.base import migrate_if_needed
    from contests.models import Player
    from contests.transactions import writing
    from ratings.categories import create_category
    from ratings.ledger.catching_up import rebuild

    migrate_if_needed()
    draw, now = random.Random(1), timezone.now()
    with writing():
        players = [Player.objects.create(name=f"Player {n}") for n in range(PLAYERS)]
        games = [
            create_category(name=f"Game {n}", slug=f"game-{n}", provisional=1) for n in range(count)
        ]
    duels = np.array([[*(one.pk for one in draw.sample(players, 2)), 1, 2] for _ in range(MATCHES)])
    category_ids, hour = [games[n % count].pk for n in range(MATCHES)], timedelta(hours=1)
    add_duels(duels, category_ids, now - MATCHES * hour, hour)
    rebuild()
    client, times = Client(headers={"host": "localhost"}), []
    for _ in range(REPEATS):
        cache.clear()
        began = time.perf_counter()
        assert client.get("/").status_code == 200
        times.append(1000 * (time.perf_counter() - began))
    return round(median(times), 1)


if __name__ == "__main__":
    start_django()
    print(json.dumps(measure(int(sys.argv[1]))))
