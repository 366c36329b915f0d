"""A row per player, with an id, a starting rating and other facts."""

from collections import defaultdict
from typing import Any, NamedTuple

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from contests.core.spreadsheets import from_text_cell
from contests.importing import words
from contests.importing.birth_dates import settled_order, year_alone, year_first
from contests.importing.categories import Categories
from contests.importing.files import Row
from contests.importing.layouts.base import TOTAL, Reader
from contests.importing.options import Unclear, meanings
from contests.importing.people import from_name_cell
from contests.importing.records import Guest, Person, Start
from contests.importing.spec import Spec
from contests.players.facts import UNKNOWN, Facts, read_fact

# Federations' lists write 0 for a player who has no rating yet.
NO_RATING = words.NO_VALUE | {"0", "unrated", "unr"}


class Member(NamedTuple):
    line: int
    name: str  # as this row has it
    person: Person
    start: Start | None
    facts: Facts


class RosterReader(Reader):
    has_totals = False

    def __init__(self, spec: Spec, categories: Categories) -> None:
        super().__init__(spec, categories)
        self.listed: list[Member] = []
        # The lines of facts that were not taken, by field and reason. They stop no import.
        self.left_out: dict[tuple[str, str], list[int]] = defaultdict(list)
        self._facts = [name for name in UNKNOWN if spec[name]]
        births = (self.text(row, "birth_date") for row in self.table.rows())
        self._order = spec["birth_date"] and (self.options.date_order or settled_order(births))

    def read_row(self, row: Row) -> None:
        name = self.name(row)
        if self.text(row, "fide_id") == "0":  # which may be the column of ids too
            row[1][self.spec["fide_id"][0]] = ""
        if TOTAL.fullmatch(name) and not (
            self.meaning("name", name) or self.text(row, "player_id")
        ):
            error = Unclear(_("Is this a player's name?"), *meanings("name", name, "nobody name"))
            raise self.bad(row, self.spec["player"][0], error)
        if self.meaning("name", name) == "nobody":
            return
        start = None if words.word(self.text(row, "rating")) in NO_RATING else self.start(row)
        if start and words.word(self.text(row, "matches")) in words.NO_VALUE:
            start = start._replace(established=True)
        facts = {field: value for field in self._facts if (value := self._fact(row, field))}
        for person in self.player(row):
            if not isinstance(person, Guest):
                self.listed.append(Member(row[0], from_name_cell(name), person, start, facts))

    def _fact(self, row: Row, field: str) -> Any:
        text = from_text_cell(self.text(row, field))
        if field == "country" and text == "NA":
            reason = _("NA may mean that there is none. For Namibia, write its name.")
            self.left_out[field, reason].append(row[0])
        if words.word(text) in NO_RATING or text in words.NO_NAME:
            return None
        if field == "birth_date":
            if not self._order and (year := year_alone(text)):
                reason = _(
                    "Only the year was taken, since day and month could be either way round. "
                    "Give their order (--date-order)."
                )
                self.left_out[field, reason].append(row[0])
                text = year
            text = year_first(text, self._order or "")
        try:
            return read_fact(field, text)
        except ValidationError as error:
            self.left_out[field, error.messages[0]].append(row[0])
            return None
