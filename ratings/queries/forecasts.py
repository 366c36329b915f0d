"""What a category's system has learnt, and how well its forecasts have held up."""

from typing import NamedTuple

import numpy as np

from ratings.engine.rater import DRAW, WIN, Rater
from ratings.engine.rules import SYSTEMS
from ratings.ledger import rows
from ratings.ledger.points import BEGINNING, END, Point
from ratings.ledger.snapshots import snapshots
from ratings.models import Ledger
from ratings.queries.disclosure import SMALLEST_FIELD

LATEST_ENTRIES = 5000
FEWEST_FORECASTS, FEWEST_IN_STEP = 100, 20
STEPS = 5


class TrackRecord(NamedTuple):
    """The favourites' mean expected and actual score."""

    expected: float
    scored: float
    forecasts: int
    # The same three figures for each step of confidence that has enough forecasts.
    steps: list[tuple[float, float, int]]


def rater_now(ledger: Ledger) -> Rater:
    """A rater that knows all that the category's matches have taught."""
    return Rater(ledger.rules, snapshots([(ledger, END)])[0].beliefs)


def track_record(ledger: Ledger) -> TrackRecord | None:
    """From the latest matches, and only expectations that their pages show. None if too few."""
    earliest = rows.fetch(
        f"SELECT at, match_id FROM {rows.ENTRIES} WHERE {rows.visible(ledger)}"
        f" {rows.NEWEST_FIRST} LIMIT 1 OFFSET {LATEST_ENTRIES:d}"
    )
    alone_in_field = (
        f"sides >= {SMALLEST_FIELD:d} AND side_rating = rating_before"
        f" AND matches > {ledger.rules.provisional_matches:d}"
    )
    found = rows.fetch(
        f"SELECT DISTINCT match_id, side, sides, outcome, expected, actual FROM {rows.ENTRIES}"
        f" WHERE {rows.visible(ledger, Point(*earliest[0]) if earliest else BEGINNING)}"
        f" AND (settled = 1 OR {alone_in_field})"
    )
    sides, outcome, expected, actual = np.array(found).reshape(-1, 6).T[2:]
    system = SYSTEMS[ledger.rules.system](ledger.rules)
    expected = system.as_score(expected, sides)
    # A drawn duel is half a win, whatever the system makes of a tie.
    in_duel = (outcome == WIN) + (outcome == DRAW) / 2
    scored = np.where(sides == 2, in_duel, system.as_score(actual, sides))[expected > 0.5]
    expected = expected[expected > 0.5]
    if len(expected) < FEWEST_FORECASTS:
        return None
    step = np.minimum((expected - 0.5) * 2 * STEPS, STEPS - 1).astype(np.intp)
    steps = [
        (float(expected[step == number].mean()), float(scored[step == number].mean()), count)
        for number, count in enumerate(np.bincount(step).tolist())
        if count >= FEWEST_IN_STEP
    ]
    return TrackRecord(float(expected.mean()), float(scored.mean()), len(expected), steps)
