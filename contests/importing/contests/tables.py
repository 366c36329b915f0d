"""Contests in tables: final standings, and a judge's log of submissions."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import TypeVar

from django.utils.translation import gettext as _

from contests.formats import FORMATS
from contests.formats.base import Format
from contests.formats.ranks import SortKey, shared_ranks
from contests.formats.scoring import FinalStandings, Icpc, PointsScoring, Royale, Run, Verdict
from contests.importing.categories import Categories
from contests.importing.contests.records import ContestRecord, EntrantRecord, Person
from contests.importing.dates import When, moment
from contests.importing.files import Row, header_key
from contests.importing.layouts.base import Reader
from contests.importing.numbers import read_place
from contests.importing.options import Question, answer, asked_once
from contests.importing.problems import BadValue, Refused
from contests.importing.spec import Spec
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
    "score": "points pts score totalpoints totalscore total",
    "place": "place rank position pos rk placement finish standing",
    "solved": "solved numsolved problemssolved",
    "penalty": "penalty penaltytime totaltime",
    "out_in": "eliminated eliminatedin eliminatedinround eliminationround roundeliminated outin "
    "outinround roundout",
    "date": "date",
}
KNOWN = {"round", *" ".join(HEADERS.values()).split()}

RANKING_FIELDS = ("place", "out_in", "solved", "score")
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
RUN_FIELDS = "problem", "minute", "second", "verdict", "score"
LONGEST_LABEL = 100
_ON_TEST = re.compile(r"on(?:pre)?test\d+$")
_CLOCK = re.compile(r"(\d{1,6}):([0-5]\d):([0-5]\d(?:\.\d+)?)")


def recognise(cells: list[str]) -> int:
    """Known headers in a row. Rounds 1, 2, 3 in a row count too, as a crosstable has them."""
    return len(KNOWN.intersection(map(header_key, cells))) + bool(round_columns(cells))


def round_columns(header: list[str]) -> list[int]:
    """Columns headed 1, 2, 3, or R1, Rd 2, 3.Rd, Round 4."""
    columns: list[int] = []
    for column, cell in enumerate(header):
        n = len(columns) + 1
        if header_key(cell) in (f"{n}", f"r{n}", f"rd{n}", f"{n}rd", f"rnd{n}", f"round{n}"):
            columns.append(column)
    return columns if len(columns) > 1 and columns[0] else []


class ContestReader(Reader):
    has_totals = False

    def __init__(self, spec: Spec, categories: Categories) -> None:
        super().__init__(spec, categories)
        self.dates: set[When] = set()
        self.amount = lru_cache(maxsize=4096)(self.number)

    def contest(self) -> ContestRecord:
        """Call it after `read`."""
        if self.problems:
            raise Refused(asked_once(sorted(self.problems, key=lambda problem: problem.line or 0)))
        record = self.assemble()
        record.when = min(self.dates, key=moment, default=None)
        return record

    def assemble(self) -> ContestRecord:
        raise NotImplementedError

    def value(
        self, row: Row, field: str, parse: Callable[[str], T], *, required: bool = False
    ) -> T | None:
        if self.text(row, field):
            return self.cell(row, self.spec[field][0], parse)
        if required:
            message = _("This is blank. Fill it in, or remove the row.")
            raise self.bad(row, self.spec[field][0], message)
        return None

    def count(self, text: str) -> int:
        value = self.amount(text)
        if not value.is_integer() or not 0 <= value <= LARGEST_COUNT:
            raise BadValue(_("This should be a whole number, 0 or more. Correct it."))
        return int(value)

    def entrant(self, row: Row) -> tuple[Person, str]:
        """A player and their team. A file that names only teams has each team as one player."""
        if self.text(row, "date"):
            self.dates.add(self.when(row))
        columns = self.spec["player"] or self.spec["team"]
        name = " ".join(row[1][column] for column in columns).strip()
        try:
            found = self.met.get(name, self.text(row, "player_id"), row[0])
        except BadValue as error:
            raise self.bad(row, columns[0], error) from None
        team = self.text(row, "team") if self.spec["player"] else ""
        return Person(found.name, found.external_id), team


class StandingsReader(ContestReader):
    def __init__(self, spec: Spec, categories: Categories) -> None:
        super().__init__(spec, categories)
        self.entrants: list[EntrantRecord] = []
        self.basis = next(field for field in RANKING_FIELDS if spec[field])
        # Beside "Solved", judges call the penalty "Time".
        if self.basis == "solved" and spec["minute"]:
            spec.columns.setdefault("penalty", spec["minute"])

    def read_row(self, row: Row) -> None:
        basis, (person, team) = self.basis, self.entrant(row)
        if basis != "place" and header_key(self.text(row, "player")) in SUMMARY_ROWS:
            message = _("This looks like a summary row. Remove it, or add a place column.")
            raise self.bad(row, self.spec["player"][0], message)
        entrant = EntrantRecord([person], row[0], team)
        words = {word(self.text(row, field)) for field in (basis, "verdict", "score")}
        if basis == "out_in":
            if header_key(self.text(row, "out_in")) not in SURVIVED:
                entrant.out_in = self.value(row, "out_in", self.count)
        elif not words & (DID_NOT_START | DID_NOT_FINISH):
            self._read_totals(row, entrant)
        elif not words & DID_NOT_START:
            entrant.place = LAST
        self.entrants.append(entrant)

    def _read_totals(self, row: Row, entrant: EntrantRecord) -> None:
        entrant.solved = self.value(row, "solved", self.count, required=self.basis == "solved")
        timed = self.basis == "solved" and bool(entrant.solved and self.spec["penalty"])
        entrant.penalty = self.value(row, "penalty", self.count, required=timed)
        entrant.points = self.value(row, "score", self.amount, required=self.basis == "score")
        # Printed tables give a shared place only once.
        tied = self.entrants and _is_level(entrant, self.entrants[-1])
        if self.basis == "place":
            place = self.value(row, "place", read_place, required=not tied)
            entrant.place = self.entrants[-1].place if place is None else place

    def assemble(self) -> ContestRecord:
        keys: dict[int, SortKey] = {}
        sign = 1 if self.lower_wins(self.options.category) else -1
        for index, entrant in enumerate(self.entrants):
            if self.basis == "solved" and entrant.solved is not None:
                keys[index] = -entrant.solved, entrant.penalty or 0
            elif self.basis == "score" and entrant.points is not None:
                keys[index] = sign * entrant.points, entrant.penalty or 0
        for index, rank in shared_ranks(keys).items():
            self.entrants[index].place = rank
        record = ContestRecord(Royale if self.basis == "out_in" else FinalStandings, self._teams())
        places = [each.place for each in record.entrants if each.place not in (None, LAST)]
        if keys and len(set(places)) < len(places):
            record.notes.append(_("Equal totals share a rank. To break ties, add a place column."))
        return record

    def _teams(self) -> list[EntrantRecord]:
        teams: dict[str | int | None, EntrantRecord] = {}
        for entrant in self.entrants:
            first = teams.setdefault(name_key(entrant.team) or entrant.line, entrant)
            if (first.place, first.out_in) != (entrant.place, entrant.out_in):
                alone = answer(_("Each player competes alone"), "map=team=")
                message = _("Teammates have different results.")
                raise Refused(Question(message, entrant.line, "", entrant.team, (alone,)))
            if first is not entrant:
                first.people += entrant.people
        return list(teams.values())


def _is_level(one: EntrantRecord, other: EntrantRecord) -> bool:
    totals = one.solved, one.penalty, one.points
    return totals == (other.solved, other.penalty, other.points) != (None, None, None)


class SubmissionsReader(ContestReader):
    def __init__(self, spec: Spec, categories: Categories) -> None:
        super().__init__(spec, categories)
        self.format = self._judged_format()
        self.by_key: dict[str | Person, EntrantRecord] = {}
        self.labels: dict[str, str] = {}
        self.idle: list[str] = []

    def _judged_format(self) -> type[Format]:
        spec, scoring = self.spec, self.options.scoring
        scored = spec["score"] and any(self.text(row, "score") for row in self.table.rows())
        format_ = FORMATS[scoring] if scoring else PointsScoring if scored else Icpc
        if format_.scores_runs:
            if not scored:
                raise Refused(_("Points scoring needs a score column."))
        elif not spec["verdict"] or not (spec["minute"] or spec["second"]):
            raise Refused(_("Submissions need the columns minute and verdict, or else score."))
        return format_

    def read_row(self, row: Row) -> None:
        person, team = self.entrant(row)
        blank = not any(self.text(row, field) for field in RUN_FIELDS)
        if blank and not team:
            self.idle.append(person.name)  # it may be a footer, so it must not become a player
            return
        if (entrant := self.by_key.get(key := name_key(team) if team else person)) is None:
            entrant = self.by_key[key] = EntrantRecord([], row[0], team)
        if person not in entrant.people:
            entrant.people.append(person)
        if not blank:
            entrant.runs.append(self._run(row))

    def _run(self, row: Row) -> Run:
        label = self.value(row, "problem", _label, required=True) or ""
        timed = not self.format.scores_runs
        if self.spec["second"] and not self.spec["minute"]:
            minute = (self.value(row, "second", self.count, required=timed) or 0) / 60
        else:
            minute = self.value(row, "minute", self._minute, required=timed) or 0
        score = None if timed else self.value(row, "score", self.amount)
        # A judge's export leaves a run that has not been judged blank.
        unsaid = Verdict.PENDING if score is None else Verdict.ACCEPTED
        verdict = self.value(row, "verdict", _verdict) or unsaid
        return Run(self.labels.setdefault(label.casefold(), label), minute, verdict, score)

    def _minute(self, text: str) -> float:
        if clock := _CLOCK.fullmatch(text):
            return int(clock[1]) * 60 + int(clock[2]) + float(clock[3]) / 60
        if ":" in text or not 0 <= (minute := self.amount(text)) <= LARGEST_COUNT:
            raise BadValue(_("Write the time since the start, in minutes or as h:mm:ss."))
        return minute

    def assemble(self) -> ContestRecord:
        record = ContestRecord(self.format, list(self.by_key.values()))
        if self.idle:
            note = _("Rows with no submission were left out ({count}): {names}.")
            record.notes.append(note.format(count=len(self.idle), names=", ".join(self.idle[:10])))
        return record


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
