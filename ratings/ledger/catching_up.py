"""Marks ledgers stale, and brings them up to date."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import timedelta

from django.db import transaction
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _

from contests.core.jobs import start_job
from contests.core.lease import alive
from contests.core.progress import Progress, no_progress
from contests.models import Category, Job
from contests.models.jobs import UNFINISHED
from contests.transactions import writing
from ratings.ledger.points import BEGINNING, Point
from ratings.ledger.replay import Replayed, replay_if_short, replay_in_batches
from ratings.models import Ledger, StaleMark
from ratings.queries.contest_ratings import fix_rating_changes
from ratings.seasons.keeping import keep_seasons, retire_seasons_since
from ratings.trophies import award_missing_trophies, award_trophies_again

logger = logging.getLogger(__name__)

# A younger mark is about to be handled by the process that made it.
SWEEP_AFTER = timedelta(seconds=3)
RETRY_FAILED_AFTER = timedelta(minutes=1)

_watchers: ContextVar[tuple[list[Replayed], ...]] = ContextVar("watchers", default=())


def mark_stale(category_id: int, since: Point = BEGINNING) -> None:
    """Call it in the transaction of the write. The ledger catches up once that commits."""
    StaleMark.objects.create(ledger_id=category_id, at=since.at, match_id=since.match_id)
    # Robust, since the result is stored by then: if the replay fails, the sweep tries again.
    transaction.on_commit(lambda: catch_up(category_id), robust=True)


@contextmanager
def watching_replays() -> Iterator[list[Replayed]]:
    """Collects the replays that the block's writes cause. Enter it outside their transaction."""
    seen: list[Replayed] = []
    reset = _watchers.set((*_watchers.get(), seen))
    try:
        yield seen
    finally:
        _watchers.reset(reset)


def is_stale(category_id: int) -> bool:
    return StaleMark.objects.filter(ledger_id=category_id).exists()


def catch_up(category_id: int) -> None:
    """Replay now if that is short, and otherwise leave it to the worker."""
    watched = bool(_watchers.get())
    try:
        replayed = replay_if_short(category_id, compare=watched) if is_stale(category_id) else None
    except Exception:
        # The worker tries again, and a job's failure is one that the admin can see.
        logger.exception("The replay of category %d failed", category_id)
        replayed = Replayed(category_id, BEGINNING, finished=False)
    if replayed is None:
        return
    for seen in _watchers.get():
        if replayed not in seen:
            seen.append(replayed)
    if replayed.finished:
        fix_rating_changes(category_id=category_id)
    else:
        start_job(
            replay_job,
            title=f"Update the ratings of {Category.objects.get(pk=category_id)}",
            key=replay_job_key(category_id),
            queue="replay",
            category_id=category_id,
        )


def replay_job_key(category_id: int) -> str:
    return f"replay:{category_id}"


def replay_job(progress: Progress, category_id: int) -> None:
    while is_stale(category_id):
        _replay_once(category_id, progress)


def catch_up_fully(progress: Progress = no_progress) -> None:
    """Return once every write made so far is rated, however long that takes. For commands."""
    newest = StaleMark.objects.order_by("pk").last()
    due = StaleMark.objects.filter(pk__lte=newest.pk if newest else 0)
    while mark := due.first():
        _replay_once(mark.ledger_id, progress)
    keep_seasons(progress)
    award_missing_trophies()


def _replay_once(category_id: int, progress: Progress) -> None:
    if Ledger.objects.filter(pk=category_id, seen_at=None).exists():
        replayed = replay_if_short(category_id)
        if replayed is None or replayed.finished:
            fix_rating_changes(category_id=category_id)
            return
    if replay_in_batches(category_id, progress):
        fix_rating_changes(category_id=category_id)
    else:
        progress(_("Waiting for another process to finish rating"), 0, 0)
        time.sleep(0.5)


def rebuild(progress: Progress = no_progress) -> None:
    with writing():
        for category_id in Ledger.objects.values_list("pk", flat=True):
            StaleMark.objects.create(ledger_id=category_id, at=BEGINNING.at, match_id=0)
            retire_seasons_since(category_id)
    catch_up_fully(progress)
    award_trophies_again()


def sweep_marks() -> None:
    now = timezone.now()
    left = StaleMark.objects.filter(created_at__lt=now - SWEEP_AFTER)
    resting = Q(state=Job.State.FAILED, seen_at__gt=now - RETRY_FAILED_AFTER)
    in_hand = Job.objects.filter(Q(state__in=UNFINISHED) | resting)
    for ledger in Ledger.objects.filter(pk__in=left.values("ledger_id")).exclude(alive()):
        if not in_hand.filter(key=replay_job_key(ledger.pk)).exists():
            catch_up(ledger.pk)
