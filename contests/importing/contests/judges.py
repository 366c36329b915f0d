"""The JSON that judges export: a CLICS scoreboard, and Codeforces standings."""

import json
import re
from collections import Counter
from datetime import UTC, datetime
from typing import Any

from django.utils.translation import gettext as _

from contests.formats.scoring import Cell, FinalStandings
from contests.importing.contests.records import ContestRecord, EntrantRecord, Person
from contests.importing.dates import When, moment, read_date
from contests.importing.files import Source
from contests.importing.limits import MEGABYTE
from contests.importing.problems import BadValue, Problem, Refused, printable
from contests.names import clean_name

LARGEST = 10**9
LARGEST_FILE = 100 * MEGABYTE  # it is parsed whole

_RELATIVE_TIME = re.compile(r"(\d{1,6}):([0-5]\d):[0-5]\d(?:\.\d+)?")
# A feed has an object on each line, and each wraps its "data".
_EVENT = re.compile(rb'[^{]*\{(?=[^{]*"type"\s*:)[^{]*"data"\s*:')


def read_json(source: Source) -> Any:
    if _EVENT.match(source.start):
        raise Refused(
            _(
                "This is a CLICS event feed, which is not read. Export the same contest's "
                "scoreboard.json and teams.json, and import those."
            )
        )
    if source.path.stat().st_size > LARGEST_FILE:
        message = _("A JSON scoreboard may hold at most {limit} MB.")
        raise Refused(message.format(limit=LARGEST_FILE // MEGABYTE))
    try:
        return json.loads("".join(source.lines()))
    except json.JSONDecodeError as error:
        message = _("The JSON is broken or cut short: {reason}.").format(reason=error.msg)
        raise Refused(Problem(message, error.lineno)) from error
    except (RecursionError, ValueError) as error:
        raise Refused(_("This JSON is not a scoreboard.")) from error


def objects(parent: dict[str, Any], key: str) -> list[dict[str, Any]]:
    value = parent.get(key) or []
    if not isinstance(value, list) or not all(isinstance(each, dict) for each in value):
        raise unexpected(key, value)
    return value


def child(parent: dict[str, Any], key: str) -> dict[str, Any]:
    value = parent.get(key) or {}
    if not isinstance(value, dict):
        raise unexpected(key, value)
    return value


def text(parent: dict[str, Any], key: str) -> str:
    value = parent.get(key)
    if not isinstance(value, str | int | None):
        raise unexpected(key, value)
    return "" if value is None else clean_name(str(value))


def number(parent: dict[str, Any], key: str) -> float | None:
    value = parent.get(key)
    if value is not None and not (isinstance(value, int | float) and abs(value) <= LARGEST):
        raise unexpected(key, value)
    return value


def count(parent: dict[str, Any], key: str) -> int:
    value = number(parent, key) or 0
    if value < 0:
        raise unexpected(key, value)
    return int(value)


def rank(row: dict[str, Any]) -> int:
    if not (found := count(row, "rank")):
        raise unexpected("rank", row.get("rank"))
    return found


def unexpected(key: str, value: object) -> Refused:
    message = _('The field "{key}" cannot be {value}. Export the file again.')
    return Refused(message.format(key=key, value=printable(json.dumps(value, ensure_ascii=False))))


def read_clics(scoreboard: dict[str, Any], teams: Any, ended: str) -> ContestRecord:
    """Without `teams`, ids are names. `ended` answers for a file that leaves its end blank."""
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
    per_minute = 60 if _counts_seconds(rows, state) else 1
    record = ContestRecord(
        FinalStandings,
        [
            _clics_entrant(row, names[team_id], labels, per_minute)
            for row, team_id in zip(rows, ids, strict=True)
        ],
        when=_clics_time(state, "started") or _clics_time(scoreboard, "time"),
        problems=list(labels.values()),
    )
    hidden = any(cell.pending for entrant in record.entrants for cell in entrant.cells.values())
    if hidden and state.get("frozen") and not state.get("thawed"):
        record.unfinished = _("The scoreboard is frozen, with runs still hidden.")
    elif state.get("ended") == "" and not ended:
        message = _("The scoreboard's end is blank. Is it final? Give --ended yes or --ended no.")
        raise Refused(message)
    elif not state.get("ended", True) and ended != "yes":
        record.unfinished = _("The scoreboard was saved before the contest ended.")
    if per_minute > 1:
        record.notes.append(
            _("Times were read as seconds: as minutes, they pass the contest's end.")
        )
    return record


def _counts_seconds(rows: list[dict[str, Any]], state: dict[str, Any]) -> bool:
    """With score_in_seconds, DOMjudge writes seconds where CLICS has minutes, and no sign of it."""
    start, end = _clics_time(state, "started"), _clics_time(state, "ended")
    times = (problem.get("time") for row in rows for problem in objects(row, "problems"))
    latest = max((time for time in times if isinstance(time, int)), default=0)
    length = (moment(end) - moment(start)).total_seconds() if start and end else 0
    return length / 60 < latest <= length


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
    if twins := _shared(names):
        message = _("Teams {ids} share a name. Give each a name of its own in the teams file.")
        raise Refused(message.format(ids=", ".join(twins[:10])))
    return names


def _shared(names: dict[str, str]) -> list[str]:
    uses = Counter(name.casefold() for name in names.values())
    return [team_id for team_id, name in names.items() if uses[name.casefold()] > 1]


def _clics_time(parent: dict[str, Any], key: str) -> When | None:
    try:
        return read_date(value) if (value := text(parent, key)) else None
    except BadValue as error:
        raise unexpected(key, parent[key]) from error


def _clics_entrant(
    row: dict[str, Any], name: str, labels: dict[str, str], per_minute: int
) -> EntrantRecord:
    entrant = EntrantRecord([Person(name)])
    for problem in objects(row, "problems"):
        judged, pending = count(problem, "num_judged"), count(problem, "num_pending")
        solved, score = problem.get("solved") is True, number(problem, "score")
        if judged or pending or solved or score:
            minute = _minutes(problem, "time", per_minute) if solved or score else None
            # The count of judged runs includes the accepted one.
            cell = Cell(solved, max(0, judged - solved), pending, minute, score)
            entrant.cells[labels[_problem_id(problem)]] = cell
    total = child(row, "score")
    # DOMjudge has its own name for what CLICS calls the score.
    entrant.points = number(total, "total_score" if "total_score" in total else "score")
    if entrant.points is None:
        entrant.solved = count(total, "num_solved")
        entrant.penalty = _minutes(total, "total_time", per_minute)
    if entrant.cells or entrant.solved or entrant.points:
        entrant.place = rank(row)
    return entrant


def _minutes(parent: dict[str, Any], key: str, per_minute: int) -> int | None:
    """Whole minutes up to the 2023 specification; h:mm:ss after it."""
    value = parent.get(key)
    if isinstance(value, str) and (time := _RELATIVE_TIME.fullmatch(value)):
        return int(time[1]) * 60 + int(time[2])
    return None if value is None else count(parent, key) // per_minute


def is_codeforces(reply: dict[str, Any]) -> bool:
    return "status" in reply or "contest" in reply


def read_codeforces(reply: dict[str, Any]) -> ContestRecord:
    if reply.get("status", "OK") != "OK":
        message = _("Codeforces answered with an error: {comment}")
        raise Refused(message.format(comment=text(reply, "comment")))
    result = reply.get("result", reply)
    if not isinstance(result, dict) or "rows" not in result:
        raise Refused(_("This is not the reply of contest.standings: it has no rows."))
    contest = child(result, "contest")
    labels = [text(problem, "index") for problem in objects(result, "problems")]
    rows = objects(result, "rows")
    official = [row for row in rows if text(child(row, "party"), "participantType") == "CONTESTANT"]
    icpc = text(contest, "type") == "ICPC"
    record = ContestRecord(
        FinalStandings,
        [_codeforces_entrant(row, labels, icpc) for row in official],
        name=text(contest, "name"),
        when=_codeforces_start(contest),
        problems=labels,
    )
    if others := len(rows) - len(official):
        record.notes.append(_("Unofficial rows left out: {count}.").format(count=others))
    if (phase := text(contest, "phase")) not in ("", "FINISHED"):
        record.unfinished = _("Codeforces gives its phase as {phase}.").format(phase=phase)
    elif contest.get("frozen"):
        record.unfinished = _("The scoreboard is frozen, with runs still hidden.")
    return record


def _codeforces_start(contest: dict[str, Any]) -> datetime | None:
    if (seconds := contest.get("startTimeSeconds")) is None:
        return None
    try:
        return datetime.fromtimestamp(seconds, UTC)
    except (TypeError, ValueError, OverflowError, OSError) as error:
        raise unexpected("startTimeSeconds", seconds) from error


def _codeforces_entrant(row: dict[str, Any], labels: list[str], icpc: bool) -> EntrantRecord:
    party = child(row, "party")
    team = text(party, "teamName")
    people = [Person(text(member, "handle")) for member in objects(party, "members")]
    # A ghost took part elsewhere, and has a name but no members.
    entrant = EntrantRecord(people, team=team) if people else EntrantRecord([Person(team)])
    for label, attempt in zip(labels, objects(row, "problemResults"), strict=False):
        scored, rejected = number(attempt, "points") or 0, count(attempt, "rejectedAttemptCount")
        if scored > 0:
            timed = "bestSubmissionTimeSeconds" in attempt
            minute = count(attempt, "bestSubmissionTimeSeconds") // 60 if timed else None
            entrant.cells[label] = Cell(True, rejected, 0, minute, None if icpc else scored)
        elif rejected or "bestSubmissionTimeSeconds" in attempt:
            entrant.cells[label] = Cell(rejected=rejected, score=None if icpc or rejected else 0)
    points = number(row, "points") or 0
    if icpc:
        entrant.solved = count(row, "points")
        entrant.penalty = int(number(row, "penalty") or 0)  # hacks can take it below zero
    else:
        entrant.points = points
    hacks = count(row, "successfulHackCount") + count(row, "unsuccessfulHackCount")
    if entrant.cells or points or hacks:
        entrant.place = rank(row)
    return entrant
