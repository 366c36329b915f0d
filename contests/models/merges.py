from django.db import models
from django.urls import reverse
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

PERMISSION = "contests.add_merge"


class Merge(models.Model):
    """A duplicate player folded into the survivor, with all that undoing it needs."""

    duplicate = models.ForeignKey("Player", models.CASCADE, related_name="+")
    survivor = models.ForeignKey("Player", models.CASCADE, related_name="+")
    created_at = models.DateTimeField(_("merged"), auto_now_add=True)
    undone_at = models.DateTimeField(_("undone"), null=True)
    # A `players.merging.Moved`.
    moved = models.JSONField()

    class Meta:
        verbose_name = _("merge")
        default_permissions = ("view",)
        permissions = [("add_merge", "Can merge players, and undo a merge")]
        ordering = ["-id"]

    def __str__(self) -> str:
        players = {"duplicate": self.duplicate, "survivor": self.survivor}
        return gettext("%(duplicate)s into %(survivor)s") % players

    def get_absolute_url(self) -> str:
        return reverse("admin:contests_merge_change", args=[self.pk])
