"""Times replays and writes on the site that benchmarks.large_site made."""

import json
import random
import resource
import sys
import time
from dataclasses import replace
from functools import cache
from statistics import median

from benchmarks.large_site import start_django
from benchmarks.pages import random_duel

ORM_MATCHES = 3000
REPEATS = 15


def milliseconds(work, *arguments):
    began = time.perf_counter()
    work(*arguments)
    return 1000 * (time.perf_counter() - began)


@cache
def standing_model():
    """The table of current ratings that a plain Django site would keep, in place of checkpoints."""
    from django.db import connection, models

    class Standing(models.Model):
        rating = models.FloatField()
        deviation = models.FloatField()
        matches = models.IntegerField()

        class Meta:
            app_label = "benchmarks"

    with connection.cursor() as cursor:
        columns = "id bigint PRIMARY KEY, rating float, deviation float, matches integer"
        cursor.execute(f"CREATE TABLE IF NOT EXISTS benchmarks_standing ({columns})")
    return Standing


def orm_loop(standing):
    """The plain way: fetch each match's participants, rate it with the same engine, and save.

    It is spared what a real one would also pay: commits, reading states, clearing old entries.
    """
    from django.db import transaction

    from contests.models import Match
    from ratings.engine.rater import Rater
    from ratings.engine.rules import PRESETS
    from ratings.engine.state import Side
    from ratings.ledger.points import micros
    from ratings.models import Entry

    rater, states = Rater(PRESETS["glicko2"]), {}
    with transaction.atomic():
        for match in Match.objects.order_by("played_at", "pk")[:ORM_MATCHES]:
            rows, at = list(match.participants.order_by("side")), micros(match.played_at)
            sides = [
                Side([states.setdefault(r.player_id, rater.newcomer())], r.place) for r in rows
            ]
            for row, change in zip(rows, rater.rate(sides, at), strict=True):
                keys = {
                    "category_id": match.category_id,
                    "match": match,
                    "player_id": row.player_id,
                }
                Entry(generation=-1, at=at, side=row.side, **keys, **change._asdict()).save()
                if standing:
                    current = standing(
                        row.player_id, change.rating, change.deviation, change.matches
                    )
                    current.save(force_insert=change.matches == 1)
        transaction.set_rollback(True)


def orm_matches_per_second(standing):
    return 1000 * ORM_MATCHES / median(milliseconds(orm_loop, standing) for _ in range(3))


def correct_far_back():
    from contests.models import Match
    from contests.results import correct_match, result_of

    match = Match.objects.filter(category__slug="main").order_by("-played_at", "-pk")[1000]
    result = result_of(match)
    one, other = result.sides
    flipped = [replace(one, place=3 - one.place), replace(other, place=one.place)]
    return milliseconds(correct_match, match, replace(result, sides=flipped))


def measure(with_orm_loop):
    from contests.models import Match
    from contests.results import record_match
    from ratings.ledger.catching_up import rebuild
    from ratings.models import StaleMark

    random.seed(1)
    figures = {
        "matches": Match.objects.count(),
        "full replay": milliseconds(rebuild),
        "peak MB": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024,
        "record": median(milliseconds(record_match, random_duel()) for _ in range(REPEATS)),
        "correct": median(correct_far_back() for _ in range(REPEATS)),
    }
    if with_orm_loop:
        figures["ORM loop"] = orm_matches_per_second(standing_model())
        figures["ORM loop, ledger only"] = orm_matches_per_second(None)
    assert not StaleMark.objects.exists(), "a write was left unrated, and so not measured"
    return figures


if __name__ == "__main__":
    start_django()
    print(json.dumps(measure("--orm-loop" in sys.argv)))
