"""Reads a page's query string and builds its links. A malformed value gets a 400."""

import re
from dataclasses import dataclass
from datetime import date

from django.core.exceptions import BadRequest, ValidationError
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest
from django.utils.encoding import escape_uri_path
from django.utils.http import urlencode
from django.utils.translation import gettext as _
from django_htmx.middleware import HtmxDetails

from contests.players.facts import read_fact
from ratings.queries.affiliations import Affiliation
from ratings.queries.lookups import LONGEST_SEARCH

PAGE_SIZE = 50


def fragment_param(request: HttpRequest) -> str | None:
    """The id of the element that htmx is filling, or None if the whole page is wanted."""
    htmx = HtmxDetails(request)
    return (htmx.target or "") if htmx and not htmx.history_restore_request else None


def date_param(request: HttpRequest) -> date | None:
    text = request.GET.get("date", "").strip()
    try:
        return date.fromisoformat(text) if text else None
    except ValueError:
        raise BadRequest(_("Give a real date as year, month and day: 2025-03-31.")) from None


def search_param(request: HttpRequest, parameter: str = "q") -> str:
    text = request.GET.get(parameter, "").strip()
    if len(text) > LONGEST_SEARCH:
        raise BadRequest(_("A search holds at most %d characters.") % LONGEST_SEARCH)
    return text


def inactive_param(request: HttpRequest) -> bool:
    return request.GET.get("inactive", "").lower() not in {"", "0", "false", "off"}


def affiliation_param(request: HttpRequest) -> Affiliation:
    return read_affiliation(request.GET.get("country", ""), request.GET.get("organisation", ""))


def read_affiliation(country: str, organisation: str) -> Affiliation:
    try:
        return Affiliation(read_fact("country", country), read_fact("organisation", organisation))
    except ValidationError as error:
        raise BadRequest(error.messages[0]) from None


@dataclass(frozen=True)
class Pager:
    """For `parts/pager.html`. Slice the list with `rows`."""

    number: int
    rows: slice
    label: str
    # A gap has no address, and a single page has no links.
    links: list[tuple[int | str, str]]
    previous: str
    next: str


def query_string(**values: object) -> str:
    """With its question mark, if there is any value. An empty one is left out."""
    kept = urlencode({name: str(value) for name, value in values.items() if value})
    return f"?{kept}" if kept else ""


def address_with(request: HttpRequest, **changes: object) -> str:
    """This page's address with some parameters changed. An empty one is left out."""
    return escape_uri_path(request.path) + query_string(**request.GET.dict() | changes)


class PastLastPage(Http404):
    def __init__(self, message: str, last_address: str) -> None:
        super().__init__(message)
        self.last_address = last_address


def last_page(count: int, size: int, *, asked: int) -> int:
    """Raises a 404 if the page asked for lies past it."""
    last = max(1, -(-count // size))
    if asked > last:
        message = _("There is no page %(asked)d here. The last is page %(last)d.")
        raise Http404(message % {"asked": asked, "last": last})
    return last


def paginate(
    request: HttpRequest,
    count: int,
    size: int = PAGE_SIZE,
    *,
    parameter: str = "page",
    anchor: str = "",
    label: str = "",
    first: int = 1,
) -> Pager:
    """Raises a 400 for what is no page number, and a 404 for a page past the last.

    `first` is the page to open when none is asked for.
    """
    text = request.GET.get(parameter) or str(first)
    if not re.fullmatch("[1-9][0-9]{0,29}", text):
        raise BadRequest(_("A page number is a whole number, from 1 up."))
    number, paginator = int(text), Paginator(range(count), size)

    def address(page: int) -> str:
        return address_with(request, **{parameter: None if page == first else page})

    try:
        last = last_page(count, size, asked=number)
    except Http404 as error:
        raise PastLastPage(str(error), address(paginator.num_pages)) from None

    def link(page: int | str) -> str:
        if not isinstance(page, int) or not 1 <= page <= last:
            return ""
        return f"{address(page)}#{anchor}" if anchor else address(page)

    near = paginator.get_elided_page_range(number, on_each_side=1, on_ends=1) if last > 1 else []
    return Pager(
        number=number,
        rows=slice((number - 1) * size, number * size),
        label=label or _("Pages"),
        links=[(page, link(page)) for page in near],
        previous=link(number - 1),
        next=link(number + 1),
    )
