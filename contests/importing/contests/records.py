"""A contest as a file gives it. Meetings and byes refer to entrants by their index."""

from dataclasses import dataclass, field
from datetime import date
from typing import Any, NamedTuple

from contests.formats.base import Format
from contests.formats.cards import Meeting, SitOut
from contests.formats.scoring import Cell, Run
from contests.importing.dates import When
from contests.players.facts import Facts
from contests.set_scores import Sets


class Person(NamedTuple):
    name: str
    external_id: str = ""


@dataclass(slots=True)
class EntrantRecord:
    people: list[Person]
    line: int | None = None
    team: str = ""
    place: int | None = None
    out_in: int | None = None
    solved: int | None = None
    penalty: int | None = None
    points: float | None = None
    cells: dict[str, Cell] = field(default_factory=dict)
    runs: list[Run] = field(default_factory=list)
    facts: Facts = field(default_factory=dict)  # of a chess player, with any FIDE id
    rating: int | None = None  # theirs at the time, outside Arena; 0 for unrated


@dataclass(slots=True)
class ContestRecord:
    format: type[Format]
    entrants: list[EntrantRecord]
    name: str = ""
    when: When | None = None
    problems: list[str] = field(default_factory=list)
    meetings: list[tuple[Meeting, When | None]] = field(default_factory=list)
    sets: dict[Meeting, Sets] = field(default_factory=dict)
    sit_outs: list[SitOut] = field(default_factory=list)
    pairing_byes: dict[int, int] = field(default_factory=dict)  # by round, who was left over
    unrated: set[Meeting] = field(default_factory=set)
    round_dates: dict[int, date] = field(default_factory=dict)
    settings: dict[str, Any] = field(default_factory=dict)  # those of the format that it gives
    has_first_move: bool = True
    is_chess: bool = False
    unfinished: str = ""  # why the file is not the final word, if it is not
    notes: list[str] = field(default_factory=list)
