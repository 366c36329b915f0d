"""Standings from score cards. Articles are those of FIDE's tie-break rules of March 2026."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from statistics import fmean

from contests.formats.cards import PLAYED, WINS, Card, Outcome, Points, Turn
from contests.formats.ranks import SortKey, shared_ranks


class TieBreak(StrEnum):
    BUCHHOLZ_CUT1 = "buchholz_cut1"
    BUCHHOLZ = "buchholz"
    SONNEBORN_BERGER = "sonneborn_berger"
    HEAD_TO_HEAD = "head_to_head"
    WINS = "wins"
    SCORE_DIFFERENCE = "score_difference"
    SCORE_FOR = "score_for"
    RATING_CHANGE = "rating_change"


BY_SCORES = TieBreak.SCORE_DIFFERENCE, TieBreak.SCORE_FOR  # only where a result has scores
SWISS_ORDER = TieBreak.BUCHHOLZ_CUT1, TieBreak.BUCHHOLZ, TieBreak.SONNEBORN_BERGER, *BY_SCORES
# Everyone has the same opponents in a round robin, so Buchholz would separate nobody.
ROUND_ROBIN_ORDER = TieBreak.SONNEBORN_BERGER, TieBreak.HEAD_TO_HEAD, TieBreak.WINS, *BY_SCORES
VOLUNTARILY_UNPLAYED = frozenset({Outcome.FORFEIT_LOSS, Outcome.HALF_BYE, Outcome.ABSENT})


@dataclass(frozen=True, slots=True)
class EntrantStanding:
    entrant: int
    rank: int
    points: float
    tie_breaks: dict[TieBreak, float]
    decided_by: tuple[TieBreak, ...] = ()  # those that parted the entrant from another
    head_to_head_again: tuple[float, ...] = ()  # each time that it was reapplied
    group: str = ""  # if there are groups, the points and tie-breaks are from there
    group_place: int | None = None


def standings(
    cards: Mapping[int, Card],
    points: Points,
    order: Sequence[TieBreak] = SWISS_ORDER,
    *,
    rating_changes: Mapping[int, float] | None = None,
    round_robin: bool = False,
    direct_encounter: bool = True,
) -> list[EntrantStanding]:
    """Best first. Entrants whom nothing separates share a rank, in the order of `cards`."""
    totals = {entrant: points.total(card) for entrant, card in cards.items()}
    worth = totals if round_robin else {e: _adjusted(card, points) for e, card in cards.items()}
    scored = [turn for card in cards.values() for turn in card if turn.score is not None]
    lower_wins = any(turn.outcome is Outcome.WIN and _lead(turn) < 0 for turn in scored)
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
        if scored:
            found[TieBreak.SCORE_DIFFERENCE] = sum(map(_lead, card))
            found[TieBreak.SCORE_FOR] = sum(turn.score or 0 for turn in card)
        values[entrant] = {name: round(value, 6) for name, value in found.items()}

    keys: dict[int, SortKey] = {entrant: (-total,) for entrant, total in totals.items()}
    decided_by: dict[int, tuple[TieBreak, ...]] = defaultdict(tuple)
    again: dict[int, SortKey] = defaultdict(tuple)
    for tie_break in (each for each in order if scored or each not in BY_SCORES):
        sign = 1 if lower_wins and tie_break in BY_SCORES else -1
        for group in _level_groups(keys):
            if tie_break is TieBreak.HEAD_TO_HEAD:
                compare = _direct_encounter if direct_encounter else _points_among
                merits = compare(group, cards, points, round_robin)
                for entrant, merit in merits.items():
                    values[entrant][tie_break], again[entrant] = merit[0], merit[1:]
            else:
                merits = {entrant: (values[entrant][tie_break],) for entrant in group}
            parted = len(set(merits.values())) > 1
            for entrant, merit in merits.items():
                keys[entrant] += tuple(sign * value for value in merit)
                decided_by[entrant] += (tie_break,) if parted else ()
    return [
        EntrantStanding(pk, rank, totals[pk], values[pk], decided_by[pk], again[pk])
        for pk, rank in shared_ranks(keys).items()
    ]


def _level_groups(keys: Mapping[int, SortKey]) -> list[set[int]]:
    groups = defaultdict(set)
    for entrant, key in keys.items():
        groups[key].add(entrant)
    return list(groups.values())


def _lead(turn: Turn) -> float:
    return 0 if turn.score is None or turn.conceded is None else turn.score - turn.conceded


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


def _meetings(card: Card, group: set[int], round_robin: bool) -> Card:
    """A forfeit is a meeting only where the pairings were fixed in advance (6.1.1)."""
    return [t for t in card if t.opponent in group and (round_robin or t.outcome in PLAYED)]


def _points_among(
    group: set[int], cards: Mapping[int, Card], points: Points, round_robin: bool
) -> dict[int, SortKey]:
    """Points among the tied entrants, if all of them have met; otherwise 0."""
    mutual = {entrant: _meetings(cards[entrant], group, round_robin) for entrant in group}
    all_met = all(len({t.opponent for t in turns}) == len(group) - 1 for turns in mutual.values())
    return {entrant: (points.total(turns) if all_met else 0,) for entrant, turns in mutual.items()}


def _direct_encounter(
    group: set[int], cards: Mapping[int, Card], points: Points, round_robin: bool
) -> dict[int, SortKey]:
    """Points among the tied entrants, and then among any whom that leaves level (article 6)."""
    taken: dict[int, dict[int | None, list[float]]] = {pk: defaultdict(list) for pk in group}
    for entrant in group:
        for turn in _meetings(cards[entrant], group, round_robin):
            if turn.outcome is not Outcome.PENDING:
                taken[entrant][turn.opponent].append(points.of(turn))
    # Repeated meetings count by their mean (6.1.2). Scaled, a full double reads as its points.
    legs = max((len(each) for own in taken.values() for each in own.values()), default=1)
    scores = {pk: round(legs * sum(map(fmean, own.values())), 6) for pk, own in taken.items()}
    at_best = {
        pk: scores[pk] + legs * points.win * (len(group) - 1 - len(taken[pk])) for pk in group
    }
    if at_best != scores:
        # Not all have met, so only those are placed whom no missing game could catch (6.3).
        rest = sorted(group, key=scores.__getitem__)
        while len(rest) > 1 and all(scores[rest[-1]] > at_best[pk] for pk in rest[:-1]):
            rest.pop()
        scores |= dict.fromkeys(rest, 0)
    merits: dict[int, SortKey] = {pk: (score,) for pk, score in scores.items()}
    for level in _level_groups(merits):
        if 1 < len(level) < len(group):
            for entrant, merit in _direct_encounter(level, cards, points, round_robin).items():
                merits[entrant] += merit
    return merits
