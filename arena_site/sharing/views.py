"""The TV, the embeds, the badge, and the page that gives their code to copy."""

import re
from collections.abc import Callable
from functools import wraps
from typing import Any
from unicodedata import east_asian_width

import segno
from django.core.exceptions import BadRequest
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.safestring import mark_safe
from django.utils.translation import gettext as _

from arena_site.pages.contests import public_contest, upcoming_contests
from arena_site.server.languages import named_in_address
from arena_site.sharing import slides
from arena_site.sharing.screens import (
    guarded,
    notice,
    number_param,
    screen,
    site_url,
    theme_param,
)
from arena_site.sharing.snippets import MOST_ROWS, USUAL_ROWS, address_of, snippets
from arena_site.sharing.targets import Target
from contests.core.page_cache import public_page, site_state
from contests.models import Category
from ratings.queries.careers import Career
from ratings.queries.honours import Period, season_address
from ratings.queries.lookups import ledger_at, player_at, read_ledgers
from ratings.queries.seasons import current_period, period_at

View = Callable[..., HttpResponse]
# XML has no way to write these.
NOT_IN_XML = re.compile("[\x00-\x1f\ufffe\uffff]")


def shared_view(view: View) -> View:
    cached = public_page(view)

    @wraps(view)
    def shared(request: HttpRequest, **kwargs: Any) -> HttpResponse:
        try:
            return guarded(request, cached(request, **kwargs))
        except (Http404, BadRequest) as error:
            return notice(request, str(error), 404 if isinstance(error, Http404) else 400)

    return shared


@shared_view
def tv(request: HttpRequest) -> HttpResponse:
    ledgers, slugs = read_ledgers(), dict.fromkeys(filter(None, request.GET.getlist("category")))
    if len(slugs) > slides.TV_CATEGORIES:
        raise BadRequest(_("A TV shows at most %d categories.") % slides.TV_CATEGORIES)
    theme, seconds = theme_param(request), number_param(request, "seconds", 12, 3, 600)
    shown = slides.tv_slides(ledgers, [ledger_at(slug, ledgers) for slug in slugs])
    reports = site_state(request).has_members
    address = site_url(request) + (reverse("report") if reports else reverse("home"))
    code = segno.make(address, error="m").svg_inline(omitsize=True, light="#fff", title=address)
    return screen(
        request,
        "tv.html",
        title=_("TV"),
        slides=shown,
        latest=next((slide.games[0] for slide in shown if slide.key == "results-1"), None),
        theme=theme,
        seconds=seconds,
        reports=reports,
        qr_code=mark_safe(code),
        address=address.partition("//")[2].rstrip("/"),
    )


def _rows_param(request: HttpRequest) -> int:
    return number_param(request, "rows", USUAL_ROWS, 1, MOST_ROWS)


def _season_param(request: HttpRequest, category: Category) -> Period:
    key, current = request.GET.get("season", ""), current_period(category)
    return current if current and not key else period_at(category, key)


def _embed(request: HttpRequest, shown: list[slides.Slide], page: str) -> HttpResponse:
    theme = theme_param(request)
    return screen(request, "embed.html", title=shown[0].title, slides=shown, page=page, theme=theme)


@shared_view
def embed_board(request: HttpRequest, slug: str | None = None) -> HttpResponse:
    ledgers = read_ledgers()
    ledger = ledger_at(slug, ledgers) if slug else None
    page = ledger.category.get_absolute_url() if ledger else reverse("home")
    return _embed(request, [slides.board_slide(ledgers, ledger, _rows_param(request))], page)


@shared_view
def embed_season(request: HttpRequest, slug: str) -> HttpResponse:
    ledger = ledger_at(slug, read_ledgers(category__slug=slug))
    period = _season_param(request, ledger.category)
    slide = slides.season_slide(ledger, period, _rows_param(request))
    return _embed(request, [slide], season_address(ledger.category, period))


@shared_view
def embed_contest(request: HttpRequest, slug: str) -> HttpResponse:
    contest = upcoming_contests().filter(slug=slug).first() or public_contest(slug)
    rows = _rows_param(request)
    return _embed(request, slides.contest_slides(contest, rows, rows), contest.get_absolute_url())


def _fitted(text: str, room: int) -> str:
    """SVG cannot shorten text itself. `room` is in small letters."""
    text, used = NOT_IN_XML.sub("", text), 0.0
    for index, letter in enumerate(text):
        wide = east_asian_width(letter) in "WF" or letter in "MWmw@"
        used += 1.8 if wide else 1.3 if letter.isupper() else 1
        if used > room:
            return f"{text[:index].rstrip()}…"
    return text


@shared_view
def badge(request: HttpRequest, slug: str) -> HttpResponse:
    player, ledgers = player_at(slug), read_ledgers()
    if chosen := request.GET.get("category"):
        ledgers = [ledger_at(chosen, ledgers)]
    positions = Career(player.pk, ledgers).positions
    position = max(positions, key=lambda each: each.standing.established, default=None)
    ledger = position.ledger if position else ledgers[0] if chosen else None
    where = [ledger.category.name] if ledger else []
    context = {
        "full_name": NOT_IN_XML.sub("", player.name),
        "name": _fitted(player.name, 21),
        "where": _fitted(" · ".join([*where, site_state(request).name]), 33),
        "position": position,
        "standing": position.standing if position else None,
        "light": theme_param(request) == "light",
    }
    return render(request, "sharing/badge.svg", context, "image/svg+xml; charset=utf-8")


@public_page
def share(request: HttpRequest, kind: str, slug: str | None = None) -> HttpResponse:
    target = Target.find(kind, slug=slug) if slug else Target.find(kind)
    if target is None or kind == "tv":
        raise Http404(_("There is nothing to share at this address."))
    options: dict[str, Any] = {"theme": theme_param(request), "lang": named_in_address(request)}
    context: dict[str, Any] = {"title": _("Share"), "target": target, "most_rows": MOST_ROWS}
    if kind == "badge":
        ledgers = read_ledgers()
        positions = Career(player_at(slug or "").pk, ledgers).positions
        context["categories"] = [each.ledger.category for each in positions if each.ledger]
        if chosen := request.GET.get("category"):
            options["category"] = ledger_at(chosen, ledgers).category.slug
    else:
        options["rows"] = _rows_param(request)
    if kind == "season" and request.GET.get("season") and isinstance(target.subject, Category):
        options["season"] = _season_param(request, target.subject).key
    context |= options | {
        "preview": address_of(target, options),
        "snippets": snippets(site_url(request), target, options),
    }
    return render(request, "sharing/share.html", context)
