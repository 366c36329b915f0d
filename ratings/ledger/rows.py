"""Plain SQL over ranges of a ledger's rows. At these sizes the ORM costs more than the database."""

from collections.abc import Sequence
from typing import Any

from django.db import connection

from ratings.ledger.points import BEGINNING, END, Point
from ratings.models import Ledger
from ratings.models.ledger import VISIBLE

ENTRIES, CHECKPOINTS = "ratings_entry", "ratings_checkpoint"
OLDEST_FIRST, NEWEST_FIRST = "ORDER BY at, match_id", "ORDER BY at DESC, match_id DESC"
# SQLite joins at most 500 selects into one statement.
SELECTS_PER_QUERY = 400


def in_range(ledger: Ledger, start: Point = BEGINNING, stop: Point = END) -> str:
    """Rows of any generation from `start` up to but not including `stop`. All values are ints."""
    # No condition that is always true: a page may have hundreds of these for the database to plan.
    where = f"category_id = {ledger.pk:d}"
    if start != BEGINNING:
        where += f" AND (at, match_id) >= ({start.at:d}, {start.match_id:d})"
    if stop != END:
        where += f" AND (at, match_id) < ({stop.at:d}, {stop.match_id:d})"
    if connection.vendor == "postgresql" and (start, stop) != (BEGINNING, END):
        # Its planner takes the two comparisons for unrelated, and would scan the whole table.
        where += f" AND at BETWEEN {start.at:d} AND {stop.at:d}"
    return where


def is_visible(ledger: Ledger) -> str:
    if ledger.cut == END:
        # The sum keeps it out of the choice of index, as VISIBLE's CASE does.
        return f"generation + 0 <= {ledger.generation:d}"
    return VISIBLE.format("generation", "at", "match_id", ledger.generation, *ledger.cut)


def visible(ledger: Ledger, start: Point = BEGINNING, stop: Point = END) -> str:
    return f"{in_range(ledger, start, stop)} AND {is_visible(ledger)}"


def fetch(sql: str, params: Sequence[Any] | None = None) -> list[tuple[Any, ...]]:
    with connection.cursor() as cursor:
        cursor.execute(sql, params)
        found: list[tuple[Any, ...]] = cursor.fetchall()
    return found


def fetch_each(selects: Sequence[str]) -> list[list[tuple[Any, ...]]]:
    """The rows of each select, in one query however many there are, and in no particular order."""
    answers: list[list[tuple[Any, ...]]] = [[] for _ in selects]
    labelled = [f"SELECT {n}, part.* FROM ({sql}) AS part" for n, sql in enumerate(selects)]
    for first in range(0, len(labelled), SELECTS_PER_QUERY):
        for row in fetch(" UNION ALL ".join(labelled[first : first + SELECTS_PER_QUERY])):
            answers[row[0]].append(row[1:])
    return answers


def nth_point(ledger: Ledger, start: Point, skipped: int) -> Point | None:
    """Where the ledger stands after that many entries from `start`, if it is that long."""
    points = f"SELECT at, match_id FROM {ENTRIES} WHERE {in_range(ledger, start)} {OLDEST_FIRST}"
    found = fetch(f"{points} LIMIT 1 OFFSET {skipped:d}")
    return Point(*found[0]) if found else None


def delete(where: str) -> None:
    with connection.cursor() as cursor:
        for table in (ENTRIES, CHECKPOINTS):
            cursor.execute(f"DELETE FROM {table} WHERE {where}")
