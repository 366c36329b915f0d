"""Which player a name or an external id means. Imports and the API ask nothing else."""

from collections import defaultdict
from collections.abc import Collection, Iterator

from django.core.exceptions import ValidationError
from django.db.models import Q
from django.utils.translation import gettext as _

from contests.models import Player, Site
from contests.models.aliases import Alias, digest
from contests.models.imports import hidden_imports
from contests.names import clean_name, name_key

# Past this many names, reading every player is quicker than asking for each.
MOST_ASKED_FOR = 300

Mention = tuple[str, str]  # a name and an external id; either may be empty


def shared_name(name: str) -> ValidationError:
    message = _("More than one player is called “%(name)s”. Give an external id to say which.")
    return ValidationError(message % {"name": clean_name(name)}, code="shared_name")


class PlayerLookup:
    """The site's players as they are now: all of them, or enough to answer for `only`."""

    def __init__(self, only: Collection[Mention] | None = None) -> None:
        self.salt = Site.load().salt
        self._names: dict[str, list[int]] = defaultdict(list)
        self._aliases: dict[str, list[int]] = defaultdict(list)
        self._ids: dict[str, int] = {}
        self._name_digests: dict[str, list[int]] = defaultdict(list)
        self._id_digests: dict[str, int] = {}
        self._identified: set[int] = set()
        self.anonymised: set[int] = set()
        self._load(None if only is None or len(only) > MOST_ASKED_FOR else only)

    def find(self, name: str = "", external_id: str = "") -> int | None:
        """The player's id, or None for a stranger. A shared name raises a ValidationError.

        An id that nobody has can only mean a namesake who has no id yet.
        """
        external_id = clean_name(external_id)
        if external_id and (found := self._with_id(external_id)):
            return found
        called = self._called(name_key(name))
        if external_id:
            called -= self._identified
        if len(called) > 1:
            raise shared_name(name)
        return called.pop() if called else None

    def _with_id(self, external_id: str) -> int | None:
        if external_id in self._ids or not self._id_digests:
            return self._ids.get(external_id)
        return self._id_digests.get(digest(external_id, self.salt))

    def _called(self, key: str) -> set[int]:
        if key in self._names:
            return set(self._names[key])
        hidden = self._name_digests.get(digest(key, self.salt), ()) if self._name_digests else ()
        return {*self._aliases.get(key, ()), *hidden}

    def _load(self, only: Collection[Mention] | None) -> None:
        players = Player.everything.exclude(source__in=hidden_imports())
        aliases = Alias.objects.exclude(player__source__in=hidden_imports())
        if only is not None:
            keys = {name_key(name) for name, _id in only}
            ids = {clean_name(external_id) for _name, external_id in only}
            aliases = aliases.filter(key__in=[*keys, *self._digests(keys | ids)])
            # Whether these players have an id matters too, whichever id it is.
            asked = players.filter(Q(name_key__in=keys) | Q(external_id__in=ids))
            found = {*asked.values_list("pk", flat=True), *aliases.values_list("player", flat=True)}
            players = players.filter(Q(pk__in=found) | Q(merged_into__in=found))
            aliases = Alias.objects.filter(player__in=found)

        rows = players.values_list("pk", "name_key", "external_id", "merged_into")
        for pk, key, external_id, survivor in rows.iterator():
            # A merged player's name lives on as an alias of the survivor.
            if survivor is None:
                self._names[key].append(pk)
            if external_id:
                self._ids[external_id] = survivor or pk
                self._identified.add(survivor or pk)
        for pk, kind, key in aliases.values_list("player", "kind", "key").iterator():
            if kind == Alias.Kind.NAME:
                self._aliases[key].append(pk)
            elif kind == Alias.Kind.NAME_DIGEST:
                self._name_digests[key].append(pk)
                self.anonymised.add(pk)
            else:
                self._id_digests[key] = pk
                self._identified.add(pk)

    def _digests(self, keys: set[str]) -> Iterator[str]:
        return (digest(key, self.salt) for key in keys)


def find_player(name: str = "", external_id: str = "") -> Player | None:
    found = PlayerLookup([(name, external_id)]).find(name, external_id)
    return Player.objects.get(pk=found) if found else None
