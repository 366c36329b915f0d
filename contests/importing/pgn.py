"""The games in a PGN file, with the one meaning of their dates, rounds, results and forfeits."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from itertools import groupby, islice
from sys import intern

from django.db.models import Q
from django.utils.translation import gettext as _

from contests.formats.cards import TableResult
from contests.importing.dates import DateColumn, When, moment
from contests.importing.files import NO_HEADER, Row, Source, Table
from contests.importing.numbers import plain
from contests.importing.problems import BadValue, Problem, Refused
from contests.models import Match

COLOURS = "White", "Black"
HEADER = ["Date", "Round", *COLOURS, "Result", "Game result", "Forfeit"]
HEADER += ["WhiteFideId", "BlackFideId"]

BYE, WHITE_WINS, BLACK_WINS, DRAW, OPEN = "BYE", "1-0", "0-1", "1/2-1/2", "*"
NOBODY_CAME = "0-0"
BY_FORFEIT = {
    **dict.fromkeys(["+/-", "+--", "+-", "1-0ff", "1f-0f", "1-0f", "1f-0"], WHITE_WINS),
    **dict.fromkeys(["-/+", "--+", "-+", "0-1ff", "0f-1f", "0-1f", "0f-1"], BLACK_WINS),
    **dict.fromkeys(["0-0", "-/-", "---", "0f-0f", "0-0f"], NOBODY_CAME),
}
SPELLINGS = BY_FORFEIT | dict.fromkeys(["1/2", "0.5-0.5", "0,5-0,5", "=-="], DRAW)
# "Time forfeit" is a game that was played and lost on the clock.
NOT_PLAYED = ("unplayed", "forfeit", "default", "defaulted", "walkover")
# Each result as played, and as forfeited.
AT_THE_TABLE = {
    WHITE_WINS: (TableResult.FIRST_WINS, TableResult.FIRST_BY_FORFEIT),
    BLACK_WINS: (TableResult.SECOND_WINS, TableResult.SECOND_BY_FORFEIT),
    DRAW: (TableResult.DRAW, TableResult.DRAW),
    NOBODY_CAME: (TableResult.DOUBLE_FORFEIT, TableResult.DOUBLE_FORFEIT),
    OPEN: (None, None),
}

_TAG = re.compile(r'\[\s*(\w+)\s*"(.*?)(?<!\\)(?:\\\\)*"\s*\]')
_ESCAPE = re.compile(r'\\(["\\])')
_COMMENT = re.compile(r"\{[^}]*(?:\}|(?P<open>$))|;.*")
_ENDING = re.compile(r"(?:^|\s)(1-0|0-1|1/2-1/2|½-½|\*)\s*$")
_MOVE = re.compile(r"[a-h][1-8](?![a-hx-])|O-O")
ROUND = re.compile(r"(?:(?:round|rd|r)\s*)?0*([1-9]\d{0,2})((?:\.\d+)*)")
_BROADCAST_ROUND = re.compile(r"(?:^|/)round[ -]0*([1-9]\d{0,2})(?:$|/)()")
# A file of a million games is held whole, so each keeps only the tags that are read.
_TAGS_READ = {*HEADER, "Event", "Termination", "UTCDate", "UTCTime"}
_TAGS_READ |= {"BroadcastName", "BroadcastURL", "StudyName"}
_TAGS_READ |= {"WhiteElo", "BlackElo", "WhiteTitle", "BlackTitle"}


@dataclass
class Game:
    line: int
    tags: dict[str, str] = field(default_factory=dict)
    ending: str = ""
    moves: int = 0  # counted only until both sides have moved
    when: When | None = None
    date_fault: str = ""

    def tag(self, name: str) -> str:
        """A tag's value, or "" where it is absent or PGN's "?" for unknown."""
        value = self.tags.get(name, "")
        return value if value.strip("?.") else ""

    def player(self, colour: str) -> str:
        return BYE if plain(name := self.tag(colour)) in ("bye", "-", "spielfrei") else name

    def fide_id(self, colour: str) -> str:
        return fide_id if (fide_id := self.tag(f"{colour}FideId")).strip("0-") else ""

    @property
    def event(self) -> str:
        return self.tag("BroadcastName") or self.tag("Event")

    @property
    def is_broadcast(self) -> bool:
        return any(map(self.tag, ("BroadcastName", "BroadcastURL", "StudyName")))

    @cached_property
    def round(self) -> tuple[int, ...]:
        """The round and any board, as in 3.12, or nothing."""
        found = (
            ROUND.fullmatch(plain(self.tag("Round")))
            or _BROADCAST_ROUND.search(plain(self.tag("StudyName")))
            or _BROADCAST_ROUND.search(self.tag("BroadcastURL"))
        )
        return tuple(int(part[:6]) for part in "".join(found.groups()).split(".")) if found else ()

    @property
    def stamp(self) -> datetime | None:
        """When a server made the game. In a broadcast that is when the board was set up."""
        with suppress(ValueError):
            day = self.tag("UTCDate").replace(".", "-")
            return datetime.fromisoformat(f"{day}T{self.tag('UTCTime'):0>8}Z")
        return None

    @property
    def day(self) -> str:
        return next((day for day in map(self.tag, ("Date", "UTCDate")) if _is_whole(day)), "")

    @property
    def result(self) -> str:
        """The Result tag, or the marker after the moves where the tag leaves it open."""
        tagged = _usual(self.tag("Result"))
        return tagged if tagged not in ("", OPEN) else self.ending or OPEN

    @property
    def contradicts_itself(self) -> bool:
        return self.ending not in ("", OPEN, self.result) and self.result != NOBODY_CAME

    @property
    def is_forfeit(self) -> bool:
        """No moves is no sign of one by itself: many files list only results."""
        termination = plain(self.tag("Termination"))
        return (
            _compact(self.tag("Result")) in BY_FORFEIT
            or termination in NOT_PLAYED
            or (termination == "abandoned" and self.moves < len(COLOURS))
        )

    def table_result(self) -> TableResult | None:
        if self.result not in AT_THE_TABLE:
            message = _('"{text}" is not a result. Write 1-0, 0-1 or 1/2-1/2.')
            raise BadValue(message.format(text=self.tag("Result")))
        if self.contradicts_itself:
            message = _("The Result tag says {tag}, and the moves end in {ending}. Correct one.")
            raise BadValue(message.format(tag=self.result, ending=self.ending))
        return AT_THE_TABLE[self.result][self.is_forfeit]


def _is_whole(day: str) -> bool:
    return bool(day) and "?" not in day


def _compact(result: str) -> str:
    return "".join(plain(result).split()).replace(":", "-")


def _usual(result: str) -> str:
    return SPELLINGS.get(text := _compact(result), text)


def is_pgn(source: Source) -> bool:
    if source.is_workbook or source.is_json:
        return False
    return any(_TAG.match(line.lstrip()) for line in islice(source.lines(), 50))


def read_games(source: Source, category: str, date_order: str, *, date_given: bool) -> list[Game]:
    """The games, dated. Those left without a date are for the date that was given."""
    games = list(_parse(source))
    dates = DateColumn([(game.line, game.day) for game in games], "Date", date_order)
    held = _stamps_held(games, category)
    for game in games:
        stamp = game.stamp
        is_start = stamp and (stamp in held or not (game.round or game.is_broadcast))
        if text := stamp.isoformat() if stamp and is_start else game.day:
            try:
                game.when = dates.read(text)
            except BadValue as error:
                game.date_fault = str(error)
        elif not date_given and game.result != OPEN and BYE not in map(game.player, COLOURS):
            message = _("This game has no date. Give one for all such games (--date).")
            raise Refused(Problem(message, game.line))
    _keep_round_order(games, held)
    return games


def _stamps_held(games: list[Game], category: str) -> set[datetime]:
    """Release 0.1.0 dated every game by its stamp. Those stay, so that they are known again."""
    stamps = [
        stamp for game in games if (game.round or game.is_broadcast) and (stamp := game.stamp)
    ]
    if not stamps:
        return set()
    matches = Match.objects.filter(
        Q(category__slug=category) | Q(category__name__iexact=category),
        played_at__range=(min(stamps), max(stamps)),
        time_known=True,
    )
    return set(matches.values_list("played_at", flat=True))


def _keep_round_order(games: list[Game], held: set[datetime]) -> None:
    """Boards are set up in any order, so no broadcast round is dated before an earlier one.

    Elsewhere a Date is believed: a game may have been put off until after the next round.
    """
    events = defaultdict(list)
    for game in games:
        if game.event and game.round and game.when:
            events[game.event].append(game)
    for event in events.values():
        latest: list[When] = []
        event.sort(key=lambda game: game.round)
        for _round, group in groupby(event, key=lambda game: game.round[0]):
            days = list(latest)
            for game in group:
                assert game.when
                believed = _is_whole(game.tag("Date")) and not game.is_broadcast
                if not believed and game.when not in held:
                    game.when = max([game.when, *latest], key=moment)
                days.append(game.when)
            latest = [max(days, key=moment)]


def pgn_table(source: Source, category: str, date_order: str, date: str) -> Table:
    """A row for each game. What cannot be read is passed on as written, to be reported there."""
    games = read_games(source, category, date_order, date_given=bool(date))
    rows = [_row(game, date) for game in games]
    return Table(list(HEADER), NO_HEADER, lambda: ((line, list(cells)) for line, cells in rows))


def _row(game: Game, date: str) -> Row:
    return game.line, [
        game.when.isoformat() if game.when else game.day or date,
        ".".join(map(str, game.round)) or game.tag("Round").strip("-"),
        *map(game.player, COLOURS),
        DRAW if game.result == NOBODY_CAME else game.result,
        game.ending if game.contradicts_itself else "",
        "yes" if game.is_forfeit else "",
        *map(game.fide_id, COLOURS),
    ]


def _parse(source: Source) -> Iterator[Game]:
    game = None
    in_moves = in_comment = False
    for number, line in enumerate(source.lines(), start=1):
        line = line.strip()
        if not line or line.startswith("%"):
            continue
        # A comment left open must not swallow the games that follow it.
        if line.startswith("[Event "):
            in_comment = False
        while not in_comment and (tag := _TAG.match(line)):
            if game is None or in_moves or tag[1] in game.tags:
                if game is not None:
                    yield game
                game, in_moves = Game(number), False
            if tag[1] in _TAGS_READ:
                game.tags[intern(tag[1])] = intern(_ESCAPE.sub(r"\1", tag[2]).strip())
            line = line[tag.end() :].lstrip()
        if in_comment:
            line = "{" + line
        in_comment = any(comment["open"] is not None for comment in _COMMENT.finditer(line))
        if game is not None and (moves := _COMMENT.sub(" ", line).strip()):
            in_moves = in_moves or not moves.startswith("[")
            if in_moves and game.moves < len(COLOURS):
                game.moves += len(_MOVE.findall(moves[:100]))
            if ending := _ENDING.search(moves[-12:]):
                game.ending = _usual(ending[1])
    if game is not None:
        yield game
