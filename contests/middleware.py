"""Gives each request the site's settings, its time zone and the user who is acting."""

import logging
from collections.abc import Callable
from typing import NamedTuple
from zoneinfo import ZoneInfo

from django.db import Error, InterfaceError, OperationalError, connection
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.functional import SimpleLazyObject
from django.utils.translation import gettext as _

from contests.actor import acting_as

logger = logging.getLogger(__name__)


class SiteState(NamedTuple):
    token: str
    name: str
    time_zone: str
    logo_type: str


def read_site_state() -> SiteState:
    # The only query behind a cached page, so it goes round the ORM.
    with connection.cursor() as cursor:
        cursor.execute("SELECT token, name, time_zone, logo_type FROM contests_site")
        return SiteState(*cursor.fetchone())


def _reach_site_state() -> SiteState:
    """A request's first query also checks its pooled connection, which saves a round trip."""
    try:
        return read_site_state()
    except OperationalError:
        pool = getattr(connection, "pool", None)
        if pool is None or connection.connection is None or connection.in_atomic_block:
            raise
        # PostgreSQL has restarted, so the other idle connections are broken too.
        connection.close()
        pool.check()
        return read_site_state()


def site_state(request: HttpRequest) -> SiteState:
    if "arena.site" not in request.META:
        request.META["arena.site"] = _reach_site_state()
    state: SiteState = request.META["arena.site"]
    return state


def site_context(request: HttpRequest) -> dict[str, object]:
    return {"arena": SimpleLazyObject(lambda: site_state(request))}


def database_away(error: Exception) -> HttpResponse:
    logger.error("The database is unreachable: %s", error)
    message = _("The site cannot reach its database. Please try again in a moment.")
    return HttpResponse(
        message, status=503, content_type="text/plain; charset=utf-8", headers={"Retry-After": "5"}
    )


class SiteMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        if request.path == "/healthz":
            return self.get_response(request)
        # PostgreSQL cannot even be asked about text with a NUL in it.
        if "\x00" in request.path or "%00" in request.META.get("QUERY_STRING", ""):
            return HttpResponse(_("This address has a character that no page uses."), status=400)
        try:
            zone = ZoneInfo(site_state(request).time_zone)
        except Error as error:
            return database_away(error)
        with timezone.override(zone), acting_as(request.user):
            return self.get_response(request)

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        lost = isinstance(error, OperationalError | InterfaceError) and (
            connection.connection is None or not connection.is_usable()
        )
        return database_away(error) if lost else None
