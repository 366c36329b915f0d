"""The points of each set in a match between two sides, read as people write them."""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

MOST_SETS = 35
LONGEST_TEXT = 500

_DASHES = str.maketrans(dict.fromkeys("‐‑‒–—−", "-"))
_TIE_BREAK = r"(?: ?\( ?(\d{1,3})(?: ?[-:/] ?(\d{1,3}))? ?\))?"
# What stands between a set's two numbers, and what between sets. One text keeps to one style.
_STYLES = [
    (re.compile(rf"\[?(\d{{1,3}}){within}(\d{{1,3}})\]?{_TIE_BREAK}"), re.compile(between))
    for within, between in [
        (r" ?(?:-+|:) ?", r"(?:[ ,;/|]|\. )+"),
        (" ?/ ?", "[ ,;|]+"),
        (" ", " ?[,;/|] ?"),
    ]
]
_WITH_TOTAL = re.compile(r"(\d{1,2}) ?[-:] ?(\d{1,2}) ?\((.{3,}[ ,;/].{3,})\)")
_HALF = re.compile(r"(?<![\d:-])1/2(?![\d:])")  # a draw in chess
_STORED = re.compile(r"(\d+)-(\d+)(?:\((\d+)\))?")


class SetScore(NamedTuple):
    first: int
    second: int
    # The loser's points in a tie-break, as in 7-6(5).
    tie_break: int | None = None


Sets = tuple[SetScore, ...]


def read_sets(text: str) -> Sets:
    """From `11-9 7-11 11-5`, `6/4, 7/6(5)` or `2:0 (11:9, 11:5)`. Empty text has none."""
    plain = unicodedata.normalize("NFKC", text[: LONGEST_TEXT + 1]).translate(_DASHES)
    plain = " ".join(plain.split()).strip(" ,;.")
    if not plain:
        return ()
    total = _WITH_TOTAL.fullmatch(plain)
    if total and (inner := _listed(total[3].strip())):
        sets = inner
        if sets_won(sets) != (int(total[1]), int(total[2])):
            raise ValidationError(_("The sets in brackets do not add up to the score before them."))
    else:
        sets = _listed(plain[1:-1] if plain[0] + plain[-1] == "()" else plain)
    if not sets or _HALF.search(plain) or len(text) > LONGEST_TEXT:
        raise ValidationError(_("Write the points of each set, like 11-9 7-11 11-5."))
    # A score sheet's unused boxes.
    while len(sets) > 1 and sets[-1] == SetScore(0, 0):
        sets = sets[:-1]
    if len(sets) > MOST_SETS:
        raise ValidationError(_("A match holds at most %d sets.") % MOST_SETS)
    return sets[1:] if _begins_with_total(sets) else sets


def _listed(text: str) -> Sets:
    for one_set, between in _STYLES:
        sets, start = [], 0
        while found := one_set.match(text, start):
            first, second, *tie_break = (int(number) for number in found.groups() if number)
            sets.append(SetScore(first, second, min(tie_break, default=None)))
            if found.end() == len(text):
                return tuple(sets)
            if not (gap := between.match(text, found.end())):
                break
            start = gap.end()
    return ()


def _begins_with_total(sets: Sets) -> bool:
    """As in 2-0 11-9 11-5, where the first pair is far too small to be a set."""
    total, rest = sets[0][:2], sets[1:]
    return len(rest) > 1 and total == sets_won(rest) and all(max(s[:2]) > sum(total) for s in rest)


def as_scores(sets: Sets, *, lower_wins: bool) -> tuple[tuple[float, float], Sets]:
    """The two scores, and the sets to keep. One pair, such as 21-15, is a plain score."""
    if len(sets) == 1 and sets[0].tie_break is None:
        return (float(sets[0].first), float(sets[0].second)), ()
    if lower_wins:
        raise ValidationError(_("In this category the lower score wins, so it has no sets."))
    for number, each in enumerate(sets, 1):
        # The last one may have been cut short.
        if each.first == each.second and number < len(sets):
            raise ValidationError(_("Set %d has no winner. Check its points.") % number)
        if each.tie_break is not None and abs(each.first - each.second) != 1:
            message = _("Set %d was too clear for a tie-break. Leave the brackets out.")
            raise ValidationError(message % number)
    first, second = sets_won(sets)
    return (float(first), float(second)), sets


def write_sets(sets: Sequence[SetScore], dash: str = "-", between: str = " ") -> str:
    """By default as they are stored, exported and put back into a form."""
    return between.join(
        f"{first}{dash}{second}" + ("" if tie_break is None else f"({tie_break})")
        for first, second, tie_break in sets
    )


def shown_sets(sets: Sequence[SetScore]) -> str:
    return write_sets(sets, "–", ", ")


def stored_sets(text: str | None) -> Sets:
    """The inverse of `write_sets`."""
    return tuple(
        SetScore(int(first), int(second), int(tie_break) if tie_break else None)
        for first, second, tie_break in _STORED.findall(text or "")
    )


def turned(sets: Sets) -> Sets:
    """As the other side would tell them."""
    return tuple(SetScore(second, first, tie_break) for first, second, tie_break in sets)


def facing(sets: Sets, scores: tuple[float | None, ...] | None) -> Sets:
    """The sets, turned if need be so that these are the sets won. Empty if they cannot be."""
    return next((each for each in (sets, turned(sets)) if sets_won(each) == scores), ())


def sets_won(sets: Sets) -> tuple[int, int]:
    return sum(s.first > s.second for s in sets), sum(s.second > s.first for s in sets)


def points_won(sets: Sets) -> tuple[int, int]:
    return sum(each.first for each in sets), sum(each.second for each in sets)
