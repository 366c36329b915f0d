"""Contests that are rated as one match: their ranks, and the match that follows from them."""

import json
from collections.abc import Iterable
from dataclasses import replace
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

from django.db import connection

from contests.formats.ranks import SortKey, shared_ranks
from contests.formats.royale import royale_key
from contests.formats.scoring import Run, icpc_tally, points_tally, problem_order
from contests.models import Participant, Player
from contests.models.entrants import Submission
from contests.models.events import JUDGED, Contest, Format, State
from contests.results import Result, SideResult, correct_match, record_match, result_of

Lines = set[tuple[frozenset[int], int]]  # each side's players, and its place


class Line(NamedTuple):
    solved: int | None = None
    penalty: int | None = None
    points: float | None = None
    cells: str = "{}"


def rescore(contest: Contest) -> None:
    """Rank the entrants again, and make the contest's match say the same. Call it in a write."""
    keys = _tally(contest) if contest.format in JUDGED else _given_keys(contest)
    entrants = list(contest.entrants.values_list("pk", "rank", "withdrawn", "disqualified"))
    out = {pk for pk, _rank, withdrawn, disqualified in entrants if withdrawn or disqualified}
    ranks = shared_ranks({pk: key for pk, key in keys.items() if pk not in out})
    _update("rank", [(ranks.get(pk), pk) for pk, rank, *_ in entrants if ranks.get(pk) != rank])
    _rate(contest)


def scoreboard_lines(contest: Contest) -> Lines:
    ranked = contest.members.exclude(entrant__rank=None).order_by("entrant_id")
    return _lines(ranked.values_list("entrant_id", "entrant__rank", "player_id"))


def match_lines(match_id: int) -> Lines:
    participants = Participant.objects.filter(match_id=match_id).order_by("side")
    return _lines(participants.values_list("side", "place", "player_id"))


def _lines(rows: Iterable[tuple[int, Any, int]]) -> Lines:
    return {
        (frozenset(player for *_, player in side), place)
        for (_side, place), side in groupby(rows, itemgetter(0, 1))
    }


def _given_keys(contest: Contest) -> dict[int, SortKey]:
    if contest.format == Format.ROYALE:
        return {pk: royale_key(out) for pk, out in contest.entrants.values_list("pk", "out_in")}
    return {pk: (place,) for pk, place in contest.entrants.values_list("pk", "place") if place}


def _tally(contest: Contest) -> dict[int, SortKey]:
    """Store each entrant's line. Those who submitted nothing get no key, and so no rank."""
    stored = {
        pk: Line(solved, penalty, points, json.dumps(cells, sort_keys=True))
        for pk, solved, penalty, points, cells in contest.entrants.values_list(
            "pk", *Line._fields
        ).iterator()
    }
    submissions = Submission.objects.filter(entrant__contest=contest).order_by("entrant_id", "pk")
    lines, keys = dict.fromkeys(stored, Line()), {}
    labels: set[str] = set()
    rows = submissions.values_list("entrant_id", *Run._fields).iterator()
    for pk, own in groupby(rows, itemgetter(0)):
        runs = [Run(*row[1:]) for row in own]
        if contest.format == Format.ICPC:
            tally = icpc_tally(runs, contest.penalty_minutes)
        else:
            tally = points_tally(runs)
        cells = json.dumps(tally.cells, sort_keys=True)
        lines[pk], keys[pk] = Line(tally.solved, tally.penalty, tally.points, cells), tally.key
        labels.update(run.problem for run in runs)
    changed = [(*line, pk) for pk, line in lines.items() if line != stored[pk]]
    _update(" ".join(Line._fields), changed)
    if labels != set(contest.problems):
        contest.problems = sorted(labels, key=problem_order)
        contest.save(update_fields=["problems"])
    return keys


def _update(fields: str, rows: list[tuple[Any, ...]]) -> None:
    """One rejudge can move 30,000 ranks, which would take `bulk_update` half a minute."""
    assignments = ", ".join(f'"{field}" = %s' for field in fields.split())
    with connection.cursor() as cursor:
        cursor.executemany(f"UPDATE contests_entrant SET {assignments} WHERE id = %s", rows)


def _rate(contest: Contest) -> None:
    match = contest.match
    lines = scoreboard_lines(contest) if contest.state == State.FINISHED else set()
    if len(lines) < 2:
        if match:
            contest.match = None
            contest.save(update_fields=["match"])
            match.delete()
        return
    details: dict[str, Any] = {
        "category": contest.category,
        "played": contest.began,
        "title": contest.name,
    }
    if match and lines == match_lines(match.pk):
        if any(getattr(match, name) != value for name, value in details.items()):
            correct_match(match, replace(result_of(match), **details))
        return
    sides = [
        SideResult([Player(pk=pk) for pk in sorted(players)], place)
        for players, place in sorted(lines, key=lambda line: (line[1], min(line[0])))
    ]
    if match:
        # A rejudge does not bring back a match that an admin has voided.
        correct_match(match, Result(sides=sides, status=match.status, **details))
    else:
        contest.match = record_match(Result(sides=sides, **details))
        contest.save(update_fields=["match"])
