"""Logins, their API tokens, and the keys that tell a retry from a new write."""

import hashlib
import secrets
from datetime import timedelta
from math import ceil

from django.conf import settings
from django.contrib.auth.models import AbstractUser
from django.db import models
from django.db.models import Case, F, Q, When
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from contests.core.clock import lately

MINUTE = timedelta(minutes=1)
LONGEST_ABSENCE = timedelta(days=30)


class User(AbstractUser):
    """A login. Most players never have one."""

    player = models.OneToOneField(
        "Player",
        models.SET_NULL,
        null=True,
        blank=True,
        related_name="user",
        verbose_name=_("player"),
    )
    # Its sessions and its password, if any, are those of whoever used an invitation.
    invited = models.BooleanField(default=False, db_default=False, editable=False)

    @property
    def is_reachable(self) -> bool:
        """Whether somebody can get into it. A lost phone or cookie shows only as absence."""
        seen = self.last_login is not None and self.last_login > timezone.now() - LONGEST_ABSENCE
        return self.is_active and (self.has_usable_password() or seen)


def hashed(text: str) -> str:
    return hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()


class Token(models.Model):
    """Lets a program read and write as its user. Only a hash of the secret is kept."""

    name = models.CharField(
        _("name"), max_length=100, help_text=_("What will use it, such as “Game server”.")
    )
    user = models.ForeignKey(
        settings.AUTH_USER_MODEL,
        models.CASCADE,
        related_name="tokens",
        verbose_name=_("user"),
        help_text=_("The token may do what this user may do, and its changes bear their name."),
    )
    # The secret is 256 random bits, so a quick hash is enough.
    secret_hash = models.CharField(max_length=64, unique=True, editable=False)
    created_at = models.DateTimeField(_("made"), auto_now_add=True)
    revoked_at = models.DateTimeField(_("revoked"), null=True, editable=False)
    minute_began_at = models.DateTimeField(_("last used"), null=True, editable=False)
    writes_this_minute = models.PositiveIntegerField(default=0, editable=False)

    class Meta:
        verbose_name = _("API token")
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.name

    def issue(self) -> str:
        """Save the token with a new secret, and return that: it cannot be read again."""
        secret = f"arena_{secrets.token_urlsafe(32)}"
        self.secret_hash = hashed(secret)
        self.save()
        return secret

    @classmethod
    def with_secret(cls, secret: str) -> "Token | None":
        valid = cls.objects.filter(revoked_at=None, user__is_active=True)
        return valid.select_related("user").filter(secret_hash=hashed(secret)).first()

    def count_write(self) -> int:
        """Count one write and return 0 or, if none is left this minute, the seconds to wait."""
        now = timezone.now()
        this = Token.objects.filter(pk=self.pk)
        ended = Q(minute_began_at=None) | ~lately("minute_began_at", MINUTE)
        room = this.filter(ended | Q(writes_this_minute__lt=settings.ARENA_API_WRITES_PER_MINUTE))
        # One statement both checks and counts, so the limit holds across processes.
        if room.update(
            writes_this_minute=Case(When(ended, then=1), default=F("writes_this_minute") + 1),
            minute_began_at=Case(When(ended, then=now), default=F("minute_began_at")),
        ):
            return 0
        began_at = this.values_list("minute_began_at", flat=True).first() or now
        return min(60, max(1, ceil((began_at + MINUTE - now).total_seconds())))


class IdempotencyKey(models.Model):
    """A write that a token has made. It holds hashes and an id, so no name can linger here."""

    token = models.ForeignKey(Token, models.CASCADE, related_name="+", db_index=False)
    key_hash = models.CharField(max_length=64)
    request_digest = models.CharField(max_length=64)
    # The id of the match or the contest that was written.
    subject_id = models.BigIntegerField()

    class Meta:
        default_permissions = ()
        constraints = [models.UniqueConstraint(name="key_used_once", fields=["token", "key_hash"])]


class AnsweredPost(models.Model):
    """A form that has been acted on: a keyed hash of what was sent, and where that led."""

    key = models.CharField(max_length=64, primary_key=True)
    # Empty while the post is still being answered.
    location = models.TextField()
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    class Meta:
        default_permissions = ()
