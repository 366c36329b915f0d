"""A CLICS scoreboard.json, as DOMjudge, PC² and Kattis write it, with its teams.json."""

import re
from collections import Counter
from typing import Any

from django.utils.translation import gettext as _

from contests.formats.scoring import Cell
from contests.importing.dates import When, read_date
from contests.importing.events.json_values import (
    child,
    count,
    number,
    objects,
    rank,
    text,
    unexpected,
)
from contests.importing.events.records import ContestRecord, EntrantRecord, Person
from contests.importing.problems import BadValue, Refused
from contests.models.events import Format

_RELATIVE_TIME = re.compile(r"(\d{1,6}):([0-5]\d):[0-5]\d(?:\.\d+)?")


def read_clics(scoreboard: dict[str, Any], teams: Any = None) -> ContestRecord:
    rows = objects(scoreboard, "rows")
    # The 2016 form has "team", and names problems by their labels alone.
    ids = [text(row, "team_id") or text(row, "team") for row in rows]
    if "" in ids:
        raise unexpected("team_id", None)
    names = {team_id: team_id for team_id in ids} if teams is None else _team_names(teams, ids)
    labels: dict[str, str] = {}
    # Some systems list only the problems a team tried, so the fullest row gives the order.
    for row in sorted(rows, key=lambda row: -len(objects(row, "problems"))):
        for problem in objects(row, "problems"):
            problem_id = _problem_id(problem)
            labels.setdefault(problem_id, text(problem, "label") or problem_id)
    state = child(scoreboard, "state")
    record = ContestRecord(
        Format.STANDINGS,
        [_entrant(row, names[team_id], labels) for row, team_id in zip(rows, ids, strict=True)],
        when=_start(state) or _start(scoreboard, "time"),
        problems=list(labels.values()),
    )
    hidden = any(cell.pending for entrant in record.entrants for cell in entrant.cells.values())
    if hidden and state.get("frozen") and not state.get("thawed"):
        record.unfinished = _("The scoreboard is frozen, with runs still hidden.")
    elif "ended" in state and not state["ended"]:
        record.unfinished = _("The scoreboard was saved before the contest ended.")
    if teams is None:
        record.notes.append(_("Teams are named by their ids. For names, give --teams teams.json."))
    return record


def _problem_id(problem: dict[str, Any]) -> str:
    if found := text(problem, "problem_id") or text(problem, "label"):
        return found
    raise unexpected("problem_id", None)


def _team_names(teams: Any, ids: list[str]) -> dict[str, str]:
    known = {text(team, "id"): team for team in objects({"teams": teams}, "teams")}
    if missing := [team_id for team_id in ids if team_id not in known]:
        message = _("The teams file has no team with the id {ids}. Is it from this contest?")
        raise Refused(message.format(ids=", ".join(missing[:10])))
    names = {each: text(known[each], "display_name") or text(known[each], "name") for each in ids}
    # A display name is often the university's, and nothing keeps two teams from sharing a name.
    for team_id in _shared(names):
        names[team_id] = text(known[team_id], "name")
    for team_id in _shared(names):
        names[team_id] += f" ({team_id})"
    return names


def _shared(names: dict[str, str]) -> list[str]:
    uses = Counter(name.casefold() for name in names.values())
    return [team_id for team_id, name in names.items() if uses[name.casefold()] > 1]


def _start(parent: dict[str, Any], key: str = "started") -> When | None:
    try:
        return read_date(value) if (value := text(parent, key)) else None
    except BadValue as error:
        raise unexpected(key, parent[key]) from error


def _entrant(row: dict[str, Any], name: str, labels: dict[str, str]) -> EntrantRecord:
    entrant = EntrantRecord([Person(name)])
    for problem in objects(row, "problems"):
        judged, pending = count(problem, "num_judged"), count(problem, "num_pending")
        solved, score = problem.get("solved") is True, number(problem, "score")
        if judged or pending or solved or score:
            minute = _minutes(problem, "time") if solved or score else None
            # The count of judged runs includes the accepted one.
            cell = Cell(solved, max(0, judged - solved), pending, minute, score)
            entrant.cells[labels[_problem_id(problem)]] = cell
    total = child(row, "score")
    entrant.points = number(total, "score")
    if entrant.points is None:
        entrant.solved, entrant.penalty = count(total, "num_solved"), _minutes(total, "total_time")
    if entrant.cells or entrant.solved or entrant.points:
        entrant.place = rank(row)
    return entrant


def _minutes(parent: dict[str, Any], key: str) -> int | None:
    """Whole minutes up to the 2023 specification; h:mm:ss after it."""
    value = parent.get(key)
    if isinstance(value, str) and (time := _RELATIVE_TIME.fullmatch(value)):
        return int(time[1]) * 60 + int(time[2])
    return None if value is None else count(parent, key)
