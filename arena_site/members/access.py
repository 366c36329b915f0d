"""Who may open a player's own pages."""

from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from functools import wraps
from typing import Any, Concatenate

from django.contrib.auth.views import redirect_to_login
from django.db import OperationalError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django_htmx.http import HttpResponseClientRedirect

from contests.models import Player, User

LONG_LOGIN = timedelta(days=365)
RENEWED = "renewed"


def keep_logged_in(request: HttpRequest) -> None:
    """For a year from now. Each day's first visit renews it, and shows that it is not lost."""
    now = timezone.now()
    if request.session.get(RENEWED) != str(now.date()):
        User.objects.filter(pk=request.user.pk or 0).update(last_login=now)
        request.session[RENEWED] = str(now.date())
        request.session.set_expiry(int(LONG_LOGIN.total_seconds()))


def player_of(request: HttpRequest) -> Player | None:
    """The player who is logged in. A barred one is too, but can neither report nor confirm."""
    user = request.user
    return Player.objects.filter(user=user).first() if isinstance(user, User) else None


def ask_to_log_in(request: HttpRequest) -> HttpResponse:
    if "HX-Request" in request.headers:
        # Or htmx would put the login page where the fragment was to go.
        return HttpResponseClientRedirect(redirect_to_login("/", "login").url, status=403)
    # An address that was posted to may have no page to come back to.
    return redirect_to_login("/" if request.method == "POST" else request.get_full_path(), "login")


def member_required(
    view: Callable[Concatenate[HttpRequest, Player, ...], HttpResponse],
) -> Callable[..., HttpResponse]:
    """Calls `view(request, player, ...)` for a logged-in player, and lets nobody cache it."""

    @never_cache
    @wraps(view)
    def members_view(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        if player := player_of(request):
            if request.method == "GET" and RENEWED in getattr(request, "session", ()):
                # A full disk must not close the page. The next visit renews the login.
                with suppress(OperationalError):
                    keep_logged_in(request)
            return view(request, player, *args, **kwargs)
        if request.user.is_authenticated:
            return render(request, "members/no_player.html", status=403)
        return ask_to_log_in(request)

    return members_view
