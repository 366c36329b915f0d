"""The standings page, from which a contest is finished, reopened or taken back to a draft."""

from django.contrib import messages
from django.db.models import Max
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _

from arena_site.admin.organiser.base import (
    Subject,
    address,
    first_page,
    organiser_view,
    render_page,
)
from arena_site.admin.organiser.rating_report import may_download
from arena_site.pages.contest_displays import standings_table
from arena_site.pages.query_params import paginate
from contests.importing.trf.writing import gaps_in_report, has_report
from contests.models import Contest
from contests.models.contests import State
from contests.running import lifecycle
from ratings.queries.standings import read_standings


def progress(contest: Contest) -> Subject:
    text = _("The contest is now: %s.") % contest.get_state_display()
    return Subject(text, (contest.state, contest.pairings.aggregate(Max("round"))))


def show(request: HttpRequest, contest: Contest) -> HttpResponse:
    if contest.state == State.DRAFT:
        return redirect(first_page(contest))
    standings = read_standings(contest)
    pager = paginate(request, len(standings), 100)
    table = standings_table(contest, standings.totals, standings[pager.rows])
    context = {"standings": table, "pager": pager, "progress": progress(contest)}
    if has_report(contest) and may_download(request):
        context |= {"has_report": True, "gaps": gaps_in_report(contest)}
    return render_page(request, contest, "standings", context)


def finish(request: HttpRequest, contest: Contest) -> HttpResponse:
    warning = lifecycle.warning_before_finish(contest)
    if warning and request.POST.get("despite") != warning:
        context = {"warning": warning, "progress": progress(contest), "back": first_page(contest)}
        return render_page(request, contest, "finish", context)
    lifecycle.finish(contest)
    messages.success(request, _("%s is finished. Results can still be corrected.") % contest)
    return redirect(address("standings", contest))


def reopen(request: HttpRequest, contest: Contest) -> HttpResponse:
    lifecycle.reopen(contest)
    return redirect(first_page(contest))


def back_to_draft(request: HttpRequest, contest: Contest) -> HttpResponse:
    lifecycle.back_to_draft(contest)
    return redirect(first_page(contest))


def step(request: HttpRequest, contest: Contest) -> HttpResponse:
    progress(contest).check(request)
    return STEPS[request.POST["action"]](request, contest)


STEPS = {"finish": finish, "reopen": reopen, "draft": back_to_draft}
view = organiser_view(show, dict.fromkeys(STEPS, step))
