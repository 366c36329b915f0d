"""A busy bot arena: steady writes to a real server's API, a few of which arrive long after play.

It runs on the site that benchmarks.large_site made, and checks each reply against the engine.
"""

import json
import random
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from statistics import median

from benchmarks.large_site import start_django

WRITES, PER_SECOND, LATE_SHARE = 350, 12, 0.02
# So few that a late result moves the ratings in later replies, and a stale one shows.
PLAYERS = 100

PREPARE = """
import json
token = Token(user=User.objects.create_superuser("bots"), name="bots")
secret = token.issue()
token.save()
played = Match.objects.filter(category__slug="main").order_by("-played_at")[{back}].played_at
slugs = list(Player.objects.order_by("pk").values_list("slug", flat=True)[:{players}])
print(json.dumps([secret, played.isoformat(), slugs]))
"""


def send(site, matches_late):
    """Each goes out at its set time, however slow the replies before it."""
    secret, long_ago, slugs = site.python(PREPARE.format(back=matches_late, players=PLAYERS))
    draw, bodies = random.Random(1), []
    for _ in range(WRITES):
        duel = enumerate(draw.sample(slugs, 2), 1)
        sides = [{"players": [{"slug": slug}], "place": place} for place, slug in duel]
        bodies.append({"category": "main", "sides": sides})
    for body in draw.sample(bodies, round(WRITES * LATE_SHARE)):
        body["played"] = long_ago

    def post(body):
        sent, headers = time.monotonic(), {"Authorization": f"Bearer {secret}"}
        status, text = site.request("/api/v1/matches", body, headers=headers)
        assert status == 201, text
        times = {"sent": sent, "answered": time.monotonic()}
        return json.loads(text) | times | {"late": "played" in body}

    server = site.serve()
    with ThreadPoolExecutor(WRITES) as senders:
        began, replies = time.monotonic(), []
        for number, body in enumerate(bodies):
            time.sleep(max(0, began + number / PER_SECOND - time.monotonic()))
            replies.append(senders.submit(post, body))
    site.wait_until_rated()
    server.terminate()
    server.wait()
    return [reply.result() for reply in replies]


def count_exact(replies):
    """Those that gave the ratings of a replay from nothing, over the results stored by then.

    That includes every late result stored before the reply's own match. One stored after it may
    or may not be included, if it had been sent by the time of the reply.
    """
    from contests.models import Category, Player
    from ratings.engine.history import MemoryReplay
    from ratings.engine.tiers import shown
    from ratings.ledger.history import read_past

    late = sorted((reply for reply in replies if reply["late"]), key=lambda reply: reply["id"])
    past = read_past(Category.objects.get(slug="main").pk)
    slugs = dict(Player.objects.values_list("pk", "slug"))
    given = {
        reply["id"]: {p["slug"]: p["rating"] for side in reply["sides"] for p in side["players"]}
        for reply in replies
    }
    matches, start = list(past.matches()), MemoryReplay(past.rules, past.openings)
    first = next(number for number, match in enumerate(matches) if match.id in given)
    for match in matches[:first]:
        start.rater.advance(start.sides(match), match.at)

    exact = set()
    for stored in range(len(late) + 1):
        included, to_come = late[:stored], {reply["id"] for reply in late[stored:]}
        possible = {
            reply["id"]
            for reply in replies
            if all(reply["id"] < pk for pk in to_come)
            and all(other["sent"] < reply["answered"] for other in included)
        }
        replay = deepcopy(start)
        for match in matches[first:]:
            if match.id not in to_come:
                replay.rater.advance(replay.sides(match), match.at)
            if match.id in possible:
                players = (pk for side in match.sides for pk in side.players)
                ratings = {slugs[pk]: shown(replay.states[pk].rating) for pk in players}
                if ratings == given[match.id]:
                    exact.add(match.id)
    wrong = [pk for pk, ratings in given.items() if any(ratings.values()) and pk not in exact]
    assert not wrong, f"the replies for matches {wrong} carried wrong ratings"
    return len(exact)


def hand_overs():
    """The milliseconds from a write's asking for the worker until the worker took the job."""
    from django_tasks_db.models import DBTaskResult

    tasks = DBTaskResult.objects.filter(queue_name="replay", started_at__isnull=False)
    return [round(1000 * (task.started_at - task.enqueued_at).total_seconds()) for task in tasks]


def summary(replies):
    waits = [1000 * (reply["answered"] - reply["sent"]) for reply in replies]
    return {
        "replies": len(replies),
        "exact replies": count_exact(replies),
        "median reply": median(waits),
        "slowest reply": max(waits),
        "hand-overs": hand_overs(),
    }


if __name__ == "__main__":
    start_django()
    print(json.dumps(summary(json.load(sys.stdin))))
