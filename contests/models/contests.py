"""Contests and their settings."""

from datetime import date, datetime
from typing import Self

import pydantic
from django.core.exceptions import ValidationError
from django.db import models
from django.db.models import F, Q
from django.urls import reverse
from django.utils.translation import gettext, ngettext
from django.utils.translation import gettext_lazy as _

from contests.formats import FORMATS, format_named, setting_faults
from contests.formats.base import Format
from contests.formats.scoring import ScoreboardFormat
from contests.formats.series import SeriesFormat
from contests.models.announced import AnnouncedModel, AnnouncedQuerySet
from contests.models.categories import between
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


class Seeding(models.TextChoices):
    RATING = "rating", _("By rating")
    MANUAL = "manual", _("By hand, in the order of the list")
    RANDOM = "random", _("At random")
    OUTSIDE = "outside-rating", _("By an outside rating, such as FIDE’s")


class SignUp(models.TextChoices):
    """What visitors and members get of a draft."""

    PRIVATE = "private", _("Private")
    CLOSED = "closed", _("Public, and the organiser enters people")
    OPEN = "open", _("Public, and members enter themselves")


class ContestQuerySet(AnnouncedQuerySet["Contest"]):
    def public(self) -> Self:
        return self.exclude(state=State.DRAFT)

    def upcoming(self) -> Self:
        """The drafts that have a public page, soonest first."""
        shown = self.filter(state=State.DRAFT).exclude(sign_up=SignUp.PRIVATE)
        return shown.order_by(F("planned_start").asc(nulls_last=True), "pk")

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
    seeding = models.CharField(
        max_length=20,
        choices=Seeding,
        default=Seeding.RATING,
        db_default=Seeding.RATING,
        editable=False,
    )

    sign_up = models.CharField(
        _("until it starts"),
        max_length=10,
        choices=SignUp,
        default=SignUp.PRIVATE,
        db_default=SignUp.PRIVATE,
    )
    planned_start = models.DateTimeField(
        _("planned start"),
        null=True,
        blank=True,
        help_text=_("Shown on its page. It starts when you press Start."),
    )
    entries_close = models.DateTimeField(
        _("entries close"),
        null=True,
        blank=True,
        help_text=_("If empty, members can enter until it starts."),
    )
    check_in_opens = models.DateTimeField(
        _("check-in opens"),
        null=True,
        blank=True,
        help_text=_("If empty, members do not check in themselves."),
    )
    cap = models.PositiveIntegerField(
        _("most entrants"),
        null=True,
        blank=True,
        validators=between(2, 100_000),
        help_text=_("A team counts as one. If empty, only the format sets a limit."),
    )
    team_size = models.PositiveSmallIntegerField(
        _("players in a team"),
        default=1,
        db_default=1,
        validators=between(1, 20),
        help_text=_("For members who enter themselves. With 1, each enters alone."),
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
        for name in ("entries_close", "check_in_opens"):
            moment = getattr(self, name)
            if moment and self.planned_start and moment > self.planned_start:
                raise ValidationError({name: _("That is after the planned start.")})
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
    def is_series(self) -> bool:
        return issubclass(format_named(self.format), SeriesFormat)

    @property
    def is_scoreboard(self) -> bool:
        """Whether it is rated as one match. Any other contest has a match for each pairing."""
        return issubclass(format_named(self.format), ScoreboardFormat)

    @property
    def places_left(self) -> int | None:
        """None without a cap. Whoever withdraws gives their place up."""
        if self.cap is None:
            return None
        return max(0, self.cap - self.entrants.filter(withdrawn=False).count())

    def check_room(self, entrants: int) -> None:
        left = self.places_left
        if left == 0:
            full = gettext("This contest is full: all %d places are taken.")
            raise ValidationError(full % self.cap)
        if left and entrants > left:
            message = ngettext(
                "That is over the contest’s cap: only %d place is left.",
                "That is over the contest’s cap: only %d places are left.",
                left,
            )
            raise ValidationError(message % left)

    @property
    def is_live(self) -> bool:
        return self.state == State.RUNNING

    @property
    def is_upcoming(self) -> bool:
        return self.state == State.DRAFT and self.sign_up != SignUp.PRIVATE

    @property
    def has_page(self) -> bool:
        return self.state != State.DRAFT or self.is_upcoming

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
