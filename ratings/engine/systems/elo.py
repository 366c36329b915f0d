"""Elo: change = K × (actual − expected)."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ratings.engine import odds
from ratings.engine.rules import Rules
from ratings.engine.state import Side, Update
from ratings.engine.systems.base import Knob, Preset, StartingPoint, System, Text, parameter
from ratings.engine.systems.base import gettext_noop as _


@dataclass(frozen=True, slots=True)
class EloRules(Rules):
    system: str = "elo"
    k_new: float = parameter(40, _("K when new"), (1, 400))
    k_new_matches: int = parameter(30, _("new below (matches)"), (0, 10_000))
    k_settling: float = parameter(24, _("K while settling"), (1, 400))
    k_settling_matches: int = parameter(100, _("settling below (matches)"), (0, 10_000))
    k_settled: float = parameter(16, _("K once settled"), (1, 400))
    pairwise: bool = parameter(
        False,
        _("judge against each side"),
        help=_("With three or more sides: against each in turn, not against their mean."),
    )


STEADY = EloRules(
    start=800,
    maximum=2000,
    k_new_matches=10,
    k_settling=20,
    k_settling_matches=30,
    k_settled=10,
    pairwise=True,
)


class Elo(System[EloRules]):
    label = _("Elo")
    rules_class = EloRules
    presets = {
        "elo": Preset(label, _("the classic, and easy to check by hand."), EloRules()),
        "elo-steady": Preset(_("Steady Elo"), _("from 800 up to 2000, in smaller steps."), STEADY),
    }
    k_label = _("K")

    def describe(self) -> Iterator[Text]:
        rules = self.rules
        yield Text(
            _(
                "The change is K × (score − expected score). A win scores 1, a draw ½ and a loss 0."
                " A player rated 200 higher is expected to score 0.76."
            )
        )
        yield Text(
            _(
                "K is %(new)s for a player’s first %(first)s matches, %(settling)s until they have"
                " played %(second)s, and %(settled)s after that."
            ),
            new=round(rules.k_new, 2),
            settling=round(rules.k_settling, 2),
            settled=round(rules.k_settled, 2),
            first=rules.k_new_matches,
            second=rules.k_settling_matches,
        )
        yield Text(
            _(
                "With more than two sides, the score runs from 1 for first to 0 for last."
                " The expected score is the mean of the chances against each other side."
            )
            if rules.pairwise
            else _(
                "With more than two sides, the score runs from 1 for first to 0 for last."
                " The expected score is the chance against the mean rating of the other sides."
            )
        )

    def causes(self, k: float | None, deviation: float | None) -> Iterator[Text]:
        if k is not None:
            yield Text(_("at K = %(k)s"), k=round(k, 2))

    def conflicts(self) -> Iterator[str]:
        if self.rules.k_new_matches > self.rules.k_settling_matches:
            yield _("A player cannot be settled before they stop being new.")

    def starting_points(self, crowded: bool) -> Iterator[StartingPoint]:
        knobs = [Knob(name, 1, 400) for name in ("k_new", "k_settling", "k_settled")]
        yield self.rules, knobs
        if crowded:
            yield replace(self.rules, pairwise=True), knobs

    def k(self, matches: int) -> float:
        rules = self.rules
        if matches < rules.k_new_matches:
            return rules.k_new
        return rules.k_settling if matches < rules.k_settling_matches else rules.k_settled

    def updates(self, sides: Sequence[Side], ratings: Sequence[float], at: int) -> list[Update]:
        if len(sides) == 2:
            score = odds.duel_score(sides[0].place, sides[1].place)
            gap = ratings[0] - ratings[1]
            actuals = [score, 1 - score]
            expectations = [odds.win_chance(gap), odds.win_chance(-gap)]
        else:
            actuals = odds.field_scores([side.place for side in sides]).tolist()
            expectations = self._field_expectations(ratings).tolist()
        updates = []
        for side, actual, expected in zip(sides, actuals, expectations, strict=True):
            for member in side.members:
                k = self.k(member.matches)
                updates.append((k * (actual - expected), expected, actual, k, 0.0, 0.0, 0.0, 0.0))
        return updates

    def _field_expectations(self, ratings: Sequence[float]) -> odds.Floats:
        field = np.array(ratings)
        if self.rules.pairwise:
            # Each side also met itself in the sum, at even odds.
            return (odds.chances_within(field) - 0.5) / (len(field) - 1)
        return odds.logistics((field - odds.others_means(ratings)) * odds.PER_POINT)
