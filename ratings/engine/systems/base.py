"""The interface of a rating system: how it rates, and how it describes itself to the site."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import field, fields, replace
from math import exp, log
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

import numpy as np

from ratings.engine.odds import G_FACTOR, PER_POINT, Floats
from ratings.engine.rules import PRESETS, SYSTEMS, Rules
from ratings.engine.state import Side, State, Update, mean_rating

R = TypeVar("R", bound=Rules)


def gettext_noop(message: str) -> str:
    """Mark a message for translation. The site translates it where it is shown."""
    return message


class Text:
    """A marked message, and the numbers for its %(name)s placeholders."""

    def __init__(self, message: str, **numbers: float) -> None:
        self.message, self.numbers = message, numbers


class Parameter(NamedTuple):
    kind: type[float]  # float, int or bool
    default: float
    label: str
    bounds: tuple[float, float]
    help: str

    def allows(self, value: Any) -> bool:
        kinds = (int, float) if self.kind is float else (self.kind,)
        return type(value) in kinds and self.bounds[0] <= value <= self.bounds[1]


def parameter(
    default: float, label: str, bounds: tuple[float, float] = (0, 1), help: str = ""
) -> Any:
    """Declare a field of a system's rules. Annotate it as float, int or bool."""
    return field(default=default, metadata={"label": label, "bounds": bounds, "help": help})


class Preset(NamedTuple):
    label: str
    use: str  # when to choose it
    rules: Rules


class Knob(NamedTuple):
    """A setting that tuning may move, in notches. One notch is an unsurprising change."""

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


# The rules from which one search of tuning starts, and the settings that it may move.
StartingPoint = tuple[Rules, list[Knob]]


class System(ABC, Generic[R]):
    """One instance serves one replay, and sees its matches in order."""

    label: ClassVar[str]
    rules_class: ClassVar[type[Rules]]
    presets: ClassVar[dict[str, Preset]]
    has_deviation = False
    # Whether part of a change comes from experience, and not from the result.
    has_experience = False
    # The parameter behind "Scores count", if there is one. Its help gives the consequence.
    scores_parameter = ""

    # How many numbers `updates` keeps in each player's `State.own`.
    own_values = 0
    # What it believes about a whole category before any match. `updates` moves `beliefs` on, and
    # the ledger stores them with each match. Changing what these two hold takes a stale mark.
    prior: ClassVar[tuple[float, ...]] = ()

    # How a match page words an update's `actual`, `expected` and `k`. Without a label, `k` is
    # no multiplier, and is only handed to `causes`.
    actual_text = gettext_noop("Scored %(actual)s")
    expected_text = gettext_noop("Expected to score %(expected)s, scored %(actual)s")
    decimals = 2
    k_label = ""

    def __init__(self, rules: R) -> None:
        self.rules = rules
        # The points that being the first side is worth at present.
        self.advantage = float(rules.advantage)
        self.believe(self.prior)

    def believe(self, beliefs: Sequence[float]) -> None:
        """Carry on from what an earlier instance had learnt."""
        self.beliefs = tuple(beliefs)

    @classmethod
    def parameters(cls) -> dict[str, Parameter]:
        declared: Iterable[Any] = fields(cls.rules_class)
        return {f.name: Parameter(f.type, f.default, **f.metadata) for f in declared if f.metadata}

    def newcomer(self) -> State:
        return State(float(self.rules.start))

    def brought(self, rating: float) -> State:
        """The state of a player who brings that starting rating."""
        return replace(self.newcomer(), rating=float(rating))

    def spread(self, members: Sequence[State], at: int) -> float:
        """How uncertain a side's rating is at that time, in points; 0 if the system can't say."""
        return 0.0

    def strength(self, side: Side, at: int) -> tuple[float, ...]:
        """All that a forecast knows of a side: its rating with any advantage, its spread, and
        anything else that `log_odds` needs."""
        rating = mean_rating(side.members)
        return rating + self.advantage if side.first else rating, self.spread(side.members, at)

    def log_odds(self, one: Floats, other: Floats) -> Floats:
        """The forecast from two strengths, or from two tables with a strength in each column."""
        variance = one[1] ** 2 + other[1] ** 2
        exponents: Floats = PER_POINT * (one[0] - other[0]) / np.sqrt(1 + G_FACTOR * variance)
        return exponents

    @abstractmethod
    def updates(self, sides: Sequence[Side], ratings: Sequence[float], at: int) -> Iterable[Update]:
        """One update per player, in listing order. `ratings` has one rating per side."""

    @abstractmethod
    def describe(self) -> Iterable[Text]:
        """The system's paragraphs on the rules page."""

    def learnt(self) -> Iterable[Text]:
        """Its beliefs, in sentences for the rules page."""
        return ()

    def warnings(self) -> Iterable[Text]:
        """What its beliefs suggest is wrong with the results, for the admin."""
        return ()

    def as_score(self, values: Floats, sides: Floats) -> Floats:
        """Updates' `expected` or `actual` values, from 0 for last to 1 for first."""
        return values

    def causes(self, k: float | None, deviation: float | None) -> Iterable[Text]:
        """Phrases that explain the size of a change. A value that is not public is None."""
        return ()

    def match_note(self, sides: int) -> str:
        """A footnote for the page of a match with that many sides."""
        note = gettext_noop(
            "Here a score is the share of the other sides beaten: 1 for first, 0 for last."
        )
        return note if sides > 2 else ""

    def conflicts(self) -> Iterable[str]:
        """A message for each way in which the parameters contradict each other."""
        return ()

    def starting_points(self, crowded: bool) -> Iterable[StartingPoint]:
        """The searches that tuning makes. `crowded`: some matches have more than two sides."""
        return ()

    def after_tuning(self) -> R:
        """The rules, with any parameter that depends on a tuned one brought into line."""
        return self.rules


def register(system: type[System[Any]]) -> None:
    SYSTEMS[system.rules_class().system] = system
    PRESETS.update({name: preset.rules for name, preset in system.presets.items()})


def described_presets() -> dict[str, Preset]:
    return {name: preset for system in SYSTEMS.values() for name, preset in system.presets.items()}
