"""The tags and the ending of each game in a PGN file. Moves are skipped."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice

from contests.importing.files import Source

_TAG = re.compile(r'\[\s*(\w+)\s*"(.*?)(?<!\\)(?:\\\\)*"\s*\]')
_ESCAPE = re.compile(r'\\(["\\])')
_COMMENT = re.compile(r"\{[^}]*(?:\}|(?P<open>$))|;.*")
_ENDING = re.compile(r"(?:^|\s)(1-0|0-1|1/2-1/2|½-½|\*)\s*$")


@dataclass(slots=True)
class Game:
    line: int
    tags: dict[str, str] = field(default_factory=dict)
    ending: str = ""

    def tag(self, name: str) -> str:
        """A tag's value, or "" where it is absent or PGN's "?" for unknown."""
        value = self.tags.get(name, "")
        return value if value.strip("?.") else ""

    @property
    def result(self) -> str:
        """The Result tag, or the marker after the moves where the tag leaves it open."""
        tagged = self.tag("Result")
        return tagged if tagged not in ("", "*") else self.ending or "*"


def is_pgn(source: Source) -> bool:
    if source.is_workbook:
        return False
    return any(_TAG.match(line.lstrip()) for line in islice(source.lines(), 50))


def read_games(source: Source) -> Iterator[Game]:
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
            game.tags[tag[1]] = _ESCAPE.sub(r"\1", tag[2]).strip()
            line = line[tag.end() :].lstrip()
        if in_comment:
            line = "{" + line
        in_comment = any(comment["open"] is not None for comment in _COMMENT.finditer(line))
        if game is not None and (moves := _COMMENT.sub(" ", line).strip()):
            in_moves = in_moves or not moves.startswith("[")
            if ending := _ENDING.search(moves[-12:]):
                game.ending = ending[1]
    if game is not None:
        yield game
