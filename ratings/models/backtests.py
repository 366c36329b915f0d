from django.db import models
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from contests.models import Category


class Backtest(models.Model):
    """A category's latest backtest, and what its tuned rules would do to the board."""

    category = models.OneToOneField(
        Category, models.CASCADE, primary_key=True, related_name="backtest"
    )
    finished_at = models.DateTimeField(auto_now=True)
    current_rules = models.JSONField()
    tuned_rules = models.JSONField()
    report = models.JSONField()
    preview = models.JSONField()
    # A `fingerprint` of what the preview rests on. Empty if 0.1.0 stored the row.
    inputs = models.CharField(max_length=64, default="")

    class Meta:
        verbose_name = _("backtest")
        default_permissions = ()

    def __str__(self) -> str:
        return _("Backtest of %s") % self.category

    def get_absolute_url(self) -> str:
        return reverse("admin:ratings_backtest_change", args=[self.pk])

    @property
    def stamp(self) -> str:
        return self.finished_at.isoformat()


class HistoryVersion(models.Model):
    """Counts writes to a category's rated matches and starting ratings, once that is needed."""

    category = models.OneToOneField(Category, models.CASCADE, primary_key=True, related_name="+")
    number = models.BigIntegerField(default=0)

    class Meta:
        default_permissions = ()


class Adoption(models.Model):
    """The rules that a category had before it adopted tuned ones."""

    category = models.ForeignKey(Category, models.CASCADE, related_name="adoptions")
    replaced_rules = models.JSONField()
    # Every system's, since the tuned rules may overwrite those of a system that was not in use.
    replaced_parameters = models.JSONField(default=dict)
    adopted_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        default_permissions = ()
        ordering = ["id"]
