"""What every layout shares: the date, category, title, round and status of a row."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from sys import intern

from django.utils.translation import gettext as _

from contests.core.progress import Progress
from contests.core.spreadsheets import from_text_cell
from contests.importing import limits, words
from contests.importing.cells import BadRow, Cells, RowDates
from contests.importing.files import Row, Table
from contests.importing.layouts.finishes import ZeroPlaces, by_score
from contests.importing.mapping import Mapping
from contests.importing.options import Options
from contests.importing.problems import BadValue, Problem
from contests.importing.records import FORFEIT, PLAYED, VOID, Person, Record, Side, Start
from contests.names import clean_name

LowerWins = Callable[[str], bool]
"""Whether the lower score wins in the category of that name. Raises BadValue for a bad name."""

_TOTAL = re.compile(r"(?:grand |sub)?(?:totals?|sum|average):?", re.IGNORECASE)


class LayoutReader(ABC):
    def __init__(self, table: Table, mapping: Mapping, options: Options, lower: LowerWins) -> None:
        self.table = table
        self.mapping = mapping
        self.options = options
        self.cells = Cells(table, options, mapping["score1"] + mapping["score2"] + mapping["score"])
        self.dates = RowDates(table, mapping["date"], options)
        self.records: list[Record] = []
        self.problems: list[Problem] = []
        self.not_played: list[int] = []
        self.totals: list[int] = []
        self.starts: dict[tuple[str, Person], Start] = {}
        self.zero_places = ZeroPlaces()
        self.lower_wins = cache(lower)
        self._field = mapping.columns.get
        self._title = mapping["title"] or mapping["match"]

    def read(self, progress: Progress) -> None:
        stage = _("Reading rows")
        for row in self.table.rows(self.problems):
            if not row[0] % 5000:
                progress(stage, row[0], self.table.last_line)
            try:
                self.read_row(row)
            except BadRow as bad:
                if _TOTAL.fullmatch(next(filter(None, row[1]))) and not self._has_date(row):
                    self.totals.append(row[0])
                else:
                    for problem in self._all_problems(row, bad.problem):
                        self.reject(row, problem)
        self.finish()
        if self.mapping["place"]:
            self.zero_places.check()

    @abstractmethod
    def read_row(self, row: Row) -> None: ...

    def cell_checks(self, row: Row) -> Iterator[Callable[[], object]]:
        """Reads that stand alone, so that a bad row can have all its faults named at once."""
        yield partial(self.dates.read, row)
        yield partial(self.flag, row, "neutral")
        for column in self.mapping["score"] if not self.mapping["sides"] else ():
            yield partial(self.check_score, row, column)

    def check_score(self, row: Row, column: int) -> None:
        lower_wins = self.lower_wins(self.category(row))
        self.cells.read(row, column, lambda text: by_score(self.cells, text, lower_wins))

    def reject(self, row: Row, problem: Problem) -> None:
        self.problems.append(problem)

    def finish(self) -> None:  # noqa: B027
        """Whatever can be done only once every row is read."""

    def text(self, row: Row, field: str) -> str:
        columns = self._field(field)
        return row[1][columns[0]] if columns else ""

    def flag(self, row: Row, field: str) -> bool:
        columns = self._field(field)
        return self.cells.read(row, columns[0], words.read_flag) if columns else False

    def category(self, row: Row) -> str:
        if not (columns := self._field("category")):
            return self.options.category
        return self.cells.read(row, columns[0], self._read_category)

    def status(self, row: Row) -> str:
        columns = self._field("status")
        status = self.cells.read(row, columns[0], words.read_status) if columns else PLAYED
        if status != PLAYED:
            return status
        if any(words.word(row[1][c]) in words.STRUCK_OUT for c in self._field("remarks", ())):
            return VOID
        return FORFEIT if self.marked_forfeit(row) else PLAYED

    def marked_forfeit(self, row: Row) -> bool:
        if words.is_forfeit(self.text(row, "forfeit")) or self.flag(row, "forfeit"):
            return True
        return any(words.is_forfeit(row[1][column]) for column in self._field("remarks", ()))

    def record(
        self, row: Row, category: str, sides: Sequence[Side], status: str, first: int | None = None
    ) -> Record:
        title = " ".join([row[1][column] for column in self._title]) if self._title else ""
        return Record(
            row[0],
            self.dates.read(row),
            category,
            tuple(sides),
            VOID if status == words.CALLED_OFF else status,
            first,
            self.flag(row, "neutral"),
            title and clean_name(from_text_cell(title))[: limits.TITLE_LENGTH].rstrip(),
            intern(self.text(row, "round")),
        )

    def add(self, record: Record) -> None:
        if len(record.sides) > limits.SIDES:
            message = _("This match is over the limit of {limit:,} sides.").format(
                limit=limits.SIDES
            )
            raise BadRow(Problem(message, record.line))
        if len(record.sides) < 2:
            message = _(
                "The match has only one side, {name}. Add the other, "
                "or check that its rows agree on the match, date and team."
            ).format(name=record.people[0].name)
            raise BadRow(Problem(message, record.line, value=record.title))
        seen = set()
        for person in record.people:
            if person in seen:
                raise BadRow(listed_twice(person, record.line))
            seen.add(person)
        self.records.append(record)

    def _all_problems(self, row: Row, first: Problem) -> list[Problem]:
        by_column = {first.column: first}
        for check in self.cell_checks(row):
            try:
                check()
            except BadRow as bad:
                by_column.setdefault(bad.problem.column, bad.problem)
        return list(by_column.values())

    def _read_category(self, text: str) -> str:
        if not (name := intern(text or self.options.category)):
            raise BadValue(_("The category is blank. Fill it in, or give --category."))
        self.lower_wins(name)
        return name

    def _has_date(self, row: Row) -> bool:
        return any(map(str.isdigit, self.text(row, "date")))


def listed_twice(person: Person, line: int) -> Problem:
    message = _("{name} is in this match twice. Correct one of the names.")
    return Problem(message.format(name=person.name), line)
