"""Players, their other names, and merges of duplicates."""

import hmac
from collections.abc import Container
from itertools import count
from typing import Any, ClassVar

from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django_countries.fields import CountryField

from contests import names
from contests.models.announced import AnnouncedModel, AnnouncedQuerySet
from contests.models.imports import hidden_imports
from contests.signals import bars_changing
from contests.transactions import id_batches, writing

MERGE_PERMISSION = "contests.add_merge"


def free_slug(stem: str, taken: Container[str]) -> str:
    candidates = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
    return next(slug for slug in candidates if slug not in taken)


class PlayerQuerySet(AnnouncedQuerySet["Player"]):
    def update(self, **values: Any) -> int:
        if "name" in values and "name_key" not in values:
            raise TypeError("Rename a player with save(), which keeps the name's keys in step.")
        with writing():
            if "barred" in values:
                for batch in id_batches(self.values_list("pk", flat=True)):
                    bars_changing.send(self.model, player_ids=batch)
            return super().update(**values)


class CurrentPlayers(models.Manager["Player"]):
    def get_queryset(self) -> PlayerQuerySet:
        everyone = PlayerQuerySet(self.model, using=self._db)
        return everyone.filter(merged_into=None).exclude(source__in=hidden_imports())


class Title(models.TextChoices):
    GM = "GM", "GM"
    IM = "IM", "IM"
    WGM = "WGM", "WGM"
    FM = "FM", "FM"
    WIM = "WIM", "WIM"
    CM = "CM", "CM"
    WFM = "WFM", "WFM"
    WCM = "WCM", "WCM"


class Sex(models.TextChoices):
    """In the letters of FIDE's tournament reports."""

    MALE = "m", _("Male")
    FEMALE = "w", _("Female")


class Player(AnnouncedModel):
    name = models.CharField(_("name"), max_length=names.MAX_NAME_LENGTH)
    name_key = models.TextField(editable=False)
    search_key = models.TextField(editable=False)
    # Set once, so that a profile's address survives a rename.
    slug = models.SlugField(
        _("address"), max_length=80, unique=True, allow_unicode=True, blank=True
    )
    external_id = models.CharField(
        _("external id"),
        max_length=100,
        unique=True,
        null=True,
        blank=True,
        help_text=_("A membership number or account id. It tells apart players who share a name."),
    )
    barred = models.BooleanField(
        _("barred from the boards"),
        default=False,
        help_text=_("Their results still count, but they have no rank."),
    )
    country = CountryField(_("country"), blank=True, default="", db_default="")
    organisation = models.CharField(
        _("organisation"),
        max_length=100,
        blank=True,
        default="",
        db_default="",
        help_text=_("A club, school, company or department."),
    )
    fide_id = models.PositiveBigIntegerField(_("FIDE id"), null=True, blank=True)
    fide_rating = models.PositiveSmallIntegerField(_("FIDE rating"), null=True, blank=True)
    title = models.CharField(
        _("FIDE title"), max_length=3, choices=Title, blank=True, default="", db_default=""
    )
    federation = models.CharField(
        _("federation"),
        max_length=3,
        blank=True,
        default="",
        db_default="",
        help_text=_("FIDE's three letters, such as GER or ENG."),
    )
    # Text, since often only the year is known: 1990, 1990-11 or 1990-11-30.
    birth_date = models.CharField(
        _("birth date"),
        max_length=10,
        blank=True,
        default="",
        db_default="",
        help_text=_("Such as 1990-11-30, or the year alone. Never public."),
    )
    sex = models.CharField(
        _("sex"),
        max_length=1,
        choices=Sex,
        blank=True,
        default="",
        db_default="",
        help_text=_("Never public."),
    )
    merged_into = models.ForeignKey(
        "self", models.CASCADE, null=True, editable=False, related_name="merged_players"
    )
    source = models.ForeignKey(
        "Import", models.PROTECT, null=True, editable=False, related_name="players"
    )

    objects: ClassVar[CurrentPlayers] = CurrentPlayers()
    # Also those merged away, and those of an import that is not done.
    everything = PlayerQuerySet.as_manager()

    class Meta:
        verbose_name = _("player")
        base_manager_name = "everything"
        permissions = [("anonymise_player", "Can anonymise player")]
        indexes = [
            models.Index(name="player_by_name", fields=["name_key"]),
            models.Index(name="player_by_search", fields=["search_key"]),
            models.Index(name="player_barred", fields=["id"], condition=Q(barred=True)),
            models.Index(name="player_by_fide_id", fields=["fide_id"]),
            models.Index(name="player_by_country", fields=["country"]),
            models.Index(name="player_by_organisation", fields=["organisation"]),
        ]
        constraints = [
            models.CheckConstraint(name="player_has_name", condition=~Q(name_key="")),
            models.CheckConstraint(name="player_has_slug", condition=~Q(slug="")),
            models.CheckConstraint(name="player_id_not_blank", condition=~Q(external_id="")),
        ]

    def __str__(self) -> str:
        return f"{self.name} ({self.external_id})" if self.external_id else self.name

    def save(self, *args: Any, **options: Any) -> None:
        self.derive_keys()
        if "name" in (options.get("update_fields") or ()):
            options["update_fields"] = {*options["update_fields"], "name_key", "search_key"}
        with writing():
            if not self.slug:
                stem = names.slug_stem(self.name, "player")
                alike = Player.everything.filter(slug__startswith=stem)
                self.slug = free_slug(stem, set(alike.values_list("slug", flat=True)))
            super().save(*args, **options)

    def get_absolute_url(self) -> str:
        return reverse("player", args=[self.slug])

    def derive_keys(self) -> None:
        self.name = names.clean_name(self.name)
        self.name_key, self.search_key = names.name_key(self.name), names.search_key(self.name)
        self.external_id = names.clean_name(self.external_id or "") or None


def digest(key: str, salt: str) -> str:
    """Recognises a name key or an external id when it comes again, without keeping it."""
    return hmac.digest(salt.encode(), key.encode(), "sha256").hex()


class Alias(models.Model):
    """Something else that a file or an API call may call a player. Visitors never see it."""

    class Kind(models.TextChoices):
        NAME = "name"
        # All that is left of an anonymised player's names and ids.
        NAME_DIGEST = "name digest"
        ID_DIGEST = "id digest"

    player = models.ForeignKey("Player", models.CASCADE, related_name="aliases")
    kind = models.CharField(max_length=12, choices=Kind, default=Kind.NAME, editable=False)
    name = models.CharField(_("name"), max_length=names.MAX_NAME_LENGTH)
    key = models.TextField(editable=False)

    class Meta:
        verbose_name = _("alias")
        verbose_name_plural = _("aliases")
        indexes = [models.Index(name="alias_by_key", fields=["key"])]
        constraints = [models.CheckConstraint(name="alias_has_key", condition=~models.Q(key=""))]

    def __str__(self) -> str:
        return self.name

    def save(self, *args: Any, **options: Any) -> None:
        if self.kind == self.Kind.NAME:
            self.name, self.key = names.clean_name(self.name), names.name_key(self.name)
        super().save(*args, **options)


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
