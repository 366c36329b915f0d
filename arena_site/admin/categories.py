"""Categories and their rating rules."""

from dataclasses import asdict
from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.admin.widgets import AdminIntegerFieldWidget
from django.core.exceptions import PermissionDenied
from django.db import models
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import URLPattern, path
from django.utils.text import capfirst
from django.utils.translation import gettext, ngettext
from django.utils.translation import gettext_lazy as _

from arena_site.admin.fields import PlainNumberInput
from arena_site.admin.links import category_links
from arena_site.admin.ratings import category_figures, staff_ratings
from arena_site.admin.replay_reports import ReportingAdmin
from contests.models import Category
from contests.models.categories import between
from contests.models.players import free_slug
from contests.names import slug_stem
from ratings.categories import new_rules
from ratings.engine.rules import DEFAULT_PRESET, PRESETS, SYSTEMS
from ratings.engine.systems.base import Parameter, described_presets
from ratings.models import CategoryRules
from ratings.models.rules import BOUNDS, COMMON_RULES
from ratings.seasons.periods import Length

# A club's own choices, which a preset has no better opinion on.
KEPT_BY_PRESETS = {"provisional_matches", "inactive_days", "floors"}


class SeasonsField(forms.ChoiceField):
    def __init__(self) -> None:
        super().__init__(
            label=_("Seasons"),
            required=False,
            choices=[("", _("No seasons")), *Length.choices],
            help_text=CategoryRules._meta.get_field("season_length").help_text,
        )


class NewCategoryForm(forms.ModelForm[Category]):
    preset = forms.ChoiceField(
        label=_("Rating system"),
        choices=lambda: [
            (name, f"{gettext(p.label)}: {gettext(p.use)}")
            for name, p in described_presets().items()
        ],
        initial=DEFAULT_PRESET,
        widget=forms.RadioSelect({"class": "spelled-out"}),
    )
    provisional_matches = forms.IntegerField(
        label=_("Matches to be ranked"),
        required=False,
        min_value=int(BOUNDS["provisional_matches"][0]),
        max_value=int(BOUNDS["provisional_matches"][1]),
        help_text=_(
            "Until then a player has no public rating. Leave it empty for the system’s own: 10 for"
            " Adaptive, 5 for Expected rank, or else 30. You can change it at any time."
        ),
    )
    seasons = SeasonsField()

    class Meta:
        model = Category
        fields = ["name", "slug", "description", "lower_score_wins"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["slug"].required = False
        self.fields["slug"].help_text = _("Leave it empty to make one from the name.")
        # Or Back would refill these, folded away, with the last category's.
        for name in ("slug", "description"):
            self.fields[name].widget.attrs["autocomplete"] = "off"

    def clean_slug(self) -> str:
        taken = set(Category.objects.values_list("slug", flat=True))
        stem = slug_stem(self.cleaned_data.get("name", ""), "category")
        return str(self.cleaned_data["slug"] or free_slug(stem, taken))


class RulesForm(forms.ModelForm[CategoryRules]):
    """`RulesInline` adds a field named SYSTEM-PARAMETER for each parameter of each system."""

    system = forms.ChoiceField(
        label=_("System"), choices=lambda: [(name, _(s.label)) for name, s in SYSTEMS.items()]
    )
    season_length = SeasonsField()
    preset = forms.ChoiceField(
        label=_("Reset to a preset"),
        required=False,
        choices=lambda: (
            [("", _("Keep these values"))]
            + [(n, _(p.label)) for n, p in described_presets().items()]
        ),
        help_text=_("On saving, its system, parameters and tiers replace those on this page."),
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for system in SYSTEMS:
            for name, value in self.instance.parameters_of(system).items():
                self.initial[f"{system}-{name}"] = value

    def clean(self) -> dict[str, Any]:
        super().clean()
        cleaned = self.cleaned_data
        if preset := PRESETS.get(cleaned.get("preset", "")):
            for name, value in asdict(preset).items():
                if name not in KEPT_BY_PRESETS:
                    cleaned[name if name in COMMON_RULES else f"{preset.system}-{name}"] = value
        if not self.errors:
            self.instance.parameters = {
                key: {name: cleaned[f"{key}-{name}"] for name in system.parameters()}
                for key, system in SYSTEMS.items()
            }
        return cleaned


def _form_field(parameter: Parameter) -> forms.Field:
    label, help_text = capfirst(gettext(parameter.label)), gettext(parameter.help)
    options: dict[str, Any] = {"label": label, "help_text": help_text}
    if parameter.kind is bool:
        return forms.BooleanField(required=False, **options)
    options["validators"] = between(*parameter.bounds)
    if parameter.kind is int:
        return forms.IntegerField(widget=AdminIntegerFieldWidget, **options)
    return forms.FloatField(widget=PlainNumberInput, **options)


def _read_only_field(system: str, name: str, parameter: Parameter) -> Any:
    @admin.display(description=gettext(parameter.label), boolean=parameter.kind is bool)
    def value(rules: CategoryRules) -> Any:
        return rules.parameters_of(system)[name]

    return value


def _section(title: Any, fields: str, *classes: str) -> Any:
    return title, {"fields": fields.split(), "classes": classes}


class RulesInline(admin.StackedInline[CategoryRules, Category]):
    """Whoever may change a category may change its rules."""

    model = CategoryRules
    template = "admin/contests/category/rules.html"
    can_delete = False
    formfield_overrides = {models.FloatField: {"widget": PlainNumberInput}}
    readonly_fields = ["system_label"]

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        fields = {}
        for key, system in SYSTEMS.items():
            for name, parameter in system.parameters().items():
                fields[f"{key}-{name}"] = _form_field(parameter)
                # For staff who may only view, Django looks a field's value up on this object.
                setattr(self, f"{key}-{name}", _read_only_field(key, name, parameter))
        self.form = type("RulesForm", (RulesForm,), fields)

    @admin.display(description=_("system"))
    def system_label(self, rules: CategoryRules) -> str:
        return str(rules)

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Any:
        editing = self.has_change_permission(request)
        ranked = "provisional_matches inactive_days counts_overall"
        choice = "system" if editing else "system_label"
        sections = [
            _section(_("Who is ranked"), ranked, "ranked"),
            _section(_("Seasons"), "season_length season_matches"),
            _section(_("Rating system"), f"{choice} start minimum maximum preset"),
        ]
        for key, system in SYSTEMS.items():
            fields = " ".join(f"{key}-{name}" for name in system.parameters())
            if fields and (editing or key == obj.rules.system):
                sections.append(_section(_(system.label), fields, "parameters", f"of-{key}"))
        sections.append(
            _section(_("Tiers and floors"), "silver gold platinum diamond floors", "tiers")
        )
        fields = "advantage margin_weight usual_margin"
        unused_by = [
            key for key, s in SYSTEMS.items() if {*fields.split()} <= {*s.rules_class.unused}
        ]
        if editing or obj.rules.system not in unused_by:
            classes = (f"not-of-{key}" for key in unused_by)
            sections.append(_section(_("First side and margin"), fields, *classes))
        return sections

    def has_add_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.has_perm("contests.change_category")

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return True


def _stylesheet(request: HttpRequest) -> HttpResponse:
    """Hide the settings that the chosen system does not use, unless they hold an error."""
    if not request.user.has_perm("contests.change_category"):
        raise PermissionDenied
    selectors = (
        f'.rules:has([name$="system"] [value="{key}"]{state}) .{section}-{key}'
        for key in SYSTEMS
        for state, section in ((":not(:checked)", "of"), (":checked", "not-of"))
    )
    css = f":is({', '.join(selectors)}):not(:has(.errorlist)) {{ display: none; }}"
    return HttpResponse(css, content_type="text/css")


@admin.register(Category)
class CategoryAdmin(ReportingAdmin[Category]):
    list_display = ["name", "system", "threshold"]
    list_select_related = ["rules"]
    search_fields = ["name"]
    actions = None
    view_on_site = False
    radio_fields = {"report_policy": admin.VERTICAL}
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
            path("systems.css", self.admin_site.admin_view(_stylesheet), name="systems_css"),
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
            return [
                _section(None, "name slug description lower_score_wins"),
                _section(_("Sides"), "first_side_name second_side_name"),
                _section(_("Players’ reports"), "report_policy report_hours"),
            ]
        return [
            _section(None, "name preset provisional_matches seasons lower_score_wins"),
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
            chosen = form.cleaned_data
            obj.rules.season_length = chosen["seasons"]
            obj.rules.adopt(new_rules(chosen["preset"], chosen["provisional_matches"]))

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
