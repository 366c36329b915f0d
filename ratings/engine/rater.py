"""Rates one match under a category's rules: the system's update, then limits, peak and floor."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from math import inf
from typing import NamedTuple

import numpy as np

from ratings.engine import odds
from ratings.engine.rules import SYSTEMS, Rules
from ratings.engine.state import Side, State, mean_rating, winning_margin
from ratings.engine.tiers import MATCHES_BEFORE_FLOORS, Tiers

WIN, DRAW, LOSS = 1, 0, -1
# So that one rout, or one mistyped score, cannot throw a rating far.
LARGEST_MULTIPLIER = 3.0


class Change(NamedTuple):
    """What one match did to one player, and why. It begins with the STATE_FIELDS after it."""

    rating: float
    deviation: float
    volatility: float
    matches: int
    peak: float
    floor: float
    rating_before: float
    deviation_before: float = 0.0  # after idle time
    adjustment: float = 0.0  # added by the minimum or the floor, or cut by the maximum
    expected: float = 0.0  # a score from 0 to 1, or a rank under expected rank
    actual: float = 0.0
    k: float = 0.0
    side_rating: float = 0.0
    opponent_rating: float = 0.0  # the mean of the other sides
    advantage: float = 0.0  # points in this side's favour; negative if another side had them
    margin: float = 1.0  # what the margin of victory multiplied the change by
    place: int = 0  # as shown: 1, 2, 2, 4
    sides: int = 0
    outcome: int = DRAW  # WIN for a sole first place, DRAW for a shared one, otherwise LOSS
    settled: int = 0  # 1 if every player in the match, guests aside, was established before it
    experience: float = 0.0  # the part of the change that did not come from the result


class Rater:
    def __init__(self, rules: Rules, beliefs: Sequence[float] = ()) -> None:
        """`beliefs` are what the system had learnt by the point from which this carries on."""
        self.rules = rules
        self.system = SYSTEMS[rules.system](rules)
        if beliefs:
            self.system.believe(beliefs)
        self.tiers = Tiers(rules)
        self._minimum = float(rules.minimum)
        self._maximum = inf if rules.maximum is None else float(rules.maximum)
        self._floors_from = (
            max(MATCHES_BEFORE_FLOORS, rules.provisional_matches) if rules.floors else inf
        )

    def newcomer(self) -> State:
        return self.system.newcomer()

    def guest(self) -> State:
        return replace(self.system.newcomer(), guest=True)

    def opening(
        self, rating: float, deviation: float | None, matches: int, established: bool = False
    ) -> State:
        """The state of a player who brings a starting rating."""
        state = self.system.brought(rating)
        state.matches = matches
        if state.deviation and deviation is not None:
            state.deviation = float(deviation)
        if established or matches >= self.rules.provisional_matches:
            state.peak = state.rating
        if matches >= self._floors_from:
            state.floor = self.tiers.floor_earned_by(state.rating)
        return state

    def forecast(self, one: Side, other: Side, at: int) -> float:
        """The first argument's expected score against the second. Places are ignored."""
        strengths = (np.array(self.system.strength(side, at)) for side in (one, other))
        return odds.logistic(float(self.system.log_odds(*strengths)))

    def what_if(self, sides: Sequence[Side], at: int) -> list[Change]:
        """The changes that this match would make. No state moves, and nothing is learnt."""
        copies = [side._replace(members=[replace(one) for one in side.members]) for side in sides]
        return Rater(self.rules, self.system.beliefs).rate(copies, at)

    def rate(self, sides: Sequence[Side], at: int) -> list[Change]:
        """Move every member's state past this match; return the changes in listing order."""
        return [tuple.__new__(Change, row) for row in self.advance(sides, at)]

    def advance(self, sides: Sequence[Side], at: int) -> list[tuple[float, ...]]:
        """The same, with each change as a plain tuple. A replay makes millions, and names none."""
        rules, system, count = self.rules, self.system, len(sides)
        threshold, minimum, maximum = rules.provisional_matches, self._minimum, self._maximum
        floors_from, settled, ratings = self._floors_from, 1, []
        for side in sides:
            members = side.members
            ratings.append(members[0].rating if len(members) == 1 else mean_rating(members))
            for state in members:
                if state.matches < threshold and not state.peak:
                    settled &= state.guest

        judged, advantage = ratings, 0.0
        if system.advantage and any(side.first for side in sides):
            advantage = system.advantage
            judged = [r + advantage * side.first for r, side in zip(ratings, sides, strict=True)]
        margin = self._margin(sides, judged) if rules.margin_weight else 1.0
        updates = iter(system.updates(sides, judged, at))

        changes: list[tuple[float, ...]] = []
        for side, side_rating, opponents, place, outcome in _finishes(sides, ratings):
            edge = advantage if side.first else 0.0 - advantage
            for state in side.members:
                change, expected, actual, k, going_in, deviation, sigma, experience = next(updates)
                before, floor = state.rating, state.floor
                rating = unlimited = before + change * margin + experience
                if rating < floor or rating < minimum or rating > maximum:
                    rating = min(max(rating, floor, minimum), maximum)
                state.rating, state.deviation, state.volatility = rating, deviation, sigma
                state.last_played = at
                state.matches = matches = state.matches + 1
                if rating > state.peak and (matches >= threshold or state.peak):
                    state.peak = rating
                # A rating that fell had already earned whatever floor it could.
                if matches >= floors_from and (rating > before or matches == floors_from):
                    earned = self.tiers.floor_earned_by(rating)
                    if earned > floor:
                        state.floor = floor = earned
                changes.append((
                    rating, deviation, sigma, matches, state.peak, floor,
                    before, going_in, rating - unlimited, expected, actual, k,
                    side_rating, opponents, edge, margin, place, count, outcome, settled,
                    experience,
                ))  # fmt: skip
        return changes

    def _margin(self, sides: Sequence[Side], ratings: Sequence[float]) -> float:
        """A positive multiplier, so that a winner never loses points by it."""
        if len(sides) != 2:
            return 1.0
        one, other = sides
        margin = winning_margin(one, other)
        if not margin:
            return 1.0
        lead = ratings[0] - ratings[1] if one.place < other.place else ratings[1] - ratings[0]
        size = 0.25 + 0.75 * margin / self.rules.usual_margin
        # Favourites win by more as a matter of course; paying them for it would stretch the scale.
        size *= 2.0 * odds.win_chance(-lead / 4.0)
        return min(float(size**self.rules.margin_weight), LARGEST_MULTIPLIER)


def _finishes(
    sides: Sequence[Side], ratings: Sequence[float]
) -> Iterable[tuple[Side, float, float, int, int]]:
    """Each side with its rating, its opponents' mean rating, its shown place and its outcome."""
    if len(sides) == 2:
        (one, other), (own, theirs) = sides, ratings
        if one.place < other.place:
            return (one, own, theirs, 1, WIN), (other, theirs, own, 2, LOSS)
        if one.place > other.place:
            return (one, own, theirs, 2, LOSS), (other, theirs, own, 1, WIN)
        return (one, own, theirs, 1, DRAW), (other, theirs, own, 1, DRAW)
    first, last = odds.positions([side.place for side in sides])
    outcomes = (last == 1) * WIN + (first > 1) * LOSS
    opponents = odds.others_means(ratings)
    return zip(sides, ratings, opponents.tolist(), first.tolist(), outcomes.tolist(), strict=True)
