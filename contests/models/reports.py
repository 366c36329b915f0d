"""What players say was played. Nothing here is public, and ratings never read it."""

from datetime import datetime, timedelta
from functools import cached_property
from typing import Self

from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from contests.models.categories import Policy
from contests.models.players import Player

LONGEST_BACKDATING = timedelta(weeks=1)
MAX_NOTE_LENGTH = 300


class State(models.TextChoices):
    PENDING = "pending", _("Waiting")
    DISPUTED = "disputed", _("Disputed")
    # The other account in a dispute, or a request to correct a rated match.
    OBJECTION = "objection", _("Objection")
    ACCEPTED = "accepted", _("Accepted")
    WITHDRAWN = "withdrawn", _("Withdrawn")
    REJECTED = "rejected", _("Rejected")
    # Its table was filled or taken away, or two of its players were merged.
    OVERTAKEN = "overtaken", _("No longer applies")


OPEN = (State.PENDING, State.DISPUTED, State.OBJECTION)


class Role(models.TextChoices):
    REPORTED = "reported"
    AGREED = "agreed"


class ReportQuerySet(models.QuerySet["Report"]):
    def open(self) -> Self:
        return self.filter(state__in=OPEN)

    def of(self, player: Player) -> Self:
        return self.filter(pk__in=ReportedPlayer.objects.filter(player=player).values("report"))

    def by(self, player: Player) -> Self:
        return self.filter(lines__player=player, lines__role=Role.REPORTED)

    def cases(self) -> Self:
        """One open report for each game: the second account in a dispute is left out."""
        return self.open().filter(disputes=None)

    def whole(self) -> Self:
        lines = ReportedPlayer.objects.select_related("player__user").order_by("pk")
        related = self.select_related("category", "contest")
        return related.prefetch_related(models.Prefetch("lines", lines))


class Report(models.Model):
    """One player's account of one game."""

    State = State

    state = models.CharField(_("state"), max_length=10, choices=State, default=State.PENDING)
    category = models.ForeignKey("Category", models.CASCADE, related_name="reports")
    played_at = models.DateTimeField(_("played"))
    # For each side, the fields of its `SideResult` but the players.
    sides = models.JSONField()
    # As in "11-9 7-11 11-5", from the first side's point of view.
    sets = models.TextField(blank=True)
    # False for an objection that only says no. Its sides then repeat what it objects to.
    gives_result = models.BooleanField(default=True)
    note = models.CharField(_("note"), max_length=MAX_NOTE_LENGTH, blank=True)

    created_at = models.DateTimeField(_("reported"), default=timezone.now, db_index=True)
    # When silence counts as consent, if it ever does.
    due_at = models.DateTimeField(null=True)
    # The reporter says that this is none of the games played up to then.
    after = models.DateTimeField(null=True)

    disputes = models.ForeignKey("self", models.CASCADE, null=True, related_name="objections")
    # What it became, asks to correct, or (while pending) may be a second account of.
    # The id outlives a deleted match, which may be restored.
    match = models.ForeignKey(
        "Match", models.DO_NOTHING, null=True, db_constraint=False, related_name="+"
    )
    contest = models.ForeignKey("Contest", models.CASCADE, null=True, related_name="reports")
    round = models.PositiveIntegerField(null=True)
    table = models.PositiveIntegerField(null=True)

    objects = ReportQuerySet.as_manager()

    class Meta:
        verbose_name = _("report")
        default_permissions = ()
        indexes = [
            models.Index(name="report_by_state", fields=["state", "due_at"]),
            models.Index(name="report_by_time", fields=["played_at"]),
        ]
        constraints = [
            models.CheckConstraint(name="report_state_known", condition=Q(state__in=State.values))
        ]

    def __str__(self) -> str:
        return gettext("Report %d") % self.pk

    @property
    def is_open(self) -> bool:
        return self.state in OPEN

    @property
    def may_be_rematch(self) -> bool:
        """Whether it was filed as a result, and only taken for an objection."""
        return self.state == State.OBJECTION and self.after is not None

    @property
    def is_correction(self) -> bool:
        return self.state == State.OBJECTION and self.match_id is not None

    @cached_property
    def reporter_line(self) -> "ReportedPlayer":
        return next(line for line in self.lines.all() if line.role == Role.REPORTED)

    @property
    def reporter(self) -> Player:
        return self.reporter_line.player

    @property
    def opponent_lines(self) -> list["ReportedPlayer"]:
        return [line for line in self.lines.all() if line.side != self.reporter_line.side]

    @property
    def confirmer(self) -> Player | None:
        return next((line.player for line in self.opponent_lines if line.role), None)

    def line_of(self, player: Player) -> "ReportedPlayer | None":
        return next((line for line in self.lines.all() if line.player_id == player.pk), None)

    @property
    def policy(self) -> str:
        """An organiser who lets players report overrules a category that does not."""
        policy = self.category.report_policy
        if self.contest is None:
            return policy
        if not self.contest.players_report:
            return Policy.ADMINS
        return Policy.CONFIRM if policy == Policy.ADMINS else policy

    @property
    def held_because(self) -> str:
        """Why only an admin can accept it, if that is so."""
        if self.created_at - self.played_at > LONGEST_BACKDATING:
            return gettext("It was reported more than a week after it was played.")
        if self.match_id:
            return gettext("A match between these players was entered meanwhile.")
        if self.reporter.barred:
            return gettext("Its reporter is barred.")
        if self.policy == Policy.ADMINS:
            return gettext("Only admins enter these results now.")
        return ""

    @property
    def opponent_has_login(self) -> bool:
        logins = (getattr(line.player, "user", None) for line in self.opponent_lines)
        return any(login and login.is_reachable for login in logins)

    @property
    def needs_admin(self) -> bool:
        """Whether it is open, and neither an opponent nor the clock can be counted on."""
        if self.state != State.PENDING:
            return self.is_open
        answerable = self.policy == Policy.CONFIRM and self.opponent_has_login
        return bool(self.held_because) or not (answerable or self.times_out_at)

    @property
    def times_out_at(self) -> datetime | None:
        applies = self.state == State.PENDING and self.policy != Policy.CONFIRM
        return (
            self.due_at if applies and self.opponent_has_login and not self.held_because else None
        )


class ReportedPlayer(models.Model):
    """One player in one report. Only this refers to players, so a merge moves all at once."""

    report = models.ForeignKey(Report, models.CASCADE, related_name="lines")
    player = models.ForeignKey(Player, models.CASCADE, related_name="+")
    side = models.PositiveIntegerField()
    # Empty until the player has said something.
    role = models.CharField(max_length=10, choices=Role, blank=True)

    class Meta:
        verbose_name = _("place in a report")
        verbose_name_plural = _("places in reports")
        default_permissions = ()

    def __str__(self) -> str:
        return str(self.player)
