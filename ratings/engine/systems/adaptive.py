"""A Gaussian filter that also learns a category's newcomer gap, advantage and usual margin.

It works in logits, with the symbols of docs/rating-rules.md. A player's `State.own` is
(offset, φ). Their level is their rating plus the offset, so a floor that lifts one lifts both.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import fsum, inf, pi, sqrt
from typing import NamedTuple

import numpy as np

from ratings.engine import odds
from ratings.engine.odds import SCALE, Floats
from ratings.engine.rules import Rules
from ratings.engine.state import (
    DAY,
    FEWEST_TO_SUSPECT,
    MOST_FIRST_SIDE_WINS,
    Side,
    State,
    Update,
    points_margin,
    winning_margin,
)
from ratings.engine.systems.base import Knob, Preset, StartingPoint, System, Text, parameter
from ratings.engine.systems.base import gettext_noop as _
from ratings.engine.tiers import shown

PROBIT = pi / 8
MATCH_VARIANCE = 0.04**2
BELIEF_DRIFT = 1e-7
# After this many matches, half of the newcomer gap is left.
HALF_EXPERIENCED = 15
FIELD_WEIGHT = 3
# The most of a result's points that experience may cancel. The rest waits for a later match.
MOST_CANCELLED = 0.5

# In usual margins: what a logit of lead is expected to win by, the variance of luck, and the most
# that one match can show.
MARGIN_PER_LOGIT, MARGIN_VARIANCE, WIDEST_MARGIN = 0.5, 0.81, 4.0
FEWEST_MARGINS = 20

# How far back each running mean reaches.
APPEARANCES, MARGINS, FIRST_SIDES = 1000, 500, 200

LARGEST_DIRECT_FIELD = 200
# In a larger field, opponents this alike in strength, V, x and being first are met as one group.
GROUP_WIDTHS = np.array([[0.4], [0.4], [0.3], [1.0]])

# A learnt figure is told once its deviation is under this many points, or under half its size.
TELLING_DEVIATION = 25


class Beliefs(NamedTuple):
    gap: float = 0.5  # G
    gap_variance: float = 0.3
    advantage: float = 0.0  # H
    advantage_variance: float = 0.1
    usual_inexperience: float = 1.0  # φ̄
    appearances: float = 0.0
    usual_margin: float = 0.0
    margins: float = 0.0
    # Of the decided matches with a first side: the shares that it won and came last in.
    first_won: float = 0.0
    first_lost: float = 0.0
    first_sides: float = 0.0
    # Set points are another unit than scores, and one category may have matches with each.
    usual_points: float = 0.0
    points_margins: float = 0.0


# A side going in: its strength, V, x = φ − φ̄, and 1 if it has the advantage.
Entrant = tuple[float, float, float, float]
# What a match says about one side: S and I, both damped, and its expected and actual score.
Evidence = Sequence[float]
# What it says about G and about H: Σ s x and Σ i x² for each.
Lesson = Sequence[float]


@dataclass(frozen=True, slots=True)
class AdaptiveRules(Rules):
    system: str = "adaptive"
    provisional_matches: int = 10
    floors: bool = False
    use_scores: bool = parameter(
        False,
        _("scores count"),
        help=_("Forecasts improve, but a favourite who only scrapes a win can lose points."),
    )
    deviation: float = parameter(243.2, _("start deviation"), (10, 1000))
    drift: float = parameter(
        52.1, _("drift in a year"), (1, 500), _("How many points skill tends to wander in a year.")
    )

    unused = ("advantage", "margin_weight", "usual_margin")


class Adaptive(System[AdaptiveRules]):
    label = _("Adaptive")
    rules_class = AdaptiveRules
    presets = {
        "adaptive": Preset(
            label,
            _("learns from your results, and needs no tuning. Choose it if in doubt."),
            AdaptiveRules(),
        ),
        "adaptive-scores": Preset(
            _("Adaptive, scores count"),
            _("forecasts better, but a favourite who only scrapes a win can lose points."),
            AdaptiveRules(use_scores=True),
        ),
    }
    has_deviation = has_experience = True
    own_values = 2
    prior = Beliefs()
    scores_parameter = "use_scores"

    beliefs: Beliefs

    def __init__(self, rules: AdaptiveRules) -> None:
        super().__init__(rules)
        self.idle_rate = (rules.drift / SCALE) ** 2 / (365 * DAY)

    def believe(self, beliefs: Sequence[float]) -> None:
        self.beliefs = now = tuple.__new__(Beliefs, beliefs)
        # H waits for enough matches to show that being first is not the result in disguise.
        self.counts_first = (
            now.first_sides >= FEWEST_TO_SUSPECT
            and now.first_won <= MOST_FIRST_SIDE_WINS >= now.first_lost
        )
        self.advantage = SCALE * now.advantage if self.counts_first else 0.0

    @property
    def listed_by_result(self) -> bool:
        return self.beliefs.first_sides >= FEWEST_TO_SUSPECT and not self.counts_first

    def newcomer(self) -> State:
        rules, beliefs = self.rules, self.beliefs
        behind = SCALE * beliefs.gap * (1.0 - beliefs.usual_inexperience)
        rating = self._within_limits(rules.start - behind)
        return State(rating, float(rules.deviation), own=(rules.start - rating, 1.0))

    def brought(self, rating: float) -> State:
        """φ = 0 marks a rating that is on the shown scale already, and owes experience nothing."""
        return State(self._within_limits(rating), float(self.rules.deviation), own=(0.0, 0.0))

    def _within_limits(self, rating: float) -> float:
        """Or a first win could lower a rating to the maximum, and a first loss raise one."""
        return float(min(max(rating, self.rules.minimum), self.rules.maximum or inf))

    def _player(self, state: State, at: int) -> tuple[float, float, float]:
        """A player's level, v after idle time, and x."""
        offset, inexperience = state.own
        deviation, last = state.deviation / SCALE, state.last_played
        variance = deviation * deviation
        if last is not None:
            variance += MATCH_VARIANCE + (at - last) * self.idle_rate * (at > last)
        behind = inexperience - self.beliefs.usual_inexperience if inexperience else 0.0
        return (state.rating + offset) / SCALE, variance, behind

    def _entrant(self, side: Side, players: Sequence[tuple[float, float, float]]) -> Entrant:
        size = len(players)
        if size == 1:
            level, variance, behind = players[0]
        else:
            level, variance, behind = (fsum(each) / size for each in zip(*players, strict=True))
        strength = level - self.beliefs.gap * behind
        if side.first and self.counts_first:
            return strength + self.beliefs.advantage, variance / size, behind, 1.0
        return strength, variance / size, behind, 0.0

    def spread(self, members: Sequence[State], at: int) -> float:
        return SCALE * sqrt(fsum(self._player(state, at)[1] for state in members)) / len(members)

    def strength(self, side: Side, at: int) -> tuple[float, ...]:
        """Its last two values are the side's share in the doubts about G and H."""
        players = [self._player(state, at) for state in side.members]
        strength, variance, behind, first = self._entrant(side, players)
        return (
            SCALE * strength,
            SCALE * sqrt(variance),
            SCALE * behind * sqrt(self.beliefs.gap_variance),
            SCALE * first * sqrt(self.beliefs.advantage_variance),
        )

    def log_odds(self, one: Floats, other: Floats) -> Floats:
        doubt = one[1] ** 2 + other[1] ** 2 + (one[2] - other[2]) ** 2 + (one[3] - other[3]) ** 2
        exponents: Floats = (one[0] - other[0]) / np.sqrt(SCALE * SCALE + PROBIT * doubt)
        return exponents

    def updates(self, sides: Sequence[Side], ratings: Sequence[float], at: int) -> list[Update]:
        teams, entrants, inexperiences = [], [], []
        for side in sides:
            players = []
            for state in side.members:
                players.append(self._player(state, at))
                inexperiences.append(state.own[1])
            teams.append(players)
            entrants.append(self._entrant(side, players))

        margin, usual, in_points = None, 0.0, False
        if len(sides) == 2:
            if self.rules.use_scores:
                now, in_points = self.beliefs, sides[0].points is not None
                margin = points_margin(*sides) if in_points else winning_margin(*sides)
                seen = now.points_margins if in_points else now.margins
                if margin is not None and seen >= FEWEST_MARGINS:
                    usual = now.usual_points if in_points else now.usual_margin
            widths = min(margin / usual, WIDEST_MARGIN) if margin is not None and usual else None
            evidence, lesson = self._duel(sides[0].place, sides[1].place, entrants, widths)
        else:
            evidence, lesson = self._field([side.place for side in sides], entrants)
        self._learn(sides, lesson, inexperiences, margin, in_points)

        gap, usual_inexperience = SCALE * self.beliefs.gap, self.beliefs.usual_inexperience
        updates = []
        for number, side in enumerate(sides):
            surprise, information, expected, actual = evidence[number]
            players = teams[number]
            for seat, state in enumerate(side.members):
                variance = players[seat][1]
                gain = variance / len(players)
                result = SCALE * gain * surprise
                offset, was = state.own
                phi = HALF_EXPERIENCED * was / (HALF_EXPERIENCED + was)
                if gap < 0:
                    # Nobody gets worse by playing: strong newcomers keep their head start.
                    offset += gap * (phi - was)
                experience = offset - gap * (phi - usual_inexperience) if phi else 0.0
                if result and experience / result < -MOST_CANCELLED:
                    experience = -MOST_CANCELLED * result
                state.own = offset - experience, phi
                before = SCALE * sqrt(variance)
                after = SCALE * sqrt(variance - gain * gain * information)
                updates.append((result, expected, actual, usual, before, after, 0.0, experience))
        return updates

    def _duel(
        self, place: int, other_place: int, entrants: list[Entrant], widths: float | None
    ) -> tuple[Sequence[Evidence], Lesson]:
        """`widths` is the winning margin in usual margins, if it takes the outcome's place."""
        one, other = entrants
        # Working from the winner's end keeps the listing from moving even the last bit.
        swapped = other > one if place == other_place else other_place < place
        if swapped:
            one, other = other, one
        lead, x_gap, x_first = one[0] - other[0], other[2] - one[2], one[3] - other[3]
        beliefs = self.beliefs
        doubt = one[1] + other[1] + beliefs.gap_variance * x_gap * x_gap
        doubt += beliefs.advantage_variance * x_first * x_first
        kappa = 1.0 / sqrt(1.0 + PROBIT * doubt)
        chance, score = odds.logistic(kappa * lead), 0.5 if place == other_place else 1.0
        if widths is None:
            s, i = kappa * (score - chance), kappa * kappa * chance * (1.0 - chance)
        else:
            weight = MARGIN_PER_LOGIT / (MARGIN_PER_LOGIT**2 * doubt + MARGIN_VARIANCE)
            s, i = weight * (widths - MARGIN_PER_LOGIT * lead), weight * MARGIN_PER_LOGIT
        ahead, behind = (s, i, chance, score), (0.0 - s, i, 1.0 - chance, 1.0 - score)
        lesson = s * x_gap, i * x_gap * x_gap, s * x_first, i * x_first * x_first
        return (behind, ahead) if swapped else (ahead, behind), lesson

    def _field(
        self, places: Sequence[int], entrants: list[Entrant]
    ) -> tuple[Sequence[Evidence], Lesson]:
        count, beliefs = len(places), self.beliefs
        table = np.array([*zip(*entrants, strict=True), places])
        # Summing in one fixed order makes the result independent of the listing, to the last bit.
        order = np.lexsort(table)
        field, place = table[:4, order], table[4, order]
        sums, lesson = np.empty((4, count)), np.zeros(4)
        for rows, opponents, met, score in _meetings(field, place):
            lead, _doubt, x_gap, x_first = field[:, rows, None] - opponents[:, None]
            gap2, first2 = x_gap * x_gap, x_first * x_first
            doubt = field[1, rows, None] + opponents[1] + beliefs.gap_variance * gap2
            kappa2 = 1 / (1 + PROBIT * (doubt + beliefs.advantage_variance * first2))
            kappa = np.sqrt(kappa2)
            chance = odds.logistics(kappa * lead)
            expected = met * chance
            s, i = kappa * (score - expected), kappa2 * expected * (1 - chance)
            sums[:, rows] = np.array((s, i, expected, score)).sum(axis=2)
            lesson += -np.vdot(s, x_gap), np.vdot(i, gap2), np.vdot(s, x_first), np.vdot(i, first2)

        # Each side also met itself, in a tie at even odds: no surprise, but information to remove.
        sums[1] = np.maximum(sums[1] - 0.25 / (1 + 2 * PROBIT * field[1]), 0)
        share = min(1.0, FIELD_WEIGHT / (count + 1))
        damp = 1 / (1 + field[1] * sums[1] * (share * (count - 2) / (count - 1)))
        # A level's move, squared, must keep step with the variance that it gives up.
        sums[:2] *= share * np.sqrt(damp), share * damp
        sums[2:] = (sums[2:] - 0.5) / (count - 1)
        # Every pair was seen from both ends.
        return sums.T[order.argsort()].tolist(), (lesson * (share / 2)).tolist()

    def _learn(
        self,
        sides: Sequence[Side],
        lesson: Lesson,
        phis: list[float],
        margin: float | None,
        in_points: bool,
    ) -> None:
        (
            g, v_g, h, v_h, usual_phi, appearances,
            usual, margins, won, lost, firsts, points, point_margins,
        ) = self.beliefs  # fmt: skip
        v_g = 1.0 / (1.0 / v_g + lesson[1]) + BELIEF_DRIFT
        g += v_g * lesson[0]
        v_h = 1.0 / (1.0 / v_h + lesson[3]) + BELIEF_DRIFT
        h += v_h * lesson[2]

        players = len(phis)
        appearances += players
        reach = APPEARANCES if appearances > APPEARANCES else appearances
        usual_phi += (fsum(phis) - players * usual_phi) / (reach if reach > players else players)

        if margin and in_points:
            points, point_margins = _with_margin(points, point_margins, margin)
        elif margin:
            usual, margins = _with_margin(usual, margins, margin)

        for side in sides:
            if side.first:
                others = [other.place for other in sides if other is not side]
                best, worst = min(others), max(others)
                if not best == side.place == worst:
                    firsts += 1
                    reach = min(firsts, FIRST_SIDES)
                    won += ((side.place <= best) - won) / reach
                    lost += ((side.place >= worst) - lost) / reach
                break
        self.believe((
            g, v_g, h, v_h, usual_phi, appearances,
            usual, margins, won, lost, firsts, points, point_margins,
        ))  # fmt: skip

    def describe(self) -> Iterator[Text]:
        yield Text(
            _(
                "Each rating has a deviation, the ± beside it, which says how unsure it is. It"
                " starts at %(deviation)s and shrinks with play. The larger your deviation, the"
                " further a result moves you. Time away costs certainty, never points."
            ),
            deviation=shown(self.rules.deviation),
        )
        yield Text(
            _(
                "A change has two parts. One comes from the result: the more surprising, the"
                " larger. The other comes from experience. Newcomers start as far from the regulars"
                " as earlier newcomers proved to be, and that gap closes as they play: half of it"
                " in %(matches)s matches. Regulars get or lose a little too, which keeps the scale"
                " centred. Experience never cancels more than half of a result."
            ),
            matches=HALF_EXPERIENCED,
        )
        yield Text(
            _(
                "Scores count: between two sides, the margin is compared with the one that the"
                " ratings expected, so a favourite who only scrapes a win can lose points."
            )
            if self.rules.use_scores
            else _("Scores do not count. A win never lowers a rating, and a loss never raises one.")
        )
        yield Text(
            _(
                "With more than two sides, each of the others is an opponent. One finish is not"
                " that many games, so among n sides each counts for %(weight)s ÷ (n + 1) of one."
            ),
            weight=FIELD_WEIGHT,
        )

    def learnt(self) -> Iterator[Text]:
        beliefs = self.beliefs
        gap = _told(beliefs.gap, beliefs.gap_variance)
        if gap is None:
            yield Text(_("Too few newcomers have played to tell how they compare with regulars."))
        else:
            yield Text(
                _("Newcomers play about %(points)s points below the most experienced players.")
                if gap >= 0
                else _(
                    "Newcomers have proved strong here: they get a head start of %(points)s points."
                ),
                points=abs(gap),
            )

        advantage = _told(beliefs.advantage, beliefs.advantage_variance)
        if self.listed_by_result:
            yield from self.warnings()
        elif advantage is not None:
            yield Text(
                _("Playing at home or moving first is worth %(points)s points here.")
                if advantage >= 0
                else _("Playing at home or moving first costs %(points)s points here."),
                points=abs(advantage),
            )
        elif beliefs.first_sides:
            yield Text(_("There are too few matches to tell what being at home or first is worth."))

        if beliefs.points_margins >= FEWEST_MARGINS:
            usual = round(beliefs.usual_points, 1)
            yield Text(
                _("Over all sets, the usual winning margin is %(margin)s points."), margin=usual
            )
        if beliefs.margins >= FEWEST_MARGINS:
            usual = round(beliefs.usual_margin, 2)
            yield Text(_("The usual winning margin is %(margin)s."), margin=usual)
        elif self.rules.use_scores and beliefs.points_margins < FEWEST_MARGINS:
            yield Text(
                _("Scores begin to count once %(needed)s wins have shown the usual margin."),
                needed=FEWEST_MARGINS,
            )

    def warnings(self) -> Iterator[Text]:
        if self.listed_by_result:
            yield Text(
                _(
                    "No advantage is counted for being at home or first. That side won, or lost,"
                    " more than 4 in 5 of its matches, so the sides were probably listed by result."
                )
            )

    def causes(self, k: float | None, deviation: float | None) -> Iterator[Text]:
        if deviation is not None:
            yield Text(_("at a deviation of %(deviation)s"), deviation=shown(deviation))
        if k:
            yield Text(_("going by the margin (the usual is %(usual)s)"), usual=round(k, 2))

    def match_note(self, sides: int) -> str:
        if sides == 2 and self.rules.use_scores:
            return _("Scores count here, so a favourite who only scrapes a win can lose points.")
        return super().match_note(sides)

    def starting_points(self, crowded: bool) -> Iterator[StartingPoint]:
        # Only wider: a narrow start can suit a history's early years and then fail the later ones.
        yield self.rules, [Knob("deviation", self.rules.deviation, 700), Knob("drift", 5, 500)]


def _with_margin(usual: float, count: float, margin: float) -> tuple[float, float]:
    """The usual margin and the number seen, after one more."""
    if count >= FEWEST_MARGINS:
        margin = min(margin, WIDEST_MARGIN * usual)
    return usual + (margin - usual) / min(count + 1, MARGINS), count + 1


def _told(mean: float, variance: float) -> int | None:
    """A belief in points, or None if it is too unsure to tell."""
    points, deviation = SCALE * mean, SCALE * sqrt(variance)
    return shown(points) if deviation < max(TELLING_DEVIATION, abs(points) / 2) else None


def _meetings(field: Floats, place: Floats) -> Iterator[tuple[slice, Floats, Floats, Floats]]:
    """Blocks of sides, each with the opponents, their numbers, and each side's score against each.

    `field` has an Entrant in each column, in finishing order.
    """
    count = len(place)
    if count <= LARGEST_DIRECT_FIELD:
        yield slice(count), field, np.ones(count), (1 + np.sign(place - place[:, None])) / 2
        return
    cells = np.floor((field - field.min(axis=1, keepdims=True)) / GROUP_WIDTHS).astype(np.intp)
    keys = np.ravel_multi_index(tuple(cells), tuple(cells.max(axis=1) + 1))
    _keys, group, sizes = np.unique(keys, return_inverse=True, return_counts=True)
    opponents = np.array([np.bincount(group, values) for values in field]) / sizes
    # With the groups laid end to end, bisection counts those of a group who finished ahead.
    ahead, level = place.searchsorted(place, "left"), place.searchsorted(place, "right")
    lined_up = np.sort(group * count + np.arange(count))
    starts, ends = np.arange(len(sizes))[:, None] * count, sizes.cumsum()
    for rows in odds.row_blocks(count, 4 * len(sizes)):
        passed = sum(lined_up.searchsorted(starts + edge[rows]) for edge in (ahead, level))
        yield rows, opponents, sizes.astype(np.float64), ends - np.transpose(passed) / 2
