"""The public result files as plain matches, for measuring the engine without a database."""

import csv
from datetime import UTC, datetime
from itertools import groupby
from pathlib import Path

from ratings.engine.history import PastMatch, PastSide

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


def _rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return sorted(csv.DictReader(file), key=lambda row: row["date"])


def _time(day):
    return round(datetime.fromisoformat(day).replace(tzinfo=UTC).timestamp()) * 1_000_000


def football(folder=DATA):
    """The matches, and the teams' names in order of their numbers."""
    numbers, matches = {}, []
    for row in _rows(folder / "football.csv"):
        home, away = (numbers.setdefault(row[c], len(numbers)) for c in ("home_team", "away_team"))
        scored, conceded = float(row["home_score"]), float(row["away_score"])
        sides = (
            PastSide((home,), 1 + (scored < conceded), scored, row["neutral"] == "FALSE"),
            PastSide((away,), 1 + (conceded < scored), conceded),
        )
        matches.append(PastMatch(len(matches), _time(row["date"]), sides))
    return matches, list(numbers)


def formula1(folder=DATA):
    """The races, and the drivers' names in order of their numbers."""
    numbers, matches = {}, []
    races = groupby(_rows(folder / "formula1.csv"), lambda row: (row["date"], row["match"]))
    for (day, _), rows in races:
        sides = [
            PastSide((numbers.setdefault(row["player"], len(numbers)),), int(row["place"]))
            for row in rows
        ]
        matches.append(PastMatch(len(matches), _time(day), sides))
    return matches, list(numbers)
