"""The match list, which never counts or reads more of a long history than it shows."""

from collections.abc import Sequence
from datetime import date
from functools import cached_property
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.contrib.admin.helpers import ACTION_CHECKBOX_NAME
from django.contrib.admin.utils import unquote
from django.contrib.admin.views.main import ChangeList
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.template.defaultfilters import date as format_date
from django.urls import URLPattern, path, reverse
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from arena_site.admin import match_actions
from arena_site.admin.fields import guest_choice, new_player_choice, player_choices
from arena_site.admin.links import match_list_links
from arena_site.admin.match_actions import respond_or_ask
from arena_site.admin.match_page import MatchPage
from arena_site.admin.match_summaries import one_line_summaries
from arena_site.admin.replay_reports import ReportingAdmin, note_edited
from arena_site.posts.versions import Shown, check_seen
from contests.models import Category, Match, Participant
from contests.names import MAX_NAME_LENGTH, clean_name
from contests.players.search import completes, is_taken, players_containing, suggest_players
from ratings.ledger.points import end_of, moment

# Counting stops this far past the page in view.
MOST_COUNTED = 10_000
# Up to this many players, their matches are looked up. More play so many that a scan is quicker.
FEW_PLAYERS = 500
MOST_NAMES = 4

MAY_SEE_NAMES = ["view_player", "add_match", "change_match", "add_startingrating"]


class MatchFilters(forms.Form):
    category = forms.ModelChoiceField(
        Category.objects.all(), label=_("Category"), required=False, empty_label=_("All")
    )
    status = forms.ChoiceField(
        label=_("Status"), required=False, choices=[("", _("All")), *Match.Status.choices]
    )
    since = forms.DateField(
        label=_("From"), required=False, widget=forms.DateInput({"type": "date"})
    )
    until = forms.DateField(label=_("To"), required=False, widget=forms.DateInput({"type": "date"}))

    def narrow(self, matches: QuerySet[Match]) -> QuerySet[Match]:
        if not self.is_valid():
            return matches.none()
        data = self.cleaned_data
        matches = matches.filter(**{key: data[key] for key in ("category", "status") if data[key]})
        if data["status"] not in ("", Match.Status.PLAYED):
            # Said again in the words of the small index that holds these few.
            unplayed = Match.everything.exclude(status=Match.Status.PLAYED)
            matches = matches.filter(pk__in=unplayed.values("pk"))
        if data["since"]:
            matches = matches.filter(played_at__gte=moment(end_of(_day_before(data["since"])).at))
        if data["until"]:
            matches = matches.filter(played_at__lt=moment(end_of(data["until"]).at))
        return matches


def _day_before(day: date) -> date:
    return date.fromordinal(max(1, day.toordinal() - 1))


def search_matches(matches: QuerySet[Match], text: str) -> QuerySet[Match]:
    """By title, by number, or by players, whose names are separated by commas."""
    text = text.strip()[: MAX_NAME_LENGTH * MOST_NAMES]
    names = [name for name in text.split(",") if name.strip()][:MOST_NAMES]
    if not names:
        return matches
    titled = Match.everything.exclude(title="").filter(title__icontains=text)
    named = list(titled.values_list("pk", flat=True)[:MOST_COUNTED])
    number = text.removeprefix("#")
    if number.isdecimal() and len(number) < 19:
        named.append(int(number))
    return matches.filter(Q(*map(_played_by, names)) | Q(pk__in=named))


def _played_by(name: str) -> Q:
    players = players_containing(name).values_list("pk", flat=True)
    few = list(players[: FEW_PLAYERS + 1])
    if len(few) <= FEW_PLAYERS:
        return Q(pk__in=Participant.objects.filter(player__in=few).values("match"))
    taking_part = Participant.objects.filter(match=OuterRef("pk"))
    return Q(Exists(taking_part.filter(Exists(players.filter(pk=OuterRef("player"))))))


class CappedPaginator(Paginator[Match]):
    def __init__(self, matches: QuerySet[Match], per_page: int, page: str) -> None:
        super().__init__(matches, per_page)
        passed = int(page) - 1 if page.isdecimal() and len(page) < 10 else 0
        self.cap = max(0, passed) * per_page + MOST_COUNTED
        self._matches = matches

    @cached_property
    def count(self) -> int:
        return self._matches.order_by().values("pk")[: self.cap + 1].count()

    @property
    def is_capped(self) -> bool:
        return self.count > self.cap


class MatchList(ChangeList):
    def get_filters_params(self, params: Any = None) -> Any:
        lookups = super().get_filters_params(params)
        return {key: value for key, value in lookups.items() if key not in MatchFilters.base_fields}

    def get_queryset(self, request: HttpRequest, *args: Any, **kwargs: Any) -> QuerySet[Match]:
        self.filters = MatchFilters(request.GET, label_suffix="")
        return self.filters.narrow(super().get_queryset(request, *args, **kwargs))

    def get_results(self, request: HttpRequest) -> None:
        super().get_results(request)
        self.result_list = list(self.result_list.prefetch_related("category"))
        lines = one_line_summaries(self.result_list)
        for match in self.result_list:
            match.summary = lines[match.pk]

    def nearby_pages(self) -> list[int | str]:
        """Without the last few, since counting has not reached them."""
        pages: list[Any] = list(self.paginator.get_elided_page_range(self.page_num, on_ends=1))
        return pages[:-1]


@admin.register(Match)
class MatchAdmin(ReportingAdmin[Match]):
    list_display = ["result", "when", "in_category", "unusual_status"]
    ordering = ["-played_at", "-id"]
    sortable_by = ["when"]
    search_fields = ["title"]
    list_per_page = 50
    show_full_result_count = False
    actions = [
        match_actions.void,
        match_actions.unvoid,
        match_actions.move,
        match_actions.delete_selected,
    ]

    @admin.display(description=_("result"))
    def result(self, match: Any) -> str:
        return f"{match.title}: {match.summary}" if match.title else str(match.summary)

    @admin.display(description=_("played"), ordering="played_at")
    def when(self, match: Match) -> str:
        return format_date(match.played, "j M Y, H:i" if match.time_known else "j M Y")

    # As a plain field it would be joined, which tempts the planner away from the index by time.
    @admin.display(description=_("category"))
    def in_category(self, match: Match) -> str:
        return match.category.name

    @admin.display(description=_("status"), empty_value="")
    def unusual_status(self, match: Match) -> str:
        return "" if match.status == Match.Status.PLAYED else match.get_status_display()

    def get_urls(self) -> list[URLPattern]:
        suggestions = self.admin_site.admin_view(self.suggestions_view)
        return [
            path("suggestions/", suggestions, name="contests_match_suggestions"),
            *super().get_urls(),
        ]

    def suggestions_view(self, request: HttpRequest) -> HttpResponse:
        if not any(request.user.has_perm(f"contests.{name}") for name in MAY_SEE_NAMES):
            raise PermissionDenied
        text = clean_name(request.GET.get("q", ""))[:MAX_NAME_LENGTH]
        players = suggest_players(text)
        may_add = text and request.user.has_perm("contests.add_player") and not is_taken(text)
        return JsonResponse(
            {
                "players": [choice._asdict() for choice in player_choices(players)],
                "completes": bool(players) and completes(text, players[0]),
                "new": new_player_choice(text)._asdict() if may_add else None,
                "guest": guest_choice()._asdict(),
            }
        )

    def shown(self, request: HttpRequest, obj: Match) -> dict[str, Shown]:
        return MatchPage(self, request, obj).shown()

    def describe(self, rows: Sequence[Match]) -> list[str]:
        lines = one_line_summaries(rows)
        return [f"{lines[match.pk]}, {match.get_status_display().lower()}" for match in rows]

    def response_action(self, request: HttpRequest, queryset: QuerySet[Match]) -> Any:
        """Void and Unvoid are also posted here from a match's own page."""
        if "from_match_page" not in request.POST:
            return super().response_action(request, queryset)
        if match := self.get_object(request, request.POST.get(ACTION_CHECKBOX_NAME, "")):
            page = reverse("admin:contests_match_change", args=[match.pk])
            if stale := check_seen(request, self.shown(request, match), path=page):
                messages.error(request, " ".join(stale.messages))
                return redirect(page)
        return super().response_action(request, queryset)

    def changeform_view(
        self, request: HttpRequest, object_id: str | None = None, *args: Any, **kwargs: Any
    ) -> HttpResponse:
        if object_id is None:
            allowed = self.has_add_permission(request)
        elif request.method == "POST":
            allowed = self.has_change_permission(request)
        else:
            allowed = self.has_view_or_change_permission(request)
        if not allowed:
            raise PermissionDenied
        match = self.get_object(request, unquote(object_id)) if object_id else None
        if object_id and match is None:
            self.message_user(request, gettext("That match is no longer there."), "warning")
            return redirect("admin:contests_match_changelist")
        return respond_or_ask(lambda request: MatchPage(self, request, match).respond(), request)

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        context = {"title": gettext("Matches"), "links": list(match_list_links(request))}
        return respond_or_ask(super().changelist_view, request, context | (extra_context or {}))

    def delete_view(
        self, request: HttpRequest, object_id: str, extra_context: Any = None
    ) -> HttpResponse:
        return respond_or_ask(super().delete_view, request, object_id, extra_context)

    def history_view(self, request: HttpRequest, object_id: str, *args: Any) -> HttpResponse:
        """The audit trail, which also sees changes made outside the admin, stands in for it."""
        if not self.has_view_or_change_permission(request):
            raise PermissionDenied
        trail = reverse("admin:contests_revision_changelist", query={"match_id": object_id})
        return redirect(trail)

    def get_changelist(self, request: HttpRequest, **kwargs: Any) -> type[MatchList]:
        return MatchList

    def get_paginator(self, request: HttpRequest, queryset: Any, per_page: int, *args: Any) -> Any:
        return CappedPaginator(queryset, per_page, request.GET.get("p", ""))

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Match], search_term: str
    ) -> tuple[QuerySet[Match], bool]:
        return search_matches(queryset, search_term), False

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        # Django would list every participant, and there may be 10,000.
        return list(one_line_summaries(list(objs)).values()), {}, set(), []

    def delete_model(self, request: HttpRequest, obj: Match) -> None:
        note_edited(request, [obj.pk])
        match_actions.delete_matches(request, Match.objects.filter(pk=obj.pk))
