"""The admin's forms for importing."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import fields, replace
from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _

from arena_site.admin.categories import SeasonsField
from contests.importing import limits
from contests.importing.mapping import FIELDS
from contests.importing.options import ADD, KEEP, MEANINGS, REPLACE, Options, without_options
from contests.importing.spec import ROSTER_FIELDS
from contests.models import Upload
from ratings.engine.rules import PRESETS
from ratings.models.rules import BOUNDS

FIELD_NAMES = {
    "ignore": _("Nothing: ignore it"),
    "date": _("Date"),
    "time": _("Time of day"),
    "side1": _("Side 1"),
    "side2": _("Side 2"),
    "score1": _("Score of side 1"),
    "score2": _("Score of side 2"),
    "result": _("Result"),
    "winner": _("Winner"),
    "loser": _("Loser"),
    "match": _("Match"),
    "player": _("Player"),
    "player_id": _("Player's id"),
    "team": _("Team"),
    "place": _("Place"),
    "score": _("Score"),
    "sets": _("Set scores"),
    "category": _("Category"),
    "round": _("Round"),
    "status": _("Status"),
    "neutral": _("Neutral venue"),
    "title": _("Title"),
    "id1": _("Id of side 1"),
    "id2": _("Id of side 2"),
    "first": _("Was first or at home"),
    "forfeit": _("Was a forfeit"),
    "remarks": _("Remarks"),
    "sides": _("All sides, as A,B;C,D"),
    "rating": _("Starting rating"),
    "deviation": _("Starting deviation"),
    "matches": _("Matches already played"),
    "established": _("Ranked at once"),
    "rules": _("The category's rules"),
    "country": _("Country"),
    "organisation": _("Organisation"),
    "fide_id": _("FIDE id"),
    "fide_rating": _("FIDE rating"),
    "federation": _("Federation"),
    "birth_date": _("Birth date"),
    "sex": _("Sex"),
}
CHANGED = {
    REPLACE: _("Take the file's version"),
    KEEP: _("Keep the site's version"),
    ADD: _("Add it as another match"),
}
QUESTIONS_SHOWN = 100
UNSET = ("", _("Ask if it matters"))
NEW_RULES = ("system", "provisional", "seasons", "use_scores")
NEW_CATEGORY = (*NEW_RULES, "lower_score_wins")
ABOUT_THE_FILE = ("sheet", "header_line", "encoding", "decimal", "date_order", "skip_invalid")
ABOUT_RESULTS = (
    *("date_format", "zone", "date", "year", "fill_down", "changed", "latest_only"),
    *("player", "split", "first_side", "listed_twice", "rematches", "sum_team_scores", "trust_ids"),
)


def _flag(label: Any) -> forms.BooleanField:
    return forms.BooleanField(label=label, required=False)


def _text(label: Any) -> forms.CharField:
    return forms.CharField(label=label, required=False, max_length=100)


def _choice(label: Any, *choices: tuple[str, Any]) -> forms.ChoiceField:
    return forms.ChoiceField(label=label, required=False, choices=[UNSET, *choices])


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
        return Options(category=self.cleaned_data["category"])


class ReviewForm(CategoryForm):
    system = forms.ChoiceField(
        label=_("Rating system"),
        required=False,
        choices=lambda: [
            ("", _("The file's, or the default")),
            *((name, name) for name in PRESETS),
        ],
    )
    provisional = forms.IntegerField(
        label=_("Matches before a player is ranked"),
        help_text=_("Leave it empty for the system's own. A small club may prefer 5 or 10."),
        required=False,
        min_value=int(BOUNDS["provisional_matches"][0]),
        max_value=int(BOUNDS["provisional_matches"][1]),
    )
    seasons = SeasonsField()
    use_scores = _flag(_("Scores count, so a favourite who only scrapes a win can lose points"))
    lower_score_wins = _flag(_("The lower score wins"))
    date_order = _choice(
        _("Order of dates"),
        ("dmy", _("Day, month, year")),
        ("mdy", _("Month, day, year")),
        ("ymd", _("Year, month, day")),
    )
    date = _text(_("Date of matches that have none"))
    date_format = _text(_("How dates look, like YYYY-MM-DD_hh-mm-ss"))
    zone = _text(_("Time zone of the file, like America/New_York"))
    year = forms.IntegerField(label=_("Year of dates that lack one"), required=False)
    fill_down = _flag(_("A blank date, match or round means “as above”"))
    changed = _choice(
        _("For every row that disagrees with the site"),
        *CHANGED.items(),
    )
    split = _text(_("What joins teammates in one cell, such as &"))
    first_side = _flag(_("Side 1 was at home or moved first"))
    listed_twice = _flag(_("Each match has a row from either side"))
    rematches = _flag(_("Rows that look repeated are separate matches"))
    latest_only = _flag(_("The file lists only the latest matches"))
    trust_ids = _flag(_("An id is the same player, whatever the name beside it"))
    player = _text(_("Whose games these are, if only opponents are named"))
    sum_team_scores = _flag(_("A team scores its members' total"))
    sheet = _text(_("Sheet"))
    header_line = forms.IntegerField(
        label=_("Line of the header, or 0 for none"),
        required=False,
        min_value=0,
    )
    encoding = _text(_("Encoding"))
    decimal = _choice(_("Decimal mark"), ("point", "1.5"), ("comma", "1,5"))
    skip_invalid = _flag(_("Skip the rows that have problems"))

    def __init__(self, upload: Upload, data: Any = None) -> None:
        super().__init__(data, initial=dict(upload.options), is_roster=upload.is_roster)
        self.stored = Options(**upload.options)
        self.is_roster = upload.is_roster
        self.preview: dict[str, Any] = upload.preview or {}
        for name in ABOUT_RESULTS if upload.is_roster else ():
            del self.fields[name]
        offered = [
            (field, label)
            for field, label in FIELD_NAMES.items()
            if field in (ROSTER_FIELDS if upload.is_roster else FIELDS)
        ]
        read_as = {c: field for field, found in self.preview["fields"].items() for c in found}
        self.chosen = {c: field for field, found in self.preview["chosen"].items() for c in found}
        for index, header in enumerate(self.preview["header"]):
            found = FIELD_NAMES[read_as[index]] if index in read_as else _("not used")
            known = read_as and index not in self.chosen
            automatic = _("Automatic: {0}").format(found) if known else _("Automatic")
            self.fields[f"column_{index}"] = forms.ChoiceField(
                label=header or _("Column {0}").format(index + 1),
                required=False,
                choices=[("", automatic), *offered],
                initial=self.chosen.get(index, ""),
            )
        # Each control's value is the answer itself, so a stale page cannot answer another question.
        for index, question in enumerate(self.preview["questions"][:QUESTIONS_SHOWN]):
            self.fields[f"question_{index}"] = forms.ChoiceField(
                label=capfirst(without_options(question["text"])),
                required=False,
                widget=forms.RadioSelect,
                choices=[("\t".join(options), label) for label, options in question["answers"]],
            )
        self.fields["withdrawn"] = forms.MultipleChoiceField(
            label=_("Answers to take back"),
            required=False,
            widget=forms.CheckboxSelectMultiple,
            choices=list(self._answers_given()),
        )

    def _answers_given(self) -> Iterator[tuple[str, str]]:
        """Those that no other control shows."""
        for key, said in self.stored.means.items():
            kind, _colon, text = key.partition(":")
            yield key, f"“{text}”: {MEANINGS[kind][said]}"
        for line, said in self.stored.lines.items():
            where = _("Line {0}").format(line) if line.isdigit() else _("Renumbered matches")
            yield line, f"{where}: {CHANGED[said]}"
        for field, columns in self.stored.mapping.items():
            if not columns:
                yield field, _("No column is read as: {0}").format(FIELD_NAMES[field])

    def questions(self) -> list[tuple[forms.BoundField, list[str] | None]]:
        """Each with the file's and the site's version of a match, if it is about one."""
        shown = enumerate(self.preview["questions"][:QUESTIONS_SHOWN])
        return [(self[f"question_{index}"], question["versions"]) for index, question in shown]

    def problems(self) -> list[str]:
        return list(map(without_options, self.preview["problems"]))

    def notes(self) -> list[str]:
        return list(map(without_options, self.preview["notes"]))

    def skipped(self) -> list[str]:
        return list(map(without_options, self.preview["skipped"]))

    def columns(self) -> list[tuple[forms.BoundField, str]]:
        """Each column's choice, with its first few values."""
        samples = self.preview["samples"]
        return [
            (self[f"column_{index}"], ", ".join(row[index] for row in samples if row[index]))
            for index in range(len(self.preview["header"]))
        ]

    def asked(self) -> list[forms.BoundField]:
        """The choices that the file's problems ask for, to be shown beside them."""
        texts = self.preview["problems"] + [each["text"] for each in self.preview["questions"]]
        named = re.findall(r"--([a-z-]+)", " ".join(texts))
        named += ["changed"] * any(each["versions"] for each in self.preview["questions"][1:])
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
        given = {each.name: data[each.name] for each in fields(Options) if each.name in data}
        for name in ("mapping", "means", "lines"):
            stored = getattr(self.stored, name).items()
            given[name] = {key: value for key, value in stored if key not in data["withdrawn"]}
        picked = {i: data[f"column_{i}"] for i in range(len(self.preview["header"]))}
        if moved := {i for i, field in picked.items() if field != self.chosen.get(i, "")}:
            for field in {*self.preview["chosen"], *(picked[i] for i in moved)} - {""}:
                before = self.preview["chosen"].get(field, [])
                now = [i for i in before if i not in moved]
                now += sorted(i for i in moved if picked[i] == field)
                if now:
                    given["mapping"][field] = ",".join(str(i + 1) for i in now)
                elif before:
                    given["mapping"].pop(field, None)
        if data["sheet"] != self.stored.sheet:  # another sheet has other columns and lines
            given |= {"mapping": {}, "lines": {}}
        options = replace(self.stored, **given)
        for field, _versions in self.questions():
            for answer in filter(None, data[field.name].split("\t")):
                options = options.answered(answer)
        return options
