"""import_contest in the admin, for a new contest or in place of one's results."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied, ValidationError
from django.core.files.uploadedfile import UploadedFile
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from contests.events.lifecycle import free_contest_slug
from contests.importing.events.reading import ReadOptions
from contests.importing.problems import Refused
from contests.importing.sources import Source
from contests.models import Category
from contests.models.events import JUDGED, Contest, Format
from ratings.events.importing import Destination, import_contest
from ratings.events.organiser.frame import first_page

AS_THE_FILE_SHOWS = [("", _("As the file shows"))]


class UploadForm(forms.Form):
    file = forms.FileField(label=_("File"))
    name = forms.CharField(label=_("Name"), max_length=150)
    category = forms.ModelChoiceField(Category.objects.all(), label=_("Category"))
    date = forms.DateField(
        label=_("Date, if the file has none (--date)"),
        required=False,
        widget=forms.DateInput({"type": "date"}),
    )
    final = forms.BooleanField(label=_("The results are final"), required=False, initial=True)

    teams = forms.FileField(label=_("A CLICS teams.json (--teams)"), required=False)
    scoring = forms.ChoiceField(
        label=_("Scoring of submissions (--scoring)"),
        required=False,
        choices=[*AS_THE_FILE_SHOWS, *((each, Format(each).label) for each in JUDGED)],
    )
    date_order = forms.ChoiceField(
        label=_("Order in dates (--date-order)"),
        required=False,
        choices=[*AS_THE_FILE_SHOWS, ("dmy", _("Day first")), ("mdy", _("Month first"))],
    )
    decimal = forms.ChoiceField(
        label=_("Decimal mark (--decimal)"),
        required=False,
        choices=[*AS_THE_FILE_SHOWS, (".", _("Point")), (",", _("Comma"))],
    )
    sheet = forms.CharField(label=_("Sheet of a workbook (--sheet)"), required=False)
    encoding = forms.CharField(label=_("Encoding (--encoding)"), required=False)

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

    def save(self, folder: Path) -> tuple[Contest, list[str]]:
        data, contest = self.cleaned_data, self.contest
        options = ReadOptions(
            teams=Source(_stored(data["teams"], folder / "teams")) if data["teams"] else None,
            **{name: data[name] for name in ("scoring", "sheet", "date_order", "decimal")},
        )
        destination = Destination(
            category=(contest.category if contest else data["category"]).slug,
            slug=contest.slug if contest else free_contest_slug(data["name"]),
            name=data.get("name", ""),
            file_name=data["file"].name,
            when=data["date"],
            replace=contest is not None,
            final=data["final"],
        )
        source = Source(_stored(data["file"], folder / "contest"), data["encoding"])
        return import_contest(source, options, destination)


def _stored(upload: UploadedFile, path: Path) -> Path:
    with path.open("wb") as file:
        file.writelines(upload.chunks())
    return path


def view(request: HttpRequest, contest_id: int | None = None) -> HttpResponse:
    needed = ["contests.change_contest", "contests.add_player"]
    if not request.user.has_perms(needed if contest_id else [*needed, "contests.add_contest"]):
        raise PermissionDenied
    contest = get_object_or_404(Contest, pk=contest_id) if contest_id else None
    posted = (request.POST, request.FILES) if request.method == "POST" else ()
    form = UploadForm(*posted, contest=contest)
    if form.is_valid():
        try:
            with TemporaryDirectory() as folder:
                contest, notes = form.save(Path(folder))
        except Refused as refusal:
            form.add_error(None, ValidationError(str(refusal).splitlines()))
        except ValidationError as refusal:
            form.add_error(None, ValidationError(refusal.messages))
        else:
            messages.success(request, notes[0])
            for note in notes[1:]:
                messages.warning(request, note)
            return redirect(first_page(Contest.objects.get(pk=contest.pk)))
    context = {
        **admin.site.each_context(request),
        "title": contest.name if contest else gettext("Import a contest"),
        "opts": Contest._meta,
        "contest": contest,
        "form": form,
    }
    return render(request, "admin/contests/contest/upload.html", context)
