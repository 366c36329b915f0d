"""How likely an honest player is to do this badly, or this well, in a set of matches."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from .. import odds
from ..glicko2 import G_FACTOR
from ..odds import PER_POINT, Floats
from ..rater import LOSS
from .appearances import Appearance

# Honest players have good and bad spells, and opponents who suit them. Both are in rating points.
FORM = 30.0
MATCHUP = 40.0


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
