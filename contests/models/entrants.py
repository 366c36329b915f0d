"""Who is in a contest, and what they did there. No player's name is stored here."""

from typing import Self

from django.db import models
from django.db.models import F, Q
from django.utils.translation import gettext_lazy as _

from contests.formats.base import MAX_ROUNDS
from contests.formats.scoring import Verdict
from contests.models.announced import AnnouncedModel, AnnouncedQuerySet
from contests.models.categories import between
from contests.models.contests import Contest
from contests.transactions import current_write

VERDICT_NAMES = {
    Verdict.ACCEPTED.value: _("Accepted"),
    Verdict.WRONG_ANSWER.value: _("Wrong answer"),
    Verdict.TIME_LIMIT.value: _("Time limit"),
    Verdict.MEMORY_LIMIT.value: _("Memory limit"),
    Verdict.RUNTIME_ERROR.value: _("Run-time error"),
    Verdict.REJECTED.value: _("Rejected"),
    Verdict.COMPILE_ERROR.value: _("Compile error"),
    Verdict.PENDING.value: _("Pending"),
    Verdict.IGNORED.value: _("Ignored"),
}
LARGEST = 10**9


class ContestPart(AnnouncedModel):
    """A row whose contest is brought up to date by the end of any write to it."""

    announces = True
    path_to_contest = "contest_id"
    path_to_entrant = ""  # on rows that bear on one entrant's line of the scoreboard

    class Meta:
        abstract = True

    @classmethod
    def announce(cls, rows: models.QuerySet[Self], *, before: bool) -> None:
        write = current_write()
        write.contests.update(rows.values_list(cls.path_to_contest, flat=True).distinct())
        if cls.path_to_entrant:
            write.entrants.update(rows.values_list(cls.path_to_entrant, flat=True))


class Entrant(ContestPart):
    """One player or one team."""

    path_to_entrant = "pk"

    contest = models.ForeignKey(Contest, models.CASCADE, related_name="entrants", db_index=False)
    team = models.CharField(_("team name"), max_length=200, blank=True)
    # None until the start, and for a late entry.
    seed = models.PositiveIntegerField(null=True, editable=False)
    # Where the organiser put them in the list before the start. The rest follow, as entered.
    list_position = models.PositiveIntegerField(null=True, editable=False)
    outside_rating = models.PositiveIntegerField(
        _("outside rating"), null=True, blank=True, validators=between(0, 1_000_000)
    )
    checked_in = models.BooleanField(default=False, db_default=False, editable=False)
    withdrawn = models.BooleanField(_("withdrawn"), default=False)
    # What withdrawing gave up: rounds that were undecided then. A scoreboard is one round.
    forfeited_rounds = models.JSONField(default=list, db_default=[], editable=False)
    # Their place in their group, where the organiser has ruled on it and results do not decide.
    group_place = models.PositiveIntegerField(null=True, editable=False)
    disqualified = models.BooleanField(_("disqualified"), default=False)
    out_in = models.PositiveIntegerField(_("out in round"), null=True, blank=True)
    place = models.PositiveIntegerField(
        _("place"),
        null=True,
        blank=True,
        validators=between(1, LARGEST),
        help_text=_("Only the order matters. Empty for an entrant who did not take part."),
    )

    # The scoreboard's line: as given for final standings, and else worked out from submissions.
    solved = models.PositiveIntegerField(_("solved"), null=True, blank=True)
    penalty = models.BigIntegerField(_("penalty"), null=True, blank=True)
    points = models.FloatField(_("points"), null=True, blank=True, validators=between(-1e15, 1e15))
    cells = models.JSONField(default=dict, editable=False)
    # Stored so that a large scoreboard pages quickly. A tournament's ranks are never stored.
    rank = models.PositiveIntegerField(null=True, editable=False)

    objects = AnnouncedQuerySet.as_manager()

    class Meta:
        verbose_name = _("entrant")
        default_permissions = ()
        indexes = [models.Index(name="entrant_by_rank", fields=["contest", "rank", "id"])]

    def __str__(self) -> str:
        regulars = (m for m in self.members.all() if not (m.is_substitute or m.is_invited))
        return self.team or " & ".join(member.player.name for member in regulars)


class Member(ContestPart):
    contest = models.ForeignKey(Contest, models.CASCADE, related_name="members", db_index=False)
    entrant = models.ForeignKey(Entrant, models.CASCADE, related_name="members")
    player = models.ForeignKey("Player", models.PROTECT, related_name="memberships")
    # On the bench. Who played a match is read from the match, so this can change at any time.
    is_substitute = models.BooleanField(default=False, db_default=False)
    # Rounds in which they were picked to play. In any other round, the team's regulars do.
    picked_for = models.JSONField(default=list, db_default=[])
    # Named by a team-mate, and yet to agree. Only in a draft.
    is_invited = models.BooleanField(default=False, db_default=False)

    objects = AnnouncedQuerySet.as_manager()

    class Meta:
        default_permissions = ()
        constraints = [
            models.UniqueConstraint(name="player_once_in_contest", fields=["contest", "player"])
        ]


class Submission(ContestPart):
    path_to_contest = "entrant__contest_id"
    path_to_entrant = "entrant_id"

    entrant = models.ForeignKey(
        Entrant, models.CASCADE, related_name="submissions", verbose_name=_("entrant")
    )
    problem = models.CharField(_("problem"), max_length=100)
    minute = models.FloatField(_("minute"), validators=between(0, LARGEST))
    verdict = models.CharField(_("verdict"), max_length=3, choices=VERDICT_NAMES)
    score = models.FloatField(
        _("score"), null=True, blank=True, validators=between(-LARGEST, LARGEST)
    )

    objects = AnnouncedQuerySet.as_manager()

    class Meta:
        verbose_name = _("submission")
        default_permissions = ()

    def __str__(self) -> str:
        return f"{self.problem}, {self.minute:g}"


class Pairing(ContestPart):
    """Two entrants at a table, one with the bye, or none for a series' game, which is open to all.

    The result is whatever the match says.
    """

    contest = models.ForeignKey(Contest, models.CASCADE, related_name="pairings", db_index=False)
    round = models.PositiveIntegerField()
    table = models.PositiveIntegerField()
    first = models.ForeignKey(Entrant, models.RESTRICT, null=True, related_name="+")
    second = models.ForeignKey(Entrant, models.RESTRICT, null=True, related_name="+")
    # The id outlives the match, so that a deleted match that is restored returns to its table.
    match = models.OneToOneField(
        "Match", models.DO_NOTHING, null=True, db_constraint=False, related_name="pairing"
    )

    objects = AnnouncedQuerySet.as_manager()

    class Meta:
        default_permissions = ()
        constraints = [
            models.UniqueConstraint(
                name="one_pairing_a_table", fields=["contest", "round", "table"]
            ),
            models.CheckConstraint(name="nobody_meets_themselves", condition=~Q(first=F("second"))),
        ]


class Bye(ContestPart):
    """A round that an entrant sits out by arrangement."""

    path_to_contest = "entrant__contest_id"

    class Worth(models.TextChoices):
        DRAW = "draw", _("Worth a draw")
        NOTHING = "nothing", _("Worth nothing")
        WIN = "win", _("Worth a win")

    entrant = models.ForeignKey(Entrant, models.CASCADE, related_name="byes", db_index=False)
    round = models.PositiveIntegerField(_("round"), validators=between(1, MAX_ROUNDS))
    worth = models.CharField(_("worth"), max_length=10, choices=Worth, default=Worth.DRAW)

    objects = AnnouncedQuerySet.as_manager()

    class Meta:
        default_permissions = ()
        constraints = [models.UniqueConstraint(name="one_bye_a_round", fields=["entrant", "round"])]
