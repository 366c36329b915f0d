"""The list of contests, and each one's settings."""

from collections.abc import Callable, Sequence
from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.admin.utils import flatten
from django.db.models import DateTimeField, QuerySet
from django.forms import ModelForm
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.urls import URLPattern, path
from django.utils.html import format_html
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from arena_site.admin.base import WritingAdmin
from arena_site.admin.organiser import (
    check_in,
    entrants,
    games,
    groups,
    rating_report,
    royale,
    seeding,
    standings,
    submissions,
    team,
    upload,
)
from arena_site.admin.organiser import round as round_page
from arena_site.admin.organiser.base import first_page
from arena_site.admin.setting_fields import setting_fields, typed_settings
from contests.formats import FORMATS, format_named, setting_faults
from contests.formats.base import Format
from contests.models import Contest, Match
from contests.models.contests import SignUp, State
from contests.running import lifecycle
from contests.running.lifecycle import free_contest_slug

SIGN_UP_FIELDS = ["sign_up", "planned_start", "entries_close", "check_in_opens", "cap", "team_size"]
PAGES: dict[str, Callable[..., HttpResponse]] = {
    "entrants": entrants.view,
    "seeding": seeding.view,
    "check_in": check_in.view,
    "team": team.view,
    "round": round_page.view,
    "groups": groups.view,
    "games": games.view,
    "royale": royale.view,
    "submissions": submissions.view,
    "standings": standings.view,
    "replace": upload.view,
    "trf": rating_report.view,
}


def open_formats(contest: Contest | None) -> list[type[Format]]:
    """Those whose settings can still matter. A draft may become any."""
    if contest is None or contest.state == State.DRAFT:
        return list(FORMATS.values())
    return [format_named(contest.format)]


def setting_fieldsets(formats: Sequence[type[Format]]) -> list[Any]:
    """Each setting once, under its own heading or that of the first format that has it."""
    sections: dict[str, list[tuple[str, ...]]] = {}
    unplaced = set(setting_fields(*formats))
    for each in formats:
        schemas = each.model_json_schema()["properties"]
        for row in (*each.settings_rows, *((name,) for name in each.model_fields)):
            if unplaced.issuperset(row):
                unplaced.difference_update(row)
                heading = schemas[row[0]].get("heading") or each.settings_heading or each.label
                sections.setdefault(heading, []).append(row)
    return [(_(name), {"classes": ["collapse"], "fields": rows}) for name, rows in sections.items()]


class ContestForm(forms.ModelForm[Contest]):
    """The admin adds a field for each setting that can still matter."""

    class Meta:
        widgets = {
            "date": forms.DateInput({"type": "date"}, format="%Y-%m-%d"),
            "description": forms.Textarea({"rows": 2}),
        }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial |= self.instance.settings
        if format_ := self.fields.get("format"):
            choices = [("", _("Choose once entrants are in"))]
            choices += [(name, _(each.label)) for name, each in FORMATS.items()]
            self.fields["format"] = forms.ChoiceField(
                label=format_.label, choices=choices, required=False
            )
        for name in self.fields.keys() & {"sign_up", "team_size"}:
            self.fields[name].required = False
        if slug := self.fields.get("slug"):
            slug.required = bool(self.instance.pk)
            slug.help_text = gettext("If empty, it is made from the name.")

    def clean_sign_up(self) -> str:
        return self.cleaned_data["sign_up"] or SignUp.PRIVATE

    def clean_team_size(self) -> int:
        size: int | None = self.cleaned_data["team_size"]
        return 1 if size is None else size

    def clean_slug(self) -> str:
        return self.cleaned_data["slug"] or free_contest_slug(self.cleaned_data.get("name", ""))

    def clean(self) -> None:
        super().clean()
        if self.declared_fields.keys() & self.errors.keys():
            return  # some are faulty, so they cannot be compared
        # A faulty setting that has no box here could never be repaired, so it goes.
        faulty = setting_faults(self.instance.settings).keys() - self.declared_fields.keys()
        kept = {name: each for name, each in self.instance.settings.items() if name not in faulty}
        settings = kept | typed_settings(self.declared_fields, self.cleaned_data)
        faults = setting_faults(settings)
        for name, reason in faults.items():
            self.add_error(name if name in self.fields else None, gettext(reason))
        if not faults:
            self.instance.settings = settings


@admin.register(Contest)
class ContestAdmin(WritingAdmin[Contest]):
    list_display = ["screen", "state", "format_label", "category", "date"]
    list_display_links = None
    list_filter = ["state", "category"]
    list_select_related = ["category"]
    search_fields = ["name"]
    ordering = ["-pk"]
    readonly_fields = ["format_label"]
    formfield_overrides = {
        DateTimeField: {
            "form_class": forms.DateTimeField,
            "widget": forms.DateTimeInput({"type": "datetime-local"}, format="%Y-%m-%dT%H:%M"),
        }
    }

    @admin.display(description=_("contest"), ordering="name")
    def screen(self, contest: Contest) -> str:
        return format_html('<a href="{}">{}</a>', first_page(contest), contest.name)

    @admin.display(description=_("format"), ordering="format")
    def format_label(self, contest: Contest) -> str:
        return contest.get_format_display() or self.get_empty_value_display()

    def get_urls(self) -> list[URLPattern]:
        guard = self.admin_site.admin_view
        pages = [
            path(f"<int:contest_id>/{name}/", guard(view), name=f"contests_contest_{name}")
            for name, view in PAGES.items()
        ]
        importing = path("import/", guard(upload.view), name="contests_contest_import")
        return [importing, *pages, *super().get_urls()]

    def get_fieldsets(self, request: HttpRequest, obj: Contest | None = None) -> list[Any]:
        fixed = obj and (obj.state != State.DRAFT or not self.has_change_permission(request))
        # Once it has started, only the cap still matters: late entries count against it.
        sign_up = ["cap"] if obj and obj.state != State.DRAFT else SIGN_UP_FIELDS
        folded = [] if obj and obj.is_upcoming else ["collapse"]
        return [
            (None, {"fields": ["name", "category", "format_label" if fixed else "format"]}),
            (None, {"fields": ["players_report"]}),
            (_("Sign-up"), {"classes": folded, "fields": sign_up}),
            (_("Details"), {"classes": ["collapse"], "fields": ["description", "date", "slug"]}),
            *setting_fieldsets(open_formats(obj)),
        ]

    def get_form(
        self, request: HttpRequest, obj: Contest | None = None, change: bool = False, **kwargs: Any
    ) -> type[ModelForm[Contest]]:
        fields = setting_fields(*open_formats(obj))
        if obj and not self.has_change_permission(request):
            # Django reads what it shows to a viewer from the object's attributes.
            vars(obj).update({name: each.initial for name, each in fields.items()} | obj.settings)
        form = type("ContestForm", (ContestForm,), fields)
        return super().get_form(request, obj, change, form=form, **kwargs)

    def render_change_form(
        self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any
    ) -> HttpResponse:
        """Django opens a folded section that holds an error, but does not look inside its rows."""
        form = context["adminform"]
        for _name, section in form.fieldsets:
            if form.errors.keys() & flatten(section["fields"]):
                section["classes"] = []
        return super().render_change_form(request, context, *args, **kwargs)

    def get_view_on_site_url(self, obj: Contest | None = None) -> str | None:
        return obj.get_absolute_url() if obj and obj.has_page else None

    def save_model(
        self, request: HttpRequest, obj: Contest, form: ModelForm[Contest], change: bool
    ) -> None:
        if change:
            lifecycle.change_settings(obj)
        else:
            obj.save()

    def response_post_save_add(self, request: HttpRequest, obj: Contest) -> HttpResponseRedirect:
        if self.has_change_permission(request):
            return HttpResponseRedirect(first_page(obj))
        return super().response_post_save_add(request, obj)

    def response_post_save_change(self, request: HttpRequest, obj: Contest) -> HttpResponseRedirect:
        return HttpResponseRedirect(first_page(obj))

    def get_deleted_objects(
        self, objs: Sequence[Contest] | QuerySet[Contest], request: HttpRequest
    ) -> tuple[list[Any], dict[str, int], set[str], list[str]]:
        """Counts, since Django's own list would name every submission and none of the matches."""
        matches = sum(lifecycle.matches_of(contest).count() for contest in objs)
        counts = {
            gettext("contests"): len(objs),
            gettext("entrants"): sum(contest.entrants.count() for contest in objs),
            gettext("matches, with their effect on ratings"): matches,
        }
        lacking = matches and not request.user.has_perm("contests.delete_match")
        return (
            list(map(str, objs)),
            counts,
            {str(Match._meta.verbose_name)} if lacking else set(),
            [],
        )

    def delete_model(self, request: HttpRequest, obj: Contest) -> None:
        lifecycle.delete_contest(obj)

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Contest]) -> None:
        for contest in queryset:
            lifecycle.delete_contest(contest)
