"""Shown ratings, tiers, and the floors that tiers earn."""

from bisect import bisect_right
from math import floor
from typing import NamedTuple

from ratings.engine.rules import Rules

TIER_NAMES = ("Bronze", "Silver", "Gold", "Platinum", "Diamond")
# An early lucky peak would lock in hundreds of points, however low the provisional threshold.
MATCHES_BEFORE_FLOORS = 30


class Tier(NamedTuple):
    name: str
    starts: int | None
    next_starts: int | None


def shown(rating: float) -> int:
    """A rating as people see it: rounded half up."""
    return floor(rating + 0.5)


def shown_change(before: float, after: float) -> int:
    """The difference of the shown ratings, so that a page always adds up."""
    return shown(after) - shown(before)


class Tiers:
    def __init__(self, rules: Rules) -> None:
        offsets = (rules.silver, rules.gold, rules.platinum, rules.diamond)
        self.thresholds = [shown(rules.start) + offset for offset in offsets]
        edges = [None, *self.thresholds, None]
        self.all = [Tier(name, *edges[level : level + 2]) for level, name in enumerate(TIER_NAMES)]
        # Each tier keeps the threshold of the one under it; Bronze has none for Silver to keep.
        self._floors = [0.0, 0.0, *map(float, self.thresholds[:-1])]

    def of(self, rating: float) -> Tier:
        return self.all[bisect_right(self.thresholds, shown(rating))]

    def floor_earned_by(self, rating: float) -> float:
        return self._floors[bisect_right(self.thresholds, rating + 0.5)]
