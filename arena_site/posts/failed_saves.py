"""Answers an outage. A post is told what became of it, and keeps what was typed.

The page asks nothing of the database. It carries the post with the token that it came with, so
sending it again is a repeat like any other.
"""

import logging
from contextlib import suppress

from django.contrib import messages
from django.db import Error, connection
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.utils.translation import gettext as _

from arena_site.api.failures import PREFIX
from arena_site.posts.lapsed_logins import is_from_a_form, is_from_this_site
from arena_site.posts.repeats import FIRST_TOKEN, TOKEN, Changes, is_password, was_answered
from arena_site.server.outages import is_disk_full, outage_of

logger = logging.getLogger(__name__)

CHANGES = "arena.changes"


def answer_outage(request: HttpRequest, error: Exception) -> HttpResponse | None:
    """None if the error is no outage."""
    outage = outage_of(error)
    if outage is None:
        return None
    logger.error("%s (%s)", outage.reason, error)
    headers = {"Retry-After": "5", "Cache-Control": "no-store"}
    response = HttpResponse(status=outage.status, headers=headers)
    # The API has keys of its own for a retry.
    is_api = request.path.startswith(PREFIX)
    verdict, in_doubt = "", False
    if request.method == "POST" and not is_api:
        # The view may have announced its success before the commit failed. Reading discards that.
        list(messages.get_messages(request))
        in_doubt = _may_be_stored(request, error)
        verdict = _verdict(in_doubt)
    if "text/html" not in request.headers.get("Accept", "") or is_api:
        response["Content-Type"] = "text/plain; charset=utf-8"
        response.content = f"{verdict} {outage.reason}".strip()
        return response
    context = {
        "title": verdict or _("This page cannot be shown just now."),
        "outage": outage,
        "carried": _carried(request, in_doubt),
    }
    response.content = render_to_string("outage.html", context)
    return response


def _carried(request: HttpRequest, in_doubt: bool) -> list[tuple[str, list[str]]]:
    # Sent again from this page, a forged post would pass for one of ours.
    if not (is_from_a_form(request) and is_from_this_site(request)):
        return []
    # Without its file, it would not be known for a repeat.
    if in_doubt and request.FILES:
        return []
    fields = request.POST.copy()
    if in_doubt:
        fields.setlistdefault(FIRST_TOKEN, fields.getlist(TOKEN))
    return [(name, values) for name, values in fields.lists() if not is_password(name)]


def _verdict(in_doubt: bool) -> str:
    if in_doubt:
        return _("This may have been saved, so check before you enter it anew.")
    return _("Nothing was saved.")


def _may_be_stored(request: HttpRequest, error: Exception) -> bool:
    changes: Changes = request.META.get(CHANGES) or Changes()
    # Any other failure may have come after the commit, and lost only its answer.
    if changes.committed or (changes.begun and not is_disk_full(error)):
        return True
    # An earlier sending of it may have been stored.
    if FIRST_TOKEN in request.POST:
        return True
    with suppress(Error):
        # The first of two clicks may have got through.
        return connection.connection is not None and was_answered(request)
    return False
