"""A category's hall of fame, and all of a player's trophies."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _

from arena_site.pages.query_params import paginate
from arena_site.templatetags.honours import podium_cells
from contests.core.page_cache import public_page
from ratings.queries.honours import HallOfFame, season_address, trophies_of
from ratings.queries.lookups import ledger_at, player_at, read_ledgers
from ratings.queries.seasons import honours_are_updating

ROWS_A_PAGE = 30
MEDALLISTS = 12


@public_page
def hall_of_fame(request: HttpRequest, slug: str) -> HttpResponse:
    ledgers = read_ledgers()
    ledger = ledger_at(slug, ledgers)
    category = ledger.category
    hall = HallOfFame(category)
    pager = paginate(request, len(hall.seasons), ROWS_A_PAGE, label=_("Pages of seasons"))
    contest_pager = paginate(
        request,
        len(hall.contests),
        ROWS_A_PAGE,
        parameter="contests",
        anchor="contests",
        label=_("Pages of contests"),
    )
    context = {
        "section": "boards",
        "title": _("Hall of fame: %(category)s") % {"category": category.name},
        "ledger": ledger,
        "ledgers": ledgers,
        "category": category,
        "updating": honours_are_updating(category),
        "hall": hall,
        "medallists": hall.medallists[:MEDALLISTS],
        "seasons": [
            (period.name, season_address(category, period), None, podium_cells(podium, category))
            for period, podium in hall.seasons[pager.rows]
        ],
        "pager": pager,
        "contests": [
            (contest.name, contest.get_absolute_url(), contest.date, podium_cells(podium, category))
            for contest, podium in hall.contests[contest_pager.rows]
        ],
        "contest_pager": contest_pager,
    }
    return render(request, "pages/seasons/hall_of_fame.html", context)


@public_page
def player_trophies(request: HttpRequest, slug: str) -> HttpResponse:
    player = player_at(slug)
    trophies = trophies_of(player.pk, [ledger.category for ledger in read_ledgers()])
    pager = paginate(request, len(trophies))
    context = {
        "title": _("Trophies of %(player)s") % {"player": player.name},
        "player": player,
        "trophies": trophies,
        "listed": trophies[pager.rows],
        "pager": pager,
    }
    return render(request, "pages/seasons/player_trophies.html", context)
