"""The fair play checks on the plainest league, from a CSV file to `fair_play --json`.

It shares no code with the engine or with benchmarks/league.py: skills are fixed and normal, play
is in rounds, and the pairing follows an Elo of its own.
"""

import argparse
import json
import os
import random
import subprocess
import sys
from collections import Counter
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

MANAGE = Path(__file__).parents[1] / "manage.py"
MONTHS = 3
ROLES = {"steady": 260, "newcomer": 20, "throws-12": 10, "throws-15": 10}
# Neighbours in rating order meet, after each rating is blurred by this many points.
BLUR = {"near": 50, "random": 1e9}


def chance(gap):
    return 1 / (1 + 10 ** (-gap / 400))


def play(seed, pace, pairing):
    """Yields (time, winner, loser). A name begins with the player's role."""
    draw = random.Random(seed)
    skill = {
        f"{role} {seed}-{number}": draw.gauss(1500, 200)
        for role, count in ROLES.items()
        for number in range(count)
    }
    elo, last_month, thrown = dict.fromkeys(skill, 1500.0), (MONTHS - 1) * pace, {}
    for name in skill:
        if name.startswith("throws"):
            length = int(name.split()[0].removeprefix("throws-"))
            first = last_month + draw.randint(0, pace - length)
            thrown[name] = range(first, first + length)

    for turn in range(MONTHS * pace):
        at = datetime(2025, 1, 1, tzinfo=UTC) + timedelta(days=30) * turn / pace
        growth = 300 * (turn - last_month) / pace - 150
        now = {
            name: value + growth * name.startswith("newcomer")
            for name, value in skill.items()
            if turn >= last_month or not name.startswith("newcomer")
        }
        queue = sorted(now, key=lambda name: draw.gauss(elo[name], BLUR[pairing]))
        throwing = {name for name, turns in thrown.items() if turn in turns}
        while queue:
            one = queue.pop()
            # Two who are throwing could not both lose.
            other = next((n for n in reversed(queue) if not {one, n} <= throwing), None)
            if other is None:
                break
            queue.remove(other)
            won = draw.random() < chance(now[one] - now[other])
            if one in throwing or (not won and other not in throwing):
                one, other = other, one
            change = 24 * chance(elo[other] - elo[one])
            elo[one] += change
            elo[other] -= change
            yield at, one, other


def write_csv(path, matches):
    rows = (f"{at:%Y-%m-%d %H:%M},{winner},{loser}\n" for at, winner, loser in matches)
    path.write_text("date,winner,loser\n" + "".join(rows))


def flagged_roles(flags):
    """How many of each role were flagged: the honest for anything, throwers for sandbagging."""
    names = {
        flag["player"]
        for flag in flags
        if flag["kind"] == "sandbagging" or not flag["player"].startswith("throws")
    }
    return Counter(name.split()[0] for name in names)


def check(seeds, pace, pairing):
    """Import each league as a category of a scratch site, and return the site's flags."""
    with TemporaryDirectory() as folder:
        shared = ("DATABASE_URL", "CACHE_URL")
        settings = {name: value for name, value in os.environ.items() if name not in shared}
        settings["ARENA_DATA_DIR"] = folder

        def arena(*arguments):
            command = [sys.executable, MANAGE, *arguments]
            return subprocess.run(command, env=settings, check=True, capture_output=True).stdout

        arena("migrate")
        results = Path(folder) / "results.csv"
        for seed in seeds:
            write_csv(results, play(seed, pace, pairing))
            arena("import_results", results, "--category", f"league-{seed}")
        return json.loads(arena("fair_play", "--json"))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--leagues", type=int, default=5)
    parser.add_argument("--first-seed", type=int, default=3000, help="the limits were set on 0-99")
    parser.add_argument("--paces", type=int, nargs="+", default=[30, 100, 300])
    parser.add_argument("--pairing", choices=BLUR, default="near")
    options = parser.parse_args()

    seeds = range(options.first_seed, options.first_seed + options.leagues)
    groups = {"honest": ["steady", "newcomer"]} | {role: [role] for role in ROLES}
    for pace in options.paces:
        flagged = flagged_roles(check(seeds, pace, options.pairing))
        print(f"{pace} matches a month")
        for group, roles in groups.items():
            count = options.leagues * sum(ROLES[role] for role in roles)
            share = sum(flagged[role] for role in roles) / count
            print(f"  {share:7.2%} of {count:5}  {group}", flush=True)


if __name__ == "__main__":
    main()
