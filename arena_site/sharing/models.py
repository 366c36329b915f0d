import secrets

from django.db import models
from django.utils.translation import gettext_lazy as _

from contests.models.users import hashed


class ViewLink(models.Model):
    """Opens one view of a members-only site to whoever holds it. Only its hash is kept."""

    name = models.CharField(
        _("name"), max_length=100, help_text=_("Where it will be used, such as “Clubhouse TV”.")
    )
    # A `Target.code`. It holds an id, since a slug can pass to something else.
    opens = models.CharField(_("opens"), max_length=40)
    # The secret is 128 random bits, so a quick hash is enough.
    secret_hash = models.CharField(max_length=64, unique=True, editable=False)
    created_at = models.DateTimeField(_("made"), auto_now_add=True)
    revoked_at = models.DateTimeField(_("revoked"), null=True, editable=False)

    class Meta:
        verbose_name = _("TV or embed link")
        verbose_name_plural = _("TV and embed links")
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.name

    def issue(self) -> str:
        """Save the link with a new secret, and return that: it cannot be read again."""
        # Hexadecimal, since it may be typed with a remote control.
        secret = secrets.token_hex(16)
        self.secret_hash = hashed(secret)
        self.save()
        return secret


class AllowedOrigin(models.Model):
    """Another site whose scripts may read the API."""

    origin = models.CharField(_("site"), max_length=300, unique=True)

    class Meta:
        verbose_name = _("site that may read the API")
        verbose_name_plural = _("sites that may read the API")
        default_permissions = ()
        ordering = ["origin"]

    def __str__(self) -> str:
        return self.origin
