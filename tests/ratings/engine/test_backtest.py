from dataclasses import replace
from math import inf, log

import numpy as np
import pytest
from pytest import approx  # noqa: PT013

from benchmarks import real_results
from ratings.engine import backtest, odds
from ratings.engine.backtest import COIN_FLIP, Scorer
from ratings.engine.history import MemoryReplay, Opening, PastMatch, PastSide
from ratings.engine.rules import PRESETS, SYSTEMS
from ratings.engine.tuning import NothingToScore, compare, tune
from tests.ratings.engine.histories import duels, races

GLICKO2 = PRESETS["glicko2"]


def match(*places):
    return PastMatch(0, 0, [PastSide((player,), place) for player, place in enumerate(places)])


def score(matches, rules=GLICKO2, openings=None, first_scored=0):
    test = Scorer(matches, openings or {}, first_scored)
    return test.score(test.forecast(rules))


@pytest.mark.parametrize("preset", PRESETS)
def test_each_forecast_is_the_one_the_site_would_have_shown(preset):
    rules = replace(PRESETS[preset], advantage=50, margin_weight=1, provisional_matches=3)
    matches, replay, shown = duels(200, spread=200), MemoryReplay(rules, {}), []
    for past in matches:
        shown.append(replay.rater.forecast(*replay.sides(past), past.at))
        replay.rater.rate(replay.sides(past), past.at)
    assert odds.logistics(Scorer(matches, {}, 100).forecast(rules)) == approx(shown[100:])


@pytest.mark.parametrize("layout", ["home-away", "winner-loser", "winner-first"])
def test_nothing_forecasts_coin_flips(layout):
    comparison = compare(duels(1200, layout=layout), {}, GLICKO2)
    assert min(entry.score.log_loss for entry in comparison.entries) > COIN_FLIP - 0.003
    assert max(entry.score.accuracy for entry in comparison.entries) < 0.55
    assert comparison.listed_by_result == (layout == "winner-first")


def test_listing_the_loser_first_earns_no_advantage_either():
    matches = [
        match._replace(sides=[side._replace(first=not side.first) for side in match.sides])
        for match in duels(400, layout="winner-first")
    ]
    comparison = compare(matches, {}, GLICKO2)
    assert comparison.entries[-1].rules.advantage == 0
    assert comparison.listed_by_result


@pytest.mark.parametrize("preset", PRESETS)
def test_a_forecast_is_blind_to_its_own_result_and_margin_and_to_later_ones(preset):
    rules = replace(PRESETS[preset], advantage=80, margin_weight=1)
    matches = duels(60, spread=200, advantage=80)

    def reversed_rout(match):
        sides = [s._replace(place=3 - s.place, score=50 * s.place) for s in match.sides]
        return match._replace(sides=sides)

    changed = matches[:40] + [reversed_rout(match) for match in matches[40:]]
    one, other = (Scorer(past, {}, 0).forecast(rules).tolist() for past in (matches, changed))
    assert one[:41] == other[:41]
    assert one[41:] != other[41:]


def test_tuning_never_sees_the_later_half():
    earlier = duels(300, spread=200, advantage=100)
    one, other = (
        compare(earlier + later, {}, GLICKO2).entries[-1]
        for later in (duels(300, seed=2), duels(300, spread=400, advantage=-100, seed=3))
    )
    assert one.rules == other.rules != GLICKO2
    assert one.score != other.score


def test_tuning_finds_a_real_advantage_and_telling_margins(monkeypatch):
    # It would be chosen, and has neither setting, since it learns both.
    monkeypatch.setattr(SYSTEMS["adaptive"], "starting_points", lambda *_, **__: ())
    tuned = compare(duels(2000, spread=150, advantage=90), {}, GLICKO2).entries[-1]
    assert tuned.rules.advantage == approx(90, abs=25)
    assert tuned.rules.margin_weight > 0
    assert tuned.against_current.high < 0


def test_tuning_keeps_what_is_not_about_forecasts():
    current = replace(PRESETS["elo-steady"], provisional_matches=5, gold=20, inactive_days=90)
    tuned = tune(races(30, 8), {}, current, keep_floors=True)
    assert tuned != current
    assert (tuned.start, tuned.maximum, tuned.gold, tuned.floors) == (800, 2000, 20, True)
    assert (tuned.provisional_matches, tuned.inactive_days) == (5, 90)


def test_tuning_again_changes_nothing():
    matches = duels(400, spread=200, advantage=100)
    tuned = tune(matches, {}, GLICKO2)
    assert tune(matches, {}, tuned) is tuned


@pytest.mark.parametrize("count", [1, 2, 6, 40])
def test_a_short_history_is_called_too_few(count):
    assert compare(duels(count, spread=200), {}, GLICKO2).too_few


def test_a_short_history_keeps_the_current_rules_and_has_no_interval():
    tuned = compare(duels(8, spread=200), {}, GLICKO2).entries[-1]
    assert (tuned.rules, tuned.against_current) == (GLICKO2, (0, -inf, inf))


@pytest.mark.parametrize("matches", [[], [match(1, 1, 1)]])
def test_nothing_to_score(matches):
    with pytest.raises(NothingToScore):
        compare(matches, {}, GLICKO2)


@pytest.mark.parametrize("preset", ["elo", "elo-steady"])
def test_a_drawn_duel_counts_as_half_and_a_tie_in_a_larger_match_not_at_all(preset):
    rules, openings = PRESETS[preset], {0: Opening(400, None, 0)}
    drawn = score([match(1, 1)], rules, openings)
    assert drawn == (approx(-(log(10 / 11) + log(1 / 11)) / 2), None)
    assert score([match(1, 2, 2)], rules, openings) == (approx(-log(10 / 11)), 1)


def test_an_even_forecast_is_half_right():
    assert score([match(1, 2)]) == score([match(2, 1)]) == (approx(COIN_FLIP), 0.5)


def test_a_draw_of_pairs_stands_for_a_huge_field(monkeypatch):
    matches = races(4, 300)
    exact = score(matches, first_scored=2)
    monkeypatch.setattr(backtest, "MOST_PAIRS", 20_000)
    assert len(Scorer(matches, {}, 2)) <= 20_000
    assert score(matches, first_scored=2) == approx(exact, abs=0.01)


def test_calibration_is_of_the_favourite():
    test = Scorer([match(1, 2), match(2, 1), match(2, 1), match(1, 1)], {}, 0)
    assert test.calibration(np.array([1, -1, 1, 1]) * log(4.5)) == [approx((9 / 11, 0.625, 4))]


def test_the_interval_covers_a_true_difference_of_zero_about_as_often_as_it_claims():
    test, draw = Scorer(duels(400), {}, 0), np.random.default_rng(1)
    guesses = draw.normal(size=(400, 2, 400))
    assert np.mean([test.difference(*pair).clear for pair in guesses]) == approx(0.05, abs=0.025)


@pytest.mark.parametrize(
    ("load", "glicko2", "elo"),
    [(real_results.football, 0.5775, 0.5821), (real_results.formula1, 0.5654, 0.5843)],
)
def test_real_results_score_as_a_separate_implementation_found(shared_data, load, glicko2, elo):
    matches, _ = load(shared_data)
    for preset, expected in [("glicko2", glicko2), ("elo", elo)]:
        found = score(matches, PRESETS[preset], first_scored=len(matches) // 2)
        assert found.log_loss == approx(expected, abs=5e-5)


@pytest.mark.parametrize(
    ("load", "preset", "most"),
    [
        (real_results.football, "adaptive", 0.5555),
        (real_results.football, "adaptive-scores", 0.5520),
        (real_results.formula1, "adaptive", 0.5630),
    ],
)
def test_the_adaptive_system_needs_no_tuning_on_real_results(shared_data, load, preset, most):
    matches, _ = load(shared_data)
    assert score(matches, PRESETS[preset], first_scored=len(matches) // 2).log_loss <= most
