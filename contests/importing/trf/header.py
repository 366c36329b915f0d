"""What a report's header says of the event: its dates, its system and its officials."""

import re
from collections import defaultdict
from datetime import date, timedelta
from typing import Any, NamedTuple

from django.utils.translation import gettext as _

from contests.formats.base import MAX_ROUNDS
from contests.formats.cards import Points
from contests.formats.reported import LONGEST_FACT
from contests.formats.swiss import BLACK, WHITE
from contests.formats.tiebreaks import TieBreak
from contests.importing.dates import DateColumn, day_in_order, read_date
from contests.importing.problems import BadValue, Problem, Refused
from contests.importing.trf import columns
from contests.names import clean_name
from contests.running.dates import day_of

# Before 2026, the pairing engines JaVaFo (XX) and bbpPairings (BB) had records of their own.
OLD_ROUNDS, OLD_OPTIONS, OLD_SCORING = "XXR", "XXC", "XXS"
OLD_POINTS = {"BBW": "W", "BBD": "D", "BBL": "L"}
TIE_BREAKS, TEAMS = "202", ("013", "310")
TIE_BREAKS_BY_CODE = {code: each for each, code in columns.TIE_BREAK_CODES.items()}

_ROUND_DATE = re.compile(r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](?:\d\d){1,2}")
_WORTH = re.compile(r"\b(WW|WD|WL|[WDL])[= ]*(\d{1,3}(?:\.\d+)?)")
# Entry lists close, and postponed games are played, some days outside the published dates.
SLACK = timedelta(days=60)


class Line(NamedTuple):
    number: int
    text: str


class Header:
    def __init__(self) -> None:
        self.records: dict[str, list[Line]] = defaultdict(list)
        self.notes: list[str] = []

    def add(self, number: int, line: str) -> None:
        if line[4:].strip():
            self.records[line[:3].upper()].append(Line(number, line))

    def text(self, *codes: str, joined_by: str = " ") -> str:
        lines = (line for code in codes for line in self.records[code])
        return joined_by.join(clean_name(line.text[3:]) for line in lines)

    def count(self, *codes: str) -> int:
        found = re.match(r"\d{1,6}", self.text(*codes))
        return int(found[0]) if found else 0

    def problem(self, code: str, message: str) -> Refused:
        line = self.records[code][0]
        return Refused(Problem(message, line.number, value=line.text[4:].strip()))

    @property
    def kind(self) -> str:
        return self.text(columns.KIND, columns.SYSTEM).casefold()

    @property
    def rounds(self) -> int:
        return min(self.count(columns.ROUNDS, OLD_ROUNDS), MAX_ROUNDS)

    @property
    def points(self) -> Points | None:
        """None unless the file states them."""
        text = self.text(columns.SCORING, OLD_SCORING)
        text += "".join(f" {key}={self.text(code)}" for code, key in OLD_POINTS.items())
        worth = {key[-1]: float(value) for key, value in _WORTH.findall(text)}
        return Points(worth.get("W", 1), worth.get("D", 0.5), worth.get("L", 0)) if worth else None

    def settings(self) -> dict[str, Any]:
        """Only those that the file gives."""
        found: dict[str, Any] = {
            name: self.text(code, joined_by="; ")[:LONGEST_FACT]
            for name, code in columns.FACT_RECORDS.items()
        }
        # Not its accelerated form, which Arena could not go on pairing.
        found["dutch"] = bool(re.search(r"dutch(?!\w*baku)", self.kind))
        colour = self.text(columns.FIRST_COLOUR).casefold() or self.text(OLD_OPTIONS).casefold()
        if named := re.search(r"\b[wb](?=\b|hite|lack)", colour):
            found["first_colour"] = WHITE if named[0] == "w" else BLACK
        found["tie_breaks"] = [each.value for each in self._tie_breaks()]
        return {name: value for name, value in found.items() if value}

    def _tie_breaks(self) -> list[TieBreak]:
        text = (self.text(columns.RANKED_BY) or self.text(TIE_BREAKS)).upper().replace("-C", "/C")
        codes = [code for code in re.split(r"[\s,]+", text) if code not in ("", "PTS")]
        if unknown := [code for code in codes if code not in TIE_BREAKS_BY_CODE]:
            note = _("Arena lacks these tie-breaks, so players on equal points may swap: {codes}.")
            self.notes.append(note.format(codes=", ".join(unknown)[:100]))
        return [TIE_BREAKS_BY_CODE[code] for code in dict.fromkeys(codes) if code not in unknown]

    def first_and_last_day(self, order: str) -> tuple[date | None, date | None]:
        texts = {code: self.text(code) for code in (columns.START, columns.END)}
        texts = {code: text for code, text in texts.items() if re.search("[1-9]", text)}
        cells = [(self.records[code][0].number, text) for code, text in texts.items()]
        order, days = DateColumn(cells, "", order).order, {}
        for code, text in texts.items():
            try:
                days[code] = day_of(read_date(text, order))
            except BadValue as error:
                raise self.problem(code, str(error)) from None
        return days.get(columns.START), days.get(columns.END)

    def round_dates(self, first: date | None, last: date | None) -> dict[int, date]:
        """The standard puts the year first. Another order is taken only if it alone fits."""
        if not self.records[columns.ROUND_DATES]:
            return {}
        found = list(_ROUND_DATE.finditer(self.records[columns.ROUND_DATES][0].text))[:MAX_ROUNDS]
        in_place = bool(found) and found[0].start() >= columns.ROUNDS_START
        written = {
            (each.start() - columns.ROUNDS_START) // columns.ROUND_WIDTH + 1
            if in_place
            else n: each
            for n, each in enumerate(found, start=1)
            if re.search("[1-9]", each[0])
        }
        for order in ("ymd", "dmy", "mdy") if first else ("ymd",):
            days = {n: _day(each[0], order, first) for n, each in written.items()}
            fitting = {n: day for n, day in days.items() if day and _is_within(day, first, last)}
            if len(fitting) == len(written):
                return fitting
        message = _("These are not dates within the event. Write each like 25/03/14, year first.")
        raise self.problem(columns.ROUND_DATES, message)


def _day(text: str, order: str, near: date | None) -> date | None:
    """A year of two digits is in the century of the event."""
    parts, at = re.split("[-/.]", text), order.index("y")
    if near and len(parts[at]) == 2:
        parts[at] = str(near.year + (int(parts[at]) - near.year + 50) % 100 - 50)
    return day_in_order(tuple(parts), order)


def _is_within(day: date, first: date | None, last: date | None) -> bool:
    return first is None or (first - day <= SLACK and (last is None or day - last <= SLACK))
