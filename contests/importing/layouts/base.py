"""What every layout shares: a row's names, numbers, date, category, title and status."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from sys import intern
from typing import TypeVar
from zoneinfo import ZoneInfo

from django.utils import timezone
from django.utils.translation import gettext as _

from contests.core.progress import Progress
from contests.core.spreadsheets import from_text_cell
from contests.importing import headers, limits, words
from contests.importing.categories import Categories
from contests.importing.dates import DAY_AND_MONTH, DateColumn, When, as_iso, given_date
from contests.importing.files import Row
from contests.importing.numbers import read_number
from contests.importing.options import DECIMAL_MARKS, Answer, Question, Unclear, answer, meanings
from contests.importing.people import People
from contests.importing.problems import BadValue, Problem, Refused
from contests.importing.records import FORFEIT, PLAYED, VOID, Guest, Person, Record, Side, Start
from contests.importing.spec import Spec
from contests.models.categories import DEVIATION_BOUNDS, MAX_MATCHES_BEFORE, RATING_BOUNDS
from contests.names import clean_name, name_key

T = TypeVar("T")

TOTAL = re.compile(r"(?:grand |sub)?(?:totals?|sum|average):?", re.IGNORECASE)
_DURATION = re.compile(r"(?:(\d{1,4}):)?(\d{1,4}):([0-5]\d(?:[.,]\d+)?)")
_TIME_OF_DAY = re.compile(r"(?:[01]?\d|2[0-3]):\d\d(?::\d\d)?(?:\s*[ap]\.?m\.?)?", re.IGNORECASE)
_NOT_ONE_NAME = re.compile(
    r""".*(?:&| [+/]| and)|(?:&|[+/] |and ).*|[(\[]['"].*['"], ?['"].*['"][)\]]"""
)


class BadRow(Exception):
    def __init__(self, *problems: Problem) -> None:
        self.problems = problems


class Reader:
    has_totals = True  # rows of them, which are skipped

    def __init__(self, spec: Spec, categories: Categories) -> None:
        self.spec, self.table, self.options = spec, spec.table, spec.options
        self.records: list[Record] = []
        self.problems: list[Problem] = []
        self.not_played: list[int] = []
        self.totals: list[int] = []
        self.sets_left_out: list[int] = []
        self.starts: dict[tuple[str, Person], Start] = {}
        self.categories, self.lower_wins = categories, cache(categories.lower_wins)
        self.columns = spec.columns.get
        self.met = People()
        self._has_guests = False
        self._title = spec["title"] or spec["match"]
        self._dates = DateColumn((), "", spec.options.date_order)
        self._date = lru_cache(maxsize=4096)(self._read_date)
        keys = spec.keys
        spare = () if "remarks" in spec.options.mapping else spec.unused
        about = tuple(c for c in spare if headers.ABOUT_THE_RESULT.search(keys[c]))
        self._may_say_forfeit = spec["remarks"] + about + spec["forfeit"]

    def read(self, progress: Progress) -> None:
        stage = _("Reading rows")
        with timezone.override(self._zone()):
            self._given_date = given_date(self.options)
            for row in self.table.rows(self.problems):
                if not row[0] % 5000:
                    progress(stage, row[0], self.table.last_line)
                try:
                    self.read_row(row)
                except BadRow as bad:
                    dated = any(map(str.isdigit, self.text(row, "date")))
                    if (
                        self.has_totals
                        and not dated
                        and TOTAL.fullmatch(next(filter(None, row[1])))
                    ):
                        self.totals.append(row[0])
                    else:
                        self.reject(row, bad)
            self.finish()

    def read_row(self, row: Row) -> None:
        raise NotImplementedError

    def reject(self, row: Row, bad: BadRow) -> None:
        self.problems += bad.problems

    def finish(self) -> None:
        """Check rows against each other. This may refuse or ask, but changes no row's meaning."""

    def cell(self, row: Row, column: int, reader: Callable[..., T], *more: object) -> T:
        try:
            return reader(row[1][column], *more)
        except BadValue as error:
            raise self.bad(row, column, error) from None

    def bad(self, row: Row, column: int, error: BadValue | str) -> BadRow:
        where = str(error), row[0], self.table.label(column), row[1][column]
        if isinstance(error, Unclear):
            return BadRow(Question(*where, error.answers, skippable=error.skippable))
        return BadRow(Problem(*where))

    def meaning(self, kind: str, text: str) -> str:
        """What this word has been said to mean, if anything."""
        means = self.options.means
        return means.get(f"{kind}:{words.word(text)}", "") if means else ""

    def said(self, kind: str, text: str) -> str:
        """The cell, with a word that has been explained put into one that is documented."""
        return text if (meaning := self.meaning(kind, text)) in ("", "number") else meaning

    def text(self, row: Row, field: str) -> str:
        columns = self.columns(field)
        return row[1][columns[0]] if columns else ""

    def flag(self, row: Row, field: str) -> bool:
        columns = self.columns(field)
        return self.cell(row, columns[0], words.read_flag) if columns else False

    def number(self, text: str) -> float:
        try:
            return read_number(text, DECIMAL_MARKS.get(self.options.decimal, ""))
        except BadValue as error:
            try:
                ways = {name: read_number(text, mark) for name, mark in DECIMAL_MARKS.items()}
            except BadValue:
                raise error from None
            answers = (answer(f"{number:g}", f"decimal={name}") for name, number in ways.items())
            raise Unclear(str(error), *answers, skippable=True) from None

    def score(self, text: str, lower_wins: bool) -> float:
        if ":" in text and (duration := _DURATION.fullmatch(text)):
            if not lower_wins:
                message = _("This is a time or two scores. For times, the lower score must win.")
                raise Unclear(message, *self.lower_answer(), skippable=True)
            hours, minutes, seconds = duration.groups("0")
            return int(hours) * 3600 + int(minutes) * 60 + float(seconds.replace(",", "."))
        try:
            return self.number(text)
        except Unclear:
            raise
        except BadValue as error:
            raise Unclear(str(error), *meanings("score", text), skippable=True) from None

    def lower_answer(self) -> list[Answer]:
        """Offered only for a new category. One that exists is changed on its admin page."""
        settled = self.options.lower_score_wins or self.categories.named or self.spec["category"]
        return [] if settled else [answer(_("The lower score wins"), "lower-score-wins")]

    def people(self, text: str, line: int, external_id: str = "", split: str = "") -> list[Person]:
        """Those whom one cell names."""
        if split and split in text:
            return [
                person for part in text.split(split) for person in self.people(part.strip(), line)
            ]
        meaning = self.meaning("name", text)
        if meaning == "nobody":
            return []
        if meaning == "guest" or (not meaning and not external_id and text.lower() == words.GUEST):
            self._has_guests = True
            return [Guest(text, name_key(text), "", line)]
        if not meaning and not external_id:
            if text.casefold() in words.STAND_INS:
                raise Unclear(_("Is this a player's name?"), *meanings("name", text))
            if _NOT_ONE_NAME.fullmatch(text) and not self.spec.rules:
                message = _(
                    "This is not one whole name. Put each match on one row, with a column for "
                    "each player, or with teammates in one cell (--split)."
                )
                raise Unclear(message, *meanings("name", text, "name"))
        return [self.met.get(text, external_id, line)]

    def name(self, row: Row) -> str:
        return " ".join([row[1][column] for column in self.spec["player"]]).strip()

    def player(self, row: Row) -> list[Person]:
        """The one whose row this is, unless that is nobody."""
        try:
            return self.people(self.name(row), row[0], self.text(row, "player_id"))
        except BadValue as error:
            raise self.bad(row, (self.spec["player"] or self.spec["player_id"])[0], error) from None

    def start(self, row: Row) -> Start:
        def number(field: str, low: float, high: float) -> float | None:
            if words.word(self.text(row, field)) in words.NO_VALUE:
                return None
            value = self.cell(row, self.spec[field][0], self.number)
            if not low <= value <= high or (field == "matches" and not value.is_integer()):
                message = _("This is out of range. Write a number from {low:,} to {high:,}.")
                raise self.bad(row, self.spec[field][0], message.format(low=low, high=high))
            return value

        return Start(
            number("rating", *RATING_BOUNDS) or 0.0,
            number("deviation", *DEVIATION_BOUNDS),
            int(number("matches", 0, MAX_MATCHES_BEFORE) or 0),
            self.flag(row, "established"),
        )

    def when(self, row: Row) -> When:
        text = self.spec.date_text(row[1])
        if not text and self._given_date:
            return self._given_date
        if (time := self.text(row, "time")) and text and ":" not in text:
            if not _TIME_OF_DAY.fullmatch(time):
                leave_out = answer(_("Leave the column out"), "map=time=")
                error = Unclear(_("This is not a time of day."), leave_out)
                raise self.bad(row, self.spec["time"][0], error)
            text = f"{text} {time}"
        try:
            return self._date(text)
        except BadValue as error:
            raise self.bad(row, self.spec["date"][0], error) from None

    def category(self, row: Row) -> str:
        if not (columns := self.columns("category")):
            return self.options.category
        if not (name := intern(row[1][columns[0]] or self.options.category)):
            message = _(
                "The category is blank. Fill it in, or give one for all such rows (--category)."
            )
            raise self.bad(row, columns[0], message)
        self.cell(row, columns[0], lambda _text: self.lower_wins(name))
        return name

    def status(self, row: Row) -> str:
        columns = self.columns("status")
        if columns and (status := self.cell(row, columns[0], self._read_status)) != PLAYED:
            return status
        for column in self.columns("remarks", ()):
            if words.word(row[1][column]) in words.STRUCK_OUT:
                return VOID
        return FORFEIT if self.marked_forfeit(row) else PLAYED

    def marked_forfeit(self, row: Row) -> bool:
        for column in self._may_say_forfeit:
            if words.is_forfeit(row[1][column]):
                return True
        return self.flag(row, "forfeit")

    def record(
        self, row: Row, category: str, sides: Sequence[Side], status: str, first: int | None = None
    ) -> Record:
        title = " ".join([row[1][column] for column in self._title]) if self._title else ""
        return Record(
            row[0],
            self.when(row),
            category,
            tuple(sides),
            VOID if status == words.CALLED_OFF else status,
            first,
            self.flag(row, "neutral"),
            title and clean_name(from_text_cell(title))[: limits.TITLE_LENGTH].rstrip(),
            intern(self.text(row, "round")),
        )

    def add(self, record: Record) -> None:
        if self._has_guests:
            record = record._replace(sides=tuple(map(_with_guests_counted, record.sides)))
        people = record.people
        if len(record.sides) > limits.SIDES:
            message = _("This match is over the limit of {0:,} sides.").format(limits.SIDES)
        elif len(record.sides) < 2 or not all(side.people or side.guests for side in record.sides):
            message = _(
                "The match has only one side. Add the other, "
                "or check that its rows agree on the match, date and team."
            )
        elif not people:
            message = _("Everyone in this match is a guest. Name a player, or remove the match.")
        elif len(set(people)) < len(people):
            raise BadRow(listed_twice(Counter(people).most_common(1)[0][0], record.line))
        else:
            self.records.append(record)
            return
        raise BadRow(Problem(message, record.line, value=record.title))

    def _zone(self) -> ZoneInfo:
        try:
            return ZoneInfo(self.options.zone or timezone.get_current_timezone_name())
        except (KeyError, ValueError, OSError):
            raise Refused(_("The time zone (--zone) needs a name such as Europe/Berlin.")) from None

    def _read_date(self, text: str) -> When:
        if not text:
            message = _("The date is blank. Give one for all such rows (--date 2025-03-14).")
            above = answer(_("It is the same as above"), "fill-down")
            raise Unclear(message, *([] if self.options.fill_down else [above]), skippable=True)
        form = self.options.date_format
        try:
            return self._dates.read(as_iso(text, form) if form else text)
        except BadValue as error:
            if DAY_AND_MONTH.fullmatch(text):
                raise BadValue(_("This date has no year. Give one (--year 2025).")) from None
            if error.__cause__:  # nothing in it was recognised
                usage = _("Or say how dates look (--date-format YYYY-MM-DD_hh-mm-ss).")
                raise BadValue(f"{error} {usage}") from None
            raise

    def _read_status(self, text: str) -> str:
        said = self.said("status", text)
        if status := words.status_in(said) or (words.word(said) in words.NO_VALUE and PLAYED):
            return status
        leave_out = answer(_("Leave the column out"), "map=status=")
        message = _("This is not a status that is known.")
        raise Unclear(message, *meanings("status", text), leave_out, skippable=True)


def _with_guests_counted(side: Side) -> Side:
    people = tuple(person for person in side.people if not isinstance(person, Guest))
    return side._replace(people=people, guests=len(side.people) - len(people))


def listed_twice(person: Person, line: int) -> Problem:
    message = _("{name} is in this match twice. Correct one of the names.")
    return Problem(message.format(name=person.name), line)
