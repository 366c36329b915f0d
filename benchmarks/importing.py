"""Importing and rating duels, against `rebuild_ratings` on them and against a tenth as many.

    python -m benchmarks.importing [--duels 200000]

Each command runs as users run it, in a process of its own, on a new SQLite database.
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
import time
from datetime import date, timedelta
from pathlib import Path
from typing import NamedTuple

MANAGE = Path(__file__).resolve().parents[1] / "manage.py"
DAYS = 3650
DUELS_PER_PLAYER = 10


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def write_duels(path: Path, duels: int) -> None:
    chance = random.Random(1)
    players = range(max(2, duels // DUELS_PER_PLAYER))
    with path.open("w", encoding="utf-8") as file:
        file.write("date,player1,player2,score1,score2\n")
        for number in range(duels):
            day = date(2015, 1, 1) + timedelta(days=number * DAYS // duels)
            one, two = chance.sample(players, 2)
            scores = f"{chance.randint(0, 11)},{chance.randint(0, 11)}"
            file.write(f"{day},Player {one},Player {two},{scores}\n")


def run(folder: str, *arguments: str) -> Cost:
    environment = {**os.environ, "ARENA_DATA_DIR": folder, "DATABASE_URL": ""}
    with tempfile.TemporaryFile() as said:
        began = time.perf_counter()
        process = subprocess.Popen(
            [sys.executable, MANAGE, *arguments], env=environment, stdout=said, stderr=said
        )
        _pid, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - began
        if status:
            said.seek(0)
            sys.exit(said.read().decode())
    return Cost(seconds, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6)


def measure(duels: int) -> dict[str, Cost]:
    with tempfile.TemporaryDirectory() as folder:
        write_duels(path := Path(folder) / "duels.csv", duels)
        run(folder, "migrate")
        importing = "import_results", str(path), "--category", "duels"
        costs = {
            "import and rate": run(folder, *importing),
            "rebuild_ratings": run(folder, "rebuild_ratings"),
            "import again": run(folder, *importing),
        }
    for name, cost in costs.items():
        print(f"{duels:>9,} duels  {name:<16}{cost.seconds:7.1f} s{cost.megabytes:7.0f} MB")
    return costs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--duels", type=int, default=200_000)
    duels = parser.parse_args().duels
    tenth, whole = measure(duels // 10), measure(duels)
    seconds = whole["import and rate"].seconds
    print(f"import / rebuild: {seconds / whole['rebuild_ratings'].seconds:.1f} (at most 4)")
    print(f"ten times the rows: {seconds / tenth['import and rate'].seconds:.1f} (at most 12)")


if __name__ == "__main__":
    main()
