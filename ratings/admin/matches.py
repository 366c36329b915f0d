from typing import Any

from django.contrib import admin
from django.contrib.admin.utils import unquote
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.template.defaultfilters import date
from django.urls import URLPattern, path, reverse
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from contests.entry.player_box import new_player_choice, player_choices
from contests.entry.suggestions import suggest_players
from contests.entry.summaries import summaries
from contests.models import Match
from contests.names import MAX_NAME_LENGTH, clean_name, name_key
from ratings.admin import match_actions
from ratings.admin.links import match_list_links
from ratings.admin.match_dependents import asking
from ratings.admin.match_list import CappedPaginator, MatchList, search_matches
from ratings.admin.match_page import MatchPage
from ratings.admin.reports import ReportingAdmin, note_edited

MAY_SEE_NAMES = ["view_player", "add_match", "change_match", "add_startingrating"]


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
        return date(match.played, "j M Y, H:i" if match.time_known else "j M Y")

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
        is_known = any(player.name_key == name_key(text) for player in players)
        may_add = text and not is_known and request.user.has_perm("contests.add_player")
        return JsonResponse(
            {
                "players": [choice._asdict() for choice in player_choices(players)],
                "new": new_player_choice(text)._asdict() if may_add else None,
            }
        )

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
        return asking(lambda request: MatchPage(self, request, match).respond(), request)

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        context = {"title": gettext("Matches"), "links": list(match_list_links(request))}
        return asking(super().changelist_view, request, context | (extra_context or {}))

    def delete_view(
        self, request: HttpRequest, object_id: str, extra_context: Any = None
    ) -> HttpResponse:
        return asking(super().delete_view, request, object_id, extra_context)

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
        return list(summaries(list(objs)).values()), {}, set(), []

    def delete_model(self, request: HttpRequest, obj: Match) -> None:
        note_edited(request, [obj.pk])
        match_actions.delete_matches(request, Match.objects.filter(pk=obj.pk))
