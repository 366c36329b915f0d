"""A season's board, with its podium and recap."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from arena_site.pages.boards import board_context, csv_response, leaders_text
from arena_site.pages.query_params import (
    address_with,
    affiliation_param,
    fragment_param,
    query_string,
    search_param,
)
from contests.core.page_cache import public_page
from ratings.queries.affiliations import choices
from ratings.queries.honours import Period, season_address
from ratings.queries.lookups import Ledger, ledger_at, read_ledgers
from ratings.queries.seasons import (
    PublicSeason,
    SeasonLeaderboard,
    current_period,
    period_at,
    periods_of,
)

SEASONS_LISTED = 12


def read_season(slug: str, key: str) -> tuple[Ledger, PublicSeason]:
    ledger = ledger_at(slug, read_ledgers(category__slug=slug))
    return ledger, PublicSeason(ledger.category, period_at(ledger.category, key))


@public_page
def current_season(request: HttpRequest, slug: str) -> HttpResponse:
    """An address that stays good, for a bookmark or a poster."""
    category = ledger_at(slug, read_ledgers(category__slug=slug)).category
    return redirect(season_address(category, current_period(category) or period_at(category, "")))


@public_page
def season_board(request: HttpRequest, slug: str, key: str) -> HttpResponse:
    ledger, season = read_season(slug, key)
    search, among, period = search_param(request), affiliation_param(request), season.period
    leaderboard = SeasonLeaderboard(ledger, season, search=search, among=among)
    context = board_context(request, leaderboard, search)
    context |= {
        "ledger": ledger,
        "ledgers": read_ledgers(),
        "season": season,
        "csv": reverse("season-csv", args=[slug, period.key]) + query_string(**among.parameters),
    }
    if fragment_param(request) == "board":
        response = render(request, "pages/board_tables.html", context)
        response["HX-Replace-Url"] = address_with(request)
        return response
    names = {"category": ledger.category.name, "season": period.name}
    context |= _neighbours(periods_of(ledger.category), period) | {
        "section": "boards",
        "title": _("%(category)s, %(season)s") % names,
        "description": leaders_text(context["rows"]),
        "affiliations": choices(among),
        "days_left": (period.last_day - timezone.localdate()).days + 1,
    }
    return render(request, "pages/seasons/season.html", context)


def _neighbours(periods: list[Period], shown: Period) -> dict[str, Any]:
    """`periods` have the latest first."""
    later = [period for period in periods if period > shown]
    earlier = [period for period in periods if period < shown]
    first = max(0, min(len(later) - SEASONS_LISTED // 2, len(periods) - SEASONS_LISTED))
    return {
        "later": later[-1] if later else None,
        "earlier": earlier[0] if earlier else None,
        "nearby": periods[first : first + SEASONS_LISTED],
    }


@public_page
def season_download(request: HttpRequest, slug: str, key: str) -> HttpResponse:
    ledger, season = read_season(slug, key)
    leaderboard = SeasonLeaderboard(ledger, season, among=affiliation_param(request))
    return csv_response(leaderboard, f"{slug}-{season.period.key}.csv")
