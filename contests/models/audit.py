"""The audit trail."""

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from contests import names


class Action(models.TextChoices):
    ENTERED = "entered", _("Entered")
    CORRECTED = "corrected", _("Corrected")
    VOIDED = "voided", _("Voided")
    DELETED = "deleted", _("Deleted")
    RESTORED = "restored", _("Restored")
    IMPORTED = "imported", _("Imported")
    IMPORT_UNDONE = "import undone", _("Import undone")
    CONTEST_UPDATED = "contest updated", _("Contest updated from a file")
    MERGED = "merged", _("Merged")
    MERGE_UNDONE = "merge undone", _("Merge undone")
    ANONYMISED = "anonymised", _("Anonymised")


class Revision(models.Model):
    """One line of the audit trail: a change to one match, or one event that touched many."""

    at = models.DateTimeField(_("when"), auto_now_add=True)
    action = models.CharField(_("action"), max_length=20, choices=Action)
    # No constraints: the ids outlive a login or a token, and still tell one from another.
    user = models.ForeignKey(
        settings.AUTH_USER_MODEL,
        models.DO_NOTHING,
        db_constraint=False,
        null=True,
        related_name="+",
        verbose_name=_("user"),
    )
    token = models.ForeignKey(
        "Token", models.DO_NOTHING, db_constraint=False, db_index=False, null=True, related_name="+"
    )
    # Only in lines of 0.1.0 whose login or token could no longer be found.
    username = models.CharField(max_length=150, blank=True)
    token_name = models.CharField(max_length=100, blank=True)

    # Plain numbers, since the trail outlives what it describes.
    match_id = models.BigIntegerField(_("match"), null=True, db_index=True)
    # The import, contest, merge or player of an event.
    subject_id = models.BigIntegerField(null=True)
    # Each is an `audit.versions.Version`, or None where there was no match.
    before = models.JSONField(null=True)
    after = models.JSONField(null=True)
    # An `audit.recording.Reported`, if the change came from a player's report.
    reported = models.JSONField(null=True)

    class Meta:
        verbose_name = _("audit trail line")
        verbose_name_plural = _("audit trail lines")
        default_permissions = ("view",)
        ordering = ["-id"]
        indexes = [
            models.Index(
                name="revision_by_username", fields=["username"], condition=~models.Q(username="")
            )
        ]

    def __str__(self) -> str:
        if self.match_id is None:
            return self.get_action_display()
        return gettext("Match %(id)d: %(action)s") % {
            "id": self.match_id,
            "action": self.get_action_display(),
        }

    def get_absolute_url(self) -> str:
        return reverse("admin:contests_revision_change", args=[self.pk])


class RevisionPlayer(models.Model):
    """A player whom a line is about, so that a search need not read every line."""

    revision = models.ForeignKey(Revision, models.CASCADE, related_name="+")
    player_id = models.BigIntegerField(db_index=True)

    class Meta:
        default_permissions = ()


class DeletedPlayer(models.Model):
    """Who an id in the trail was, so that their matches can still be read and restored."""

    id = models.BigIntegerField(primary_key=True)
    name = models.CharField(max_length=names.MAX_NAME_LENGTH)
    external_id = models.CharField(max_length=100, blank=True)

    class Meta:
        default_permissions = ()
