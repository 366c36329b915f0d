"""Writing very many rows quickly. Nothing here announces: that is the caller's to do."""

import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import reduce
from itertools import islice
from operator import iconcat
from typing import Any

from django.db import connection, models, transaction

ROWS_PER_INSERT = 100


def insert_rows(
    model: type[models.Model], fields: Sequence[str], rows: Iterable[Sequence[Any]]
) -> None:
    """Insert plain tuples. Pass times through `connection.ops.adapt_datetimefield_value` first."""
    by_name = {name: f for f in model._meta.concrete_fields for name in (f.name, f.attname)}
    quote = connection.ops.quote_name
    columns = ", ".join(quote(str(by_name[name].column)) for name in fields)
    target = f"{quote(model._meta.db_table)} ({columns})"
    with connection.cursor() as cursor, connection.wrap_database_errors:
        if connection.vendor == "postgresql":
            types = [str(by_name[name].db_type(connection)).partition("(")[0] for name in fields]
            with cursor.copy(f"COPY {target} FROM STDIN (FORMAT BINARY)") as copy:
                copy.set_types(types)
                for row in rows:
                    copy.write_row(row)
        else:
            # Many rows to a statement take half the time of executemany.
            marks, remaining = f"({', '.join('?' * len(fields))})", iter(rows)
            while some := list(islice(remaining, ROWS_PER_INSERT)):
                sql = f"INSERT INTO {target} VALUES {', '.join([marks] * len(some))}"
                connection.connection.execute(sql, reduce(iconcat, some, []))


def reserve_ids(model: type[models.Model], count: int) -> Sequence[int]:
    """Rising ids that no other row will get, so that rows can refer to each other unsaved."""
    table = model._meta.db_table
    with transaction.atomic(), connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute(
                "SELECT nextval((SELECT pg_get_serial_sequence(%s, 'id')::regclass))"
                " FROM generate_series(1, %s) ORDER BY 1",
                [table, count],
            )
            return [row[0] for row in cursor.fetchall()]
        cursor.execute("SELECT seq FROM sqlite_sequence WHERE name = %s", [table])
        (last,) = cursor.fetchone() or (0,)
        cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [table])
        cursor.execute("INSERT INTO sqlite_sequence VALUES (%s, %s)", [table, last + count])
        return range(last + 1, last + count + 1)


class Batches:
    """Short transactions for one long task, spaced so that SQLite's other writers get a turn."""

    # Waiting writers only poll, so they need the lock to stand free for a fair share of the time.
    FREE_SHARE = 0.25

    def __init__(self) -> None:
        self._next_at = 0.0

    @contextmanager
    def next(self) -> Iterator[None]:
        if connection.vendor == "sqlite":
            time.sleep(max(0.0, self._next_at - time.monotonic()))
        with transaction.atomic():
            began = time.monotonic()
            yield
        ended = time.monotonic()
        self._next_at = ended + (ended - began) * self.FREE_SHARE


def refresh_statistics(*changed: type[models.Model]) -> None:
    """After a great many rows, tell PostgreSQL's planner at once instead of in a minute or two."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("ANALYZE " + ", ".join(model._meta.db_table for model in changed))
