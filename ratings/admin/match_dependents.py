"""Asks what becomes of a knockout's later results, before a change to a match unseats them."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager

from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _

from contests.events.corrections import minding_brackets
from contests.events.recording import Remedy, ResultsDependOnIt
from contests.models import Match
from ratings.admin.links import may


class Unanswered(Exception):
    """No ValidationError, so that it undoes the whole write on its way out of the view."""

    def __init__(self, question: ResultsDependOnIt) -> None:
        self.question = question


@contextmanager
def minding_later_results(
    request: HttpRequest, match_ids: Collection[int]
) -> Iterator[Remedy | None]:
    answer = request.POST.get("remedy") if may(request, "change_match") else None
    remedy = next((each for each in Remedy if each == answer), None)
    try:
        with minding_brackets(match_ids, remedy):
            yield remedy
    except ResultsDependOnIt as question:
        raise Unanswered(question) from None


def asking(view: Callable[..., HttpResponse], request: HttpRequest, *args: object) -> HttpResponse:
    """The view's response, or the question. Each answer posts the same form again."""
    try:
        return view(request, *args)
    except Unanswered as unanswered:
        context = {
            **admin.site.each_context(request),
            "title": _("Later results depend on this"),
            "opts": Match._meta,
            "question": unanswered.question,
            "carried": [
                (name, value)
                for name, values in request.POST.lists()
                if name not in ("csrfmiddlewaretoken", "remedy")
                for value in values
            ],
        }
        return render(request, "admin/contests/match/dependents.html", context)
