"""Leaving a contest and coming back. Neither touches what was decided before it."""

from dataclasses import replace

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from contests.formats.base import QUALIFYING
from contests.formats.scoring import ScoreboardFormat
from contests.models import Contest, Entrant
from contests.models.contests import State
from contests.running.knock_on import KnockOn
from contests.running.tournaments import Tournament, read_tournament
from contests.transactions import writing


def withdraw(entrant: Entrant) -> None:
    """They forfeit what is undecided, and byes that they asked for in rounds to come lapse."""
    with writing():
        contest = _unfinished_contest(entrant)
        if entrant.withdrawn:
            return
        own, rules = contest.entrants.filter(pk=entrant.pk), contest.rules
        if contest.is_live and isinstance(rules, ScoreboardFormat):
            field = contest.entrants.values(*rules.ranked_by)
            own.update(**rules.on_withdrawal(field.get(pk=entrant.pk), field))
        elif contest.is_live and contest.is_tournament:
            tournament = read_tournament(contest)
            entrant.byes.filter(round__gt=tournament.last_round).delete()
            given_up = tournament.forfeited_rounds[entrant.pk] | _undecided(tournament, entrant.pk)
            own.update(forfeited_rounds=sorted(given_up))
        own.update(withdrawn=True)


def rejoin(entrant: Entrant) -> None:
    """A forfeit stands once play has moved past it."""
    with writing():
        contest = _unfinished_contest(entrant)
        if not entrant.withdrawn:
            return
        contest.check_room(1)
        kept = []
        if contest.is_live and contest.is_tournament:
            kept = _standing_forfeits(read_tournament(contest), entrant)
        contest.entrants.filter(pk=entrant.pk).update(withdrawn=False, forfeited_rounds=kept)
        if contest.is_tournament:
            _pass_on(contest, set(entrant.forfeited_rounds) - set(kept))


def _unfinished_contest(entrant: Entrant) -> Contest:
    entrant.refresh_from_db()
    contest = Contest.objects.get(pk=entrant.contest_id)
    if contest.state == State.FINISHED:
        raise ValidationError(_("The contest is finished. Reopen it to change who is playing."))
    return contest


def _drawn_rounds(tournament: Tournament) -> set[int]:
    """None where rounds are paired one at a time: there a leaver is not paired again."""
    first = QUALIFYING if tournament.groups else 1
    rounds = range(first, tournament.last_round + 1)
    return set() if tournament.rules.pairs_by_round else set(rounds)


def _undecided(tournament: Tournament, entrant: int) -> set[int]:
    tables = (t for t in tournament.tables.values() if entrant in (t.first.pk, t.second.pk))
    slots = (slot for slot in tournament.slots if entrant in slot.entrants)
    decided = {table.round for table in tables if tournament.counted_result(table)}
    decided |= {slot.round for slot in slots if slot.winner.settled}
    if tournament.groups and tournament.group_of[entrant].settled:
        decided.add(QUALIFYING)
    return _drawn_rounds(tournament) - decided


def _pass_on(contest: Contest, reopened: set[int]) -> None:
    """An opponent who had won one of these rounds by forfeit may have left since."""
    tournament = read_tournament(contest)
    for leaver in contest.entrants.filter(withdrawn=True):
        if rounds := reopened & _undecided(tournament, leaver.pk):
            leaver.forfeited_rounds = sorted(rounds.union(leaver.forfeited_rounds))
            leaver.save()


def _standing_forfeits(tournament: Tournament, entrant: Entrant) -> list[int]:
    """In a bracket, those that a result depends on. Elsewhere, those before the latest round."""
    rounds: list[int] = entrant.forfeited_rounds
    latest = max((table.round for table in tournament.tables.values() if table.result), default=0)
    later = [n for n in rounds if n in tournament.bracket_rounds or n == QUALIFYING]
    past = [n for n in rounds if n < latest and n not in later]
    for count in range(len(later)):
        trial = replace(tournament)
        trial.forfeited_rounds = tournament.forfeited_rounds | {entrant.pk: {*past, *later[:count]}}
        if not KnockOn(tournament, trial):
            return past + later[:count]
    return past + later
