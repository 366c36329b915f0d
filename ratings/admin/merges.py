"""Merging two players, and the list of merges, where each can be undone."""

from functools import partial
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.contrib.admin.widgets import AutocompleteSelect
from django.core.exceptions import PermissionDenied, ValidationError
from django.db.models import Count, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern, path
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from contests.admin.pages import HistoryAdmin, admin_page
from contests.models import Player
from contests.models.merges import PERMISSION, Merge
from contests.players.merging import check_merge, check_undo, merge_players, undo_merge
from ratings.admin.merge_preview import preview_merge
from ratings.admin.reports import reporting_replays


def _player_field(name: str, label: Any) -> forms.ModelChoiceField[Player]:
    widget = AutocompleteSelect(Merge._meta.get_field(name), admin.site)
    return forms.ModelChoiceField(Player.objects.all(), label=label, widget=widget)


class MergeForm(forms.Form):
    duplicate = _player_field("duplicate", _("Duplicate"))
    survivor = _player_field("survivor", _("Player to keep"))

    def clean(self) -> None:
        if not self.errors:
            check_merge(**self.cleaned_data)


def merge_view(merge_admin: admin.ModelAdmin[Merge], request: HttpRequest) -> HttpResponse:
    """`?player=1&player=2` suggests which to keep; the form's own fields say so outright."""
    if not request.user.has_perm(PERMISSION):
        raise PermissionDenied
    chosen = request.POST or (request.GET if "duplicate" in request.GET else _suggestion(request))
    form = MergeForm(chosen) if len(chosen) > 1 else MergeForm(initial=chosen)
    if form.is_valid() and request.method == "POST":
        try:
            with reporting_replays(request):
                merge = merge_players(**form.cleaned_data)
                merge_admin.message_user(request, gettext("Merged %s.") % merge, messages.SUCCESS)
        except ValidationError as error:
            form.add_error(None, error)
        else:
            return redirect(merge)
    pair = form.cleaned_data if form.is_valid() else {}
    return admin_page(
        merge_admin,
        request,
        "player/merge.html",
        title=gettext("Merge two players"),
        form=form,
        media=form.media,
        **(_preview(**pair) if pair else {}),
    )


def _suggestion(request: HttpRequest) -> dict[str, Any]:
    ids = [pk for pk in request.GET.getlist("player")[:2] if pk.isdecimal() and len(pk) < 19]
    players = Player.objects.filter(pk__in=ids).annotate(played=Count("participations"))
    busiest_last = players.order_by("played", "-pk").values_list("pk", flat=True)
    return dict(zip(["duplicate", "survivor"], busiest_last, strict=False))


def _preview(duplicate: Player, survivor: Player) -> dict[str, Any]:
    twice = duplicate.starting_ratings.filter(category__starting_ratings__player=survivor)
    return {
        "duplicate": duplicate,
        "survivor": survivor,
        "categories": preview_merge(duplicate, survivor),
        "set_aside": twice.select_related("category"),
    }


@admin.register(Merge)
class MergeAdmin(HistoryAdmin[Merge]):
    list_display = ["__str__", "created_at", "undone_at"]

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(partial(merge_view, self))
        return [path("new/", view, name="contests_player_merge"), *super().get_urls()]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Merge]:
        return super().get_queryset(request).select_related("duplicate", "survivor")

    def has_view_permission(self, request: HttpRequest, obj: Merge | None = None) -> bool:
        return request.user.has_perm(PERMISSION) or super().has_view_permission(request, obj)

    def has_delete_permission(self, request: HttpRequest, obj: Merge | None = None) -> bool:
        # Asked of each row that deleting a player would take along.
        view = request.resolver_match
        return obj is not None and view is not None and "contests_player_" in view.view_name

    def show(self, request: HttpRequest, obj: Merge) -> HttpResponse:
        try:
            check_undo(obj)
            obstacle = ""
        except ValidationError as error:
            obstacle = " ".join(error.messages)
        return admin_page(
            self,
            request,
            "merge/undo.html",
            title=gettext("Merge of %s") % obj,
            merge=obj,
            obstacle=obstacle,
            may_undo=request.user.has_perm(PERMISSION),
        )

    def act(self, request: HttpRequest, obj: Merge) -> HttpResponse:
        if not request.user.has_perm(PERMISSION):
            raise PermissionDenied
        with reporting_replays(request):
            undo_merge(obj)
            done = gettext("%s is a separate player again.") % obj.duplicate
            self.message_user(request, done, messages.SUCCESS)
        return redirect(obj)
