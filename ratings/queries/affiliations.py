"""What lists show beside a name, and the players of one country or organisation."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from django.db.models import QuerySet
from django.utils.translation import gettext as _
from django_countries import countries

from contests.models import Player
from contests.models.pictures import picture_address
from contests.names import name_key
from contests.transactions import id_batches

MOST_OFFERED = 200


class Face(NamedTuple):
    """All that a list shows of a player."""

    name: str
    slug: str
    country: str = ""
    organisation: str = ""
    picture: str = ""  # its address


def faces_of(player_ids: Iterable[int]) -> dict[int, Face]:
    """A ledger that is being updated may still have a player who has been deleted."""
    faces = dict.fromkeys(player_ids, Face(_("Deleted player"), "-"))
    columns = "pk", "name", "slug", "country", "organisation", "picture__key"
    for batch in id_batches(faces):
        rows = Player.everything.filter(pk__in=batch).values_list(*columns)
        for pk, name, slug, country, organisation, key in rows:
            faces[pk] = Face(name, slug, country, organisation, picture_address(key))
    return faces


def face_of(player_id: int) -> Face:
    return faces_of([player_id])[player_id]


@dataclass(frozen=True)
class Affiliation:
    """Narrows a list to a country, an organisation or both. It is false if it has neither."""

    country: str = ""
    organisation: str = ""

    def __bool__(self) -> bool:
        return bool(self.country or self.organisation)

    @property
    def parameters(self) -> dict[str, str]:
        return {"country": self.country, "organisation": self.organisation}

    def __str__(self) -> str:
        return ", ".join(filter(None, [self.organisation, countries.name(self.country)]))

    @cached_property
    def players(self) -> QuerySet[Player]:
        players = Player.everything.all()
        if self.country:
            players = players.filter(country=self.country)
        if key := name_key(self.organisation):
            # Compared here, since SQLite knows the case of no letter outside ASCII.
            spellings = [name for name in _in_use("organisation") if name_key(name) == key]
            players = players.filter(organisation__in=spellings)
        return players

    @cached_property
    def player_ids(self) -> list[int]:
        return list(self.players.values_list("pk", flat=True))


EVERYONE = Affiliation()


def _in_use(column: str, players: QuerySet[Player] | None = None) -> QuerySet[Player, str]:
    """With no other condition, this reads the column's index alone."""
    players = Player.everything.all() if players is None else players
    known = players.filter(**{f"{column}__gt": ""}).order_by(column)
    return known.values_list(column, flat=True).distinct()


def organisations(players: QuerySet[Player] | None = None) -> list[str] | None:
    """Each in one spelling, in order. None if there are too many to choose from."""
    found = list(_in_use("organisation", players)[: MOST_OFFERED + 1])
    by_key = {name_key(name): name for name in reversed(found)}
    return [by_key[key] for key in sorted(by_key)] if len(found) <= MOST_OFFERED else None


class Choices(NamedTuple):
    """For `parts/affiliation_fields.html`. Each organisation says whether it is chosen."""

    chosen: Affiliation
    countries: list[tuple[str, str]]
    organisations: list[tuple[str, bool]] | None


def choices(chosen: Affiliation, players: QuerySet[Player] | None = None) -> Choices | None:
    """Those of these players or of the whole site, if any, and whatever has been chosen."""
    codes = {*_in_use("country", players), chosen.country}
    names, key = organisations(players), name_key(chosen.organisation)
    if names is not None and key and key not in map(name_key, names):
        names.append(chosen.organisation)
    if not any(codes) and names == []:
        return None
    return Choices(
        chosen,
        [(code, name) for code, name in countries if code in codes] if any(codes) else [],
        None if names is None else [(name, name_key(name) == key) for name in names],
    )
