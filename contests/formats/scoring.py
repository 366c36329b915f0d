"""The formats that are rated as one match, and the scoring of submissions."""

import re
from abc import abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum
from math import inf
from operator import attrgetter
from typing import Any, ClassVar, NamedTuple

from pydantic import Field

from contests.formats.base import Format, gettext_noop
from contests.formats.ranks import SortKey


class Verdict(StrEnum):
    ACCEPTED = "AC"
    WRONG_ANSWER = "WA"
    TIME_LIMIT = "TLE"
    MEMORY_LIMIT = "MLE"
    RUNTIME_ERROR = "RTE"
    REJECTED = "NO"
    COMPILE_ERROR = "CE"
    PENDING = "PD"
    IGNORED = "IG"


FREE_VERDICTS = frozenset({Verdict.COMPILE_ERROR, Verdict.IGNORED})


class Run(NamedTuple):
    problem: str
    minute: float
    verdict: str
    score: float | None = None


class Cell(NamedTuple):
    """What a scoreboard shows for one entrant and one problem."""

    solved: bool = False
    rejected: int = 0
    pending: int = 0
    minute: int | None = None
    score: float | None = None


@dataclass(frozen=True, slots=True)
class Tally:
    cells: dict[str, Cell]
    solved: int | None = None
    penalty: int | None = None
    points: float | None = None

    @property
    def key(self) -> SortKey:
        """Most points; or most solved, then least penalty, then earliest last accept."""
        if self.solved is None:
            return (-(self.points or 0),)
        last_accept = max((cell.minute or 0 for cell in self.cells.values()), default=0)
        return -self.solved, self.penalty or 0, last_accept


EntrantValues = Mapping[str, Any]  # one entrant's values in the columns `ranked_by`


class ScoreboardFormat(Format):
    """One ranking of the whole field, rated as one match. By default its places are given."""

    takes_late_entries = True
    ranked_by: ClassVar[tuple[str, ...]] = ("place",)

    def sort_key(self, entrant: EntrantValues) -> SortKey | None:
        """Lowest is best. None for an entrant who took no part."""
        return (entrant["place"],) if entrant["place"] else None

    def reason_not_to_finish(self, entrants: Iterable[EntrantValues]) -> str:
        return ""

    def warning_before_finish(self, entrants: Iterable[EntrantValues]) -> tuple[str, int]:
        """Text with a place for a count, and that count. There is no warning if it is 0."""
        return "", 0

    def on_withdrawal(
        self, entrant: EntrantValues, field: Iterable[EntrantValues]
    ) -> dict[str, Any]:
        """What to store about an entrant who leaves. What they have done so far stands."""
        return {}


class Undecided(ScoreboardFormat):
    """Stands in for the format of a draft that has none yet."""

    name = label = ""
    takes_byes = True


class FinalStandings(ScoreboardFormat):
    name = "standings"
    label = gettext_noop("Final standings")
    totals = "solved", "penalty", "points"
    shows_problems = True


class Royale(ScoreboardFormat):
    name = results_page = "royale"
    label = gettext_noop("Battle royale")
    most_entrants = 2000
    ranked_by = totals = ("out_in",)

    def sort_key(self, entrant: EntrantValues) -> SortKey:
        """Survivors first, then the last to go out. Those out in the same round tie."""
        return (-inf if entrant["out_in"] is None else -entrant["out_in"],)

    def reason_not_to_finish(self, entrants: Iterable[EntrantValues]) -> str:
        if all(entrant["out_in"] is None for entrant in entrants):
            return gettext_noop("Nobody is out yet, so there is nothing to rate.")
        return ""

    def warning_before_finish(self, entrants: Iterable[EntrantValues]) -> tuple[str, int]:
        alive = sum(entrant["out_in"] is None for entrant in entrants)
        return gettext_noop("%d are still in, and would share the win."), alive if alive > 1 else 0

    def on_withdrawal(
        self, entrant: EntrantValues, field: Iterable[EntrantValues]
    ) -> dict[str, Any]:
        """They go out now or, if nobody is out yet, take no part."""
        if last := max(each["out_in"] or 0 for each in field):
            return {"out_in": entrant["out_in"] or last + 1}
        return {"forfeited_rounds": [1]}


class JudgedFormat(ScoreboardFormat):
    """A scoreboard that is worked out from submissions."""

    is_judged = shows_problems = True
    results_page = "submissions"
    ranked_by = "cells", "solved", "penalty", "points"

    @abstractmethod
    def tally(self, runs: Iterable[Run]) -> Tally: ...

    def sort_key(self, entrant: EntrantValues) -> SortKey | None:
        if entrant[self.totals[0]] is None:
            return None
        cells = {label: Cell(*cell) for label, cell in entrant["cells"].items()}
        return Tally(cells, entrant["solved"], entrant["penalty"], entrant["points"]).key

    def warning_before_finish(self, entrants: Iterable[EntrantValues]) -> tuple[str, int]:
        pending = sum(Cell(*cell).pending for each in entrants for cell in each["cells"].values())
        return gettext_noop(
            "Runs that are still pending, and would count for nothing: %d."
        ), pending


class Icpc(JudgedFormat):
    name = "icpc"
    label = gettext_noop("ICPC scoring")
    totals = "solved", "penalty"

    penalty_minutes: int = Field(
        default=20, ge=0, le=1000, title=gettext_noop("penalty for a rejected run (minutes)")
    )

    def tally(self, runs: Iterable[Run]) -> Tally:
        return icpc_tally(runs, self.penalty_minutes)


class PointsScoring(JudgedFormat):
    name = "points"
    label = gettext_noop("Points scoring")
    totals = ("points",)
    scores_runs = True

    def tally(self, runs: Iterable[Run]) -> Tally:
        return points_tally(runs)


def icpc_tally(runs: Iterable[Run], penalty_minutes: int = 20) -> Tally:
    cells: dict[str, Cell] = {}
    for run in _judged_in_order(runs):
        cell = cells.get(run.problem, Cell())
        if cell.solved:
            continue
        if run.verdict == Verdict.ACCEPTED:
            cell = Cell(solved=True, rejected=cell.rejected, minute=int(run.minute))
        elif run.verdict == Verdict.PENDING:
            cell = cell._replace(pending=cell.pending + 1)
        else:
            cell = cell._replace(rejected=cell.rejected + 1)
        cells[run.problem] = cell
    accepts = [(cell.minute, cell.rejected) for cell in cells.values() if cell.minute is not None]
    penalty = sum(minute + rejected * penalty_minutes for minute, rejected in accepts)
    return Tally(cells, len(accepts), penalty)


def points_tally(runs: Iterable[Run]) -> Tally:
    """The best score on each problem, summed."""
    cells: dict[str, Cell] = {}
    for run in _judged_in_order(runs):
        cell = cells.get(run.problem, Cell())
        score = run.score or 0.0
        if run.verdict == Verdict.PENDING:
            cell = cell._replace(pending=cell.pending + 1)
        elif cell.score is None or score > cell.score:
            solved = run.verdict == Verdict.ACCEPTED and score > 0
            cell = cell._replace(solved=solved, minute=int(run.minute), score=score)
        cells[run.problem] = cell
    # Rounded so that 0.1 + 0.2 ties with 0.3.
    points = round(sum(cell.score or 0.0 for cell in cells.values()), 6)
    return Tally(cells, points=points)


def _judged_in_order(runs: Iterable[Run]) -> list[Run]:
    """Runs at the same moment keep the order they came in."""
    counted = (run for run in runs if run.verdict not in FREE_VERDICTS)
    return sorted(counted, key=attrgetter("minute"))


def problem_order(label: str) -> list[str]:
    """A sort key that puts P2 before P10."""
    parts = re.split(r"(\d+)", label.casefold())
    return [part.zfill(12) if part.isdigit() else part for part in parts]
