"""The groups' tables, where the organiser can rule on a group's order."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _

from arena_site.admin.organiser.base import (
    Subject,
    first_page,
    number_in,
    numbers_in,
    organiser_view,
    render_page,
)
from arena_site.pages.bracket_displays import shown_groups
from contests.formats.base import Group
from contests.models import Contest
from contests.models.contests import State
from contests.running.groups import order_group
from contests.running.recording import Remedy, ResultsDependOnIt
from contests.running.tournaments import read_tournament
from ratings.queries.standings import TournamentStandings


def _has_groups(contest: Contest) -> bool:
    return contest.rules.has_groups and contest.state != State.DRAFT


def _order(group: Group) -> Subject:
    state = group.by_hand, [(each.entrant, each.points) for each in group.standings]
    return Subject(_("Group %s now stands as below.") % group.name, state)


def show(request: HttpRequest, contest: Contest, **asked: Any) -> HttpResponse:
    if not _has_groups(contest):
        return redirect(first_page(contest))
    standings = TournamentStandings(read_tournament(contest))
    groups = shown_groups(standings.tournament, standings.all_rows)
    context = {"groups": [(*shown, _order(shown.group).version) for shown in groups]}
    return render_page(request, contest, "groups", context | asked)


def order(request: HttpRequest, contest: Contest) -> HttpResponse | None:
    if not _has_groups(contest):
        return redirect(first_page(contest))
    name, places = request.POST.get("group", ""), None
    for group in read_tournament(contest).groups:
        if group.name == name:
            _order(group).check(request)
    if request.POST["action"] == "order":
        entrants = numbers_in(request.POST, "entrant")
        places = {pk: number_in(request.POST, f"place-{pk}") for pk in entrants}
    try:
        order_group(contest, name, places, Remedy.named(request.POST.get("remedy")))
    except ResultsDependOnIt as question:
        carried = [
            (key, value)
            for key, values in request.POST.lists()
            if key not in ("csrfmiddlewaretoken", "remedy")
            for value in values
        ]
        remedies = [each for each in question.remedies if each is not Remedy.KEEP_DRAW]
        return show(request, contest, question=question, remedies=remedies, carried=carried)
    return None


view = organiser_view(show, {"order": order, "by-results": order})
