"""A report as a Swiss or a round robin. Every game is on two lines, which must agree."""

import re
from collections import Counter
from dataclasses import dataclass
from datetime import date
from itertools import pairwise
from typing import Any, NamedTuple

from django.core.exceptions import ValidationError
from django.utils import timezone
from django.utils.translation import gettext as _

from contests.formats.base import MAX_ROUNDS, Format
from contests.formats.cards import Meeting, Outcome, Points, SitOut, Turn
from contests.formats.round_robin import DoubleRoundRobin, RoundRobin
from contests.formats.swiss import Swiss
from contests.importing import words
from contests.importing.contests.records import ContestRecord, EntrantRecord, Person
from contests.importing.contests.tournaments import RESULTS, tournament
from contests.importing.files import Source
from contests.importing.people import People, check_not_garbled
from contests.importing.problems import PROBLEMS_SHOWN, BadValue, Problem, Refused
from contests.importing.trf import columns
from contests.importing.trf.header import TEAMS, Header
from contests.players.facts import Facts, read_fact
from contests.results import LATEST_AHEAD

MOST_LINES = 50_000

AT_A_TABLE = (
    {code: outcome for outcome, code in columns.RESULT_CODES.items() if code not in "FH"}
    | {code: outcome for outcome, code in columns.UNRATED_CODES.items()}
    | {"½": Outcome.DRAW}
    | dict.fromkeys("Z*?", Outcome.PENDING)  # Lichess writes Z for a game in progress
)
# Older programs write a bye as a result against nobody.
ALONE = (
    dict.fromkeys("FU+1W", Outcome.FULL_BYE)
    | dict.fromkeys("H=½D", Outcome.HALF_BYE)
    | dict.fromkeys("Z-0L ", Outcome.ABSENT)
)
USUAL_POINTS = Points(), Points(3, 1, 0), Points(2, 1, 0), Points(3, 2, 1)

_GAPS = [
    column
    for before, after in pairwise([slice(0, 3), *columns.COLUMNS.values()])
    for column in range(before.stop, after.start)
]
_NUMBERS = {"number": r"0*[1-9]\d*", "fide_rating": r"\d*", "fide_id": r"\d*"}
_NUMBERS |= {"points": r"(\d+([.,]\d*)?|[.,]\d+)?", "rank": r"\d*\.?"}
_ROUND = re.compile(r"  (?P<opponent> *\d* *) (?P<colour>[-WB ]) (?P<code>.)", re.ASCII)
_DAY_FIRST = re.compile(r"(\d\d)\.(\d\d)\.(\d{4})")


class Cell(NamedTuple):
    opponent: int  # 0 for nobody
    colour: str
    code: str

    @property
    def outcome(self) -> Outcome:
        return (AT_A_TABLE if self.opponent else ALONE)[self.code]

    @property
    def is_pairing_bye(self) -> bool:
        return self.outcome is Outcome.FULL_BYE and self.code != "F"


NO_GAME = Cell(0, "", " ")


@dataclass
class Row:
    line: int
    fields: dict[str, str]
    cells: list[Cell]

    @property
    def number(self) -> int:
        return int(self.fields["number"])

    @property
    def stands_for_the_bye(self) -> bool:
        """Some programs give the bye a line, as if it were a player."""
        is_named = self.fields["name"].casefold() in {*words.BYE, "spielfrei"}
        return is_named and not any(cell.opponent for cell in self.cells)

    def cell(self, round_: int) -> Cell:
        return self.cells[round_ - 1] if round_ <= len(self.cells) else NO_GAME


class Scoring(NamedTuple):
    points: Points
    pairing_bye: Outcome  # what it is worth

    def outcome(self, cell: Cell) -> Outcome:
        return self.pairing_bye if cell.is_pairing_bye else cell.outcome

    def total(self, cells: list[Cell]) -> float:
        return self.points.total([Turn(self.outcome(cell)) for cell in cells])


def read_trf(source: Source, date_order: str) -> ContestRecord:
    header, rows = _read_lines(source)
    _check_games(rows)
    if (stated := header.count(columns.PLAYERS)) > len(rows):
        message = _("The file should list {stated} players, and has {found}. Is it cut short?")
        raise header.problem(columns.PLAYERS, message.format(stated=stated, found=len(rows)))
    rows = {number: row for number, row in rows.items() if not row.stands_for_the_bye}
    games = [(n, cell) for row in rows.values() for n, cell in enumerate(row.cells, 1)]
    games = [(n, cell) for n, cell in games if cell.opponent]
    if not games:
        raise Refused(_("The file has no games yet. Import it once round 1 is paired."))
    paired = max(n for n, _cell in games)
    played = max((n for n, cell in games if cell.outcome is not Outcome.PENDING), default=0)
    scoring = _scoring(header, list(rows.values()), played, paired)

    record = _record(source, rows, scoring, paired)
    record.name, record.format = header.text(columns.EVENT), _format(header, record)
    record.has_first_move = any(cell.colour for _n, cell in games)
    start, end = header.first_and_last_day(date_order)
    days = header.round_dates(start, end)
    rounds = max(paired, header.rounds or max(days, default=0), _fewest_rounds(record))
    if paired < rounds and not record.unfinished:
        message = _("The file has {paired} of {rounds} rounds.")
        record.unfinished = message.format(paired=paired, rounds=rounds)
    if start and not days:
        days = _assumed_days(record, start, end, rounds)
    _date_games(header, record, start, days)
    win, draw, loss = scoring.points.win, scoring.points.draw, scoring.points.loss
    record.settings = {"win_points": win, "draw_points": draw, "loss_points": loss}
    record.settings |= {"rounds": rounds} | header.settings()
    record.notes += header.notes
    if header.text(*TEAMS):
        record.notes.append(_("The teams are left out. Each board is imported as a game."))
    return record


def _read_lines(source: Source) -> tuple[Header, dict[int, Row]]:
    """The rows are in order of start number."""
    if source.line_count > MOST_LINES:
        raise Refused(_("A TRF has at most {limit:,} lines.").format(limit=MOST_LINES))
    header, problems = Header(), []
    rows: dict[int, Row] = {}
    for number, text in enumerate(source.lines(), start=1):
        line = text.replace("\xa0", " ").rstrip("\x1a\r\n\t ")
        if not line.lstrip().startswith(columns.PLAYER):
            header.add(number, line)
            continue
        try:
            row = _row(number, line)
            if (first := rows.setdefault(row.number, row)) is not row:
                message = _("Line {line} has the same start number.")
                raise BadValue(message.format(line=first.line))
        except BadValue as error:
            problems.append(Problem(str(error), number))
            if len(problems) == PROBLEMS_SHOWN:
                break
    if problems:
        raise Refused(problems)
    return header, dict(sorted(rows.items()))


def _row(number: int, line: str) -> Row:
    try:
        return _row_in_columns(number, line)
    except BadValue:
        # Some programs pad a name to its width in bytes, which leaves it short of letters.
        place = columns.COLUMNS["name"]
        end = len(line.encode()[: place.stop].decode(errors="ignore"))
        if end == place.stop or line.isascii():
            raise
        return _row_in_columns(number, line[:end].ljust(place.stop) + line[end:])


def _row_in_columns(number: int, line: str) -> Row:
    padded = line.ljust(columns.ROUNDS_START)
    fields = {name: padded[place].strip() for name, place in columns.COLUMNS.items()}
    faults = [column for column in _GAPS if padded[column] != " "]
    faults += [
        columns.COLUMNS[name].start
        for name, pattern in _NUMBERS.items()
        if not re.fullmatch(pattern, fields[name], re.ASCII)
    ]
    if faults:
        message = _("This player’s line does not fit a TRF’s fixed columns, from column {column}.")
        raise BadValue(message.format(column=min(faults) + 1))
    starts = range(columns.ROUNDS_START, len(line), columns.ROUND_WIDTH)
    if len(starts) > MAX_ROUNDS:
        raise BadValue(_("A contest has at most {limit} rounds.").format(limit=MAX_ROUNDS))
    texts = (line[at : at + columns.ROUND_WIDTH].ljust(columns.ROUND_WIDTH) for at in starts)
    return Row(number, fields, [_cell(text, n) for n, text in enumerate(texts, start=1)])


def _cell(text: str, round_: int) -> Cell:
    if found := _ROUND.fullmatch(text.upper()):
        cell = Cell(int(found["opponent"].strip() or 0), found["colour"].strip("- "), found["code"])
        if cell.code in (AT_A_TABLE if cell.opponent else ALONE):
            return cell
    message = _('Round {round} is not an opponent, a colour and a result, such as "12 w 1".')
    raise BadValue(message.format(round=round_))


def _check_games(rows: dict[int, Row]) -> None:
    problems = []
    for row in rows.values():
        for round_, cell in enumerate(row.cells, start=1):
            if not cell.opponent:
                continue
            other = rows.get(cell.opponent, row)
            reply = other.cell(round_)
            if other is row:
                message = _("Round {round}: no other line has the start number {number}.")
            elif reply.opponent != row.number:
                message = _("Round {round}: line {line} does not list this game.")
            elif other.line < row.line:
                continue
            elif {cell.colour, reply.colour} not in ({"W", "B"}, {""}):
                message = _("Round {round}: the colour does not fit that on line {line}.")
            elif (cell.outcome, reply.outcome) not in RESULTS:
                message = _("Round {round}: the result does not fit that on line {line}.")
                if {cell.outcome, reply.outcome} <= {Outcome.DRAW, Outcome.LOSS}:
                    message += " " + _(
                        "Arena cannot hold a game scored 0-0 or ½-0. If it was, write “0000 - Z” "
                        "for no points and “0000 - H” for a half, in place of the game."
                    )
            else:
                continue
            text = message.format(round=round_, number=cell.opponent, line=other.line)
            problems.append(Problem(text, row.line))
    if problems:
        raise Refused(problems)


def _scoring(header: Header, rows: list[Row], played: int, paired: int) -> Scoring:
    """The scoring by which every line adds up. Few files state it, or what a bye is worth."""

    def is_wrong(row: Row, scoring: Scoring) -> bool:
        if not (written := row.fields["points"].replace(",", ".")):
            return False
        # Programs differ on counting byes in rounds that are still to be played.
        lengths = {played, paired, len(row.cells)}
        return float(written) not in (scoring.total(row.cells[:n]) for n in lengths)

    wrong: dict[Scoring, list[Row]] = {}
    for points in [header.points] if header.points else USUAL_POINTS:
        for bye in (Outcome.FULL_BYE, Outcome.HALF_BYE, Outcome.ABSENT):
            scoring = Scoring(points, bye)
            wrong[scoring] = [row for row in rows if is_wrong(row, scoring)]
            if not wrong[scoring]:
                return scoring
    nearest = min(wrong, key=lambda each: len(wrong[each]))
    message = _(
        "The results on this line add up to {total:g} points. Correct them or the total. "
        "Arena keeps no penalty points, so leave blank a total that includes some."
    )
    raise Refused(
        Problem(
            message.format(total=nearest.total(row.cells)), row.line, value=row.fields["points"]
        )
        for row in wrong[nearest]
    )


def _record(source: Source, rows: dict[int, Row], scoring: Scoring, paired: int) -> ContestRecord:
    seats = {number: seat for seat, number in enumerate(rows)}
    scores = dict.fromkeys(rows, 0.0)
    meetings, sit_outs, unrated = [], [], set()
    pairing_byes: dict[int, int] = {}
    for round_ in range(1, max(len(row.cells) for row in rows.values()) + 1):
        boards = []
        for number, row in rows.items():
            cell, seat = row.cell(round_), seats[number]
            if cell.colour == "W" if cell.colour and cell.opponent else number < cell.opponent:
                boards.append((number, cell.opponent))
            elif cell.opponent:
                continue
            elif (outcome := scoring.outcome(cell)) is Outcome.ABSENT:
                if round_ > paired and cell.code != " ":  # excused from a round to come
                    sit_outs.append(SitOut(round_, seat, outcome))
            elif cell.is_pairing_bye and outcome is Outcome.FULL_BYE and round_ not in pairing_byes:
                pairing_byes[round_] = seat
            else:
                sit_outs.append(SitOut(round_, seat, outcome))
        # A report has no board numbers, so these follow FIDE's order for a Swiss.
        boards.sort(key=lambda b: (-max(scores[n] for n in b), -sum(scores[n] for n in b), min(b)))
        for white, black in boards:
            cell, reply = rows[white].cell(round_), rows[black].cell(round_)
            result = RESULTS[cell.outcome, reply.outcome]
            meetings.append(meeting := Meeting(round_, seats[white], seats[black], result))
            if {cell.code, reply.code} & set(columns.UNRATED_CODES.values()):
                unrated.add(meeting)
        for number, row in rows.items():
            scores[number] += scoring.total([row.cell(round_)])
    entrants, notes = _entrants(source, list(rows.values()))
    record = tournament(entrants, [(meeting, None) for meeting in meetings], sit_outs)
    record.pairing_byes, record.unrated, record.notes = pairing_byes, unrated, notes
    return record


def _entrants(source: Source, rows: list[Row]) -> tuple[list[EntrantRecord], list[str]]:
    people, entrants, unread = People(), [], []
    for row in rows:
        try:
            person = people.get(row.fields["name"], "", row.line)
        except BadValue as error:
            raise Refused(Problem(str(error), row.line)) from None
        check_not_garbled(source, [person])
        facts, whole = _facts(row.fields)
        unread += [] if whole else [row.line]
        rating = int(row.fields["fide_rating"] or 0)
        entrants.append(EntrantRecord([Person(person.name)], row.line, facts=facts, rating=rating))
    note = _("A title, federation, birth date or sex could not be read. Lines: {lines}.")
    return entrants, [note.format(lines=", ".join(map(str, unread[:20])))] if unread else []


def _facts(fields: dict[str, str]) -> tuple[Facts, bool]:
    """And whether all could be read. Without a FIDE id, the rating is somebody else's."""
    born = _DAY_FIRST.sub(r"\3/\2/\1", fields["birth_date"]).rstrip("/. ")
    texts = fields | {"birth_date": born if born.strip("0/.- ") else ""}
    facts: dict[str, Any] = {"fide_id": read_fact("fide_id", fields["fide_id"])}
    names = ["title", "federation", "birth_date", "sex"] + ["fide_rating"] * bool(facts["fide_id"])
    for name in names:
        try:
            facts[name] = read_fact(name, texts[name].strip("-"))
        except ValidationError:
            continue
    return facts, facts.keys() >= set(names)


def _format(header: Header, record: ContestRecord) -> type[Format]:
    """As the file says, if its games bear that out. Otherwise as they suggest."""
    kind = header.kind
    if "swiss" in kind or "dutch" in kind or "team" in kind or record.pairing_byes:
        return Swiss
    times_met = Counter(frozenset((each.first, each.second)) for each, _when in record.meetings)
    most = max(times_met.values())
    if ("robin" in kind or "berger" in kind) and most <= 2 and not record.sit_outs:
        return DoubleRoundRobin if most == 2 or "double" in kind else RoundRobin
    return record.format


def _fewest_rounds(record: ContestRecord) -> int:
    rules = record.format()
    return rules.plan(len(record.entrants)).rounds if isinstance(rules, RoundRobin) else 0


def _assumed_days(
    record: ContestRecord, start: date, end: date | None, rounds: int
) -> dict[int, date]:
    if record.unfinished or not end or not start < end <= timezone.localdate():
        return {}
    note = _(
        "The rounds have no dates. The last is dated at the event’s end, and the rest at its "
        "start. Change them on the organiser’s screen."
    )
    record.notes.append(note)
    return {1: start, rounds: end}


def _date_games(
    header: Header, record: ContestRecord, start: date | None, days: dict[int, date]
) -> None:
    latest = timezone.localdate(timezone.now() + LATEST_AHEAD)
    for meeting, _when in record.meetings:
        if meeting.result and days.get(meeting.round, latest) > latest:
            message = _("Round {round} has results, but its date is in the future.")
            raise header.problem(columns.ROUND_DATES, message.format(round=meeting.round))
    record.meetings = [(meeting, days.get(meeting.round)) for meeting, _when in record.meetings]
    record.when, record.round_dates = min(filter(None, [start, *days.values()]), default=None), days
