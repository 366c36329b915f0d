"""Each player's matches in a window, with what was known of everyone going in."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from statistics import median
from typing import NamedTuple

from .. import odds
from ..history import Openings, PastMatch, Replay
from ..rater import DRAW, LOSS, WIN, Change
from ..rules import Rules

# Results are judged by a slow Glicko-2 with no limits, not by the category's own ratings: those
# may be jumpy, may be held up by a floor, and may not say how sure they are.
YARDSTICK = Rules(
    minimum=-1e9, floors=False, provisional_matches=0, volatility=0.015, period_days=0.5
)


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
    actual = Replay(rules, openings)
    yardstick = Replay(replace(YARDSTICK, advantage=rules.advantage), openings)
    for match in matches:
        changes = actual.rater.rate(actual.sides(match), match.at)
        sides = yardstick.sides(match)
        strengths = (
            [yardstick.rater.strength(s, match.at) for s in sides] if match.at >= since else []
        )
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
    strengths: list[tuple[float, float]],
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
            result = LOSS if bottom[number] else WIN if change.outcome == WIN else DRAW
            level, doubt = seen.rating_before, seen.deviation_before
            par = level + len(team) * (their_level - strengths[number][0] + seen.advantage)
            yield player, Appearance(
                match.id, result, change, team, opponents,
                level, doubt, par, their_doubt, seen.advantage, share,
            )  # fmt: skip
