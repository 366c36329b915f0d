"""A draft's order by hand, and its entrants' outside ratings."""

from typing import Any

from django import forms
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _

from arena_site.admin.organiser.base import first_page, numbers_in, organiser_view, render_page
from arena_site.pages.query_params import paginate
from contests.models import Contest, Entrant
from contests.models.contests import Seeding, State
from contests.running.seeding import LIST_ORDER, fide_ratings, move_entrants
from contests.running.tournaments import lineups

BOXES = {
    "position": forms.IntegerField(min_value=1, max_value=1_000_000),
    "rating": forms.IntegerField(required=False, min_value=0, max_value=1_000_000),
}


def show(request: HttpRequest, contest: Contest) -> HttpResponse:
    if contest.state != State.DRAFT:
        return redirect(first_page(contest))
    pager = paginate(request, contest.entrants.count(), 100)
    field = lineups(list(contest.entrants.order_by(*LIST_ORDER)[pager.rows]))
    fide, rows = fide_ratings(contest, field), []
    for position, lineup in enumerate(field, start=pager.rows.start + 1):
        rating = lineup.entrant.outside_rating
        row: dict[str, Any] = {"lineup": lineup, "fide": fide.get(lineup.pk)}
        for name, value in {
            "position": position,
            "rating": "" if rating is None else rating,
        }.items():
            # After a refusal the boxes keep what was typed, and what it was typed over.
            row[name] = request.POST.get(f"{name}-{lineup.pk}", value)
            row[f"old_{name}"] = request.POST.get(f"old-{name}-{lineup.pk}", value)
        rows.append(row)
    return render_page(request, contest, "seeding", {"rows": rows, "pager": pager})


def _changed(request: HttpRequest, name: str, entrants: list[Entrant]) -> dict[int, Any]:
    """Only boxes that were edited, so that a page left open undoes nobody else's work."""
    found = {}
    for entrant in entrants:
        typed = request.POST.get(f"{name}-{entrant.pk}")
        if typed != request.POST.get(f"old-{name}-{entrant.pk}"):
            try:
                found[entrant.pk] = BOXES[name].clean(typed)
            except ValidationError as fault:
                raise ValidationError(f"{entrant}: {fault.messages[0]}") from None
    return found


def save(request: HttpRequest, contest: Contest) -> None:
    entrants = list(contest.entrants.filter(pk__in=numbers_in(request.POST, "entrant")))
    moves, ratings = (_changed(request, name, entrants) for name in BOXES)
    move_entrants(contest, moves)
    for pk, rating in ratings.items():
        contest.entrants.filter(pk=pk).update(outside_rating=rating)
    if moves or ratings:
        contest.seeding = Seeding.OUTSIDE if ratings else Seeding.MANUAL
        contest.save(update_fields=["seeding"])
        messages.success(request, _("Saved. Seeding: %s.") % contest.get_seeding_display())


view = organiser_view(show, {"save": save})
