from collections.abc import Collection
from typing import Self

from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from contests.formats.swiss import BLACK, WHITE
from contests.models.announced import AnnouncedModel, AnnouncedQuerySet
from contests.names import name_key
from contests.signals import history_changed

RATING_BOUNDS = (0, 10_000)
DEVIATION_BOUNDS = (1, 1000)
MAX_MATCHES_BEFORE = 1_000_000


def between(low: float, high: float) -> list[MinValueValidator | MaxValueValidator]:
    return [MinValueValidator(low), MaxValueValidator(high)]


class Policy(models.TextChoices):
    """What it takes for a player's report to count."""

    TIME_OUT = "time-out", _("An opponent confirms it, or lets the time run out")
    CONFIRM = "confirm", _("An opponent must confirm it")
    TRUST = "trust", _("It counts at once")
    ADMINS = "admins", _("Only admins enter results")


class Category(AnnouncedModel):
    """A game or discipline, with ratings of its own."""

    name = models.CharField(_("name"), max_length=100)
    slug = models.SlugField(_("address"), max_length=80, unique=True, allow_unicode=True)
    description = models.TextField(_("description"), blank=True)
    lower_score_wins = models.BooleanField(
        _("lower score wins"),
        default=False,
        help_text=_("As in golf or racing. It decides the places of results entered from now on."),
    )
    first_side_name = models.CharField(
        _("word for the first side"),
        max_length=20,
        blank=True,
        default="",
        db_default="",
        help_text=_("Such as White or Home. Pages, forms and printed pairings use it."),
    )
    second_side_name = models.CharField(
        _("word for the second side"),
        max_length=20,
        blank=True,
        default="",
        db_default="",
        help_text=_("Such as Black or Away."),
    )
    report_policy = models.CharField(
        _("when a player reports a result"),
        max_length=10,
        choices=Policy,
        default=Policy.TIME_OUT,
        db_default=Policy.TIME_OUT.value,
    )
    report_hours = models.PositiveIntegerField(
        _("hours to confirm or dispute"),
        default=24,
        db_default=24,
        validators=between(1, 24 * 30),
        help_text=_("The time runs only if an opponent has a login."),
    )

    objects = AnnouncedQuerySet.as_manager()

    class Meta:
        verbose_name = _("category")
        verbose_name_plural = _("categories")
        ordering = ["name", "id"]
        constraints = [
            models.CheckConstraint(name="category_has_name", condition=~Q(name="") & ~Q(slug=""))
        ]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("category", args=[self.slug])

    @property
    def side_names(self) -> tuple[str, str] | None:
        """Its own words for the side that is at home or moves first, and for the other."""
        names = self.first_side_name, self.second_side_name
        if names == (WHITE, BLACK):
            return str(_(WHITE)), str(_(BLACK))
        return names if all(names) else None

    def clean_fields(self, exclude: Collection[str] | None = None) -> None:
        super().clean_fields(exclude)
        if bool(self.first_side_name) != bool(self.second_side_name):
            raise ValidationError(_("Give a word for both sides, or for neither."))

    def clean(self) -> None:
        """No constraint, since older sites may have namesakes, and those may keep their names."""
        stored = Category.objects.values_list("pk", "name")
        bearers = [pk for pk, name in stored if name_key(name) == name_key(self.name)]
        if bearers and self.pk not in bearers:
            raise ValidationError({"name": _("Another category has this name.")})


class StartingRating(AnnouncedModel):
    """What a player brings to a category, in place of the rules' start."""

    announces = True

    player = models.ForeignKey(
        "Player", models.CASCADE, related_name="starting_ratings", verbose_name=_("player")
    )
    category = models.ForeignKey(
        Category, models.CASCADE, related_name="starting_ratings", verbose_name=_("category")
    )
    rating = models.FloatField(_("rating"), validators=between(*RATING_BOUNDS))
    deviation = models.FloatField(
        _("deviation"),
        null=True,
        blank=True,
        validators=between(*DEVIATION_BOUNDS),
        help_text=_("Glicko-2 only. Leave it empty for a newcomer's."),
    )
    matches = models.PositiveIntegerField(
        _("matches already played"), default=0, validators=between(0, MAX_MATCHES_BEFORE)
    )
    established = models.BooleanField(
        _("ranked at once"),
        default=False,
        help_text=_("The player is not provisional, however few matches they have played."),
    )

    objects = AnnouncedQuerySet.as_manager()

    class Meta:
        verbose_name = _("starting rating")
        base_manager_name = "objects"
        constraints = [
            models.UniqueConstraint(name="one_starting_rating", fields=["category", "player"]),
            models.CheckConstraint(
                name="starting_rating_in_bounds",
                condition=Q(rating__range=RATING_BOUNDS, matches__lte=MAX_MATCHES_BEFORE)
                & (Q(deviation=None) | Q(deviation__range=DEVIATION_BOUNDS)),
            ),
        ]

    def __str__(self) -> str:
        return f"{self.player}, {self.category}"

    @classmethod
    def announce(cls, rows: models.QuerySet[Self], *, before: bool) -> None:
        for category_id in rows.values_list("category_id", flat=True).distinct():
            history_changed.send(cls, category_id=category_id, since=None)
