"""Matches as a file gives them, kept small: a million of them are in memory at once."""

from dataclasses import dataclass
from typing import NamedTuple

from contests.importing.dates import When

PLAYED, FORFEIT, UNRATED, VOID = "played", "forfeit", "unrated", "void"


@dataclass(eq=False, slots=True)
class Person:
    """One name or id in a file. Every row that mentions it shares this object."""

    name: str
    key: str
    external_id: str
    line: int


class Side(NamedTuple):
    people: tuple[Person, ...]
    place: int
    score: float | None = None


class Record(NamedTuple):
    line: int
    when: When
    category: str
    sides: tuple[Side, ...]
    status: str = PLAYED
    first_side: int | None = None
    neutral: bool = False
    title: str = ""
    round: str = ""

    @property
    def people(self) -> list[Person]:
        return [person for side in self.sides for person in side.people]


class Start(NamedTuple):
    """A starting rating."""

    rating: float
    deviation: float | None
    matches: int
