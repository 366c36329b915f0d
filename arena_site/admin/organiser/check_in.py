"""The desk at the door: one tap for each entrant who has come."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _

from arena_site.admin.organiser.base import (
    Subject,
    entrant_in,
    first_page,
    organiser_view,
    render_page,
)
from arena_site.pages.query_params import paginate
from contests.models import Contest
from contests.models.contests import State
from contests.running.sign_up import set_checked_in
from contests.running.tournaments import Lineup, lineups
from ratings.queries.standings import entrants_called


def _subject(lineup: Lineup) -> Subject:
    """Checking a team in answers for those who are invited, so the page must have shown them."""
    text = _("The players of %s have changed.") % lineup
    return Subject(text, sorted(player.pk for player in lineup.players + lineup.invited))


def show(request: HttpRequest, contest: Contest) -> HttpResponse:
    if contest.state != State.DRAFT:
        return redirect(first_page(contest))
    search = request.GET.get("q", "").strip()
    found = sorted(lineups(entrants_called(contest, search)), key=lambda each: str(each).casefold())
    pager = paginate(request, len(found), 100)
    context = {
        "size": contest.entrants.count(),
        "present": contest.entrants.filter(checked_in=True).count(),
        "search": search,
        "pager": pager,
        "lineups": [(lineup, _subject(lineup)) for lineup in found[pager.rows]],
    }
    return render_page(request, contest, "check_in", context)


def mark(request: HttpRequest, contest: Contest) -> HttpResponse:
    entrant = entrant_in(request.POST, contest)
    _subject(*lineups([entrant])).check(request)
    set_checked_in(entrant, present=request.POST["action"] == "present")
    return redirect(f"{request.get_full_path()}#entrant-{entrant.pk}")


view = organiser_view(show, {"present": mark, "absent": mark})
