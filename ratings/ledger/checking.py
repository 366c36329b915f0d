"""Compares a stored ledger with a replay from nothing."""

from collections.abc import Generator, Iterator, Sequence
from functools import partial
from itertools import chain
from math import isclose
from typing import Any

import numpy as np
from django.utils.translation import gettext as _

from contests.core.progress import Progress, no_progress
from contests.transactions import reading
from ratings.engine.rules import Rules
from ratings.ledger import rows
from ratings.ledger.computing import CHECKPOINT_FIELDS, Batch, Replay
from ratings.ledger.history import read_history
from ratings.ledger.points import BEGINNING, END, Point
from ratings.ledger.snapshots import EMPTY, layout, unpack_floats
from ratings.models import CategoryRules, Ledger

# Another processor may round the last bits of a logarithm differently.
TOLERANCE = 1e-6
CHECKPOINT_COLUMNS = CHECKPOINT_FIELDS[2:]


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
                yield from _compare(batch, rules, rows.visible(ledger, start, max(ends).next()))
                start, done = max(ends).next(), done + len(batch.entries)
                progress(_("Checking"), done, history.participants)
        yield from _compare(Batch(), rules, rows.visible(ledger, start, END))
        if (ledger.first_at, ledger.latest_at) != (replay.first_at, replay.latest_at):
            yield "the times of its first and latest match are wrong"


def _compare(batch: Batch, rules: Rules, where: str) -> Iterator[str]:
    columns = batch.entry_fields[2:]
    stored = rows.fetch(f"SELECT {', '.join(columns)} FROM {rows.ENTRIES} WHERE {where}")
    found = {row[1:3]: row for row in stored}
    if len(found) < len(stored):
        yield "some entries are stored twice"
    for entry in batch.entries:
        row, label = found.pop(entry[3:5], None), entry[3:5]
        if row is None:
            yield "match {}, player {}: no entry".format(*label)
        elif row != entry[2:] and (wrong := _mismatch(columns, row, entry[2:])):
            yield "match {}, player {}: {}".format(*label, wrong)
    for label in found:
        yield "match {}, player {}: an entry with no result behind it".format(*label)

    stored = rows.fetch(
        f"SELECT {', '.join(CHECKPOINT_COLUMNS)} FROM {rows.CHECKPOINTS}"
        f" WHERE {where} {rows.OLDEST_FIRST}"
    )
    expected = [checkpoint[2:] for checkpoint in batch.checkpoints]
    same = partial(_same_checkpoint, layout(rules))
    if len(stored) != len(expected) or not all(map(same, stored, expected)):
        yield "a checkpoint differs"


def _mismatch(columns: Sequence[str], stored: Sequence[Any], expected: Sequence[Any]) -> str | None:
    for name, have, want in zip(columns, stored, expected, strict=True):
        if not _close(have, want):
            return f"{name} is {have}, not {want}"
    return None


def _close(have: Any, want: Any) -> bool:
    if isinstance(have, bytes) and isinstance(want, bytes) and len(have) == len(want):
        return all(map(_close, unpack_floats(have), unpack_floats(want)))
    if isinstance(have, float):
        return isclose(have, want, rel_tol=0, abs_tol=TOLERANCE)
    return bool(have == want)


def _same_checkpoint(
    kind: np.dtype[np.void], stored: Sequence[Any], expected: Sequence[Any]
) -> bool:
    def outline(row: Sequence[Any]) -> tuple[Any, ...]:
        return row[0], row[1], row[3], len(row[4])

    if outline(stored) != outline(expected):
        return False
    if stored[4] == expected[4]:
        return True
    have, want = (np.frombuffer(row[4], kind).tolist() for row in (stored, expected))
    return all(map(_close, chain(*have), chain(*want)))
