"""Searches systems and settings for the rules that forecast a history best.

The cost of a set of rules is the log loss of its forecasts, plus half a unit for each squared
notch that a setting lies from its usual value: a short history moves the settings little, and a
long one as far as it likes. Gauss-Newton steps find the lowest cost in a few dozen replays.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from statistics import fmean, median
from typing import Any, NamedTuple

import numpy as np

from ratings.engine import odds
from ratings.engine.backtest import Bin, Difference, Score, Scorer
from ratings.engine.history import Openings, PastMatch
from ratings.engine.odds import Floats
from ratings.engine.rules import PRESETS, SYSTEMS, Rules
from ratings.engine.state import FEWEST_TO_SUSPECT, MOST_FIRST_SIDE_WINS
from ratings.engine.systems.base import Knob, StartingPoint

# A club's own choices, which tuning leaves alone.
KEPT = (
    *("start", "minimum", "maximum", "provisional_matches", "inactive_days"),
    *("silver", "gold", "platinum", "diamond"),
)

MOST_STEPS = 6
LONGEST_STEP = 1.5
PROBE = 0.1
# A gain in cost below this could well be luck, and is no reason to change anything.
CLEAR_GAIN = 3.0
SETTLED_GAIN = 0.3

Progress = Callable[[float], None]

CURRENT, TUNED = "current", "tuned"
FEWEST_PAIRS = 100
TUNING_SHARE = 0.9

ADVANTAGE = Knob("advantage", -400, 400, step=60)
MARGIN_WEIGHT = Knob("margin_weight", 0, 2, step=0.5)
USUAL_MARGINS = (0.01, 1e9)


def listed_by_result(matches: Sequence[PastMatch], fewest: int = 1) -> bool:
    """Whether the first side wins, or comes last, so often that it must follow from the result."""
    for end in (min, max):
        was_first = []
        for match in matches:
            places = [side.place for side in match.sides]
            place = end(places)
            if places.count(place) == 1 and any(side.first for side in match.sides):
                was_first.append(match.sides[places.index(place)].first)
        if len(was_first) >= fewest and fmean(was_first) > MOST_FIRST_SIDE_WINS:
            return True
    return False


def usual_margin(matches: Sequence[PastMatch]) -> float | None:
    """The median winning margin, if margins vary."""
    margins = []
    for match in matches:
        if len(match.sides) == 2:
            one, other = match.sides
            if one.score is not None and other.score is not None and one.score != other.score:
                margins.append(abs(one.score - other.score))
    return median(margins) if len(set(margins)) > 1 else None


def starting_points(current: Rules, matches: Sequence[PastMatch]) -> list[StartingPoint]:
    """Each system at its usual settings, on the category's own scale, and the knobs to turn."""
    common = {field: getattr(current, field) for field in (*KEPT, "floors")}
    shared = []
    sides = (side for match in matches for side in match.sides)
    if any(side.first for side in sides) and not listed_by_result(matches):
        shared.append(ADVANTAGE)
    if margin := usual_margin(matches):
        common["usual_margin"] = min(max(margin, USUAL_MARGINS[0]), USUAL_MARGINS[1])
        shared += [MARGIN_WEIGHT, Knob("usual_margin", *USUAL_MARGINS)]
    crowded = any(len(match.sides) > 2 for match in matches)
    points = []
    for system in SYSTEMS.values():
        choices: list[dict[str, Any]] = [{}]
        if name := system.scores_parameter:
            # Tuning may propose that scores count, but never undoes a club's choice that they do.
            if getattr(current, name, False):
                choices = [{name: True}]
            elif margin:
                choices.append({name: True})
        for choice in choices:
            rules = system.rules_class(**common, **choice)
            used = [knob for knob in shared if knob.field not in rules.unused]
            points += [(usual, own + used) for usual, own in system(rules).starting_points(crowded)]
    return [(usual, knobs) for usual, knobs in points if knobs]


def with_values(rules: Rules, values: dict[str, Any]) -> Rules:
    tuned: Rules = SYSTEMS[rules.system](replace(rules, **values)).after_tuning()
    return tuned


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
    backtest = Scorer(matches, openings, first_scored=0)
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
    def __init__(self, backtest: Scorer) -> None:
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


class NothingToScore(ValueError):
    pass


class Candidate(NamedTuple):
    name: str
    rules: Rules
    score: Score
    against_current: Difference
    calibration: list[Bin]


class Comparison(NamedTuple):
    entries: list[Candidate]
    earlier: int
    later: int
    too_few: bool  # to tell even the best rules from the worst
    listed_by_result: bool


def compare(
    matches: Sequence[PastMatch],
    openings: Openings,
    current: Rules,
    *,
    keep_floors: bool = False,
    progress: Progress = lambda share: None,
) -> Comparison:
    half = len(matches) // 2
    backtest = Scorer(matches, openings, first_scored=half)
    if not len(backtest):
        raise NothingToScore
    tuned = tune(
        matches[:half],
        openings,
        current,
        keep_floors=keep_floors,
        progress=lambda share: progress(share * TUNING_SHARE),
    )
    progress(TUNING_SHARE)
    candidates = {**PRESETS, CURRENT: current, TUNED: tuned}
    forecasts = {rules: backtest.forecast(rules) for rules in set(candidates.values())}
    entries = [
        Candidate(
            name,
            rules,
            backtest.score(forecasts[rules]),
            backtest.difference(forecasts[rules], forecasts[current]),
            backtest.calibration(forecasts[rules]),
        )
        for name, rules in candidates.items()
    ]
    best, *_, worst = sorted(entries, key=lambda entry: entry.score.log_loss)
    apart = backtest.difference(forecasts[best.rules], forecasts[worst.rules])
    too_few = len(backtest) < FEWEST_PAIRS or not apart.clear
    suspect = listed_by_result(matches, FEWEST_TO_SUSPECT)
    return Comparison(entries, half, len(matches) - half, too_few, suspect)
