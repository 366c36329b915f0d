"""Answers an outage. A post is told what became of it, and keeps what was typed.

The page asks nothing of the database. It carries the post with the token that it came with, so
sending it again is a repeat like any other, and a forged post gains nothing by passing through.
"""

import logging
from contextlib import suppress

from django.db import Error, connection
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.utils.translation import gettext as _

from arena_site.api.failures import PREFIX
from arena_site.posts.lapsed_logins import is_from_a_form
from arena_site.posts.repeats import Changes, is_password, was_answered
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
    verdict = _verdict(request, error) if request.method == "POST" and not is_api else ""
    if "text/html" not in request.headers.get("Accept", "") or is_api:
        response["Content-Type"] = "text/plain; charset=utf-8"
        response.content = f"{verdict} {outage.reason}".strip()
        return response
    fields = request.POST.lists() if is_from_a_form(request) else ()
    context = {
        "title": verdict or _("This page cannot be shown just now."),
        "outage": outage,
        "carried": [(name, values) for name, values in fields if not is_password(name)],
    }
    response.content = render_to_string("outage.html", context)
    return response


def _verdict(request: HttpRequest, error: Exception) -> str:
    if _may_be_stored(request, error):
        return _("This may have been saved, so check before you enter it anew.")
    return _("Nothing was saved.")


def _may_be_stored(request: HttpRequest, error: Exception) -> bool:
    changes: Changes = request.META.get(CHANGES) or Changes()
    # Any other failure may have come after the commit, and lost only its answer.
    if changes.committed or (changes.begun and not is_disk_full(error)):
        return True
    with suppress(Error):
        # The first of two clicks may have got through.
        return connection.connection is not None and was_answered(request)
    return False
