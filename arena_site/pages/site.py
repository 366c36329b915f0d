"""What every page shares: the logo, the poll for changes and the pages for errors."""

import sys

from django.core.exceptions import BadRequest
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBadRequest
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe
from django.views.defaults import page_not_found, server_error

from arena_site.pages.query_params import PastLastPage, fragment_param
from arena_site.posts.failed_saves import answer_outage
from contests.core.page_cache import public_page, site_state
from contests.models import Site


@public_page
def logo(request: HttpRequest) -> HttpResponse:
    content_type, content = Site.objects.values_list("logo_type", "logo").get()
    if not content_type:
        raise Http404(_("This site has no logo."))
    return HttpResponse(bytes(content), content_type=content_type)


@require_safe
@never_cache
def changes(request: HttpRequest) -> HttpResponse:
    """Polled by open pages. It costs one query and has no body."""
    stale = request.GET.get("since") != site_state(request).version
    return HttpResponse(status=204, headers={"HX-Trigger": "stale"} if stale else {})


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    """Django's own 400 page never gives the reason. Ours are written for visitors to read."""
    # Django calls the request bad if the database will not save its session.
    if outage := answer_outage(request, exception):
        return outage
    if isinstance(exception, BadRequest):
        return render(request, "400.html", {"reason": str(exception)}, status=400)
    # A suspicious request, such as one for an unknown host, is not looked at again.
    return HttpResponseBadRequest(render_to_string("400.html"))


def failure(request: HttpRequest) -> HttpResponse:
    """An outage may strike outside any view, as when an upload fills the temporary folder."""
    error = sys.exception()
    outage = answer_outage(request, error) if isinstance(error, Exception) else None
    return outage or server_error(request)


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    """An open list that refreshes itself after it has shrunk moves to its last page."""
    if isinstance(exception, PastLastPage) and fragment_param(request) is not None:
        return redirect(exception.last_address)
    return page_not_found(request, exception)
