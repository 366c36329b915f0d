"""Glicko-2, with each match as one rating period.

Symbols and step numbers follow Mark Glickman's "Example of the Glicko-2 system" (2022).
"""

from collections.abc import Sequence
from math import exp, fsum, log, pi, sqrt
from typing import cast

import numpy as np

from ratings.engine import odds
from ratings.engine.rules import Rules
from ratings.engine.state import DAY, Side, State, Update

SCALE = 173.7178
G_FACTOR = 3 / (pi * SCALE) ** 2
TOLERANCE = 1e-6
MAX_ITERATIONS = 100
NEWTON_REACH = 0.002

# What a match says about one side: 1/v, Δ/v, and its mean expected and actual score.
Evidence = tuple[float, float, float, float]


def g(deviation: float) -> float:
    return 1.0 / sqrt(1.0 + G_FACTOR * deviation * deviation)


def against(gap: float, deviation: float, score: float) -> Evidence:
    """Steps 3 and 4 for one opponent, rated `gap` lower with that deviation."""
    weight = 1.0 / sqrt(1.0 + G_FACTOR * deviation * deviation)
    expected = odds.logistic(weight * gap / SCALE)
    information = weight * weight * expected * (1.0 - expected)
    return information, weight * (score - expected), expected, score


def new_volatility(sigma: float, spread: float, delta2: float, tau: float) -> float:
    """Step 5. `spread` is φ² + v."""
    e_a, tau2 = sigma * sigma, tau * tau
    total = spread + e_a
    step = tau2 * e_a * (delta2 - total) / (2.0 * total * total)
    # After all but a great upset f has one root, so close to a that a step of Newton's method
    # lands within the tolerance.
    if -NEWTON_REACH < step < NEWTON_REACH and delta2 * tau2 < 4.0 * spread and e_a < total / 100.0:
        return sigma * exp(0.5 * step / (1.0 - step))
    return searched_volatility(sigma, spread, delta2, tau)


def searched_volatility(sigma: float, spread: float, delta2: float, tau: float) -> float:
    """Step 5 as published, by the Illinois method."""
    a = x_a = 2 * log(sigma)
    excess, tau2 = delta2 - spread, tau * tau

    def f(x: float) -> float:
        e_x = exp(x)
        total = spread + e_x
        return e_x * (excess - e_x) / (2 * total * total) - (x - a) / tau2

    x_b = log(excess) if excess > 0 else a - tau
    f_a, f_b = f(x_a), f(x_b)
    while excess <= 0 and f_b < 0:
        x_b -= tau
        f_b = f(x_b)
    for _ in range(MAX_ITERATIONS):
        if -TOLERANCE <= x_b - x_a <= TOLERANCE or f_a == f_b:
            break
        x_c = x_a + (x_a - x_b) * f_a / (f_b - f_a)
        f_c = f(x_c)
        if f_c * f_b <= 0:
            x_a, f_a = x_b, f_b
        else:
            f_a /= 2
        x_b, f_b = x_c, f_c
    return exp(x_a / 2)


def root_mean_square(values: Sequence[float]) -> float:
    return sqrt(fsum(value * value for value in values) / len(values))


class Glicko2:
    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.idle_rate = SCALE * SCALE / (rules.period_days * DAY)

    def newcomer(self) -> State:
        rules = self.rules
        return State(float(rules.start), float(rules.deviation), rules.volatility)

    def deviation_at(self, state: State, at: int) -> float:
        """The deviation after idle time, to which provisional players are immune."""
        rules, deviation, last = self.rules, state.deviation, state.last_played
        if last is not None and at > last and state.matches >= rules.provisional_matches:
            sigma = state.volatility
            deviation = sqrt(deviation * deviation + sigma * sigma * (at - last) * self.idle_rate)
        return deviation if deviation < rules.max_deviation else rules.max_deviation

    def spread(self, members: Sequence[State], at: int) -> float:
        if len(members) == 1:
            return self.deviation_at(members[0], at)
        return root_mean_square([self.deviation_at(member, at) for member in members])

    def period(self, deviation: float, sigma: float, evidence: Evidence) -> Update:
        """Steps 5 to 8 for one player."""
        rules = self.rules
        information, surprise, expected, actual = evidence
        phi2 = deviation * deviation / (SCALE * SCALE)
        delta = surprise / information
        sigma = new_volatility(sigma, phi2 + 1.0 / information, delta * delta, rules.tau)
        if sigma > rules.max_volatility:
            sigma = rules.max_volatility
        phi2 = 1.0 / (1.0 / (phi2 + sigma * sigma) + information)
        after = SCALE * sqrt(phi2)
        if after > rules.max_deviation:
            after = rules.max_deviation
        return SCALE * phi2 * surprise, expected, actual, 0.0, deviation, after, sigma

    def updates(self, sides: Sequence[Side], ratings: Sequence[float], at: int) -> list[Update]:
        if len(sides) > 2:
            spreads = [self.spread(side.members, at) for side in sides]
            evidence = self._field_evidence([side.place for side in sides], ratings, spreads)
        else:
            (one, place, _, _), (other, other_place, _, _) = sides
            score, gap = odds.duel_score(place, other_place), ratings[0] - ratings[1]
            if len(one) == 1 == len(other):
                return self._duel(one[0], other[0], gap, score, at)
            evidence = [
                against(gap, self.spread(other, at), score),
                against(-gap, self.spread(one, at), 1 - score),
            ]
        return [
            self.period(self.deviation_at(member, at), member.volatility, seen)
            for side, seen in zip(sides, evidence, strict=True)
            for member in side.members
        ]

    def _duel(self, one: State, other: State, gap: float, score: float, at: int) -> list[Update]:
        """The commonest match, without the cost of averaging teams."""
        deviation, other_deviation = self.deviation_at(one, at), self.deviation_at(other, at)
        return [
            self.period(deviation, one.volatility, against(gap, other_deviation, score)),
            self.period(other_deviation, other.volatility, against(-gap, deviation, 1.0 - score)),
        ]

    def _field_evidence(
        self, places: Sequence[int], ratings: Sequence[float], spreads: Sequence[float]
    ) -> list[Evidence]:
        count = len(places)
        # Summing in one fixed order makes the result independent of the listing, to the last bit.
        order = np.lexsort((spreads, ratings, places))
        place, rating = np.array(places)[order], np.array(ratings)[order]
        weight = 1 / np.sqrt(1 + G_FACTOR * np.array(spreads)[order] ** 2)

        def sums(own: odds.Floats) -> odds.Floats:
            chance = odds.logistics((own[:, None] - rating) * (weight / SCALE))
            weighted = chance * weight
            terms = (weighted * weight * (1 - chance), weighted, chance)
            return np.array([term.sum(axis=1) for term in terms]).T

        information, weighted_expected, expected = odds.tabulate(sums, rating, count).T

        first, last = odds.positions(place.tolist())
        ahead = np.concatenate(([0.0], weight.cumsum()))
        weighted_actual = ahead[-1] - (ahead[first - 1] + ahead[last]) / 2

        # Each side also met itself, in a tie at even odds: no surprise, but information to remove.
        information = np.maximum(information - weight * weight / 4, 1e-15)
        share = min(1.0, self.rules.field_weight / (count + 1))
        evidence = np.empty((count, 4))
        evidence[order, 0] = share * information
        evidence[order, 1] = share * (weighted_actual - weighted_expected)
        evidence[order, 2] = (expected - 0.5) / (count - 1)
        evidence[:, 3] = odds.field_scores(places)
        return cast(list[Evidence], evidence.tolist())
