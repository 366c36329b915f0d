"""Later-half log loss on real results, beside openskill and trueskill at their defaults."""

import argparse
import time
from collections import defaultdict
from dataclasses import asdict
from itertools import combinations
from math import log, sqrt
from pathlib import Path
from statistics import NormalDist, fmean

import trueskill
from openskill.models import PlackettLuce

from benchmarks import real_results
from ratings.engine.odds import duel_score
from ratings.engine.rules import PRESETS
from ratings.engine.tuning import compare


class TrueSkill:
    def __init__(self):
        self.model = trueskill.TrueSkill()
        self.newcomer, self.rate = self.model.create_rating, self.model.rate

    def chance(self, one, other):
        # The package has no forecast of its own; this is the model's, from its paper.
        spread = sqrt(2 * self.model.beta**2 + one.sigma**2 + other.sigma**2)
        return NormalDist().cdf((one.mu - other.mu) / spread)


class OpenSkill:
    def __init__(self):
        self.model = PlackettLuce()
        self.newcomer, self.rate = self.model.rating, self.model.rate

    def chance(self, one, other):
        return self.model.predict_win([[one], [other]])[0]


def rival_log_loss(rival, matches):
    ratings, losses = defaultdict(rival.newcomer), []
    for number, match in enumerate(matches):
        field = [(side.players[0], side.place) for side in match.sides]
        if number >= len(matches) // 2:
            for (one, place), (other, other_place) in combinations(field, 2):
                if len(field) == 2 or place != other_place:
                    chance = min(max(rival.chance(ratings[one], ratings[other]), 1e-12), 1 - 1e-12)
                    outcome = duel_score(place, other_place)
                    losses.append(-outcome * log(chance) - (1 - outcome) * log(1 - chance))
        teams = [[ratings[player]] for player, _ in field]
        rated = rival.rate(teams, ranks=[place for _, place in field])
        ratings.update((player, team[0]) for (player, _), team in zip(field, rated, strict=True))
    return fmean(losses)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=real_results.DATA)
    parser.add_argument("--matches", type=int, default=50_000, help="the latest of each file")
    parser.add_argument("--keep-floors", action="store_true")
    options = parser.parse_args()
    current = PRESETS["glicko2"]

    for load in (real_results.football, real_results.formula1):
        matches = load(options.data)[0][-options.matches :]
        began = time.process_time()
        entries = compare(matches, {}, current, keep_floors=options.keep_floors).entries
        print(f"{load.__name__}: {len(matches):,} matches, {time.process_time() - began:.0f} s")
        for name, _, score, (mean, low, high), _ in entries:
            print(
                f"  {name:16}{score.log_loss:.4f}  accuracy {score.accuracy:.1%}"
                f"  against current {mean:+.4f} ({low:+.4f} to {high:+.4f})"
            )
        for rival in (TrueSkill(), OpenSkill()):
            print(f"  {type(rival).__name__.lower():16}{rival_log_loss(rival, matches):.4f}")
        tuned = asdict(entries[-1].rules)
        print(
            "  tuned:",
            {k: value for k, value in tuned.items() if value != getattr(current, k, None)},
        )


if __name__ == "__main__":
    main()
