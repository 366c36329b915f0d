"""Importing, rating and paging one very large contest.

    python -m benchmarks.large_contest [--entrants 30000]

Each step runs in a process of its own, on a new SQLite database. Memory is that process's peak.
"""

import argparse
import json
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from random import Random

from benchmarks.importing import run

PROBLEMS = "ABCDEFGH"
PAGES = """
from django.test import Client
for page in 1, {entrants} // 400 + 1, ({entrants} - 1) // 200 + 1:
    reply = Client().get(f"/contests/round/?page={{page}}", HTTP_HOST="localhost")
    assert reply.status_code == 200, reply.status_code
"""
REJUDGE = """
from contests.models.entrants import Submission
first = Submission.objects.filter(verdict="WA").order_by("pk")[:50]
Submission.objects.filter(pk__in=list(first.values_list("pk", flat=True))).update(verdict="AC")
"""


def attempts(chance):
    """One entrant's (problem, minute, rejections, solved), until a problem defeats them."""
    minute, skill = 0, chance.uniform(0.6, 0.95)
    for problem in PROBLEMS:
        minute += chance.randint(2, 30)
        solved = chance.random() < skill
        yield problem, minute, chance.choice([0, 0, 1, 2]) + (not solved), solved
        if not solved:
            return


def write_submissions(path, entrants):
    chance = Random(1)
    with path.open("w") as file:
        file.write("player,problem,minute,verdict\n")
        for number in range(entrants):
            for problem, minute, rejections, solved in attempts(chance):
                for verdict in ["WA"] * rejections + ["AC"] * solved:
                    file.write(f"coder{number},{problem},{minute},{verdict}\n")


def write_codeforces(path, entrants):
    chance, rows = Random(1), []
    for number in range(entrants):
        results = [{"points": 0.0, "rejectedAttemptCount": 0, "type": "FINAL"} for _ in PROBLEMS]
        for result, (_, minute, rejections, solved) in zip(results, attempts(chance), strict=False):
            result["rejectedAttemptCount"] = rejections
            if solved:
                result |= {"points": 1000.0 - 2 * minute, "bestSubmissionTimeSeconds": minute * 60}
        party = {"members": [{"handle": f"coder{number}"}], "participantType": "CONTESTANT"}
        points = sum(result["points"] for result in results)
        rows.append({"party": party, "points": points, "penalty": 0, "problemResults": results})
    rows.sort(key=lambda row: -row["points"])
    ranks = {}
    for position, row in enumerate(rows, start=1):
        row["rank"] = ranks.setdefault(row["points"], position)
    contest = {"name": "Round", "type": "CF", "phase": "FINISHED"}
    result = {"contest": contest, "problems": [{"index": each} for each in PROBLEMS], "rows": rows}
    path.write_text(json.dumps({"status": "OK", "result": result}))


def measure(name, write, entrants):
    with tempfile.TemporaryDirectory() as folder:
        # Apart, since a child's peak memory starts from its parent's.
        with ProcessPoolExecutor(1) as pool:
            pool.submit(write, path := Path(folder) / "contest", entrants).result()
        print(f"{name}: {entrants:,} entrants, {path.stat().st_size / 1e6:.1f} MB")
        run(folder, "migrate")
        where = "--category", "coding", "--slug", "round", "--date", "2025-01-01"
        steps = {
            "start-up alone": ("shell", "-c", "pass"),
            "import and rate": ("import_contest", str(path), *where),
            "first, middle and last page": ("shell", "-c", PAGES.format(entrants=entrants)),
            "export_standings": ("export_standings", "round"),
        }
        if write is write_submissions:
            steps["rejudge 50 runs"] = "shell", "-c", REJUDGE
        for step, arguments in steps.items():
            cost = run(folder, *arguments)
            print(f"  {step:<30}{cost.seconds:7.1f} s{cost.megabytes:7.0f} MB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--entrants", type=int, default=30_000)
    size = parser.parse_args().entrants
    measure("Submissions CSV", write_submissions, size)
    measure("Codeforces JSON", write_codeforces, size)
