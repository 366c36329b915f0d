from random import Random

import pytest

from contests.formats.brackets import seed_order
from contests.formats.knockout import Win, bracket, knockout_ranks


def play(seeds, choose, *, third_place=False, rng=None):
    """Play every open slot until none is left. With `rng`, entrants withdraw on the way."""
    wins, forfeited = {}, {}
    while True:
        slots = bracket(seeds, wins, forfeited, third_place=third_place)
        ready = [slot for slot in slots if len(slot.entrants) == 2 and not slot.winner.settled]
        if not ready:
            return slots, wins
        slot = ready[0]
        if rng and rng.random() < 0.15:
            leavers = rng.sample(slot.entrants, rng.choice([1, 2]))
            forfeited |= dict.fromkeys(leavers, range(slot.round, 9))
        else:
            winner = choose(slot.entrants)
            wins[slot.position] = Win(winner, sum(slot.entrants) - winner)


def test_standard_order():
    assert seed_order(8) == [1, 8, 4, 5, 2, 7, 3, 6]


@pytest.mark.parametrize("size", range(2, 66))
def test_byes_go_to_the_top_seeds_and_the_best_two_meet_in_the_final(size):
    seeds = list(range(1, size + 1))
    slots, wins = play(seeds, min)
    byes = [slot.entrants[0] for slot in slots if len(slot.entrants) == 1]
    assert sorted(byes) == seeds[: len(slots) + 1 - size]
    assert len(wins) == size - 1
    assert slots[-1].entrants == [1, 2]
    assert knockout_ranks(seeds, slots) == {
        seed: 1 if seed == 1 else 2 ** ((seed - 1).bit_length() - 1) + 1 for seed in seeds
    }


@pytest.mark.parametrize("size", range(2, 66))
def test_any_event_ends_and_survives_any_correction(size):
    rng, seeds = Random(size), list(range(1, size + 1))
    slots, _ = play(seeds, rng.choice, third_place=True, rng=rng)
    assert all(slot.winner.settled for slot in slots)
    assert sorted(knockout_ranks(seeds, slots)) == seeds

    _, wins = play(seeds, rng.choice, third_place=True)
    for position, win in wins.items():
        without = {key: value for key, value in wins.items() if key != position}
        for corrected in (without, without | {position: Win(win.loser, win.winner)}):
            out = set()
            for slot in bracket(seeds, corrected, {}, third_place=True):
                if not slot.for_third_place:
                    assert not out & set(slot.entrants)
                    out.add(slot.loser.entrant)
                assert slot.winner.entrant in (None, *slot.entrants)


def test_third_place_match_separates_the_losing_semi_finalists():
    seeds = [1, 2, 3, 4, 5, 6]
    assert knockout_ranks(seeds, play(seeds, min)[0]) == {1: 1, 2: 2, 3: 3, 4: 3, 5: 5, 6: 5}
    slots, _ = play(seeds, min, third_place=True)
    assert knockout_ranks(seeds, slots) == {1: 1, 2: 2, 3: 3, 4: 4, 5: 5, 6: 5}


def test_a_withdrawal_is_a_walkover():
    final = bracket([1, 2, 3, 4], {(1, 2): Win(3, 2)}, {1: [1, 2]})[-1]
    assert final.entrants == [4, 3]
