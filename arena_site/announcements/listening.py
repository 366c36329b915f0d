"""All that announcements add to a write: one query, and one row if anybody is listening."""

from typing import Any

from django.db.models.signals import pre_save
from django.dispatch import receiver

from arena_site.announcements.models import Change, Receiver
from contests.models import Site
from contests.models.site import Visibility
from contests.signals import contest_refreshed, write_ending
from contests.transactions import current_write


@receiver(contest_refreshed)
def note_contest(contest_id: int, **kwargs: Any) -> None:
    current_write().refreshed.add(contest_id)


@receiver(write_ending)
def store_change(revision_ids: list[int], contest_ids: list[int], **kwargs: Any) -> None:
    if listening := list(Receiver.objects.active().values_list("pk", flat=True)):
        Change.objects.create(revisions=revision_ids, contests=contest_ids, receivers=listening)


@receiver(pre_save, sender=Site)
def pause_when_site_closes(instance: Site, raw: bool, **kwargs: Any) -> None:
    """A channel that suited a public site may have readers who are not members."""
    closes = not raw and instance.visibility == Visibility.MEMBERS
    if closes and Site.objects.filter(visibility=Visibility.PUBLIC).exists():
        Receiver.objects.update(paused=True)
