"""Places and scores in a field of any size."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from django.utils.translation import gettext as _

from contests.formats.ranks import ranks
from contests.importing import words
from contests.importing.cells import Cells
from contests.importing.numbers import read_place
from contests.importing.problems import BadValue, Problem, Refused
from contests.importing.records import FORFEIT, PLAYED, Person, Side

WON, LOST, LAST = 1, 2, math.inf


class Finish(NamedTuple):
    """How one side ended. `order` is lower for better, and None while there is no result."""

    order: float | None = None
    score: float | None = None
    status: str = PLAYED


NO_FINISH = Finish()
DID_NOT_START = Finish(status=words.NOT_PLAYED)


@lru_cache(maxsize=4096)
def in_words(text: str) -> Finish | None:
    """DNF, DNS, a walkover or a blank: whatever is said in place of a number."""
    text = words.word(text)
    if text in words.NO_VALUE:
        return NO_FINISH
    if text in words.DID_NOT_FINISH:
        return Finish(LAST)
    if text in words.DID_NOT_START:
        return DID_NOT_START
    return Finish(LAST, status=FORFEIT) if words.status_in(text) == FORFEIT else None


@lru_cache(maxsize=4096)
def by_place(text: str) -> Finish:
    return in_words(text) or Finish(read_place(text))


def by_score(cells: Cells, text: str, lower_wins: bool) -> Finish:
    if said := in_words(text):
        return said
    score = cells.score(text, lower_wins)
    return Finish(score if lower_wins else -score, score)


def by_result(text: str) -> Finish:
    if said := in_words(text):
        return said
    for order, meanings in ((WON, words.WIN | words.DRAW), (LOST, words.LOSS)):
        if words.word(text) in meanings:
            return Finish(order)
    raise BadValue(
        _("This is not W, D or L. If these are places or scores, --map them as place or score.")
    )


def by_win_flag(text: str) -> Finish:
    return by_result({"1": "w", "0": "l"}.get(text.removesuffix(".0"), text))


def forfeited(finish: Finish) -> Finish:
    return finish._replace(order=LAST if finish.order is None else finish.order, status=FORFEIT)


def together(place: Finish, score: Finish) -> Finish:
    """The place decides, and the score is kept beside it, unless that is a DNF or a DNS."""
    out = score in (DID_NOT_START, Finish(LAST))
    if place.status == PLAYED and (out or (place.order is None and score.score is None)):
        return score
    status = FORFEIT if score.status == FORFEIT else place.status
    return Finish(place.order, score.score, status)


class ZeroPlaces:
    """Some programs count places from 0, and some people write 0 for "did not finish"."""

    def __init__(self) -> None:
        self._first_line = 0
        self._matches_by_zeros: Counter[int] = Counter()

    def note(self, line: int, finishes: Sequence[Finish]) -> None:
        zeros = sum(finish.order == 0 for finish in finishes)
        self._matches_by_zeros[zeros] += 1
        self._first_line = self._first_line or (line if zeros else 0)

    def check(self) -> None:
        counts = self._matches_by_zeros
        if self._first_line and (counts[0] or counts[1] * 2 <= counts.total()):
            message = _("A place of 0 in this match may not mean first. Write DNF, DNS or 1.")
            raise Refused(Problem(message, self._first_line))


def ranked(sides: Sequence[tuple[tuple[Person, ...], Finish]]) -> tuple[Side, ...]:
    places = ranks([LAST if finish.order is None else finish.order for _people, finish in sides])
    return tuple(
        Side(people, place, finish.score)
        for (people, finish), place in zip(sides, places, strict=True)
    )


def losers_by_score(finishes: list[Finish], lower_wins: bool) -> list[Finish]:
    """W and L leave the losers level. Scores order them, unless they contradict the W."""
    ranked = [each for each in finishes if each.order != LAST]
    if any(each.score is None for each in ranked):
        if all(each.order == LOST for each in ranked) and ranked:
            raise BadValue(_("Nobody in this match is marked as its winner. Mark one side."))
        return finishes
    behind = {each: (each.score or 0) * (1 if lower_wins else -1) for each in ranked}
    lost = [each for each in ranked if each.order == LOST]
    best_loser = min((behind[each] for each in lost), default=LAST)
    if any(each.order == WON and behind[each] > best_loser for each in ranked):
        return finishes
    places = dict(zip(lost, ranks([behind[each] for each in lost]), strict=True))
    return [
        each._replace(order=WON + places[each]) if each in places else each for each in finishes
    ]


def status_of(finishes: Sequence[Finish], status: str) -> str:
    """One side's walkover forfeits a duel. In a larger field, the others still raced."""
    if status == PLAYED and sum(finish.status != FORFEIT for finish in finishes) < 2:
        return FORFEIT if any(finish.status == FORFEIT for finish in finishes) else status
    return status


def no_result() -> str:
    return _("This is blank, though others in the match have a result. Write it, or DNF or DNS.")
