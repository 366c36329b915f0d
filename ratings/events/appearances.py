"""The contests that one player has entered, and how each went."""

from typing import NamedTuple

from django.db.models import QuerySet

from contests.events.tournaments import read_tournaments
from contests.models.entrants import Member
from contests.models.events import Contest, State
from ratings.events.changes import scoreboard_movements, tournament_movements
from ratings.events.standings import tournament_rows


class Appearance(NamedTuple):
    contest: Contest
    rank: int | None
    change: int | None


def memberships(player_id: int) -> QuerySet[Member]:
    """Latest first. Slice it for `appearances`."""
    members = Member.objects.filter(player_id=player_id).exclude(contest__state=State.DRAFT)
    return members.select_related("contest__category", "entrant").order_by("-contest__date", "-pk")


def appearances(members: QuerySet[Member]) -> list[Appearance]:
    """The number of queries does not grow with the number of contests."""
    if not members:
        return []
    tournaments = [member.contest for member in members if member.contest.is_tournament]
    others = [member.contest for member in members if not member.contest.is_tournament]
    movements = tournament_movements(tournaments)
    movements |= scoreboard_movements(others, {member.player_id for member in members})
    ranks = {
        row.lineup.pk: row.rank
        for tournament in read_tournaments(tournaments)
        for row in tournament_rows(tournament, movements[tournament.contest.pk])
    }
    return [
        Appearance(
            member.contest,
            ranks.get(member.entrant_id, member.entrant.rank),
            moved.change if (moved := movements[member.contest_id].get(member.player_id)) else None,
        )
        for member in members
    ]
