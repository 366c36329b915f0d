"""Listens to what `contests` announces, and marks the ledger stale from the earliest point."""

from dataclasses import asdict
from datetime import datetime
from typing import Any

from django.db import transaction
from django.db.models.signals import post_save, pre_delete
from django.dispatch import receiver

from contests.models import Category, Match
from contests.signals import contest_changed, history_changed, matches_changed, matches_changing
from ratings.engine.rules import DEFAULT_PRESET, PRESETS
from ratings.fingerprints import count_write
from ratings.ledger.catching_up import mark_stale
from ratings.ledger.points import BEGINNING, Point, micros
from ratings.models import CategoryRules, Ledger
from ratings.queries.contest_ratings import fix_rating_changes


@receiver([matches_changing, matches_changed])
def matches_touched(match_ids: list[int], **kwargs: Any) -> None:
    rated = Match.everything.filter(pk__in=match_ids, status=Match.Status.PLAYED)
    earliest: dict[int, Point] = {}
    for category_id, played_at, pk in rated.values_list("category_id", "played_at", "pk"):
        point = Point(micros(played_at), pk)
        earliest[category_id] = min(point, earliest.get(category_id, point))
    for category_id, point in earliest.items():
        mark_stale(category_id, point)
        count_write(category_id)


@receiver(history_changed)
def history_touched(sender: type, category_id: int, since: datetime | None, **kwargs: Any) -> None:
    mark_stale(category_id, Point(micros(since)) if since else BEGINNING)
    if sender is not CategoryRules:
        count_write(category_id)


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
