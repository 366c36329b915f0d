"""Entering and leaving a contest."""

from collections.abc import Sequence

from django.core.exceptions import ValidationError
from django.db.models import Max, Q
from django.utils.translation import gettext as _

from contests.events.lifecycle import check_size
from contests.models import Player
from contests.models.entrants import Bye, Entrant, Member
from contests.models.events import Contest, Format, State
from contests.transactions import writing


def takes_entries(contest: Contest) -> bool:
    """A bracket or a round robin is drawn once; every other format has room for a latecomer."""
    drawn = contest.is_tournament and contest.format != Format.SWISS
    return contest.state == State.DRAFT or (contest.is_live and not drawn)


def enter_players(contest: Contest, players: Sequence[Player]) -> list[Entrant]:
    """One entrant for each player who is not yet in."""
    with writing():
        entered = set(contest.members.values_list("player_id", flat=True))
        new = [player for player in dict.fromkeys(players) if player.pk not in entered]
        return _enter(contest, [[player] for player in new])


def enter_team(contest: Contest, players: Sequence[Player], name: str = "") -> Entrant:
    with writing():
        if not players:
            raise ValidationError(_("A team needs at least one player."))
        if member := contest.members.filter(player__in=players).first():
            raise ValidationError(_("%s is already in this contest.") % member.player.name)
        return _enter(contest, [list(dict.fromkeys(players))], name)[0]


def _enter(contest: Contest, teams: Sequence[Sequence[Player]], name: str = "") -> list[Entrant]:
    contest.refresh_from_db()
    if not takes_entries(contest):
        raise ValidationError(_("This contest takes no more entries."))
    check_size(contest.format, contest.entrants.count() + len(teams))
    entrants = Entrant.objects.bulk_create(Entrant(contest=contest, team=name) for _ in teams)
    Member.objects.bulk_create(
        Member(contest=contest, entrant=entrant, player=player)
        for entrant, team in zip(entrants, teams, strict=True)
        for player in team
    )
    return entrants


def remove_entrant(entrant: Entrant) -> None:
    with writing():
        paired = entrant.contest.pairings.filter(Q(first=entrant) | Q(second=entrant))
        if entrant.seed or paired.exists() or entrant.submissions.exists():
            raise ValidationError(_("%s has taken part. Withdraw them instead.") % entrant)
        entrant.delete()


def withdraw(entrant: Entrant) -> None:
    """Byes that they asked for in rounds still to come lapse."""
    with writing():
        paired = entrant.contest.pairings.aggregate(last=Max("round", default=0))["last"]
        entrant.byes.filter(round__gt=paired).delete()
        entrant.withdrawn = True
        entrant.save()


def grant_bye(entrant: Entrant, number: int, worth: str = Bye.Worth.DRAW) -> None:
    """For a round still to be paired, or one that a latecomer missed."""
    with writing():
        pairings = entrant.contest.pairings.filter(round=number)
        if pairings.filter(Q(first=entrant) | Q(second=entrant)).exists():
            names = {"name": entrant, "round": number}
            raise ValidationError(_("%(name)s is already paired in round %(round)d.") % names)
        Bye(entrant=entrant, round=number, worth=worth).clean_fields()
        Bye.objects.update_or_create(entrant=entrant, round=number, defaults={"worth": worth})
