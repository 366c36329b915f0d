"""The overall board, which is the home page, and each category's."""

import codecs
from collections.abc import Sequence
from datetime import date
from functools import cache
from typing import Any, NamedTuple

from django.contrib.humanize.templatetags.humanize import intcomma
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.html import format_html, strip_tags
from django.utils.http import content_disposition_header
from django.utils.safestring import SafeString
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from arena_site.pages.contests import listed_contests
from arena_site.pages.formatting import finish_mark, finish_text, player_address
from arena_site.pages.match_lines import neutral_line
from arena_site.pages.query_params import (
    address_with,
    affiliation_param,
    date_param,
    fragment_param,
    inactive_param,
    paginate,
    query_string,
    search_param,
)
from arena_site.templatetags.faces import affiliation, avatar, ranks
from arena_site.templatetags.figures import badge
from contests.core.page_cache import public_page
from contests.models import Category
from contests.models.contests import State
from contests.models.matches import Status
from ratings.engine.rules import SYSTEMS
from ratings.engine.tiers import shown
from ratings.ledger.points import END, end_of, moment
from ratings.queries.affiliations import choices
from ratings.queries.board_csv import write_csv
from ratings.queries.leaderboard import (
    MOVEMENT_DAYS,
    BoardRow,
    Leader,
    Leaderboard,
    category_leaders,
)
from ratings.queries.lookups import Ledger, ledger_at, read_ledgers
from ratings.queries.matches import latest_matches, summaries

ON_THE_WAY_PAGE_SIZE = 20
LATEST_RESULTS = 8
RUNNING_CONTESTS = 2
FOUND_ELSEWHERE = 10


class RankedRow(NamedTuple):
    rank: str
    movement: str
    slug: str
    url: str
    name: str
    inactive: bool
    tier: str
    rating: str
    deviation: str
    matches: str
    form: str
    avatar: str
    affiliation: str


def ranked_rows(
    rows: Sequence[BoardRow], category: Category | None, *, with_movement: bool
) -> list[RankedRow]:
    # Remembered for one page only, since they are in its language.
    square, tier_badge, arrow = cache(_square), cache(badge), cache(_arrow)
    return [
        RankedRow(
            rank=ranks(standing.rank, row.local_rank),
            movement=arrow(row.movement) if with_movement else "",
            slug=row.player.slug,
            url=player_address(row.player.slug, category),
            name=row.player.name,
            inactive=not standing.active,
            tier=tier_badge(standing.tier),
            rating=str(shown(standing.rating)),
            deviation=f"±{shown(standing.deviation)}" if standing.deviation else "",
            matches=str(standing.matches),
            form=SafeString("".join(square(f.outcome, f.place, f.sides) for f in row.finishes)),
            avatar=avatar(row.player),
            affiliation=affiliation(row.player),
        )
        for row in rows
        if (standing := row.standing).rating is not None
    ]


def _square(outcome: int, place: int, sides: int) -> str:
    letter, style = finish_mark(outcome, place, sides)
    title = finish_text(outcome, place, sides)
    return format_html('<b class="mark {}" title="{}">{}</b>', style, title, letter)


def _arrow(movement: int | None) -> str:
    if movement is None:
        return format_html('<span class="new">{}</span>', _("new"))
    if not movement:
        return ""
    places = abs(movement)
    if movement > 0:
        style, arrow, label = "up", "▲", ngettext("Up %d place", "Up %d places", places)
    else:
        style, arrow, label = "down", "▼", ngettext("Down %d place", "Down %d places", places)
    markup = '<span class="{}" role="img" aria-label="{}">{}{}</span>'
    return format_html(markup, style, label % places, arrow, places)


@public_page
def board(request: HttpRequest, slug: str | None = None) -> HttpResponse:
    ledgers, fragment = read_ledgers(), fragment_param(request)
    ledger = ledger_at(slug, ledgers) if slug else None
    day, inactive, search = date_param(request), inactive_param(request), search_param(request)
    context: dict[str, Any] = {"ledger": ledger, "ledgers": ledgers, "day": day}
    if fragment == "beside":
        return render(request, "pages/board_beside.html", context | _beside(ledgers, ledger, day))

    among = affiliation_param(request)
    leaderboard = Leaderboard(
        ledgers, ledger, day=day, inactive=inactive, search=search, among=among
    )
    context |= board_context(request, leaderboard, search)
    if ledger is None and day is None:
        context["running"] = listed_contests().filter(state=State.RUNNING)[:RUNNING_CONTESTS]
    if fragment == "board":
        response = render(request, "pages/board_update.html", context)
        response["HX-Replace-Url"] = address_with(request)
        return response
    title = ledger.category.name if ledger else _("Overall")
    context |= {"section": "boards", "title": title, "description": leaders_text(context["rows"])}
    context["affiliations"] = choices(among)
    return render(request, "pages/board.html", context | _beside(ledgers, ledger, day, leaderboard))


@public_page
def download(request: HttpRequest, slug: str | None = None) -> HttpResponse:
    ledgers, day = read_ledgers(), date_param(request)
    ledger = ledger_at(slug, ledgers) if slug else None
    inactive, among = inactive_param(request), affiliation_param(request)
    leaderboard = Leaderboard(ledgers, ledger, day=day, inactive=inactive, among=among)
    return csv_response(leaderboard, f"{slug or 'overall'}{f'-{day}' if day else ''}.csv")


def csv_response(leaderboard: Leaderboard, name: str) -> HttpResponse:
    # Without the byte order mark, Excel garbles every name that is not ASCII.
    response = HttpResponse(codecs.BOM_UTF8, content_type="text/csv; charset=utf-8")
    response["Content-Disposition"] = content_disposition_header(True, name) or ""
    local = leaderboard.local if leaderboard.among else None
    write_csv(response, leaderboard.board, leaderboard.ranked[:], local)
    return response


def board_context(request: HttpRequest, leaderboard: Leaderboard, search: str) -> dict[str, Any]:
    """For `pages/board_tables.html`."""
    ledger, day, inactive = leaderboard.ledger, leaderboard.day, leaderboard.inactive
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
    category, elsewhere = (
        ledger.category if ledger else None,
        leaderboard.found_elsewhere(FOUND_ELSEWHERE + 1),
    )
    return {
        "category": category,
        "inactive": inactive,
        "search": search,
        "among": leaderboard.among,
        "everyone": address_with(request, country=None, organisation=None, page=None, way=None),
        "updating": leaderboard.updating,
        "has_categories": bool(leaderboard.ledgers),
        "rows": ranked_rows(rows, category, with_movement=bool(len(leaderboard.earlier))),
        "ranked_count": len(ranked),
        "pager": pager,
        "on_the_way": [row for row in rows if not row.standing.established],
        "on_the_way_count": len(on_the_way),
        "way_pager": way_pager,
        "any_duels": any(sum(row.record) for row in rows if not row.standing.established),
        "left_out": leaderboard.count_left_out() if search or not len(ranked) else 0,
        "elsewhere": elsewhere[:FOUND_ELSEWHERE],
        "more_elsewhere": len(elsewhere) > FOUND_ELSEWHERE,
        "movement_days": MOVEMENT_DAYS,
        "here": address_with(request),
        "with_inactive": address_with(request, inactive=1, page=None, way=None),
        "today": address_with(request, date=None, page=None, way=None),
        "filters": query_string(
            q=search, date=day, inactive=int(inactive), **leaderboard.among.parameters
        ),
        "csv": csv + query_string(date=day, inactive=int(inactive), **leaderboard.among.parameters),
    }


def _beside(
    ledgers: list[Ledger], ledger: Ledger | None, day: date | None, read: Leaderboard | None = None
) -> dict[str, Any]:
    latest = latest_matches(ledger.pk if ledger else None).exclude(status=Status.VOID)
    point = end_of(day) if day else END
    if day:
        latest = latest.filter(played_at__lt=moment(point.at))
    results = summaries(list(latest[:LATEST_RESULTS]), ledgers).values()
    return {
        "latest": [neutral_line(summary) for summary in results],
        "system": _(SYSTEMS[ledger.rules.system].label) if ledger else "",
        "categories": [] if ledger else _categories(category_leaders(ledgers, point, read)),
        "same_day": query_string(date=day),
    }


def _categories(leaders: list[Leader]) -> list[dict[str, str]]:
    """Worded here, since a template is slow to translate for each of hundreds."""
    led_by, nobody, ranked = _("Led by %s"), _("Nobody has a rank yet"), _("%s ranked")
    return [
        {
            "slug": each.category.slug,
            "name": each.category.name,
            "leader": led_by % each.name if each.name else nobody,
            "ranked": ranked % intcomma(each.ranked) if each.ranked else "",
        }
        for each in leaders
    ]


def leaders_text(rows: list[RankedRow]) -> str:
    leaders = " · ".join(f"{strip_tags(row.rank)}. {row.name} {row.rating}" for row in rows[:3])
    return leaders or _("Ratings, results and the players on their way to a rank.")
