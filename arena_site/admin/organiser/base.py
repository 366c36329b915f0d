"""What the organiser's pages share: permission, transactions, tabs and refusals."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from django import forms
from django.contrib import admin, messages
from django.core.exceptions import BadRequest, PermissionDenied, ValidationError
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _

from arena_site.posts.versions import version_of
from contests.formats import format_named
from contests.models import Contest, Entrant, Site
from contests.models.contests import State
from contests.transactions import reading, writing

NUMBER = forms.IntegerField(min_value=0, max_value=2**31 - 1)

Page = Callable[[HttpRequest, Contest], HttpResponse]
# An action that returns nothing leads back to the page it was posted to.
Action = Callable[[HttpRequest, Contest], HttpResponse | None]


def organiser_view(show: Page, actions: Mapping[str, Action]) -> Callable[..., HttpResponse]:
    """A page, and the actions that its buttons name. Each action is one write, or none."""

    def view(request: HttpRequest, contest_id: int) -> HttpResponse:
        if not request.user.has_perm("contests.change_contest"):
            raise PermissionDenied
        if request.method != "POST":
            with reading():
                if request.headers.get("X-Version") == site_version():
                    return HttpResponse(status=204)  # an open page asks whether anything is new
                return show(request, get_object_or_404(Contest, pk=contest_id))
        action = actions.get(request.POST.get("action", "save"))
        if action is None:
            raise BadRequest(_("This page has no such action."))
        try:
            with writing():
                response = action(request, get_object_or_404(Contest, pk=contest_id))
        except ValidationError as refusal:
            messages.error(request, " ".join(refusal.messages))
            if "HX-Request" in request.headers:
                return redirect(request.get_full_path())
            with reading():  # the page as it stands now, which fills its boxes from the post
                return show(request, get_object_or_404(Contest, pk=contest_id))
        return response or redirect(request.get_full_path())

    return view


def site_version() -> str:
    return Site.objects.values_list("version", flat=True).get()


class Subject(NamedTuple):
    """What one form acts on. A page holds many, which change one by one, so each has a version."""

    text: str  # how it stands, in words
    state: object

    @property
    def version(self) -> str:
        return version_of(self.state)

    def check(self, request: HttpRequest) -> None:
        """Refuse a post from a form that showed something else."""
        if request.POST.get("version", self.version) != self.version:
            stale = _("This was changed while you had the page open, so nothing was done.")
            raise ValidationError([stale, self.text])


def refused_row(request: HttpRequest, name: str, listed: Iterable[int]) -> int | None:
    """The row whose form was posted, if the page lists it. It opens, and holds the message."""
    return next((pk for pk in listed if str(pk) == request.POST.get(name)), None)


def address(page: str, contest: Contest) -> str:
    return reverse(f"admin:contests_contest_{page}", args=[contest.pk])


def cleaned(form: forms.BaseForm) -> dict[str, Any]:
    """For small forms, whose faults fit in one message."""
    if not form.is_valid():
        labels = {field.name: f"{field.label}: " for field in form}
        raise ValidationError(
            [f"{labels.get(name, '')}{errors[0]}" for name, errors in form.errors.items()]
        )
    return form.cleaned_data


def number_in(data: Mapping[str, Any], name: str) -> int:
    number: int = NUMBER.clean(data.get(name))
    return number


def numbers_in(data: QueryDict, name: str) -> list[int]:
    return [NUMBER.clean(value) for value in data.getlist(name)]


def entrant_in(data: Mapping[str, Any], contest: Contest) -> Entrant:
    if entrant := contest.entrants.filter(pk=number_in(data, "entrant")).first():
        return entrant
    raise ValidationError(_("That entrant is no longer in the contest."))


def render_page(
    request: HttpRequest, contest: Contest, page: str, context: Mapping[str, Any]
) -> HttpResponse:
    frame = {
        **admin.site.each_context(request),
        "title": contest.name,
        "opts": Contest._meta,
        "contest": contest,
        "site_version": site_version(),
        "tabs": [(label, address(name, contest), name == page) for name, label in _tabs(contest)],
    }
    return render(request, f"admin/contests/contest/{page}.html", frame | dict(context))


def _tabs(contest: Contest) -> list[tuple[str, str]]:
    tabs = [("entrants", _("Entrants"))]
    if contest.state == State.DRAFT:
        return [*tabs, ("seeding", _("Seeding")), ("check_in", _("Check-in"))]
    tabs.insert(0, ("standings", _("Standings")))
    if format_named(contest.format).has_groups:
        tabs.insert(0, ("groups", _("Groups")))
    if page := format_named(contest.format).results_page:
        tabs.insert(0, (page, _("Submissions") if page == "submissions" else _("Results")))
    return tabs


def first_page(contest: Contest) -> str:
    """Where there is most likely something to do."""
    page = "standings" if contest.state == State.FINISHED else _tabs(contest)[0][0]
    return address(page, contest)
