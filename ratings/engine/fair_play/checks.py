"""The checks: sandbagging, boosting and floor sitting."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from ..rater import LOSS, WIN
from .appearances import Appearance, Window
from .chances import chance_of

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


class Finding(NamedTuple):
    player: int
    kind: str
    matches: Sequence[Appearance]  # the suspect results
    among: Sequence[Appearance]  # the matches they were counted in
    chance: float
    others: tuple[int, ...] = ()  # the players who supplied a boost
    exclusive: bool = False  # those players meet nobody else


class Form(NamedTuple):
    """A player's record in the window. In a large match, a loss is a bottom-half finish."""

    played: int
    wins: int
    losses: int
    longest_wins: int
    longest_losses: int

    @property
    def classic_signal(self) -> bool:
        return min(self.longest_wins, self.longest_losses) >= CLASSIC_RUN


def form(matches: Sequence[Appearance]) -> Form:
    wins, losses = ([len(run) for run in _runs(matches, result)] for result in (WIN, LOSS))
    return Form(len(matches), sum(wins), sum(losses), max(wins, default=0), max(losses, default=0))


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
