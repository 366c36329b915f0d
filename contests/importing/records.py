"""Matches as a file gives them, kept small: a million of them are in memory at once."""

from dataclasses import dataclass
from datetime import date, datetime
from typing import NamedTuple

from django.utils import timezone
from django.utils.formats import date_format
from django.utils.translation import gettext as _

PLAYED, FORFEIT, UNRATED, VOID = "played", "forfeit", "unrated", "void"
SIDES_DESCRIBED = 10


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
    when: date | datetime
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

    def describe(self) -> str:
        """As a sentence: "Orla beat Benno 6–2, 1 March 2025"."""
        sides = sorted(self.sides, key=lambda side: side.place)[:SIDES_DESCRIBED]
        names = [" & ".join(person.name for person in side.people) for side in sides]
        scores = ["" if side.score is None else f"{side.score:g}" for side in sides]
        if len(sides) == 2:
            form = _("{0} drew with {1}") if sides[0].place == sides[1].place else _("{0} beat {1}")
            text = form.format(*names) + (" " + "–".join(scores) if all(scores) else "")
        else:
            text = ", ".join(
                f"{side.place}. {name}" + (score and f" ({score})")
                for side, name, score in zip(sides, names, scores, strict=True)
            ) + (", …" if self.sides[SIDES_DESCRIBED:] else "")
        when = date_format(self.when, "j F Y")
        if isinstance(self.when, datetime):
            when = date_format(timezone.localtime(self.when), "j F Y, H:i")
        statuses = {FORFEIT: _("forfeit"), UNRATED: _("unrated"), VOID: _("void")}
        remarks = ", ".join(filter(None, (self.title, statuses.get(self.status))))
        return f"{text}, {when}" + (remarks and f" ({remarks})")


class Start(NamedTuple):
    """A starting rating."""

    rating: float
    deviation: float | None
    matches: int
    established: bool = False
