"""Settles the sides' places from what was entered: places, scores, or both."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from contests.entry.numbers import plain_number
from contests.models import Player
from contests.results import SideResult, places_from_scores

DUEL_PLACES = {"first": (1, 2), "draw": (1, 1), "second": (2, 1)}


class EnteredSide(NamedTuple):
    players: Sequence[Player]
    place: int | None
    score: float | None


def outcome_of(one: int, other: int) -> str:
    return "draw" if one == other else "first" if one < other else "second"


def placed(sides: Sequence[EnteredSide], *, lower_wins: bool) -> list[SideResult]:
    places = [side.place for side in sides if side.place]
    scores = [side.score for side in sides if side.score is not None]
    if not places and len(scores) == len(sides):
        places = places_from_scores(scores, lower_wins=lower_wins)
    if not places and len(sides) == 2:
        raise ValidationError(_("Say who won, or give both scores."))
    if len(places) < len(sides):
        unplaced = next(side for side in sides if not side.place)
        message = _("%s has no place. Give every side a place, or every side a score.")
        raise ValidationError(message % unplaced.players[0].name)
    return [SideResult(s.players, place, s.score) for s, place in zip(sides, places, strict=True)]


def check_scores(sides: Sequence[SideResult], *, lower_wins: bool) -> None:
    """A better score must have a better place. Equal scores need not tie: there are tie-breaks."""
    scored = [(side.score, side) for side in sides if side.score is not None]
    scored.sort(key=lambda pair: pair[0], reverse=not lower_wins)
    ahead = None
    for _score, group in groupby(scored, lambda pair: pair[0]):
        level = sorted((side for _score, side in group), key=lambda side: side.place)
        if ahead and level[0].place <= ahead.place:
            raise _contradiction(ahead, level[0], lower_wins)
        ahead = level[-1]


def _contradiction(better: SideResult, worse: SideResult, lower_wins: bool) -> ValidationError:
    message = _(
        "The scores contradict the result: %(one)s (%(score)s) should finish ahead of"
        " %(other)s (%(other_score)s)."
    ) % {
        "one": better.players[0].name,
        "score": plain_number(better.score),
        "other": worse.players[0].name,
        "other_score": plain_number(worse.score),
    }
    rule = _("In this category the lower score wins.") if lower_wins else ""
    return ValidationError(f"{message} {rule}".strip())
