"""Tells the admin what a write did to the ratings."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, NamedTuple, TypeVar

from django.contrib import messages
from django.db import models, transaction
from django.http import HttpRequest, HttpResponse
from django.utils.html import format_html
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from arena_site.admin.base import WritingAdmin
from contests.models import Category, Job, Match, Player
from ratings.engine.tiers import shown, shown_change
from ratings.ledger.catching_up import replay_job_key, watching_replays
from ratings.ledger.replay import Replayed
from ratings.models import Entry
from ratings.queries.disclosure import is_established

M = TypeVar("M", bound=models.Model)
EDITED = "arena.edited_matches"


class RatingChange(NamedTuple):
    player: Player
    before: int
    after: int
    change: int
    provisional: bool

    @property
    def signed(self) -> str:
        return f"{self.change:+d}".replace("-", "−") if self.change else "±0"


def rating_changes(match: Match, players: list[Player]) -> list[RatingChange]:
    """In the order given. Empty if the match is not rated, or not yet."""
    found = Entry.objects.filter(match_id=match.pk, player_id__in=[p.pk for p in players])
    entries = {e.player_id: e for e in found if e.category_id == match.category_id}
    rules = match.category.ledger.rules
    return [
        RatingChange(
            player,
            shown(entry.rating_before),
            shown(entry.rating),
            shown_change(entry.rating_before, entry.rating),
            not is_established(entry, rules),
        )
        for player in players
        if (entry := entries.get(player.pk))
    ]


def note_edited(request: HttpRequest, match_ids: Iterable[int]) -> None:
    """These are the matches being written, so the report counts only the others that move."""
    request.META[EDITED] = set(match_ids)


@contextmanager
def reporting_replays(request: HttpRequest, *, if_later_moved: bool = False) -> Iterator[None]:
    """The block's replays run when the post commits, so the watch begins and ends there too."""
    watch, watched = ExitStack(), []
    transaction.on_commit(lambda: watched.append(watch.enter_context(watching_replays())))
    try:
        yield
    finally:
        transaction.on_commit(watch.close)
    transaction.on_commit(lambda: _report(request, watched[0], if_later_moved))


def _report(request: HttpRequest, replays: list[Replayed], if_later_moved: bool) -> None:
    edited = request.META.get(EDITED)
    for replayed in replays:
        category = Category.objects.get(pk=replayed.category_id)
        moved = replayed.moved_matches - (edited or set())
        if not replayed.finished:
            messages.warning(request, _left_to_worker(category))
        elif moved or not if_later_moved:
            messages.info(request, _moved(category, replayed, len(moved), edited is not None))


def _moved(category: Category, replayed: Replayed, count: int, later: bool) -> str:
    matches = (
        ngettext("%d later match", "%d later matches", count)
        if later
        else ngettext("%d match", "%d matches", count)
    )
    players = len(replayed.moved_players)
    return _("%(category)s: ratings moved in %(matches)s, and for %(players)s.") % {
        "category": category,
        "matches": matches % count,
        "players": ngettext("%d player", "%d players", players) % players,
    }


def _left_to_worker(category: Category) -> str:
    text = _("%s has a long history to replay, so its ratings are updating in the background.")
    job = Job.objects.filter(key=replay_job_key(category.pk)).first()
    if job is None:
        return text % category
    link = _("Follow its progress")
    return format_html('{} <a href="{}">{}</a>', text % category, job.get_absolute_url(), link)


class ReportingAdmin(WritingAdmin[M]):
    """Follows each save, deletion and action with how far its replay reached."""

    def changeform_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        with reporting_replays(request, if_later_moved=True):
            return super().changeform_view(request, *args, **kwargs)

    def delete_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        with reporting_replays(request):
            return super().delete_view(request, *args, **kwargs)

    def changelist_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        with reporting_replays(request):
            return super().changelist_view(request, *args, **kwargs)
