import csv

import numpy as np
import pytest
from pytest import approx  # noqa: PT013

from ratings.engine.rules import PRESETS
from ratings.engine.state import DAY, Side
from ratings.engine.systems import glicko2
from ratings.engine.tiers import Tiers, shown, shown_change
from tests.ratings.engine.matches import moves, player, rate, rater, solo


@pytest.mark.parametrize(
    ("preset", "teams", "places", "after"),
    [
        ("elo-steady", solo([800, 800]), None, [820, 780]),
        ("elo-steady", solo([800] * 4), [1, 2, 3, 3], [820, 806.667, 786.667, 786.667]),
        (
            "elo-steady",
            [[(1000, None, 50), 800], [(900, None, 15), (1100, None, 15)]],
            None,
            [1006.401, 825.603, 887.199, 1087.199],
        ),
        ("elo-steady", solo([1200, 1500, 1900]), None, [1236.631, 1501.201, 1862.168]),
        ("elo", solo([1200, 1500, 1900]), None, [1237.870, 1502.859, 1861.619]),
    ],
)
def test_elo(preset, teams, places, after):
    assert [c.rating for c in rate(rater(preset), teams, places)] == approx(after, abs=5e-4)


@pytest.mark.parametrize(
    ("preset", "matches", "k"),
    [("elo", 29, 40), ("elo", 30, 24), ("elo", 99, 24), ("elo", 100, 16),
     ("elo-steady", 9, 40), ("elo-steady", 10, 20), ("elo-steady", 29, 20), ("elo-steady", 30, 10)],
)  # fmt: skip
def test_k_goes_by_the_matches_before_this_one(preset, matches, k):
    assert rate(rater(preset), [[(1500, None, matches)], [1500]])[0].k == k


def test_glickmans_example():
    games = [(1400, 30, 1), (1550, 100, 0), (1700, 300, 0)]
    evidence = np.sum([glicko2.against(1500 - r, rd, score) for r, rd, score in games], axis=0)
    change, *_, deviation, volatility, _ = rater("glicko2").system.period(200, 0.06, evidence)
    assert (1500 + change, deviation) == approx((1464.05, 151.52), abs=5e-3)
    assert volatility == approx(0.059996, abs=5e-7)


@pytest.mark.parametrize(
    ("teams", "after"),
    [
        (solo([(1800, 50), (1500, 300)]), [1802.402, 50.876, 1442.884, 255.630]),
        (
            solo([(1500, 200), (1600, 80), (1400, 120)]),
            [1617.231, 168.099, 1592.398, 78.583, 1368.740, 113.635],
        ),
        (
            [[(1500, 200), (1700, 60)], [(1600, 80), (1550, 120)]],
            [1578.751, 175.693, 1709.207, 60.073, 1584.809, 78.957, 1517.806, 114.944],
        ),
    ],
)
def test_glicko2(teams, after):
    changes = rate(rater("glicko2"), teams)
    assert [v for c in changes for v in (c.rating, c.deviation)] == approx(after, abs=5e-4)


def test_idle_time_costs_certainty_but_only_once_established():
    glicko = rater("glicko2")
    veteran, newcomer = player(glicko, 1500, 60, 30), player(glicko, 1500, 60, 29)
    veteran.last_played = newcomer.last_played = 0
    grown = (60**2 + (0.06 * 173.7178) ** 2 * 1.5) ** 0.5
    assert glicko.system.deviation_at(veteran, int(10.5 * DAY)) == approx(grown)
    assert glicko.system.deviation_at(veteran, 100_000 * DAY) == 350
    assert glicko.system.deviation_at(newcomer, 100 * DAY) == 60


def test_a_glicko2_forecast_is_softened_by_both_deviations():
    glicko = rater("glicko2")
    one, other = Side([player(glicko, 1400, 80)], 1), Side([player(glicko, 1500, 150)], 1)
    assert glicko.forecast(one, other, 0) == approx(0.376, abs=5e-4)


@pytest.mark.parametrize(
    ("ratings", "places", "anchored", "textbook"),
    [
        ([1500, 1500], [1, 2], [45.07, -45.07], [97.42, -97.42]),
        ([1500, 1900], [1, 2], [111.37, -111.37], [216.97, -216.97]),
        ([2700, 1500], [1, 2], [0.17, -0.17], [60.25, -60.25]),
        (
            [1700, 1600, 1500, 1400],
            [3, 1, 1, 4],
            [-43.47, 23.67, 51.01, -31.21],
            [-55.88, 35.50, 72.61, -52.23],
        ),
        (
            [2600, 1500, 1500, 1500],
            [1, 2, 3, 4],
            [0, 62.86, -3.70, -59.16],
            [40.58, 86.42, -19.97, -107.03],
        ),
    ],
)
def test_expected_rank(ratings, places, anchored, textbook):
    for anchor, expected in [(1, anchored), (0, textbook)]:
        changes = rate(rater("expected-rank", anchor=anchor), solo(ratings), places)
        assert moves(changes) == approx(expected, abs=5e-3)


def test_expected_rank_agrees_with_a_real_codeforces_round(shared_data):
    with (shared_data / "codeforces-917.csv").open() as file:
        rows = list(csv.DictReader(file))
    official = np.array([float(row["official_change"]) for row in rows])
    teams = solo([float(row["rating_before"]) for row in rows])
    places = [int(row["place"]) for row in rows]

    def errors(anchor):
        ours = np.array(moves(rate(rater("expected-rank", anchor=anchor), teams, places)))
        return ours - (official - official.mean())

    assert np.abs(errors(0)).max() <= 1
    assert round(np.mean(np.abs(errors(1)) <= 1), 2) == 0.97
    assert round(errors(1)[0]) == -18


@pytest.mark.parametrize(
    ("rating", "tier", "floor"),
    [(1299.49, "Bronze", 0), (1299.5, "Silver", 0), (1499.5, "Gold", 1300),
     (1700, "Platinum", 1500), (1899.49, "Platinum", 1500), (2500, "Diamond", 1700)],
)  # fmt: skip
def test_tiers_and_floors_go_by_the_shown_rating(rating, tier, floor):
    tiers = Tiers(PRESETS["glicko2"])
    assert (tiers.of(rating).name, tiers.floor_earned_by(rating)) == (tier, floor)


def test_shown_ratings_round_half_up_and_changes_add_up():
    assert [shown(1500.5), shown(1501.5), shown(1500.49)] == [1501, 1502, 1500]
    assert shown_change(1500.4, 1500.6) == 1


def test_a_floor_holds_and_is_recorded_apart_from_the_change():
    elo = rater("elo")
    held = player(elo, 1500, matches=50)
    held.rating = 1305
    change = elo.rate([Side([held], 2), Side([player(elo, 1305)], 1)], 0)[0]
    assert (change.rating, change.adjustment, change.peak) == (1300, 7, 1500)


def test_no_floor_is_earned_before_thirty_matches_whatever_the_threshold():
    elo = rater("elo", provisional_matches=1)
    early, due = rate(elo, [[(1900, None, 28), (1900, None, 29)], [1900]])[:2]
    assert (early.floor, due.floor) == (0, 1700)


def test_a_provisional_player_has_no_peak():
    early, due = rate(rater("elo"), [[(1500, None, 28), (1500, None, 29)], [1500]])[:2]
    assert (early.peak, due.peak) == (0, 1520)


def test_minimum_and_maximum():
    top = rate(rater("elo-steady"), solo([1990, 1990]))[0]
    bottom = rate(rater("elo-steady"), solo([105, 105]))[1]
    assert (top.rating, top.adjustment) == (2000, -10)
    assert (bottom.rating, bottom.adjustment) == (100, 15)


def test_only_the_order_of_places_matters():
    teams = solo([1400, 1500, 1600])
    assert rate(rater("elo"), teams, [1, 2, 5]) == rate(rater("elo"), teams, [1, 2, 3])
