from collections import Counter
from itertools import combinations, permutations

import pytest

from contests.formats import plans
from contests.formats.round_robin import berger_rounds


def test_the_published_table_for_six():
    assert berger_rounds([1, 2, 3, 4, 5, 6]) == [
        [(1, 6), (2, 5), (3, 4)],
        [(6, 4), (5, 3), (1, 2)],
        [(2, 6), (3, 1), (4, 5)],
        [(6, 5), (1, 4), (2, 3)],
        [(3, 6), (4, 2), (5, 1)],
    ]


@pytest.mark.parametrize("size", range(2, 66))
def test_everyone_meets_once_with_even_colours(size):
    rounds = berger_rounds(range(size))
    pairs = [pair for round_ in rounds for pair in round_]
    assert sorted(tuple(sorted(pair)) for pair in pairs) == list(combinations(range(size), 2))
    assert all(len({e for pair in round_ for e in pair}) == size - size % 2 for round_ in rounds)
    firsts = Counter(first for first, _ in pairs)
    assert all(abs(2 * firsts[entrant] - (size - 1)) <= 1 for entrant in range(size))


@pytest.mark.parametrize("size", range(2, 66))
def test_a_double_has_each_pair_both_ways_and_no_colour_three_times_running(size):
    pairs = [pair for round_ in berger_rounds(range(size), double=True) for pair in round_]
    assert sorted(pairs) == list(permutations(range(size), 2))
    for entrant in range(size):
        colours = "".join("wb"[pair.index(entrant)] for pair in pairs if entrant in pair)
        assert "www" not in colours
        assert "bbb" not in colours


@pytest.mark.parametrize(
    ("size", "plan"),
    [(4, ("double-round-robin", 6, 12)), (7, ("round-robin", 7, 21)), (21, ("swiss", 5, 50))],
)
def test_the_suggested_format_comes_first(size, plan):
    assert plans(size, {})[0] == (*plan, True)
    assert sum(each.suggested for each in plans(size, {})) == 1
