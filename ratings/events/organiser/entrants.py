"""The entrants page. For a draft it is the whole screen, and ends with the start."""

from django import forms
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.db.models import F, prefetch_related_objects
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _

from contests.events import lifecycle, roster
from contests.events.lineups import lineups
from contests.formats.advice import plans
from contests.models.entrants import Bye, Entrant
from contests.models.events import TOURNAMENTS, Contest, Format, State
from ratings.events.changes import seeding_ratings
from ratings.events.organiser.entry_form import EntryForm, regulars
from ratings.events.organiser.frame import (
    address,
    cleaned,
    first_page,
    number_in,
    numbers_in,
    organiser_view,
    render_page,
)
from ratings.events.standings import entrants_called
from ratings.pages.paging import paginate

LineForm = forms.modelform_factory(Entrant, fields=["place", "solved", "penalty", "points"])
ByeForm = forms.modelform_factory(Bye, fields=["round", "worth"])
FLAGS = {
    "rejoin": {"withdrawn": False},
    "disqualify": {"disqualified": True},
    "reinstate": {"disqualified": False},
}


def show(request: HttpRequest, contest: Contest, form: EntryForm | None = None) -> HttpResponse:
    search, size = request.GET.get("q", "").strip(), contest.entrants.count()
    found = entrants_called(contest, search).order_by(F("seed").asc(nulls_last=True), "pk")
    pager = paginate(request, found.count(), 100)
    entrants = list(found[pager.rows])
    prefetch_related_objects(entrants, "byes")
    context = {
        "size": size,
        "search": search,
        "pager": pager,
        "lineups": lineups(entrants),
        "worths": Bye.Worth.choices,
        "next_round": 1 + max(contest.pairings.values_list("round", flat=True), default=0),
    }
    if roster.takes_entries(contest):
        context |= {"form": form or EntryForm(), "regulars": regulars(contest)}
        context["ticked"] = request.POST.getlist("players")
    if contest.state == State.DRAFT:
        context["choices"] = _format_choices(contest, size)
    return render_page(request, contest, "entrants", context)


def _format_choices(contest: Contest, size: int) -> list[dict[str, object]]:
    options = [
        plan._asdict()
        for plan in (plans(size, swiss_rounds=contest.rounds) if size > 1 else [])
        if size <= lifecycle.MOST_ENTRANTS[plan.format]
    ]
    options += [{"format": each} for each in Format.values if each not in TOURNAMENTS]
    chosen = contest.format or (options[0]["format"] if size > 1 else "")
    return [
        {**option, "label": Format(option["format"]).label, "chosen": option["format"] == chosen}
        for option in options
    ]


def enter(request: HttpRequest, contest: Contest) -> HttpResponse:
    form = EntryForm(request.POST, may_create=request.user.has_perm("contests.add_player"))
    if not form.is_valid():
        return show(request, contest, form)
    form.save(contest, numbers_in(request.POST, "players"))
    fragment = "top" if request.POST["action"] == "start" else "field"
    return redirect(f"{address('entrants', contest)}#{fragment}")


def start(request: HttpRequest, contest: Contest) -> HttpResponse:
    if request.POST.get("names", "").strip() or "players" in request.POST:
        messages.warning(request, _("Not started yet: check the new entrants, then press Start."))
        return enter(request, contest)
    if contest.state == State.DRAFT:
        contest.third_place = "third_place" in request.POST
        contest.save()
        ratings = None if "as_entered" in request.POST else seeding_ratings(contest)
        lifecycle.start(contest, format=request.POST.get("format", ""), ratings=ratings)
    return redirect(first_page(contest))


def _entrant(request: HttpRequest, contest: Contest) -> Entrant:
    if entrant := contest.entrants.filter(pk=number_in(request.POST, "entrant")).first():
        return entrant
    raise ValidationError(_("That entrant is no longer in the contest."))


def set_flag(request: HttpRequest, contest: Contest) -> None:
    entrant = _entrant(request, contest)
    contest.entrants.filter(pk=entrant.pk).update(**FLAGS[request.POST["action"]])


def withdraw(request: HttpRequest, contest: Contest) -> None:
    roster.withdraw(_entrant(request, contest))


def remove(request: HttpRequest, contest: Contest) -> None:
    roster.remove_entrant(_entrant(request, contest))


def grant_bye(request: HttpRequest, contest: Contest) -> None:
    bye = cleaned(ByeForm(request.POST))
    roster.grant_bye(_entrant(request, contest), bye["round"], bye["worth"])


def cancel_bye(request: HttpRequest, contest: Contest) -> None:
    _entrant(request, contest).byes.filter(round=number_in(request.POST, "round")).delete()


def set_line(request: HttpRequest, contest: Contest) -> None:
    form = LineForm(request.POST, instance=_entrant(request, contest))
    cleaned(form)
    form.save()


view = organiser_view(
    show,
    {
        "enter": enter,
        "start": start,
        "withdraw": withdraw,
        "remove": remove,
        "grant-bye": grant_bye,
        "cancel-bye": cancel_bye,
        "set-line": set_line,
        **dict.fromkeys(FLAGS, set_flag),
    },
)
