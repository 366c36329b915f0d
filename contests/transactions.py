"""The two kinds of transaction: a visible write, and a read that sees one moment."""

import secrets
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from django.db import connection, transaction

from contests.signals import contest_changed, matches_changed, matches_changing, write_ending

if TYPE_CHECKING:
    from contests.audit.recording import Reported, Version

# Comfortably under the number of parameters that SQLite allows in a statement.
IDS_PER_QUERY = 10_000
LOCK_WAIT_MS = 60_000  # as on SQLite. By itself PostgreSQL would wait for ever.
RETIRE_PAGES = "UPDATE contests_site SET version = %s"


@dataclass
class Write:
    """What one outermost `writing()` block has changed so far."""

    # Announced as the write ends. Each holds ids.
    matches: set[int] = field(default_factory=set)
    contests: set[int] = field(default_factory=set)
    # Whose own row or submissions changed, and the formats and settings that a contest has had:
    # a scoreboard works out again only the lines that these can have moved.
    entrants: set[int] = field(default_factory=set)
    contest_rules: defaultdict[int, list[object]] = field(default_factory=lambda: defaultdict(list))
    # Categories' rating rules as they were, since saving them unchanged must replay nothing.
    rules_before: dict[int, object] = field(default_factory=dict)
    # For the audit trail: how each match last stood, and which were put back from it.
    audited: bool = True
    versions: dict[int, "Version | None"] = field(default_factory=dict)
    restored: set[int] = field(default_factory=set)
    reported: dict[int, "Reported"] = field(default_factory=dict)
    # For announcements: the lines that it has added to the trail, and the contests it touched.
    revisions: list[int] = field(default_factory=list)
    refreshed: set[int] = field(default_factory=set)


_write: ContextVar[Write | None] = ContextVar("write", default=None)


def new_token() -> str:
    return secrets.token_hex(16)


def id_batches(ids: Iterable[int]) -> Iterator[list[int]]:
    ordered = sorted(ids)
    return (ordered[i : i + IDS_PER_QUERY] for i in range(0, len(ordered), IDS_PER_QUERY))


@contextmanager
def writing() -> Iterator[Write]:
    """A transaction that changes what visitors see.

    It begins by replacing the site's version. That retires every cached page, and the row lock
    it takes lets writers in one at a time, so what they check stays true and none can deadlock.
    """
    outer = _write.get()
    if outer:
        with transaction.atomic():
            yield outer
        return
    with transaction.atomic():
        if connection.vendor == "postgresql":
            with connection.wrap_database_errors:
                connection.connection.execute(f"SET LOCAL lock_timeout = {LOCK_WAIT_MS}")
        with connection.cursor() as cursor:
            cursor.execute(RETIRE_PAGES, [new_token()])
        write = Write()
        reset = _write.set(write)
        try:
            yield write
            _announce(write)
        finally:
            _write.reset(reset)


def _announce(write: Write) -> None:
    """Receivers may write more, as when a scoreboard's match follows its ranks."""
    while write.contests or write.matches:
        while write.contests:
            contest_changed.send(None, contest_id=write.contests.pop())
        match_ids, write.matches = write.matches, set()
        for batch in id_batches(match_ids):
            matches_changed.send(None, match_ids=batch, write=write)
    if write.revisions or write.refreshed:
        write_ending.send(None, revision_ids=write.revisions, contest_ids=sorted(write.refreshed))


def current_write() -> Write:
    write = _write.get()
    assert write, "Only inside writing()."
    return write


def announce_matches(match_ids: Iterable[int], *, before: bool) -> None:
    write = current_write()
    for batch in id_batches(set(match_ids)):
        if before:
            matches_changing.send(None, match_ids=batch, write=write)
        write.matches.update(batch)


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
