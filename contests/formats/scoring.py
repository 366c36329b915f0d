"""One entrant's submissions, scored by ICPC rules or by points."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from operator import attrgetter
from typing import NamedTuple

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
