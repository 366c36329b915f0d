"""Caches public pages under the site's version, so that none is ever served stale."""

import time
from collections.abc import Callable
from functools import wraps
from hashlib import blake2b
from typing import Any, NamedTuple, TypeVar, cast
from zoneinfo import ZoneInfo

from django.core.cache import cache
from django.db import connection
from django.http import HttpRequest, HttpResponse, HttpResponseNotAllowed, HttpResponseNotModified
from django.http.response import HttpResponseBase
from django.utils import timezone
from django.utils.translation import get_language

from contests.models.site import Visibility
from contests.transactions import reading

View = TypeVar("View", bound=Callable[..., HttpResponseBase])

# Addresses share a fixed number of slots, so no stream of query strings can grow the cache.
SLOTS = 1024
LARGEST_PAGE = 200_000
# Some pages speak of "now", as a forecast does, so none outlives the hour.
LIFETIME = 3600
HTMX_HEADERS = ("HX-Request", "HX-Target", "HX-History-Restore-Request")
_HTMX_KEYS = [f"HTTP_{name.upper().replace('-', '_')}" for name in HTMX_HEADERS]
_VARY = ", ".join(HTMX_HEADERS)


class SiteState(NamedTuple):
    version: str
    name: str
    time_zone: str
    logo_type: str
    visibility: str
    # Whether anybody can log in as a player.
    has_members: bool

    @property
    def members_only(self) -> bool:
        return self.visibility != Visibility.PUBLIC


# The only query behind a cached page, so it goes round the ORM.
_STATE = (
    "SELECT version, name, time_zone, logo_type, visibility,"
    " EXISTS (SELECT 1 FROM contests_user WHERE player_id IS NOT NULL AND is_active)"
    " FROM contests_site"
)


def read_site_state() -> SiteState:
    with connection.cursor() as cursor:
        cursor.execute(_STATE)
        return _state_from(*cursor.fetchone())


def _state_from(version: str, name: str, zone: str, *rest: Any) -> SiteState:
    # A season ends with no write, so the turn of a month makes a new version too.
    month = timezone.now().astimezone(ZoneInfo(zone)).month
    return SiteState(f"{version}{month:x}", name, zone, *rest)


def _reach_site_state() -> SiteState:
    """Straight to libpq, since Django's connecting and a cursor would cost more than the query."""
    pool = getattr(connection, "pool", None)
    if pool is None or connection.connection is not None:
        return read_site_state()
    with connection.wrap_database_errors:
        pool.open()
        borrowed = pool.getconn()
        try:
            found = borrowed.pgconn.exec_(_STATE.encode())
        finally:
            pool.putconn(borrowed)
    if not found.ntuples:
        # The connection was broken. Django's is checked before it is used.
        return read_site_state()
    row = [found.get_value(0, column).decode() for column in range(found.nfields)]
    row[-1] = row[-1] == "t"
    return _state_from(*row)


def site_state(request: HttpRequest) -> SiteState:
    if "arena.site" not in request.META:
        request.META["arena.site"] = _reach_site_state()
    state: SiteState = request.META["arena.site"]
    return state


def public_page(view: View) -> View:
    """For a read-only view that answers everyone alike: it must not look at the user.

    The view reads one moment of the database, and its answer is cached and given an ETag.
    On a members-only site, the middleware has turned visitors away before they get here.
    """

    @wraps(view)
    def cached_view(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        if request.method not in {"GET", "HEAD"}:
            return HttpResponseNotAllowed(["GET", "HEAD"])
        address = _address(request)
        slot, etag = f"page:{int(address, 16) % SLOTS}", _etag(request, address)
        if etag in request.META.get("HTTP_IF_NONE_MATCH", ""):
            return _labelled(HttpResponseNotModified(), etag)
        stored_etag, content, headers = cache.get(slot, (None, None, None))
        if stored_etag == etag:
            return _labelled(HttpResponse(content, headers=headers), etag)

        with reading():
            # Read again inside the snapshot: this version held for all that the view will see.
            site = request.META["arena.site"] = read_site_state()
            with timezone.override(site.time_zone):
                response = view(request, *args, **kwargs)
                if hasattr(response, "render"):
                    response.render()
        if response.status_code != 200:
            return response
        etag = _etag(request, address)
        if isinstance(response, HttpResponse) and len(response.content) <= LARGEST_PAGE:
            cache.set(slot, (etag, response.content, dict(response.headers)), LIFETIME)
        return _labelled(response, etag)

    return cast(View, cached_view)


def _address(request: HttpRequest) -> str:
    meta = request.META
    parts = [request.scheme, meta.get("HTTP_HOST"), request.path, meta.get("QUERY_STRING")]
    parts += [get_language(), *(meta.get(key) for key in _HTMX_KEYS)]
    return blake2b(ascii(parts).encode(), digest_size=16).hexdigest()


def _etag(request: HttpRequest, address: str) -> str:
    site = site_state(request)
    return f'"{site.version}{site.has_members:d}-{address}-{int(time.time() // LIFETIME)}"'


def _labelled(response: HttpResponseBase, etag: str) -> HttpResponseBase:
    response["ETag"], response["Cache-Control"], response["Vary"] = etag, "no-cache", _VARY
    return response
