"""The engine alone, against the PyPI packages glicko2 and elo-mmr-py."""

import argparse
import random
import time

import elo_mmr_py
import glicko2

from ratings.engine.rater import Rater
from ratings.engine.rules import PRESETS
from ratings.engine.state import DAY, Side

PLAYERS = 1000


def seconds(work, *arguments):
    """Processor time, which also counts every thread of a rival that uses several."""
    began = time.process_time()
    work(*arguments)
    return time.process_time() - began


def duels(count):
    """Pairs of players, the winner first."""
    draw = random.Random(1)
    skills = [draw.gauss(1500, 200) for _ in range(PLAYERS)]
    for _ in range(count):
        one, other = draw.sample(range(PLAYERS), 2)
        won = draw.random() < 1 / (1 + 10 ** ((skills[other] - skills[one]) / 400))
        yield (one, other) if won else (other, one)


def arena_duels(results):
    rater = Rater(PRESETS["glicko2"])
    states = [rater.newcomer() for _ in range(PLAYERS)]
    for number, (winner, loser) in enumerate(results):
        sides = (Side((states[winner],), 1), Side((states[loser],), 2))
        rater.rate(sides, number * DAY // PLAYERS)


def package_duels(results):
    players = [glicko2.Player() for _ in range(PLAYERS)]
    for one, other in results:
        winner, loser = players[one], players[other]
        rating, deviation = winner.rating, winner.rd
        winner.update_player([loser.rating], [loser.rd], [1])
        loser.update_player([rating], [deviation], [0])


def contests(entrants):
    """Two finishing orders: the first spreads the ratings out, and the second is timed."""
    draw = random.Random(2)
    skills = [draw.gauss(1500, 300) for _ in range(entrants)]
    return [
        sorted(range(entrants), key=lambda player: -draw.gauss(skills[player], 200))
        for _ in range(2)
    ]


def arena_contest(warm_up, order):
    rater = Rater(PRESETS["expected-rank"])
    states = [rater.newcomer() for _ in order]
    first, second = (
        [Side((states[player],), place) for place, player in enumerate(finish, 1)]
        for finish in (warm_up, order)
    )
    rater.rate(first, 0)
    return seconds(rater.rate, second, 0)


def package_contest(warm_up, order):
    rater = elo_mmr_py.Rater("cfsys")
    first, second = (
        elo_mmr_py.Contest([(str(player), place, place) for place, player in enumerate(finish)])
        for finish in (warm_up, order)
    )
    rater.add(first)
    return seconds(rater.add, second)


def report(work, ours, rival, theirs, goal):
    print(
        f"{work}: Arena {ours * 1000:,.1f} ms, {rival} {theirs * 1000:,.1f} ms: "
        f"{theirs / ours:,.2f} times as fast (goal {goal})"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--duels", type=int, default=100_000)
    parser.add_argument("--entrants", type=int, default=10_000)
    parser.add_argument("--repeats", type=int, default=5, help="the fastest run counts")
    options = parser.parse_args()
    repeats = range(options.repeats)

    results = list(duels(options.duels))
    runs = [(seconds(arena_duels, results), seconds(package_duels, results)) for _ in repeats]
    ours, theirs = map(min, zip(*runs, strict=True))
    report(f"{options.duels:,} Glicko-2 duels", ours, "glicko2", theirs, 2)

    orders = contests(options.entrants)
    ours, theirs = min(arena_contest(*orders) for _ in repeats), package_contest(*orders)
    report(f"A contest of {options.entrants:,}", ours, "elo-mmr-py", theirs, 500)


if __name__ == "__main__":
    main()
