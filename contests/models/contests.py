"""Contests and their settings."""

from datetime import date, datetime
from typing import Self

import pydantic
from django.core.exceptions import ValidationError
from django.db import models
from django.db.models import F, Q
from django.urls import reverse
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from contests.formats import FORMATS, format_named, setting_faults
from contests.formats.base import Format
from contests.models.announced import AnnouncedModel, AnnouncedQuerySet
from contests.transactions import current_write

When = date | datetime


def check_settings(settings: object) -> None:
    if not isinstance(settings, dict):
        raise ValidationError(_("A contest’s settings are names with values."))
    if faults := setting_faults(settings):
        raise ValidationError([f"{name}: {gettext(reason)}" for name, reason in faults.items()])


class State(models.TextChoices):
    DRAFT = "draft", _("Draft")
    RUNNING = "running", _("Under way")
    FINISHED = "finished", _("Finished")


class ContestQuerySet(AnnouncedQuerySet["Contest"]):
    def public(self) -> Self:
        return self.exclude(state=State.DRAFT)

    def newest_first(self) -> Self:
        return self.order_by(F("date").desc(nulls_first=True), "-pk")


class Contest(AnnouncedModel):
    announces = True

    name = models.CharField(_("name"), max_length=150)
    slug = models.SlugField(_("address"), max_length=80, unique=True, allow_unicode=True)
    category = models.ForeignKey(
        "Category", models.PROTECT, related_name="contests", verbose_name=_("category")
    )
    format = models.CharField(_("format"), max_length=20, blank=True)
    # The values of the formats' pydantic fields. One that is missing takes its default.
    settings = models.JSONField(default=dict, editable=False)
    state = models.CharField(
        _("state"), max_length=10, choices=State, default=State.DRAFT, editable=False
    )
    description = models.TextField(_("description"), blank=True)
    date = models.DateField(
        _("date"),
        null=True,
        blank=True,
        help_text=_("Only for a contest that has already been played. A live one dates itself."),
    )
    players_report = models.BooleanField(
        _("players report their own tables"),
        default=False,
        db_default=False,
        help_text=_("From their own page. An opponent confirms, as the category requires."),
    )
    # None if only the date is known, as when it was typed up afterwards.
    started_at = models.DateTimeField(null=True, editable=False)

    # The days on which rounds are played, where the organiser gave one: {"7": "2026-12-31"}.
    # A round with None is being played now, and its results are dated as they are entered.
    round_dates = models.JSONField(default=dict, editable=False)
    # For a finished tournament's tie-break, by entrant. None until its last result is rated.
    final_rating_changes = models.JSONField(null=True, editable=False)

    # The scoreboard's columns, in order.
    problems = models.JSONField(default=list, editable=False)
    # The one match as which a finished scoreboard or battle royale is rated.
    match = models.OneToOneField(
        "Match", models.PROTECT, null=True, editable=False, related_name="contest"
    )
    # The import that created it, if one did. Undoing that deletes the contest.
    source = models.ForeignKey(
        "Import", models.SET_NULL, null=True, editable=False, related_name="contests"
    )
    # Of the file it was last imported from.
    digest = models.CharField(max_length=64, blank=True, editable=False)

    objects = ContestQuerySet.as_manager()

    class Meta:
        verbose_name = _("contest")
        constraints = [
            models.CheckConstraint(
                name="started_contest_has_format_and_date",
                condition=Q(state=State.DRAFT) | (~Q(format="") & Q(date__isnull=False)),
            ),
        ]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("contest", args=[self.slug])

    def clean(self) -> None:
        if self.state != State.DRAFT and not self.date:
            raise ValidationError({"date": _("A contest that has started needs its date.")})
        check_settings(self.settings)

    @property
    def rules(self) -> Format:
        """The contest's format, with its settings."""
        return format_named(self.format).model_validate(self.settings)

    def get_format_display(self) -> str:
        return gettext(FORMATS[self.format].label) if self.format else ""

    @property
    def is_tournament(self) -> bool:
        return format_named(self.format).is_tournament

    @property
    def is_live(self) -> bool:
        return self.state == State.RUNNING

    @property
    def began(self) -> When | None:
        return self.started_at or self.date

    @classmethod
    def announce(cls, rows: models.QuerySet[Self], *, before: bool) -> None:
        write = current_write()
        for pk, format_, settings in rows.values_list("pk", "format", "settings"):
            # Every write passes here, so this does the work of a database constraint.
            if not before:
                if format_ and format_ not in FORMATS:
                    raise ValidationError(_("Choose a format."))
                check_settings(settings)
            try:
                rules = format_named(format_).model_validate(settings)
            except (KeyError, pydantic.ValidationError):
                rules = None  # a faulty row is being repaired or deleted
            write.contests.add(pk)
            write.contest_rules[pk].append(rules)
