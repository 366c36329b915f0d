"""Finding players by any part of their name."""

import numpy as np
from django.db import connection
from django.db.models import QuerySet
from numpy.typing import NDArray

from contests.models import Player
from contests.names import MAX_NAME_LENGTH, search_key
from ratings.ledger import rows

LONGEST_SEARCH = MAX_NAME_LENGTH
# One letter matches most of a large site, and ids arrive far faster as one string than as rows.
IDS = {"postgresql": "string_agg(id::text, ' ')", "sqlite": "group_concat(id, ' ')"}
CONTAINS = {"postgresql": "strpos(search_key, %s) > 0", "sqlite": "instr(search_key, %s)"}


def ids_matching(search: str) -> NDArray[np.int64] | None:
    """Players whose names hold every word, whatever the case or accents. None if it has no word."""
    words = search_key(search).split()
    if not words:
        return None
    where = " AND ".join([CONTAINS[connection.vendor]] * len(words))
    [(ids,)] = rows.fetch(
        f"SELECT {IDS[connection.vendor]} FROM contests_player WHERE {where}", words
    )
    return np.fromstring(ids or "", np.int64, sep=" ")


def players_matching(search: str) -> QuerySet[Player]:
    """The same players, by name."""
    players = Player.objects.order_by("search_key", "pk")
    for word in search_key(search).split():
        players = players.filter(search_key__contains=word)
    return players
