"""The admin's forms for importing.

Help texts give each choice's name on the command line, because the importer's messages use it.
"""

import re
from collections.abc import Iterable
from dataclasses import fields
from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile
from django.utils.translation import gettext_lazy as _

from contests.importing import limits, roster
from contests.importing.options import ADD, FIELD_NAMES, KEEP, REPLACE, Options
from contests.models import Upload
from ratings.engine.rules import DEFAULT_PRESET, PRESETS
from ratings.models.rules import BOUNDS

UNSET = ("", _("Ask if it matters"))
NEW_CATEGORY = ("system", "provisional", "lower_score_wins")
ABOUT_THE_FILE = ("sheet", "header_line", "encoding", "decimal", "skip_invalid")
ABOUT_RESULTS = (
    *("date_order", "date", "year", "fill_down", "changed"),
    *("split", "first_side", "listed_twice", "sum_team_scores"),
)


def _flag(label: Any, option: str) -> forms.BooleanField:
    return forms.BooleanField(label=label, help_text=option, required=False)


def _text(label: Any, option: str) -> forms.CharField:
    return forms.CharField(label=label, help_text=option, required=False, max_length=100)


def _choice(label: Any, option: str, *choices: tuple[str, Any]) -> forms.ChoiceField:
    return forms.ChoiceField(
        label=label, help_text=option, required=False, choices=[UNSET, *choices]
    )


class CategoryForm(forms.Form):
    category = forms.CharField(
        label=_("Category"),
        help_text=_("Choose one, or type the name of a new one."),
        required=False,
        max_length=100,
        widget=forms.TextInput({"list": "categories", "autocomplete": "off"}),
    )

    def __init__(self, *args: Any, is_roster: bool, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["category"].required = is_roster


class UploadForm(CategoryForm):
    file = forms.FileField(label=_("File"), max_length=255)
    field_order = ["file"]

    def clean_file(self) -> UploadedFile:
        file: UploadedFile = self.cleaned_data["file"]
        if (file.size or 0) > limits.FILE_BYTES:
            message = _("The file is over the limit of {limit} MB. Import it in parts.")
            raise forms.ValidationError(message.format(limit=limits.FILE_BYTES // limits.MEGABYTE))
        return file

    def options(self) -> Options:
        return Options(
            category=self.cleaned_data["category"],
            system=DEFAULT_PRESET,
            provisional=PRESETS[DEFAULT_PRESET].provisional_matches,
        )


class ReviewForm(CategoryForm):
    system = forms.ChoiceField(
        label=_("Rating system"), choices=lambda: [(name, name) for name in PRESETS]
    )
    provisional = forms.IntegerField(
        label=_("Matches before a player is ranked"),
        help_text=_("A small club may prefer 5 or 10."),
        min_value=int(BOUNDS["provisional_matches"][0]),
        max_value=int(BOUNDS["provisional_matches"][1]),
    )
    lower_score_wins = _flag(_("The lower score wins"), "--lower-score-wins")
    date_order = _choice(
        _("Order of dates"),
        "--date-order",
        ("dmy", _("Day, month, year")),
        ("mdy", _("Month, day, year")),
        ("ymd", _("Year, month, day")),
    )
    date = _text(_("Date of matches that have none"), "--date")
    year = forms.IntegerField(
        label=_("Year of dates that lack one"), help_text="--year", required=False
    )
    fill_down = _flag(_("A blank date, match or round means “as above”"), "--fill-down")
    changed = _choice(
        _("When a row disagrees with a match on the site"),
        "--changed",
        (REPLACE, _("Replace the site's version")),
        (KEEP, _("Keep the site's version")),
        (ADD, _("Add it as another match")),
    )
    split = _text(_("What joins teammates in one cell, such as &"), "--split")
    first_side = _flag(_("Side 1 was at home or moved first"), "--first-side")
    listed_twice = _flag(_("Each match has a row from either side"), "--listed-twice")
    sum_team_scores = _flag(_("A team scores its members' total"), "--sum-team-scores")
    sheet = _text(_("Sheet"), "--sheet")
    header_line = forms.IntegerField(
        label=_("Line of the header, or 0 for none"),
        help_text="--header-line",
        required=False,
        min_value=0,
    )
    encoding = _text(_("Encoding"), "--encoding")
    decimal = _choice(_("Decimal mark"), "--decimal", ("point", "1.5"), ("comma", "1,5"))
    skip_invalid = _flag(_("Skip the rows that have problems"), "--skip-invalid")

    def __init__(self, upload: Upload, data: Any = None) -> None:
        super().__init__(data, initial=dict(upload.options), is_roster=upload.is_roster)
        self.stored = Options(**upload.options)
        self.preview: dict[str, Any] = upload.preview or {}
        for name in ABOUT_RESULTS if upload.is_roster else ():
            del self.fields[name]
        offered = [
            (field, label)
            for field, label in FIELD_NAMES.items()
            if field in roster.FIELDS or not upload.is_roster
        ]
        read_as = {c: field for field, found in self.preview["fields"].items() for c in found}
        chosen = {
            int(number) - 1: field
            for field, numbers in self.stored.mapping.items()
            for number in numbers.split(",")
        }
        for index, header in enumerate(self.preview["header"]):
            found = FIELD_NAMES[read_as[index]] if index in read_as else _("not used")
            automatic = _("Automatic") if index in chosen else _("Automatic: {0}").format(found)
            self.fields[f"column_{index}"] = forms.ChoiceField(
                label=header or _("Column {0}").format(index + 1),
                required=False,
                choices=[("", automatic), *offered],
                initial=chosen.get(index, ""),
            )

    def columns(self) -> list[tuple[forms.BoundField, str]]:
        """Each column's choice, with its first few values."""
        samples = self.preview["samples"]
        return [
            (self[f"column_{index}"], ", ".join(row[index] for row in samples if row[index]))
            for index in range(len(self.preview["header"]))
        ]

    def asked(self) -> list[forms.BoundField]:
        """The choices that the file's problems ask for, to be shown beside them."""
        named = re.findall(r"--([a-z-]+)", " ".join(self.preview["problems"]))
        names = [option.replace("-", "_") for option in named]
        if self.preview["can_skip"]:
            names.append("skip_invalid")
        return [self[name] for name in dict.fromkeys(names) if name in self.fields]

    def destination(self) -> list[forms.BoundField]:
        return self._unless_asked(["category"])

    def new_category(self) -> list[forms.BoundField]:
        return self._unless_asked(NEW_CATEGORY)

    def not_asked(self) -> list[forms.BoundField]:
        return self._unless_asked(ABOUT_RESULTS + ABOUT_THE_FILE)

    def _unless_asked(self, names: Iterable[str]) -> list[forms.BoundField]:
        asked = {field.name for field in self.asked()}
        return [self[name] for name in names if name in self.fields and name not in asked]

    def options(self) -> Options:
        data = self.cleaned_data
        columns: dict[str, list[str]] = {}
        # Another sheet has other columns.
        for index in range(
            len(self.preview["header"]) if data["sheet"] == self.stored.sheet else 0
        ):
            if field := data[f"column_{index}"]:
                columns.setdefault(field, []).append(str(index + 1))
        given = {each.name: data[each.name] for each in fields(Options) if each.name in data}
        return Options(
            mapping={field: ",".join(found) for field, found in columns.items()}, **given
        )
