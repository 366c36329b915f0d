"""The club night page, for visitors and for staff."""

from typing import Any

from django.contrib.admin.views.decorators import staff_member_required
from django.contrib.auth.decorators import permission_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from contests.core.page_cache import public_page
from contests.models import Player
from contests.names import MAX_NAME_LENGTH, search_key
from contests.players.search import name_holds
from contests.transactions import reading
from ratings.queries.lookups import ledger_at, read_ledgers
from ratings.queries.matchmaking import ClubNight, latest_players

MOST_PRESENT = 100
MOST_FOR_TEAMS = 32
REGULARS = 60
SEARCH_RESULTS = 20


@public_page
def club_night(request: HttpRequest, slug: str) -> HttpResponse:
    return _page(request, slug, private=False)


@require_safe
@never_cache
@staff_member_required
@permission_required("contests.view_category", raise_exception=True)
def staff_club_night(request: HttpRequest, slug: str) -> HttpResponse:
    with reading():
        return _page(request, slug, private=True)


def _page(request: HttpRequest, slug: str, *, private: bool) -> HttpResponse:
    slugs = request.GET.getlist("player")
    ledgers = read_ledgers(category__slug=slug)
    ledger = ledger_at(slug, ledgers)
    present = list(Player.objects.filter(slug__in=["", *slugs]))
    query = request.GET.get("q", "")[:MAX_NAME_LENGTH]
    found = _search(query)
    others = {*latest_players(ledger, REGULARS), *present}.difference(found)
    context: dict[str, Any] = {
        "title": _("Club night: %s") % ledger.category,
        "section": "club-night",
        "category": ledger.category,
        "private": private,
        "present": present,
        "query": query,
        "found": found,
        "choices": sorted(others, key=lambda player: (player.search_key, player.pk)),
    }
    make = request.GET.get("make")
    if make in {"pairs", "teams"}:
        most = MOST_PRESENT if make == "pairs" else MOST_FOR_TEAMS
        if 2 <= len(present) <= most:
            night = ClubNight(ledger, present, private=private)
            games, resting = night.pairs() if make == "pairs" else ([night.teams()], None)
            guessed = any(each.guessed for each in night.attendees if each is not resting)
            context.update(make=make, games=games, resting=resting, guessed=guessed)
        else:
            context["problem"] = _("Tick from 2 to %d players.") % most
    return render(request, "pages/club_night.html", context)


def _search(query: str) -> list[Player]:
    matching = Player.objects.filter(name_holds(query)).order_by("search_key", "pk")
    return list(matching[:SEARCH_RESULTS]) if search_key(query) else []
