"""Seasons' kept boards, and trophies. All follow from the results, so no backup holds them."""

from functools import cached_property
from typing import Self

from django.db import models
from django.db.models import F, Q
from django.utils import timezone

from contests.models import Category, Contest, Entrant, Player
from ratings.engine.rules import Rules, load_rules
from ratings.ledger.points import micros
from ratings.seasons.periods import Period

STALE = Q(rated_changes__lt=F("changes"))


class SeasonQuerySet(models.QuerySet["Season"]):
    def stale(self) -> Self:
        return self.filter(STALE)

    def finished(self) -> Self:
        return self.filter(stop__lte=micros(timezone.now()))


class Season(models.Model):
    """There is one for each period with a rated match. `ratings.seasons.keeping` writes it."""

    category = models.ForeignKey(Category, models.CASCADE, related_name="+", db_index=False)
    key = models.CharField(max_length=7)
    # In microseconds. A match at `stop` is the next season's.
    start = models.BigIntegerField()
    stop = models.BigIntegerField()

    # How many writes have touched it, and how many of those the fields below hold.
    changes = models.BigIntegerField(default=1)
    rated_changes = models.BigIntegerField(default=0)
    applied_rules = models.JSONField(default=dict)
    # A `seasons.rating.Recap`. None until it is first rated.
    recap = models.JSONField(null=True)
    # Every player's state at its end. Last, so that reading the other columns skips it.
    states = models.BinaryField(default=b"")

    objects = SeasonQuerySet.as_manager()

    class Meta:
        default_permissions = ()
        constraints = [models.UniqueConstraint(name="one_season", fields=["category", "key"])]
        indexes = [models.Index(name="season_stale", fields=["start"], condition=STALE)]

    @property
    def period(self) -> Period:
        period = Period.named(self.key)
        assert period
        return period

    @property
    def is_stale(self) -> bool:
        return self.rated_changes < self.changes

    @cached_property
    def rules(self) -> Rules:
        return load_rules(self.applied_rules)


class SeasonTrophy(models.Model):
    """A place on a season's podium. It is a trophy once the season has finished."""

    season = models.ForeignKey(Season, models.CASCADE, related_name="trophies")
    # As in the ledger, no constraint: it follows a merge or a deletion by being worked out again.
    player = models.ForeignKey(Player, models.DO_NOTHING, db_constraint=False, related_name="+")
    place = models.IntegerField()
    rating = models.FloatField()

    class Meta:
        default_permissions = ()


class ContestTrophy(models.Model):
    """A place on a finished contest's podium, kept so that no profile works out standings."""

    contest = models.ForeignKey(Contest, models.CASCADE, related_name="+")
    # No constraint, since entrants are cleared in bulk. The end of that write clears this too.
    entrant = models.OneToOneField(
        Entrant, models.DO_NOTHING, db_constraint=False, related_name="+"
    )
    place = models.IntegerField()

    class Meta:
        default_permissions = ()
