from collections import Counter
from random import Random
from types import SimpleNamespace

import pytest

from contests.formats.base import Win
from contests.formats.double_elimination import (
    GRAND_FINAL,
    LOSERS,
    DoubleElimination,
    crossed,
    double_bracket,
    double_elimination_ranks,
)


def play(size, choose, *, reset=True, leaving=None, **options):
    """The final slots, and the wins in order of play. With `leaving`, entrants withdraw."""
    results = SimpleNamespace(seeds=list(range(1, size + 1)), wins={}, forfeited_rounds={})
    while True:
        slots = double_bracket(results, reset=reset, **options)
        ready = [slot for slot in slots if len(slot.entrants) == 2 and not slot.winner.settled]
        if not ready:
            return slots, results.wins
        assert len({pk for slot in ready for pk in slot.entrants}) == 2 * len(ready)
        for slot in ready:
            if leaving and leaving.random() < 0.15:
                leavers = leaving.sample(slot.entrants, leaving.choice([1, 2]))
                results.forfeited_rounds |= dict.fromkeys(leavers, range(slot.round, 99))
            else:
                winner = choose(slot.entrants)
                results.wins[slot.position] = Win(winner, sum(slot.entrants) - winner)


def places_of_a_full_bracket():
    """1 2 3 4 5 5 7 7 9 9 9 9 13 13 13 13 17 and so on."""
    places = [1, 2]
    for level in (1, 1, 2, 2, 4, 4, 8, 8, 16, 16):
        places += [len(places) + 1] * level
    return places


@pytest.mark.parametrize("reset", [True, False])
def test_everyone_but_the_winner_goes_out_on_their_second_loss(reset):
    rng, resets = Random(1), Counter()
    for size in [*range(2, 65)] * 3:
        slots, wins = play(size, rng.choice, reset=reset)
        losses, out = Counter(), {}
        for (round_, _table), win in wins.items():
            assert max(losses[pk] for pk in win) < 2
            losses[win.loser] += 1
            out[win.loser] = round_
        champion, runner_up = list(wins.values())[-1]
        final = next(slot for slot in slots if slot.section == GRAND_FINAL)
        upset = final.winner == final.second
        resets[upset] += 1
        assert len(wins) == 2 * size - 2 + (reset and upset)
        expected = dict.fromkeys(range(1, size + 1), 2) | {champion: int(upset)}
        if upset and not reset:
            expected[runner_up] = 1
        assert {pk: losses[pk] for pk in expected} == expected

        out[champion] = 99
        ranks = double_elimination_ranks(list(expected), slots)
        assert ranks == {pk: 1 + sum(n > out[pk] for n in out.values()) for pk in expected}
        assert sorted(ranks.values()) == places_of_a_full_bracket()[:size]
        assert [slot.table for slot in slots] == list(range(1, len(wins) + 1))
        assert DoubleElimination().plan(size)[1:3] == (final.round, final.table)
    assert min(resets[True], resets[False]) > 50


def test_byes_go_to_the_top_seeds_who_finish_in_seeding_order():
    for size in range(3, 65):
        slots, _wins = play(size, min)
        opening = sorted(pk for slot in slots if slot.round == 1 for pk in slot.entrants)
        assert opening == list(range(2 ** (size - 1).bit_length() - size + 1, size + 1))
        ranks = double_elimination_ranks(range(1, size + 1), slots)
        assert [ranks[seed] for seed in range(1, size + 1)] == places_of_a_full_bracket()[:size]


def test_any_event_ends_whoever_withdraws():
    rng = Random(2)
    for size in range(2, 65):
        slots, _wins = play(size, rng.choice, leaving=rng)
        assert all(slot.winner.settled for slot in slots)
        assert len(double_elimination_ranks(range(1, size + 1), slots)) == size


def rematches(size, events, drop_order):
    """For each rematch in a losers' bracket, how many rounds of that bracket came before it."""
    rng, found = Random(size), []
    for _ in range(events):
        slots, _wins = play(size, rng.choice, drop_order=drop_order)
        rounds, met = sorted({slot.round for slot in slots if slot.section == LOSERS}), set()
        for slot in slots:
            if slot.section == LOSERS and frozenset(slot.entrants) in met:
                found.append(rounds.index(slot.round))
            met.add(frozenset(slot.entrants))
    return found


@pytest.mark.parametrize(("size", "rounds_without"), [(8, 2), (16, 3), (32, 4)])
def test_rematches_are_put_off(size, rounds_without):
    ours, straight = rematches(size, 40, crossed), rematches(size, 40, lambda losers, drop: losers)
    assert min(ours) >= rounds_without > min(straight)
    assert len(ours) < 0.6 * len(straight)
