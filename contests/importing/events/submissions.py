"""A judge's log: one row for each submission."""

import re
from functools import lru_cache

from django.utils.translation import gettext as _

from contests.formats.scoring import Run, Verdict
from contests.importing.events.columns import LARGEST_COUNT, Columns, Row
from contests.importing.events.records import ContestRecord, EntrantRecord, Person
from contests.importing.problems import BadValue, Refused
from contests.importing.tables import header_key
from contests.models.events import Format
from contests.names import clean_name, name_key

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


def read_submissions(columns: Columns, scoring: str = "") -> ContestRecord:
    by_points = _is_by_points(columns, scoring)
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
        entrant.runs.append(_run(row, labels.setdefault(label.casefold(), label), by_points))
    record = ContestRecord(Format.POINTS if by_points else Format.ICPC, list(entrants.values()))
    if idle:
        note = _("Rows with no submission were left out ({count}): {names}.")
        record.notes.append(note.format(count=len(idle), names=", ".join(idle[:10])))
    return record


def _is_by_points(columns: Columns, scoring: str) -> bool:
    column = columns.index.get("points")
    scored = column is not None and any(cells[column] for _line, cells in columns.table.rows())
    if scoring == Format.POINTS or (scored and not scoring):
        if not scored:
            raise Refused(_("Points scoring needs a score column."))
        return True
    if "verdict" not in columns or not ("minute" in columns or "second" in columns):
        raise Refused(_("Submissions need the columns minute and verdict, or else score."))
    return False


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
