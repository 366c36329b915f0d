"""The part of the result form that is not about sides."""

from functools import cached_property
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.utils.translation import gettext_lazy as _

from contests.entry.when import Played, boxes_of, played_from
from contests.models import Category, Match
from contests.results import Result

TUCKED_AWAY = ["date", "time", "status", "first_side", "neutral", "title"]


class DetailsForm(forms.Form):
    category = forms.ModelChoiceField(Category.objects.all(), label=_("Category"), empty_label=None)
    date = forms.DateField(
        label=_("Date"), required=False, widget=forms.DateInput({"type": "date"}, "%Y-%m-%d")
    )
    time = forms.TimeField(
        label=_("Time"), required=False, widget=forms.TimeInput({"type": "time"}, "%H:%M")
    )
    status = forms.ChoiceField(label=_("Status"), choices=Match.Status.choices, required=False)
    first_side = forms.IntegerField(label=_("At home or first"), required=False, min_value=1)
    neutral = forms.BooleanField(label=_("Neutral venue"), required=False)
    title = forms.CharField(label=_("Title"), required=False, max_length=200)

    def __init__(self, data: Any, stored: Result | None) -> None:
        initial: dict[str, Any] = {"status": Match.Status.PLAYED}
        if stored:
            initial["date"], initial["time"] = boxes_of(stored.played)
            for name in ("category", "status", "first_side", "neutral", "title"):
                initial[name] = getattr(stored, name)
        super().__init__(data, initial=initial, label_suffix="")
        self.stored = stored

    @cached_property
    def shows_details(self) -> bool:
        """Nothing that the user has set, or that is wrong, stays folded away."""
        return self.is_bound and any(
            name in self.errors or (name in self.changed_data and name in self.data)
            for name in TUCKED_AWAY
        )

    def played(self) -> Played:
        day, clock = self.cleaned_data["date"], self.cleaned_data["time"]
        if self.stored and not day:
            raise ValidationError({"date": _("A stored match needs its date.")})
        try:
            return played_from(day, clock, self.stored.played if self.stored else None)
        except ValidationError as error:
            raise ValidationError({"time": error}) from None
