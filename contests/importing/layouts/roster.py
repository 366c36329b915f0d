"""A row per player, with an id and a starting rating."""

from typing import NamedTuple

from django.utils.translation import gettext as _

from contests.importing import words
from contests.importing.categories import Categories
from contests.importing.files import Row
from contests.importing.layouts.base import TOTAL, Reader
from contests.importing.options import Unclear, meanings
from contests.importing.people import from_name_cell
from contests.importing.records import Guest, Person, Start
from contests.importing.spec import Spec

# Federations' lists write 0 for a player who has no rating yet.
NO_RATING = words.NO_VALUE | {"0", "unrated", "unr"}


class Member(NamedTuple):
    line: int
    name: str  # as this row has it
    person: Person
    start: Start | None


class RosterReader(Reader):
    has_totals = False

    def __init__(self, spec: Spec, categories: Categories) -> None:
        super().__init__(spec, categories)
        self.listed: list[Member] = []

    def read_row(self, row: Row) -> None:
        name = self.name(row)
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
        for person in self.player(row):
            if not isinstance(person, Guest):
                self.listed.append(Member(row[0], from_name_cell(name), person, start))
