"""Whole evenings, simulated from a seed. Some results are entered and the rest never are."""

from collections import Counter
from itertools import combinations
from random import Random

import pytest
import rustworkx

from contests.models import StartingRating
from ratings.queries.lookups import read_ledgers
from ratings.queries.matchmaking import ClubNight
from tests.league import category, play, player


class Evening:
    def __init__(self, size, seed):
        self.club, self.random, self.draws = category(), Random(seed), []
        self.players = [player(f"P{number}") for number in range(size)]
        StartingRating.objects.bulk_create(
            StartingRating(
                category=self.club, player=each, rating=self.random.gauss(1500, 250), matches=9
            )
            for each in self.players
        )

    def play_round(self, present):
        draw = ClubNight(read_ledgers()[0], present, private=False).pairs(self.draws)
        assert draw.present == {each.pk for each in present}
        names = {each.pk: each.name for each in present}
        for [one], [other] in draw.games:
            if self.random.random() < 0.15:
                play(self.club, *self.random.sample([names[one], names[other]], 2))
        self.draws.append(draw)
        return draw


def pairs_in(*draws):
    return [frozenset(one + other) for draw in draws for one, other in draw.games]


@pytest.mark.parametrize("size", range(3, 11))
def test_all_meet_all_and_all_sit_out_before_anything_repeats(db, size):
    evening = Evening(size, seed=size)
    draws = [evening.play_round(evening.players) for _ in range(size - 1 + size % 2)]
    assert Counter(Counter(pairs_in(*draws)).values()) == {1: size * (size - 1) // 2}
    if size % 2:
        assert {draw.resting for draw in draws} == {each.pk for each in evening.players}
    assert set(pairs_in(evening.play_round(evening.players))).isdisjoint(pairs_in(draws[-1]))


@pytest.mark.parametrize(("seed", "size"), list(enumerate([5, 7, 9, 12, 15, 21])))
def test_turns_and_pairs_go_round_as_people_come_and_go(db, seed, size):
    evening, turns = Evening(size, seed), {}
    present = set(evening.players[:-2])
    for number in range(1, 13):
        changed = present ^ set(evening.random.sample(evening.players, evening.random.randrange(3)))
        present = changed if len(changed) > 1 else present
        ids, met = {each.pk for each in present}, set(pairs_in(*evening.draws))
        draw = evening.play_round(list(present))
        if draw.resting:
            assert turns.get(draw.resting, 0) == min(turns.get(pk, 0) for pk in ids)
            turns[draw.resting] = number
        playing = sorted(ids - {draw.resting})
        graph = rustworkx.PyGraph()
        graph.add_nodes_from(playing)
        graph.add_edges_from_no_data(
            [
                (a, b)
                for a, b in combinations(range(len(playing)), 2)
                if {playing[a], playing[b]} not in met
            ]
        )
        if len(rustworkx.max_weight_matching(graph, max_cardinality=True)) == len(draw.games):
            assert met.isdisjoint(pairs_in(draw))


def test_whoever_has_just_come_plays(db):
    evening = Evening(7, seed=1)
    evening.play_round(evening.players[:4])
    assert evening.play_round(evening.players).resting in evening.draws[0].present
