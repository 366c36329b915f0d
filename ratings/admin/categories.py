from dataclasses import replace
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

from contests.entry.numbers import PlainNumberInput
from contests.models import Category
from ratings.admin.category_figures import category_figures
from ratings.admin.category_forms import NewCategoryForm, RulesForm
from ratings.admin.links import category_links
from ratings.admin.reports import ReportingAdmin
from ratings.admin.staff_ratings import staff_ratings
from ratings.engine.rules import ELO, EXPECTED_RANK, GLICKO2, PRESETS
from ratings.models import CategoryRules
from ratings.models.rules import SYSTEM_NAMES

# The stylesheet shows only the chosen system's.
PARAMETERS = {
    GLICKO2: "deviation max_deviation volatility max_volatility tau period_days field_weight",
    ELO: "k_new k_new_matches k_settling k_settling_matches k_settled pairwise",
    EXPECTED_RANK: "damping anchor",
}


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
