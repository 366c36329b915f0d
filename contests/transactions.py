"""The two kinds of transaction: a visible write, and a read that sees one moment."""

import secrets
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

from django.db import connection, transaction

from contests.signals import matches_changed, matches_changing

# Comfortably under the number of parameters that SQLite allows in a statement.
IDS_PER_QUERY = 10_000


@dataclass
class Write:
    """One outermost `writing()` block."""

    touched: set[int] = field(default_factory=set)
    # Each is run once as the write ends, before its matches are announced.
    deferred: dict[str, Callable[[], None]] = field(default_factory=dict)
    # For receivers that compare the state before a write with the state after it.
    notes: dict[str, Any] = field(default_factory=dict)


_write: ContextVar[Write | None] = ContextVar("write", default=None)


def new_token() -> str:
    return secrets.token_hex(16)


def id_batches(ids: Iterable[int]) -> Iterator[list[int]]:
    ordered = sorted(ids)
    return (ordered[i : i + IDS_PER_QUERY] for i in range(0, len(ordered), IDS_PER_QUERY))


@contextmanager
def writing() -> Iterator[Write]:
    """A transaction that changes what visitors see.

    It begins by replacing the site's token. That retires every cached page, and the row lock it
    takes lets writers in one at a time, so that what they check stays true and none can deadlock.
    """
    outer = _write.get()
    if outer:
        with transaction.atomic():
            yield outer
        return
    with transaction.atomic():
        with connection.cursor() as cursor:
            cursor.execute("UPDATE contests_site SET token = %s", [new_token()])
        write = Write()
        reset = _write.set(write)
        try:
            yield write
            # A receiver may write further matches, as when a knockout's winner advances.
            while write.deferred or write.touched:
                while write.deferred:
                    write.deferred.pop(next(iter(write.deferred)))()
                touched, write.touched = write.touched, set()
                for batch in id_batches(touched):
                    matches_changed.send(None, match_ids=batch, write=write)
        finally:
            _write.reset(reset)


def current_write() -> Write:
    write = _write.get()
    assert write, "Only inside writing()."
    return write


def announce_matches(match_ids: Iterable[int], *, before: bool) -> None:
    write = current_write()
    for batch in id_batches(set(match_ids)):
        if before:
            matches_changing.send(None, match_ids=batch, write=write)
        write.touched.update(batch)


@contextmanager
def reading() -> Iterator[None]:
    """Every query in the block sees the same moment, and blocks no writer. It must not write."""
    if connection.in_atomic_block:
        yield
    elif connection.vendor == "postgresql":
        with transaction.atomic():
            with connection.wrap_database_errors:
                connection.connection.execute(
                    "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY;"
                    # On large tables, compiling a query takes far longer than running it.
                    " SET LOCAL jit = off"
                )
            yield
    else:
        connection.ensure_connection()
        sqlite: Any = connection
        usual, sqlite.transaction_mode = sqlite.transaction_mode, "DEFERRED"
        try:
            with transaction.atomic():
                yield
        finally:
            sqlite.transaction_mode = usual
