"""Each entrant's line on a judged scoreboard, worked out again only if it may have changed."""

import json
from collections.abc import Iterable
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

from django.db import connection

from contests.formats.ranks import SortKey
from contests.formats.scoring import Cell, Run, Tally, icpc_tally, points_tally, problem_order
from contests.models.entrants import Submission, touched_entrants
from contests.models.events import Contest, Format, earlier_scorings
from contests.transactions import id_batches


class Line(NamedTuple):
    solved: int | None = None
    penalty: int | None = None
    points: float | None = None
    cells: str = "{}"


def tally(runs: Iterable[Run], format_: str, penalty_minutes: int) -> Tally:
    return icpc_tally(runs, penalty_minutes) if format_ == Format.ICPC else points_tally(runs)


def update_lines(contest: Contest) -> None:
    ids = set(contest.entrants.values_list("pk", flat=True))
    if earlier_scorings()[contest.pk] <= {(contest.format, contest.penalty_minutes)}:
        ids &= touched_entrants()
    for batch in id_batches(ids):
        lines = dict.fromkeys(batch, Line())
        runs = Submission.objects.filter(entrant__in=batch).order_by("entrant_id", "pk")
        for pk, own in groupby(runs.values_list("entrant_id", *Run._fields), itemgetter(0)):
            new = tally((Run(*row[1:]) for row in own), contest.format, contest.penalty_minutes)
            lines[pk] = Line(new.solved, new.penalty, new.points, json.dumps(new.cells))
        update_entrants(Line._fields, [(*line, pk) for pk, line in lines.items()])


def update_problems(contest: Contest) -> None:
    runs = Submission.objects.filter(entrant__contest=contest)
    labels = set(runs.values_list("problem", flat=True).distinct())
    if labels != set(contest.problems):
        contest.problems = sorted(labels, key=problem_order)
        contest.save(update_fields=["problems"])


def stored_keys(contest: Contest) -> dict[int, SortKey]:
    """Those who submitted nothing get no key, and so no rank."""
    total = "solved" if contest.format == Format.ICPC else "points"
    lines = contest.entrants.exclude(**{total: None}).values_list("pk", "cells", *Line._fields[:3])
    return {
        pk: Tally({label: Cell(*cell) for label, cell in cells.items()}, *totals).key
        for pk, cells, *totals in lines.iterator()
    }


def update_entrants(fields: Iterable[str], rows: list[tuple[Any, ...]]) -> None:
    """Each row ends with the id. For 30,000 ranks, `bulk_update` would take half a minute."""
    assignments = ", ".join(f'"{field}" = %s' for field in fields)
    with connection.cursor() as cursor:
        cursor.executemany(f"UPDATE contests_entrant SET {assignments} WHERE id = %s", rows)
