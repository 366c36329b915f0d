"""One import at a time, so that what each has checked stays true until it is done."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from contests.actor import current_actor
from contests.audit.recording import note_event
from contests.heartbeat import heartbeat, silent_since
from contests.importing.clearing import clear_away
from contests.models import Import, Site
from contests.models.revisions import Action
from contests.names import clean_name
from contests.progress import Progress, no_progress
from contests.transactions import writing


def left_behind() -> QuerySet[Import]:
    """Imports whose process died while writing their rows or clearing them away."""
    return Import.objects.filter(seen_at__lt=silent_since())


@contextmanager
def importing(
    file_name: str, file_digest: str = "", progress: Progress = no_progress
) -> Iterator[Import]:
    """A pending import. Unless the block calls `publish`, all its rows are removed again."""
    while (source := _begin(file_name, file_digest)) is None:
        progress(_("Waiting for another import to finish"), 0, 0)
        time.sleep(0.5)
        clear_left_behind(progress)
    try:
        with alive(source):
            yield source
    finally:
        if _mine(source).filter(state=Import.State.PENDING).update(state=Import.State.FAILED):
            with alive(source):
                clear_away(source, progress)
            source.delete()


def publish(source: Import) -> None:
    """Call it inside the write that announces the import's matches."""
    with writing():
        check_alive(source)
        source.state, source.seen_at = Import.State.DONE, None
        source.save()
        note_event(Action.IMPORTED, source.pk, user=source.user)


def check_alive(source: Import) -> None:
    """Call it in each transaction: a process that was suspended may have been given up on."""
    if not _mine(source).filter(state=Import.State.PENDING).update(seen_at=timezone.now()):
        raise ValidationError(_("The import stood still for too long and was dropped. Try again."))


@contextmanager
def alive(source: Import) -> Iterator[None]:
    with heartbeat(lambda: _mine(source).update(seen_at=timezone.now())):
        yield


def clear_left_behind(progress: Progress = no_progress) -> None:
    for source in left_behind():
        state = Import.State.FAILED if source.state == Import.State.PENDING else source.state
        if left_behind().filter(pk=source.pk).update(state=state, seen_at=timezone.now()):
            with alive(source):
                clear_away(source, progress)


def _mine(source: Import) -> QuerySet[Import]:
    return Import.objects.filter(pk=source.pk, seen_at__isnull=False)


def _begin(file_name: str, file_digest: str) -> Import | None:
    with transaction.atomic():
        # The lock that `writing` takes, without retiring every cached page at each try.
        list(Site.objects.select_for_update().values("pk"))
        if Import.objects.filter(seen_at__isnull=False).exists():
            return None
        return Import.objects.create(
            file_name=clean_name(file_name)[-255:],
            file_digest=file_digest,
            user=current_actor(),
            seen_at=timezone.now(),
        )
