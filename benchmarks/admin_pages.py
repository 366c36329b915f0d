"""Times the admin's pages on benchmarks.large_site's site, of whatever size that is."""

import argparse
import json
import time
from statistics import median

from benchmarks.large_site import start_django

MATCHES = "/admin/contests/match/"


def addresses():
    from django.db.models import Count

    from contests.models import Category, Match, Participant, Player

    counts = Participant.objects.values("player_id").annotate(played=Count("pk"))
    busiest = Player.objects.get(pk=counts.order_by("-played")[0]["player_id"]).name
    category = Category.objects.get(slug="main").pk
    middle = Match.objects.order_by("pk")[Match.objects.count() // 2]
    return {
        "home": "/admin/",
        "entry form": f"{MATCHES}add/",
        "suggestions, one letter": f"{MATCHES}suggestions/?q=m",
        "suggestions, whole name": f"{MATCHES}suggestions/?q={busiest}",
        "suggestions, mistyped": f"{MATCHES}suggestions/?q={busiest[:-2]}xx",
        "a match": f"{MATCHES}{middle.pk}/change/",
        "list": MATCHES,
        "list, page 200": f"{MATCHES}?p={min(200, Match.objects.count() // 50)}",
        "list by category, date": f"{MATCHES}?category={category}&until={middle.played_at.date()}",
        "list by a rare status": f"{MATCHES}?status=void",
        "search, busiest player": f"{MATCHES}?q={busiest}",
        "search, part of a name": f"{MATCHES}?q={busiest[:5]}",
        "search, one letter": f"{MATCHES}?q=a",
        "category": f"/admin/contests/category/{category}/change/",
        "staff ratings": f"/admin/contests/category/{category}/ratings/?page=50",
    }


def measure(repeats):
    """The median milliseconds of each page."""
    from django.test import Client

    from contests.models import User

    user, _ = User.objects.get_or_create(username="bench", is_staff=True, is_superuser=True)
    client, medians = Client(headers={"host": "localhost"}), {}
    client.force_login(user, "django.contrib.auth.backends.ModelBackend")
    for name, address in addresses().items():
        times = []
        for _ in range(repeats):
            began = time.perf_counter()
            response = client.get(address)
            times.append(1000 * (time.perf_counter() - began))
            assert response.status_code == 200, (name, response.status_code)
        medians[name] = round(median(times), 1)
    return medians


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=7)
    repeats = parser.parse_args().repeats
    start_django()
    print(json.dumps(measure(repeats), indent=2))
