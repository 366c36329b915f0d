from typing import Self

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from contests.models import Category, Player
from ratings.engine.fair_play import BOOSTING, FLOOR_SITTING, SANDBAGGING

KINDS = {SANDBAGGING: _("Sandbagging"), BOOSTING: _("Boosting"), FLOOR_SITTING: _("Floor sitting")}


class FlagQuerySet(models.QuerySet["Flag"]):
    def waiting(self) -> Self:
        return self.filter(status=Flag.Status.WAITING, player__in=Player.objects.all())


class Flag(models.Model):
    """Results unlikely enough for a person to look at. Never public, and no punishment."""

    class Status(models.TextChoices):
        WAITING = "waiting", _("Waiting for review")
        DISMISSED = "dismissed", _("Dismissed")
        VOIDED = "voided", _("Matches voided")
        BARRED = "barred", _("Player barred")

    category = models.ForeignKey(
        Category, models.CASCADE, related_name="flags", verbose_name=_("category")
    )
    # No constraint, so that a flag never stands in the way of undoing an import.
    player = models.ForeignKey(
        Player, models.CASCADE, db_constraint=False, related_name="+", verbose_name=_("player")
    )
    kind = models.CharField(_("kind"), max_length=20, choices=KINDS)
    status = models.CharField(_("status"), max_length=10, choices=Status, default=Status.WAITING)
    since = models.DateTimeField()
    until = models.DateTimeField(_("window ends"))
    match_ids = models.JSONField()
    # Numbers and ids. The words are made when shown, so no name outlives its player's.
    facts = models.JSONField()
    # A `fingerprint` of the player's matches in the window. Empty if 0.1.0 stored the row.
    inputs = models.CharField(max_length=64, default="")
    # Those that a review of this flag voided, for taking it back.
    voided_ids = models.JSONField(default=list)
    reviewed_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+"
    )
    reviewed_at = models.DateTimeField(null=True)

    objects = FlagQuerySet.as_manager()

    class Meta:
        verbose_name = _("fair play flag")
        default_permissions = ("view", "change", "delete")
        ordering = ["-until", "id"]

    def __str__(self) -> str:
        # The admin's log keeps this text, so it names nobody.
        return f"{self.get_kind_display()} #{self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("admin:ratings_flag_change", args=[self.pk])


class Scan(models.Model):
    """A category's latest fair play check."""

    category = models.OneToOneField(Category, models.CASCADE, primary_key=True, related_name="+")
    finished_at = models.DateTimeField(auto_now=True)
    since = models.DateTimeField()
    until = models.DateTimeField()
    players = models.PositiveIntegerField()
    # Unflagged players with long runs both ways: how many, and the records of the first few.
    streaky = models.PositiveIntegerField()
    streaks = models.JSONField()
    # A `fingerprint` of the window's matches. Empty if 0.1.0 stored the row.
    inputs = models.CharField(max_length=64, default="")

    class Meta:
        default_permissions = ()
