"""Lists the stored texts that hold a word of a player's name, and rewrites them."""

import json
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from django.apps import apps
from django.db import models
from django.utils.translation import gettext_lazy as _

from contests import names
from contests.models import Match, RevisionPlayer
from contests.models.players import free_slug
from contests.models.users import hashed
from contests.players.mentions import (
    Form,
    bearers,
    forms_of,
    is_plain_word,
    loose,
    replace_phrases,
    stand_in,
)


class Place(NamedTuple):
    """Fields into which people, or Arena, may write a name."""

    model: str
    fields: list[str]
    label: Any
    # Only staff read it, so little is lost if a word is changed by mistake.
    private: bool = False


PLACES = [
    Place("contests.Match", ["title"], _("match title")),
    Place("contests.Contest", ["name", "description"], _("contest")),
    Place("contests.Contest", ["slug"], _("contest's address")),
    Place("contests.Contest", ["settings"], _("contest's arbiters")),
    Place("contests.Entrant", ["team"], _("team name")),
    Place("contests.Category", ["name", "description"], _("category")),
    Place("contests.Category", ["first_side_name", "second_side_name"], _("category")),
    Place("contests.Player", ["organisation"], _("organisation")),
    Place("contests.Site", ["name"], _("site name")),
    Place("contests.DeletedPlayer", ["name"], _("deleted player")),
    Place("contests.Report", ["note"], _("note on a report"), private=True),
    Place("contests.Token", ["name"], _("API token"), private=True),
    Place("sharing.ViewLink", ["name"], _("TV or embed link"), private=True),
    Place("contests.JoinRequest", ["name"], _("request to join"), private=True),
    Place("contests.Import", ["file_name", "spec"], _("imported file"), private=True),
    Place("contests.Job", ["title", "error", "result"], _("background job"), private=True),
    Place("contests.Revision", ["token_name", "before", "after"], _("audit trail"), private=True),
    Place("admin.LogEntry", ["object_repr", "change_message"], _("admin history"), private=True),
]
# In JSON, only the text under these keys.
TEXT_KEYS = {"title", "message", "object", "chief_arbiter", "deputy_arbiters"}


class Cell(NamedTuple):
    place: Place
    pk: Any
    field: Any
    value: Any

    @property
    def is_encoded(self) -> bool:
        """JSON in a text column, where accents are escaped."""
        return bool(self.field.name == "change_message" and self.value.startswith("[{"))

    def mapped(self, change: Callable[[str], str]) -> Any:
        if self.is_encoded:
            return json.dumps(_in_json(json.loads(self.value), change))
        return _in_json(self.value, change, "title")

    def texts(self) -> list[str]:
        found: list[str] = []
        self.mapped(lambda text: found.append(text) or text)  # type: ignore[func-returns-value]
        return found


def _in_json(value: Any, change: Callable[[str], str], key: str = "") -> Any:
    if isinstance(value, dict) and key == "means":  # an import's answers, under "kind:word"
        words = ((*name.partition(":"), meaning) for name, meaning in value.items())
        return {f"{kind}:{change(word)}": meaning for kind, _colon, word, meaning in words}
    if isinstance(value, dict):
        return {name: _in_json(item, change, name) for name, item in value.items()}
    if isinstance(value, list):
        return [_in_json(item, change, key) for item in value]
    return change(value) if isinstance(value, str) and key in TEXT_KEYS else value


@dataclass
class Text:
    """One wording, wherever it stands. It is `sure` if it can hardly mean anything else."""

    old: str
    new: str = ""
    sure: bool = False
    cells: list[Cell] = field(default_factory=list)

    @property
    def key(self) -> str:
        return hashed(self.old)[:16]

    @property
    def places(self) -> list[str]:
        return list(dict.fromkeys(str(cell.place.label) for cell in self.cells))


class StoredMentions:
    def __init__(
        self, selves: list[int], spellings: Collection[str], labels: Collection[str]
    ) -> None:
        """The first of `selves` is the player. `labels` count only as a whole."""
        self.selves = selves
        whole = {key: form for key, form in forms_of(labels).items() if key in map(loose, labels)}
        self.forms = whole | forms_of(spellings)
        self.others = {key for key, ids in bearers().items() if ids.difference(selves)}
        own = Match.objects.filter(participants__player__in=selves)
        self.own_matches = set(own.values_list("pk", flat=True))
        lines = RevisionPlayer.objects.filter(player_id__in=selves)
        self.own_lines = set(lines.values_list("revision", flat=True))
        self.contest_names = tuple(
            apps.get_model("contests.Contest").objects.values_list("name", flat=True)
        )

    def texts(self) -> list[Text]:
        found: dict[str, Text] = {}
        for cell in _cells():
            for old in cell.texts():
                key = loose(old)
                if any(form in key for form in self.forms):
                    found.setdefault(old, Text(old)).cells.append(cell)
        for text in found.values():
            self._judge(text)
        return [text for text in found.values() if text.new != text.old]

    def _judge(self, text: Text) -> None:
        own = self._is_own(text)
        double = own and any(cell.place.model == "contests.DeletedPlayer" for cell in text.cells)
        name, seen = stand_in(self.selves[0] if double else None), set()

        def likely(phrase: str) -> str | None:
            form, shared = self.forms.get(loose(phrase)), loose(phrase) in self.others
            if shared and form in (None, Form.PART):
                return phrase
            if form is None or (form != Form.FULL and is_plain_word(phrase, text.old)):
                return None
            seen.add(Form.PART if shared else form)
            return name

        def possible(phrase: str) -> str | None:
            return name if loose(phrase) in self.forms else None

        private = all(cell.place.private for cell in text.cells)
        text.new = replace_phrases(text.old, likely)
        text.sure = Form.FULL in seen or (own and bool(seen)) or (private and Form.SINGLE in seen)
        if not seen:
            text.new = replace_phrases(text.old, possible)

    def _is_own(self, text: Text) -> bool:
        """Whether it is the title of the player's matches alone, or a deleted double's name."""
        verdicts = []
        for cell in text.cells:
            if cell.place.model == "contests.Match":
                verdicts.append(cell.pk in self.own_matches)
            elif cell.field.name in ("before", "after"):
                verdicts.append(cell.pk in self.own_lines)
            elif cell.place.model == "contests.DeletedPlayer":
                verdicts.append(self.forms.get(loose(text.old)) in (Form.FULL, Form.SINGLE))
            elif not cell.place.private:
                return False
        return bool(verdicts) and all(verdicts) and not text.old.startswith(self.contest_names)


def _cells() -> Iterator[Cell]:
    for place in PLACES:
        model = apps.get_model(place.model)
        for name in place.fields:
            column, rows = model._meta.get_field(name), models.QuerySet[Any](model).order_by("pk")
            if place.model == "admin.LogEntry":
                # Entries about a player are the caller's: a namesake keeps their name.
                rows = rows.exclude(content_type__model="player")
            if name in ("before", "after"):
                rows = rows.exclude(**{f"{name}__title": ""})
            empty = None if isinstance(column, models.JSONField) else ""
            for pk, value in rows.exclude(**{name: empty}).values_list("pk", name).iterator():
                yield Cell(place, pk, column, value)


def rewrite(texts: Collection[Text]) -> None:
    changes = {text.old: text.new for text in texts}
    for cell in {(c.field, c.pk): c for text in texts for c in text.cells}.values():
        model, new = cell.field.model, cell.mapped(lambda old: changes.get(old, old))
        if isinstance(cell.field, models.SlugField):
            new = free_value(model, cell.pk, "slug", names.slug_stem(new, "contest"))
        elif isinstance(new, str):
            new = new[: cell.field.max_length]
        row = models.QuerySet[Any](model).filter(pk=cell.pk)
        if isinstance(cell.value, str):
            # It may have been relabelled whole since it was listed.
            row = row.filter(**{cell.field.name: cell.value})
        # Unannounced, or the audit trail would keep the old text as the version before.
        row.update(**{cell.field.name: new})


def free_value(model: type[models.Model], pk: int, column: str, stem: str) -> str:
    alike = models.QuerySet[models.Model](model).filter(**{f"{column}__startswith": stem})
    return free_slug(stem, set(alike.exclude(pk=pk).values_list(column, flat=True)))
