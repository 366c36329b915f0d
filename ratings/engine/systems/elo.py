"""Elo: change = K × (actual − expected)."""

from collections.abc import Sequence

import numpy as np

from ratings.engine import odds
from ratings.engine.rules import Rules
from ratings.engine.state import Side, State, Update


class Elo:
    def __init__(self, rules: Rules) -> None:
        self.rules = rules

    def newcomer(self) -> State:
        return State(float(self.rules.start))

    def spread(self, members: Sequence[State], at: int) -> float:
        return 0.0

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
                updates.append((k * (actual - expected), expected, actual, k, 0.0, 0.0, 0.0))
        return updates

    def _field_expectations(self, ratings: Sequence[float]) -> odds.Floats:
        field = np.array(ratings)
        if self.rules.pairwise:
            # Each side also met itself in the sum, at even odds.
            return (odds.chances_within(field) - 0.5) / (len(field) - 1)
        return odds.logistics((field - odds.others_means(ratings)) * odds.PER_POINT)
