"""Searches systems and settings for the rules that forecast a history best.

The cost of a set of rules is the log loss of its forecasts, plus half a unit for each squared
notch that a setting lies from its usual value: a short history moves the settings little, and a
long one as far as it likes. Gauss-Newton steps find the lowest cost in a few dozen replays.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from . import odds
from .backtest import Backtest
from .history import Openings, PastMatch
from .knobs import Knob, starting_points, with_values
from .odds import Floats
from .rules import Rules

MOST_STEPS = 6
LONGEST_STEP = 1.5
PROBE = 0.1
# A gain in cost below this could well be luck, and is no reason to change anything.
CLEAR_GAIN = 3.0
SETTLED_GAIN = 0.3

Progress = Callable[[float], None]


class Fit(NamedTuple):
    cost: float
    rules: Rules
    notches: Floats
    forecast: Floats


def tune(
    matches: Sequence[PastMatch],
    openings: Openings,
    current: Rules,
    *,
    keep_floors: bool = False,
    progress: Progress = lambda share: None,
) -> Rules:
    """The best rules found on these matches; the current ones unless others are clearly better."""
    backtest = Backtest(matches, openings, first_scored=0)
    if not len(backtest):
        return current
    search = Search(backtest)
    points = starting_points(replace(current, floors=current.floors and keep_floors), matches)

    def fit(number: int, usual: Rules, knobs: list[Knob]) -> Fit:
        return search.fit(usual, knobs, lambda part: progress((number + part) / (len(points) + 1)))

    fits = [fit(number, *point) for number, point in enumerate(points)]
    best, (usual, knobs) = min(zip(fits, points, strict=True), key=lambda pair: pair[0].cost)
    if current.floors and not keep_floors:
        floored = fit(len(points), replace(usual, floors=True), knobs)
        if floored.cost < best.cost + CLEAR_GAIN:
            best = floored
    return (
        best.rules if best.cost < search.loss(backtest.forecast(current)) - CLEAR_GAIN else current
    )


class Search:
    def __init__(self, backtest: Backtest) -> None:
        self.backtest = backtest
        # The last match counts three times as much as the first, being more like those to come.
        weight = backtest.weight * (0.5 + backtest.match / len(backtest.matches))
        # The pairs of a large match are not independent: n sides tell about as much as n − 1 duels.
        duels = sum(len(match.sides) - 1 for match in backtest.matches)
        self.weight: Floats = weight * duels / weight.sum()

    def loss(self, forecast: Floats) -> float:
        return float((self.weight * self.backtest.losses(forecast)).sum())

    def fit(self, usual: Rules, knobs: Sequence[Knob], progress: Progress) -> Fit:
        starts = [(knob, getattr(usual, knob.field)) for knob in knobs]
        low = np.array([knob.notches(start, knob.low) for knob, start in starts])
        high = np.array([knob.notches(start, knob.high) for knob, start in starts])

        def attempt(notches: Floats) -> Fit:
            turns = zip(starts, notches.tolist(), strict=True)
            values = {knob.field: knob.turned(start, turn) for (knob, start), turn in turns}
            rules = with_values(usual, values)
            forecast = self.backtest.forecast(rules)
            return Fit(self.loss(forecast) + float(notches @ notches) / 2, rules, notches, forecast)

        best = attempt(np.zeros(len(knobs)).clip(low, high))
        for number in range(MOST_STEPS):
            progress(number / MOST_STEPS)
            probes = np.where(best.notches + PROBE > high, -PROBE, PROBE)
            moved = [attempt(best.notches + probe).forecast for probe in np.diag(probes)]
            step = self._step(best, (np.array(moved) - best.forecast) / probes[:, None], low, high)
            trials = (attempt((best.notches + step * part).clip(low, high)) for part in (1, 0.4))
            better = next((trial for trial in trials if trial.cost < best.cost), best)
            gain, best = best.cost - better.cost, better
            if gain < SETTLED_GAIN:
                break
        return best

    def _step(self, fit: Fit, slopes: Floats, low: Floats, high: Floats) -> Floats:
        """Where the cost would be lowest if every forecast kept to its slope along every knob."""
        chance = odds.logistics(fit.forecast)
        gradient = slopes @ (self.weight * (chance - self.backtest.outcome)) + fit.notches
        curvature = (slopes * self.weight * chance * (1 - chance)) @ slopes.T + np.eye(len(slopes))
        free = np.where(gradient > 0, fit.notches > low, fit.notches < high)
        step = np.zeros(len(slopes))
        step[free] = np.linalg.solve(curvature[np.ix_(free, free)], -gradient[free])
        return step * LONGEST_STEP / max(LONGEST_STEP, float(np.abs(step).max()))
