"""A player's own page, its buttons, and the personal parts of pages that are cached for all."""

from collections.abc import Callable
from datetime import timedelta
from typing import Any

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from arena_site.members.access import member_required, player_of
from arena_site.members.entering import invitations_of, own_entries
from arena_site.members.lineups import form_address, seen_by
from arena_site.members.report_lines import report_line
from arena_site.members.reporting import own_report
from arena_site.pages.boards import ON_THE_WAY_PAGE_SIZE
from arena_site.pages.contests import upcoming_contests
from arena_site.pages.match_lines import own_line
from arena_site.pages.query_params import PAGE_SIZE, query_string
from contests.models import Match, Player, Report
from contests.models.reports import State
from contests.reports import filing, settling
from contests.reports.recent import last_game, last_spoken_of, open_categories, usual_category
from contests.reports.tables import open_tables
from contests.transactions import reading
from ratings.queries.careers import Career
from ratings.queries.leaderboard import Leaderboard
from ratings.queries.lookups import ledger_at, read_ledgers
from ratings.queries.matches import summaries

LATEST_RESULTS = 5
DECIDED_SHOWN_FOR = timedelta(days=14)


def _awaits(report: Report, player: Player) -> bool:
    line = report.line_of(player)
    return report.state == State.PENDING and line in report.opponent_lines and not report.confirmer


@require_safe
@member_required
def my_page(request: HttpRequest, player: Player) -> HttpResponse:
    context = {"title": _("My page"), "section": "me", "player": player}
    with reading():
        context |= _things_to_do(player) | _ratings(player)
        return render(request, "members/me.html", context)


def _things_to_do(player: Player) -> dict[str, Any]:
    own = Report.objects.of(player).whole().order_by("pk")
    waiting = list(own.open())
    reported = {(each.contest_id, each.round, each.table) for each in waiting}
    lately = own.filter(created_at__gt=timezone.now() - DECIDED_SHOWN_FOR)
    dropped = lately.filter(state__in=[State.REJECTED, State.OVERTAKEN])
    last = None if player.barred else last_game(player)
    return {
        "awaiting": [report_line(each) for each in waiting if _awaits(each, player)],
        "pending": [report_line(each) for each in waiting if not _awaits(each, player)],
        "dropped": [report_line(each) for each in dropped.reverse()[:LATEST_RESULTS]],
        "tables": [
            {
                "contest": tournament.contest,
                "table": table,
                "stage": tournament.stage(table.position),
                "best_of": tournament.best_of_label(table.position),
                "against": table.second if player.pk in table.first.player_ids else table.first,
                "reported": (tournament.contest.pk, *table.position) in reported,
            }
            for tournament, table in open_tables(player)
        ],
        "entries": own_entries(player, list(upcoming_contests())),
        "may_report": not player.barred and open_categories().exists(),
        "last": last and seen_by(player, last),
        "again": last and form_address(last.category, last.sides, last_spoken_of(player)),
    }


def _ratings(player: Player) -> dict[str, Any]:
    ledgers = read_ledgers()
    career, usual = Career(player.pk, ledgers), usual_category(player)
    played = [position.ledger for position in career.positions if position.ledger]
    ledger = min(played, key=lambda each: each.category != usual, default=None)
    own = Match.objects.filter(participants__player=player).order_by("-played_at", "-pk")
    latest = list(own.values_list("pk", flat=True)[:LATEST_RESULTS])
    found = summaries(latest, ledgers, player.pk)
    return {
        "positions": career.positions,
        "category": ledger and ledger.category,
        "suggestions": career.suggested_opponents(ledger) if ledger else [],
        "lines": [own_line(found[pk], player.pk) for pk in latest],
    }


def _button(act: Callable[[Report, Player], str]) -> Callable[..., HttpResponse]:
    """A report's account never changes, so its state alone says whether a tap is stale."""

    @member_required
    def view(request: HttpRequest, player: Player, report_id: int) -> HttpResponse:
        if request.method != "POST":  # as after a tap that first had to log in
            return redirect("me")
        try:
            messages.success(request, act(own_report(player, report_id), player))
        except ValidationError as refusal:
            messages.error(request, " ".join(refusal.messages))
        return redirect("me")

    return view


@_button
def confirm(report: Report, player: Player) -> str:
    status = report_line(settling.confirm(report, player)).status
    return f"{_('Confirmed.')} {status}" if status else _("Confirmed and rated.")


@_button
def withdraw(report: Report, player: Player) -> str:
    settling.withdraw(report, player)
    return _("Withdrawn.")


@_button
def rematch(report: Report, player: Player) -> str:
    status = report_line(filing.make_rematch(report, player)).status
    return f"{_('Saved as a game of its own.')} {status}"


@require_safe
@never_cache
def marks(request: HttpRequest) -> HttpResponse:
    """What a cached page cannot know: who is looking, and how much awaits their answer."""
    player = player_of(request)
    if player is None:
        return HttpResponse(status=204)
    pending = Report.objects.of(player).filter(state=State.PENDING).whole()
    count = sum(_awaits(each, player) for each in pending) + invitations_of(player)
    return render(request, "members/marks.html", {"player": player, "count": count})


@require_safe
@member_required
def my_row(request: HttpRequest, player: Player) -> HttpResponse:
    """Leads to the page of the board that has the player on it, and to their row there."""
    slug = request.GET.get("category")
    with reading():
        ledgers = read_ledgers()
        found = Leaderboard(ledgers, ledger_at(slug, ledgers) if slug else None).locate(player.pk)
    if found is None:
        messages.info(request, _("You are not on that board."))
        return redirect("me")
    name, size = ("page", PAGE_SIZE) if found.ranked else ("way", ON_THE_WAY_PAGE_SIZE)
    page = {name: found.position // size + 1} if found.position >= size else {}
    board = reverse("category", args=[slug]) if slug else reverse("home")
    query = query_string(inactive=int(found.inactive), **page)
    return redirect(f"{board}{query}#row-{player.slug}")
