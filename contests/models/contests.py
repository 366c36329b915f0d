"""Contests and their settings."""

from datetime import date, datetime
from typing import Self

from django.core.exceptions import ValidationError
from django.db import models
from django.db.models import F, Q
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from contests.formats.cards import Points
from contests.formats.tiebreaks import ROUND_ROBIN_ORDER, SWISS_ORDER, TieBreak
from contests.models.announced import AnnouncedModel, AnnouncedQuerySet
from contests.models.categories import between
from contests.transactions import current_write

When = date | datetime

MAX_ROUNDS = 999


class Format(models.TextChoices):
    SWISS = "swiss", _("Swiss")
    KNOCKOUT = "knockout", _("Knockout")
    ROUND_ROBIN = "round-robin", _("Round robin")
    DOUBLE_ROUND_ROBIN = "double-round-robin", _("Double round robin")
    ROYALE = "royale", _("Battle royale")
    ICPC = "icpc", _("ICPC scoring")
    POINTS = "points", _("Points scoring")
    STANDINGS = "standings", _("Final standings")


# A tournament is many duels. A contest of any other format is rated as one match.
ROUND_ROBINS = (Format.ROUND_ROBIN, Format.DOUBLE_ROUND_ROBIN)
TOURNAMENTS = (Format.SWISS, Format.KNOCKOUT, *ROUND_ROBINS)
JUDGED = (Format.ICPC, Format.POINTS)

TIE_BREAK_NAMES = {
    TieBreak.BUCHHOLZ_CUT1: _("Buchholz cut-1"),
    TieBreak.BUCHHOLZ: _("Buchholz"),
    TieBreak.SONNEBORN_BERGER: _("Sonneborn-Berger"),
    TieBreak.HEAD_TO_HEAD: _("Head to head"),
    TieBreak.WINS: _("Wins"),
    TieBreak.RATING_CHANGE: _("Rating change"),
}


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
    format = models.CharField(_("format"), max_length=20, choices=Format, blank=True)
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
    # None if only the date is known, as when it was typed up afterwards.
    started_at = models.DateTimeField(null=True, editable=False)

    rounds = models.PositiveSmallIntegerField(
        _("Swiss rounds"),
        null=True,
        blank=True,
        validators=between(1, MAX_ROUNDS),
        help_text=_("If empty: 3 for up to 8 entrants, 4 for up to 16, and so on."),
    )
    win_points = models.FloatField(_("points for a win"), default=1, validators=between(0, 100))
    draw_points = models.FloatField(_("for a draw"), default=0.5, validators=between(0, 100))
    loss_points = models.FloatField(_("for a loss"), default=0, validators=between(0, 100))
    # Empty for the format's usual order.
    tie_breaks = models.JSONField(_("tie-breaks"), default=list, blank=True)
    has_first_move = models.BooleanField(
        _("one side moves first"),
        default=True,
        help_text=_("Has White, serves or plays at home. It is recorded with each match."),
    )
    third_place = models.BooleanField(_("third-place match"), default=False)
    penalty_minutes = models.PositiveSmallIntegerField(
        _("penalty for a rejected run (minutes)"), default=20, validators=between(0, 1000)
    )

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
                name="contest_points_in_order",
                condition=Q(
                    win_points__gt=F("loss_points"),
                    draw_points__range=(F("loss_points"), F("win_points")),
                ),
                violation_error_message=_(
                    "A win must be worth more than a loss, and a draw must lie between them."
                ),
            ),
            models.CheckConstraint(
                name="started_contest_has_format_and_date",
                condition=Q(state=State.DRAFT) | Q(format__in=Format.values, date__isnull=False),
            ),
        ]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("contest", args=[self.slug])

    def clean(self) -> None:
        if self.state != State.DRAFT and not self.date:
            raise ValidationError({"date": _("A contest that has started needs its date.")})

    @property
    def is_tournament(self) -> bool:
        return self.format in TOURNAMENTS

    @property
    def is_live(self) -> bool:
        return self.state == State.RUNNING

    @property
    def began(self) -> When | None:
        return self.started_at or self.date

    @property
    def points(self) -> Points:
        return Points(self.win_points, self.draw_points, self.loss_points)

    @property
    def tie_break_order(self) -> list[TieBreak]:
        usual = ROUND_ROBIN_ORDER if self.format in ROUND_ROBINS else SWISS_ORDER
        return [TieBreak(name) for name in self.tie_breaks or usual]

    @classmethod
    def announce(cls, rows: models.QuerySet[Self], *, before: bool) -> None:
        write = current_write()
        for pk, format_, penalty_minutes in rows.values_list("pk", "format", "penalty_minutes"):
            write.contests.add(pk)
            write.scorings[pk].add((format_, penalty_minutes))
