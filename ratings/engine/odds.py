"""The logistic curve that every system shares, for one pair and for a whole field."""

from collections.abc import Iterator, Sequence
from math import exp, log

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

PER_POINT = log(10) / 400
# Keeps a probability 1e-12 away from 0 and 1, so that nothing overflows or divides by zero.
MAX_EXPONENT = log(1e12)
BLOCK_CELLS = 1 << 17


def logistic(exponent: float) -> float:
    if not -MAX_EXPONENT < exponent < MAX_EXPONENT:
        exponent = MAX_EXPONENT if exponent > 0 else -MAX_EXPONENT
    return 1 / (1 + exp(-exponent))


def win_chance(gap: float) -> float:
    """The chance that a side beats one rated `gap` points lower."""
    return logistic(gap * PER_POINT)


def logistics(exponents: Floats) -> Floats:
    return 1 / (1 + np.exp(-exponents.clip(-MAX_EXPONENT, MAX_EXPONENT)))


def row_blocks(rows: int, columns: int) -> Iterator[slice]:
    """Slices of an all-against-all table, small enough that memory stays linear in the field."""
    height = max(1, BLOCK_CELLS // columns)
    return (slice(top, top + height) for top in range(0, rows, height))


def chances_against(values: Floats, field: Floats) -> Floats:
    """For each value, the sum of its chances of beating every rating in the field."""
    distinct, counts = np.unique(field, return_counts=True)
    total = np.empty(len(values))
    for rows in row_blocks(len(values), len(distinct)):
        total[rows] = (logistics((values[rows, None] - distinct) * PER_POINT) * counts).sum(axis=1)
    return total


def positions(places: Sequence[int]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The first and last position that each side's place covers: 1, 2, 2 gives 1-1, 2-3, 2-3."""
    listed = np.array(places)
    ordered = np.sort(listed)
    return ordered.searchsorted(listed, "left") + 1, ordered.searchsorted(listed, "right")


def duel_score(place: int, other_place: int) -> float:
    return 1.0 if place < other_place else 0.0 if place > other_place else 0.5


def field_scores(places: Sequence[int]) -> Floats:
    """Each side's mean outcome against the others: 1 for first, 0 for last."""
    first, last = positions(places)
    return (len(places) - (first + last) / 2) / (len(places) - 1)


def others_means(ratings: Sequence[float]) -> Floats:
    """For each side, the mean rating of all the other sides."""
    listed = np.array(ratings)
    means: Floats = (np.sort(listed).sum() - listed) / (len(listed) - 1)
    return means
