"""What tuning may change, how far, and what a history gives it reason to try."""

from collections.abc import Sequence
from dataclasses import replace
from math import exp, log
from statistics import fmean, median
from typing import Any, NamedTuple

from .history import PastMatch
from .rules import ELO, EXPECTED_RANK, GLICKO2, Rules

# Home sides win about two thirds of decided games. Far more means the winner was listed first.
MOST_FIRST_SIDE_WINS = 0.8
# A club's own choices, which tuning leaves alone.
KEPT = (
    *("start", "minimum", "maximum", "provisional_matches", "inactive_days"),
    *("silver", "gold", "platinum", "diamond"),
)


class Knob(NamedTuple):
    """A setting, turned in notches. One notch is a change that would surprise nobody."""

    field: str
    low: float
    high: float
    step: float | None = None  # added by a notch; if None, a notch multiplies by e

    def turned(self, value: float, notches: float) -> float:
        """The value that many notches on, to three digits, as a person would enter it."""
        value = value * exp(notches) if self.step is None else value + notches * self.step
        return min(max(float(f"{round(value, 4):.3g}"), self.low), self.high)

    def notches(self, start: float, end: float) -> float:
        return log(end / start) if self.step is None else (end - start) / self.step


SYSTEM_KNOBS = {
    GLICKO2: [
        Knob("deviation", 30, 700),
        Knob("volatility", 0.005, 0.3),
        Knob("period_days", 0.1, 3650),
    ],
    ELO: [Knob("k_new", 1, 400), Knob("k_settling", 1, 400), Knob("k_settled", 1, 400)],
    EXPECTED_RANK: [Knob("damping", 0.01, 1), Knob("anchor", 0.1, 50)],
}
FIELD_WEIGHT = Knob("field_weight", 1, 50)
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


def starting_points(current: Rules, matches: Sequence[PastMatch]) -> list[tuple[Rules, list[Knob]]]:
    """Each system at its usual settings, on the category's own scale, and the knobs to turn."""
    plain = Rules(**{field: getattr(current, field) for field in (*KEPT, "floors")})
    shared = []
    sides = (side for match in matches for side in match.sides)
    if any(side.first for side in sides) and not listed_by_result(matches):
        shared.append(ADVANTAGE)
    if margin := usual_margin(matches):
        plain = replace(plain, usual_margin=min(max(margin, USUAL_MARGINS[0]), USUAL_MARGINS[1]))
        shared += [MARGIN_WEIGHT, Knob("usual_margin", *USUAL_MARGINS)]
    crowded = any(len(match.sides) > 2 for match in matches)
    points = []
    for system, knobs in SYSTEM_KNOBS.items():
        own = [*knobs, FIELD_WEIGHT] if crowded and system == GLICKO2 else knobs
        points.append((replace(plain, system=system), own + shared))
    if crowded:
        points.append((replace(plain, system=ELO, pairwise=True), SYSTEM_KNOBS[ELO] + shared))
    return points


def with_values(rules: Rules, values: dict[str, Any]) -> Rules:
    """The rules with those settings, and with room under the caps that go with them."""
    rules = replace(rules, **values)
    return replace(
        rules,
        max_deviation=max(rules.max_deviation, rules.deviation),
        max_volatility=max(rules.max_volatility, round(1.5 * rules.volatility, 3)),
    )
