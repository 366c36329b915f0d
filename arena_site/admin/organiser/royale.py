"""The results page for entering who went out in each round."""

from django import forms
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _

from arena_site.admin.organiser import standings
from arena_site.admin.organiser.base import (
    first_page,
    number_in,
    numbers_in,
    organiser_view,
    render_page,
)
from contests.models import Contest
from contests.models.contests import State
from contests.running.tournaments import lineups

ROUND = forms.IntegerField(required=False, min_value=1, max_value=1_000_000)


def show(request: HttpRequest, contest: Contest) -> HttpResponse:
    if contest.rules.results_page != "royale" or contest.state == State.DRAFT:
        return redirect(first_page(contest))
    field = lineups(contest.entrants.exclude(rank=None).order_by("rank", "pk"))
    out = [lineup for lineup in field if lineup.entrant.out_in is not None]
    alive = (lineup for lineup in field if lineup.entrant.out_in is None)
    context = {
        "alive": sorted(alive, key=lambda lineup: str(lineup).casefold()),
        "out": out,
        "round": 1 + max((lineup.entrant.out_in or 0 for lineup in out), default=0),
    }
    return render_page(request, contest, "royale", context)


def eliminate(request: HttpRequest, contest: Contest) -> None:
    entrants = contest.entrants.filter(pk__in=numbers_in(request.POST, "out"))
    if not entrants:
        raise ValidationError(_("First tap everyone who went out in this round."))
    entrants.update(out_in=number_in(request.POST, "round"))


def finish(request: HttpRequest, contest: Contest) -> HttpResponse:
    """Whoever is tapped goes out first, or the runner-up would share the win."""
    if "out" in request.POST:
        eliminate(request, contest)
    return standings.finish(request, contest)


def correct(request: HttpRequest, contest: Contest) -> None:
    for entrant in contest.entrants.all():
        if (key := f"round-{entrant.pk}") in request.POST:
            out_in = ROUND.clean(request.POST[key])
            if out_in != entrant.out_in:
                contest.entrants.filter(pk=entrant.pk).update(out_in=out_in)


view = organiser_view(show, {"out": eliminate, "correct": correct, "finish": finish})
