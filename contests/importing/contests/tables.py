"""Contests in tables: final standings, and a judge's log of submissions."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import TypeVar

from django.utils.translation import gettext as _

from contests.formats import FORMATS
from contests.formats.base import Format
from contests.formats.ranks import SortKey, shared_ranks
from contests.formats.scoring import FinalStandings, Icpc, PointsScoring, Royale, Run, Verdict
from contests.importing.contests.records import ContestRecord, EntrantRecord, Person
from contests.importing.dates import DateColumn, When, moment
from contests.importing.files import Table, header_key
from contests.importing.numbers import decimal_mark, read_number, read_place
from contests.importing.people import People
from contests.importing.problems import BadValue, Problem, Refused
from contests.importing.words import DID_NOT_FINISH, DID_NOT_START, word
from contests.names import clean_name, name_key
from contests.results import MAX_PLACE

T = TypeVar("T")
LARGEST_COUNT = 10**9

# Where a file has several headers for one field, the one listed first is taken.
HEADERS = {
    "player": "player playername handle username user contestant participant name who author "
    "entrant competitor driver member bot",
    "player_id": "playerid externalid fideid",
    "team": "team teamname squad",
    "problem": "problem problemlabel problemindex problemid task taskid",
    "minute": "minute minutes min contesttime time",
    "second": "second seconds relativetimeseconds",
    "verdict": "verdict judgement judgment result status outcome",
    "points": "points pts score totalpoints totalscore total",
    "place": "place rank position pos rk placement finish standing",
    "solved": "solved numsolved problemssolved",
    "penalty": "penalty penaltytime totaltime",
    "out_in": "eliminated eliminatedin eliminatedinround eliminationround roundeliminated outin "
    "outinround roundout",
    "date": "date",
}
FIELDS = {header: field for field, headers in HEADERS.items() for header in headers.split()}

RANKING_FIELDS = ("place", "out_in", "solved", "points")
SUMMARY_ROWS = {"total", "totals", "grandtotal", "sum", "average", "mean"}
SURVIVED = {"", "winner", "won", "survived", "alive"}
LAST = MAX_PLACE  # only the order matters, so this is one shared last place

SPELLINGS = {
    Verdict.ACCEPTED: "ac accepted ok correct yes solved ape",
    Verdict.WRONG_ANSWER: "wa wronganswer wrong incorrect pe presentationerror no nooutput",
    Verdict.TIME_LIMIT: "tle tl timelimit timelimitexceeded timeout ile idlenesslimitexceeded",
    Verdict.MEMORY_LIMIT: "mle ml memorylimit memorylimitexceeded",
    Verdict.RUNTIME_ERROR: "re rte runtimeerror runerror ir invalidreturn",
    Verdict.REJECTED: "rejected ole outputlimit outputlimitexceeded hacked challenged partial "
    "partialresult partiallyaccepted sv securityviolated",
    Verdict.COMPILE_ERROR: "ce compileerror compilationerror compilererror",
    Verdict.PENDING: "pd pending queued inqueue judging testing running waiting wj",
    Verdict.IGNORED: "ignored skipped toolate je judgingerror ie internalerror",
}
VERDICTS = {word: verdict for verdict, words in SPELLINGS.items() for word in words.split()}
RUN_FIELDS = "problem", "minute", "second", "verdict", "points"
LONGEST_LABEL = 100
_ON_TEST = re.compile(r"on(?:pre)?test\d+$")
_CLOCK = re.compile(r"(\d{1,6}):([0-5]\d):([0-5]\d(?:\.\d+)?)")


def recognise(cells: list[str]) -> int:
    """Known headers in a row. Rounds 1, 2, 3 in a row count too, as a crosstable has them."""
    keys = [header_key(cell) for cell in cells]
    return len({FIELDS[key] for key in keys if key in FIELDS}) + bool(round_columns(cells))


def round_columns(header: list[str]) -> list[int]:
    """Columns headed 1, 2, 3, or R1, Rd 2, 3.Rd, Round 4."""
    columns: list[int] = []
    for column, cell in enumerate(header):
        n = len(columns) + 1
        if header_key(cell) in (f"{n}", f"r{n}", f"rd{n}", f"{n}rd", f"rnd{n}", f"round{n}"):
            columns.append(column)
    return columns if len(columns) > 1 and columns[0] else []


class Columns:
    """A table whose faults are gathered as it is read, and raised together by `check`."""

    def __init__(self, table: Table, *, date_order: str = "", decimal: str = "") -> None:
        self.table = table
        self.date_order = date_order
        self.people = People()
        self.problems: list[Problem] = []
        keys = [header_key(cell) for cell in table.header]
        self.index: dict[str, int] = {}
        for field, headers in HEADERS.items():
            if header := next((each for each in headers.split() if each in keys), None):
                if keys.count(header) > 1:
                    message = _("Two columns have this header. Rename or remove one.")
                    raise Refused(Problem(message, table.header_line, header))
                self.index[field] = keys.index(header)
        self.decimal = decimal or self._decimal_mark()
        self.number = lru_cache(maxsize=4096)(partial(read_number, decimal=self.decimal))

    def __contains__(self, field: str) -> bool:
        return field in self.index

    def __iter__(self) -> Iterator["Row"]:
        return (Row(self, line, cells) for line, cells in self.table.rows(self.problems))

    def _decimal_mark(self) -> str:
        columns = [self.index[field] for field in ("points", "minute") if field in self]
        written = {cells[column] for _line, cells in self.table.rows() for column in columns}
        marks = set(map(decimal_mark, written)) - {""}
        return marks.pop() if len(marks) == 1 else ""

    def count(self, text: str) -> int:
        value = self.number(text)
        if not value.is_integer() or not 0 <= value <= LARGEST_COUNT:
            raise BadValue(_("This should be a whole number, 0 or more. Correct it."))
        return int(value)

    def earliest_date(self) -> When | None:
        if "date" not in self:
            return None
        column = self.index["date"]
        rows = {cells[column]: Row(self, line, cells) for line, cells in self.table.rows()}
        written = [(row.line, text) for text, row in rows.items()]
        dates = DateColumn(written, self.table.label(column), self.date_order)
        read = (row.read("date", dates.read) for row in rows.values())
        return min(filter(None, read), key=moment, default=None)

    def check(self) -> None:
        if self.problems:
            raise Refused(sorted(self.problems, key=lambda problem: problem.line or 0))


@dataclass(slots=True)
class Row:
    columns: Columns
    line: int
    cells: list[str]

    def __getitem__(self, field: str) -> str:
        column = self.columns.index.get(field)
        return "" if column is None else self.cells[column]

    def read(self, field: str, parse: Callable[[str], T], *, required: bool = False) -> T | None:
        try:
            if self[field]:
                return parse(self[field])
            if required:
                raise BadValue(_("This is blank. Fill it in, or remove the row."))
        except BadValue as error:
            self.fault(self.columns.index[field], str(error))
        return None

    def fault(self, column: int, message: str) -> None:
        label = self.columns.table.label(column)
        self.columns.problems.append(Problem(message, self.line, label, self.cells[column]))

    def person(self) -> Person:
        """A file that names only teams has each team as one player."""
        field = "player" if "player" in self.columns else "team"
        try:
            found = self.columns.people.get(self[field], self["player_id"], self.line)
        except BadValue as error:
            self.fault(self.columns.index[field], str(error))
            return Person("")
        return Person(found.name, found.external_id)


def read_standings(columns: Columns, *, lower_is_better: bool = False) -> ContestRecord:
    basis = next(field for field in RANKING_FIELDS if field in columns)
    # Beside "Solved", judges call the penalty "Time".
    if basis == "solved" and "minute" in columns:
        columns.index.setdefault("penalty", columns.index["minute"])
    entrants: list[EntrantRecord] = []
    for row in columns:
        entrants.append(_entrant(row, basis, entrants[-1] if entrants else None))
    record = ContestRecord(Royale if basis == "out_in" else FinalStandings, entrants)
    keys = {
        index: _key(entrant, basis, lower_is_better)
        for index, entrant in enumerate(entrants)
        if basis in ("solved", "points") and getattr(entrant, basis) is not None
    }
    for index, rank in shared_ranks(keys).items():
        entrants[index].place = rank
    _form_teams(record)
    places = [entrant.place for entrant in record.entrants if entrant.place not in (None, LAST)]
    if keys and len(set(places)) < len(places):
        record.notes.append(_("Equal totals share a rank. To break ties, add a place column."))
    return record


def _entrant(row: Row, basis: str, above: EntrantRecord | None) -> EntrantRecord:
    columns = row.columns
    entrant = EntrantRecord([row.person()], row.line, row["team"] if "player" in columns else "")
    if basis != "place" and header_key(row["player"]) in SUMMARY_ROWS:
        message = _("This looks like a summary row. Remove it, or add a place column.")
        row.fault(columns.index["player"], message)
    if basis == "out_in":
        if header_key(row["out_in"]) not in SURVIVED:
            entrant.out_in = row.read("out_in", columns.count)
        return entrant
    words = {word(row[field]) for field in (basis, "verdict", "points")}
    if words & DID_NOT_START:
        return entrant
    if words & DID_NOT_FINISH:
        entrant.place = LAST
        return entrant
    entrant.solved = row.read("solved", columns.count, required=basis == "solved")
    entrant.penalty = row.read("penalty", columns.count)
    entrant.points = row.read("points", columns.number, required=basis == "points")
    # Printed tables give a shared place only once.
    if above and not row["place"] and _is_level(entrant, above) and basis == "place":
        entrant.place = above.place
    else:
        entrant.place = row.read("place", read_place, required=basis == "place")
    if basis == "solved" and entrant.solved and "penalty" in columns and not row["penalty"]:
        row.read("penalty", str, required=True)
    return entrant


def _is_level(one: EntrantRecord, other: EntrantRecord) -> bool:
    totals = one.solved, one.penalty, one.points
    return totals == (other.solved, other.penalty, other.points) != (None, None, None)


def _key(entrant: EntrantRecord, basis: str, lower_is_better: bool) -> SortKey:
    if basis == "solved":
        return -(entrant.solved or 0), entrant.penalty or 0
    return (entrant.points or 0) * (1 if lower_is_better else -1), entrant.penalty or 0


def _form_teams(record: ContestRecord) -> None:
    """Rows that share a team and its result are one entrant. Otherwise "team" is just a club."""
    teams = defaultdict(list)
    for entrant in record.entrants:
        if entrant.team:
            teams[name_key(entrant.team)].append(entrant)
    if any(len({(row.place, row.out_in) for row in rows}) > 1 for rows in teams.values()):
        record.notes.append(_("Teammates have different results, so each is ranked alone."))
        for entrant in record.entrants:
            entrant.team = ""
        return
    for first, *others in teams.values():
        for other in others:
            first.people.append(other.people.pop())
    record.entrants = [entrant for entrant in record.entrants if entrant.people]


def read_submissions(columns: Columns, scoring: str = "") -> ContestRecord:
    format_ = _judged_format(columns, scoring)
    entrants: dict[str | Person, EntrantRecord] = {}
    labels: dict[str, str] = {}
    idle = []
    for row in columns:
        person = row.person()
        team = row["team"] if "player" in columns else ""
        blank = not any(row[field] for field in RUN_FIELDS)
        if blank and not team:
            idle.append(person.name)  # it may be a footer, so it must not become a player
            continue
        key = name_key(team) if team else person
        entrant = entrants.get(key) or entrants.setdefault(key, EntrantRecord([], row.line, team))
        if person not in entrant.people:
            entrant.people.append(person)
        if blank:
            continue
        label = row.read("problem", _label, required=True) or ""
        entrant.runs.append(
            _run(row, labels.setdefault(label.casefold(), label), format_.scores_runs)
        )
    record = ContestRecord(format_, list(entrants.values()))
    if idle:
        note = _("Rows with no submission were left out ({count}): {names}.")
        record.notes.append(note.format(count=len(idle), names=", ".join(idle[:10])))
    return record


def _judged_format(columns: Columns, scoring: str) -> type[Format]:
    column = columns.index.get("points")
    scored = column is not None and any(cells[column] for _line, cells in columns.table.rows())
    format_ = FORMATS[scoring] if scoring else PointsScoring if scored else Icpc
    if format_.scores_runs:
        if not scored:
            raise Refused(_("Points scoring needs a score column."))
    elif "verdict" not in columns or not ("minute" in columns or "second" in columns):
        raise Refused(_("Submissions need the columns minute and verdict, or else score."))
    return format_


def _run(row: Row, label: str, by_points: bool) -> Run:
    if "second" in row.columns and "minute" not in row.columns:
        minute = (row.read("second", row.columns.count, required=not by_points) or 0) / 60
    else:
        minute = row.read("minute", lambda t: _minute(t, row.columns), required=not by_points) or 0
    verdict = row.read("verdict", _verdict)
    score = row.read("points", row.columns.number) if by_points else None
    if verdict is None:
        # A judge's export leaves a run that has not been judged blank.
        verdict = Verdict.PENDING if score is None else Verdict.ACCEPTED
    return Run(label, minute, verdict, score)


def _minute(text: str, columns: Columns) -> float:
    if clock := _CLOCK.fullmatch(text):
        return int(clock[1]) * 60 + int(clock[2]) + float(clock[3]) / 60
    if ":" in text or not 0 <= (minute := columns.number(text)) <= LARGEST_COUNT:
        raise BadValue(_("Write the time since the start, in minutes or as h:mm:ss."))
    return minute


@lru_cache(maxsize=256)
def _label(text: str) -> str:
    if len(text) > LONGEST_LABEL:
        raise BadValue(_("This is too long for a problem's label. Shorten it."))
    return clean_name(text)


@lru_cache(maxsize=256)
def _verdict(text: str) -> Verdict:
    if verdict := VERDICTS.get(_ON_TEST.sub("", header_key(text))):
        return verdict
    raise BadValue(_("This is not a verdict. Use AC, WA, TLE, MLE, RTE, CE or pending."))
