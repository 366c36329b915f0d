"""Finds results too unlikely to be honest: sandbagging, boosting and floor sitting."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from statistics import median
from typing import NamedTuple

import numpy as np

from ratings.engine import odds
from ratings.engine.history import MemoryReplay, Openings, PastMatch
from ratings.engine.odds import G_FACTOR, PER_POINT, Floats
from ratings.engine.rater import DRAW, LOSS, WIN, Change
from ratings.engine.rules import Rules
from ratings.engine.state import GUEST
from ratings.engine.systems.glicko2 import Glicko2Rules

# Results are judged by a slow Glicko-2 with no limits, not by the category's own ratings: those
# may be jumpy, may be held up by a floor, and may not say how sure they are.
YARDSTICK = Glicko2Rules(
    minimum=-1e9, floors=False, provisional_matches=0, volatility=0.015, period_days=0.5
)

# Honest players have good and bad spells, and opponents who suit them. Both are in rating points.
FORM = 30.0
MATCHUP = 40.0

SANDBAGGING, BOOSTING, FLOOR_SITTING = "sandbagging", "boosting", "floor-sitting"

CLASSIC_RUN = 6
FULL_RUN = 12
# Each limit is on a chance times the opportunities for it; benchmarks/fair_play.py measures them.
RUN_LIMIT = 0.02
BOOST_LIMIT = 0.002
FLOOR_LIMIT = 0.0005

UNKNOWN_LEVEL = 80.0
TELLING_MATCHES = 30
FEWEST_BOOSTED_WINS = 6
LEAST_BOOST = 20.0
LOYAL_SHARE = 0.9
NEAR_FLOOR = 25.0
FEWEST_HELD_LOSSES = 5


class Appearance(NamedTuple):
    """One player in one match. Levels and doubts are the yardstick's ratings and deviations."""

    match: int
    result: int  # WIN for a sole first place, LOSS for the bottom half, otherwise DRAW
    change: Change  # under the category's own rules
    team: tuple[int, ...]
    opponents: tuple[int, ...]  # empty in a match of more than two sides
    level: float
    doubt: float
    par: float  # the level at which this player would have made it an even match
    par_doubt: float
    edge: float
    bottom_share: float  # of the sides, how many finished in the bottom half


@dataclass
class Window:
    appearances: defaultdict[int, list[Appearance]] = field(
        default_factory=lambda: defaultdict(list)
    )
    draws: int = 0
    closeness: float = 1.0

    @property
    def draw_rate(self) -> float:
        """How often an even duel is drawn."""
        return min(0.5, self.draws / self.closeness)


def observe(matches: Iterable[PastMatch], openings: Openings, rules: Rules, since: int) -> Window:
    """Replay a history that ends where the window does, keeping what happened from `since`."""
    window = Window()
    actual = MemoryReplay(rules, openings)
    yardstick = MemoryReplay(YARDSTICK, openings)
    judge = yardstick.rater.system
    for match in matches:
        judge.advantage = actual.rater.system.advantage
        changes = actual.rater.rate(actual.sides(match), match.at)
        sides = yardstick.sides(match)
        strengths = [judge.strength(side, match.at) for side in sides] if match.at >= since else []
        measured = yardstick.rater.rate(sides, match.at)
        if len(sides) == 2:
            window.draws += sides[0].place == sides[1].place
            window.closeness += 4 * measured[0].expected * (1 - measured[0].expected)
        if strengths:
            for player, appearance in _appearances(match, strengths, changes, measured):
                window.appearances[player].append(appearance)
    return window


def _appearances(
    match: PastMatch,
    strengths: list[tuple[float, ...]],
    changes: list[Change],
    measured: list[Change],
) -> Iterator[tuple[int, Appearance]]:
    count = len(match.sides)
    if count == 2:
        bottom = [match.sides[n].place > match.sides[1 - n].place for n in (0, 1)]
        opposition = strengths[::-1]
    else:
        bottom = (odds.field_scores([side.place for side in match.sides]) < 0.5).tolist()
        ratings, doubts = zip(*strengths, strict=True)
        opposition = [(median(ratings), median(doubts))] * count
    share, rows = sum(bottom) / count, zip(changes, measured, strict=True)
    for number, side in enumerate(match.sides):
        team, (their_level, their_doubt) = tuple(sorted(side.players)), opposition[number]
        opponents = tuple(sorted(match.sides[1 - number].players)) if count == 2 else ()
        for player in side.players:
            change, seen = next(rows)
            if player == GUEST:
                continue
            result = LOSS if bottom[number] else WIN if change.outcome == WIN else DRAW
            level, doubt = seen.rating_before, seen.deviation_before
            par = level + len(team) * (their_level - strengths[number][0] + seen.advantage)
            yield player, Appearance(
                match.id, result, change, team, opponents,
                level, doubt, par, their_doubt, seen.advantage, share,
            )  # fmt: skip


def _bell(points: int, reach: float) -> tuple[Floats, Floats]:
    deviations = np.linspace(-reach, reach, points)
    weights = np.exp(-(deviations**2) / 2)
    return deviations, weights / weights.sum()


OWN, OWN_WEIGHTS = _bell(41, 6)
THEIRS, THEIR_WEIGHTS = _bell(15, 5)


def chance_of(
    result: int,
    matches: Sequence[Appearance],
    known: Appearance,
    draw_rate: float,
    others: Sequence[Appearance] = (),
) -> float:
    """The chance of at least as many of that result, from the player's level going into `known`.

    Every level the player might truly have is tried, weighted by how well it also explains their
    `others`. Each opponent keeps the level they had when first met, and an error in it is the same
    error at every meeting: ten losses to one underrated newcomer are one surprise, not ten.
    """
    levels = known.level + np.hypot(known.doubt, FORM) * OWN
    weights = OWN_WEIGHTS * _likelihood(levels, others)
    meetings = defaultdict(list)
    for match in matches:
        meetings[(match.team, match.opponents) if match.opponents else match.match].append(match)

    # For each level, the chance of having missed the result 0, 1, 2... times so far.
    misses = np.zeros((len(levels), 1, 1 + sum(match.result != result for match in matches)))
    misses[:, :, 0] = 1
    for group in meetings.values():
        first = group[0]
        luck = np.hypot(first.par_doubt, MATCHUP) * THEIRS
        gaps = (levels[:, None] - first.par) / len(first.team) - luck
        for match in group:
            hit = _chance(result, gaps + match.edge, match, draw_rate)[:, :, None]
            misses, missed = misses * hit, misses * (1 - hit)
            misses[:, :, 1:] += missed[:, :, :-1]
        misses = (misses * THEIR_WEIGHTS[:, None]).sum(axis=1, keepdims=True)
    return float(np.average(misses.sum(axis=(1, 2)), weights=weights))


def _chance(result: int, gaps: Floats, match: Appearance, draw_rate: float) -> Floats:
    exponents = gaps * (-PER_POINT if result == LOSS else PER_POINT)
    if match.opponents:
        expected = odds.logistics(exponents)
        return expected * (1 - 2 * draw_rate * (1 - expected))
    # Against the middle of a field, skill tells more than in a duel, up to about twice as much.
    # Taking whichever makes the finish likelier gives the player the benefit of the doubt.
    share = min(max(match.bottom_share, 0.01), 0.99)
    return odds.logistics(np.maximum(exponents, 2 * exponents) + np.log(share / (1 - share)))


def _likelihood(levels: Floats, matches: Sequence[Appearance]) -> Floats:
    duels = [match for match in matches if match.opponents]
    if not duels:
        return np.ones(len(levels))
    par, size, edge, doubt, score = np.array(
        [(m.par, len(m.team), m.edge, m.par_doubt, (m.result + 1) / 2) for m in duels]
    ).T
    exponents = (
        ((levels[:, None] - par) / size + edge) * PER_POINT / np.sqrt(1 + G_FACTOR * doubt**2)
    )
    fit = (score * exponents - np.logaddexp(0, exponents)).sum(axis=1)
    relative: Floats = np.exp(fit - fit.max())
    return relative


class Finding(NamedTuple):
    player: int
    kind: str
    matches: Sequence[Appearance]  # the suspect results
    among: Sequence[Appearance]  # the matches they were counted in
    chance: float
    others: tuple[int, ...] = ()  # the players who supplied a boost
    exclusive: bool = False  # those players meet nobody else


class WindowRecord(NamedTuple):
    """A player's record in the window. In a large match, a loss is a bottom-half finish."""

    played: int
    wins: int
    losses: int
    longest_wins: int
    longest_losses: int

    @property
    def classic_signal(self) -> bool:
        return min(self.longest_wins, self.longest_losses) >= CLASSIC_RUN


def window_record(matches: Sequence[Appearance]) -> WindowRecord:
    wins, losses = ([len(run) for run in _runs(matches, result)] for result in (WIN, LOSS))
    return WindowRecord(
        len(matches), sum(wins), sum(losses), max(wins, default=0), max(losses, default=0)
    )


def findings(window: Window) -> Iterator[Finding]:
    thrown: set[int] = set()
    for player in window.appearances:
        for finding in (*_sandbagging(player, window), *_floor_sitting(player, window)):
            yield finding
            # Someone who loses to all comers is boosting none of them.
            beaten_by = Counter(match.opponents for match in finding.matches)
            if max(beaten_by.values()) <= len(finding.matches) / 2:
                thrown.update(match.match for match in finding.matches)
    for player, matches in window.appearances.items():
        yield from _boosting(player, [m for m in matches if m.match not in thrown], window)


def gain(matches: Sequence[Appearance]) -> float:
    return sum(match.change.rating - match.change.rating_before for match in matches)


def _runs(matches: Sequence[Appearance], result: int) -> list[list[Appearance]]:
    return [list(run) for found, run in groupby(matches, lambda m: m.result) if found == result]


def _sandbagging(player: int, window: Window) -> Iterator[Finding]:
    matches = window.appearances[player]
    # A run cannot begin just anywhere: it needs room to finish.
    beginnings = max(len(matches) - 20, 10)
    for run in _runs(matches, LOSS):
        if len(run) < CLASSIC_RUN:
            continue
        # A newcomer's rating says too little, so how they play afterwards stands in for it.
        later = matches[matches.index(run[-1]) + 1 :] if run[0].doubt > UNKNOWN_LEVEL else []
        chance = chance_of(LOSS, run, run[0], window.draw_rate, later[:TELLING_MATCHES])
        # One member of a team has only so much say in its result.
        opportunities = beginnings * len(run[0].team)
        if chance * opportunities < RUN_LIMIT * _allowance(len(run)):
            yield Finding(player, SANDBAGGING, run, run, chance)


def _allowance(length: int) -> float:
    """A short run is common and gains a cheat little, so it needs far longer odds to be flagged."""
    if length < FULL_RUN:
        return 5.0 ** (length - FULL_RUN)
    return 1.2 ** min(length - FULL_RUN, 8)


def _boosting(player: int, matches: Sequence[Appearance], window: Window) -> Iterator[Finding]:
    meetings = defaultdict(list)
    for match in matches:
        if match.opponents:
            meetings[match.opponents].append(match)
    loyal = [side for side, met in meetings.items() if _meets_nobody_else(side, len(met), window)]
    suspects = [[side] for side in meetings if side not in loyal]
    # Where nobody has other opponents, as between two friends, having none says nothing.
    if loyal and (suspects or len(loyal) > 1):
        suspects.append(loyal)

    regulars = sum(len(met) >= FEWEST_BOOSTED_WINS for met in meetings.values())
    for sides in suspects:
        if sum(len(meetings[side]) for side in sides) < FEWEST_BOOSTED_WINS:
            continue
        met = [match for match in matches if match.opponents in sides]
        wins = [match for match in met if match.result == WIN]
        if len(wins) < FEWEST_BOOSTED_WINS or gain(met) < LEAST_BOOST:
            continue
        rest = [match for match in matches if match.opponents not in sides]
        chance = chance_of(WIN, met, met[0], window.draw_rate, rest)
        if sides is loyal:
            if len(wins) < LOYAL_SHARE * len(met):
                continue
            # Allow that someone who came with a friend picks that friend again half the time.
            chance *= 0.5 ** (len(met) - len(loyal))
        elif gain(met) < gain(matches) / 2:
            continue
        if chance * max(1, regulars) < BOOST_LIMIT:
            others = tuple(sorted({other for side in sides for other in side}))
            yield Finding(player, BOOSTING, wins, met, chance, others, sides is loyal)


def _meets_nobody_else(side: tuple[int, ...], meetings: int, window: Window) -> bool:
    if GUEST in side:
        return False
    careers = (window.appearances[player][-1].change.matches for player in side)
    return meetings > 1 and all(meetings >= LOYAL_SHARE * career for career in careers)


def _floor_sitting(player: int, window: Window) -> Iterator[Finding]:
    at_floor = [
        match
        for match in window.appearances[player]
        if match.change.floor and match.change.rating_before < match.change.floor + NEAR_FLOOR
    ]
    losses = [match for match in at_floor if match.result == LOSS]
    if sum(match.change.adjustment > 0 for match in losses) >= FEWEST_HELD_LOSSES:
        chance = chance_of(LOSS, at_floor, at_floor[0], window.draw_rate)
        if chance < FLOOR_LIMIT:
            yield Finding(player, FLOOR_SITTING, losses, at_floor, chance)
