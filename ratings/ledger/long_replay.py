"""A replay too long for one transaction: built unseen in short batches, then switched to."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from contests.bulk import Batches, refresh_statistics
from contests.heartbeat import heartbeat
from contests.progress import Progress
from contests.transactions import reading, writing
from ratings.ledger import rows
from ratings.ledger.computing import ENTRIES_PER_BATCH, Replay
from ratings.ledger.points import BEGINNING, END, Point
from ratings.ledger.storing import conclude, read_marks, read_plan, store
from ratings.models import Checkpoint, Entry, Ledger


class Superseded(Exception):
    """Another process took the work over, believing this one dead."""


class Claim:
    """The right to build a ledger's next generation. Every write checks that it still holds."""

    def __init__(self, ledger: Ledger) -> None:
        self.generation = ledger.claimed_generation
        self.held = Ledger.objects.filter(pk=ledger.pk, claimed_generation=self.generation)
        self._batches = Batches()

    def ledger(self) -> Ledger:
        ledger = self.held.select_for_update().first()
        if ledger is None:
            raise Superseded
        return ledger

    @contextmanager
    def batch(self) -> Iterator[Ledger]:
        with self._batches.next():
            yield self.ledger()

    def beat(self) -> None:
        self.held.filter(builder_seen_at__isnull=False).update(builder_seen_at=timezone.now())


def replay_in_batches(category_id: int, progress: Progress) -> bool:
    """False if another process is at it. Call it outside any transaction."""
    with transaction.atomic():
        ledger = Ledger.objects.select_for_update().filter(pk=category_id).first()
        if ledger is None or ledger.is_being_built:
            return False
        abandoned = ledger.claimed_generation > ledger.generation
        ledger.claimed_generation += 1
        ledger.builder_seen_at = timezone.now()
        ledger.save()
    claim = Claim(ledger)
    try:
        with heartbeat(claim.beat), _collecting_rarely():
            # What a crash left unseen would come into view at the switch.
            _clear_unseen(claim, BEGINNING if abandoned else ledger.cut, progress)
            cut = _build(claim, category_id, progress)
        _clear_unseen(claim, cut, progress)
    except Superseded:
        return False
    finally:
        claim.held.update(builder_seen_at=None)
    refresh_statistics(Entry, Checkpoint)
    return True


@contextmanager
def _collecting_rarely() -> Iterator[None]:
    """A replay makes millions of tuples and no cycles, so searching them is time lost."""
    usual = gc.get_threshold()
    gc.set_threshold(200_000)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


def _build(claim: Claim, category_id: int, progress: Progress) -> Point:
    stage = _("Rating")
    progress(stage, 0, 0)
    with reading():
        ledger = claim.held.first()
        marks = read_marks(ledger) if ledger else None
        if ledger is None or marks is None:
            return END
        plan = read_plan(ledger, marks)
    replay, done = Replay(category_id, claim.generation, plan.rules, plan.start), 0
    for batch in replay.batches(plan.history):
        with claim.batch():
            store(batch)
        done += len(batch.entries)
        progress(stage, done, plan.history.participants)
    with writing():
        ledger = claim.ledger()
        ledger.generation, ledger.builder_seen_at = claim.generation, None
        ledger.cut_at, ledger.cut_match_id = marks.since
        conclude(ledger, plan, replay)
    return marks.since


def _clear_unseen(claim: Claim, start: Point, progress: Progress) -> None:
    done = 0
    while start != END:
        with claim.batch() as ledger:
            start = _clear_batch(ledger, start)
        done += ENTRIES_PER_BATCH
        progress(_("Clearing old ratings"), done, 0)


def sweep_old_rows() -> None:
    """Clear a batch of the old tail, in case its builder died between the switch and the end."""
    littered = Ledger.objects.filter(cut_at__lt=END.at, builder_seen_at=None)
    if littered.exists():
        with transaction.atomic():
            if ledger := littered.select_for_update().first():
                _clear_batch(ledger, ledger.cut)


def _clear_batch(ledger: Ledger, start: Point) -> Point:
    """The cut moves up behind it, which changes nothing for readers, so anyone can carry on."""
    last = rows.nth_point(ledger, start, 2 * ENTRIES_PER_BATCH)
    stop = last.next() if last else END
    rows.delete(f"{rows.in_range(ledger, start, stop)} AND NOT {rows.is_visible(ledger)}")
    ledger.cut_at, ledger.cut_match_id = max(stop, ledger.cut)
    ledger.save(update_fields=["cut_at", "cut_match_id"])
    return stop
