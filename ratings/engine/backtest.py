"""Forecasts every match before rating it, and scores the forecasts."""

from array import array
from collections.abc import Iterator, Sequence
from itertools import combinations
from math import inf, log, sqrt
from typing import NamedTuple

import numpy as np

from ratings.engine import odds
from ratings.engine.history import MemoryReplay, Openings, PastMatch
from ratings.engine.odds import Floats
from ratings.engine.rules import Rules

COIN_FLIP = log(2)
# Past this, each side of a large match meets a random draw of the others, weighted up to match.
MOST_PAIRS = 2_000_000
# Neighbouring matches share players and form, so an interval treats stretches as its units.
STRETCHES = 40
FEWEST_STRETCHES = 10
CALIBRATION_STEPS = 10


class Score(NamedTuple):
    log_loss: float
    accuracy: float | None  # None if every pair was drawn


class Difference(NamedTuple):
    """One log loss minus another, with a 95% interval. Negative means better."""

    mean: float
    low: float
    high: float

    @property
    def clear(self) -> bool:
        return self.low > 0 or self.high < 0


class Bin(NamedTuple):
    """Forecasts of about the same confidence: what the favourites were given, and what they got."""

    forecast: float
    actual: float
    pairs: int


class Scorer:
    """Replays all the matches, and scores those from number `first_scored` on.

    A forecast is an array of log-odds, one for each scored pair of sides.
    """

    def __init__(self, matches: Sequence[PastMatch], openings: Openings, first_scored: int) -> None:
        self.matches, self.openings, self.first_scored = matches, openings, first_scored
        sizes = [len(match.sides) for match in matches[first_scored:]]
        crowded = sum(size * (size - 1) // 2 for size in sizes) > MOST_PAIRS
        draws = max(1, MOST_PAIRS // sum(sizes)) if crowded else max(sizes, default=0)
        table, offset = array("d"), 0
        for number, match in enumerate(matches[first_scored:]):
            for one, other, outcome, weight in _pairs(match, draws):
                table.extend((number, offset + one, offset + other, outcome, weight))
            offset += len(match.sides)
        self._sides = offset
        columns = np.array(table).reshape(-1, 5).T
        self.match, self._one, self._other = columns[:3].astype(np.intp)
        self.outcome: Floats = columns[3].copy()
        self.weight: Floats = columns[4].copy()

    def __len__(self) -> int:
        return len(self.outcome)

    def forecast(self, rules: Rules) -> Floats:
        replay = MemoryReplay(rules, self.openings)
        advance, system = replay.rater.advance, replay.rater.system
        seen = array("d")
        for number, match in enumerate(self.matches):
            sides, at = replay.sides(match), match.at
            if number >= self.first_scored:
                for side in sides:
                    seen.extend(system.strength(side, at))
            advance(sides, at)
        strengths, exponents = np.array(seen).reshape(self._sides, -1).T, np.empty(len(self))
        for pairs in odds.row_blocks(len(self), len(strengths)):
            one, other = strengths[:, self._one[pairs]], strengths[:, self._other[pairs]]
            exponents[pairs] = system.log_odds(one, other)
        return exponents.clip(-odds.MAX_EXPONENT, odds.MAX_EXPONENT)

    def losses(self, forecast: Floats) -> Floats:
        losses: Floats = np.logaddexp(0, forecast) - self.outcome * forecast
        return losses

    def score(self, forecast: Floats) -> Score:
        log_loss = float(np.average(self.losses(forecast), weights=self.weight))
        decided = self.weight * (self.outcome != 0.5)
        # An even forecast is half right, so that listing the winner first earns nothing.
        right = (1 + np.sign(forecast * (self.outcome - 0.5))) / 2
        return Score(log_loss, float(np.average(right, weights=decided)) if decided.any() else None)

    def difference(self, forecast: Floats, baseline: Floats) -> Difference:
        gaps = self.losses(forecast) - self.losses(baseline)
        mean = float(np.average(gaps, weights=self.weight))
        scored, rank = np.unique(self.match, return_inverse=True)
        count = min(STRETCHES, len(scored))
        if count < FEWEST_STRETCHES:
            return Difference(mean, -inf, inf)
        residuals = np.bincount(rank * count // len(scored), (gaps - mean) * self.weight)
        error = sqrt((residuals**2).sum() * count / (count - 1)) / float(self.weight.sum())
        student = 1.96 + 2.7 / (count - 1)  # Student's t at 97.5%, to within 0.01
        return Difference(mean, mean - student * error, mean + student * error)

    def calibration(self, forecast: Floats) -> list[Bin]:
        chance = odds.logistics(np.abs(forecast))
        result = 0.5 + np.sign(forecast) * (self.outcome - 0.5)
        step = ((chance - 0.5) * 2 * CALIBRATION_STEPS).astype(np.intp)
        totals = (np.bincount(step, self.weight * value) for value in (chance, result, 1))
        return [
            Bin(float(given / pairs), float(got / pairs), round(pairs))
            for given, got, pairs in zip(*totals, strict=True)
            if pairs
        ]


def _pairs(match: PastMatch, draws: int) -> Iterator[tuple[int, int, float, float]]:
    """Two sides' positions in the listing, the first one's outcome, and the pair's weight."""
    places = [side.place for side in match.sides]
    count, weight = len(places), 1.0
    pairs: Iterator[tuple[int, int]] = combinations(range(count), 2)
    if count > 2 * draws + 1:
        ring = np.random.default_rng(count).permutation(count).tolist()
        steps = range(1, draws + 1)
        pairs = ((ring[seat], ring[seat - step]) for seat in range(count) for step in steps)
        weight = (count - 1) / (2 * draws)
    for one, other in pairs:
        if count == 2 or places[one] != places[other]:
            yield one, other, odds.duel_score(places[one], places[other]), weight
