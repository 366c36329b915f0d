"""The overall board, which is the home page, and each category's."""

import codecs
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.http import content_disposition_header, urlencode
from django.utils.translation import gettext as _

from contests.models.events import State
from contests.models.matches import Status
from contests.page_cache import public_page
from ratings.board_csv import write_csv
from ratings.boards import Boards, read_ledgers
from ratings.events.views import listed_contests
from ratings.models import Ledger
from ratings.models.rules import SYSTEM_NAMES
from ratings.pages.asking import asked_day, asked_fragment, asked_inactive, asked_search
from ratings.pages.board_rows import RankedRow, ranked_rows
from ratings.pages.match_lines import neutral_line
from ratings.pages.paging import address_with, paginate
from ratings.public.leaderboard import MOVEMENT_DAYS, Leaderboard
from ratings.public.lookups import ledger_at, names_of
from ratings.public.summaries import latest_matches, summaries

ON_THE_WAY_PAGE_SIZE = 20
LATEST_RESULTS = 8
RUNNING_CONTESTS = 2


@public_page
def board(request: HttpRequest, slug: str | None = None) -> HttpResponse:
    ledgers, fragment = read_ledgers(), asked_fragment(request)
    ledger = ledger_at(slug, ledgers) if slug else None
    context: dict[str, Any] = {"ledger": ledger, "ledgers": ledgers}
    if fragment == "beside":
        return render(request, "ratings/board_beside.html", context | _beside(ledgers, ledger))

    context |= _board(request, ledgers, ledger)
    if fragment is not None:
        response = render(request, "ratings/board_tables.html", context)
        response["HX-Replace-Url"] = address_with(request)
        return response
    title = ledger.category.name if ledger else _("Overall")
    context |= {"section": "boards", "title": title, "description": _leaders(context["rows"])}
    if ledger is None:
        context["running"] = listed_contests().filter(state=State.RUNNING)[:RUNNING_CONTESTS]
    return render(request, "ratings/board.html", context | _beside(ledgers, ledger))


@public_page
def download(request: HttpRequest, slug: str | None = None) -> HttpResponse:
    ledgers, day = read_ledgers(), asked_day(request)
    ledger = ledger_at(slug, ledgers) if slug else None
    leaderboard = Leaderboard(ledgers, ledger, day=day, inactive=asked_inactive(request))
    name = f"{slug or 'overall'}{f'-{day}' if day else ''}.csv"
    # Without the byte order mark, Excel garbles every name that is not ASCII.
    response = HttpResponse(codecs.BOM_UTF8, content_type="text/csv; charset=utf-8")
    response["Content-Disposition"] = content_disposition_header(True, name) or ""
    write_csv(response, leaderboard.board, leaderboard.ranked[:])
    return response


def _board(request: HttpRequest, ledgers: list[Ledger], ledger: Ledger | None) -> dict[str, Any]:
    day, inactive, search = asked_day(request), asked_inactive(request), asked_search(request)
    leaderboard = Leaderboard(ledgers, ledger, day=day, inactive=inactive, search=search)
    ranked, on_the_way = leaderboard.ranked, leaderboard.on_the_way
    pager = paginate(request, len(ranked))
    way_pager = paginate(
        request,
        len(on_the_way),
        ON_THE_WAY_PAGE_SIZE,
        parameter="way",
        anchor="on-the-way",
        label=_("Pages of players on the way"),
    )
    rows = leaderboard.rows(ranked[pager.rows] + on_the_way[way_pager.rows])
    csv = reverse("category-csv", args=[ledger.category.slug]) if ledger else reverse("overall-csv")
    filters = urlencode([("date", str(day))] * bool(day) + [("inactive", "1")] * inactive)
    return {
        "day": day,
        "inactive": inactive,
        "search": search,
        "updating": leaderboard.updating,
        "has_categories": bool(leaderboard.ledgers),
        "rows": ranked_rows(rows, with_movement=bool(len(leaderboard.earlier))),
        "ranked_count": len(ranked),
        "pager": pager,
        "on_the_way": [row for row in rows if not row.standing.established],
        "on_the_way_count": len(on_the_way),
        "way_pager": way_pager,
        "left_out": leaderboard.count_left_out() if search else 0,
        "movement_days": MOVEMENT_DAYS,
        "here": address_with(request),
        "with_inactive": address_with(request, inactive=1, page=None, way=None),
        "today": address_with(request, date=None, page=None, way=None),
        "csv": f"{csv}?{filters}" if filters else csv,
    }


def _beside(ledgers: list[Ledger], ledger: Ledger | None) -> dict[str, Any]:
    latest = latest_matches(ledger.pk if ledger else None).exclude(status=Status.VOID)
    results = summaries(list(latest[:LATEST_RESULTS]), ledgers).values()
    return {
        "latest": [neutral_line(summary) for summary in results],
        "system": SYSTEM_NAMES[ledger.rules.system] if ledger else "",
        "categories": [] if ledger else _categories(ledgers),
    }


def _categories(ledgers: list[Ledger]) -> list[dict[str, Any]]:
    boards = Boards(ledgers)
    rankings = [boards.of(ledger.pk).ranked() for ledger in ledgers]
    leaders = [ranking[0] if len(ranking) else None for ranking in rankings]
    names = names_of(leader.player_id for leader in leaders if leader)
    return [
        {
            "category": ledger.category,
            "ranked": len(ranking),
            "leader": names[leader.player_id].name if leader else "",
        }
        for ledger, ranking, leader in zip(ledgers, rankings, leaders, strict=True)
    ]


def _leaders(rows: list[RankedRow]) -> str:
    leaders = " · ".join(f"{row.rank}. {row.name} {row.rating}" for row in rows[:3])
    return leaders or _("Ratings, results and the players on their way to a rank.")
