import random
from statistics import fmean

import pytest
from pytest import approx  # noqa: PT013

from benchmarks import real_results
from benchmarks.fair_play import simulate
from ratings.engine import fair_play
from ratings.engine.fair_play import BOOSTING, FLOOR_SITTING, SANDBAGGING, observe
from ratings.engine.history import Opening, PastMatch, PastSide
from ratings.engine.rater import LOSS
from ratings.engine.rules import PRESETS
from ratings.engine.state import DAY

GLICKO2 = PRESETS["glicko2"]
# Players under 100 are settled, at the start rating unless a test says otherwise.
CROWD = range(1, 30)


def window(results, leads=None, rules=GLICKO2, deviation=40):
    """Each result is a list of players in finishing order."""
    openings = {n: Opening((leads or {}).get(n, 0), deviation, 50) for n in range(100)}
    matches = [
        PastMatch(n, n, [PastSide((player,), place) for place, player in enumerate(order)])
        for n, order in enumerate(results)
    ]
    return observe(matches, openings, rules, 0)


def flagged(*arguments, **options):
    return {
        (found.player, found.kind) for found in fair_play.findings(window(*arguments, **options))
    }


def losses(count):
    return [[other, 0] for other in CROWD[:count]]


def wins(count):
    return [[0, other] for other in CROWD[:count]]


def test_with_nothing_in_doubt_a_chance_is_binomial(monkeypatch):
    monkeypatch.setattr(fair_play, "FORM", 0)
    monkeypatch.setattr(fair_play, "MATCHUP", 0)
    seen = window(losses(10)[:8] + wins(10)[8:], deviation=1e-6).appearances[0]
    assert fair_play.chance_of(LOSS, seen[:8], seen[0], 0) == approx(1 / 256)
    assert fair_play.chance_of(LOSS, seen, seen[0], 0) == approx((45 + 10 + 1) / 1024)
    assert fair_play.chance_of(LOSS, seen[:8], seen[0], 0.5) == approx(1 / 4**8)


@pytest.mark.parametrize("preset", PRESETS)
def test_a_run_is_judged_by_the_ratings_before_it(preset):
    rules = PRESETS[preset]
    assert (0, SANDBAGGING) in flagged(losses(12), rules=rules)
    assert (0, SANDBAGGING) not in flagged(losses(12), {0: -300}, rules)
    assert (0, SANDBAGGING) in flagged(losses(7), {0: 400}, rules)


def test_the_same_run_is_less_surprising_among_more_matches():
    level = [order for other in range(30, 100) for order in [[0, other], [other, 0]] * 3]
    assert flagged([*level, [0, 99], *losses(12)]) == set()


def test_in_a_month_of_300_matches_a_run_of_12_needs_weaker_opponents():
    level = [order for other in range(30, 78) for order in [[0, other], [other, 0]] * 3]
    assert flagged(losses(12) + level, {0: 70}, deviation=30) == {(0, SANDBAGGING)}
    assert flagged(losses(12) + level, {0: 40}, deviation=30) == set()


def test_the_classic_signal_alone_flags_nobody():
    results = losses(7) + wins(7)
    assert fair_play.window_record(window(results).appearances[0]) == (14, 7, 7, 7, 7)
    assert fair_play.window_record(window(results).appearances[0]).classic_signal
    assert flagged(results) == set()


def test_a_beginner_may_lose_and_lose():
    assert flagged([[other, 100] for other in CROWD[:20]]) == set()


def test_a_newcomer_who_loses_first_and_then_proves_strong_is_flagged():
    thrown = [[other, 100] for other in CROWD[:14]]
    assert (100, SANDBAGGING) in flagged(thrown + [[100, other] for other in range(30, 55)])


def test_losses_to_one_unknown_newcomer_are_one_surprise():
    assert flagged([[100, 1], [2, 100], *[[100, 0]] * 12]) == set()


def test_a_backmarker_may_always_finish_in_the_bottom_half_but_a_favourite_not():
    draw = random.Random(1)
    results = [[*draw.sample(CROWD, 9), 0] for _ in range(25)]
    assert flagged(results, {0: -300}) == set()
    assert (0, SANDBAGGING) in flagged(results[:12], {0: 100})


def test_gains_from_one_opponent_are_boosting_unless_the_player_beats_everyone():
    fed = [order for other in CROWD[1:16] for order in ([0, 1], [1, other], [other, 1])]
    mixed = [order for other in CROWD[1:] for order in ([0, other], [other, 0])]
    assert flagged(mixed + fed) == {(0, BOOSTING)}
    assert flagged(fed + wins(29)[1:] * 2) == set()
    assert flagged(mixed + fed, {0: 300}) == set()


@pytest.mark.parametrize("accounts", [1, 3])
def test_accounts_that_play_nobody_else(accounts):
    results = [[0, 1], [2, 0], *([0, 100 + n % accounts] for n in range(12))]
    (found,) = fair_play.findings(window(results))
    assert (found.player, found.kind, found.exclusive) == (0, BOOSTING, True)
    assert (found.others, len(found.matches)) == (tuple(range(100, 100 + accounts)), 12)


def test_two_friends_who_only_play_each_other_are_left_alone():
    assert flagged([[100, 101]] * 15) == set()
    assert flagged([[0, 1], *[[0, 100], [0, 100], [100, 0]] * 8]) == set()


def test_those_whom_a_sandbagger_lost_to_are_not_boosters():
    assert {player for player, _ in flagged([[n, 0] for n in (1, 2, 3)] * 15, {0: 150})} == {0}


def test_floor_sitting_needs_losses_that_are_improbable_as_well_as_held():
    def sitting(opponents_lead):
        leads = dict.fromkeys(CROWD, opponents_lead)
        return flagged((losses(5) + wins(1)) * 12, leads, PRESETS["expected-rank"])

    assert (0, FLOOR_SITTING) in sitting(-400)
    assert (0, FLOOR_SITTING) not in sitting(100)


def test_a_simulated_league():
    found = {group: fmean(flags) for group, flags in simulate(range(3), GLICKO2, 30, 12).items()}
    assert found["honest"] <= 0.01
    assert found["throws 12"] >= 0.85
    assert found["throws 15"] >= 0.95


def test_hardly_a_team_is_flagged_in_ten_years_of_football(shared_data):
    matches, _ = real_results.football(shared_data)
    decade = observe(matches, {}, GLICKO2, matches[-1].at - 3652 * DAY)
    assert len(list(fair_play.findings(decade))) <= 0.01 * len(decade.appearances)
