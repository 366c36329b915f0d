"""Expected rank: move each side toward the rating at which its finish would be no surprise."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from math import log, sqrt

import numpy as np

from ratings.engine import odds
from ratings.engine.odds import PER_POINT, Counts, Floats
from ratings.engine.rules import Rules
from ratings.engine.state import Side, Update
from ratings.engine.systems.base import Knob, Preset, StartingPoint, System, Text, parameter
from ratings.engine.systems.base import gettext_noop as _

# For ratings x: how many of the field are expected to beat x, and Σ p(1 − p), its steepness.
Crowd = Callable[[Floats], tuple[Floats, Floats]]
# Each side's change, expected rank and rank.
Verdicts = tuple[list[float], list[float], list[float]]

LARGEST_DIRECT_FIELD = 100
GRID_STEP = 2.0
GRID_PADDING = 2000.0
# Where the seed curve is flatter than this, the grid's error would show in the target.
LEAST_GRID_STEEPNESS = 0.25
REACH = 2 * odds.MAX_EXPONENT / PER_POINT
TOLERANCE = 1e-7
MAX_ITERATIONS = 100


def direct_crowd(field: Floats) -> Crowd:
    field = np.sort(field)

    def crowd(x: Floats) -> tuple[Floats, Floats]:
        ahead, steepness = np.empty(len(x)), np.empty(len(x))
        for rows in odds.row_blocks(len(x), len(field)):
            chance = odds.logistics((field - x[rows, None]) * PER_POINT)
            ahead[rows] = chance.sum(axis=1)
            steepness[rows] = (chance * (1 - chance)).sum(axis=1)
        return ahead, steepness

    return crowd


def grid_crowd(field: Floats) -> Crowd:
    """The same sums, tabulated once by convolution and then interpolated."""
    low = field.min() - GRID_PADDING
    size = int((field.max() + GRID_PADDING - low) / GRID_STEP) + 2

    def cells(x: Floats) -> tuple[Counts, Floats]:
        position = ((x - low) / GRID_STEP).clip(0, size - 1)
        cell = np.minimum(position.astype(np.intp), size - 2)
        return cell, position - cell

    cell, part = cells(np.sort(field))
    density = np.bincount(cell, 1 - part, size) + np.bincount(cell + 1, part, size)
    curve = odds.logistics(
        np.arange(size - 1, -size, -1, dtype=np.float64) * (GRID_STEP * PER_POINT)
    )
    length = 1 << (2 * size).bit_length()
    table = np.fft.irfft(np.fft.rfft(density, length) * np.fft.rfft(curve, length), length)
    table = table[size - 1 : 2 * size - 1]
    drops = -np.diff(table)

    def crowd(x: Floats) -> tuple[Floats, Floats]:
        cell, part = cells(x)
        drop = drops[cell]
        return table[cell] - drop * part, drop / (GRID_STEP * PER_POINT)

    return crowd


def centre(raw: Floats, first: Counts, last: Counts) -> Floats:
    """Make the changes sum to zero, without costing a sole winner or paying a sole last."""
    winner, loser = last == 1, first == len(raw)
    free = np.ones(len(raw), dtype=bool)
    while True:
        changes: Floats = np.where(free, raw - np.sort(raw[free]).mean(), 0.0)
        wrong_way = (winner & (changes < 0)) | (loser & (changes > 0))
        if not wrong_way.any():
            return changes
        free &= ~wrong_way


@dataclass(frozen=True, slots=True)
class ExpectedRankRules(Rules):
    system: str = "expected-rank"
    damping: float = parameter(
        0.5, _("damping"), (0.01, 1), _("The share of the way to the target that is moved.")
    )
    anchor: float = parameter(
        1, _("anchor"), (0, 50), _("How much a side's old rating counts as evidence.")
    )


class ExpectedRank(System[ExpectedRankRules]):
    label = _("Expected rank")
    rules_class = ExpectedRankRules
    presets = {
        "expected-rank": Preset(
            label,
            _("for races and contests with large fields."),
            ExpectedRankRules(provisional_matches=5),
        )
    }
    actual_text = _("Ranked %(actual)s")
    expected_text = _("Expected to rank %(expected)s, ranked %(actual)s")
    decimals = 1

    def as_score(self, values: Floats, sides: Floats) -> Floats:
        return (sides - values) / (sides - 1)

    def describe(self) -> Iterator[Text]:
        yield Text(
            _(
                "The ratings of the whole field give each side an expected rank. Between that and"
                " the rank it really took lies their geometric mean, and the side moves %(damping)s"
                " of the way to the rating that would be expected to finish there."
            ),
            damping=round(self.rules.damping, 3),
        )
        yield Text(
            _(
                "Tied sides all count as the last of the places they cover. The changes are then"
                " shifted to add up to zero, though a sole winner never loses and a sole last never"
                " gains."
            )
        )
        if self.rules.anchor:
            yield Text(
                _(
                    "A side’s own old rating counts as evidence too, with a weight of %(anchor)s,"
                    " which keeps one small match from moving it far."
                ),
                anchor=round(self.rules.anchor, 2),
            )

    def match_note(self, sides: int) -> str:
        return _(
            "Tied sides are all rated at the last of the places they cover. Changes are then"
            " shifted so that they add up to zero."
        )

    def starting_points(self, crowded: bool) -> Iterator[StartingPoint]:
        yield self.rules, [Knob("damping", 0.01, 1), Knob("anchor", 0.1, 50)]

    def updates(self, sides: Sequence[Side], ratings: Sequence[float], at: int) -> Iterable[Update]:
        rate = self._two_sides if len(sides) == 2 else self._field
        changes, seeds, ranks = rate([side.place for side in sides], ratings)
        for side, change, seed, rank in zip(sides, changes, seeds, ranks, strict=True):
            for _member in side.members:
                yield change, seed, rank, 0.0, 0.0, 0.0, 0.0, 0.0

    def _two_sides(self, places: Sequence[int], ratings: Sequence[float]) -> Verdicts:
        ranks = [1.0 if places[0] < places[1] else 2.0, 1.0 if places[1] < places[0] else 2.0]
        gap = ratings[1] - ratings[0]
        beaten, other_beaten = odds.win_chance(gap), odds.win_chance(-gap)
        lead = self._duel_distance(beaten, ranks[0]) - self._duel_distance(other_beaten, ranks[1])
        change = self.rules.damping * lead / 2
        return [change, -change], [1 + beaten, 1 + other_beaten], ranks

    def _duel_distance(self, beaten: float, rank: float) -> float:
        """Target minus rating. With one opponent, seed(x) = goal is a quadratic in 10^(x/400)."""
        anchor, other = self.rules.anchor, beaten / (1 - beaten)
        a = sqrt((1 + beaten) * rank) - 1 + anchor / 2
        b = a * (1 + other) - other - anchor
        c = other * (a - 1 - anchor)
        root = sqrt(b * b - 4 * a * c)
        # Of the two forms of the positive root, take the one that does not cancel.
        return log((root - b) / (2 * a) if b < 0 else -2 * c / (root + b)) / PER_POINT

    def _field(self, places: Sequence[int], ratings: Sequence[float]) -> Verdicts:
        field = np.array(ratings)
        first, ranks = odds.positions(places)
        if len(field) <= LARGEST_DIRECT_FIELD:
            seeds, targets, _steepness = self._solve(direct_crowd(field), field, field, ranks)
        else:
            seeds, targets, steepness = self._solve(grid_crowd(field), field, field, ranks)
            far = np.flatnonzero(steepness < LEAST_GRID_STEEPNESS)
            if len(far):
                seeds[far], targets[far], _steepness = self._solve(
                    direct_crowd(field), field, field[far], ranks[far]
                )
        changes = centre(self.rules.damping * (targets - field), first, ranks)
        return changes.tolist(), seeds.tolist(), ranks.astype(float).tolist()

    def _solve(
        self, crowd: Crowd, field: Floats, own: Floats, ranks: Counts
    ) -> tuple[Floats, Floats, Floats]:
        """Seeds, targets and the steepness there, by Newton's method kept inside a bracket."""
        anchor = self.rules.anchor

        def seed(x: Floats, rating: Floats) -> tuple[Floats, Floats]:
            ahead, steepness = crowd(x)
            # The crowd counts the side's own rating once; the rules count it `anchor` times.
            itself = odds.logistics((rating - x) * PER_POINT)
            return (
                1 + ahead + (anchor - 1) * itself - anchor / 2,
                steepness + (anchor - 1) * itself * (1 - itself),
            )

        seeds, steepness = seed(own, own)
        goals = np.sqrt(seeds * ranks)
        low, high = np.full(len(own), field.min() - REACH), np.full(len(own), field.max() + REACH)
        targets, miss, moving = own.copy(), seeds - goals, np.arange(len(own))
        for _step in range(MAX_ITERATIONS):
            x = targets[moving]
            low, high = np.where(miss > 0, x, low), np.where(miss < 0, x, high)
            step = x + miss / (np.maximum(steepness[moving], 1e-15) * PER_POINT)
            step = np.where((low <= step) & (step <= high), step, (low + high) / 2)
            targets[moving] = step
            unsettled = np.abs(step - x) > TOLERANCE
            if not unsettled.any():
                break
            moving, low, high = moving[unsettled], low[unsettled], high[unsettled]
            reached, steepness[moving] = seed(targets[moving], own[moving])
            miss = reached - goals[moving]
        return seeds, targets, steepness
