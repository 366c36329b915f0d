"""Times uncached pages, each straight after a write, on benchmarks.large_site's site."""

import json
import random
import time
from datetime import timedelta
from statistics import median

from benchmarks.large_site import start_django

REPEATS = 15


def addresses():
    from django.db.models import Count
    from django.utils import timezone

    from contests.models import Participant, Player

    counts = Participant.objects.values("player_id").annotate(played=Count("pk"))
    busiest = Player.objects.get(pk=counts.order_by("-played")[0]["player_id"])
    board = "/categories/main/"
    return {
        "first page": board,
        "middle page": f"{board}?page={Player.objects.count() // 100}",
        "overall board": "/",
        "search": f"{board}?q=marsa",
        "one-letter search": f"{board}?q=a",
        "busiest profile, first view": lambda: forgetting_careers(busiest.get_absolute_url()),
        "busiest profile": busiest.get_absolute_url(),
        # A new date each time, so that no process has that board in memory.
        "past date": lambda: (
            f"{board}?date={timezone.localdate() - timedelta(days=random.randint(10, 300))}"
        ),
    }


def forgetting_careers(address):
    """As in a process that has shown boards, but not yet this player."""
    from ratings.ledger.snapshots import _remembered

    for key in [key for key in _remembered if isinstance(key, tuple)]:
        del _remembered[key]
    return address


def random_duel():
    from contests.models import Category, Player
    from contests.results import Result, SideResult

    first = Player.objects.order_by("pk")[0].pk
    players = Player.objects.filter(pk__in=random.sample(range(first, first + 100), 2))
    sides = [SideResult([player], place) for place, player in enumerate(players, 1)]
    return Result(category=Category.objects.get(slug="main"), sides=sides)


def measure():
    """The median milliseconds of each page."""
    from django.test import Client

    from contests.results import record_match

    random.seed(1)
    client, pages = Client(headers={"host": "localhost"}), addresses()
    times = {name: [] for name in pages}
    for _ in range(REPEATS):
        for name, address in pages.items():
            record_match(random_duel())
            began = time.perf_counter()
            response = client.get(address() if callable(address) else address)
            times[name].append(1000 * (time.perf_counter() - began))
            assert response.status_code == 200, (name, response.status_code)
    return {name: round(median(taken), 1) for name, taken in times.items()}


if __name__ == "__main__":
    start_django()
    print(json.dumps(measure()))
