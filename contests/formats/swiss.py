"""The Swiss, and Arena's own way to pair its rounds: as one maximum-weight matching.

Two rules are absolute, so they decide which edges exist: no two entrants are paired twice, and
the bye goes to nobody who has had a full-point bye or a forfeit win. The rest are costs, each
outweighing all that follow it:

1. a colour past ±2, or the same colour three times running;
2. the bye going to anyone but the lowest who may have it;
3. the squared difference in points;
4. both entrants being due the same colour;
5. the distance from top half against bottom half within a score group.
"""

import secrets
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Literal, Self

import rustworkx
from pydantic import Field

from contests.formats import dutch
from contests.formats.base import (
    MAX_ROUNDS,
    NoLegalRound,
    Plan,
    Round,
    Situation,
    gettext_noop,
)
from contests.formats.cards import PLAYED, UNPLAYED_WINS, Card, Points
from contests.formats.reported import ReportedTournament
from contests.formats.tiebreaks import SWISS_ORDER

FIRST, SECOND = 1, -1
WHITE, BLACK = gettext_noop("White"), gettext_noop("Black")
# gacrux weighs every pair, so its memory grows with the square of the field.
MOST_FOR_DUTCH = 1000

# Up to this many entrants, every pair is considered. A larger field starts from each entrant's
# nearest candidates, and widens only while that leaves something to be desired.
SMALL_FIELD = 128
FIRST_REACH = 12


class Swiss(ReportedTournament):
    name = "swiss"
    reported_as = "Swiss-System"
    label = gettext_noop("Swiss")
    most_entrants = 2000
    pairs_by_round = takes_byes = takes_late_entries = True
    usual_tie_breaks = SWISS_ORDER
    settings_rows = ("rounds",), ("dutch",), ("first_colour",), *ReportedTournament.settings_rows
    start_options = {
        "dutch": gettext_noop("Pair by FIDE’s Dutch system. Arena is not FIDE-endorsed software.")
    }

    rounds: int | None = Field(
        default=None,
        ge=1,
        le=MAX_ROUNDS,
        title=gettext_noop("Swiss rounds"),
        description=gettext_noop("If empty: 3 for up to 8 entrants, 4 for up to 16, and so on."),
    )
    dutch: bool = Field(
        default=False,
        title=gettext_noop("pair a Swiss by FIDE’s Dutch system"),
        description=gettext_noop(
            "For chess. Arena is not FIDE-endorsed software: before a FIDE-rated event, ask your "
            "federation whether you may use it."
        ),
    )
    first_colour: Literal["", "White", "Black"] = Field(
        default="",
        title=gettext_noop("the top seed’s colour in round 1"),
        description=gettext_noop(
            "For the Dutch system. If empty, it is drawn by lot and kept here."
        ),
    )

    @property
    def usual_side_names(self) -> tuple[str, ...]:
        return (WHITE, BLACK) if self.dutch else ()

    def plan(self, entrants: int) -> Plan:
        rounds = self.planned_rounds(entrants, 0)
        return Plan(self.name, rounds, rounds * (entrants // 2), suggested=entrants >= 8)

    def planned_rounds(self, seeded: int, late: int) -> int:
        """Never more than it takes for everyone to meet everyone."""
        entrants = seeded + late
        return min(self.rounds or default_rounds(seeded), entrants - 1 + entrants % 2)

    def pair_round(self, situation: Situation) -> Round:
        if not self.dutch:
            return pair_round(situation.present, situation.cards, self.points)
        if len(situation.cards) > MOST_FOR_DUTCH:
            raise NoLegalRound(gettext_noop("The Dutch system takes at most 1,000 entrants."))
        colour = self.first_colour or _first_colour(situation) or secrets.choice([WHITE, BLACK])
        round_ = dutch.pair_round(situation, self.points, white_first=colour == WHITE)
        return replace(round_, lots={"first_colour": colour})

    def moves_first(self, card: Card, opponent: Card) -> bool:
        return higher_moves_first(Colours.of(card), Colours.of(opponent), table=1)


@dataclass(frozen=True, slots=True)
class Colours:
    history: tuple[int, ...]
    balance: int
    due: int  # FIRST, SECOND, or 0 before any match
    forced: bool  # the other colour would pass ±2 or be the third running

    @classmethod
    def of(cls, card: Card) -> Self:
        history = tuple(FIRST if t.moved_first else SECOND for t in card if t.outcome in PLAYED)
        if not history:
            return cls(history, 0, 0, forced=False)
        balance = sum(history)
        repeated = history[-2:] == (history[-1], history[-1])
        if abs(balance) >= 2 or (balance and not repeated):
            due = SECOND if balance > 0 else FIRST
        else:
            due = -history[-1]
        return cls(history, balance, due, forced=repeated or abs(balance) >= 2)


def higher_moves_first(higher: Colours, lower: Colours, table: int) -> bool:
    """Give both their due if possible, and otherwise the one with the stronger claim."""
    if higher.due != lower.due:
        return higher.due == FIRST or lower.due == SECOND
    if not higher.due:
        return table % 2 == 1
    claim, rival_claim = ((side.forced, abs(side.balance)) for side in (higher, lower))
    if claim != rival_claim:
        return (claim > rival_claim) == (higher.due == FIRST)
    for own, rival in zip(reversed(higher.history), reversed(lower.history), strict=False):
        if own != rival:
            return own == SECOND
    return higher.due == FIRST


def _first_colour(situation: Situation) -> str:
    """Of the best seed who had a table in round 1, where that was paired another way."""
    first = next((card[0] for card in situation.cards.values() if card and card[0].opponent), None)
    return "" if first is None else WHITE if first.moved_first else BLACK


def default_rounds(entrants: int) -> int:
    """ceil(log2 n): enough for at most one entrant to win every round."""
    return max(1, (entrants - 1).bit_length())


def pair_round(present: Sequence[int], cards: Mapping[int, Card], points: Points) -> Round:
    """Pair those `present`, who are given in seeding order."""
    if len(present) < 2:
        raise NoLegalRound
    field = _Field(present, cards, points)
    reach = field.size if field.size <= SMALL_FIELD else FIRST_REACH
    pairs = field.match(reach)
    while reach < field.size and not field.is_flawless(pairs):
        reach *= 4
        pairs = field.match(reach)
    if not field.is_complete(pairs):
        raise NoLegalRound
    return field.seat(pairs)


class _Field:
    """Entrants by position, best first. The bye is the position after the last."""

    def __init__(self, present: Sequence[int], cards: Mapping[int, Card], points: Points) -> None:
        totals = {entrant: round(points.total(cards[entrant]) * 100) for entrant in present}
        self.entrants = sorted(present, key=lambda entrant: -totals[entrant])
        self.size = self.bye = len(present)
        self.scores = [totals[entrant] for entrant in self.entrants]
        self.met = [{turn.opponent for turn in cards[entrant]} for entrant in self.entrants]
        self.colours = [Colours.of(cards[entrant]) for entrant in self.entrants]
        self.bye_candidates = [
            position
            for position in reversed(range(self.size))
            if self.size % 2
            and not any(turn.outcome in UNPLAYED_WINS for turn in cards[self.entrants[position]])
        ]
        self.ideal = self._ideal_opponents()

        # One unit of each cost exceeds the largest possible total of the costs below it.
        self.due_cost = 2 * self.size**2
        self.gap_cost = self.due_cost * (self.size + 1)
        self.bye_cost = self.gap_cost * (self.size * (self.scores[0] - self.scores[-1]) ** 2 + 1)
        self.clash_cost = self.bye_cost * (self.size + 1)

    def _ideal_opponents(self) -> list[int]:
        """Top half against bottom half, with the last of an odd group meeting the next best."""
        ideal = list(range(self.size))
        paired = [position for position in ideal if position not in self.bye_candidates[:1]]
        floater = None
        for _, positions in groupby(paired, key=self.scores.__getitem__):
            group = list(positions)
            if floater is not None:
                top = group.pop(0)
                ideal[floater], ideal[top] = top, floater
            floater = group.pop() if len(group) % 2 else None
            half = len(group) // 2
            for upper, lower in zip(group[:half], group[half:], strict=True):
                ideal[upper], ideal[lower] = lower, upper
        return ideal

    def match(self, reach: int) -> list[tuple[int, int]]:
        graph: rustworkx.PyGraph[int, int] = rustworkx.PyGraph()
        graph.add_nodes_from(range(self.size + 1))
        ceiling = 2 * self.clash_cost
        graph.add_edges_from([(a, b, ceiling - cost) for a, b, cost in self._edges(reach)])
        matching = rustworkx.max_weight_matching(graph, max_cardinality=True, weight_fn=int)
        return sorted((min(pair), max(pair)) for pair in matching)

    def _edges(self, reach: int) -> Iterator[tuple[int, int, int]]:
        near = {
            (a, b) if a < b else (b, a)
            for a in range(self.size)
            for centre in (a, self.ideal[a])
            for b in range(max(0, centre - reach), min(self.size, centre + reach + 1))
            if a != b
        }
        for a, b in sorted(near):
            if self.entrants[b] not in self.met[a]:
                yield a, b, self._cost(a, b)
        for passed_over, position in enumerate(self.bye_candidates[:reach]):
            yield position, self.bye, passed_over * self.bye_cost

    def _cost(self, a: int, b: int) -> int:
        cost = abs(self.ideal[a] - b) + abs(self.ideal[b] - a)
        cost += self.gap_cost * (self.scores[a] - self.scores[b]) ** 2
        if self.colours[a].due == self.colours[b].due != 0:
            cost += self.clash_cost if self._clash(a, b) else self.due_cost
        return cost

    def _clash(self, a: int, b: int) -> bool:
        one, other = self.colours[a], self.colours[b]
        return one.forced and other.forced and one.due == other.due

    def is_complete(self, pairs: list[tuple[int, int]]) -> bool:
        return 2 * len(pairs) >= self.size

    def is_flawless(self, pairs: list[tuple[int, int]]) -> bool:
        return self.is_complete(pairs) and all(
            a == self.bye_candidates[0] if b == self.bye else not self._clash(a, b)
            for a, b in pairs
        )

    def seat(self, pairs: list[tuple[int, int]]) -> Round:
        seated: list[tuple[int, int]] = []
        bye = None
        for a, b in pairs:
            if b == self.bye:
                bye = self.entrants[a]
            elif higher_moves_first(self.colours[a], self.colours[b], table=len(seated) + 1):
                seated.append((self.entrants[a], self.entrants[b]))
            else:
                seated.append((self.entrants[b], self.entrants[a]))
        return Round(seated, bye)
