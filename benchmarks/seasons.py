"""Times seasons on football.csv, on an empty site: their pages, and what they add to a result.

Each figure is a median of processor time, with the things compared taking turns.
"""

import json
import time
from collections import defaultdict
from statistics import median

from benchmarks.large_site import start_django
from benchmarks.real_results import DATA

REPEATS = 21


def measure():
    from django.core.cache import cache
    from django.core.management import call_command
    from django.db.models import Count
    from django.test import Client
    from django.utils import timezone

    from contests.models import Category, Player
    from contests.results import Result, SideResult, record_match
    from contests.transactions import writing
    from ratings.models import Season, SeasonTrophy
    from ratings.seasons.keeping import keep_seasons, retire_seasons_since

    call_command("import_results", DATA / "football.csv", category="plain")
    call_command("import_results", DATA / "football.csv", category="yearly", seasons="yearly")
    plain, yearly = (Category.objects.get(slug=slug) for slug in ("plain", "yearly"))
    teams = [Player.objects.get(name=name) for name in ("Brazil", "Spain")]
    sides = [SideResult([team], place) for place, team in enumerate(teams, 1)]
    fullest = max(Season.objects.all(), key=lambda season: season.recap["matches"])
    most_titles = SeasonTrophy.objects.values("player__slug").annotate(n=Count("pk")).latest("n")
    client, times = Client(headers={"host": "localhost"}), defaultdict(list)

    def timed(name, work, *arguments):
        began = time.process_time()
        done = work(*arguments)
        times[name].append(1000 * (time.process_time() - began))
        return done

    def visit(name, address):
        cache.clear()
        assert timed(name, client.get, address).status_code == 200, address

    board = "/categories/yearly/"
    under_way = f"{board}seasons/{timezone.localdate().year}/"
    for _ in range(REPEATS):
        timed("result, no seasons", record_match, Result(category=plain, sides=sides))
        timed("result", record_match, Result(category=yearly, sides=sides))
        visit("season under way, before the worker", under_way)
        timed("the worker's turn", keep_seasons)
        visit("board", board)
        visit("season under way", under_way)
        visit("fullest season", f"{board}seasons/{fullest.key}/")
        visit("hall of fame", f"{board}hall-of-fame/")
        visit("trophies", f"/api/v1/players/{most_titles['player__slug']}/trophies")
    with writing():
        retire_seasons_since(yearly.pk)
    timed("all seasons", keep_seasons)

    ms = {name: median(taken) for name, taken in times.items()}
    pages = [name for name in ms if name.startswith(("season", "fullest", "hall"))]
    ratios = {f"{name} / board (at most 3)": ms[name] / ms["board"] for name in pages}
    ratios["result / result, no seasons (at most 1.5)"] = ms["result"] / ms["result, no seasons"]
    return {
        "seasons": Season.objects.count(),
        "matches in the fullest": fullest.recap["matches"],
        "milliseconds": {name: round(value, 1) for name, value in ms.items()},
        "ratios": {name: round(value, 2) for name, value in ratios.items()},
    }


if __name__ == "__main__":
    start_django()
    print(json.dumps(measure(), indent=2))
