from dataclasses import asdict
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from contests.models import Category
from contests.models.players import free_slug
from contests.names import slug_stem
from ratings.engine.rules import DEFAULT_PRESET, PRESETS
from ratings.models import CategoryRules
from ratings.models.rules import BOUNDS

PRESET_NAMES = {
    "glicko2": _("Glicko-2"),
    "elo": _("Elo"),
    "elo-steady": _("Steady Elo"),
    "expected-rank": _("Expected rank"),
}
PRESET_USES = {
    "glicko2": _("Glicko-2: finds a newcomer's level quickly. Choose it if in doubt."),
    "elo": _("Elo: the classic, and easy to check by hand."),
    "elo-steady": _("Steady Elo: from 800 up to 2000, in smaller steps."),
    "expected-rank": _("Expected rank: for races and contests with large fields."),
}
# A club's own choices, which a preset has no better opinion on.
KEPT_BY_PRESETS = {"provisional_matches", "inactive_days", "floors"}


class NewCategoryForm(forms.ModelForm[Category]):
    preset = forms.ChoiceField(
        label=_("Rating system"),
        choices=PRESET_USES,
        initial=DEFAULT_PRESET,
        widget=forms.RadioSelect({"class": "spelled-out"}),
    )
    provisional_matches = forms.IntegerField(
        label=_("Matches to be ranked"),
        initial=PRESETS[DEFAULT_PRESET].provisional_matches,
        min_value=int(BOUNDS["provisional_matches"][0]),
        max_value=int(BOUNDS["provisional_matches"][1]),
        help_text=_(
            "Until then a player has no public rating. 30 gives settled ratings, but a small club"
            " takes months to get there: choose 5 or 10. You can change it at any time."
        ),
    )

    class Meta:
        model = Category
        fields = ["name", "slug", "description", "lower_score_wins"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["slug"].required = False
        self.fields["slug"].help_text = _("Leave it empty to make one from the name.")

    def clean_slug(self) -> str:
        taken = set(Category.objects.values_list("slug", flat=True))
        stem = slug_stem(self.cleaned_data.get("name", ""), "category")
        return str(self.cleaned_data["slug"] or free_slug(stem, taken))


class RulesForm(forms.ModelForm[CategoryRules]):
    preset = forms.ChoiceField(
        label=_("Reset to a preset"),
        required=False,
        choices=[("", _("Keep these values")), *PRESET_NAMES.items()],
        help_text=_("On saving, its system, parameters and tiers replace those on this page."),
    )

    def clean(self) -> dict[str, Any]:
        super().clean()
        if preset := self.cleaned_data.get("preset"):
            values = asdict(PRESETS[preset])
            self.cleaned_data |= {name: values[name] for name in values.keys() - KEPT_BY_PRESETS}
        return self.cleaned_data
