"""Finds the lines of the trail that are about a match or a player, or by a login."""

from django.db.models import Q, QuerySet

from contests import names
from contests.models import Alias, DeletedPlayer, Player, Revision, RevisionPlayer, User

MOST_WORDS = 10


def search_trail(lines: QuerySet[Revision], term: str) -> QuerySet[Revision]:
    term = names.clean_name(term)
    if not term:
        return lines
    every = Revision.objects.order_by()
    players: QuerySet[Player]
    if term.isdecimal() and len(term) < 19:
        players = Player.everything.filter(Q(external_id=term) | Q(name_key=term))
        found = [every.filter(match_id=int(term)).values("pk")]
    else:
        players = _players(term)
        found = [
            every.filter(user__in=User.objects.filter(username__icontains=term)).values("pk"),
            every.exclude(username="").filter(username__icontains=term).values("pk"),
        ]
    # Lines from before a merge hold the duplicate's id.
    merged = Player.everything.filter(merged_into__in=players)
    about = [
        RevisionPlayer.objects.filter(player_id__in=ids).values("revision")
        for ids in (players.values("pk"), merged.values("pk"), _deleted(term))
    ]
    # A union, since with OR the database would read every line.
    return lines.filter(pk__in=found[0].union(*found[1:], *about, all=True))


def _players(term: str) -> QuerySet[Player]:
    """Never by digest: an old name would tell who an anonymous player was."""
    key = names.name_key(term)
    aliases = Alias.objects.filter(kind=Alias.Kind.NAME, key=key).values("player")
    exact = Player.everything.filter(Q(name_key=key) | Q(external_id=term) | Q(pk__in=aliases))
    words = names.search_key(term).split()[:MOST_WORDS]
    if not words or exact.exists():
        return exact
    return Player.everything.filter(*(Q(search_key__contains=word) for word in words))


def _deleted(term: str) -> list[int]:
    key = names.search_key(term)
    return [
        pk
        for pk, name, external_id in DeletedPlayer.objects.values_list("pk", "name", "external_id")
        if external_id == term or f" {key} " in f" {names.search_key(name)} "
    ]
