"""Finds what an address names, or the players that a search means."""

from collections.abc import Iterable
from typing import NamedTuple

from django.db import connection
from django.db.models import QuerySet
from django.http import Http404
from django.utils.translation import gettext as _

from contests.models import Match, Player
from contests.names import MAX_NAME_LENGTH, search_key
from ratings.models import Ledger
from ratings.queries.columns import Column, fetch_columns

LONGEST_SEARCH = MAX_NAME_LENGTH
CONTAINS = {"postgresql": "strpos(search_key, %s) > 0", "sqlite": "instr(search_key, %s)"}


class Named(NamedTuple):
    name: str
    slug: str


def names_of(player_ids: Iterable[int]) -> dict[int, Named]:
    """A ledger that is being updated may still have a player who has been deleted."""
    ids = set(player_ids)
    found = Player.everything.filter(pk__in=ids).values_list("pk", "name", "slug")
    return dict.fromkeys(ids, Named(_("Deleted player"), "-")) | {
        pk: Named(name, slug) for pk, name, slug in found
    }


def ledger_at(slug: str, ledgers: Iterable[Ledger]) -> Ledger:
    for ledger in ledgers:
        if ledger.category.slug == slug:
            return ledger
    raise Http404(_("There is no category “%(slug)s”.") % {"slug": slug})


def find_player(slug: str) -> Player | None:
    """The address of a merged player leads to the one they became."""
    players = Player.objects.all()
    return players.filter(slug=slug).first() or players.filter(merged_players__slug=slug).first()


def player_at(slug: str) -> Player:
    player = find_player(slug)
    if player is None:
        raise Http404(_("There is no player at “%(slug)s”.") % {"slug": slug})
    return player


def match_at(match_id: int) -> Match:
    match = Match.objects.filter(pk=match_id).select_related("category").first()
    if match is None:
        raise Http404(_("There is no match %(id)d. It may have been deleted.") % {"id": match_id})
    return match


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
