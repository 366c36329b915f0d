"""Ways to a player's login: an invitation, and a request to be given one."""

from datetime import timedelta
from typing import Self

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from contests import names

LIFETIME = timedelta(days=14)


class InvitationQuerySet(models.QuerySet["Invitation"]):
    def open(self) -> Self:
        in_time = Q(expires_at=None) | Q(expires_at__gt=timezone.now())
        return self.filter(in_time, used_at=None, revoked_at=None)

    def revoke(self) -> int:
        self.exclude(browser_hash="").update(browser_hash="")
        return self.open().update(revoked_at=timezone.now())


class Invitation(models.Model):
    """Opens a player's login, once. Without a player it is the club's join link, which lasts."""

    # Never carried over by a merge. A receiver deletes it with its player.
    player = models.ForeignKey(
        "Player", models.DO_NOTHING, null=True, related_name="invitations", verbose_name=_("player")
    )
    # The secret is 192 random bits, so a quick hash is enough.
    secret_hash = models.CharField(max_length=64, unique=True)
    created_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+", verbose_name=_("by")
    )
    created_at = models.DateTimeField(_("made"), auto_now_add=True)
    expires_at = models.DateTimeField(_("expires"), null=True)
    revoked_at = models.DateTimeField(null=True)
    used_at = models.DateTimeField(null=True)
    # Which browser used it.
    browser_hash = models.CharField(max_length=64, blank=True)

    objects = InvitationQuerySet.as_manager()

    class Meta:
        verbose_name = _("invitation")
        default_permissions = ()
        permissions = [("add_invitation", "Can invite players, and answer requests to join")]
        ordering = ["-id"]

    def __str__(self) -> str:
        return gettext("Invitation %d") % self.pk

    @property
    def has_expired(self) -> bool:
        return self.expires_at is not None and self.expires_at <= timezone.now()


class JoinRequestQuerySet(models.QuerySet["JoinRequest"]):
    def recent(self) -> Self:
        return self.filter(created_at__gt=timezone.now() - LIFETIME)

    def waiting(self) -> Self:
        return self.recent().filter(answered_at=None)


class JoinRequest(models.Model):
    """Somebody with the club's join link asks to be a player. Only their browser can follow up."""

    # Emptied by the answer, so that no name lingers here.
    name = models.CharField(_("name"), max_length=names.MAX_NAME_LENGTH, blank=True)
    has_played = models.BooleanField(_("has played here"))
    browser_hash = models.CharField(max_length=64, db_index=True)
    address_hash = models.CharField(max_length=64)
    created_at = models.DateTimeField(_("asked"), auto_now_add=True)
    answered_at = models.DateTimeField(null=True)
    # What approving it made. Nobody is shown its secret.
    invitation = models.OneToOneField(Invitation, models.SET_NULL, null=True, related_name="+")

    objects = JoinRequestQuerySet.as_manager()

    class Meta:
        verbose_name = _("request to join")
        verbose_name_plural = _("requests to join")
        default_permissions = ()
        ordering = ["id"]

    def __str__(self) -> str:
        return gettext("Request %d") % self.pk
