import math
import random
import tracemalloc

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from pytest import approx  # noqa: PT013

from ratings.engine import odds
from ratings.engine.rules import PRESETS
from ratings.engine.state import DAY, Side
from ratings.engine.systems import expected_rank, glicko2
from tests.ratings.engine.matches import UNLIMITED, moves, rate, rater, solo

every_preset = pytest.mark.parametrize("preset", PRESETS)
ratings = st.floats(600, 2800)
players = st.tuples(ratings, st.floats(30, 350), st.integers(0, 150))
teams = st.lists(players, min_size=1, max_size=3)
matches = st.lists(st.tuples(teams, st.integers(1, 6)), min_size=2, max_size=8)


def rate_sides(preset, sides):
    return rate(rater(preset, **UNLIMITED), *zip(*sides, strict=True))


@every_preset
@given(sides=matches, shuffler=st.randoms())
def test_listing_order_never_matters(preset, sides, shuffler):
    shuffled = [(team[::-1], place) for team, place in shuffler.sample(sides, len(sides))]
    assert sorted(rate_sides(preset, shuffled)) == sorted(rate_sides(preset, sides))


@given(sides=matches)
def test_expected_rank_sums_to_zero_over_sides(sides):
    sizes = [len(team) for team, _ in sides for _ in team]
    shares = zip(moves(rate_sides("expected-rank", sides)), sizes, strict=True)
    assert sum(move / size for move, size in shares) == approx(0, abs=1e-6)


@every_preset
@given(winner=players, loser=players, stronger_by=st.floats(1, 500))
def test_beating_a_stronger_side_pays_more(preset, winner, loser, stronger_by):
    stronger = (loser[0] + stronger_by, *loser[1:])
    pay = [moves(rate_sides(preset, [([winner], 1), ([p], 2)]))[0] for p in (loser, stronger)]
    assert pay[1] > pay[0] > 0


@every_preset
@given(others=matches, lead=st.floats(0, 500))
def test_a_favourite_who_finishes_last_loses(preset, others, lead):
    best = max(rating for team, _ in others for rating, *_ in team)
    assert moves(rate_sides(preset, [([best + lead], 9), *others]))[0] < 0


@given(field=st.lists(ratings, min_size=3, max_size=30))
def test_a_favourite_over_a_place_below_expectation_loses(field):
    changes = rate(rater("expected-rank", **UNLIMITED), solo(field))
    favourite = max(changes, key=lambda change: change.rating_before)
    assume(favourite.actual > favourite.expected + 1)
    assert favourite.rating < favourite.rating_before


@every_preset
@given(twin=players, place=st.integers(1, 6), others=st.one_of(st.just([]), matches))
def test_sides_in_the_same_state_that_tie_move_equally(preset, twin, place, others):
    changes = rate_sides(preset, [([twin], place), *others, ([twin], place)])
    assert changes[0] == changes[-1]


@every_preset
def test_a_quarter_of_a_million_alternating_upsets_stay_finite(preset):
    system = rater(preset, **UNLIMITED)
    pair = [system.newcomer(), system.newcomer()]
    for number in range(250_000):
        pair.sort(key=lambda state: state.rating)
        changes = system.rate([Side(pair[:1], 1), Side(pair[1:], 2)], number * DAY)
    assert all(math.isfinite(value) for change in changes for value in change)
    assert all(0 < change.rating < 4000 for change in changes)


@pytest.mark.parametrize(
    ("preset", "changed"), [*((name, {}) for name in PRESETS), ("expected-rank", {"anchor": 0})]
)
@pytest.mark.parametrize("others", [1, 3, 300])
@pytest.mark.parametrize("place", [1, 2, 3])
@pytest.mark.parametrize("gap", [10_000, -10_000])
def test_a_huge_gap_stays_finite(preset, changed, others, place, gap):
    field = solo([(11_000 + gap, 30)] + [(11_000, 30)] * others)
    changes = rate(rater(preset, **UNLIMITED, **changed), field, [place] + [2] * others)
    assert all(math.isfinite(value) for change in changes for value in change)


@pytest.mark.parametrize("anchor", [0, 0.5, 1, 3])
def test_the_grid_is_within_a_hundredth_of_the_direct_formula(anchor, monkeypatch):
    draw = random.Random(1)
    field = [4800, 3900] + [draw.gauss(1500, 350) for _ in range(500)] + [-1500]
    places = [1, 2] + [draw.randint(3, 300) for _ in range(500)] + [301]
    system = rater("expected-rank", anchor=anchor, **UNLIMITED)
    tabulated = moves(rate(system, solo(field), places))
    monkeypatch.setattr(expected_rank, "LARGEST_DIRECT_FIELD", len(field))
    assert tabulated == approx(moves(rate(system, solo(field), places)), abs=0.01)


@every_preset
def test_ten_thousand_sides_need_no_all_against_all_table(preset):
    draw = random.Random(2)
    field = solo([round(draw.gauss(1200, 250)) for _ in range(10_000)])
    tracemalloc.start()
    changes = rate(rater(preset), field)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert moves(changes)[0] > 0 > moves(changes)[-1]
    assert peak < 10_000**2 / 4  # such a table would take 8 bytes a cell


@pytest.mark.parametrize("preset", ["glicko2", "elo-steady"])
def test_a_tabulated_field_equals_working_out_every_pair(preset, monkeypatch):
    draw = random.Random(3)
    field = [(4200, 60), (100, 350)]
    field += [(draw.gauss(1500, 350), draw.uniform(30, 350)) for _ in range(1200)]
    tabulated = moves(rate(rater(preset, **UNLIMITED), solo(field)))
    monkeypatch.setattr(odds, "tabulate", lambda sums, ratings, field: sums(ratings))
    assert tabulated == approx(moves(rate(rater(preset, **UNLIMITED), solo(field))), abs=1e-6)


@settings(max_examples=500)
@given(
    sigma=st.floats(0.01, 0.5),
    spread=st.floats(0.5, 500),
    surprise=st.floats(0, 100),
    tau=st.floats(0.1, 2),
)
def test_the_short_way_to_a_volatility_agrees_with_the_search(sigma, spread, surprise, tau):
    step = (sigma, spread, surprise * spread, tau)
    assert glicko2.new_volatility(*step) == approx(glicko2.searched_volatility(*step), rel=1e-6)
