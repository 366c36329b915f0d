"""Two players side by side: what has happened between them, and what a match now would do."""

from dataclasses import dataclass, replace

import numpy as np
from django.utils import timezone

from ratings.engine.rater import Rater
from ratings.engine.shapes import Side, State
from ratings.engine.tiers import shown_change
from ratings.ledger.points import micros
from ratings.public.form import Record
from ratings.public.trails import Trail


def meetings(one: Trail, other: Trail) -> tuple[list[int], Record]:
    """The rated matches that set them against each other, latest first, and the first's record."""
    _, own, theirs = np.intersect1d(one["match_id"], other["match_id"], return_indices=True)
    order = np.argsort(-own)
    one, other = one[own[order]], other[theirs[order]]
    opposed = one["side"] != other["side"]
    outcomes = np.sign(other["place"] - one["place"])[opposed]
    return one["match_id"][opposed].tolist(), Record.of(outcomes.tolist())


@dataclass(frozen=True, slots=True)
class Forecast:
    """For a duel on neutral ground. Each pair is the shown change of the first, then the second."""

    chance: float
    first_wins: tuple[int, ...]
    draw: tuple[int, ...]
    second_wins: tuple[int, ...]


def forecast(rater: Rater, one: State | None, other: State | None) -> Forecast | None:
    """None unless both are established, since any part of it would give a rating away."""
    if not one or not other or min(one.matches, other.matches) < rater.rules.provisional_matches:
        return None
    now = micros(timezone.now())

    def stakes(place: int, other_place: int) -> tuple[int, ...]:
        sides = [Side([replace(one)], place), Side([replace(other)], other_place)]
        return tuple(shown_change(c.rating_before, c.rating) for c in rater.rate(sides, now))

    chance = rater.forecast(Side([one], 1), Side([other], 1), now)
    return Forecast(chance, stakes(1, 2), stakes(1, 1), stakes(2, 1))
