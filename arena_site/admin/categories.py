"""Categories and their rating rules."""

from dataclasses import asdict, replace
from typing import Any

from django import forms
from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.db import models
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import URLPattern, path
from django.utils.translation import gettext, ngettext
from django.utils.translation import gettext_lazy as _

from arena_site.admin.fields import PlainNumberInput
from arena_site.admin.links import category_links
from arena_site.admin.ratings import category_figures, staff_ratings
from arena_site.admin.replay_reports import ReportingAdmin
from contests.models import Category
from contests.models.players import free_slug
from contests.names import slug_stem
from ratings.engine.rules import DEFAULT_PRESET, ELO, EXPECTED_RANK, GLICKO2, PRESETS
from ratings.models import CategoryRules
from ratings.models.rules import BOUNDS, SYSTEM_NAMES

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

# The stylesheet shows only the chosen system's.
PARAMETERS = {
    GLICKO2: "deviation max_deviation volatility max_volatility tau period_days field_weight",
    ELO: "k_new k_new_matches k_settling k_settling_matches k_settled pairwise",
    EXPECTED_RANK: "damping anchor",
}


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


def _section(title: Any, fields: str, *classes: str) -> Any:
    return title, {"fields": fields.split(), "classes": classes}


class RulesInline(admin.StackedInline[CategoryRules, Category]):
    """Whoever may change a category may change its rules."""

    model = CategoryRules
    form = RulesForm
    template = "admin/contests/category/rules.html"
    can_delete = False
    formfield_overrides = {models.FloatField: {"widget": PlainNumberInput}}
    fieldsets = [
        _section(_("Who is ranked"), "provisional_matches inactive_days counts_overall", "ranked"),
        _section(_("Rating system"), "system start minimum maximum preset"),
        *(
            _section(SYSTEM_NAMES[system], fields, "parameters", f"of-{system}")
            for system, fields in PARAMETERS.items()
        ),
        _section(_("Tiers and floors"), "silver gold platinum diamond floors", "tiers"),
        _section(_("First side and margin"), "advantage margin_weight usual_margin"),
    ]

    def has_add_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.has_perm("contests.change_category")

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return True


@admin.register(Category)
class CategoryAdmin(ReportingAdmin[Category]):
    list_display = ["name", "system", "threshold"]
    list_select_related = ["rules"]
    search_fields = ["name"]
    actions = None
    view_on_site = False
    formfield_overrides = {models.TextField: {"widget": forms.Textarea({"rows": 3})}}

    @admin.display(description=_("system"))
    def system(self, category: Category) -> str:
        return str(category.rules)

    @admin.display(description=_("matches to be ranked"))
    def threshold(self, category: Category) -> int:
        return category.rules.provisional_matches

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(self.ratings_view)
        return [
            path("ratings/", view, name="contests_category_overall"),
            path("<int:category_id>/ratings/", view, name="contests_category_ratings"),
            *super().get_urls(),
        ]

    def ratings_view(self, request: HttpRequest, category_id: int | None = None) -> HttpResponse:
        if not self.has_view_permission(request):
            raise PermissionDenied
        category = None if category_id is None else get_object_or_404(Category, pk=category_id)
        return staff_ratings(request, category, self.admin_site.each_context(request))

    def get_form(self, request: HttpRequest, obj: Any = None, *args: Any, **kwargs: Any) -> Any:
        if obj is None:
            kwargs["form"] = NewCategoryForm
        return super().get_form(request, obj, *args, **kwargs)

    def get_fieldsets(self, request: HttpRequest, obj: Category | None = None) -> Any:
        if obj:
            return [_section(None, "name slug description lower_score_wins")]
        return [
            _section(None, "name preset provisional_matches lower_score_wins"),
            _section(_("Address and description"), "slug description", "collapse"),
        ]

    def get_inlines(self, request: HttpRequest, obj: Category | None) -> Any:
        return [RulesInline] if obj else []

    def render_change_form(
        self, request: HttpRequest, context: Any, *args: Any, **kwargs: Any
    ) -> HttpResponse:
        if category := context["original"]:
            # The form has written what was typed, valid or not, onto the one it was given.
            stored = Category.objects.get(pk=category.pk)
            context |= {
                "title": stored.name,
                "subtitle": None,
                "links": list(category_links(request, stored)),
                "figures": category_figures(stored.pk),
            }
        context["show_save_and_add_another"] = False
        return super().render_change_form(request, context, *args, **kwargs)

    def save_model(self, request: HttpRequest, obj: Category, form: Any, change: bool) -> None:
        obj.save()
        if not change:
            threshold = form.cleaned_data["provisional_matches"]
            preset = PRESETS[form.cleaned_data["preset"]]
            obj.rules.adopt(replace(preset, provisional_matches=threshold))

    def response_post_save_add(self, request: HttpRequest, obj: Category) -> Any:
        # Home says what to do next.
        return redirect("admin:index")

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        # Django would list every match that stands in the way, and there may be a million.
        count = objs[0].matches.count()
        if not count:
            return super().get_deleted_objects(objs, request)
        matches = ngettext("%d match", "%d matches", count) % count
        return [], {}, set(), [gettext("%s. Move or delete them first.") % matches]
