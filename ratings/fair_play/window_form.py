from datetime import date
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.core.validators import MinValueValidator
from django.utils.translation import gettext_lazy as _

from contests.models import Category
from contests.results import EARLIEST_YEAR


def _day(label: Any, help_text: Any) -> forms.DateField:
    return forms.DateField(
        label=label,
        help_text=help_text,
        required=False,
        input_formats=["%Y-%m-%d"],
        error_messages={"invalid": _("Enter a date as YYYY-MM-DD.")},
        validators=[MinValueValidator(date(EARLIEST_YEAR, 1, 1))],
        widget=forms.DateInput({"type": "date"}, "%Y-%m-%d"),
    )


class WindowForm(forms.Form):
    category = forms.ModelChoiceField(
        Category.objects.all(), label=_("Category"), required=False, empty_label=_("All")
    )
    since = _day(_("From"), _("If empty, 30 days before the end."))
    until = _day(_("To"), _("If empty, each category's latest match."))

    def clean(self) -> dict[str, Any]:
        since, until = self.cleaned_data.get("since"), self.cleaned_data.get("until")
        if since and until and since > until:
            raise ValidationError(_("The window ends before it begins."))
        return self.cleaned_data

    def categories(self) -> list[Category]:
        chosen = self.cleaned_data["category"]
        return [chosen] if chosen else list(Category.objects.all())
