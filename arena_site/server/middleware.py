"""Gives each request the site's settings, time zone and acting user, keeps visitors out of a
members-only site, and answers each post once."""

from collections.abc import Callable
from typing import Any
from zoneinfo import ZoneInfo

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.validators import validate_ipv46_address
from django.db import Error, connection
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.functional import SimpleLazyObject
from django.utils.translation import gettext as _

from arena_site.members.visibility import OPEN_TO_VISITORS, is_shut_out, mark_private, turn_away
from arena_site.posts.failed_saves import CHANGES, answer_outage
from arena_site.posts.lapsed_logins import keep_if_logged_out
from arena_site.posts.repeats import Changes, answer_once
from contests.core.actor import acting_as
from contests.core.page_cache import SiteState, site_state
from contests.players import logins

SHUT_OUT = "arena.shut_out"
HAS_SESSION = "arena_has_session"


def site_context(request: HttpRequest) -> dict[str, object]:
    def as_shown() -> SiteState:
        site = site_state(request)
        return site._replace(logo_type="") if request.META.get(SHUT_OUT) else site

    return {"arena": SimpleLazyObject(as_shown), "shut_out": request.META.get(SHUT_OUT)}


def tell_scripts_of_session(request: HttpRequest, response: HttpResponse) -> None:
    """Scripts cannot see the session's cookie, and only its holder has marks to ask for."""
    has_session = settings.SESSION_COOKIE_NAME in request.COOKIES
    if has_session and HAS_SESSION not in request.COOKIES:
        response.set_cookie(HAS_SESSION, "1", secure=request.is_secure(), samesite="Lax")
    elif HAS_SESSION in request.COOKIES and not has_session:
        response.delete_cookie(HAS_SESSION)


class SiteMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        if request.path == "/healthz":
            return self.get_response(request)
        # PostgreSQL cannot even be asked about text with a NUL in it.
        if "\x00" in request.path or "%00" in request.META.get("QUERY_STRING", ""):
            message = _("This address has a character that no page uses.")
            return HttpResponse(message, status=400, content_type="text/plain; charset=utf-8")
        try:
            site = site_state(request)
            shut_out = request.META[SHUT_OUT] = is_shut_out(request)
        except Error as error:
            return _answer_or_raise(request, error)
        with timezone.override(ZoneInfo(site.time_zone)), acting_as(request.user):
            response = self._respond(request)
        if shut_out and response.status_code == 404 and not request.resolver_match:
            response = turn_away(request)
        if site.members_only:
            mark_private(response)
        tell_scripts_of_session(request, response)
        return response

    def process_view(
        self, request: HttpRequest, view: Callable[..., HttpResponse], args: Any, kwargs: Any
    ) -> HttpResponse | None:
        # Here, after the CSRF check, since an admin's post that finds its login gone is kept.
        name = request.resolver_match.view_name if request.resolver_match else ""
        if request.META.get(SHUT_OUT) and name not in OPEN_TO_VISITORS:
            return keep_if_logged_out(request, turn_away(request))
        # The API is exempt from the CSRF check, and has keys of its own.
        if request.method != "POST" or getattr(view, "csrf_exempt", False):
            return None
        try:
            sender = request.user.pk
            answer = answer_once(request, lambda: view(request, *args, **kwargs))
            if sender and request.user.pk != sender:
                # Logging out, or in as somebody else, has thrown the sender's session away.
                logins.end(logins.one_device_logins().filter(pk=sender))
        except Exception as error:
            return _answer_or_raise(request, error)
        return keep_if_logged_out(request, answer)

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        return answer_outage(request, error)

    def _respond(self, request: HttpRequest) -> HttpResponse:
        if request.method != "POST":
            return self.get_response(request)
        changes = request.META[CHANGES] = Changes()
        with connection.execute_wrapper(changes):
            return self.get_response(request)


def _answer_or_raise(request: HttpRequest, error: Exception) -> HttpResponse:
    if response := answer_outage(request, error):
        return response
    raise error


def client_address(request: HttpRequest) -> str | None:
    """Who is logging in. Each proxy adds one forwarded address: any before those may be made up."""
    forwarded = request.headers.get("X-Forwarded-For", "").split(",")
    is_forwarded = 0 < settings.ARENA_PROXIES <= len(forwarded)
    address = forwarded[-settings.ARENA_PROXIES].strip() if is_forwarded else ""
    address = address or request.META.get("REMOTE_ADDR", "")
    try:
        validate_ipv46_address(address)
    except ValidationError:
        return None
    return str(address)
