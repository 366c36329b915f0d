"""Imports, the receipts of their rows, and uploads that wait to be imported."""

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from contests.core.lease import HELD, Lease


class Import(models.Model):
    """One file's worth of matches and new players, which nobody sees unless it is done."""

    class State(models.TextChoices):
        PENDING = "pending", _("Under way")
        DONE = "done", _("Imported")
        UNDONE = "undone", _("Undone")
        FAILED = "failed", _("Interrupted")

    file_name = models.CharField(_("file"), max_length=255)
    file_digest = models.CharField(max_length=64, blank=True)
    # The first import of the file of which this is a later version.
    continues = models.BigIntegerField(null=True)
    state = models.CharField(_("state"), max_length=10, choices=State, default=State.PENDING)
    created_at = models.DateTimeField(_("when"), auto_now_add=True)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True)
    matches_added = models.PositiveIntegerField(_("matches added"), default=0)
    players_created = models.PositiveIntegerField(_("players created"), default=0)
    # What it changed besides adding matches and players, for undo. Players appear by id only.
    changes = models.JSONField(default=dict)
    # None where the file's own column named the categories.
    category = models.ForeignKey(
        "Category", models.SET_NULL, null=True, related_name="+", verbose_name=_("category")
    )
    # A salted hash of the file's headers, and the answers that serve the next file with them.
    headers = models.CharField(max_length=64, blank=True)
    spec = models.JSONField(default=dict)
    # The lease of whoever is writing its rows or clearing them away.
    seen_at = models.DateTimeField(null=True)

    class Meta:
        verbose_name = _("import")
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.file_name

    def get_absolute_url(self) -> str:
        return reverse("admin:contests_import_change", args=[self.pk])

    @property
    def lease(self) -> Lease:
        return Lease(Import.objects.filter(HELD, pk=self.pk))


class Receipt(models.Model):
    """Says that a row has been imported, whatever has become of its match and players since."""

    source = models.ForeignKey(Import, models.CASCADE, related_name="receipts")
    # Plain numbers, since a receipt outlives the match and must not hold the category back.
    category_id = models.BigIntegerField()
    match_id = models.BigIntegerField()
    digest = models.BigIntegerField()
    line = models.PositiveIntegerField()
    # The row took the place of those that gave this match before.
    replaces = models.BooleanField(default=False)

    class Meta:
        default_permissions = ()


class FactChange(models.Model):
    """The details of a player that an import changed, for undoing it."""

    source = models.ForeignKey(Import, models.CASCADE, related_name="fact_changes")
    # A plain number, since it must not keep the player, nor follow them into a merge.
    player_id = models.BigIntegerField(db_index=True)
    before = models.JSONField()
    after = models.JSONField()

    class Meta:
        default_permissions = ()


def hidden_imports() -> models.QuerySet[Import]:
    return Import.objects.exclude(state=Import.State.DONE).order_by()


class Upload(models.Model):
    """A file waiting to be confirmed. It is in the database, which every machine can reach."""

    file_name = models.CharField(max_length=255)
    size = models.PositiveBigIntegerField()
    is_roster = models.BooleanField(default=False)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE)
    options = models.JSONField(default=dict)
    # How the file reads under those options; None until that is worked out.
    preview = models.JSONField(null=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        default_permissions = ()

    def get_absolute_url(self) -> str:
        return reverse("admin:contests_import_review", args=[self.pk])


class UploadChunk(models.Model):
    upload = models.ForeignKey(Upload, models.CASCADE, related_name="chunks")
    content = models.BinaryField()

    class Meta:
        default_permissions = ()
