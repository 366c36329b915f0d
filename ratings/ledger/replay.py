"""Rewrites a ledger's tail: in one transaction if it is short, and else unseen, in batches."""

import gc
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from operator import itemgetter

from django.db import transaction
from django.db.models import F
from django.utils.translation import gettext as _

from contests.core.bulk import Batches, insert_rows, refresh_statistics
from contests.core.lease import Lease
from contests.core.progress import Progress
from contests.transactions import id_batches, reading, writing
from ratings.engine.rules import Rules
from ratings.ledger import rows
from ratings.ledger.computing import (
    CHECKPOINT_FIELDS,
    ENTRIES_PER_BATCH,
    ENTRY_FIELDS,
    Batch,
    Replay,
)
from ratings.ledger.history import History, is_longer_than, read_history
from ratings.ledger.points import BEGINNING, END, Point
from ratings.ledger.snapshots import Snapshot, snapshots
from ratings.models import CategoryRules, Checkpoint, Entry, Ledger, StaleMark

# About half a second under the write lock. Writers wait that long, and are then rated at once.
MOST_ENTRIES = 30_000
_COMPARED = ("match_id", "player_id", "rating")
_compared = itemgetter(*map(ENTRY_FIELDS.index, _COMPARED))


@dataclass(frozen=True)
class Marks:
    ids: list[int]
    since: Point


@dataclass(frozen=True)
class Plan:
    """All that a replay needs, read at one moment."""

    marks: Marks
    rules: Rules
    start: Snapshot
    history: History


def read_marks(ledger: Ledger) -> Marks | None:
    marks = list(ledger.marks.values_list("pk", "at", "match_id"))
    if not marks:
        return None
    return Marks([mark[0] for mark in marks], min(Point(*mark[1:]) for mark in marks))


def read_plan(ledger: Ledger, marks: Marks) -> Plan:
    return Plan(
        marks,
        CategoryRules.objects.get(pk=ledger.pk).as_rules(),
        snapshots([(ledger, marks.since)])[0],
        read_history(ledger.pk, marks.since),
    )


def store(batch: Batch) -> None:
    if batch.entries:
        insert_rows(Entry, batch.entry_fields, batch.entries)
    if batch.checkpoints:
        insert_rows(Checkpoint, CHECKPOINT_FIELDS, batch.checkpoints)


def conclude(ledger: Ledger, plan: Plan, replay: Replay) -> None:
    """Save the ledger, and delete only the marks that the plan read: others came since."""
    kept = plan.start.latest_at
    ledger.first_at = replay.first_at if kept is None else ledger.first_at
    ledger.latest_at = kept if replay.latest_at is None else replay.latest_at
    ledger.applied_rules = asdict(plan.rules)
    ledger.save()
    for batch in id_batches(plan.marks.ids):
        StaleMark.objects.filter(pk__in=batch).delete()


@dataclass(frozen=True)
class Replayed:
    category_id: int
    since: Point
    # False if it was too long, and is left to the worker.
    finished: bool = True
    matches: int = 0
    # Matches that came, went or now end in other ratings; players whose current rating differs.
    moved_matches: frozenset[int] = frozenset()
    moved_players: frozenset[int] = frozenset()


def replay_if_short(category_id: int, *, compare: bool = False) -> Replayed | None:
    """None if there was nothing to do. The answer says what moved only if asked to `compare`."""
    with writing():
        ledger = Ledger.objects.select_for_update().filter(pk=category_id).first()
        marks = read_marks(ledger) if ledger else None
        if ledger is None or marks is None:
            return None
        since = marks.since
        if (
            ledger.seen_at
            or rows.nth_point(ledger, since, MOST_ENTRIES)
            or is_longer_than(MOST_ENTRIES, category_id, since)
            or (since == BEGINNING and ledger.category.starting_ratings.count() > MOST_ENTRIES)
        ):
            return Replayed(category_id, since, finished=False)

        plan = read_plan(ledger, marks)
        tail = f"{rows.ENTRIES} WHERE {rows.visible(ledger, since)} {rows.OLDEST_FIRST}"
        old = rows.fetch(f"SELECT {', '.join(_COMPARED)} FROM {tail}") if compare else []
        rows.delete(rows.in_range(ledger, since))
        replay = Replay(category_id, ledger.generation, plan.rules, plan.start)
        new: list[tuple[int, int, float]] = []
        for batch in replay.batches(plan.history):
            store(batch)
            if compare:
                new += map(_compared, batch.entries)
        conclude(ledger, plan, replay)

    was, now = ({player: rating for _, player, rating in side} for side in (old, new))
    return Replayed(
        category_id,
        since,
        matches=len({match_id for match_id, _, _ in new}),
        moved_matches=frozenset(match_id for match_id, _, _ in set(old) ^ set(new)),
        moved_players=frozenset(player for player, _ in was.items() ^ now.items()),
    )


class Superseded(Exception):
    """Another process took the work over, believing this one dead."""


class Claim:
    """The right to build a ledger's next generation. Every write checks that it still holds."""

    def __init__(self, ledger: Ledger) -> None:
        self.generation = ledger.claimed_generation
        self.row = Ledger.objects.filter(pk=ledger.pk, claimed_generation=self.generation)
        self.lease = Lease(self.row)
        self._batches = Batches()

    def ledger(self) -> Ledger:
        ledger = self.row.select_for_update().first()
        if ledger is None:
            raise Superseded
        return ledger

    @contextmanager
    def batch(self) -> Iterator[Ledger]:
        with self._batches.next():
            yield self.ledger()


def replay_in_batches(category_id: int, progress: Progress) -> bool:
    """False if another process is at it. Call it outside any transaction."""
    row = Ledger.objects.filter(pk=category_id)
    with transaction.atomic():
        if not Lease(row).take(claimed_generation=F("claimed_generation") + 1):
            return False
        ledger = row.get()
    abandoned = ledger.claimed_generation > ledger.generation + 1
    claim = Claim(ledger)
    try:
        with claim.lease.kept_alive(), _collecting_rarely():
            # What a crash left unseen would come into view at the switch.
            _clear_unseen(claim, BEGINNING if abandoned else ledger.cut, progress)
            cut = _build(claim, category_id, progress)
        # The results entered meanwhile need not wait for the clearing.
        replay_if_short(category_id)
        _clear_unseen(claim, cut, progress)
    except Superseded:
        return False
    finally:
        claim.lease.release()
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
        ledger = claim.row.first()
        marks = read_marks(ledger) if ledger else None
        if ledger is None or marks is None:
            return END
        plan = read_plan(ledger, marks)
    replay, done = Replay(category_id, claim.generation, plan.rules, plan.start), 0
    batches = replay.batches(plan.history)
    with ThreadPoolExecutor(1, "rating") as rating:
        coming = rating.submit(next, batches, None)
        while batch := coming.result():
            with claim.batch():
                store(batch)
                # The next is rated while this one's commit waits for the disk.
                coming = rating.submit(next, batches, None)
            done += len(batch.entries)
            progress(stage, done, plan.history.participants)
    with writing():
        ledger = claim.ledger()
        ledger.generation, ledger.seen_at = claim.generation, None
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
    littered = Ledger.objects.filter(cut_at__lt=END.at, seen_at=None)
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
