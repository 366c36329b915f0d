"""How a game ended, as one of its players tells it. Their own side comes first."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from django import forms
from django.core.exceptions import ValidationError
from django.utils.formats import get_format
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from contests.formats.ranks import ranks
from contests.models.matches import MAX_SCORE
from contests.models.reports import MAX_NOTE_LENGTH
from contests.results import Result, check_result, places_from_scores, with_sets
from contests.set_scores import LONGEST_TEXT, read_sets
from ratings.queries.lookups import read_ledgers
from ratings.queries.stakes import stakes

PLACES = {"won": (1, 2), "lost": (2, 1), "draw": (1, 1)}
NOT_PLAYED = "none"
_NUMBER = r"([-+]?\d{1,15}(?:\.\d{1,6})?)"
# One score each, which unlike a set's points may be large, negative or a fraction.
TWO_SCORES = re.compile(rf"{_NUMBER}\s*[-–:]\s*{_NUMBER}")
_THOUSANDS_BY_POINT = re.compile(r"(?<!\d)[1-9]\d{0,2}\.\d{3}(?!\d)")


class Ending(NamedTuple):
    value: str
    label: str
    stake: int | None


class ResultForm(forms.Form):
    """`lineup` gives the category and the sides. Once valid, `result` is what was told."""

    ending = forms.ChoiceField(required=False, choices=[(v, v) for v in (*PLACES, NOT_PLAYED)])
    score = forms.CharField(required=False, max_length=LONGEST_TEXT)
    played = forms.DateTimeField(
        required=False, error_messages={"invalid": gettext_lazy("Give both a date and a time.")}
    )
    note = forms.CharField(required=False, max_length=MAX_NOTE_LENGTH)

    def __init__(self, data: Any, lineup: Result, *, objecting: bool, draws: bool = True) -> None:
        super().__init__(data)
        self.lineup, self.objecting, self.draws = lineup, objecting, draws
        self.result: Result | None = None
        self.count = len(lineup.sides)
        self.places = range(1, self.count + 1)
        for number in self.places if self.count > 2 else ():
            self.fields[f"place{number}"] = forms.IntegerField(
                required=False, min_value=1, max_value=self.count
            )
            self.fields[f"score{number}"] = forms.FloatField(
                required=False, min_value=-MAX_SCORE, max_value=MAX_SCORE
            )

    def at_stake(self) -> list[int] | None:
        """For each ending of a duel; for first and last place in a field."""
        [ledger] = read_ledgers(pk=self.lineup.category.pk)
        ends = [list(self.places), list(reversed(self.places))]
        return stakes(ledger, self.lineup.sides, list(PLACES.values()) if self.count == 2 else ends)

    def endings(self, changes: list[int] | None) -> list[Ending]:
        own, other = self.lineup.sides
        labels = [_("I won") if own.size == 1 else _("We won"), _("%s won") % other.name, _("Draw")]
        endings = [
            Ending(value, labels[number], changes[number] if changes else None)
            for number, value in enumerate(PLACES)
        ]
        return endings if self.draws else endings[:2]

    def rows(self) -> list[tuple[str, forms.BoundField, forms.BoundField]]:
        return [
            (side.name, self[f"place{number}"], self[f"score{number}"])
            for number, side in enumerate(self.lineup.sides, 1)
        ]

    def clean(self) -> None:
        told = self.cleaned_data
        if self.errors or (self.objecting and told["ending"] == NOT_PLAYED):
            return
        blank = [replace(side, place=1, score=None) for side in self.lineup.sides]
        result = Result(category=self.lineup.category, sides=blank, played=told["played"])
        result = self._duel(result) if self.count == 2 else self._field(result)
        check_result(result)
        self.result = result

    def _duel(self, result: Result) -> Result:
        places, text = PLACES.get(self.cleaned_data["ending"]), self.cleaned_data["score"]
        if scores := _two_scores(text):
            return _placed(result, places or (0, 0), scores)
        sets = read_sets(text)
        if not places and not sets:
            raise ValidationError(_("Say who won, or give the score."))
        if places:
            sides = [replace(s, place=p) for s, p in zip(result.sides, places, strict=True)]
            result = replace(result, sides=sides)
        return with_sets(result, sets, winner_given=bool(places))

    def _field(self, result: Result) -> Result:
        places = [self.cleaned_data[f"place{number}"] for number in self.places]
        scores = [self.cleaned_data[f"score{number}"] for number in self.places]
        if 0 < scores.count(None) < self.count:
            raise ValidationError(_("Give every side a score, or none."))
        return _placed(result, places, scores)


def _two_scores(text: str) -> list[float]:
    """With a decimal point, or the decimal mark of the page's language. Empty for other text."""
    mark = get_format("DECIMAL_SEPARATOR")
    if not (pair := TWO_SCORES.fullmatch(text.replace(mark, "."))):
        return []
    if mark != "." and _THOUSANDS_BY_POINT.search(text):
        raise ValidationError(_("Write the scores without a thousands separator."))
    return [float(each) for each in pair.groups()]


def _placed(result: Result, places: Sequence[int], scores: Sequence[Any]) -> Result:
    """Places that are not given follow from the scores."""
    if None not in scores:
        earned = places_from_scores(scores, lower_wins=result.category.lower_score_wins)
        places = places if any(places) else earned
        # Places may break a tie in the scores, but not reverse them.
        both = list(zip(places, earned, strict=True))
        if all(places) and any(p >= q and e < f for p, e in both for q, f in both):
            message = _("The scores do not agree with who won. Yours comes first.")
            raise ValidationError(message)
    if not all(places):
        raise ValidationError(_("Give every side its place."))
    sides = [
        replace(side, place=place, score=score)
        for side, place, score in zip(result.sides, ranks(places), scores, strict=True)
    ]
    return replace(result, sides=sides)
