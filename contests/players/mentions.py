"""Finds a player's names in free text, wherever the site keeps any."""

import json
import re
import unicodedata
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

from django.apps import apps
from django.db import models
from django.db.models import Q

from contests import names
from contests.models import Player

# Each field into which people, or Arena, may write a name. In JSON, only text under TEXT_KEYS.
TEXT_FIELDS = {
    "admin.LogEntry": ["object_repr", "change_message"],
    "contests.Category": ["description"],
    "contests.Contest": ["name", "slug", "description"],
    "contests.DeletedPlayer": ["name"],
    "contests.Entrant": ["team"],
    "contests.Import": ["file_name"],
    "contests.Job": ["title", "error", "result"],
    "contests.Match": ["title"],
    "contests.Revision": ["token_name", "before", "after"],
    "contests.Token": ["name"],
}
TEXT_KEYS = {"title", "message", "object"}


class Rewrite(NamedTuple):
    model: type[models.Model]
    pk: Any
    field: str
    old: Any
    new: Any


class Mentions:
    """Matches whole names in any case, with or without accents, and as in file names."""

    def __init__(self, player: Player, spellings: Collection[str], stand_in: str) -> None:
        self.stand_in = stand_in
        keys = {names.search_key(name) for name in spellings}
        # "Ann" inside "Ann Lee" is somebody else.
        contain = Q(*(Q(search_key__contains=key) for key in keys), _connector=Q.OR)
        others = Player.objects.filter(contain).exclude(search_key__in=keys).exclude(pk=player.pk)
        ours = _any_of(spellings)
        self._quick = re.compile(ours, re.IGNORECASE)
        longer = [
            name for name in others.values_list("name", flat=True) if self._quick.search(name)
        ]
        namesakes = Player.objects.filter(search_key__in=keys).exclude(pk=player.pk)
        longer += map(str, namesakes.exclude(external_id=None))
        self._pattern = re.compile(f"(?P<other>{_any_of(longer)})|{ours}", re.IGNORECASE)

    def rewrites(self) -> Iterator[Rewrite]:
        for label, fields in TEXT_FIELDS.items():
            model = apps.get_model(label)
            for name in fields:
                yield from self._in_field(model, model._meta.get_field(name))

    def _in_field(self, model: type[models.Model], field: Any) -> Iterator[Rewrite]:
        rows = models.QuerySet[Any](model).order_by()
        if model._meta.label == "admin.LogEntry":
            # Entries about a player are the caller's: a namesake keeps their name.
            rows = rows.exclude(content_type__model="player")
        if model._meta.label == "contests.Revision" and field.null:
            rows = rows.exclude(**{f"{field.name}__title": ""})
        empty = None if isinstance(field, models.JSONField) else ""
        filled = rows.exclude(**{field.name: empty}).values_list("pk", field.name)
        for pk, old in filled.iterator():
            if isinstance(field, models.JSONField):
                new = self._in_json(old)
            elif field.name == "change_message" and old.startswith("[{"):
                # JSON in a text column, where accents are escaped.
                new = json.dumps(self._in_json(json.loads(old)))
            elif (new := self._in_text(old)) != old:
                new = new.replace(" ", "-").lower() if isinstance(field, models.SlugField) else new
                new = new[: field.max_length]
            if new != old:
                yield Rewrite(model, pk, field.name, old, new)

    def _in_json(self, value: Any, key: str = "") -> Any:
        if isinstance(value, dict):
            return {name: self._in_json(item, name) for name, item in value.items()}
        if isinstance(value, list):
            return [self._in_json(item, key) for item in value]
        return self._in_text(value) if isinstance(value, str) and key in TEXT_KEYS else value

    def _in_text(self, text: str) -> str:
        composed = unicodedata.normalize("NFC", text)
        if not self._quick.search(composed):
            return text
        return self._pattern.sub(lambda found: found["other"] or self.stand_in, composed)


def _any_of(spellings: Collection[str]) -> str:
    forms = {form for name in spellings for form in (name, names.search_key(name)) if form}
    return "|".join(map(_whole, sorted(forms, key=len, reverse=True))) or "(?!)"


def _whole(name: str) -> str:
    def edge(letter: str, assertion: str) -> str:
        # Chinese and Japanese put no space around a name.
        wide = unicodedata.east_asian_width(letter) == "W"
        return assertion if letter.isalnum() and not wide else ""

    words = r"[\s._-]+".join(map(re.escape, name.split()))
    body = re.sub("['’]", "['’]?", words) if any(map(str.isalnum, name)) else words
    return edge(name[0], r"(?<![^\W_])") + body + edge(name[-1], r"(?![^\W_])")
