"""The reply of the Codeforces API's contest.standings."""

from datetime import UTC, datetime
from typing import Any

from django.utils.translation import gettext as _

from contests.formats.scoring import Cell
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
from contests.importing.problems import Refused
from contests.models.events import Format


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
        Format.STANDINGS,
        [_entrant(row, labels, icpc) for row in official],
        name=text(contest, "name"),
        when=_start(contest),
        problems=labels,
    )
    if others := len(rows) - len(official):
        record.notes.append(_("Unofficial rows left out: {count}.").format(count=others))
    if (phase := text(contest, "phase")) not in ("", "FINISHED"):
        record.unfinished = _("Codeforces gives its phase as {phase}.").format(phase=phase)
    return record


def _start(contest: dict[str, Any]) -> datetime | None:
    if (seconds := contest.get("startTimeSeconds")) is None:
        return None
    try:
        return datetime.fromtimestamp(seconds, UTC)
    except (TypeError, ValueError, OverflowError, OSError) as error:
        raise unexpected("startTimeSeconds", seconds) from error


def _entrant(row: dict[str, Any], labels: list[str], icpc: bool) -> EntrantRecord:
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
