"""Headers that come in pairs: Home and Away, Player 1 and Player 2, Winner and Loser."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from contests.importing.headers import Columns, matching

Pair = tuple[Columns, Columns]

_PERSON = "(?:player|p|name|bot|model|fighter|competitor|participant|user)"
_GROUP = "(?:team|t|side|club|pair)"
_NOUN = f"(?:{_PERSON}|{_GROUP})"
_MEMBER = (
    r"(?:(?:player|p|name|member)?(?:\d|a|b|one|two)|partner|teammate"
    r"|offen[cs]e|defen[cs]e|attack(?:er)?|defender|front|back|goalie|keeper|striker)"
)
_SCORE_KINDS = (
    "score|finalscore",
    "goals?|g",
    "points|pts",
    "sets",
    "games",
    "frames|legs|runs|wins",
)


@dataclass(frozen=True)
class Marks:
    """The words that tell one side's columns from the other's."""

    one: str
    two: str
    stand_alone: bool = True

    def __getitem__(self, side: int) -> str:
        return f"(?:{(self.one, self.two)[side]})"


HOME = Marks("home|host|homeneutral", "away|visitor|visitors|visiting|road|guest|visitorneutral")
WHITE = Marks("white", "black")
NUMBERS = Marks("1|one|a", "2|two|b", stand_alone=False)
OPPONENT = Marks("player|team|name|challenger", "opponent|opp|defender|challenged")
WINNER = Marks("winner|winners|winning|winnertie", "loser|losers|losing|losertie")
PAIRS = (HOME, WHITE, NUMBERS, Marks("red", "blue|yellow"), Marks("left", "right"), OPPONENT)

_OTHER_SCORES = {
    HOME: (("fthg", "ftag"), ("hg", "ag"), ("hgoal", "vgoal")),
    WINNER: (("wscore", "lscore"), ("ptsw", "ptsl")),
    OPPONENT: (("score", "oppscore"), ("score", "opponentscore"), ("gf", "ga"), ("for", "against")),
}


def find_sides(marks: Marks, keys: Sequence[str]) -> Pair | None:
    """Members' columns come before players', then their teams', then bare ids."""
    for kind in ("member", "person", "any", "id"):
        one, two = (matching(_side_patterns(marks, side)[kind], keys) for side in (0, 1))
        if kind == "member" and one and two:
            one, two = (
                _with_first_member(found, _side_patterns(marks, side), keys)
                for side, found in enumerate((one, two))
            )
        if one and two and not set(one) & set(two) and (kind == "member" or len(one + two) == 2):
            return one, two
    return None


def mark_of(key: str) -> tuple[Marks, int] | None:
    """Which side of which pair a header names."""
    for marks in (*PAIRS, WINNER):
        for side in (0, 1):
            if any(pattern.fullmatch(key) for pattern in _side_patterns(marks, side).values()):
                return marks, side
    return None


def find_scores(marks: Marks, keys: Sequence[str]) -> list[Pair]:
    """Every pair of columns that could be the scores. A pair called "score" has no rival."""
    found = []
    for kind in _SCORE_KINDS:
        one, two = (matching(_beside(marks, side, kind), keys) for side in (0, 1))
        if one and two:
            found.append((one, two))
            if kind in _SCORE_KINDS[:2]:
                break
    for first, second in _OTHER_SCORES.get(marks, ()):
        if not found and first in keys and second in keys:
            found.append(((keys.index(first),), (keys.index(second),)))
    return found


def find_ids(marks: Marks, keys: Sequence[str]) -> Pair | None:
    one, two = (matching(_beside(marks, side, "id|fideid"), keys) for side in (0, 1))
    return (one, two) if len(one) == len(two) == 1 else None


def is_known(key: str) -> bool:
    kinds = "|".join(_SCORE_KINDS)
    return bool(mark_of(key)) or any(
        _beside(marks, side, kinds).fullmatch(key) for marks in (*PAIRS, WINNER) for side in (0, 1)
    )


@cache
def _side_patterns(marks: Marks, side: int) -> dict[str, re.Pattern[str]]:
    mark = marks[side]
    bare = f"|{mark}" if marks.stand_alone else ""
    person = (
        f"(?:{_PERSON}{mark}|{mark}{_PERSON}{bare})" if marks.stand_alone else f"{_PERSON}{mark}"
    )
    group = f"(?:{_GROUP}{mark}|{mark}{_GROUP}{bare})" if marks.stand_alone else f"{_GROUP}{mark}"
    # "Player 1" alone is a side, not the first member of one.
    member = f"{group}{_MEMBER}|{_PERSON}{mark}(?:a|b|partner)|partner{mark}"
    if marks is OPPONENT:
        member = "(?:partner|teammate)" if side == 0 else f"{mark}(?:{_MEMBER})"
    return {
        "member": re.compile(f"(?:{member})(?:name)?"),
        "person": re.compile(f"{person}(?:name)?s?"),
        "any": re.compile(f"{group}(?:name)?"),
        "id": re.compile(f"(?:{person}|{group})id"),
    }


def _with_first_member(
    members: Columns, patterns: dict[str, re.Pattern[str]], keys: Sequence[str]
) -> Columns:
    """Beside "Winner 2" or "Partner 1", the plain column is the other member."""
    return members if len(members) > 1 else matching(patterns["person"], keys) + members


@cache
def _beside(marks: Marks, side: int, words: str) -> re.Pattern[str]:
    who = f"{_NOUN}?{marks[side]}{_NOUN}?"
    return re.compile(f"{who}(?:{words})|(?:{words}){who}")
