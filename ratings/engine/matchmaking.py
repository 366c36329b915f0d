"""Even opponents, even pairs and even teams. Players are positions in a list of ratings."""

from collections.abc import Container, Sequence
from itertools import combinations

import numpy as np
import rustworkx

from ratings.engine.odds import Counts, Floats, win_chance

# A pair who met lately are as bad a match as a pair with this chance for the favourite.
REMATCH_CHANCE = 0.75
# A difference in deviation counts for this share of the same difference in rating.
DEVIATION_SHARE = 0.5


def closest(
    rating: float, deviation: float, ratings: Floats, deviations: Floats, count: int
) -> Counts:
    """Those nearest in rating and in how settled it is, nearest first."""
    distance = np.abs(ratings - rating) + DEVIATION_SHARE * np.abs(deviations - deviation)
    if len(distance) <= count:
        return distance.argsort(kind="stable")
    near = np.flatnonzero(distance <= np.partition(distance, count)[count])
    return near[distance[near].argsort(kind="stable")][:count]


def fair_pairs(ratings: Sequence[float], met: Container[tuple[int, int]]) -> list[tuple[int, int]]:
    """Pair an even number of players so that all games together are as even as can be.

    `met` holds the pairs who met lately, the lower position first.
    """
    graph: rustworkx.PyGraph[int, int] = rustworkx.PyGraph()
    graph.add_nodes_from(range(len(ratings)))
    for one, other in combinations(range(len(ratings)), 2):
        # Squared, so that two fair games are preferred to a perfect one and a rout.
        cost = (win_chance(ratings[one] - ratings[other]) - 0.5) ** 2
        if (one, other) in met:
            cost += (REMATCH_CHANCE - 0.5) ** 2
        graph.add_edge(one, other, round((1 - cost) * 1e9))
    pairs = rustworkx.max_weight_matching(graph, max_cardinality=True, weight_fn=int)
    return sorted((min(pair), max(pair)) for pair in pairs)


def even_teams(ratings: Sequence[float]) -> tuple[list[int], list[int]]:
    """The two teams, of sizes at most one apart, whose mean ratings are closest.

    Every subset of each half is summed, and the halves are matched by bisection: exact, in about
    2^(n/2) steps.
    """
    count, size, middle = len(ratings), len(ratings) // 2, len(ratings) // 2
    goal = sum(ratings) * size / count
    left_sums, left_sizes = _subsets(ratings[:middle])
    right_sums, right_sizes = _subsets(ratings[middle:])
    options = []
    for taken in range(size + 1):
        left = np.flatnonzero(left_sizes == taken)
        right = np.flatnonzero(right_sizes == size - taken)
        right = right[right_sums[right].argsort(kind="stable")]
        above = right_sums[right].searchsorted(goal - left_sums[left])
        for spots in (above - 1, above):
            partners = right[spots.clip(0, len(right) - 1)]
            misses = np.abs(left_sums[left] + right_sums[partners] - goal)
            best = misses.argmin()
            options.append((float(misses[best]), int(left[best]) | int(partners[best]) << middle))
    chosen = min(options)[1]
    team = [player for player in range(count) if chosen >> player & 1]
    return team, [player for player in range(count) if player not in team]


def _subsets(ratings: Sequence[float]) -> tuple[Floats, Counts]:
    """The sum and size of every subset; a subset's position has a bit for each member."""
    sums, sizes = np.zeros(1), np.zeros(1, np.intp)
    for rating in ratings:
        sums, sizes = np.append(sums, sums + rating), np.append(sizes, sizes + 1)
    return sums, sizes
