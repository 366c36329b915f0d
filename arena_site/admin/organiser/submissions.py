"""The submissions page of a judged contest: enter a run, or rejudge one."""

from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _

from arena_site.admin.organiser.base import (
    Subject,
    cleaned,
    first_page,
    number_in,
    organiser_view,
    refused_row,
    render_page,
)
from arena_site.pages.query_params import paginate
from contests.models import Contest, Submission
from contests.models.contests import State
from contests.models.entrants import VERDICT_NAMES
from contests.names import clean_name, name_key
from contests.running.tournaments import lineups
from ratings.queries.standings import entrants_called

MOST_CHOICES = 500
VerdictForm = forms.modelform_factory(Submission, fields=["minute", "verdict", "score"])


class SubmissionForm(forms.ModelForm[Submission]):
    class Meta:
        model = Submission
        fields = ["entrant", "problem", "minute", "verdict", "score"]

    def __init__(self, data: Any, contest: Contest) -> None:
        super().__init__(data)
        self.contest = contest
        self.fields["entrant"].queryset = contest.entrants.all()  # type: ignore[attr-defined]

    def clean_problem(self) -> str:
        """A phone that types "a" means the problem A."""
        label = clean_name(self.cleaned_data["problem"])
        known: dict[str, str] = {name_key(each): each for each in self.contest.problems}
        return known.get(name_key(label), label)


def _subject(run: Submission) -> Subject:
    names = {"verdict": run.get_verdict_display(), "minute": run.minute}
    text = _("The run is now: %(verdict)s, at minute %(minute)g.") % names
    return Subject(text, (run.minute, run.verdict, run.score))


def show(request: HttpRequest, contest: Contest) -> HttpResponse:
    if not contest.rules.is_judged or contest.state == State.DRAFT:
        return redirect(first_page(contest))
    search = request.GET.get("q", "").strip()
    entrants = entrants_called(contest, search)
    found = Submission.objects.filter(entrant__in=entrants).order_by("-minute", "-pk")
    pager = paginate(request, found.count())
    page = list(found.select_related("entrant")[pager.rows])
    authors = lineups([submission.entrant for submission in page])
    context = {
        "search": search,
        "pager": pager,
        "submissions": list(zip(page, authors, map(_subject, page), strict=True)),
        "choices": sorted(lineups(list(entrants.order_by("pk")[:MOST_CHOICES])), key=str),
        "refused_row": refused_row(request, "submission", (each.pk for each in page)),
        "adding": request.POST if request.POST.get("action") == "add" else {},
        "verdicts": VERDICT_NAMES.items(),
        "by_points": contest.rules.scores_runs,
    }
    return render_page(request, contest, "submissions", context)


def add(request: HttpRequest, contest: Contest) -> None:
    # Two judges may enter one run, and a second rejection would cost twenty minutes.
    latest = Submission.objects.filter(entrant__contest=contest).order_by("pk").last()
    data = cleaned(SubmissionForm(request.POST, contest))
    if latest and all(getattr(latest, name) == value for name, value in data.items()):
        raise ValidationError(_("That run is already stored. For another, add 0.5 to the minute."))
    Submission.objects.create(**data)


def _submission(request: HttpRequest, contest: Contest) -> Submission:
    own = Submission.objects.filter(entrant__contest=contest)
    if submission := own.filter(pk=number_in(request.POST, "submission")).first():
        _subject(submission).check(request)
        return submission
    raise ValidationError(_("That submission is no longer in the contest."))


def rejudge(request: HttpRequest, contest: Contest) -> None:
    form = VerdictForm(request.POST, instance=_submission(request, contest))
    cleaned(form)
    form.save()


def delete(request: HttpRequest, contest: Contest) -> None:
    _submission(request, contest).delete()


view = organiser_view(show, {"add": add, "rejudge": rejudge, "delete": delete})
