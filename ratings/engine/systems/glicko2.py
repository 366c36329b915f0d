"""Glicko-2, with each match as one rating period.

Symbols and step numbers follow Mark Glickman's "Example of the Glicko-2 system" (2022).
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from math import exp, fsum, log, sqrt
from typing import cast

import numpy as np

from ratings.engine import odds
from ratings.engine.odds import G_FACTOR, SCALE
from ratings.engine.rules import Rules
from ratings.engine.state import DAY, Side, State, Update
from ratings.engine.systems.base import Knob, Preset, StartingPoint, System, Text, parameter
from ratings.engine.systems.base import gettext_noop as _
from ratings.engine.tiers import shown

TOLERANCE = 1e-6
MAX_ITERATIONS = 100
NEWTON_REACH = 0.002
SCALE2 = SCALE * SCALE

# What a match says about one side: 1/v, Δ/v, and its mean expected and actual score.
Evidence = tuple[float, float, float, float]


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
    for _step in range(MAX_ITERATIONS):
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


@dataclass(frozen=True, slots=True)
class Glicko2Rules(Rules):
    system: str = "glicko2"
    deviation: float = parameter(350, _("start deviation"), (10, 1000))
    max_deviation: float = parameter(350, _("largest deviation"), (10, 1000))
    volatility: float = parameter(0.06, _("start volatility"), (0.001, 0.5))
    max_volatility: float = parameter(0.1, _("largest volatility"), (0.001, 0.5))
    tau: float = parameter(0.5, _("tau"), (0.05, 2), _("How fast volatility may change."))
    period_days: float = parameter(
        7,
        _("idle period (days)"),
        (0.01, 3650),
        _("The shorter it is, the faster an idle player's deviation grows."),
    )
    field_weight: float = parameter(
        3,
        _("weight of a large field"),
        (0.5, 100),
        _("The most duels that one finish among many sides is worth."),
    )


class Glicko2(System[Glicko2Rules]):
    label = _("Glicko-2")
    rules_class = Glicko2Rules
    presets = {
        "glicko2": Preset(
            label, _("finds a newcomer's level quickly, by a published method."), Glicko2Rules()
        )
    }
    has_deviation = True

    def __init__(self, rules: Glicko2Rules) -> None:
        super().__init__(rules)
        self.idle_rate = SCALE2 / (rules.period_days * DAY)

    def describe(self) -> Iterator[Text]:
        rules = self.rules
        yield Text(
            _(
                "Each rating has a deviation, the ± beside it, which says how unsure it is. It"
                " starts at %(deviation)s and shrinks with play. The larger your deviation, the"
                " further a result moves you; the larger your opponent’s, the less."
            ),
            deviation=round(rules.deviation, 1),
        )
        yield Text(
            _(
                "Time away costs certainty, never points: an established player’s deviation grows"
                " a little for every %(days)s days without a match, up to %(most)s. Volatility"
                " starts at %(volatility)s and is capped at %(cap)s, and τ is %(tau)s."
            ),
            days=round(rules.period_days, 2),
            most=round(rules.max_deviation, 1),
            volatility=round(rules.volatility, 4),
            cap=round(rules.max_volatility, 4),
            tau=round(rules.tau, 3),
        )
        yield Text(
            _(
                "With more than two sides, each of the others is an opponent. One finish is not"
                " that many games, so among n sides each counts for %(weight)s ÷ (n + 1) of one,"
                " and never for more than one."
            ),
            weight=round(rules.field_weight, 2),
        )

    def causes(self, k: float | None, deviation: float | None) -> Iterator[Text]:
        if deviation is not None:
            yield Text(_("at a deviation of %(deviation)s"), deviation=shown(deviation))

    def conflicts(self) -> Iterator[str]:
        rules = self.rules
        if rules.deviation > rules.max_deviation or rules.volatility > rules.max_volatility:
            yield _("The start deviation and volatility cannot exceed their largest values.")

    def starting_points(self, crowded: bool) -> Iterator[StartingPoint]:
        knobs = [
            Knob("deviation", 30, 700),
            Knob("volatility", 0.005, 0.3),
            Knob("period_days", 0.1, 3650),
        ]
        yield self.rules, [*knobs, Knob("field_weight", 1, 50)] if crowded else knobs

    def after_tuning(self) -> Glicko2Rules:
        rules = self.rules
        return replace(
            rules,
            max_deviation=max(rules.max_deviation, rules.deviation),
            max_volatility=max(rules.max_volatility, round(1.5 * rules.volatility, 3)),
        )

    def newcomer(self) -> State:
        rules = self.rules
        return State(float(rules.start), float(rules.deviation), rules.volatility)

    def deviation_at(self, state: State, at: int) -> float:
        """The deviation after idle time, to which provisional players are immune."""
        rules, deviation, last = self.rules, state.deviation, state.last_played
        if (
            last is not None
            and at > last
            and (state.peak or state.matches >= rules.provisional_matches)
        ):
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
        phi2 = deviation * deviation / SCALE2
        delta = surprise / information
        sigma = new_volatility(sigma, phi2 + 1.0 / information, delta * delta, rules.tau)
        if sigma > rules.max_volatility:
            sigma = rules.max_volatility
        phi2 = 1.0 / (1.0 / (phi2 + sigma * sigma) + information)
        after = SCALE * sqrt(phi2)
        if after > rules.max_deviation:
            after = rules.max_deviation
        return SCALE * phi2 * surprise, expected, actual, 0.0, deviation, after, sigma, 0.0

    def updates(self, sides: Sequence[Side], ratings: Sequence[float], at: int) -> list[Update]:
        if len(sides) > 2:
            spreads = [self.spread(side.members, at) for side in sides]
            evidence = self._field_evidence([side.place for side in sides], ratings, spreads)
        else:
            one, other = sides[0].members, sides[1].members
            score, gap = odds.duel_score(sides[0].place, sides[1].place), ratings[0] - ratings[1]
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
