"""Times replays and writes on the site that benchmarks.large_site made."""

import json
import random
import resource
import time
from dataclasses import replace
from itertools import groupby
from statistics import median

from benchmarks.large_site import start_django
from benchmarks.pages import random_duel

ORM_MATCHES = 3000
REPEATS = 15


def milliseconds(work, *arguments):
    began = time.perf_counter()
    work(*arguments)
    return 1000 * (time.perf_counter() - began)


def orm_loop():
    """The plain way: read each match's participants, rate it with the same engine, save its rows.

    It is spared the commits, the standings table and the clearing up that a real one would need.
    """
    from django.db import transaction

    from contests.models import Match
    from ratings.engine.rater import Rater
    from ratings.engine.rules import PRESETS
    from ratings.engine.shapes import Side
    from ratings.ledger.points import micros
    from ratings.models import Entry

    rater, states = Rater(PRESETS["glicko2"]), {}
    with transaction.atomic():
        for match in Match.objects.order_by("played_at", "pk")[:ORM_MATCHES]:
            rows, at = list(match.participants.order_by("side")), micros(match.played_at)
            teams = [list(team) for _, team in groupby(rows, lambda row: row.side)]
            sides = [
                Side(
                    [states.setdefault(r.player_id, rater.newcomer()) for r in team], team[0].place
                )
                for team in teams
            ]
            for row, change in zip(rows, rater.rate(sides, at), strict=True):
                keys = {
                    "category_id": match.category_id,
                    "match": match,
                    "player_id": row.player_id,
                }
                Entry(generation=-1, at=at, side=row.side, **keys, **change._asdict()).save()
        transaction.set_rollback(True)


def correct_far_back():
    from contests.models import Match
    from contests.results import correct_match, result_of

    match = Match.objects.filter(category__slug="main").order_by("-played_at", "-pk")[1000]
    result = result_of(match)
    one, other = result.sides
    flipped = [replace(one, place=3 - one.place), replace(other, place=one.place)]
    return milliseconds(correct_match, match, replace(result, sides=flipped))


def measure():
    from contests.models import Match
    from contests.results import record_match
    from ratings.ledger.catching_up import rebuild
    from ratings.models import StaleMark

    random.seed(1)
    figures = {
        "matches": Match.objects.count(),
        "full replay": milliseconds(rebuild),
        "peak MB": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024,
        "ORM loop, a match": median(milliseconds(orm_loop) for _ in range(3)) / ORM_MATCHES,
        "record": median(milliseconds(record_match, random_duel()) for _ in range(REPEATS)),
        "correct": median(correct_far_back() for _ in range(REPEATS)),
    }
    assert not StaleMark.objects.exists(), "a write was left unrated, and so not measured"
    return figures


if __name__ == "__main__":
    start_django()
    print(json.dumps(measure()))
