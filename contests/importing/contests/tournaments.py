"""A Swiss or a round robin, from a crosstable or from the tags of a PGN's games."""

import re
from collections import Counter
from datetime import timedelta
from itertools import pairwise
from typing import NamedTuple

from django.utils.translation import gettext as _

from contests.formats.base import Format
from contests.formats.cards import OUTCOMES, Meeting, Outcome, SitOut
from contests.formats.round_robin import DoubleRoundRobin, RoundRobin
from contests.formats.swiss import Swiss
from contests.importing.contests.records import ContestRecord, EntrantRecord, Person
from contests.importing.contests.tables import Columns, Row, round_columns
from contests.importing.dates import When, moment
from contests.importing.files import header_key
from contests.importing.numbers import plain
from contests.importing.pgn import BLACK_WINS, BYE, COLOURS, DRAW, OPEN, WHITE_WINS, Game
from contests.importing.problems import BadValue, Problem, Refused
from contests.names import name_key

NUMBER_HEADERS = ("", "no", "nr", "sno", "startno", "number", "seed", "rk", "rank")
SIGNS = {"+": Outcome.WIN, "=": Outcome.DRAW, "-": Outcome.LOSS}
FORFEITS = {"+": Outcome.FORFEIT_WIN, "-": Outcome.FORFEIT_LOSS}
SCORES = {"1": Outcome.WIN, "1/2": Outcome.DRAW, "=": Outcome.DRAW, "0": Outcome.LOSS} | FORFEITS
LETTERS = {
    "w": Outcome.WIN,
    "d": Outcome.DRAW,
    "l": Outcome.LOSS,
    "x": Outcome.FORFEIT_WIN,
    "f": Outcome.FORFEIT_LOSS,
}
NOTATIONS = [
    (re.compile(r"(?P<result>[+=-])(?P<colour>[wb])(?P<opponent>\d{1,6})"), SIGNS),
    (re.compile(r"(?P<result>[+-])f(?P<opponent>\d{1,6})"), FORFEITS),
    (re.compile(r"(?P<opponent>\d{1,6})(?P<colour>[wb])(?P<result>1/2|[10=+-])"), SCORES),
    (re.compile(r"(?P<result>[wdlxf])(?P<opponent>[1-9]\d{0,5})"), LETTERS),
]
BYES = {
    **dict.fromkeys(["+bye", "bye", "-1", "b", "b0"], Outcome.FULL_BYE),
    **dict.fromkeys(["=bye", "-1/2", "h", "h0"], Outcome.HALF_BYE),
    **dict.fromkeys(["", "-", "--", "-bye", "0", "-0", "u", "u0"], Outcome.ABSENT),
}
RESULTS = {outcomes: result for result, outcomes in OUTCOMES.items()}

# A server starts a whole round within a few seconds.
LONGEST_PAUSE = timedelta(seconds=10)


def tournament(
    entrants: list[EntrantRecord],
    meetings: list[tuple[Meeting, When | None]],
    sit_outs: list[SitOut],
) -> ContestRecord:
    times_met = Counter(frozenset((meeting.first, meeting.second)) for meeting, _when in meetings)
    format_: type[Format] = Swiss
    if len(times_met) == len(entrants) * (len(entrants) - 1) // 2 and not sit_outs:
        cycles = set(times_met.values())
        if cycles == {1}:
            format_ = RoundRobin
        elif cycles == {2}:
            format_ = DoubleRoundRobin
    record = ContestRecord(
        format_,
        entrants,
        when=min((when for _meeting, when in meetings if when), key=moment, default=None),
        meetings=sorted(meetings, key=lambda each: each[0].round),
        sit_outs=sit_outs,
    )
    if waiting := sum(meeting.result is None for meeting, _when in meetings):
        record.unfinished = _("Games without a result: {count}.").format(count=waiting)
    return record


class Entry(NamedTuple):
    outcome: Outcome
    opponent: int | None = None
    colour: str = ""


def is_crosstable(columns: Columns) -> bool:
    """Numbered columns may also be problems or races; only a crosstable names opponents."""
    rounds = round_columns(columns.table.header)
    cells = (cells[column] for _line, cells in columns.table.rows() for column in rounds)
    return bool(rounds) and any((e := _entry(cell)) and e.opponent is not None for cell in cells)


def read_crosstable(columns: Columns) -> ContestRecord:
    rows = list(columns)
    numbers = _numbers(columns, rows)
    index = {number: position for position, number in enumerate(numbers)}
    named = "player" in columns or "team" in columns
    entrants = [
        EntrantRecord([row.person() if named else Person(str(number))], row.line)
        for number, row in zip(numbers, rows, strict=True)
    ]
    meetings, sit_outs, coloured = [], [], False
    for round_, column in enumerate(round_columns(columns.table.header), start=1):
        entries = [_entry(row.cells[column]) for row in rows]
        for own, (row, entry) in enumerate(zip(rows, entries, strict=True)):
            if entry is None:
                row.fault(column, _("This is not a result. Write it like +W9, 9w1 or W9."))
            elif entry.opponent is None:
                sit_outs.append(SitOut(round_, own, entry.outcome))
            elif (other := index.get(entry.opponent, own)) == own:
                row.fault(column, _("No other row has this opponent's number."))
            elif not (reply := entries[other]) or not _agree(entry, reply, numbers[own]):
                message = _("This does not fit the opponent's cell on line {line}.")
                row.fault(column, message.format(line=rows[other].line))
            elif entry.colour == "w" or (not entry.colour and not reply.colour and own < other):
                result = RESULTS[entry.outcome, reply.outcome]
                meetings.append(Meeting(round_, own, other, result))
                coloured |= bool(entry.colour)
    record = tournament(entrants, [(meeting, None) for meeting in meetings], sit_outs)
    record.has_first_move = coloured
    return record


def _numbers(columns: Columns, rows: list[Row]) -> list[int]:
    """The number by which opponents are named: a column's, or else the row's own."""
    keys = [header_key(cell) for cell in columns.table.header]
    for column in (keys.index(header) for header in NUMBER_HEADERS if header in keys):
        cells = [row.cells[column].rstrip(".") for row in rows]
        if all(cell.isdecimal() and len(cell) < 7 for cell in cells):
            numbers = list(map(int, cells))
            if len(set(numbers)) == len(rows):
                return numbers
    return list(range(1, len(rows) + 1))


def _entry(cell: str) -> Entry | None:
    text = "".join(plain(cell).split()).removeprefix("'")
    if text in BYES:
        return Entry(BYES[text])
    for pattern, outcomes in NOTATIONS:
        if found := pattern.fullmatch(text):
            colour = found.groupdict().get("colour", "")
            return Entry(outcomes[found["result"]], int(found["opponent"]), colour)
    return None


def _agree(entry: Entry, reply: Entry, own_number: int) -> bool:
    return (
        reply.opponent == own_number
        and (entry.outcome, reply.outcome) in RESULTS
        and {entry.colour, reply.colour} in ({"w", "b"}, {""})
    )


def rounds_by_start(games: list[Game]) -> dict[int, int]:
    """The round of the game on each line, or nothing unless they clearly fall into rounds.

    Every break must be forced, by someone who plays on both sides of it. So LONGEST_PAUSE can
    have a file refused, and never chooses between two readings.
    """
    timed = sorted((game.stamp, game.line, game) for game in games if game.stamp)
    if len(timed) < len(games) or len({game.event for game in games}) > 1:
        return {}
    rounds = [[timed[0][2]]]
    for (earlier, *_rest), (start, _line, game) in pairwise(timed):
        if start - earlier > LONGEST_PAUSE:
            rounds.append([])
        rounds[-1].append(game)

    def clash(together: list[Game]) -> bool:
        names = [name for game in together for name in map(game.player, COLOURS) if name != BYE]
        return len(set(names)) < len(names)

    if any(map(clash, rounds)) or not all(clash(one + other) for one, other in pairwise(rounds)):
        return {}
    return {game.line: number for number, each in enumerate(rounds, start=1) for game in each}


def read_pgn_rounds(games: list[Game], date: When | None) -> ContestRecord:
    field = _Field(games)
    meetings: list[tuple[Meeting, When | None]] = []
    sit_outs: list[SitOut] = []
    problems = []
    timed = {} if any(game.round for game in games) else rounds_by_start(games)
    for game in games:
        try:
            if not (round_ := game.round[0] if game.round else timed.get(game.line)):
                raise BadValue(_("This game has no round number. Give it one.") + _as_results())
            if game.date_fault:
                raise BadValue(game.date_fault)
            result = game.table_result()
            white, black = (field.seat(game, colour, round_) for colour in COLOURS)
            # An unplayed draw is half a point each, with no game to rate.
            if white is None or black is None or (game.is_forfeit and game.result == DRAW):
                for seat, win in ((white, WHITE_WINS), (black, BLACK_WINS)):
                    worth = {win: Outcome.FULL_BYE, OPEN: Outcome.FULL_BYE, DRAW: Outcome.HALF_BYE}
                    if seat is not None:
                        sit_outs.append(
                            SitOut(round_, seat, worth.get(game.result, Outcome.ABSENT))
                        )
            else:
                when = game.when or (date if result else None)
                meetings.append((Meeting(round_, white, black, result), when))
        except BadValue as error:
            problems.append(Problem(str(error), game.line))
    if problems:
        raise Refused(problems)
    record = tournament(field.entrants, meetings, sit_outs)
    record.when = min((game.when for game in games if game.when), key=moment, default=None)
    record.name = Counter(game.event for game in games).most_common(1)[0][0]
    rounds = len({round_ for round_, _entrant in field.seated})
    if timed:
        note = _("The games have no round numbers. Rounds found from their start times: {count}.")
        record.notes.append(note.format(count=rounds))
    missed = rounds * len(field.entrants) - len(field.seated)
    if missed and record.format.takes_byes:
        note = _(
            "Rounds in which a player has no game: {count}. They score nothing. If some were "
            "byes, add those under Entrants on the organiser's screen."
        )
        record.notes.append(note.format(count=missed))
    return record


class _Field:
    """The players met so far. A game that leaves out an id takes it from the name's others."""

    def __init__(self, games: list[Game]) -> None:
        self.entrants: list[EntrantRecord] = []
        self.seated: dict[tuple[int, int], int] = {}
        self._indexes: dict[str, int] = {}
        self._ids: dict[str, set[str]] = {}
        for game in games:
            for colour in COLOURS:
                if fide_id := game.fide_id(colour):
                    self._ids.setdefault(name_key(game.player(colour)), set()).add(fide_id)

    def seat(self, game: Game, colour: str, round_: int) -> int | None:
        """The entrant's index, or None for the empty side of a bye."""
        name = game.player(colour)
        if name == BYE:
            return None
        if not name:
            raise BadValue(_('{colour} has no name. For a bye, write "BYE".').format(colour=colour))
        known = self._ids.get(key := name_key(name), set())
        fide_id = game.fide_id(colour) or (next(iter(known)) if len(known) == 1 else "")
        index = self._indexes.setdefault(fide_id or key, len(self.entrants))
        if index == len(self.entrants):
            self.entrants.append(EntrantRecord([Person(name, fide_id)], game.line))
        if (round_, index) in self.seated:
            message = _("{name} already has a game in round {round}, on line {line}.")
            line = self.seated[round_, index]
            raise BadValue(message.format(name=name, round=round_, line=line) + _as_results())
        self.seated[round_, index] = game.line
        return index


def _as_results() -> str:
    return " " + _(
        "Games that are not one tournament in rounds are imported as results: "
        "with import_results, or under Imports in the admin."
    )
