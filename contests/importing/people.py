"""The people that a file mentions, each under their first spelling."""

import re
from collections.abc import Iterable

from django.utils.translation import gettext as _

from contests.core.spreadsheets import as_text_cell, from_text_cell
from contests.importing.files import Source
from contests.importing.problems import BadValue, Problem, Refused
from contests.importing.records import Person
from contests.importing.words import NO_NAME, STAND_INS
from contests.names import MAX_NAME_LENGTH, clean_name, name_key
from contests.players.resolver import MAX_ID_LENGTH

# What other alphabets turn into when their bytes are read as Western European text.
_SYMBOL = "[ƒ„…†‡ˆ‰‹›˜¢£¤¥¦§¨¬¯±³µ¶¸¹¼½¾¿÷×]"
_LETTER = r"[^\W\d_]"
_GARBLED = re.compile(
    rf"[À-ÿ]{{4}}|\b[À-ÿ]{{3}}\b|{_LETTER}{_SYMBOL}|{_SYMBOL}{_LETTER}|[ÂÃ][¡-¿]|[ŠŒŽ][A-Z][‘’“”•–—]"
)


def check_not_garbled(source: Source, people: Iterable[Person]) -> None:
    if not source.is_legacy_text or source.encoding:
        return
    for person in people:
        if _GARBLED.search(person.name):
            message = _(
                "This name looks garbled. Save the file as CSV UTF-8, or name its encoding: "
                "cp1250 for Central European, cp1251 for Cyrillic, cp932 for Japanese, "
                "or {encoding} if the name is right (--encoding {encoding})."
            )
            text = message.format(encoding=source.text_encoding)
            raise Refused(Problem(text, person.line, value=person.name))


def as_name_cell(name: str) -> str:
    """A name as a cell that neither a spreadsheet nor the importer takes for anything else."""
    return f"'{name}" if name and _needs_quoting(name) else as_text_cell(name)


def from_name_cell(cell: str) -> str:
    return cell.removeprefix("'") if _needs_quoting(cell) else from_text_cell(cell)


def _needs_quoting(name: str) -> bool:
    return (bare := name.lstrip("'")) in NO_NAME or bare.casefold() in STAND_INS


class People:
    def __init__(self) -> None:
        self._as_written: dict[str | tuple[str, str], Person] = {}
        self._by_identity: dict[tuple[str, str], Person] = {}
        self.renamed: dict[Person, tuple[int, str]] = {}  # where an id has another name

    def get(self, name: str, external_id: str, line: int) -> Person:
        written = (name, external_id) if external_id else name
        if (person := self._as_written.get(written)) is None:
            person = self._as_written[written] = self._meet(name, external_id, line)
        return person

    def _meet(self, name: str, external_id: str, line: int) -> Person:
        external_id = "" if external_id in NO_NAME else clean_name(from_name_cell(external_id))
        if name and name in NO_NAME and not external_id:
            message = _("This is not a name. If it really is, put an apostrophe before it: '{0}")
            raise BadValue(message.format(name))
        name = clean_name(from_name_cell(name)) or external_id
        if not name:
            raise BadValue(_("The name is missing. Fill it in."))
        if len(name) > MAX_NAME_LENGTH:
            raise BadValue(_("A name can have {0} characters. Shorten it.").format(MAX_NAME_LENGTH))
        if len(external_id) > MAX_ID_LENGTH:
            raise BadValue(_("An id can have {0} characters. Shorten it.").format(MAX_ID_LENGTH))
        key = name_key(name)
        identity = ("", external_id) if external_id else (key, "")
        person = self._by_identity.setdefault(identity, Person(name, key, external_id, line))
        if person.key != key and external_id not in (name, person.name):
            self.renamed.setdefault(person, (line, name))
        return person
