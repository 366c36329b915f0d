from typing import Any

from django.db.models.signals import pre_delete
from django.dispatch import receiver

from contests.audit.recording import note_changes, remember_versions
from contests.models import Player
from contests.models.imports import hidden_imports
from contests.models.revisions import DeletedPlayer
from contests.signals import matches_changed, matches_changing
from contests.transactions import Write


@receiver(matches_changing)
def before_matches_change(match_ids: list[int], write: Write, **kwargs: Any) -> None:
    remember_versions(match_ids, write)


@receiver(matches_changed)
def after_matches_change(match_ids: list[int], write: Write, **kwargs: Any) -> None:
    note_changes(match_ids, write)


@receiver(pre_delete, sender=Player)
def remember_player(instance: Player, **kwargs: Any) -> None:
    # An import that is undone takes its players with it for good.
    if instance.source_id is None or not hidden_imports().filter(pk=instance.source_id).exists():
        DeletedPlayer(instance.pk, instance.name, instance.external_id or "").save()
