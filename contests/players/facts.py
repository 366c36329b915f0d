"""The optional facts about a player: how each is written, changed, put back and forgotten."""

import json
import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import date
from functools import cache
from typing import Any

from django.core.exceptions import ValidationError
from django.db import connection
from django.db.models import Q
from django.utils import timezone, translation
from django.utils.translation import gettext as _
from django_countries import countries
from django_countries.data import COUNTRIES

from contests.core.bulk import insert_rows
from contests.models import Entrant, FactChange, Import, Merge, Picture, Player
from contests.models.players import Sex, Title
from contests.names import clean_name, search_key
from contests.transactions import id_batches, writing

Facts = dict[str, Any]

# Each fact, with its value when it is not known.
UNKNOWN: Facts = {
    "country": "",
    "organisation": "",
    "fide_id": None,
    "fide_rating": None,
    "title": "",
    "federation": "",
    "birth_date": "",
    "sex": "",
}
MAX_ORGANISATION_LENGTH = 100
EARLIEST_BIRTH_YEAR = 1800

# What people write besides a country's name and its ISO and Olympic codes.
_ALSO_CALLED = {
    "GB": "UK,Britain,Great Britain,England,Scotland,Wales,Northern Ireland,ENG,SCO,WLS,WAL,NIR",
    "US": "United States,United States of America",
    "NL": "Holland",
    "CZ": "Czech Republic",
    "TR": "Turkey",
    "CI": "Ivory Coast",
    "AE": "UAE",
    "TW": "Chinese Taipei",
    "CD": "DR Congo",
}
_SEXES = {
    **dict.fromkeys(["m", "male", "man", "boy", "mannlich"], Sex.MALE.value),
    **dict.fromkeys(["w", "f", "female", "woman", "girl", "weiblich"], Sex.FEMALE.value),
}
# FIDE's older lists leave out the last M.
_TITLES = {title.lower(): title for title in Title.values}
_TITLES |= {title[:-1]: value for title, value in _TITLES.items()} | {"m": "IM", "wm": "WIM"}


def _key(text: str) -> str:
    return "".join(filter(str.isalnum, search_key(text).replace("&", "and").removeprefix("the ")))


@cache
def _countries_by_key() -> dict[str, set[str]]:
    found: dict[str, set[str]] = {}
    for language in ("en", "de", "es"):
        with translation.override(language):
            for code, name in countries:
                texts = [code, countries.alpha3(code), countries.ioc_code(code), name]
                texts += [str(COUNTRIES.get(code, "")), *_ALSO_CALLED.get(code, "").split(",")]
                for text in filter(None, texts):
                    found.setdefault(_key(text), set()).add(code)
    return found


def read_country(text: str) -> str:
    # BRN is Brunei to ISO, and Bahrain to the Olympic committee.
    if len(codes := _countries_by_key().get(_key(text), set())) != 1:
        raise ValidationError(_("Write a country's name, or its two letters, such as DE."))
    return min(codes)


def read_organisation(text: str) -> str:
    if len(text) > MAX_ORGANISATION_LENGTH:
        message = _("An organisation's name holds at most %(limit)d characters.")
        raise ValidationError(message % {"limit": MAX_ORGANISATION_LENGTH})
    return text


def _whole_number(text: str, most: int, problem: str) -> int | None:
    """As a spreadsheet may show it: 2100, 2,100 or 2100.0. FIDE's lists write 0 for none."""
    number = re.fullmatch(r"(\d{1,12}|\d{1,3}(?:[ ,.'’]\d{3}){1,3})(?:[.,]00?)?", text)
    if not number or (value := int(re.sub(r"\D", "", number[1]))) > most:
        raise ValidationError(problem)
    return value or None


def read_fide_id(text: str) -> int | None:
    return _whole_number(text, 10**11 - 1, _("A FIDE id is a number of up to 11 digits."))


def read_fide_rating(text: str) -> int | None:
    return _whole_number(text, 3500, _("A FIDE rating is a whole number up to 3500."))


def read_title(text: str) -> str:
    if _key(text) not in _TITLES:
        message = _("A FIDE title is one of: %(titles)s.")
        raise ValidationError(message % {"titles": ", ".join(Title.values)})
    return _TITLES[_key(text)]


def read_federation(text: str) -> str:
    if not re.fullmatch("[A-Za-z]{3}", text):
        raise ValidationError(_("A federation is three letters, such as GER or ENG."))
    return text.upper()


def read_birth_date(text: str) -> str:
    """1990, 1990-11 or 1990-11-30. FIDE writes 1990/00/00 for a year alone, and PGN 1990.??.??."""
    if parts := re.fullmatch(r"(\d{4})(?:[-/.](\d\d?)(?:[-/.](\d\d?))?)?", text.replace("?", "0")):
        year, month, day = map(int, parts.groups("0"))
        with suppress(ValueError):
            born = date(year, month or 1, day or 1)
            if year >= EARLIEST_BIRTH_YEAR and born <= timezone.localdate():
                return born.isoformat()[: 4 if not month else 10 if day else 7]
    raise ValidationError(_("Write a past date like 1990-11-30, or the year alone."))


def read_sex(text: str) -> str:
    if _key(text) not in _SEXES:
        raise ValidationError(_("FIDE's reports know only m, for male, and w or f, for female."))
    return _SEXES[_key(text)]


_READERS: dict[str, Callable[[str], Any]] = {
    "country": read_country,
    "organisation": read_organisation,
    "fide_id": read_fide_id,
    "fide_rating": read_fide_rating,
    "title": read_title,
    "federation": read_federation,
    "birth_date": read_birth_date,
    "sex": read_sex,
}


def read_fact(name: str, written: object) -> Any:
    """The value to store. Raises a ValidationError, which never repeats what was written."""
    text = "" if written is None else clean_name(str(written))
    return _READERS[name](text) if text else UNKNOWN[name]


def check_fide_id_is_free(fide_id: int | None, player_id: int | None) -> None:
    others = Player.objects.exclude(pk=player_id or 0)
    if fide_id and (holder := others.filter(fide_id=fide_id).first()):
        message = _("This FIDE id belongs to %(name)s. If they are one player, merge them.")
        raise ValidationError(message % {"name": holder.name})


def facts_of(player_ids: Collection[int]) -> dict[int, Facts]:
    return {
        row.pop("pk"): row
        for batch in id_batches(player_ids)
        for row in Player.everything.filter(pk__in=batch).values("pk", *UNKNOWN)
    }


def news_in(given: Facts, known: Facts) -> Facts:
    """The given facts that change something. A blank says nothing, nor does a vaguer birth date."""
    return {
        name: value
        for name, value in given.items()
        if value
        and value != known[name]
        and not (name == "birth_date" and known[name].startswith(value))
    }


def lacking(own: Facts, given: Facts) -> Facts:
    """The given facts that contradict none of one's own."""
    return news_in(given | news_in(own, UNKNOWN | given), own)


def set_facts(changes: Mapping[int, Facts]) -> list[list[Any]]:
    """Returns notes for `restore_facts`: a player's id, the old values and the new."""
    with writing(), connection.cursor() as cursor:
        known = facts_of(changes)
        # One statement for a whole roster. The ORM's bulk_update takes minutes over a large one.
        columns = ", ".join(f"{name} = %s" for name in UNKNOWN)
        rows = [[*(facts | changes[pk]).values(), pk] for pk, facts in known.items()]
        cursor.executemany(f"UPDATE contests_player SET {columns} WHERE id = %s", rows)
    return [
        [pk, {name: facts[name] for name in changes[pk]}, changes[pk]]
        for pk, facts in known.items()
        if changes[pk]
    ]


def import_facts(changes: Mapping[int, Facts], source: Import | None) -> None:
    """Undoing `source` takes them back."""
    notes = set_facts(changes)
    if source:
        stored: Callable[[Facts], Any] = dict if connection.vendor == "postgresql" else json.dumps
        rows = ((source.pk, pk, stored(before), stored(after)) for pk, before, after in notes)
        insert_rows(FactChange, ["source", "player_id", "before", "after"], rows)


def restore_facts(notes: Iterable[Sequence[Any]]) -> None:
    """Latest first. What was changed again since stays, as does a FIDE id that another now has."""
    notes = list(notes)
    now = facts_of({pk for pk, _before, _after in notes})
    old_ids = {before.get("fide_id") for _pk, before, _after in notes} - {None}
    holders = (Player.objects.filter(fide_id__in=batch) for batch in id_batches(old_ids))
    taken = {("fide_id", player.fide_id) for batch in holders for player in batch}
    for pk, before, after in notes:
        for name, old in before.items():
            if pk in now and now[pk][name] == after[name] and (name, old) not in taken:
                now[pk][name] = old
    set_facts(now)


def fill_in_facts(*, duplicate: Player, survivor: Player) -> list[list[Any]]:
    """Give the survivor what only the duplicate had."""
    known = facts_of([duplicate.pk, survivor.pk])
    return set_facts({survivor.pk: lacking(known[survivor.pk], known[duplicate.pk])})


def forget_facts(player_ids: Collection[int]) -> None:
    """With their pictures, and the copies that imports and merges keep for undoing."""
    with writing():
        set_facts(dict.fromkeys(player_ids, UNKNOWN))
        Picture.objects.filter(player__in=player_ids).delete()
        entries = Entrant.objects.filter(members__player__in=player_ids)
        entries.exclude(outside_rating=None).update(outside_rating=None)
        FactChange.objects.filter(player_id__in=player_ids).delete()
        for merge in Merge.objects.filter(Q(survivor__in=player_ids) | Q(duplicate__in=player_ids)):
            rows = merge.moved["set_aside"]
            kept = [row for row in rows if row["model"] != Picture._meta.label_lower]
            merge.moved |= {"facts": [], "set_aside": kept}
            merge.save(update_fields=["moved"])
