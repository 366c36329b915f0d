"""Players' pictures. They have a table of their own, so that reading a player reads no picture."""

import secrets

from django.db import models
from django.urls import reverse

from contests.models.announced import AnnouncedModel, AnnouncedQuerySet


def new_key() -> str:
    return secrets.token_urlsafe(15)


def picture_address(key: str | None) -> str:
    return reverse("picture", args=[key]) if key else ""


class Picture(AnnouncedModel):
    """Never changed: another picture is another row, at another address."""

    player = models.OneToOneField("Player", models.CASCADE, related_name="picture")
    key = models.CharField(max_length=20, unique=True, default=new_key)
    # A square WebP, from `players.pictures.square_picture`.
    content = models.BinaryField()

    objects = AnnouncedQuerySet.as_manager()

    class Meta:
        default_permissions = ()
