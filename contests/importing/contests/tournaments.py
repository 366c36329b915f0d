"""A Swiss or a round robin, from a crosstable, a table of games or the tags of a PGN's games."""

import re
from collections import Counter, defaultdict
from contextlib import suppress
from datetime import timedelta
from itertools import pairwise
from typing import NamedTuple

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from contests.formats.base import Format
from contests.formats.cards import OUTCOMES, Meeting, Outcome, SitOut
from contests.formats.round_robin import DoubleRoundRobin, RoundRobin
from contests.formats.swiss import Swiss
from contests.importing.categories import Categories
from contests.importing.contests.records import ContestRecord, EntrantRecord, Person
from contests.importing.contests.tables import ContestReader, round_columns
from contests.importing.dates import When, moment
from contests.importing.files import Row, Table
from contests.importing.layouts.base import Reader
from contests.importing.numbers import plain
from contests.importing.options import asked_once
from contests.importing.pgn import BLACK_WINS, BYE, COLOURS, DRAW, OPEN, ROUND, WHITE_WINS, Game
from contests.importing.problems import BadValue, Problem, Refused
from contests.importing.spec import Spec
from contests.names import name_key
from contests.players.facts import Facts, read_fact
from contests.running.tournaments import READ_AS
from contests.set_scores import Sets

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


def is_crosstable(table: Table) -> bool:
    """Numbered columns may also be problems or races; only a crosstable names opponents."""
    rounds = round_columns(table.header)
    cells = (cells[column] for _line, cells in table.rows() for column in rounds)
    return bool(rounds) and any((e := _entry(cell)) and e.opponent is not None for cell in cells)


class CrosstableReader(ContestReader):
    def __init__(self, spec: Spec, categories: Categories) -> None:
        super().__init__(spec, categories)
        self.rows = list(self.table.rows())
        self.numbers = dict(zip((line for line, _c in self.rows), self._numbers(), strict=True))
        self.seats = {number: seat for seat, number in enumerate(self.numbers.values())}
        self.rounds = round_columns(self.table.header)
        self.entrants: list[EntrantRecord] = []
        self.meetings: list[tuple[Meeting, When | None]] = []
        self.sit_outs: list[SitOut] = []
        self.coloured = False

    def _numbers(self) -> list[int]:
        """The number by which opponents are named: a column's, or else the row's own."""
        keys = self.spec.keys
        for column in (keys.index(header) for header in NUMBER_HEADERS if header in keys):
            cells = [row[1][column].rstrip(".") for row in self.rows]
            numbers = [int(cell) for cell in cells if cell.isdecimal() and len(cell) < 7]
            if len(set(numbers)) == len(cells):
                return numbers
        return list(range(1, len(self.rows) + 1))

    def read_row(self, row: Row) -> None:
        number, named = self.numbers[row[0]], self.spec["player"] or self.spec["team"]
        person = self.entrant(row)[0] if named else Person(str(number))
        self.entrants.append(EntrantRecord([person], row[0]))
        for round_, column in enumerate(self.rounds, start=1):
            own = self.seats[number]
            if (entry := _entry(row[1][column])) is None:
                message = _("This is not a result. Write it like +W9, 9w1 or W9.")
                raise self.bad(row, column, message)
            if entry.opponent is None:
                self.sit_outs.append(SitOut(round_, own, entry.outcome))
                continue
            if (other := self.seats.get(entry.opponent, own)) == own:
                raise self.bad(row, column, _("No other row has this opponent's number."))
            line, cells = self.rows[other]
            if not (reply := _entry(cells[column])) or not _agree(entry, reply, number):
                message = _("This does not fit the opponent's cell on line {line}.")
                raise self.bad(row, column, message.format(line=line))
            if entry.colour == "w" or (not entry.colour and own < other):
                result = RESULTS[entry.outcome, reply.outcome]
                self.meetings.append((Meeting(round_, own, other, result), None))
                self.coloured |= bool(entry.colour)

    def assemble(self) -> ContestRecord:
        record = tournament(self.entrants, self.meetings, self.sit_outs)
        record.has_first_move = self.coloured
        return record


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
    field = _Field()
    ids = defaultdict(set)
    for game in games:
        for colour in filter(game.fide_id, COLOURS):
            ids[name_key(game.player(colour))].add(game.fide_id(colour))

    def seat_of(game: Game, colour: str, round_: int) -> int | None:
        """None for the empty side of a bye. A missing id is taken from the name's other games."""
        if (name := game.player(colour)) == BYE:
            return None
        if not name:
            raise BadValue(_('{colour} has no name. For a bye, write "BYE".').format(colour=colour))
        known = ids[name_key(name)]
        fide_id = game.fide_id(colour) or (next(iter(known)) if len(known) == 1 else "")
        seat = field.seat([Person(name, fide_id)], round_, game.line)
        if not (entrant := field.entrants[seat]).facts:
            entrant.facts = _fide_facts(game, colour)
            entrant.rating = entrant.facts.get("fide_rating")
        return seat

    meetings: list[tuple[Meeting, When | None]] = []
    sit_outs: list[SitOut] = []
    problems = []
    timed = {} if any(game.round for game in games) else rounds_by_start(games)
    for game in games:
        try:
            if not (round_ := game.round[0] if game.round else timed.get(game.line)):
                raise _no_round()
            if game.date_fault:
                raise BadValue(game.date_fault)
            result = game.table_result()
            white, black = (seat_of(game, colour, round_) for colour in COLOURS)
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


def _fide_facts(game: Game, colour: str) -> Facts:
    """None without a FIDE id, since a server's Elo and titles are its own."""
    facts = {}
    for name, tag in (("fide_id", "FideId"), ("fide_rating", "Elo"), ("title", "Title")):
        with suppress(ValidationError):
            facts[name] = read_fact(name, game.tag(colour + tag))
    return facts if facts.get("fide_id") else {}


def read_game_rounds(reading: Reader) -> ContestRecord:
    """From a file of results that has a round for each match."""
    field, problems = _Field(), list(reading.problems)
    message = _("This is a bye or has no result. Fill it in, or remove the row.")
    problems += [Problem(message, line) for line in reading.not_played]
    meetings: list[tuple[Meeting, When | None]] = []
    sets: dict[Meeting, Sets] = {}
    for game in reading.records:
        try:
            if not (found := ROUND.fullmatch(plain(game.round))):
                raise _no_round()
            sides, round_ = game.sides[:: -1 if game.first_side else 1], int(found[1])
            result = READ_AS.get((game.status, *(side.place for side in sides)))  # type: ignore[arg-type]
            if not result or any(side.guests for side in sides):
                message = _("A tournament's game has two sides and no guest, and counts.")
                raise BadValue(message + _as_results())
            first, second = (
                field.seat([Person(p.name, p.external_id) for p in side.people], round_, game.line)
                for side in sides
            )
            meeting = Meeting(round_, first, second, result, (sides[0].score, sides[1].score))
            meetings.append((meeting, game.when))
            sets[meeting] = game.sets_of(sides[0])
        except BadValue as error:
            problems.append(Problem(str(error), game.line))
    if problems:
        raise Refused(asked_once(problems))
    record = tournament(field.entrants, meetings, [])
    record.sets = sets
    record.has_first_move = all(game.first_side is not None for game in reading.records)
    return record


class _Field:
    """The entrants met so far, and the line of each one's game in each round."""

    def __init__(self) -> None:
        self.entrants: list[EntrantRecord] = []
        self.seated: dict[tuple[int, int], int] = {}
        self._indexes: dict[frozenset[str], int] = {}

    def seat(self, people: list[Person], round_: int, line: int) -> int:
        key = frozenset(person.external_id or name_key(person.name) for person in people)
        index = self._indexes.setdefault(key, len(self.entrants))
        if index == len(self.entrants):
            self.entrants.append(EntrantRecord(people, line))
        if earlier := self.seated.get((round_, index)):
            message = _("{name} already has a game in round {round}, on line {line}.")
            message = message.format(name=people[0].name, round=round_, line=earlier)
            raise BadValue(message + _as_results())
        self.seated[round_, index] = line
        return index


def _no_round() -> BadValue:
    return BadValue(_("This game has no round number. Give it one.") + _as_results())


def _as_results() -> str:
    return " " + _(
        "Games that are not one tournament in rounds are imported as results: "
        "with import_results, or under Imports in the admin."
    )
