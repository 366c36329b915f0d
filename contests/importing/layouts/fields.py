"""A row per match, with any number of sides."""

import re
from abc import abstractmethod
from collections.abc import Iterator

from django.utils.translation import gettext as _

from contests.formats.ranks import ranks
from contests.importing import words
from contests.importing.files import Row
from contests.importing.layouts.base import LayoutReader
from contests.importing.layouts.finishes import (
    NO_FINISH,
    Finish,
    by_place,
    by_score,
    no_result,
    ranked,
    status_of,
    together,
)
from contests.importing.problems import BadValue
from contests.importing.records import Person, Side
from contests.names import name_key

Entry = tuple[tuple[Person, ...], Finish, int]
"""A side, how it ended, and the column that says so."""

_WHAT_IT_HOLDS = re.compile(
    r"(?<=\S)(?:['’]s)?[ _](?:score|points|pts|position|rank)$", re.IGNORECASE
)
_PROGRAMMERS_LIST = re.compile(r"""[(\[]['"].*['"], ?['"].*['"][)\]]""")


class FieldReader(LayoutReader):
    @abstractmethod
    def entries(self, row: Row, lower_wins: bool) -> Iterator[Entry]: ...

    def read_row(self, row: Row) -> None:
        status, category = self.status(row), self.category(row)
        entries = list(self.entries(row, self.lower_wins(category)))
        started = [entry for entry in entries if entry[1].status != words.NOT_PLAYED]
        blank = [column for _people, finish, column in started if finish.order is None]
        if (
            status == words.NOT_PLAYED
            or len(blank) == len(started)
            or len(started) < 2 <= len(entries)
        ):
            self.not_played.append(row[0])
            return
        if blank:
            raise self.cells.bad(row, blank[0], no_result())
        sides = ranked([(people, finish) for people, finish, _column in started])
        sides = self._with_named_winner(row, sides)
        ends = [finish for _people, finish, _column in started]
        self.zero_places.note(row[0], ends)
        status = status_of(ends, status)
        self.add(self.record(row, category, sides, status, 0 if self.options.first_side else None))

    def finish_in(self, row: Row, index: int, lower_wins: bool) -> tuple[Finish, int]:
        """From the `index`th of the place columns, the score columns or both."""
        places, scores = self.mapping["place"], self.mapping["score"]
        score = NO_FINISH
        if scores:
            score = self.cells.read(
                row, scores[index], lambda text: by_score(self.cells, text, lower_wins)
            )
        if not places:
            return score, scores[index]
        place = self.cells.read(row, places[index], by_place)
        return together(place, score), places[index]

    def people_in(self, row: Row, column: int, text: str, split: str) -> tuple[Person, ...]:
        if _PROGRAMMERS_LIST.fullmatch(text):
            message = _("This lists several names. Give each player a cell, and a place or score.")
            raise self.cells.bad(row, column, message)
        names = text.split(split) if split else [text]
        return tuple(self.cells.person(row, column, name.strip()) for name in names)

    def _with_named_winner(self, row: Row, sides: tuple[Side, ...]) -> tuple[Side, ...]:
        """A winner column breaks a tie for first, and shows up scores read the wrong way round."""
        key = name_key(self.text(row, "winner"))
        named = [side for side in sides if any(person.key == key for person in side.people)]
        if not named:
            return sides
        if named[0].place > 1:
            message = _(
                "The other columns give another winner. If the lower score wins, set that on the "
                "category (--lower-score-wins). To ignore this column, give --map winner="
            )
            raise self.cells.bad(row, self.mapping["winner"][0], message)
        places = ranks([0 if side is named[0] else side.place for side in sides])
        return tuple(side._replace(place=place) for side, place in zip(sides, places, strict=True))


class ColumnPerPlayerReader(FieldReader):
    """The header names the players. A blank cell did not play."""

    def entries(self, row: Row, lower_wins: bool) -> Iterator[Entry]:
        header = self.table.header_line, self.table.header
        for index, column in enumerate(self.mapping["place"] or self.mapping["score"]):
            if (
                row[1][column]
                and (finish := self.finish_in(row, index, lower_wins)[0]) != NO_FINISH
            ):
                name = _WHAT_IT_HOLDS.sub("", header[1][column])
                yield self.people_in(header, column, name, self.options.split), finish, column


class SlotReader(FieldReader):
    """Player 1, Score 1, Player 2, Score 2...; or names alone, in finishing order."""

    def entries(self, row: Row, lower_wins: bool) -> Iterator[Entry]:
        in_order = not self.mapping["place"] and not self.mapping["score"]
        for index, column in enumerate(self.mapping["player"]):
            finish, source = (
                (Finish(index), column) if in_order else self.finish_in(row, index, lower_wins)
            )
            name = row[1][column]
            if name not in words.NO_NAME or not (in_order or finish == NO_FINISH):
                yield self.people_in(row, column, name, self.options.split), finish, source


class PackedReader(FieldReader):
    """ "A,B;C,D" in one cell, and "1;2" in another."""

    def entries(self, row: Row, lower_wins: bool) -> Iterator[Entry]:
        column = self.mapping["sides"][0]
        if not row[1][column]:
            if not any(self.text(row, field) for field in ("place", "score")):
                return
            raise self.cells.bad(row, column, _("The name is missing. Fill it in."))
        sides = row[1][column].removesuffix(";").split(";")
        source = (self.mapping["place"] or self.mapping["score"])[0]
        places = self._listed(row, "place", len(sides), lower_wins)
        scores = self._listed(row, "score", len(sides), lower_wins)
        for side, place, score in zip(sides, places, scores, strict=True):
            finish = together(place, score) if self.mapping["place"] else score
            yield self.people_in(row, column, side, self.options.split or ","), finish, source

    def _listed(self, row: Row, field: str, count: int, lower_wins: bool) -> list[Finish]:
        def read(text: str) -> list[Finish]:
            parts = [part.strip() for part in text.removesuffix(";").split(";")]
            if len(parts) != count:
                message = _("The match has {count} sides. List as many values, like 1;2.")
                raise BadValue(message.format(count=count))
            if field == "place":
                return [by_place(part) for part in parts]
            return [by_score(self.cells, part, lower_wins) for part in parts]

        if not self.text(row, field):
            return [NO_FINISH] * count
        return self.cells.read(row, self.mapping[field][0], read)
