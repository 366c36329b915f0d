"""The players that one file or request mentions, newcomers among them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from contests import names
from contests.bulk import insert_rows, reserve_ids
from contests.models import Import, Player
from contests.models.aliases import Alias, digest
from contests.transactions import id_batches, writing

from .lookup import MOST_ASKED_FOR, Mention, PlayerLookup, shared_name

MAX_ID_LENGTH = 100


@dataclass(slots=True)
class Newcomer:
    name: str
    external_id: str | None


class Roll(PlayerLookup):
    """Stores nothing until it is told to. Meanwhile, `newcomers[n]` goes by the number -n - 1."""

    def __init__(self, only: Collection[Mention] | None = None) -> None:
        super().__init__(only)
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
            if key in self._named_alone or self._called(key) & self.new_ids.keys():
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


def find_or_create_players(mentions: Sequence[Mention]) -> list[Player]:
    """One player for each mention, in order. Call it inside the write that uses them."""
    with writing():
        roll = Roll(mentions)
        numbers = [roll.number(*mention) for mention in mentions]
        roll.store_new_ids()
        created = roll.create_newcomers()
        return _players([created.get(number, number) for number in numbers])


def find_players(mentions: Sequence[Mention]) -> list[Player]:
    """One player for each mention, in order. A stranger raises a ValidationError."""
    roll = Roll(mentions)
    numbers = [roll.number(*mention) for mention in mentions]
    if roll.newcomers:
        message = _("There is no player “%s”, and you may not add players.")
        raise ValidationError(message % roll.newcomers[0].name, code="stranger")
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
