from django.contrib.auth.models import AbstractUser
from django.db import models
from django.utils.translation import gettext_lazy as _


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
