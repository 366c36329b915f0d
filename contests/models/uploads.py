from django.conf import settings
from django.db import models
from django.urls import reverse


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
