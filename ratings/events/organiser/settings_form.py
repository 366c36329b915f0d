from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from contests.events.lifecycle import free_contest_slug
from contests.formats.tiebreaks import TieBreak
from contests.models.events import TIE_BREAK_NAMES, Contest, Format

CHOICES = [("", "—"), *((name.value, label) for name, label in TIE_BREAK_NAMES.items())]


class OrderWidget(forms.MultiWidget):
    def __init__(self) -> None:
        labels = (gettext("Tie-break %d") % n for n in range(1, len(TieBreak) + 1))
        super().__init__([forms.Select({"aria-label": label}, CHOICES) for label in labels])

    def decompress(self, value: Any) -> list[str]:
        return list(value or [])


class OrderField(forms.Field):
    """Tie-breaks in order, as a row of selects."""

    def to_python(self, value: Any) -> list[str]:
        order = list(dict.fromkeys(filter(None, value or [])))
        if not set(order) <= set(TIE_BREAK_NAMES):
            raise ValidationError(gettext("Choose from the tie-breaks listed."))
        return order


class ContestForm(forms.ModelForm[Contest]):
    tie_breaks = OrderField(
        label=_("Tie-breaks, in order"),
        required=False,
        help_text=_(
            "If empty, a Swiss uses Buchholz cut-1, Buchholz, Sonneborn-Berger and rating change; "
            "a round robin uses Sonneborn-Berger, head to head, wins and rating change."
        ),
    )

    class Meta:
        widgets = {
            "date": forms.DateInput({"type": "date"}, format="%Y-%m-%d"),
            "description": forms.Textarea({"rows": 2}),
        }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["tie_breaks"].widget = OrderWidget()
        if format_ := self.fields.get("format"):
            undecided = ("", gettext("Choose once entrants are in"))
            format_.choices = [undecided, *Format.choices]  # type: ignore[attr-defined]
        if slug := self.fields.get("slug"):
            slug.required = bool(self.instance.pk)
            slug.help_text = gettext("If empty, it is made from the name.")

    def clean_slug(self) -> str:
        return self.cleaned_data["slug"] or free_contest_slug(self.cleaned_data.get("name", ""))
