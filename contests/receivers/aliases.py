from typing import Any

from django.db.models.signals import pre_save
from django.dispatch import receiver

from contests.models import Player
from contests.models.aliases import Alias


@receiver(pre_save, sender=Player)
def keep_old_name(
    instance: Player, raw: bool, update_fields: frozenset[str] | None, **kwargs: Any
) -> None:
    """Or the next import of the same file would create the player again."""
    if raw or instance.pk is None or "name" not in (update_fields or ["name"]):
        return
    old = Player.everything.filter(pk=instance.pk).exclude(name_key=instance.name_key).first()
    if old:
        aliases = Alias.objects.filter(player=instance, kind=Alias.Kind.NAME)
        aliases.filter(key__in=[old.name_key, instance.name_key]).delete()
        Alias.objects.create(player=instance, name=old.name)
