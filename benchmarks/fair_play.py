"""How many honest players and how many cheats the fair play checks flag."""

import argparse
from collections import defaultdict
from itertools import groupby
from math import inf, prod
from pathlib import Path
from statistics import fmean

from benchmarks import real_results
from benchmarks.league import HONEST, LAST_MONTH, MONTH, League
from ratings.engine.fair_play import (
    BOOSTING,
    FLOOR_SITTING,
    SANDBAGGING,
    findings,
    observe,
    window_record,
)
from ratings.engine.odds import win_chance
from ratings.engine.rater import LOSS
from ratings.engine.rules import PRESETS

RIGHT_FLAG = {
    "throws 12": SANDBAGGING,
    "throws 15": SANDBAGGING,
    "boosts": BOOSTING,
    "runs puppets": BOOSTING,
    "sits": FLOOR_SITTING,
}


def true_chance(league, number, matches):
    """Of the player's unlikeliest run of 12 or more losses, given everyone's hidden skill."""

    def loss_chance(match):
        at = league.matches[match.match].at
        own, other = (league.members[n].skill_at(at) for n in (number, *match.opponents))
        return win_chance(other - own)

    runs = (list(run) for result, run in groupby(matches, lambda m: m.result) if result == LOSS)
    return min((prod(map(loss_chance, run)) for run in runs if len(run) >= 12), default=inf)


def simulate(seeds, rules, pace, choice):
    flagged, chances = defaultdict(list), defaultdict(list)
    for seed in seeds:
        league = League(seed, rules, pace, choice)
        window = observe(league.matches, {}, rules, LAST_MONTH)
        kinds = defaultdict(set)
        for finding in findings(window):
            kinds[finding.player].add(finding.kind)
        for number, member in enumerate(league.members):
            role, matches = member.role, window.appearances[number]
            if role in HONEST:
                flagged["honest"].append(bool(kinds[number]))
                flagged[f"honest: {role}"].append(bool(kinds[number]))
                flagged["honest: classic signal"].append(window_record(matches).classic_signal)
                chances["honest"].append(true_chance(league, number, matches))
            elif role in RIGHT_FLAG and not member.to_throw:
                flagged[role].append(RIGHT_FLAG[role] in kinds[number])
                chances[role].append(true_chance(league, number, matches))
    limit = sorted(chances["honest"])[len(chances["honest"]) // 100]
    flagged["throws 12, to a judge who knew all skills and flagged 1% of the honest"] = [
        chance < limit for chance in chances["throws 12"]
    ]
    return flagged


def football(folder, rules):
    matches, names = real_results.football(folder)
    end = matches[-1].at
    for label, since in [("30 days", end - MONTH), ("10 years", end - 122 * MONTH)]:
        window = observe(matches, {}, rules, since)
        found = {f"{names[f.player]} ({f.kind})" for f in findings(window)}
        print(
            f"football.csv, last {label}: {len(found)} of {len(window.appearances)} teams", *found
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--leagues", type=int, default=40)
    parser.add_argument("--first-seed", type=int, default=2000, help="the limits were set on 0-99")
    parser.add_argument("--paces", type=int, nargs="+", default=[30, 100, 300])
    parser.add_argument("--choice", type=int, default=12, help="1 pairs players at random")
    parser.add_argument("--system", choices=PRESETS, default="glicko2")
    parser.add_argument("--data", type=Path, default=real_results.DATA)
    options = parser.parse_args()
    rules = PRESETS[options.system]

    seeds = range(options.first_seed, options.first_seed + options.leagues)
    for pace in options.paces:
        print(f"{pace} matches a month")
        for group, flags in sorted(simulate(seeds, rules, pace, options.choice).items()):
            print(f"  {fmean(flags or [0]):7.2%} of {len(flags):5}  {group}", flush=True)
    if options.data.is_dir():
        football(options.data, rules)


if __name__ == "__main__":
    main()
