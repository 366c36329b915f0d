"""Entrants together with their players, read in a fixed number of queries."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from django.db.models import QuerySet

from contests.models import Player
from contests.models.entrants import Entrant, Member


@dataclass(frozen=True, slots=True)
class Lineup:
    entrant: Entrant
    players: list[Player]

    def __str__(self) -> str:
        return self.entrant.team or " & ".join(player.name for player in self.players)

    @property
    def pk(self) -> int:
        return self.entrant.pk

    @property
    def player_ids(self) -> frozenset[int]:
        return frozenset(player.pk for player in self.players)


def lineups(entrants: Iterable[Entrant]) -> list[Lineup]:
    """Give a queryset for a whole field, and a list for one page of it."""
    if isinstance(entrants, QuerySet):
        members = Member.objects.filter(entrant__in=entrants.values("pk"))
    else:
        members = Member.objects.filter(entrant__in=entrants)
    players = defaultdict(list)
    named = members.select_related("player").only("entrant_id", "player__name", "player__slug")
    for member in named.order_by("pk"):
        players[member.entrant_id].append(member.player)
    return [Lineup(entrant, players[entrant.pk]) for entrant in entrants]
