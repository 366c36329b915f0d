"""Standings from score cards. Articles are those of FIDE's tie-break rules of March 2026."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum

from contests.formats.cards import PLAYED, WINS, Card, Outcome, Points, Turn
from contests.formats.ranks import SortKey, shared_ranks


class TieBreak(StrEnum):
    BUCHHOLZ_CUT1 = "buchholz_cut1"
    BUCHHOLZ = "buchholz"
    SONNEBORN_BERGER = "sonneborn_berger"
    HEAD_TO_HEAD = "head_to_head"
    WINS = "wins"
    RATING_CHANGE = "rating_change"


SWISS_ORDER = (
    TieBreak.BUCHHOLZ_CUT1,
    TieBreak.BUCHHOLZ,
    TieBreak.SONNEBORN_BERGER,
    TieBreak.RATING_CHANGE,
)
# Everyone has the same opponents in a round robin, so Buchholz would separate nobody.
ROUND_ROBIN_ORDER = (
    TieBreak.SONNEBORN_BERGER,
    TieBreak.HEAD_TO_HEAD,
    TieBreak.WINS,
    TieBreak.RATING_CHANGE,
)
VOLUNTARILY_UNPLAYED = frozenset({Outcome.FORFEIT_LOSS, Outcome.HALF_BYE, Outcome.ABSENT})


@dataclass(frozen=True, slots=True)
class EntrantStanding:
    entrant: int
    rank: int
    points: float
    tie_breaks: dict[TieBreak, float]


def standings(
    cards: Mapping[int, Card],
    points: Points,
    order: Sequence[TieBreak] = SWISS_ORDER,
    *,
    rating_changes: Mapping[int, float] | None = None,
    round_robin: bool = False,
) -> list[EntrantStanding]:
    """Best first. Entrants whom nothing separates share a rank, in the order of `cards`."""
    totals = {entrant: points.total(card) for entrant, card in cards.items()}
    worth = totals if round_robin else {e: _adjusted(card, points) for e, card in cards.items()}
    values: dict[int, dict[TieBreak, float]] = {}
    for entrant, card in cards.items():
        if round_robin:
            terms = _round_robin_terms(card, worth)
        else:
            terms = _swiss_terms(card, worth, points)
        buchholz = sum(score for _, score in terms)
        found = {
            TieBreak.BUCHHOLZ_CUT1: buchholz - _least_significant(terms, round_robin),
            TieBreak.BUCHHOLZ: buchholz,
            TieBreak.SONNEBORN_BERGER: sum(points.of(turn) * score for turn, score in terms),
            TieBreak.WINS: sum(turn.outcome in WINS for turn in card),
            TieBreak.RATING_CHANGE: (rating_changes or {}).get(entrant, 0),
        }
        values[entrant] = {name: round(value, 6) for name, value in found.items()}

    keys: dict[int, SortKey] = {entrant: (-total,) for entrant, total in totals.items()}
    for tie_break in order:
        if tie_break is TieBreak.HEAD_TO_HEAD:
            for entrant, score in _head_to_head(cards, points, keys, round_robin).items():
                values[entrant][tie_break] = score
        keys = {entrant: (*key, -values[entrant][tie_break]) for entrant, key in keys.items()}
    return [
        EntrantStanding(entrant, rank, totals[entrant], values[entrant])
        for entrant, rank in shared_ranks(keys).items()
    ]


def _adjusted(card: Card, points: Points) -> float:
    """A score as opponents count it: rounds missed after leaving for good are draws (16.3)."""
    left_after = max(
        (n for n, turn in enumerate(card, 1) if turn.outcome not in VOLUNTARILY_UNPLAYED), default=0
    )
    return sum(
        points.draw if n > left_after and turn.opponent is None else points.of(turn)
        for n, turn in enumerate(card, 1)
    )


def _swiss_terms(
    card: Card, worth: Mapping[int, float], points: Points
) -> list[tuple[Turn, float]]:
    """Each round with its opponent's score.

    An unplayed round counts a dummy on the entrant's own score, capped at that of the opponent
    they should have met or, for a bye, at a draw in every round (16.4).
    """
    own = points.total(card)
    terms = []
    for turn in card:
        if turn.opponent is None:
            terms.append((turn, min(own, points.draw * len(card))))
        elif turn.outcome in PLAYED:
            terms.append((turn, worth[turn.opponent]))
        elif turn.outcome is not Outcome.PENDING:
            terms.append((turn, min(own, worth[turn.opponent])))
    return terms


def _round_robin_terms(card: Card, worth: Mapping[int, float]) -> list[tuple[Turn, float]]:
    """With pairings fixed in advance, a forfeit counts as a match and a free round as nothing."""
    return [
        (turn, worth[turn.opponent])
        for turn in card
        if turn.opponent is not None and turn.outcome is not Outcome.PENDING
    ]


def _least_significant(terms: list[tuple[Turn, float]], round_robin: bool) -> float:
    """What cut-1 drops: in a Swiss, a round that the entrant chose to miss goes first (16.5)."""
    missed = [score for turn, score in terms if turn.outcome in VOLUNTARILY_UNPLAYED]
    if missed and not round_robin:
        return min(missed)
    return min((score for _, score in terms), default=0)


def _head_to_head(
    cards: Mapping[int, Card], points: Points, keys: Mapping[int, SortKey], round_robin: bool
) -> dict[int, float]:
    """Points among entrants who are still tied, if all of them have met; otherwise 0."""
    groups = defaultdict(set)
    for entrant, key in keys.items():
        groups[key].add(entrant)
    scores: dict[int, float] = {}
    for group in groups.values():
        mutual = {
            entrant: [
                turn
                for turn in cards[entrant]
                if turn.opponent in group and (round_robin or turn.outcome in PLAYED)
            ]
            for entrant in group
        }
        all_met = all(
            len({turn.opponent for turn in turns}) == len(group) - 1 for turns in mutual.values()
        )
        scores |= {e: points.total(turns) if all_met else 0 for e, turns in mutual.items()}
    return scores
