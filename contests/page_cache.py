"""Caches public pages under the site's token, so that none is ever served stale."""

import time
from collections.abc import Callable
from functools import wraps
from hashlib import blake2b
from typing import Any, TypeVar, cast

from django.core.cache import cache
from django.http import HttpRequest, HttpResponse, HttpResponseNotAllowed, HttpResponseNotModified
from django.http.response import HttpResponseBase
from django.utils import timezone

from contests.middleware import read_site_state, site_state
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


def public_page(view: View) -> View:
    """For a read-only view that answers everyone alike: it must not look at the user.

    The view reads one moment of the database, and its answer is cached and given an ETag.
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
            # Read again inside the snapshot: this token held for all that the view will see.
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
    parts += [meta.get(key) for key in _HTMX_KEYS]
    return blake2b(ascii(parts).encode(), digest_size=16).hexdigest()


def _etag(request: HttpRequest, address: str) -> str:
    return f'"{site_state(request).token}-{address}-{int(time.time() // LIFETIME)}"'


def _labelled(response: HttpResponseBase, etag: str) -> HttpResponseBase:
    response["ETag"], response["Cache-Control"], response["Vary"] = etag, "no-cache", _VARY
    return response
