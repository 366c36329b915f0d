"""Merging two players, with a preview, and the list of merges, where each can be undone."""

from dataclasses import dataclass
from functools import partial
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.contrib.admin.widgets import AutocompleteSelect
from django.core.exceptions import PermissionDenied, ValidationError
from django.db.models import Count, Max, Min, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern, path
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from arena_site.admin.base import HistoryAdmin, admin_page
from arena_site.admin.replay_reports import reporting_replays
from arena_site.posts.versions import Shown, check_seen
from contests.models import Match, Merge, Player
from contests.models.players import MERGE_PERMISSION
from contests.players.merging import check_merge, check_undo, merge_players, undo_merge
from contests.transactions import reading
from ratings.boards import Boards
from ratings.engine.history import MemoryReplay
from ratings.engine.tiers import shown
from ratings.ledger.history import is_longer_than, read_past
from ratings.ledger.points import BEGINNING
from ratings.queries.lookups import read_ledgers

# Replayed in memory while the admin waits, over all categories together.
MOST_ENTRIES = 100_000


@dataclass
class CategoryPreview:
    """One category. A record has `matches`, `first`, `last` and `rating`, where there are any."""

    category: str
    duplicate: dict[str, object]
    survivor: dict[str, object]
    matches: int
    # None if they have no rating there, or if it is `too_long` to work out now.
    rating: int | None = None
    too_long: bool = False


def preview_merge(duplicate: Player, survivor: Player) -> list[CategoryPreview]:
    with reading():
        played = {
            (row["category"], row["participants__player"]): dict(row)
            for row in Match.objects.filter(participants__player__in=[duplicate, survivor])
            .values("category", "participants__player")
            .annotate(matches=Count("pk"), first=Min("played_at"), last=Max("played_at"))
        }
        touched = {category_id for category_id, _player_id in played}
        for player in (duplicate, survivor):
            touched.update(player.starting_ratings.values_list("category", flat=True))
        boards, lines, budget = Boards(read_ledgers(pk__in=touched)), [], MOST_ENTRIES
        for pk, ledger in boards.ledgers.items():
            gone, kept = (played.get((pk, player.pk), {}) for player in (duplicate, survivor))
            for record, player in ((gone, duplicate), (kept, survivor)):
                if state := boards.snapshots[pk].state_of(player.pk):
                    record["rating"] = shown(state.rating)
            matches = gone.get("matches", 0) + kept.get("matches", 0)
            line = CategoryPreview(ledger.category.name, gone, kept, matches)
            if "rating" not in gone:
                line.rating = kept.get("rating")
            elif is_longer_than(budget, pk, BEGINNING):
                line.too_long = True
            else:
                line.rating, entries = _replay_as_one(pk, duplicate.pk, survivor.pk)
                budget -= entries
            lines.append(line)
    return lines


def _replay_as_one(category_id: int, duplicate: int, survivor: int) -> tuple[int, int]:
    """Their rating, and how many entries that took."""
    past = read_past(category_id)
    replay = MemoryReplay(past.rules, past.openings)
    # They never met, so they can share one state. The survivor's starting rating comes first.
    kept, other = (survivor, duplicate) if survivor in past.openings else (duplicate, survivor)
    for match in past.matches():
        # Not before their first match: where a newcomer starts may depend on earlier results.
        if any(kept in side.players or other in side.players for side in match.sides):
            replay.states[other] = replay.states[kept]
        replay.rater.rate(replay.sides(match), match.at)
    return shown(replay.states[kept].rating), past.history.participants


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
    if not request.user.has_perm(MERGE_PERMISSION):
        raise PermissionDenied
    chosen = request.POST or (request.GET if "duplicate" in request.GET else _suggestion(request))
    form = MergeForm(chosen) if len(chosen) > 1 else MergeForm(initial=chosen)
    pair = form.cleaned_data if form.is_valid() else {}
    shown = {name: Shown(form[name].label, player) for name, player in pair.items()}
    if pair and (stale := check_seen(request, shown)):
        merge_admin.message_user(request, " ".join(stale.messages), messages.ERROR)
    elif pair and request.method == "POST":
        try:
            with reporting_replays(request):
                merge = merge_players(**form.cleaned_data)
                merge_admin.message_user(request, gettext("Merged %s.") % merge, messages.SUCCESS)
        except ValidationError as error:
            form.add_error(None, error)
        else:
            return redirect(merge)
    return admin_page(
        merge_admin,
        request,
        "player/merge.html",
        title=gettext("Merge two players"),
        form=form,
        media=form.media,
        **(_preview(**pair) if form.is_valid() else {}),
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
        return request.user.has_perm(MERGE_PERMISSION) or super().has_view_permission(request, obj)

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
            may_undo=request.user.has_perm(MERGE_PERMISSION),
        )

    def act(self, request: HttpRequest, obj: Merge) -> HttpResponse:
        if not request.user.has_perm(MERGE_PERMISSION):
            raise PermissionDenied
        with reporting_replays(request):
            undo_merge(obj)
            done = gettext("%s is a separate player again.") % obj.duplicate
            self.message_user(request, done, messages.SUCCESS)
        return redirect(obj)
