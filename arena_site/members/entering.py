"""A member's own entry in an upcoming contest. The contest's page is cached, so it links here."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django import forms
from django.contrib import messages
from django.core.exceptions import BadRequest, ValidationError
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods

from arena_site.members.access import member_required
from arena_site.pages.contests import upcoming_contests
from contests.models import Contest, Entrant, Member, Player
from contests.names import search_key
from contests.players.search import name_holds
from contests.running import sign_up
from contests.running.lifecycle import incomplete_teams
from contests.running.tournaments import Lineup, lineups
from contests.transactions import reading, writing
from ratings.queries.lookups import LONGEST_SEARCH

ID = forms.IntegerField(min_value=0, max_value=2**31 - 1)
TEAM_NAME = forms.CharField(required=False, max_length=60)
MOST_FOUND = 10


@dataclass
class OwnEntry:
    """How one member stands with one upcoming contest."""

    contest: Contest
    player: Player
    lineup: Lineup | None

    @property
    def is_invited(self) -> bool:
        return bool(self.lineup and self.player in self.lineup.invited)

    @property
    def obstacle(self) -> str:
        full = _("This contest is full.") if self.contest.places_left == 0 else ""
        return sign_up.why_closed(self.contest, self.player) or full

    @property
    def is_incomplete(self) -> bool:
        return bool(self.lineup and incomplete_teams(self.contest).filter(pk=self.lineup.pk))

    @property
    def may_check_in(self) -> bool:
        if not self.lineup or self.lineup.entrant.checked_in:
            return False
        return sign_up.check_in_is_open(self.contest) and not self.is_incomplete

    @property
    def open_seats(self) -> int:
        if not self.lineup or self.is_invited:
            return 0
        return max(0, self.contest.team_size - len(self.lineup.players + self.lineup.invited))


def own_entries(player: Player, contests: Sequence[Contest]) -> list[OwnEntry]:
    own = Entrant.objects.filter(members__player=player, members__contest__in=contests)
    by_contest = {lineup.entrant.contest_id: lineup for lineup in lineups(list(own))}
    return [OwnEntry(contest, player, by_contest.get(contest.pk)) for contest in contests]


def invitations_of(player: Player) -> int:
    asked = Member.objects.filter(player=player, is_invited=True)
    return asked.filter(contest__in=Contest.objects.upcoming()).count()


@require_http_methods(["GET", "HEAD", "POST"])
@member_required
def my_entry(request: HttpRequest, player: Player, slug: str) -> HttpResponse:
    if request.method == "POST":
        return _answer(request, player, slug)
    with reading():
        contest = upcoming_contests().filter(slug=slug).first()
        if contest is None:
            return redirect(_with_page(slug))
        (entry,) = own_entries(player, [contest])
        context: dict[str, Any] = {"title": contest.name, "section": "me", "entry": entry}
        if entry.open_seats:
            search = request.GET.get("q", "").strip()[:LONGEST_SEARCH]
            context |= {"search": search, "found": _free_players(contest, search)}
        elif contest.team_size > 1 and not entry.lineup:
            context["earlier"] = sign_up.earlier_teams(contest, player)
        return render(request, "members/entry.html", context | {"contest": contest})


def _with_page(slug: str) -> Contest:
    contest = Contest.objects.filter(slug=slug).first()
    if contest is None or not contest.has_page:
        raise Http404(_("There is no such contest, or it has not started."))
    return contest


def _free_players(contest: Contest, search: str) -> list[tuple[Player, str]]:
    if not search_key(search):
        return []
    free = Player.objects.filter(name_holds(search), barred=False)
    found = free.exclude(memberships__contest=contest).order_by("search_key", "pk")[:MOST_FOUND]
    names = [player.name for player in found]
    return [(p, p.name if names.count(p.name) == 1 else f"{p.name} ({p.slug})") for p in found]


def _answer(request: HttpRequest, player: Player, slug: str) -> HttpResponse:
    contest, back = _with_page(slug), request.POST.get("back") == "me"
    try:
        with writing():
            messages.success(request, _act(request, contest, player))
    except ValidationError as refusal:
        messages.error(request, " ".join(refusal.messages))
    # The contest's own page is cached, and so cannot show the message.
    return redirect("me") if back or not contest.is_upcoming else redirect("my-entry", slug)


def _act(request: HttpRequest, contest: Contest, player: Player) -> str:
    """Each button names the entry that it showed, so a stale one acts on no other."""
    action = request.POST.get("action")
    if action == "enter":
        return _enter(request, contest, player)
    entrant = contest.entrants.filter(pk=ID.clean(request.POST.get("entrant"))).first()
    if entrant is None:
        raise ValidationError(_("That entry is no longer in the contest."))
    match action:
        case "accept":
            sign_up.accept(entrant, player)
            return _("You are in the team.")
        case "leave":
            sign_up.leave(entrant, player)
            return _("You are not in %s.") % contest
        case "check-in":
            sign_up.check_in(entrant, player)
            return _("You are checked in.")
        case "invite":
            sign_up.invite(entrant, player, mate := _mate(request))
            return _("%s will find your invitation on their own page.") % mate.name
        case "cancel":
            sign_up.cancel_invitation(entrant, player, mate := _mate(request))
            return _("%s is no longer invited.") % mate.name
    raise BadRequest(_("This page has no such action."))


def _enter(request: HttpRequest, contest: Contest, player: Player) -> str:
    name, mates = TEAM_NAME.clean(request.POST.get("team")), []
    if "again" in request.POST:
        teams = {str(team.pk): team for team in sign_up.earlier_teams(contest, player)}
        if (team := teams.get(request.POST["again"])) is None:
            raise ValidationError(_("Someone from that team is in this contest by now."))
        name = team.entrant.team
        mates = list(Player.objects.filter(pk__in=team.player_ids - {player.pk}).order_by("pk"))
    sign_up.enter_oneself(contest, player, team=name, mates=mates)
    if contest.team_size > 1:
        return _("Your team has a place. It is complete once your team-mates have joined.")
    return _("You are in %s.") % contest


def _mate(request: HttpRequest) -> Player:
    if mate := Player.objects.filter(pk=ID.clean(request.POST.get("player"))).first():
        return mate
    raise ValidationError(_("There is no such player."))
