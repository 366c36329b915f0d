"""Which player a name or an external id means, and creating those who are new."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from django.core.exceptions import ValidationError
from django.db.models import Q
from django.utils.translation import gettext as _

from contests import names
from contests.core.bulk import insert_rows, reserve_ids
from contests.models import Alias, Import, Player, Site
from contests.models.imports import hidden_imports
from contests.models.players import digest
from contests.names import clean_name, name_key
from contests.transactions import id_batches, writing

# Past this many names, reading every player is quicker than asking for each.
MOST_ASKED_FOR = 300

Mention = tuple[str, str]  # a name and an external id; either may be empty

MAX_ID_LENGTH = 100


def shared_name(name: str) -> ValidationError:
    message = _("More than one player is called “%(name)s”. Give an external id to say which.")
    return ValidationError(message % {"name": clean_name(name)}, code="shared_name")


class PlayerLookup:
    """The site's players as they are now: all of them, or enough to answer for `only`.

    A file or a program may repeat an anonymised player's old name, and so finds them by it. A name
    that is `typed` into a page does not: the answer would tell whoever typed it who that was.
    """

    def __init__(self, only: Collection[Mention] | None = None, *, typed: bool = False) -> None:
        self._typed = typed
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
        called = self.called(name)
        if external_id:
            called -= self._identified
        if len(called) > 1:
            raise shared_name(name)
        return called.pop() if called else None

    def _with_id(self, external_id: str) -> int | None:
        if external_id in self._ids or not self._id_digests:
            return self._ids.get(external_id)
        return self._id_digests.get(digest(external_id, self.salt))

    def called(self, name: str) -> set[int]:
        key = name_key(name)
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
        if self._typed:
            aliases = aliases.filter(kind=Alias.Kind.NAME)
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


def find_player(name: str = "", external_id: str = "", *, typed: bool = False) -> Player | None:
    found = PlayerLookup([(name, external_id)], typed=typed).find(name, external_id)
    return Player.objects.get(pk=found) if found else None


@dataclass(slots=True)
class Newcomer:
    name: str
    external_id: str | None


class PlayerResolver(PlayerLookup):
    """Stores nothing until it is told to. Meanwhile, `newcomers[n]` goes by the number -n - 1."""

    def __init__(self, only: Collection[Mention] | None = None, *, typed: bool = False) -> None:
        super().__init__(only, typed=typed)
        self.newcomers: list[Newcomer] = []
        # External ids first seen here, for players who were already on the site without one.
        self.new_ids: dict[int, str] = {}
        self._answers: dict[Mention, int] = {}
        self._named_alone: set[str] = set()

    def number(self, name: str, external_id: str = "") -> int:
        """A player's id, or a newcomer's negative number. May raise a ValidationError."""
        mention = (name, external_id)
        if mention not in self._answers:
            self._answers[mention] = self._enrol(*map(names.clean_name, mention))
        return self._answers[mention]

    def create_newcomers(self, source: Import | None = None) -> dict[int, int]:
        """Store them in one write, and return the id that each number now stands for."""
        if not self.newcomers:
            return {}
        with writing():
            self._check_ids_are_free([new.external_id for new in self.newcomers])
            ids = reserve_ids(Player, len(self.newcomers))
            slugs = _free_slugs([new.name for new in self.newcomers])
            source_id = source.pk if source else None
            fields = "id name name_key search_key slug external_id barred source"
            rows = (
                (pk, new.name, *_keys(new.name), slug, new.external_id, False, source_id)
                for pk, new, slug in zip(ids, self.newcomers, slugs, strict=True)
            )
            insert_rows(Player, fields.split(), rows)
        return {-number: pk for number, pk in enumerate(ids, 1)}

    def store_new_ids(self) -> None:
        """Visitors see these at once, so an import stores them in the write that publishes it."""
        with writing():
            self._check_ids_are_free(list(self.new_ids.values()))
            for pk, external_id in self.new_ids.items():
                if pk in self.anonymised:
                    key = digest(external_id, self.salt)
                    Alias.objects.create(player_id=pk, kind=Alias.Kind.ID_DIGEST, key=key)
                else:
                    Player.objects.filter(pk=pk, external_id=None).update(external_id=external_id)

    def _enrol(self, name: str, external_id: str) -> int:
        _check_lengths(name, external_id)
        key = names.name_key(name or external_id)
        if not key:
            raise ValidationError(_("A player needs a name."), code="no_name")
        if external_id and (found := self._with_id(external_id)):
            return found
        found = self.find(name, external_id)
        if found is None:
            # A namesake with another id would leave an earlier mention with two readings.
            if key in self._named_alone or self.called(name or external_id) & self.new_ids.keys():
                raise shared_name(name or external_id)
            self.newcomers.append(Newcomer(name or external_id, None))
            found = -len(self.newcomers)
            self._names[key].append(found)
        if not external_id:
            self._named_alone.add(key)
            return found
        self._ids[external_id] = found
        self._identified.add(found)
        if found < 0:
            self.newcomers[-found - 1].external_id = external_id
        else:
            self.new_ids[found] = external_id
        return found

    def _check_ids_are_free(self, external_ids: Sequence[str | None]) -> None:
        wanted = set(filter(None, external_ids))
        holders = Player.everything.exclude(external_id=None)
        if len(wanted) <= MOST_ASKED_FOR:
            holders = holders.filter(external_id__in=wanted)
        if taken := wanted.intersection(holders.values_list("external_id", flat=True)):
            message = _("The external id “%(id)s” is being added elsewhere. Try again shortly.")
            raise ValidationError(message % {"id": min(taken)}, code="id_taken")


def find_or_create_players(mentions: Sequence[Mention], *, typed: bool = False) -> list[Player]:
    """One player for each mention, in order. Call it inside the write that uses them."""
    with writing():
        resolver = PlayerResolver(mentions, typed=typed)
        numbers = [resolver.number(*mention) for mention in mentions]
        for (name, external_id), number in zip(mentions, numbers, strict=True):
            # An id may be an email address, which must not become a public name.
            if number < 0 and not name_key(name):
                message = _("No player has the external id “%s”. A new player needs a name.")
                raise ValidationError(message % external_id, code="no_name")
        resolver.store_new_ids()
        created = resolver.create_newcomers()
        return _players([created.get(number, number) for number in numbers])


def find_players(mentions: Sequence[Mention]) -> list[Player]:
    """One player for each mention, in order. A stranger raises a ValidationError."""
    resolver = PlayerResolver(mentions)
    numbers = [resolver.number(*mention) for mention in mentions]
    if resolver.newcomers:
        message = _("There is no player “%s”, and you may not add players.")
        raise ValidationError(message % resolver.newcomers[0].name, code="stranger")
    return _players(numbers)


def _players(ids: Sequence[int]) -> list[Player]:
    players: dict[int, Player] = {}
    for batch in id_batches(set(ids)):
        players |= Player.objects.in_bulk(batch)
    return [players[pk] for pk in ids]


def _check_lengths(name: str, external_id: str) -> None:
    if len(name) > names.MAX_NAME_LENGTH:
        message = _("A name holds at most %d characters.") % names.MAX_NAME_LENGTH
        raise ValidationError(message, code="long_name")
    if len(external_id) > MAX_ID_LENGTH:
        message = _("An external id holds at most %d characters.") % MAX_ID_LENGTH
        raise ValidationError(message, code="long_id")


def _keys(name: str) -> tuple[str, str]:
    return names.name_key(name), names.search_key(name)


def _free_slugs(new_names: Sequence[str]) -> list[str]:
    stems = [names.slug_stem(name, "player") for name in new_names]
    stored = Player.everything.values_list("slug", flat=True)
    if len(stems) > MOST_ASKED_FOR:
        taken = set(stored)
    else:
        taken = set(stored.filter(slug__in=stems))
        # Only a stem that meets another, stored or new, will be given a number.
        crowded = {stem for stem in stems if stems.count(stem) > 1 or stem[-1].isdigit()}
        for stem in taken | crowded:
            taken.update(stored.filter(slug__startswith=f"{stem}-"))
    slugs, last = [], dict.fromkeys(stems, 1)
    for stem in stems:
        slug = stem
        while slug in taken:
            last[stem] += 1
            slug = f"{stem}-{last[stem]}"
        taken.add(slug)
        slugs.append(slug)
    return slugs
