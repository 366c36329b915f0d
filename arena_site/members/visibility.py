"""Closes a members-only site. Every address is shut to visitors unless it is named here,
or they hold a link to it."""

from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.urls import is_valid_path, reverse
from django.utils.cache import patch_cache_control
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from arena_site.members.access import ask_to_log_in
from arena_site.sharing.links import KEY, key_opens, pass_opens
from arena_site.sharing.screens import ROUTES, notice, route_of
from contests.core.page_cache import site_state
from contests.models import Token

OPEN_TO_VISITORS = {"login", "logout", "join", "admin:login", "resume", "healthz", "robots"}


def is_shut_out(request: HttpRequest) -> bool:
    """On a public site this costs no query, and does not look at the session."""
    if not site_state(request).members_only:
        return False
    # The link alone decides, so revoking it also blanks a TV on which somebody is logged in.
    if (
        KEY in request.GET
        and (match := is_valid_path(request.path_info))
        and match.view_name in ROUTES
    ):
        return not key_opens(request)
    if request.user.is_authenticated or pass_opens(request):
        return False
    scheme, _space, secret = request.headers.get("Authorization", "").partition(" ")
    return not (scheme.lower() == "bearer" and Token.with_secret(secret))


def turn_away(request: HttpRequest) -> HttpResponse:
    """The same answer whether or not there is anything at the address."""
    if request.path.startswith(reverse("api:api-root")):
        detail = _("This site is for members only. Send an API token.")
        return JsonResponse({"detail": detail}, status=401, headers={"WWW-Authenticate": "Bearer"})
    if request.path.startswith(reverse("admin:index")):
        return redirect_to_login(request.get_full_path(), "admin:login")
    if route_of(request) in ROUTES:
        # Not a redirect: the login page cannot be framed, and its address would carry the link.
        if KEY in request.GET:
            return notice(request, _("This link does not work. Ask an admin for a new one."), 403)
        return notice(request, _("This site is for members only."), 403, log_in=True)
    return ask_to_log_in(request)


def mark_private(response: HttpResponse) -> None:
    patch_cache_control(response, private=True, no_cache=True)
    response["X-Robots-Tag"] = "noindex, nofollow"


@require_safe
@never_cache
def robots(request: HttpRequest) -> HttpResponse:
    closed = "/" if site_state(request).members_only else reverse("join")
    return HttpResponse(f"User-agent: *\nDisallow: {closed}\n", content_type="text/plain")
