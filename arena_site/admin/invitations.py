"""Invitations, the club's join link, and the requests that come through it."""

from functools import cached_property
from typing import Any, TypeVar
from urllib.parse import urlsplit

import segno
from django import forms
from django.conf import settings
from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied, ValidationError
from django.db.models import Model, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.safestring import SafeString, mark_safe
from django.utils.text import capfirst
from django.utils.translation import gettext, ngettext
from django.utils.translation import gettext_lazy as _

from arena_site.admin.base import WritingAdmin, admin_page
from arena_site.admin.fields import PlayerField, Typed
from arena_site.members.joining import link
from arena_site.posts.versions import Shown, check_seen
from contests import names
from contests.models import Invitation, JoinRequest, Player, User
from contests.players import logins
from contests.players.resolver import find_or_create_players
from contests.transactions import writing

M = TypeVar("M", bound=Model)
MOST_ON_A_SHEET = 200


class InvitersAdmin(WritingAdmin[M]):
    """One permission covers it all. Rows are never edited or deleted by hand."""

    def changelist_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        return super().changelist_view(request, {"title": capfirst(self.opts.verbose_name_plural)})

    def has_view_permission(self, request: HttpRequest, obj: M | None = None) -> bool:
        return request.user.has_perm("contests.add_invitation")

    def has_change_permission(self, request: HttpRequest, obj: M | None = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: M | None = None) -> bool:
        return False


class Slip:
    """One invitation on the sheet. Its code is drawn with the page, after the write has ended."""

    def __init__(self, site_url: str, invitation: Invitation, secret: str) -> None:
        self.invitation, self.link = invitation, link(site_url, secret)

    @cached_property
    def qr_code(self) -> SafeString:
        code = segno.make(self.link, error="m")
        return mark_safe(code.svg_inline(omitsize=True, light="#fff", title=gettext("QR code")))


def _state(invitation: Invitation) -> str:
    if invitation.used_at:
        return gettext("Used")
    if invitation.revoked_at:
        return gettext("Revoked")
    return gettext("Expired") if invitation.has_expired else gettext("Open")


def _standings(players: list[Player]) -> dict[str, Shown]:
    """What a new invitation would end for each player."""
    theirs = User.objects.filter(player__in=players)
    latest = {i.player_id: i for i in Invitation.objects.filter(player__in=players).order_by("pk")}
    invited = Invitation.objects.open().filter(player__in=players)
    texts = dict.fromkeys(invited.values_list("player", flat=True), gettext("invited"))
    for users, text in [
        (theirs.filter(is_active=True), gettext("has a login")),
        (theirs.filter(is_active=False).exclude(logins.ENDED), gettext("login switched off")),
        (theirs.filter(logins.HAS_RIGHTS), gettext("staff login")),
    ]:
        texts |= dict.fromkeys(users.values_list("player", flat=True), text)
    return {
        str(player.pk): Shown(player, text, [text, str(latest.get(player.pk))])
        for player in players
        for text in [texts.get(player.pk, gettext("no login"))]
    }


def _join_link() -> dict[str, Shown]:
    current = Invitation.objects.open().filter(player=None).first()
    return {"link": Shown(gettext("The join link"), current or "")}


def _uninvited() -> QuerySet[Player]:
    return logins.players_without_login().exclude(invitations__in=Invitation.objects.open())


@admin.register(Invitation)
class InvitationAdmin(InvitersAdmin[Invitation]):
    list_display = ["invited", "state", "created_at", "created_by"]
    list_display_links = None
    list_select_related = ["player", "created_by"]
    fields = ["player", "created_by", "created_at", "expires_at"]
    search_fields = ["player__name"]
    actions = ["revoke"]

    def describe(self, rows: Any) -> list[str]:
        return [_state(row) for row in rows]

    @admin.display(description=_("for"))
    def invited(self, invitation: Invitation) -> str:
        return str(invitation.player or gettext("The club's join link"))

    @admin.display(description=_("state"))
    def state(self, invitation: Invitation) -> str:
        return _state(invitation)

    @admin.action(description=_("Revoke the selected invitations"), permissions=["add"])
    def revoke(self, request: HttpRequest, invitations: Any) -> None:
        count = invitations.revoke()
        message = ngettext("%d invitation is revoked.", "%d invitations are revoked.", count)
        self.message_user(request, message % count)

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        if not self.has_add_permission(request):
            raise PermissionDenied
        if request.method == "POST":
            try:
                with writing():
                    return self._sheet(request, _make_invitations(request))
            except ValidationError as refusal:
                self.message_user(request, " ".join(refusal.messages), messages.ERROR)
        return self._choice_of_players(request)

    def _choice_of_players(self, request: HttpRequest) -> HttpResponse:
        query, slug = request.GET.get("q", ""), request.GET.get("player")
        found = Player.objects.filter(search_key__contains=names.search_key(query))
        found = found.filter(slug=slug) if slug else found
        players = list(found.order_by("search_key", "pk")[:MOST_ON_A_SHEET])
        standings, join_link = _standings(players), _join_link()
        check_seen(request, standings | join_link)
        return admin_page(
            self,
            request,
            "invitation/choose.html",
            title=gettext("Invite players"),
            query=query,
            only_one=bool(slug),
            ticked=request.POST.getlist("invite"),
            standings=standings,
            has_more=len(players) == MOST_ON_A_SHEET,
            uninvited=_uninvited()[:MOST_ON_A_SHEET].count(),
            has_join_link=bool(join_link["link"].text),
        )

    def _sheet(self, request: HttpRequest, made: list[tuple[Invitation, str]]) -> HttpResponse:
        site_url = settings.ARENA_PUBLIC_URL or request.build_absolute_uri("/")
        # In this reply alone: only hashes are stored.
        response = admin_page(
            self,
            request,
            "invitation/sheet.html",
            title=gettext("Invitations") if made[0][0].player else gettext("The club's join link"),
            slips=[Slip(site_url, *one) for one in made],
            is_local=urlsplit(site_url).hostname in {"localhost", "127.0.0.1", "::1"},
        )
        response["Content-Location"] = reverse("admin:contests_invitation_changelist")
        return response


def _make_invitations(request: HttpRequest) -> list[tuple[Invitation, str]]:
    if "join_link" in request.POST:
        if stale := check_seen(request, _join_link(), in_part=True):
            raise stale
        return [logins.new_join_link()]
    players = list(_uninvited()[:MOST_ON_A_SHEET]) if "everyone" in request.POST else []
    players = players or _chosen_players(request)
    if not players:
        raise ValidationError(gettext("Choose whom to invite."))
    return [logins.invite(player) for player in players]


def _chosen_players(request: HttpRequest) -> list[Player]:
    ticked = [pk for pk in request.POST.getlist("invite") if pk.isdecimal() and len(pk) < 19]
    typed = list(filter(names.name_key, request.POST.get("names", "").splitlines()))
    if len(ticked) + len(typed) > MOST_ON_A_SHEET:
        raise ValidationError(gettext("Invite at most %d players at a time.") % MOST_ON_A_SHEET)
    if typed and not request.user.has_perm("contests.add_player"):
        raise PermissionDenied
    players = list(Player.objects.filter(pk__in=ticked).order_by("search_key", "pk"))
    if stale := check_seen(request, _standings(players), in_part=True):
        raise stale
    for player in find_or_create_players([(name, "") for name in typed], typed=True):
        if player in players:
            continue
        # A name that is typed again must not log its bearer out.
        if not _uninvited().contains(player):
            message = gettext("%s has a login or an invitation. Tick them to replace it.")
            raise ValidationError(message % player)
        players.append(player)
    return players


class ApprovalForm(forms.Form):
    replace = forms.BooleanField(label=_("End it, and let this person in"), required=False)

    def __init__(self, *args: Any, may_add: bool, **options: Any) -> None:
        super().__init__(*args, **options)
        self.fields["player"] = PlayerField(label=gettext("Player"), may_add=may_add)
        self.would_replace = False

    def clean(self) -> None:
        player = self.cleaned_data.get("player")
        if player and player.pk:
            logins.check_may_be_invited(player)
            # Anybody with the join link can type a member's name.
            self.would_replace = (
                User.objects.filter(player=player, is_active=True).exists()
                or Invitation.objects.open().filter(player=player).exists()
            )
            if self.would_replace and not self.cleaned_data["replace"]:
                message = gettext("%s has a login or an invitation. Make sure that this is them.")
                raise ValidationError(message % player)


@admin.register(JoinRequest)
class JoinRequestAdmin(InvitersAdmin[JoinRequest]):
    list_display = ["__str__", "name", "created_at"]
    list_display_links = ["__str__", "name"]
    actions = ["decline"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[JoinRequest]:
        return JoinRequest.objects.waiting()

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    @admin.action(description=_("Decline the selected requests"), permissions=["view"])
    def decline(self, request: HttpRequest, requests: QuerySet[JoinRequest]) -> None:
        for asked in requests:
            logins.answer(asked, None)
        self.message_user(request, gettext("Declined."))

    def change_view(
        self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any
    ) -> HttpResponse:
        if not self.has_view_permission(request):
            raise PermissionDenied
        back = redirect("admin:contests_joinrequest_changelist")
        asked = self.get_object(request, object_id)
        if asked is None:
            gone = gettext("This request has been answered, or has expired.")
            self.message_user(request, gone, messages.WARNING)
            return back
        if "decline" in request.POST:
            self.decline(request, self.get_queryset(request).filter(pk=asked.pk))
            return back
        namesake = Player.objects.filter(name_key=names.name_key(asked.name)).exists()
        is_new = not (asked.has_played or namesake)
        form = ApprovalForm(
            request.POST if request.method == "POST" else None,
            may_add=request.user.has_perm("contests.add_player"),
            initial={"player": Typed(asked.name, f"new:{asked.name}" if is_new else "")},
        )
        if form.is_valid():
            logins.answer(asked, form.cleaned_data["player"])
            done = gettext("%s can now log in, from the browser in which they asked.")
            self.message_user(request, done % form.cleaned_data["player"], messages.SUCCESS)
            return back
        context = {"title": str(asked), "asked": asked, "namesake": namesake, "form": form}
        return admin_page(self, request, "invitation/request.html", **context)
