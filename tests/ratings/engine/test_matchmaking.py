from itertools import combinations, permutations
from statistics import fmean

from hypothesis import given
from hypothesis import strategies as st
from pytest import approx  # noqa: PT013

from ratings.engine.matchmaking import even_teams, fair_pairs
from ratings.engine.odds import win_chance

ratings = st.floats(100, 3000)


@given(st.lists(ratings, min_size=2, max_size=10))
def test_no_two_teams_are_more_even(field):
    def gap(team):
        others = [rating for n, rating in enumerate(field) if n not in team]
        return abs(fmean(field[n] for n in team) - fmean(others))

    one, other = even_teams(field)
    assert sorted(one + other) == list(range(len(field)))
    assert len(one) == len(field) // 2
    assert gap(one) == approx(min(map(gap, combinations(range(len(field)), len(one)))), abs=1e-6)


@given(st.lists(ratings, min_size=6, max_size=6))
def test_no_pairs_are_fairer(field):
    def cost(pairs):
        return sum((win_chance(field[a] - field[b]) - 0.5) ** 2 for a, b in pairs)

    pairs = fair_pairs(field, set())
    assert sorted(player for pair in pairs for player in pair) == list(range(6))
    every = (zip(order[::2], order[1::2], strict=True) for order in permutations(range(6)))
    assert cost(pairs) == approx(min(map(cost, every)), abs=1e-8)


def test_a_rematch_of_another_day_is_avoided_unless_the_other_games_would_be_routs():
    assert fair_pairs([1600, 1590, 1500, 1490], {(0, 1)}) == [(0, 2), (1, 3)]
    assert fair_pairs([2000, 1990, 1500, 1490], {(0, 1)}) == [(0, 1), (2, 3)]
