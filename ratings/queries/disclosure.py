"""The rule that hides provisional ratings. What may not be shown leaves here as None."""

from dataclasses import dataclass
from math import ceil
from typing import Any

import numpy as np

from ratings.boards import Standing
from ratings.engine.rules import SYSTEMS, Rules
from ratings.engine.state import State
from ratings.engine.tiers import Tier, Tiers, shown_change
from ratings.models import Entry

# An entry's columns that are public from the match that establishes the player.
AFTER = ("rating", "deviation", "floor")
# From the match after that one: until then, these would give a provisional rating away.
BEFORE = ("rating_before", "deviation_before", "adjustment", "k", "experience")
# Only if every player in the match was established before it.
OF_OTHERS = ("expected", "side_rating", "opponent_rating", "advantage", "margin")
# In a field, these need only the player's own side to be: one rookie among many barely shows in
# them. The opponents' mean is not here, since taking the known ratings from it leaves the rookie's.
OF_OWN_SIDE = ("expected", "side_rating", "advantage", "margin")
SMALLEST_FIELD = 5
# What a field's mean is rounded to, where it has a provisional rating in it.
ROUGHLY = 10
RENAMED = {"rating": "after", "rating_before": "before", "deviation": "deviation_after"}


def is_established(state: State | Entry, rules: Rules) -> bool:
    return state.peak > 0 or state.matches >= rules.provisional_matches


def is_public(column: str, credit: Any, settled: Any, rules: Rules) -> Any:
    """Whether visitors may see that column of an entry, or of each in an array of entries."""
    if column in OF_OTHERS:
        return settled == 1
    return credit - (column in BEFORE) >= rules.provisional_matches


def public_opposition(means: Any, sides: Any, settled: Any) -> Any:
    """Arrays of entries' opponents' means, for a list of best wins: exact, rough or NaN."""
    rough = np.where(sides >= SMALLEST_FIELD, np.round(means / ROUGHLY) * ROUGHLY, np.nan)
    return np.where(settled == 1, means, rough)


@dataclass(frozen=True, slots=True)
class PublicStanding:
    player_id: int
    matches: int
    active: bool
    # While provisional: how many matches will establish the player.
    needed: int | None = None
    rank: int | None = None
    rating: float | None = None
    deviation: float | None = None
    tier: Tier | None = None
    peak: float | None = None
    floor: float | None = None

    @property
    def established(self) -> bool:
        return self.rating is not None


def public_standing(standing: Standing, tiers: Tiers, threshold: int | None) -> PublicStanding:
    """The overall board has no threshold: there, each player's follows from their progress."""
    known = standing.player_id, standing.matches, standing.active
    if not standing.established:
        needed = threshold or ceil(round(standing.matches / standing.progress, 6))
        return PublicStanding(*known, needed=needed)
    return PublicStanding(
        *known,
        rank=standing.rank,
        rating=standing.rating,
        deviation=standing.deviation or None,
        tier=tiers.of(standing.rating),
        peak=standing.peak or None,
        floor=standing.floor or None,
    )


def public_season_standing(standing: Standing, tiers: Tiers, season_rules: Rules) -> PublicStanding:
    """The one exception: a season's rating is public from the season's own, lower threshold.

    That holds even for a player who is provisional in the category, whose all-time rating stays
    hidden. A season's recap asks `is_established` under the same rules.
    """
    return public_standing(standing, tiers, season_rules.provisional_matches)


@dataclass(frozen=True, slots=True)
class PublicChange:
    """What a match did to one player. `engine.rater.Change` describes the values."""

    matches: int
    actual: float
    after: float | None = None
    deviation_after: float | None = None
    floor: float | None = None
    before: float | None = None
    deviation_before: float | None = None
    adjustment: float | None = None
    k: float | None = None
    experience: float | None = None
    expected: float | None = None
    side_rating: float | None = None
    opponent_rating: float | None = None
    advantage: float | None = None
    margin: float | None = None

    @property
    def shown_change(self) -> int | None:
        if self.before is None or self.after is None:
            return None
        return shown_change(self.before, self.after)


def public_change(entry: Entry, rules: Rules, *, side_established: bool = False) -> PublicChange:
    """`side_established`: the player and all their teammates were, before the match."""
    in_field = OF_OWN_SIDE if side_established and entry.sides >= SMALLEST_FIELD else ()
    system = SYSTEMS[rules.system]
    unused = {"floor": not entry.floor, "k": not entry.k, "experience": not system.has_experience}
    unused["deviation"] = unused["deviation_before"] = not system.has_deviation
    shown = {
        RENAMED.get(column, column): getattr(entry, column)
        for column in (*AFTER, *BEFORE, *OF_OTHERS)
        if (column in in_field or is_public(column, entry.credit, entry.settled, rules))
        and not unused.get(column)
    }
    return PublicChange(entry.matches, entry.actual, **shown)
