"""The list of contests, and each one's settings."""

from collections.abc import Callable, Sequence
from typing import Any

from django import forms
from django.contrib import admin
from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.forms import ModelForm
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.urls import URLPattern, path
from django.utils.html import format_html
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from arena_site.admin.base import WritingAdmin
from arena_site.admin.organiser import entrants, royale, standings, submissions, upload
from arena_site.admin.organiser import round as round_page
from arena_site.admin.organiser.base import first_page
from contests.formats.tiebreaks import TieBreak
from contests.models import Contest, Match
from contests.models.contests import TIE_BREAK_NAMES, Format, State
from contests.running import lifecycle
from contests.running.lifecycle import free_contest_slug

CHOICES = [("", "—"), *((name.value, label) for name, label in TIE_BREAK_NAMES.items())]

PAGES: dict[str, Callable[..., HttpResponse]] = {
    "entrants": entrants.view,
    "round": round_page.view,
    "royale": royale.view,
    "submissions": submissions.view,
    "standings": standings.view,
    "replace": upload.view,
}
SCORING = "rounds", ("win_points", "draw_points", "loss_points"), "tie_breaks", "has_first_move"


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


@admin.register(Contest)
class ContestAdmin(WritingAdmin[Contest]):
    form = ContestForm
    list_display = ["screen", "state", "format", "category", "date"]
    list_display_links = None
    list_filter = ["state", "category"]
    list_select_related = ["category"]
    search_fields = ["name"]
    ordering = ["-pk"]
    fieldsets = [
        (None, {"fields": ["name", "category", "format"]}),
        (_("Details"), {"classes": ["collapse"], "fields": ["description", "date", "slug"]}),
        (_("Swiss and round robin"), {"classes": ["collapse"], "fields": SCORING}),
        (_("Knockout"), {"classes": ["collapse"], "fields": ["third_place"]}),
        (_("ICPC scoring"), {"classes": ["collapse"], "fields": ["penalty_minutes"]}),
    ]

    @admin.display(description=_("contest"), ordering="name")
    def screen(self, contest: Contest) -> str:
        return format_html('<a href="{}">{}</a>', first_page(contest), contest.name)

    def get_urls(self) -> list[URLPattern]:
        guard = self.admin_site.admin_view
        pages = [
            path(f"<int:contest_id>/{name}/", guard(view), name=f"contests_contest_{name}")
            for name, view in PAGES.items()
        ]
        importing = path("import/", guard(upload.view), name="contests_contest_import")
        return [importing, *pages, *super().get_urls()]

    def get_readonly_fields(self, request: HttpRequest, obj: Contest | None = None) -> list[str]:
        return ["format"] if obj and obj.state != State.DRAFT else []

    def get_view_on_site_url(self, obj: Contest | None = None) -> str | None:
        return obj.get_absolute_url() if obj and obj.state != State.DRAFT else None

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
