"""Page numbers, and addresses that differ from the current one by a parameter or two."""

import re
from dataclasses import dataclass

from django.core.exceptions import BadRequest
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest
from django.utils.encoding import escape_uri_path
from django.utils.http import urlencode
from django.utils.translation import gettext as _

PAGE_SIZE = 50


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


def address_with(request: HttpRequest, **changes: object) -> str:
    """This page's address with some parameters changed. An empty one is left out."""
    query = {**request.GET.dict(), **changes}
    kept = urlencode({name: str(value) for name, value in query.items() if value})
    return escape_uri_path(request.path) + (f"?{kept}" if kept else "")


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
    last = last_page(count, size, asked=number)

    def link(page: int | str) -> str:
        if not isinstance(page, int) or not 1 <= page <= last:
            return ""
        address = address_with(request, **{parameter: None if page == first else page})
        return f"{address}#{anchor}" if anchor else address

    near = paginator.get_elided_page_range(number, on_each_side=1, on_ends=1) if last > 1 else []
    return Pager(
        number=number,
        rows=slice((number - 1) * size, number * size),
        label=label or _("Pages"),
        links=[(page, link(page)) for page in near],
        previous=link(number - 1),
        next=link(number + 1),
    )
