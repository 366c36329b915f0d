"""Matches as a file gives them, kept small: a million of them are in memory at once."""

from dataclasses import dataclass
from datetime import date, datetime
from typing import NamedTuple

from django.utils import timezone
from django.utils.formats import date_format
from django.utils.translation import gettext as _

from contests.models.matches import GUEST_NAME
from contests.set_scores import Sets, shown_sets, stored_sets, turned

PLAYED, FORFEIT, UNRATED, VOID = "played", "forfeit", "unrated", "void"
SIDES_DESCRIBED = 10


@dataclass(eq=False, slots=True)
class Person:
    """One name or id in a file. Every row that mentions it shares this object."""

    name: str
    key: str
    external_id: str
    line: int


class Guest(Person):
    """Each mention of a guest is another one. A finished record has only their number."""

    __slots__ = ()


class Side(NamedTuple):
    people: tuple[Person, ...]
    place: int
    score: float | None = None
    guests: int = 0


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
    sets: str = ""  # as a match stores them

    def sets_of(self, side: Side) -> Sets:
        sets = stored_sets(self.sets)
        return sets if side is self.sides[0] else turned(sets)

    @property
    def people(self) -> list[Person]:
        return [person for side in self.sides for person in side.people]

    def describe(self) -> str:
        """As a sentence: "Orla beat Benno 6–2, 1 March 2025"."""
        sides = sorted(self.sides, key=lambda side: side.place)[:SIDES_DESCRIBED]
        names = [
            " & ".join([person.name for person in side.people] + [str(GUEST_NAME)] * side.guests)
            for side in sides
        ]
        scores = ["" if side.score is None else f"{side.score:g}" for side in sides]
        if len(sides) == 2:
            form = _("{0} drew with {1}") if sides[0].place == sides[1].place else _("{0} beat {1}")
            text = form.format(*names) + (" " + "–".join(scores) if all(scores) else "")
            text += f" ({shown_sets(self.sets_of(sides[0]))})" if self.sets else ""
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
