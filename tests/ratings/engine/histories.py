"""Made-up histories with known truths."""

import random

from ratings.engine.history import PastMatch, PastSide
from ratings.engine.state import DAY


def duels(count, *, spread=0, advantage=0, layout="home-away", seed=1):
    """Scored duels among 20 players whose skills have that spread: 0 makes each a coin flip."""
    draw = random.Random(seed)
    skills = [draw.gauss(0, spread) for _ in range(20)]
    matches = []
    for number in range(count):
        home, away = draw.sample(range(20), 2)
        lead = skills[home] - skills[away] + advantage + draw.gauss(0, 290)
        margin = 1 + abs(lead) // 50
        winner, loser = (home, away) if lead > 0 else (away, home)
        first = {"home-away": home, "winner-loser": None, "winner-first": winner}[layout]
        sides = [
            PastSide((winner,), 1, margin, first == winner),
            PastSide((loser,), 2, 0, first == loser),
        ]
        matches.append(
            PastMatch(number, number * DAY // 10, sorted(sides, key=lambda s: not s.first))
        )
    return matches


def races(count, entrants, seed=1):
    draw = random.Random(seed)
    skills = [draw.gauss(0, 200) for _ in range(entrants)]
    orders = (
        sorted(range(entrants), key=lambda player: -draw.gauss(skills[player], 200))
        for _ in range(count)
    )
    return [
        PastMatch(n, n * DAY, [PastSide((player,), place) for place, player in enumerate(order)])
        for n, order in enumerate(orders)
    ]
