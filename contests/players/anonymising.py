"""Removes a player's names and ids for good. Their matches stay, so no rating moves."""

import json
import re
import unicodedata
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

from django.apps import apps
from django.contrib.admin.models import LogEntry
from django.contrib.contenttypes.models import ContentType
from django.core.exceptions import ValidationError
from django.db import models
from django.db.models import Q
from django.utils.translation import gettext as _

from contests import names
from contests.audit.recording import note_event
from contests.core.lease import HELD
from contests.models import (
    Alias,
    DeletedPlayer,
    Import,
    Player,
    Revision,
    Site,
    StartingRating,
    Upload,
    User,
)
from contests.models.audit import Action
from contests.models.players import digest, free_slug
from contests.players.mentions import mention_keys
from contests.transactions import writing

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

LOG_LABEL_LENGTH = 200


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


def is_anonymised(player: Player) -> bool:
    return player.aliases.filter(kind=Alias.Kind.NAME_DIGEST).exists()


class Anonymising:
    """What anonymising this player would change. `anonymise` carries it out."""

    def __init__(self, player: Player) -> None:
        self.player = player
        self.selves = [player, *Player.everything.filter(merged_into=player)]
        self.aliases = list(player.aliases.filter(kind=Alias.Kind.NAME))
        self.names = list(dict.fromkeys(one.name for one in (*self.selves, *self.aliases)))
        self.external_ids = [one.external_id for one in self.selves if one.external_id]
        self.logins = list(User.objects.filter(player__in=self.selves))
        # Files not yet imported may hold the name, in a form that cannot be rewritten.
        self.uploads = Upload.objects.defer("preview")
        self.stand_in = _stand_in(player)

    def rewrites(self) -> list[Rewrite]:
        # A player is often written with their id, and their address may be an older name.
        labels = [f"{name} ({number})" for name in self.names for number in self.external_ids]
        slugs = [one.slug for one in self.selves if not one.slug.startswith("player")]
        return list(Mentions(self.player, [*self.names, *labels, *slugs], self.stand_in).rewrites())


def anonymise(player: Player) -> Player:
    with writing():
        current = Player.objects.filter(pk=player.pk).first()
        if current is None:
            raise ValidationError(_("This player has been merged or deleted."))
        if Import.objects.filter(HELD).exists():
            raise ValidationError(_("An import is under way. Anonymise the player afterwards."))
        # First, so that this line too is anonymised if the player is the one acting.
        note_event(Action.ANONYMISED, player.pk)
        plan = Anonymising(current)
        _keep_digests(plan)
        plan.uploads.delete()
        DeletedPlayer.objects.filter(external_id__in=plan.external_ids).update(external_id="")
        _relabel_starting_ratings(plan)
        for rewrite in plan.rewrites():
            _apply(rewrite)
        for login in plan.logins:
            _anonymise_login(login, plan.stand_in)
        for one in plan.selves:
            name = _stand_in(one)
            Player.everything.filter(pk=one.pk).update(
                name=name,
                name_key=names.name_key(name),
                search_key=names.search_key(name),
                slug=_free(Player, one.pk, "slug", names.slug_stem(name, "player")),
                external_id=None,
            )
            _blank_log(one, name)
    return Player.objects.get(pk=player.pk)


def _stand_in(player: Player) -> str:
    return _("Anonymous %d") % player.pk


def _keep_digests(plan: Anonymising) -> None:
    """So that a file which still has the name or id finds this player, and adds no other."""
    salt = Site.load().salt
    plan.player.aliases.filter(kind=Alias.Kind.NAME).delete()
    keys = {(Alias.Kind.NAME_DIGEST, names.name_key(name)) for name in plan.names}
    keys |= {(Alias.Kind.NAME_DIGEST, key) for key in mention_keys(plan.names)}
    keys |= {(Alias.Kind.ID_DIGEST, external_id) for external_id in plan.external_ids}
    for kind, key in keys:
        plan.player.aliases.get_or_create(kind=kind, key=digest(key, salt))


def _apply(rewrite: Rewrite) -> None:
    model, pk, field, _old, new = rewrite
    if field == "slug":
        new = _free(model, pk, field, new[: names.MAX_SLUG_STEM])
    # Unannounced, or the audit trail would keep the old text as the version before.
    models.QuerySet(model).filter(pk=pk).update(**{field: new})


def _anonymise_login(login: User, stand_in: str) -> None:
    apps.get_model("axes.AccessAttempt").objects.filter(username=login.username).delete()
    username = _free(User, login.pk, "username", names.slug_stem(stand_in, "user"))
    User.objects.filter(pk=login.pk).update(
        username=username, first_name="", last_name="", email=""
    )
    Revision.objects.filter(user=login).update(username=username)
    _blank_log(login, username)


def _relabel_starting_ratings(plan: Anonymising) -> None:
    """Their lines in the admin's log hold the name and id of the time, which may be forgotten."""
    for start in plan.player.starting_ratings.select_related("category"):
        _log_of(start).update(object_repr=f"{plan.stand_in}, {start.category}"[:LOG_LABEL_LENGTH])
    # A deleted one is known only by how the player's own lines spelt them.
    lines = LogEntry.objects.filter(content_type=ContentType.objects.get_for_model(StartingRating))
    for one in plan.selves:
        for label in set(_log_of(one).values_list("object_repr", flat=True)):
            for line in lines.filter(object_repr__startswith=f"{label}, "):
                relabelled = plan.stand_in + line.object_repr[len(label) :]
                line.object_repr = relabelled[:LOG_LABEL_LENGTH]
                line.save()


def _blank_log(row: models.Model, label: str) -> None:
    _log_of(row).update(object_repr=label, change_message="")


def _log_of(row: models.Model) -> models.QuerySet[LogEntry]:
    kind = ContentType.objects.get_for_model(row)
    return LogEntry.objects.filter(content_type=kind, object_id=str(row.pk))


def _free(model: type[models.Model], pk: int, field: str, stem: str) -> str:
    alike = (
        models.QuerySet[models.Model](model).filter(**{f"{field}__startswith": stem}).exclude(pk=pk)
    )
    return free_slug(stem, set(alike.values_list(field, flat=True)))
