"""A chess tournament from the tags of its games."""

import re
from collections import Counter

from django.utils.translation import gettext as _

from contests.formats.cards import Meeting, Outcome, Result, SitOut
from contests.importing.date_columns import DateColumn
from contests.importing.dates import When
from contests.importing.events.pgn_starts import rounds_by_start
from contests.importing.events.records import ContestRecord, EntrantRecord, Person
from contests.importing.events.rounds import tournament
from contests.importing.numbers import plain
from contests.importing.pgn import Game, read_games
from contests.importing.problems import BadValue, Problem, Refused
from contests.importing.sources import Source
from contests.models.events import Format
from contests.names import name_key

RESULTS = {
    "1-0": Result.FIRST_WINS,
    "0-1": Result.SECOND_WINS,
    "1/2-1/2": Result.DRAW,
    **dict.fromkeys(["+/-", "+--", "+-", "1-0ff", "1f-0f"], Result.FIRST_BY_FORFEIT),
    **dict.fromkeys(["-/+", "--+", "-+", "0-1ff", "0f-1f"], Result.SECOND_BY_FORFEIT),
    **dict.fromkeys(["0-0", "-/-", "---", "0f-0f"], Result.DOUBLE_FORFEIT),
    "*": None,
}
UNPLAYED = {
    Result.FIRST_WINS: Result.FIRST_BY_FORFEIT,
    Result.SECOND_WINS: Result.SECOND_BY_FORFEIT,
}
NOT_PLAYED = ("unplayed", "forfeit", "default", "walkover")
_ROUND = re.compile(r"(?:round\s*)?([1-9]\d{0,2})(?:\.\d+)*")


def read_pgn_rounds(source: Source, date_order: str = "") -> ContestRecord:
    games = list(read_games(source))
    dates = DateColumn([(game.line, game.tag("Date")) for game in games], "Date", date_order)
    field = _Field(games)
    meetings: list[tuple[Meeting, When | None]] = []
    sit_outs: list[SitOut] = []
    problems = []
    numbered = any(game.tag("Round").strip("-") for game in games)
    timed = {} if numbered else rounds_by_start(games)
    for index, game in enumerate(games):
        try:
            round_, result = timed.get(index) or _round(game), _result(game)
            white, black = (field.seat(game, colour, round_) for colour in ("White", "Black"))
            if white is not None and black is not None:
                written = game.tag("Date")
                when = dates.read(written) if written and "?" not in written else None
                meetings.append((Meeting(round_, white, black, result), when))
            elif white is not None:
                sit_outs.append(SitOut(round_, white, _bye(result, Result.FIRST_WINS)))
            elif black is not None:
                sit_outs.append(SitOut(round_, black, _bye(result, Result.SECOND_WINS)))
        except BadValue as error:
            problems.append(Problem(str(error), game.line))
    if problems:
        raise Refused(problems)
    record = tournament(field.entrants, meetings, sit_outs)
    record.name = Counter(game.tag("Event") for game in games).most_common(1)[0][0]
    rounds = len({round_ for round_, _entrant in field.seated})
    if timed:
        note = _("The games have no round numbers. Rounds found from their start times: {count}.")
        record.notes.append(note.format(count=rounds))
    missed = rounds * len(field.entrants) - len(field.seated)
    if missed and record.format == Format.SWISS:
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
            for colour in ("White", "Black"):
                if fide_id := _fide_id(game, colour):
                    self._ids.setdefault(_name_key(game, colour), set()).add(fide_id)

    def seat(self, game: Game, colour: str, round_: int) -> int | None:
        """The entrant's index, or None for the empty side of a bye."""
        name, key = game.tag(colour), _name_key(game, colour)
        if key in ("bye", "-", "spielfrei"):
            return None
        if not name:
            raise BadValue(_('{colour} has no name. For a bye, write "BYE".').format(colour=colour))
        known = self._ids.get(key, set())
        fide_id = _fide_id(game, colour) or (next(iter(known)) if len(known) == 1 else "")
        index = self._indexes.setdefault(fide_id or key, len(self.entrants))
        if index == len(self.entrants):
            self.entrants.append(EntrantRecord([Person(name, fide_id)], game.line))
        if (round_, index) in self.seated:
            message = _(
                "{name} already has a game in round {round}, on line {line}. "
                "For games that are not one tournament in rounds, use import_results."
            )
            raise BadValue(message.format(name=name, round=round_, line=self.seated[round_, index]))
        self.seated[round_, index] = game.line
        return index


def _name_key(game: Game, colour: str) -> str:
    return name_key(game.tag(colour))


def _fide_id(game: Game, colour: str) -> str:
    return "" if (fide_id := game.tag(f"{colour}FideId")) == "0" else fide_id


def _round(game: Game) -> int:
    if found := _ROUND.fullmatch(plain(game.tag("Round"))):
        return int(found[1])
    raise BadValue(_("This game has no round number. Give it one, or use import_results."))


def _result(game: Game) -> Result | None:
    text = "".join(plain(game.result).split())
    if text not in RESULTS:
        raise BadValue(_('"{text}" is not a result. Write 1-0, 0-1 or 1/2-1/2.').format(text=text))
    result = RESULTS[text]
    # "Time forfeit" is a game that was played and lost on the clock.
    if result and plain(game.tag("Termination")) in NOT_PLAYED:
        return UNPLAYED.get(result, result)
    return result


def _bye(result: Result | None, win: Result) -> Outcome:
    if result in (win, UNPLAYED[win], None):
        return Outcome.FULL_BYE
    return Outcome.HALF_BYE if result is Result.DRAW else Outcome.ABSENT
