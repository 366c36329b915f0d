"""One import at a time, so that what each has checked stays true until it is done."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from contests.audit.recording import note_event
from contests.core.actor import current_user
from contests.core.jobs import start_job
from contests.core.lease import HELD, Lease, silent
from contests.core.progress import Progress, no_progress
from contests.importing.undoing import clear_away
from contests.models import Import, Site
from contests.models.audit import Action
from contests.names import clean_name
from contests.transactions import writing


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
        with source.lease.kept_alive():
            yield source
    finally:
        if _while_pending(source).renew(state=Import.State.FAILED):
            with source.lease.kept_alive():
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
    if not _while_pending(source).renew():
        raise ValidationError(_("The import stood still for too long and was dropped. Try again."))


def sweep_imports() -> None:
    if Import.objects.filter(silent()).exists():
        start_job(clear_left_behind, title=_("Clear away an interrupted import"), key="imports")


def clear_left_behind(progress: Progress = no_progress) -> None:
    """Remove the rows of imports whose process died while writing them or clearing them away."""
    for source in Import.objects.filter(silent()):
        state = Import.State.FAILED if source.state == Import.State.PENDING else source.state
        if source.lease.take(state=state):
            with source.lease.kept_alive():
                clear_away(source, progress)


def _while_pending(source: Import) -> Lease:
    return Lease(Import.objects.filter(pk=source.pk, state=Import.State.PENDING))


def _begin(file_name: str, file_digest: str) -> Import | None:
    with transaction.atomic():
        Site.lock()
        if Import.objects.filter(HELD).exists():
            return None
        return Import.objects.create(
            file_name=clean_name(file_name)[-255:],
            file_digest=file_digest,
            user=current_user(),
            seen_at=timezone.now(),
        )
