from collections.abc import Sequence
from datetime import date, datetime
from typing import Any, ClassVar, Self

from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from contests.models.announced import AnnouncedModel, AnnouncedQuerySet
from contests.models.imports import hidden_imports
from contests.transactions import announce_matches, current_write

MAX_SCORE = 1e15
GUEST_NAME = _("Guest")


class Status(models.TextChoices):
    PLAYED = "played", _("Played")
    FORFEIT = "forfeit", _("Forfeit")
    UNRATED = "unrated", _("Unrated")
    VOID = "void", _("Void")


class CurrentMatches(models.Manager["Match"]):
    def get_queryset(self) -> AnnouncedQuerySet["Match"]:
        return AnnouncedQuerySet(self.model, using=self._db).exclude(source__in=hidden_imports())


class Match(AnnouncedModel):
    """Two or more sides and their places. Rated in order of (played_at, id), if played."""

    announces = True
    Status = Status

    category = models.ForeignKey(
        "Category",
        models.PROTECT,
        related_name="matches",
        db_index=False,
        verbose_name=_("category"),
    )
    played_at = models.DateTimeField(_("played"), default=timezone.now)
    # If not, played_at is midnight in the site's time zone, and moves with that zone.
    time_known = models.BooleanField(_("time of day is known"), default=True)
    status = models.CharField(_("status"), max_length=10, choices=Status, default=Status.PLAYED)
    first_side = models.PositiveIntegerField(
        _("first side"),
        null=True,
        blank=True,
        help_text=_("The side that was at home, had White or moved first."),
    )
    neutral = models.BooleanField(
        _("neutral venue"), default=False, help_text=_("The first side had no advantage.")
    )
    title = models.CharField(_("title"), max_length=200, blank=True)
    # As in "11-9 7-11 11-5", from the first listed of two sides, whose scores are the sets won.
    # Null if there are none, so that adding the column rewrote no row.
    sets = models.TextField(_("set scores"), null=True, editable=False)  # noqa: DJ001
    source = models.ForeignKey(
        "Import", models.PROTECT, null=True, editable=False, related_name="matches"
    )

    objects: ClassVar[CurrentMatches] = CurrentMatches()
    # Also those of an import that is not done.
    everything = AnnouncedQuerySet.as_manager()

    class Meta:
        verbose_name = _("match")
        verbose_name_plural = _("matches")
        base_manager_name = "everything"
        indexes = [
            models.Index(name="match_in_category", fields=["category", "played_at", "id"]),
            models.Index(name="match_by_time", fields=["played_at", "id"]),
            # For the admin's filter and search. Most matches are in neither, so they cost little.
            models.Index(
                name="match_not_played", fields=["played_at", "id"], condition=~Q(status="played")
            ),
            models.Index(name="match_titled", fields=["title"], condition=~Q(title="")),
        ]
        constraints = [
            models.CheckConstraint(
                name="match_status_known", condition=Q(status__in=Status.values)
            ),
            models.CheckConstraint(
                name="match_first_side_from_one",
                condition=Q(first_side=None) | Q(first_side__gte=1),
            ),
        ]

    def __str__(self) -> str:
        return self.title or gettext("Match %(id)s") % {"id": self.pk}

    def get_absolute_url(self) -> str:
        return reverse("match", args=[self.pk])

    @property
    def played(self) -> datetime | date:
        """When it was played, in the active time zone: a date if that is all that is known."""
        local = timezone.localtime(self.played_at)
        return local if self.time_known else local.date()

    @classmethod
    def announce(cls, rows: models.QuerySet[Self], *, before: bool) -> None:
        announce_matches(rows.values_list("pk", flat=True), before=before)


class ParticipantQuerySet(AnnouncedQuerySet["Participant"]):
    def update(self, **values: Any) -> int:
        if values.keys() & {"match", "match_id"}:
            raise TypeError("Participants cannot change match in bulk; use correct_match.")
        return super().update(**values)


class Participant(AnnouncedModel):
    """One player or guest in one match. Teammates share a side, and with it a place and a score."""

    announces = True

    match = models.ForeignKey(Match, models.CASCADE, related_name="participants", db_index=False)
    # Null for a guest.
    player = models.ForeignKey(
        "Player", models.PROTECT, null=True, related_name="participations", db_index=False
    )
    side = models.PositiveIntegerField(_("side"))
    place = models.PositiveIntegerField(_("place"))
    score = models.FloatField(_("score"), null=True, blank=True)

    objects = ParticipantQuerySet.as_manager()

    class Meta:
        verbose_name = _("participant")
        base_manager_name = "objects"
        indexes = [models.Index(name="participant_by_player", fields=["player", "match"])]
        constraints = [
            models.UniqueConstraint(name="player_once_in_match", fields=["match", "player"]),
            models.CheckConstraint(
                name="side_and_place_from_one", condition=Q(side__gte=1, place__gte=1)
            ),
            models.CheckConstraint(
                name="score_is_finite",
                condition=Q(score=None) | Q(score__range=(-MAX_SCORE, MAX_SCORE)),
            ),
        ]

    def __str__(self) -> str:
        return str(self.player or GUEST_NAME)

    @classmethod
    def announce_arrivals(cls, rows: Sequence[Self]) -> None:
        # A row made before its match was saved has no match_id yet.
        joined = {row.match_id or row.match.pk for row in rows}
        announce_matches(joined - current_write().matches, before=True)

    @classmethod
    def announce(cls, rows: models.QuerySet[Self], *, before: bool) -> None:
        announce_matches(rows.values_list("match_id", flat=True), before=before)
