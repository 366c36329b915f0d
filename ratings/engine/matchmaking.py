"""Even opponents, even pairs and even teams. Players are positions in a list of ratings."""

from collections import Counter
from collections.abc import Collection, Container, Iterator, Sequence
from functools import cache
from itertools import combinations

import numpy as np
import rustworkx

from ratings.engine.odds import Counts, Floats, win_chance

# A pair who met lately are as bad a match as a pair with this chance for the favourite.
REMATCH_CHANCE = 0.75
# A difference in deviation counts for this share of the same difference in rating.
DEVIATION_SHARE = 0.5
# Each outweighs all that comes after it in a whole round: a meeting earlier in the evening, that
# meeting being in the last round, and then uneven games.
REPEAT_COST, LAST_ROUND_COST = 10_000, 100
# Up to this many players, every way to pair the rounds to come is searched.
MOST_TO_PLAN = 10

Pair = tuple[int, int]


def closest(
    rating: float, deviation: float, ratings: Floats, deviations: Floats, count: int
) -> Counts:
    """Those nearest in rating and in how settled it is, nearest first."""
    distance = np.abs(ratings - rating) + DEVIATION_SHARE * np.abs(deviations - deviation)
    if len(distance) <= count:
        return distance.argsort(kind="stable")
    near = np.flatnonzero(distance <= np.partition(distance, count)[count])
    return near[distance[near].argsort(kind="stable")][:count]


def fair_pairs(
    ratings: Sequence[float],
    met: Container[Pair],
    rounds: Sequence[Collection[Pair]] = (),
    may_sit_out: Container[int] = (),
) -> list[Pair]:
    """The pairs with the fewest repeats of the evening's `rounds`, and then the most even games.

    `met` holds the pairs who met lately. A pair has the lower position first. Of an odd number,
    whoever sits out is paired with `len(ratings)`, here and in `rounds`.
    """
    count = len(ratings)
    seats = count + count % 2
    times = Counter(pair for pairs in rounds for pair in pairs)
    costs = {(one, count): 0.0 for one in range(count) if count % 2 and one in may_sit_out}
    for pair in combinations(range(count), 2):
        # Squared, so that two fair games are preferred to a perfect one and a rout.
        costs[pair] = (win_chance(ratings[pair[0]] - ratings[pair[1]]) - 0.5) ** 2
        costs[pair] += (pair in met) * (REMATCH_CHANCE - 0.5) ** 2 + times[pair] * REPEAT_COST
        if times[pair] and pair in rounds[-1]:
            costs[pair] += LAST_ROUND_COST
    if seats <= MOST_TO_PLAN:
        unplayed = frozenset(combinations(range(seats), 2)).difference(times)
        if planned := _planned_round(seats, unplayed, costs):
            return planned
    graph: rustworkx.PyGraph[int, int] = rustworkx.PyGraph()
    graph.add_nodes_from(range(seats))
    ceiling = max(costs.values()) + 1
    for (one, other), cost in costs.items():
        graph.add_edge(one, other, round((ceiling - cost) * 1e9))
    pairs = rustworkx.max_weight_matching(graph, max_cardinality=True, weight_fn=int)
    return sorted((min(pair), max(pair)) for pair in pairs)


def _planned_round(
    seats: int, unplayed: frozenset[Pair], costs: dict[Pair, float]
) -> list[Pair] | None:
    """The cheapest round after which all can still meet all with no repeat, if there is one.

    Six players paired a round at a time can be left as two threes, who cannot be paired.
    """
    everyone = list(range(seats))
    if len({sum(seat in pair for pair in unplayed) for seat in everyone}) > 1:
        return None

    @cache
    def can_finish(left: frozenset[Pair]) -> bool:
        if not left:
            return True
        # The order of the rounds makes no difference, so the next one holds the first pair.
        first = min(left)
        rounds = _pairings([seat for seat in everyone if seat not in first], left)
        return any(can_finish(left.difference(pairs, [first])) for pairs in rounds)

    options = _pairings(everyone, unplayed.intersection(costs))
    cheapest_first = sorted(options, key=lambda pairs: sum(costs[pair] for pair in pairs))
    return next((pairs for pairs in cheapest_first if can_finish(unplayed.difference(pairs))), None)


def _pairings(seats: list[int], allowed: Container[Pair]) -> Iterator[list[Pair]]:
    if not seats:
        yield []
    for other in seats[1:]:
        if (seats[0], other) in allowed:
            for rest in _pairings([seat for seat in seats[1:] if seat != other], allowed):
                yield [(seats[0], other), *rest]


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
