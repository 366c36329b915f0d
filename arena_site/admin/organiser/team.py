"""One team's substitutes, and who of it plays: in one round, or as a rule."""

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _

from arena_site.admin.organiser.base import (
    Subject,
    address,
    entrant_in,
    number_in,
    numbers_in,
    organiser_view,
    render_page,
)
from arena_site.admin.organiser.entrants import EntryForm
from contests.models import Contest
from contests.players.resolver import find_or_create_players
from contests.running import substitutes
from contests.running.recording import describe
from contests.running.tournaments import Lineup, lineups, read_tournament


def _lineup(request: HttpRequest, contest: Contest) -> tuple[Lineup, str]:
    """Who plays and, if the address names a round, at which table."""
    entrant = entrant_in(request.GET, contest)
    if not ("round" in request.GET and contest.is_tournament):
        return lineups([entrant])[0], ""
    tournament = read_tournament(contest)
    table, lineup = substitutes.table_in_round(tournament, entrant, number_in(request.GET, "round"))
    return lineup, describe(tournament, table)


def _subject(lineup: Lineup, table: str) -> Subject:
    names = ", ".join(player.name for player in lineup.players)
    return Subject(_("Playing now: %s.") % names, (sorted(lineup.player_ids), table))


def show(request: HttpRequest, contest: Contest, form: EntryForm | None = None) -> HttpResponse:
    try:
        lineup, table = _lineup(request, contest)
    except ValidationError:
        return redirect(address("entrants", contest))
    context = {
        "lineup": lineup,
        "table": table,
        "subject": _subject(lineup, table),
        "bench": lineups([lineup.entrant])[0].substitutes,
        "form": form or EntryForm(),
    }
    return render_page(request, contest, "team", context)


def add(request: HttpRequest, contest: Contest) -> HttpResponse | None:
    entrant = entrant_in(request.GET, contest)
    form = EntryForm(request.POST, may_create=request.user.has_perm("contests.add_player"))
    if not form.is_valid():
        return show(request, contest, form)
    for player in find_or_create_players(form.cleaned_data["names"], typed=True):
        substitutes.add_substitute(entrant, player)
    return None


def remove(request: HttpRequest, contest: Contest) -> None:
    entrant = entrant_in(request.GET, contest)
    if member := entrant.members.filter(player=number_in(request.POST, "player")).first():
        substitutes.remove_substitute(entrant, member.player)


def choose(request: HttpRequest, contest: Contest) -> HttpResponse:
    lineup, table = _lineup(request, contest)
    _subject(lineup, table).check(request)
    chosen = numbers_in(request.POST, "players")
    if "round" in request.GET:
        substitutes.field_players(lineup.entrant, number := number_in(request.GET, "round"), chosen)
        back = f"{address('round', contest)}?round={number}"
    else:
        substitutes.set_regulars(lineup.entrant, chosen)
        back = address("entrants", contest)
    messages.success(request, _subject(*_lineup(request, contest)).text)
    return redirect(back)


view = organiser_view(show, {"add": add, "remove": remove, "choose": choose})
