"""What announcements add to entering a result and to the worker, in processor time.

It needs an empty site, and sends nothing.
"""

import json
import random
import time
from statistics import median

from benchmarks.large_site import start_django

PLAYERS, REPEATS = 30, 200
CATEGORIES, TURNS = 200, 11


def measure():
    """Each cost as a ratio to a write that nothing listens to. The three take turns."""
    from arena_site.announcements.listening import store_change
    from arena_site.announcements.models import Receiver
    from arena_site.management.base import migrate_if_needed
    from contests.models import Player
    from contests.results import Result, SideResult, record_match
    from contests.signals import write_ending
    from ratings.categories import create_category

    migrate_if_needed()
    draw, game = random.Random(1), create_category(name="Game", slug="game")
    players = [Player.objects.create(name=f"Player {n}") for n in range(PLAYERS)]
    times = {"unheard": [], "no receiver": [], "one receiver": []}
    for _ in range(REPEATS):
        for case, taken in times.items():
            (write_ending.disconnect if case == "unheard" else write_ending.connect)(store_change)
            Receiver.objects.all().delete()
            if case == "one receiver":
                Receiver.objects.create(name="Chat")
            sides = [SideResult([one], n) for n, one in enumerate(draw.sample(players, 2), 1)]
            began = time.process_time()
            record_match(Result(category=game, sides=sides))
            taken.append(time.process_time() - began)
    Receiver.objects.all().delete()
    return {case: round(median(t) / median(times["unheard"]), 3) for case, t in times.items()}


def measure_looking():
    """The worker's search for news after one result: among many categories / in a site of one."""
    from arena_site.announcements.collecting import collect
    from arena_site.announcements.models import Receiver
    from contests.models import Category, Player
    from contests.results import Result, SideResult, record_match
    from ratings.categories import create_category

    game, players = Category.objects.get(), Player.objects.all()[:2]
    sides = [SideResult([one], n) for n, one in enumerate(players, 1)]

    def turn():
        record_match(Result(category=game, sides=sides))
        began = time.process_time()
        collect()
        return time.process_time() - began

    Receiver.objects.create(name="Chat")
    alone = median(turn() for _ in range(TURNS))
    for n in range(1, CATEGORIES):
        create_category(name=f"Game {n}", slug=f"game-{n}", seasons="monthly")
    among = median(turn() for _ in range(TURNS))
    Receiver.objects.all().delete()
    return {f"looking, {CATEGORIES} categories / one": round(among / alone, 2)}


if __name__ == "__main__":
    start_django()
    print(json.dumps(measure() | measure_looking()))
