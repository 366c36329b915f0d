"""A contest as a file gives it. Meetings and byes refer to entrants by their index."""

from dataclasses import dataclass, field
from typing import NamedTuple

from contests.formats.base import Format
from contests.formats.cards import Meeting, SitOut
from contests.formats.scoring import Cell, Run
from contests.importing.dates import When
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
    has_first_move: bool = True
    unfinished: str = ""  # why the file is not the final word, if it is not
    notes: list[str] = field(default_factory=list)
