"""Finding players by any part of their name."""

from django.db import connection
from django.db.models import QuerySet

from contests.models import Player
from contests.names import MAX_NAME_LENGTH, search_key
from ratings.public.columns import Column, fetch_columns

LONGEST_SEARCH = MAX_NAME_LENGTH
CONTAINS = {"postgresql": "strpos(search_key, %s) > 0", "sqlite": "instr(search_key, %s)"}


def ids_matching(search: str) -> Column | None:
    """Players whose names hold every word, whatever the case or accents. None if it has no word."""
    words = search_key(search).split()
    if not words:
        return None
    where = " AND ".join([CONTAINS[connection.vendor]] * len(words))
    return fetch_columns(["id"], f"contests_player WHERE {where}", words)[0]


def players_matching(search: str) -> QuerySet[Player]:
    """The same players, by name."""
    players = Player.objects.order_by("search_key", "pk")
    for word in search_key(search).split():
        players = players.filter(search_key__contains=word)
    return players
