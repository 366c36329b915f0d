"""Listens to what `contests` announces, and marks what it has made stale."""

from collections import defaultdict
from dataclasses import asdict
from datetime import datetime
from typing import Any

from django.db import transaction
from django.db.models.signals import post_save, pre_delete
from django.dispatch import receiver

from contests.models import Category, Match, Site, StartingRating
from contests.signals import (
    bars_changing,
    contest_changed,
    contest_refreshed,
    history_changed,
    matches_changed,
    matches_changing,
)
from ratings.engine.rules import DEFAULT_PRESET, PRESETS
from ratings.fingerprints import count_write
from ratings.ledger.catching_up import mark_stale
from ratings.ledger.points import BEGINNING, Point, micros
from ratings.models import CategoryRules, Ledger
from ratings.models.rules import seasons_changed
from ratings.queries.contest_ratings import fix_rating_changes
from ratings.seasons.keeping import (
    follow_time_zone,
    retire_seasons_at,
    retire_seasons_of,
    retire_seasons_since,
)
from ratings.trophies import award_trophies


@receiver([matches_changing, matches_changed])
def matches_touched(match_ids: list[int], **kwargs: Any) -> None:
    rated = Match.everything.filter(pk__in=match_ids, status=Match.Status.PLAYED)
    touched: dict[tuple[int, str], list[Point]] = defaultdict(list)
    columns = "category_id", "category__rules__season_length", "played_at", "pk"
    for category_id, season_length, played_at, pk in rated.values_list(*columns):
        touched[category_id, season_length].append(Point(micros(played_at), pk))
    for (category_id, season_length), points in touched.items():
        mark_stale(category_id, min(points))
        count_write(category_id)
        if season_length:
            retire_seasons_at(category_id, season_length, {point.at for point in points})


@receiver(history_changed)
def history_touched(sender: type, category_id: int, since: datetime | None, **kwargs: Any) -> None:
    point = Point(micros(since)) if since else BEGINNING
    mark_stale(category_id, point)
    if sender is not CategoryRules:
        count_write(category_id)
    if sender is not StartingRating:
        retire_seasons_since(category_id, point)


@receiver(seasons_changed)
def lay_out_seasons(category_id: int, **kwargs: Any) -> None:
    retire_seasons_since(category_id)


@receiver(post_save, sender=Site)
def move_seasons_edges(created: bool, raw: bool, **kwargs: Any) -> None:
    if not (created or raw):
        follow_time_zone()


@receiver(bars_changing)
def bars_touched(player_ids: list[int], **kwargs: Any) -> None:
    retire_seasons_of(player_ids)


@receiver(contest_refreshed)
def follow_podium(contest_id: int, **kwargs: Any) -> None:
    award_trophies(contest_id)


@receiver(contest_changed)
def contest_touched(contest_id: int, **kwargs: Any) -> None:
    transaction.on_commit(lambda: fix_rating_changes(pk=contest_id), robust=True)


@receiver(post_save, sender=Category)
def open_ledger(instance: Category, created: bool, raw: bool, **kwargs: Any) -> None:
    if created and not raw:
        rules, stored = PRESETS[DEFAULT_PRESET], CategoryRules(category_id=instance.pk)
        Ledger.objects.create(category_id=instance.pk, applied_rules=asdict(rules))
        stored.set_rules(rules)
        stored.save(force_insert=True)


@receiver(pre_delete, sender=Category)
def lock_ledger(instance: Category, **kwargs: Any) -> None:
    # A replay locks the ledger and then its entries. The cascade would go the other way round.
    Ledger.objects.select_for_update().filter(pk=instance.pk).first()
