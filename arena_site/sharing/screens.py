"""What the TV and embeds share: their options, their page, and the notice that blanks them."""

from functools import cache
from hashlib import blake2b
from pathlib import Path
from typing import Any

from django.conf import settings
from django.contrib.staticfiles import finders
from django.core.exceptions import BadRequest
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _

from arena_site.sharing.targets import KINDS

ASSETS = ("arena/screen.css", "arena/screen.js")
THEMES = ("light", "dark")
ROUTES = {kind.route for kind in KINDS.values()}


@cache
def assets_version() -> str:
    """An open screen reloads itself when an upgrade changes this."""
    content = b"".join(Path(str(finders.find(name))).read_bytes() for name in ASSETS)
    return blake2b(content, digest_size=6).hexdigest()


def site_url(request: HttpRequest) -> str:
    return (settings.ARENA_PUBLIC_URL or request.build_absolute_uri("/")).rstrip("/")


def theme_param(request: HttpRequest) -> str:
    if (theme := request.GET.get("theme", "")) and theme not in THEMES:
        raise BadRequest(_("The theme is “light” or “dark”."))
    return theme


def number_param(request: HttpRequest, name: str, usual: int, least: int, most: int) -> int:
    text = request.GET.get(name) or str(usual)
    if not (text.isdecimal() and len(text) < 9 and least <= int(text) <= most):
        message = _("“%(name)s” is a whole number from %(least)d to %(most)d.")
        raise BadRequest(message % {"name": name, "least": least, "most": most})
    return int(text)


def route_of(request: HttpRequest) -> str:
    return request.resolver_match.view_name if request.resolver_match else ""


def screen(request: HttpRequest, template: str, status: int = 200, **context: Any) -> HttpResponse:
    context |= {"is_tv": route_of(request) == "tv", "assets": assets_version()}
    return render(request, f"sharing/{template}", context, status=status)


def notice(request: HttpRequest, message: str, status: int, **context: Any) -> HttpResponse:
    """An open screen shows this in place of what it had. It ignores any other error page."""
    return guarded(request, screen(request, "screen.html", status, message=message, **context))


def guarded(request: HttpRequest, response: HttpResponse) -> HttpResponse:
    """These addresses may hold a secret. Only embeds may be framed."""
    response["Referrer-Policy"] = "no-referrer"
    if route_of(request).startswith("embed-"):
        # What `xframe_options_exempt` and `csp_replace` set, for a refusal too.
        vars(response).update(xframe_options_exempt=True, _csp_replace={"frame-ancestors": None})
    return response
