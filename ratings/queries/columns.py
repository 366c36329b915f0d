"""Long columns of whole numbers, each sent as one string: several times faster than as rows."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from django.db import connection
from numpy.typing import NDArray

from ratings.ledger import rows

JOINED = {"postgresql": "string_agg(({})::text, ',')", "sqlite": "group_concat({}, ',')"}
Column = NDArray[np.int64]


def joined(expression: str) -> str:
    """SQL for all the values of an expression, with commas between."""
    return JOINED[connection.vendor].format(expression)


def looked_up(table: str, alias: str, condition: str) -> str:
    """SQL for a join by index. Left to choose, PostgreSQL scans the table for a busy player."""
    if connection.vendor == "sqlite":
        return f"CROSS JOIN {table} {alias} ON {condition}"
    return f"CROSS JOIN LATERAL (SELECT * FROM {table} {alias} WHERE {condition} OFFSET 0) {alias}"


def fetch_columns(
    expressions: Sequence[str], source: str, params: Sequence[Any] | None = None
) -> list[Column]:
    """`SELECT expressions FROM source`, in no particular order. No value may be null."""
    [columns] = rows.fetch(f"SELECT {', '.join(map(joined, expressions))} FROM {source}", params)
    return [np.fromstring(column or "", np.int64, sep=",") for column in columns]
