from django.conf import settings
from django.db import models
from django.utils.translation import gettext_lazy as _


class Import(models.Model):
    """One file's worth of matches and new players, which nobody sees unless it is done."""

    class State(models.TextChoices):
        PENDING = "pending", _("Under way")
        DONE = "done", _("Imported")
        UNDONE = "undone", _("Undone")

    file_name = models.CharField(_("file"), max_length=255)
    state = models.CharField(_("state"), max_length=10, choices=State, default=State.PENDING)
    created_at = models.DateTimeField(_("when"), auto_now_add=True)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True)

    def __str__(self) -> str:
        return self.file_name


def hidden_imports() -> models.QuerySet[Import]:
    return Import.objects.exclude(state=Import.State.DONE)
