"""Before the start: members entering, forming teams, leaving and checking in."""

from collections.abc import Sequence

from django.core.exceptions import ValidationError
from django.db.models import Count, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from contests.models import Contest, Entrant, Member, Player
from contests.models.contests import SignUp, State
from contests.names import clean_name, name_key
from contests.players.anonymising import is_anonymised
from contests.running import lifecycle
from contests.running.tournaments import Lineup, lineups
from contests.transactions import writing

RECENT_CONTESTS = 10
TEAMS_READ = 200
TEAMS_OFFERED = 30


def why_closed(contest: Contest, player: Player) -> str:
    """Why this member cannot enter now. Empty if they can."""
    if not (contest.is_upcoming and contest.sign_up == SignUp.OPEN):
        return _("Only the organiser can enter you in this contest.")
    if player.barred:
        return _("You are barred from the boards, so you cannot enter.")
    if contest.entries_close and contest.entries_close <= timezone.now():
        return _("Entries have closed. Ask the organiser if there is still room.")
    return ""


def check_in_is_open(contest: Contest) -> bool:
    opens = contest.check_in_opens
    return contest.is_upcoming and opens is not None and opens <= timezone.now()


def enter_oneself(
    contest: Contest, player: Player, *, team: str = "", mates: Sequence[Player] = ()
) -> Entrant:
    """In a contest for teams this founds one, and asks the mates. It declines any other team."""
    with writing():
        contest.refresh_from_db()
        if own := contest.members.filter(player=player).first():
            if not own.is_invited:
                raise ValidationError(_("You are already in this contest."))
            own.delete()
        if reason := why_closed(contest, player):
            raise ValidationError(reason)
        team = clean_name(team) if contest.team_size > 1 else ""
        names = contest.entrants.exclude(team="").values_list("team", flat=True)
        if team and name_key(team) in map(name_key, names):
            raise ValidationError(_("Another team here is called “%s”.") % team)
        entrant = lifecycle.enter_team(contest, [player], team)
        for mate in mates:
            invite(entrant, player, mate)
        if contest.team_size == 1 and check_in_is_open(contest):
            check_in(entrant, player)
        return entrant


def _member(entrant: Entrant, player: Player) -> Member:
    """Members act only on their own entry, and only while the contest is upcoming."""
    member = Member.objects.filter(entrant=entrant.pk, player=player).first()
    if member is None:
        raise ValidationError(_("That entry is no longer yours."))
    if not member.contest.is_upcoming:
        raise ValidationError(_("The contest has started. Ask the organiser."))
    return member


def _agreed_member(entrant: Entrant, player: Player) -> Member:
    member = _member(entrant, player)
    if member.is_invited:
        raise ValidationError(_("Join the team first."))
    return member


def invite(entrant: Entrant, player: Player, mate: Player) -> None:
    """The mate holds a seat, but is not entered or shown until they accept."""
    with writing():
        contest = _agreed_member(entrant, player).contest
        if player.barred or mate.barred or is_anonymised(mate):
            raise ValidationError(_("%s cannot be entered.") % mate.name)
        if contest.members.filter(player=mate).exists():
            message = _("%s is already in this contest, or has been asked by a team.")
            raise ValidationError(message % mate.name)
        if entrant.members.filter(is_substitute=False).count() >= contest.team_size:
            raise ValidationError(_("Your team has no seat left."))
        Member.objects.create(contest=contest, entrant=entrant, player=mate, is_invited=True)
        contest.entrants.filter(pk=entrant.pk).update(checked_in=False)


def cancel_invitation(entrant: Entrant, player: Player, mate: Player) -> None:
    with writing():
        _agreed_member(entrant, player)
        asked = entrant.members.filter(player=mate)
        if asked.filter(is_invited=False).exists():
            raise ValidationError(_("%s has joined by now.") % mate.name)
        asked.delete()


def accept(entrant: Entrant, player: Player) -> None:
    with writing():
        member = _member(entrant, player)
        if player.barred:
            raise ValidationError(why_closed(member.contest, player))
        member.is_invited = False
        member.save()


def leave(entrant: Entrant, player: Player) -> None:
    """Also declines an invitation. A team keeps its place until its last player leaves."""
    with writing():
        member = _member(entrant, player)
        staying = entrant.members.filter(is_invited=False, is_substitute=False)
        if not staying.exclude(pk=member.pk).exists():
            return lifecycle.remove_entrant(member.entrant)
        member.delete()
        if not member.is_substitute:
            Entrant.objects.filter(pk=entrant.pk).update(checked_in=False)


def check_in(entrant: Entrant, player: Player) -> None:
    """One player checks in the whole team."""
    with writing():
        contest = _agreed_member(entrant, player).contest
        if not check_in_is_open(contest):
            raise ValidationError(_("Check-in is not open."))
        if lifecycle.incomplete_teams(contest).filter(pk=entrant.pk).exists():
            raise ValidationError(_("Your team can check in once all its players have joined."))
        contest.entrants.filter(pk=entrant.pk).update(checked_in=True)


def set_checked_in(entrant: Entrant, *, present: bool) -> None:
    """For the organiser, whose word also stands for team-mates who have not answered."""
    with writing():
        if not Entrant.objects.filter(pk=entrant.pk, contest__state=State.DRAFT).update(
            checked_in=present
        ):
            raise ValidationError(_("The contest has started, so check-in is over."))
        if present:
            entrant.members.update(is_invited=False)


def drop_absent(contest: Contest) -> list[str]:
    """Remove and name who has not checked in. Call it in the write that starts the contest."""
    with writing():
        contest.refresh_from_db()
        if contest.state != State.DRAFT:
            return []
        if not contest.entrants.filter(checked_in=True).exists():
            raise ValidationError(_("Nobody has checked in."))
        absent = lineups(contest.entrants.filter(checked_in=False).order_by("pk"))
        for lineup in absent:
            lifecycle.remove_entrant(lineup.entrant)
        return list(map(str, absent))


def earlier_teams(contest: Contest, player: Player | None = None) -> list[Lineup]:
    """Latest first: this player's, or else the category's. Only those who could all enter."""
    started = Contest.objects.public().exclude(pk=contest.pk)
    members: QuerySet[Member] = Member.objects.filter(is_substitute=False)
    if player:
        own = members.filter(player=player, contest__in=started)
        members = members.filter(entrant__in=own.values("entrant"))
    else:
        recent = started.filter(category=contest.category_id).newest_first()
        members = members.filter(contest__in=[each.pk for each in recent[:RECENT_CONTESTS]])
    fits = Q(size=contest.team_size) if contest.team_size > 1 else Q(size__gt=1)
    sized = members.values("entrant").annotate(size=Count("pk")).filter(fits).order_by("-entrant")
    ids = [row["entrant"] for row in sized[:TEAMS_READ]]
    teams = lineups(Entrant.objects.filter(pk__in=ids).order_by("-pk"))
    busy = contest.members.filter(player__memberships__entrant__in=ids)
    taken = set(busy.exclude(player=player.pk if player else 0).values_list("player", flat=True))
    latest: dict[frozenset[int], Lineup] = {}
    for team in teams:
        if taken.isdisjoint(team.player_ids):
            latest.setdefault(team.player_ids, team)
    return list(latest.values())[:TEAMS_OFFERED]
