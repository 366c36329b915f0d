import hmac
from typing import Any

from django.db import models
from django.utils.translation import gettext_lazy as _

from contests import names


def digest(key: str, salt: str) -> str:
    """Recognises a name key or an external id when it comes again, without keeping it."""
    return hmac.digest(salt.encode(), key.encode(), "sha256").hex()


class Alias(models.Model):
    """Something else that a file or an API call may call a player. Visitors never see it."""

    class Kind(models.TextChoices):
        NAME = "name"
        # All that is left of an anonymised player's names and ids.
        NAME_DIGEST = "name digest"
        ID_DIGEST = "id digest"

    player = models.ForeignKey("Player", models.CASCADE, related_name="aliases")
    kind = models.CharField(max_length=12, choices=Kind, default=Kind.NAME, editable=False)
    name = models.CharField(_("name"), max_length=names.MAX_NAME_LENGTH)
    key = models.TextField(editable=False)

    class Meta:
        verbose_name = _("alias")
        verbose_name_plural = _("aliases")
        indexes = [models.Index(name="alias_by_key", fields=["key"])]
        constraints = [models.CheckConstraint(name="alias_has_key", condition=~models.Q(key=""))]

    def __str__(self) -> str:
        return self.name

    def save(self, *args: Any, **options: Any) -> None:
        if self.kind == self.Kind.NAME:
            self.name, self.key = names.clean_name(self.name), names.name_key(self.name)
        super().save(*args, **options)
