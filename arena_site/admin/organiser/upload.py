"""import_contest in the admin, for a new contest or in place of one's results."""

import re
import shlex
from dataclasses import asdict
from typing import Any, cast

from django import forms
from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied, ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from arena_site.imports.contests import import_uploaded_contest
from arena_site.imports.results import is_quick
from contests.core.jobs import start_job
from contests.core.progress import no_progress
from contests.formats import FORMATS
from contests.importing.limits import FILE_BYTES, MEGABYTE
from contests.importing.options import Options
from contests.importing.problems import Refused
from contests.importing.uploads import store_upload
from contests.models import Category, Contest, User
from contests.running.lifecycle import free_contest_slug

QUICK_ENTRANTS = 5000
READING = "ids_are_names", "ended", "scoring", "sheet", "date_order", "decimal"
FLAGS = "fill-down", "listed-twice", "rematches", "sum-team-scores"
VALUES = (
    *("map", "means", "sheet", "header-line", "decimal", "split", "player"),
    *("date-order", "date-format", "zone", "year"),
)
AS_THE_FILE_SHOWS = [("", _("As the file shows"))]


class ContestUploadForm(forms.Form):
    file = forms.FileField(label=_("File"), max_length=255)
    name = forms.CharField(label=_("Name"), max_length=150)
    category = forms.ModelChoiceField(Category.objects.all(), label=_("Category"))
    date = forms.DateField(
        label=_("Date, if the file has none (--date)"),
        required=False,
        widget=forms.DateInput({"type": "date"}),
    )
    final = forms.BooleanField(label=_("The results are final"), required=False, initial=True)

    teams = forms.FileField(label=_("A CLICS teams.json (--teams)"), max_length=255, required=False)
    ids_are_names = forms.BooleanField(
        label=_("A team's id is its name in every contest (--ids-are-names)"), required=False
    )
    alone = forms.BooleanField(
        label=_("Each player competes alone, whatever their team (--map team=)"), required=False
    )
    ended = forms.ChoiceField(
        label=_("A CLICS contest has ended (--ended)"),
        required=False,
        choices=[*AS_THE_FILE_SHOWS, ("yes", _("Yes")), ("no", _("No"))],
    )
    scoring = forms.ChoiceField(
        label=_("Scoring of submissions (--scoring)"),
        required=False,
        choices=lambda: [
            *AS_THE_FILE_SHOWS,
            *((name, _(each.label)) for name, each in FORMATS.items() if each.is_judged),
        ],
    )
    date_order = forms.ChoiceField(
        label=_("Order in dates (--date-order)"),
        required=False,
        choices=[
            *AS_THE_FILE_SHOWS,
            ("dmy", _("Day first (dmy)")),
            ("mdy", _("Month first (mdy)")),
            ("ymd", _("Year first (ymd)")),
        ],
    )
    decimal = forms.ChoiceField(
        label=_("Decimal mark (--decimal)"),
        required=False,
        choices=[*AS_THE_FILE_SHOWS, ("point", _("Point")), ("comma", _("Comma"))],
    )
    sheet = forms.CharField(label=_("Sheet of a workbook (--sheet)"), required=False)
    encoding = forms.CharField(label=_("Encoding (--encoding)"), required=False)
    answers = forms.CharField(label=_("Any other answers, as a message gives them"), required=False)

    def __init__(self, *args: Any, contest: Contest | None) -> None:
        super().__init__(*args)
        self.initial = {"final": not (contest and contest.is_live)}
        self.contest = contest
        if contest:
            del self.fields["name"], self.fields["category"]

    def main_fields(self) -> list[forms.BoundField]:
        return list(self)[: list(self.fields).index("teams")]

    def other_fields(self) -> list[forms.BoundField]:
        return list(self)[list(self.fields).index("teams") :]

    def clean_answers(self) -> Options:
        options = Options()
        try:
            for typed in filter(None, re.split(r"(?:^|\s)--", self.cleaned_data["answers"])):
                option, *values = shlex.split(typed)
                if len(values) != (0 if option in FLAGS else 1 if option in VALUES else -1):
                    raise ValueError(typed)
                options = options.answered("=".join([option, *values]))
        except (ValueError, Refused):
            raise ValidationError(gettext("Write each answer like --map date=Day.")) from None
        return options

    def clean(self) -> None:
        for name in ("file", "teams"):
            if (file := self.cleaned_data.get(name)) and file.size > FILE_BYTES:
                message = gettext("The file is over the limit of %d MB.")
                self.add_error(name, message % (FILE_BYTES // MEGABYTE))

    def store(self, user: User) -> dict[str, Any]:
        """Keep the files, and return the arguments that import them."""
        data, contest = self.cleaned_data, self.contest
        reading = data["answers"].answered("map=team=") if data["alone"] else data["answers"]
        options = {"file": Options(encoding=data["encoding"]), "teams": Options()}
        return {
            "uploads": {
                name: store_upload(data[name], user, options[name], is_roster=False).pk
                for name in options
                if data[name]
            },
            "reading": asdict(reading) | {name: data[name] for name in READING if data[name]},
            "destination": {
                "category": (contest.category if contest else data["category"]).slug,
                "slug": contest.slug if contest else free_contest_slug(data["name"]),
                "name": data.get("name", ""),
                "file_name": data["file"].name,
                "replace": contest is not None,
                "final": data["final"],
            },
            "day": data["date"].isoformat() if data["date"] else "",
        }


def _import(request: HttpRequest, form: ContestUploadForm) -> HttpResponse:
    user, file = cast(User, request.user), form.cleaned_data["file"]
    replaces_many = form.contest and form.contest.entrants.count() > QUICK_ENTRANTS
    arguments = form.store(user)
    if replaces_many or not is_quick(file.size):
        title = gettext("Import %s") % file.name
        return redirect(start_job(import_uploaded_contest, title=title, user=user, **arguments))
    outcome = import_uploaded_contest(no_progress, **arguments)
    summary, *notes = outcome["message"].splitlines()
    messages.success(request, summary)
    for note in notes:
        messages.warning(request, note)
    return redirect(outcome["url"])


def view(request: HttpRequest, contest_id: int | None = None) -> HttpResponse:
    needed = ["contests.change_contest", "contests.add_player"]
    if not request.user.has_perms(needed if contest_id else [*needed, "contests.add_contest"]):
        raise PermissionDenied
    contest = get_object_or_404(Contest, pk=contest_id) if contest_id else None
    posted = (request.POST, request.FILES) if request.method == "POST" else ()
    form = ContestUploadForm(*posted, contest=contest)
    if form.is_valid():
        try:
            return _import(request, form)
        except ValidationError as refusal:
            form.add_error(None, ValidationError(refusal.messages))
    context = {
        **admin.site.each_context(request),
        "title": contest.name if contest else gettext("Import a contest"),
        "opts": Contest._meta,
        "contest": contest,
        "form": form,
    }
    return render(request, "admin/contests/contest/upload.html", context)
