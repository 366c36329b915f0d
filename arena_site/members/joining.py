"""The page behind an invitation, and behind the club's join link.

The secret is in the query, which Arena's logs and receipts leave out. Only a post uses it up,
so a chat app may fetch the page, whose title and description name nobody.
"""

import secrets
from typing import Any

from django import forms
from django.conf import settings
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.cache import never_cache

from arena_site.members.logins import log_in
from arena_site.server.middleware import client_address
from contests import names
from contests.models import Invitation, JoinRequest
from contests.models.invitations import LIFETIME
from contests.models.users import hashed
from contests.players import logins

# Holds a random value that tells this browser from any other that has the same link.
COOKIE = "joining"


def link(site_url: str, secret: str) -> str:
    return site_url.rstrip("/") + reverse("join", query={"code": secret})


class RequestForm(forms.Form):
    name = forms.CharField(
        label=gettext_lazy("Your name"),
        max_length=names.MAX_NAME_LENGTH,
        widget=forms.TextInput({"autocomplete": "name", "dir": "auto"}),
    )
    has_played = forms.BooleanField(
        label=gettext_lazy("I am already a player here"), required=False
    )

    def clean_name(self) -> str:
        name = names.clean_name(self.cleaned_data["name"])
        if not names.name_key(name):
            raise ValidationError(_("A name needs at least one visible character."))
        # Composing its accents can make a name longer.
        self.fields["name"].run_validators(name)
        return name


@never_cache
def join(request: HttpRequest) -> HttpResponse:
    browser = request.COOKIES.get(COOKIE) or secrets.token_hex(16)
    response = _answer(request, browser)
    if COOKIE not in response.cookies:
        response.set_cookie(
            COOKIE,
            browser,
            max_age=2 * LIFETIME,
            path=request.path,
            secure=settings.SESSION_COOKIE_SECURE,
            httponly=True,
            samesite="Lax",
        )
    # With no-referrer a browser would send no origin either, and fail the CSRF check.
    response["Referrer-Policy"], response["X-Robots-Tag"] = "strict-origin", "noindex, nofollow"
    return response


def _answer(request: HttpRequest, browser: str) -> HttpResponse:
    code = request.GET.get("code", "")
    invitation = Invitation.objects.filter(secret_hash=hashed(code)).first()
    if invitation and invitation.player_id:
        return _invitation_page(request, invitation, browser)
    asked = JoinRequest.objects.filter(browser_hash=hashed(browser)).last()
    if asked and not code:
        if asked.invitation:
            return _invitation_page(request, asked.invitation, browser)
        if _is_waiting(asked):
            return _page(request, "waiting", asked=asked)
        declined = _("Your request was declined.")
        return _refusal(request, declined if asked.answered_at else _("Your request has expired."))
    if invitation is None:
        reason = _("This is not a valid invitation. Part of the link may be missing.")
        return _refusal(request, reason, status=404)
    if asked and (
        _is_waiting(asked) or Invitation.objects.open().filter(pk=asked.invitation_id or 0)
    ):
        return redirect("join")
    if invitation.revoked_at:
        return _refusal(request, _("This join link has been revoked, or replaced by a newer one."))
    return _request_page(request, browser)


def _is_waiting(asked: JoinRequest) -> bool:
    return JoinRequest.objects.waiting().contains(asked)


def _invitation_page(request: HttpRequest, invitation: Invitation, browser: str) -> HttpResponse:
    try:
        if request.method != "POST":
            logins.check_open(invitation)
            return _page(request, "invitation", player=invitation.player)
        user = logins.accept(invitation, browser)
    except ValidationError as refusal:
        return _refusal(request, refusal.messages[0])
    log_in(request, user)
    response = redirect("me")
    response.delete_cookie(COOKIE, path=request.path, samesite="Lax")
    return response


def _request_page(request: HttpRequest, browser: str) -> HttpResponse:
    form = RequestForm(request.POST if request.method == "POST" else None, label_suffix="")
    if not form.is_valid():
        return _page(request, "request", form=form)
    address = salted_hmac("arena.join", client_address(request) or "", algorithm="sha256")
    try:
        logins.ask_to_join(**form.cleaned_data, browser=browser, address_hash=address.hexdigest())
    except ValidationError as refusal:
        form.add_error(None, refusal)
        return _page(request, "request", form=form, status=429)
    return redirect("join")


def _refusal(request: HttpRequest, reason: str, status: int = 410) -> HttpResponse:
    return _page(request, "refused", reason=reason, status=status)


def _page(request: HttpRequest, step: str, status: int = 200, **context: Any) -> HttpResponse:
    context |= {"step": step, "title": _("Join"), "description": _("Open this link to join.")}
    return render(request, "members/join.html", context, status=status)
