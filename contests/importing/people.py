"""The people that a file mentions, each under their first spelling."""

from django.utils.translation import gettext as _

from contests.importing.problems import BadValue
from contests.importing.records import Person
from contests.importing.words import NO_NAME
from contests.names import MAX_NAME_LENGTH, clean_name, name_key
from contests.players.roll import MAX_ID_LENGTH
from contests.spreadsheets import as_text_cell, from_text_cell


def as_name_cell(name: str) -> str:
    """A name as a cell that neither a spreadsheet nor the importer takes for anything else."""
    return f"'{name}" if name and name.lstrip("'") in NO_NAME else as_text_cell(name)


def from_name_cell(cell: str) -> str:
    return cell.removeprefix("'") if cell.lstrip("'") in NO_NAME else from_text_cell(cell)


class People:
    def __init__(self) -> None:
        self._as_written: dict[str | tuple[str, str], Person] = {}
        self._by_identity: dict[tuple[str, str], Person] = {}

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
        return self._by_identity.setdefault(identity, Person(name, key, external_id, line))
