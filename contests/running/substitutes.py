"""A team's bench, and who of the team plays. A match that has been played keeps its own players."""

from collections.abc import Collection
from dataclasses import replace

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from contests.models import Contest, Entrant, Member, Player
from contests.results import correct_match, result_of
from contests.running.lifecycle import matches_of
from contests.running.tournaments import Lineup, Table, Tournament, lineups, read_tournament
from contests.transactions import writing

MOST_SUBSTITUTES = 20


def add_substitute(entrant: Entrant, player: Player) -> None:
    with writing():
        (lineup,) = lineups([entrant])
        if player in lineup.substitutes:
            return
        if not lineup.is_team:
            raise ValidationError(_("Only a team can have a substitute."))
        if Member.objects.filter(contest=entrant.contest_id, player=player).exists():
            raise ValidationError(_("%s is already in this contest.") % player.name)
        if len(lineup.substitutes) >= MOST_SUBSTITUTES:
            raise ValidationError(_("A team has at most %d substitutes.") % MOST_SUBSTITUTES)
        Member.objects.create(
            contest_id=entrant.contest_id, entrant=entrant, player=player, is_substitute=True
        )


def remove_substitute(entrant: Entrant, player: Player) -> None:
    with writing():
        if player.participations.filter(match__in=matches_of(entrant.contest)).exists():
            raise ValidationError(_("%s has played for the team, and stays in it.") % player.name)
        bench = entrant.members.filter(player=player, is_substitute=True)
        for rounds in bench.values_list("picked_for", flat=True):
            for round_ in rounds:
                _pick(entrant, round_, ())
        bench.delete()


def set_regulars(entrant: Entrant, player_ids: Collection[int]) -> None:
    """Who plays from now on. A contest that is rated as one match rates these for all of it."""
    with writing():
        chosen = _fielding(lineups([entrant])[0], player_ids)
        entrant.members.filter(player__in=chosen.players).update(is_substitute=False)
        entrant.members.filter(player__in=chosen.substitutes).update(is_substitute=True)


def table_in_round(tournament: Tournament, entrant: Entrant, round_: int) -> tuple[Table, Lineup]:
    """The team's table, and who of the team plays at it."""
    for table in tournament.tables_of(round_):
        for lineup in (table.first, table.second):
            if lineup.pk == entrant.pk:
                return table, lineup
    raise ValidationError(_("%s has no table in that round.") % entrant)


def field_players(entrant: Entrant, round_: int, player_ids: Collection[int]) -> None:
    """Who plays in this round alone. If it has been played, its match is corrected."""
    with writing():
        contest = Contest.objects.get(pk=entrant.contest_id)
        if not contest.is_tournament:
            raise ValidationError(_("%s has no table in that round.") % entrant)
        table, before = table_in_round(read_tournament(contest), entrant, round_)
        chosen = _fielding(before, player_ids)
        _pick(entrant, round_, chosen.player_ids)
        if table.result and chosen.player_ids != before.player_ids:
            match = matches_of(contest).get(pk=table.match_id or 0)
            old = result_of(match)
            sides = [
                replace(side, players=chosen.players) if before.fielding(side.member_ids) else side
                for side in old.sides
            ]
            correct_match(match, replace(old, sides=sides))


def _fielding(lineup: Lineup, player_ids: Collection[int]) -> Lineup:
    if chosen := lineup.fielding(player_ids):
        return chosen
    size = len(lineup.players)
    message = ngettext("Choose %d of the team’s players.", "Choose %d of the team’s players.", size)
    raise ValidationError(message % size)


def _pick(entrant: Entrant, round_: int, player_ids: Collection[int]) -> None:
    members = list(Member.objects.filter(entrant=entrant))
    for member in members:
        others = [number for number in member.picked_for if number != round_]
        member.picked_for = [*others, round_] if member.player_id in player_ids else others
    Member.objects.bulk_update(members, ["picked_for"])
