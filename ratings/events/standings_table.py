"""Standings prepared for `contests/standings.html`."""

from collections.abc import Sequence
from typing import NamedTuple

from django.utils.translation import gettext_lazy as _

from contests.formats.tiebreaks import TieBreak
from contests.models.events import JUDGED, TIE_BREAK_NAMES, Contest, Format
from ratings.events.notation import Mark, figure, problem_mark
from ratings.events.standings import Row

TOTAL_NAMES = {
    "points": _("Points"),
    "solved": _("Solved"),
    "penalty": _("Penalty"),
    "out_in": _("Out in round"),
}
SHORT_NAMES = {
    TieBreak.BUCHHOLZ_CUT1: _("BH-1"),
    TieBreak.BUCHHOLZ: _("BH"),
    TieBreak.SONNEBORN_BERGER: _("SB"),
    TieBreak.HEAD_TO_HEAD: _("H2H"),
    TieBreak.WINS: _("W"),
}


class Line(NamedTuple):
    row: Row
    totals: list[str]
    tie_breaks: list[str]
    marks: list[Mark]


class StandingsTable(NamedTuple):
    totals: list[object]
    tie_breaks: list[tuple[object, object]]  # each short and in full
    order: list[object]
    problems: list[str]
    rated: bool
    lines: list[Line]


def standings_table(contest: Contest, totals: Sequence[str], rows: Sequence[Row]) -> StandingsTable:
    by_points = contest.is_tournament and contest.format != Format.KNOCKOUT
    order = contest.tie_break_order if by_points else []
    # Rating change has the last column, whether or not it breaks ties.
    shown = [tie_break for tie_break in order if tie_break in SHORT_NAMES]
    problems = contest.problems if contest.format in (*JUDGED, Format.STANDINGS) else []
    return StandingsTable(
        totals=[TOTAL_NAMES[name] for name in totals],
        tie_breaks=[(SHORT_NAMES[each], TIE_BREAK_NAMES[each]) for each in shown],
        order=[TIE_BREAK_NAMES[each] for each in order],
        problems=problems,
        rated=any(movement for row in rows for _player, movement in row.movements),
        lines=[
            Line(
                row,
                [figure(getattr(row, name)) for name in totals],
                [figure(row.tie_breaks[each]) for each in shown],
                [problem_mark(row.cells.get(label)) for label in problems],
            )
            for row in rows
        ],
    )
