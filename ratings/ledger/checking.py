"""Compares a stored ledger with a replay from nothing."""

from collections.abc import Generator, Iterator, Sequence
from math import isclose
from typing import Any

import numpy as np
from django.utils.translation import gettext as _

from contests.core.progress import Progress, no_progress
from contests.transactions import reading
from ratings.ledger import rows
from ratings.ledger.computing import CHECKPOINT_FIELDS, ENTRY_FIELDS, Batch, Replay
from ratings.ledger.history import read_history
from ratings.ledger.points import BEGINNING, END, Point
from ratings.ledger.snapshots import EMPTY, STATE
from ratings.models import CategoryRules, Ledger

# Another processor may round the last bits of a logarithm differently.
TOLERANCE = 1e-6
ENTRY_COLUMNS, CHECKPOINT_COLUMNS = ENTRY_FIELDS[2:], CHECKPOINT_FIELDS[2:]


def differences(category_id: int, progress: Progress = no_progress) -> Generator[str, None, None]:
    """Each way in which the stored ledger is not what the results say. It writes nothing."""
    with reading():
        ledger = Ledger.objects.get(pk=category_id)
        rules = CategoryRules.objects.get(pk=category_id).as_rules()
        if ledger.rules != rules:
            yield "it was rated under other rules"
        history = read_history(category_id)
        replay, start, done = Replay(category_id, 0, rules, EMPTY), BEGINNING, 0
        for batch in replay.batches(history):
            if ends := [Point(*row[2:4]) for row in batch.entries[-1:] + batch.checkpoints[-1:]]:
                yield from _compare(batch, rows.visible(ledger, start, max(ends).next()))
                start, done = max(ends).next(), done + len(batch.entries)
                progress(_("Checking"), done, history.participants)
        yield from _compare(Batch(), rows.visible(ledger, start, END))
        if (ledger.first_at, ledger.latest_at) != (replay.first_at, replay.latest_at):
            yield "the times of its first and latest match are wrong"


def _compare(batch: Batch, where: str) -> Iterator[str]:
    stored = rows.fetch(f"SELECT {', '.join(ENTRY_COLUMNS)} FROM {rows.ENTRIES} WHERE {where}")
    found = {row[1:3]: row for row in stored}
    if len(found) < len(stored):
        yield "some entries are stored twice"
    for entry in batch.entries:
        row, label = found.pop(entry[3:5], None), entry[3:5]
        if row is None:
            yield "match {}, player {}: no entry".format(*label)
        elif row != entry[2:] and (wrong := _mismatch(row, entry[2:])):
            yield "match {}, player {}: {}".format(*label, wrong)
    for label in found:
        yield "match {}, player {}: an entry with no result behind it".format(*label)

    stored = rows.fetch(
        f"SELECT {', '.join(CHECKPOINT_COLUMNS)} FROM {rows.CHECKPOINTS}"
        f" WHERE {where} {rows.OLDEST_FIRST}"
    )
    expected = [checkpoint[2:] for checkpoint in batch.checkpoints]
    if len(stored) != len(expected) or not all(map(_same_checkpoint, stored, expected)):
        yield "a checkpoint differs"


def _mismatch(stored: Sequence[Any], expected: Sequence[Any]) -> str | None:
    for name, have, want in zip(ENTRY_COLUMNS, stored, expected, strict=True):
        exact = isinstance(have, int)
        if have != want and (exact or not isclose(have, want, rel_tol=0, abs_tol=TOLERANCE)):
            return f"{name} is {have}, not {want}"
    return None


def _same_checkpoint(stored: Sequence[Any], expected: Sequence[Any]) -> bool:
    def outline(row: Sequence[Any]) -> tuple[Any, ...]:
        return row[0], row[1], row[3], len(row[4])

    if outline(stored) != outline(expected):
        return False
    have, want = np.frombuffer(stored[4], STATE), np.frombuffer(expected[4], STATE)
    return all((abs(have[name] - want[name]) <= TOLERANCE).all() for name in STATE.names or ())
