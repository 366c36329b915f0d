"""Keeps the site's one row in being, and date-only matches on their dates."""

from datetime import datetime
from functools import cache
from typing import Any

from django.apps import AppConfig
from django.db import connection
from django.db.models.signals import post_migrate, pre_delete, pre_save
from django.dispatch import receiver

from contests.models import Match, Player, Site, StartingRating
from contests.results import midnight
from contests.signals import history_changed
from contests.transactions import new_token


@receiver(post_migrate)
def create_site(app_config: AppConfig, **kwargs: Any) -> None:
    if (
        app_config.name != "contests"
        or "contests_site" not in connection.introspection.table_names()
    ):
        return
    # An upgrade may draw pages differently, so it retires the cached ones.
    if not Site.objects.update(token=new_token()):
        Site.objects.create()


@receiver(pre_save, sender=Site)
def keep_dates_in_new_zone(instance: Site, raw: bool, **kwargs: Any) -> None:
    stored = None if raw else Site.objects.only("time_zone").first()
    if stored is None or stored.time_zone == instance.time_zone:
        return

    @cache
    def moved(played_at: datetime) -> Any:
        day = played_at.astimezone(stored.zone).date()
        return connection.ops.adapt_datetimefield_value(midnight(day, instance.zone))

    dated = Match.everything.filter(time_known=False)
    rows = [(moved(played_at), pk) for played_at, pk in dated.values_list("played_at", "pk")]
    with connection.cursor() as cursor:
        cursor.executemany("UPDATE contests_match SET played_at = %s WHERE id = %s", rows)
    for category_id in dated.values_list("category_id", flat=True).distinct():
        history_changed.send(Site, category_id=category_id, since=None)


@receiver(pre_delete, sender=Player)
def announce_lost_starting_ratings(instance: Player, **kwargs: Any) -> None:
    # A cascade goes round the queryset that would have announced them.
    StartingRating.announce(instance.starting_ratings.all(), before=True)
