"""The standings page, from which a contest is finished, reopened or taken back to a draft."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _

from arena_site.admin.organiser.base import address, first_page, organiser_view, render_page
from arena_site.pages.contest_displays import standings_table
from arena_site.pages.query_params import paginate
from contests.models import Contest
from contests.models.contests import State
from contests.running import lifecycle
from ratings.queries.standings import read_standings


def show(request: HttpRequest, contest: Contest) -> HttpResponse:
    if contest.state == State.DRAFT:
        return redirect(first_page(contest))
    standings = read_standings(contest)
    pager = paginate(request, len(standings), 100)
    table = standings_table(contest, standings.totals, standings[pager.rows])
    return render_page(request, contest, "standings", {"standings": table, "pager": pager})


def finish(request: HttpRequest, contest: Contest) -> HttpResponse:
    lifecycle.finish(contest)
    messages.success(request, _("%s is finished. Results can still be corrected.") % contest)
    return redirect(address("standings", contest))


def reopen(request: HttpRequest, contest: Contest) -> HttpResponse:
    lifecycle.reopen(contest)
    return redirect(first_page(contest))


def back_to_draft(request: HttpRequest, contest: Contest) -> HttpResponse:
    lifecycle.back_to_draft(contest)
    return redirect(first_page(contest))


view = organiser_view(show, {"finish": finish, "reopen": reopen, "draft": back_to_draft})
