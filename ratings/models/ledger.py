"""What the results mean. Only a replay writes these tables; see docs/architecture.md."""

from datetime import datetime
from functools import cached_property
from typing import Any, ClassVar, Self

from django.db import models
from django.db.models import Case, Exists, F, OuterRef, Q, Subquery, When

from contests.models import Category, Match, Participant, Player, StartingRating
from contests.models.categories import MAX_MATCHES_BEFORE
from ratings.engine.rules import Rules, load_rules
from ratings.engine.tiers import Tiers
from ratings.ledger.points import END, Point, moment

# Whether readers see a row: from its generation, time and match, then its ledger's generation and
# cut. A CASE, so that it filters a range of rows and never competes with it for the index.
VISIBLE = "{0} <= CASE WHEN {0} = {3} OR ({1}, {2}) < ({4}, {5}) THEN {3} ELSE -1 END"


class Ledger(models.Model):
    """Says which of a category's entries and checkpoints readers see.

    They see the live generation, and older generations before the cut. A long replay writes the
    next generation unseen, then switches to it by updating this one row.
    """

    category = models.OneToOneField(
        Category, models.CASCADE, primary_key=True, related_name="ledger"
    )
    # The rules that the visible entries follow, which lag the category's during a long replay.
    applied_rules = models.JSONField(default=dict)
    first_at = models.BigIntegerField(null=True)
    latest_at = models.BigIntegerField(null=True)

    generation = models.IntegerField(default=0)
    cut_at = models.BigIntegerField(default=END.at)
    cut_match_id = models.BigIntegerField(default=END.match_id)

    # The last generation begun, and the lease of whoever is building it.
    claimed_generation = models.IntegerField(default=0)
    seen_at = models.DateTimeField(null=True)

    class Meta:
        default_permissions = ()

    @cached_property
    def rules(self) -> Rules:
        return load_rules(self.applied_rules)

    @cached_property
    def tiers(self) -> Tiers:
        return Tiers(self.rules)

    @property
    def cut(self) -> Point:
        return Point(self.cut_at, self.cut_match_id)


class StaleMark(models.Model):
    """The ledger is wrong from this point on. Only ever inserted or deleted, so none is lost."""

    ledger = models.ForeignKey(Ledger, models.CASCADE, related_name="marks")
    at = models.BigIntegerField()
    match_id = models.BigIntegerField()
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        default_permissions = ()


class EntryQuerySet(models.QuerySet["Entry"]):
    def of_player(self, player_id: int, category_id: int | None = None) -> Self:
        """Found through the player's matches, since the ledger has no index by player."""
        played = Participant.objects.filter(player_id=player_id).values("match_id")
        entries = self.filter(match_id__in=played, player_id=player_id)
        return entries if category_id is None else entries.within(category_id)

    def within(self, category_id: int) -> Self:
        """Narrow a few entries to a category, without tempting the planner to scan all of it."""
        return self.alias(unindexed=F("category_id") + 0).filter(unindexed=category_id)

    def credited(self) -> Self:
        """Add `credit`: the matches that count toward being established, which may be brought."""
        brought = StartingRating.objects.filter(
            category=OuterRef("category_id"), player=OuterRef("player_id"), established=True
        )
        head_start = Case(When(Exists(brought), then=MAX_MATCHES_BEFORE), default=0)
        return self.annotate(credit=F("matches") + head_start)

    def in_order(self) -> Self:
        return self.order_by("at", "match_id")


class _IsVisible(models.Func):
    output_field = models.BooleanField()

    def as_sql(self, compiler: Any, *args: Any, **kwargs: Any) -> tuple[str, list[Any]]:
        columns = (compiler.compile(column)[0] for column in self.get_source_expressions())
        return VISIBLE.format(*columns), []


class VisibleEntries(models.Manager["Entry"]):
    def get_queryset(self) -> EntryQuerySet:
        row = map(OuterRef, ("generation", "at", "match_id"))
        shown = Ledger.objects.filter(pk=OuterRef("category_id")).values(
            shown=_IsVisible(*row, "generation", "cut_at", "cut_match_id")
        )
        return EntryQuerySet(self.model, using=self._db).filter(Subquery(shown))

    def of_player(self, player_id: int, category_id: int | None = None) -> EntryQuerySet:
        return self.get_queryset().of_player(player_id, category_id)


class LedgerRow(models.Model):
    # No database constraints: a row must outlive its match, or replay could not undo it.
    category = models.ForeignKey(
        Category, models.CASCADE, db_constraint=False, db_index=False, related_name="+"
    )
    generation = models.IntegerField()
    at = models.BigIntegerField()
    match = models.ForeignKey(
        Match, models.DO_NOTHING, db_constraint=False, db_index=False, related_name="+"
    )

    class Meta:
        abstract = True
        default_permissions = ()


class Entry(LedgerRow):
    """What one rated match did to one player. `engine.rater.Change` describes the columns."""

    player = models.ForeignKey(
        Player, models.DO_NOTHING, db_constraint=False, db_index=False, related_name="+"
    )
    side = models.IntegerField()

    rating = models.FloatField()
    deviation = models.FloatField()
    volatility = models.FloatField()
    matches = models.IntegerField()
    peak = models.FloatField()
    floor = models.FloatField()
    rating_before = models.FloatField()
    deviation_before = models.FloatField()
    adjustment = models.FloatField()
    expected = models.FloatField()
    actual = models.FloatField()
    k = models.FloatField()
    side_rating = models.FloatField()
    opponent_rating = models.FloatField()
    advantage = models.FloatField()
    margin = models.FloatField()
    place = models.IntegerField()
    sides = models.IntegerField()
    outcome = models.SmallIntegerField()
    settled = models.SmallIntegerField()
    experience = models.FloatField(db_default=0.0)
    # Packed floats, if the system keeps them: the player's `State.own`, and on one entry of each
    # match, the system's beliefs after it.
    own = models.BinaryField(null=True)
    beliefs = models.BinaryField(null=True)

    credit: int  # see `EntryQuerySet.credited`

    objects: ClassVar[VisibleEntries] = VisibleEntries()

    class Meta(LedgerRow.Meta):
        # All grow at their end, so a replay's cost stays in step with its length.
        indexes = [
            models.Index(name="entry_in_order", fields=["category", "at", "match"]),
            models.Index(name="entry_by_match", fields=["match", "player"]),
            # The few entries in which a floor added points, for the category's page to sum.
            models.Index(
                name="entry_on_floor",
                fields=["category", "at", "match", "generation", "player", "adjustment"],
                condition=Q(adjustment__gt=0, rating=F("floor")),
            ),
        ]

    @property
    def played_at(self) -> datetime:
        return moment(self.at)


class Checkpoint(LedgerRow):
    """Players' states just after a match, packed: everyone's, or those changed since the last."""

    # Names the content, for readers that keep it in memory; ids may repeat after a restore.
    stamp = models.BigIntegerField()
    # How many states stand in the partial checkpoints since the last whole one. 0: this is whole.
    backlog = models.IntegerField()
    states = models.BinaryField()

    class Meta(LedgerRow.Meta):
        indexes = [
            models.Index(
                name="checkpoint_in_order",
                fields=["category", "at", "match", "generation", "backlog", "stamp"],
            )
        ]
