"""What every page leans on: the logo, and word that something has changed."""

from django.http import Http404, HttpRequest, HttpResponse
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from contests.middleware import site_state
from contests.models import Site
from contests.page_cache import public_page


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
    stale = request.GET.get("since") != site_state(request).token
    return HttpResponse(status=204, headers={"HX-Trigger": "stale"} if stale else {})
