"""What a request asks for. Anything malformed gets a 400 that says what would do."""

from datetime import date

from django.core.exceptions import BadRequest
from django.http import HttpRequest
from django.utils.translation import gettext as _
from django_htmx.middleware import HtmxDetails

from ratings.public.search import LONGEST_SEARCH


def asked_fragment(request: HttpRequest) -> str | None:
    """The id of the element that htmx is filling, or None if the whole page is wanted."""
    htmx = HtmxDetails(request)
    return (htmx.target or "") if htmx and not htmx.history_restore_request else None


def asked_day(request: HttpRequest) -> date | None:
    text = request.GET.get("date", "").strip()
    try:
        return date.fromisoformat(text) if text else None
    except ValueError:
        raise BadRequest(_("Give a real date as year, month and day: 2025-03-31.")) from None


def asked_search(request: HttpRequest, parameter: str = "q") -> str:
    text = request.GET.get(parameter, "").strip()
    if len(text) > LONGEST_SEARCH:
        raise BadRequest(_("A search holds at most %d characters.") % LONGEST_SEARCH)
    return text


def asked_inactive(request: HttpRequest) -> bool:
    return request.GET.get("inactive", "").lower() not in {"", "0", "false", "off"}
