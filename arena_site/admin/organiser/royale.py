"""The results page for entering who went out in each round."""

from django import forms
from django.core.exceptions import ValidationError
from django.db.models import Max
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _

from arena_site.admin.organiser import standings
from arena_site.admin.organiser.base import (
    Subject,
    first_page,
    number_in,
    numbers_in,
    organiser_view,
    render_page,
)
from contests.models import Contest, Entrant
from contests.models.contests import State
from contests.running.tournaments import lineups

ROUND = forms.IntegerField(required=False, min_value=1, max_value=1_000_000)


def _next_round(contest: Contest) -> int:
    return 1 + int(contest.entrants.aggregate(last=Max("out_in", default=0))["last"])


def _survivors(contest: Contest) -> Subject:
    number, alive = _next_round(contest), contest.entrants.filter(out_in=None).exclude(rank=None)
    ids = sorted(alive.values_list("pk", flat=True))
    names = {"round": number, "alive": len(ids)}
    return Subject(_("It is now round %(round)d, with %(alive)d still in.") % names, (number, ids))


def show(request: HttpRequest, contest: Contest) -> HttpResponse:
    if contest.rules.results_page != "royale" or contest.state == State.DRAFT:
        return redirect(first_page(contest))
    field = lineups(contest.entrants.exclude(rank=None).order_by("rank", "pk"))
    out = [lineup for lineup in field if lineup.entrant.out_in is not None]
    alive = (lineup for lineup in field if lineup.entrant.out_in is None)
    context = {
        "alive": sorted(alive, key=lambda lineup: str(lineup).casefold()),
        "out": [(lineup, _in_box(request, lineup.entrant)) for lineup in out],
        "ticked": request.POST.getlist("out"),
        "survivors": _survivors(contest),
        "round": _next_round(contest),
    }
    return render_page(request, contest, "royale", context)


def eliminate(request: HttpRequest, contest: Contest) -> HttpResponse | None:
    """Finishing too puts out whoever is tapped, or the runner-up would share the win."""
    _survivors(contest).check(request)
    finishing = request.POST["action"] == "finish"
    if entrants := contest.entrants.filter(pk__in=numbers_in(request.POST, "out")):
        entrants.update(out_in=number_in(request.POST, "round"))
    elif not finishing:
        raise ValidationError(_("First tap everyone who went out in this round."))
    return standings.finish(request, contest) if finishing else None


def _is_edited(request: HttpRequest, pk: int) -> bool:
    return request.POST.get(f"round-{pk}") not in (None, request.POST.get(f"shown-{pk}"))


def _in_box(request: HttpRequest, entrant: Entrant) -> object:
    edited = _is_edited(request, entrant.pk)
    return request.POST[f"round-{entrant.pk}"] if edited else entrant.out_in


def correct(request: HttpRequest, contest: Contest) -> None:
    """Only the boxes that were changed, so that another phone's corrections stay."""
    edited = [entrant for entrant in contest.entrants.all() if _is_edited(request, entrant.pk)]
    for entrant in edited:
        typed = ROUND.clean(request.POST[f"round-{entrant.pk}"])
        shown = ROUND.clean(request.POST.get(f"shown-{entrant.pk}", entrant.out_in))
        if entrant.out_in not in (shown, typed):
            message = _("Nothing was saved: someone else has just changed %(name)s to “%(now)s”.")
            names = {"name": entrant, "now": entrant.out_in or _("still in")}
            raise ValidationError(message % names)
        entrant.out_in = typed
    Entrant.objects.bulk_update(edited, ["out_in"])


view = organiser_view(show, {"out": eliminate, "correct": correct, "finish": eliminate})
