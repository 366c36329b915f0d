from typing import Any, Self
from zoneinfo import ZoneInfo, available_timezones

from django.db import models
from django.utils.translation import gettext_lazy as _

from contests.models.announced import AnnouncedModel, AnnouncedQuerySet
from contests.transactions import new_token


def time_zones() -> list[tuple[str, str]]:
    names = sorted(name for name in available_timezones() if "/" in name)
    return [(name, name.replace("_", " ")) for name in ["UTC", *names]]


class Visibility(models.TextChoices):
    PUBLIC = "public", _("Anyone")
    MEMBERS = "members", _("Members only: those who are logged in")


class Site(AnnouncedModel):
    """The one row of site-wide settings. In the database, so that every process agrees on them."""

    id = models.PositiveSmallIntegerField(primary_key=True, default=1, editable=False)
    # Replaced by every visible write. Random, since a counter would repeat after a restore.
    version = models.CharField(max_length=32, default=new_token, editable=False)
    # Keys the digests that stand in for names that must not be kept.
    salt = models.CharField(max_length=32, default=new_token, editable=False)
    name = models.CharField(_("name"), max_length=60, default="Arena")
    time_zone = models.CharField(
        _("time zone"),
        max_length=64,
        default="UTC",
        choices=time_zones,
        help_text=_(
            "Times are entered and shown in this zone. A date without a time keeps its date."
        ),
    )
    visibility = models.CharField(
        _("who may see the site"), max_length=10, choices=Visibility, default=Visibility.PUBLIC
    )
    # Until somebody has chosen these settings, the admin offers its first-run page.
    is_set_up = models.BooleanField(default=False, editable=False)
    logo_type = models.CharField(max_length=32, blank=True, editable=False)
    logo = models.BinaryField(default=b"", blank=True)

    objects = AnnouncedQuerySet.as_manager()

    class Meta:
        verbose_name = verbose_name_plural = _("site settings")
        constraints = [models.CheckConstraint(name="one_site", condition=models.Q(id=1))]

    def __str__(self) -> str:
        return self.name

    def save(self, *args: Any, **options: Any) -> None:
        # Or an old version would come back, and the pages cached under it too.
        self.version = new_token()
        super().save(*args, **options)

    @classmethod
    def load(cls) -> Self:
        return cls._base_manager.defer("logo").get()

    @classmethod
    def lock(cls) -> str:
        """Take the lock that `writing` takes, without retiring cached pages. Gives the version."""
        return cls._base_manager.select_for_update().values_list("version", flat=True).get()

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.time_zone)
