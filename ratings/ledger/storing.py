"""The steps that a short replay and a long one share."""

from dataclasses import asdict, dataclass

from contests.bulk import insert_rows
from contests.transactions import id_batches
from ratings.engine.rules import Rules
from ratings.ledger.computing import CHECKPOINT_FIELDS, ENTRY_FIELDS, Batch, Replay
from ratings.ledger.history import History, read_history
from ratings.ledger.points import Point
from ratings.ledger.snapshots import Snapshot, snapshots
from ratings.models import CategoryRules, Checkpoint, Entry, Ledger, StaleMark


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
        insert_rows(Entry, ENTRY_FIELDS, batch.entries)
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
