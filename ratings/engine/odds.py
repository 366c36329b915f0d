"""The logistic curve that every system shares, for one pair and for a whole field."""

from collections.abc import Callable, Iterator, Sequence
from math import exp, log, pi

import numpy as np
from numpy.polynomial import chebyshev
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Counts = NDArray[np.intp]

PER_POINT = log(10) / 400
# Glickman's points per logit, and the factor in his g().
SCALE = 173.7178
G_FACTOR = 3 / (pi * SCALE) ** 2
# Keeps a probability 1e-12 away from 0 and 1, so that nothing overflows or divides by zero.
MAX_EXPONENT = log(1e12)
BLOCK_CELLS = 1 << 17


def logistic(exponent: float) -> float:
    if not -MAX_EXPONENT < exponent < MAX_EXPONENT:
        exponent = MAX_EXPONENT if exponent > 0 else -MAX_EXPONENT
    return 1.0 / (1.0 + exp(-exponent))


def win_chance(gap: float) -> float:
    """The chance that a side beats one rated `gap` points lower."""
    return logistic(gap * PER_POINT)


def logistics(exponents: Floats) -> Floats:
    chances: Floats = 1 / (1 + np.exp(-exponents.clip(-MAX_EXPONENT, MAX_EXPONENT)))
    return chances


def row_blocks(rows: int, columns: int) -> Iterator[slice]:
    """Slices of an all-against-all table, small enough that memory stays linear in the field."""
    height = max(1, BLOCK_CELLS // columns)
    return (slice(top, top + height) for top in range(0, rows, height))


def tabulate(sums: Callable[[Floats], Floats], ratings: Floats, field: int) -> Floats:
    """`sums` of logistic curves over a field of that size, with a row for each rating.

    Such sums are so smooth that a polynomial through a few points gives all the rest to about
    twelve digits, which spares a large field from working out every pair.
    """

    def in_blocks(values: Floats) -> Floats:
        return np.concatenate([sums(values[rows]) for rows in row_blocks(len(values), field)])

    distinct, which = np.unique(ratings, return_inverse=True)
    middle, reach = (distinct[-1] + distinct[0]) / 2, (distinct[-1] - distinct[0]) / 2
    degree = 24 + int(reach / 15)
    if len(distinct) < 4 * degree:
        return in_blocks(distinct)[which]
    points = chebyshev.chebpts1(degree + 1)
    curve = chebyshev.chebfit(points, in_blocks(middle + reach * points), degree)
    return np.asarray(chebyshev.chebval((distinct - middle) / reach, curve), np.float64).T[which]


def chances_within(field: Floats) -> Floats:
    """For each rating, the sum of its chances of beating every rating in the field, its own too."""
    ordered = np.sort(field)
    return tabulate(
        lambda own: logistics((own[:, None] - ordered) * PER_POINT).sum(axis=1), field, len(field)
    )


def positions(places: Sequence[int]) -> tuple[Counts, Counts]:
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
