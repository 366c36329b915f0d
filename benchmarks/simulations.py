"""Rates made-up pools whose true skills are known: does the order emerge, and the scale hold?"""

import argparse
import random
from collections import Counter
from math import inf, isfinite, log
from statistics import fmean, median

import numpy as np

from ratings.engine.backtest import Scorer
from ratings.engine.history import MemoryReplay, PastMatch, PastSide
from ratings.engine.odds import SCALE
from ratings.engine.rules import PRESETS
from ratings.engine.state import DAY

LOOKS = 200
GOAL = 0.9


class Pool:
    """A history, and after each match the true skills of those then in the pool."""

    def __init__(self, seed):
        self.draw, self.skills = random.Random(seed), []
        self.matches, self.truths, self.practice = [], [], Counter()

    def join(self, mean, spread):
        self.skills.append(self.draw.gauss(mean, spread))
        return len(self.skills) - 1

    def practise(self, player):
        """Gains a twentieth of what is left of 200 points."""
        self.skills[player] += 10 * 0.95 ** self.practice[player]
        self.practice[player] += 1

    def play(self, day, teams, present):
        """The finishing order. Gumbel luck gives any two sides the odds that ratings assume."""

        def performance(team):
            luck = -log(self.draw.expovariate(1))
            return fmean(self.skills[player] for player in team) + SCALE * luck

        order = sorted(teams, key=performance, reverse=True)
        sides = [PastSide(tuple(team), place) for place, team in enumerate(order, 1)]
        self.matches.append(PastMatch(len(self.matches), round(day * DAY), sides))
        self.truths.append({player: self.skills[player] for player in present})
        return order

    def duel(self, day, present, size=1):
        players = self.draw.sample(present, 2 * size)
        return self.play(day, [players[:size], players[size:]], present)


def bots(pool, reach=None):
    """60 bots, one a day, each 15 points stronger on average. Each plays 100 duels on arrival."""
    present = [pool.join(0, 60)]
    for day in range(1, 60):
        opponents = present[-reach:] if reach else present[:]
        present.append(pool.join(15 * day, 60))
        for _ in range(100):
            pool.play(day, [present[-1:], [pool.draw.choice(opponents)]], present)


def ladder(pool):
    """The same bots, each meeting only the seven before it."""
    bots(pool, reach=7)


def club(pool, size=1):
    """12 members play 10 matches a week for five years. Skills wander 50 points a year."""
    present = [pool.join(0, 200) for _ in range(12)]
    for week in range(260):
        pool.skills = [pool.draw.gauss(skill, 50 / 52**0.5) for skill in pool.skills]
        for _ in range(10):
            pool.duel(7 * week, present, size)


def doubles(pool):
    """The same club, two against two."""
    club(pool, size=2)


def turnover(pool, quitter=-1):
    """Of 60 players, one loser in ten quits for a newcomer. All gain 200 points with practice."""
    present = [pool.join(0, 200) for _ in range(60)]
    for number in range(10_000):
        order = pool.duel(number / 10, present)
        for (player,) in order:
            pool.practise(player)
        if pool.draw.random() < 0.1:
            present[present.index(order[quitter][0])] = pool.join(0, 200)


def promotion(pool):
    """The same, but it is winners who leave."""
    turnover(pool, quitter=0)


def contests(pool):
    """20 weekly contests of 2,000, two in five of them newcomers."""
    present = []
    for week in range(20):
        present = pool.draw.sample(present, min(len(present), 1200))
        present += [pool.join(0, 350) for _ in range(2000 - len(present))]
        pool.play(7 * week, [[player] for player in present], present)
        for player in present:
            pool.practise(player)


def correlation(states, truth):
    """Spearman's, among those in the pool who have played."""
    pairs = [(states[p].rating, skill) for p, skill in truth.items() if p in states]
    return np.corrcoef(np.array(pairs).argsort(axis=0).argsort(axis=0).T)[0, 1]


def measure(pool, rules):
    replay, needed = MemoryReplay(rules, {}), inf
    every = max(1, len(pool.matches) // LOOKS)
    for number, (match, truth) in enumerate(zip(pool.matches, pool.truths, strict=True), 1):
        replay.rater.rate(replay.sides(match), match.at)
        if number % every == 0:
            order = correlation(replay.states, truth)
            # A handful of players may fall into order by luck.
            if order >= GOAL and len(replay.states) >= 12:
                needed = min(needed, number)
    states = replay.states.values()
    assert all(isfinite(state.rating) and isfinite(state.deviation) for state in states)
    established = [state.rating for state in states if state.matches >= 10]
    return fmean(established), min(established), max(established), needed, order


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=5, help="each figure is their median")
    parser.add_argument(
        "--systems", nargs="+", default=["adaptive", "glicko2", "elo", "expected-rank"]
    )
    options = parser.parse_args()
    for simulate in (bots, ladder, club, doubles, turnover, promotion, contests):
        runs = {name: [] for name in options.systems}
        for seed in range(options.seeds):
            simulate(pool := Pool(seed))
            scorer = Scorer(pool.matches, {}, len(pool.matches) // 2)
            for name, found in runs.items():
                loss = scorer.score(scorer.forecast(PRESETS[name])).log_loss
                found.append((*measure(pool, PRESETS[name]), loss))
        print(f"{simulate.__name__}: {simulate.__doc__}")
        for name, found in runs.items():
            mean, low, high, needed, order, loss = map(median, zip(*found, strict=True))
            print(
                f"  {name:14}mean {mean:.0f} ({low:.0f} to {high:.0f})  matches to {GOAL}: "
                f"{needed:<6.0f} at the end {order:.3f}  log loss {loss:.4f}"
            )


if __name__ == "__main__":
    main()
