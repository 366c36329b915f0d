from random import Random

from contests.formats.ranks import shared_ranks
from contests.formats.scoring import Royale, Run, Verdict, icpc_tally, points_tally


def runs(*attempts, problem="A"):
    return [Run(problem, *attempt) for attempt in attempts]


def test_runs_after_the_accept_cost_nothing():
    assert icpc_tally(runs((10, "AC"), (20, "WA"), (30, "AC"))).penalty == 10


def test_each_earlier_rejection_costs_the_penalty():
    attempts = runs((10, "WA"), (20, "TLE"), (30, "AC"))
    assert icpc_tally(attempts).penalty == 70
    assert icpc_tally(attempts, penalty_minutes=10).penalty == 50


def test_unsolved_problems_compile_errors_and_pending_runs_are_free():
    tally = icpc_tally(runs((1, "CE"), (2, "PD"), (9.9, "AC")) + runs((5, "WA"), problem="B"))
    assert (tally.solved, tally.penalty) == (1, 9)


def test_runs_in_one_minute_count_in_the_order_given():
    assert icpc_tally(runs((10, "WA"), (10, "AC"))).penalty == 30
    assert icpc_tally(runs((10, "AC"), (10, "WA"))).penalty == 10


def test_the_earlier_last_accept_breaks_a_tie_and_full_ties_share_a_rank():
    minutes = {1: (10, 50), 2: (25, 35), 3: (35, 25), 4: (1,)}
    keys = {
        entrant: icpc_tally(Run(str(n), minute, "AC") for n, minute in enumerate(times)).key
        for entrant, times in minutes.items()
    }
    assert shared_ranks(keys) == {2: 1, 3: 1, 1: 3, 4: 4}


def test_the_order_of_a_file_does_not_matter():
    rng = Random(0)
    for _ in range(200):
        minutes = sorted(rng.sample(range(300), 12))
        log = [Run(rng.choice("ABC"), minute, rng.choice(list(Verdict))) for minute in minutes]
        assert icpc_tally(rng.sample(log, len(log))) == icpc_tally(log)


def test_points_take_the_best_score_on_each_problem():
    first = runs((1, "WA", 30), (2, "WA", 70.1), (3, "WA", 50), (4, "PD", 100))
    assert points_tally(first + runs((5, "AC", 0.2), problem="B")).points == 70.3


def test_those_eliminated_together_tie():
    keys = {n: Royale().sort_key({"out_in": out}) for n, out in enumerate([1, None, 2, 2], 1)}
    assert shared_ranks(keys) == {2: 1, 3: 2, 4: 2, 1: 4}
