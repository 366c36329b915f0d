"""A table of final standings: one row for each entrant, or for each member of a team."""

from collections import defaultdict

from django.utils.translation import gettext as _

from contests.formats.ranks import SortKey, shared_ranks
from contests.importing.events.columns import Columns, Row
from contests.importing.events.records import ContestRecord, EntrantRecord
from contests.importing.numbers import read_place
from contests.importing.tables import header_key
from contests.importing.words import DID_NOT_FINISH, DID_NOT_START, word
from contests.models.events import Format
from contests.names import name_key
from contests.results import MAX_PLACE

RANKING_FIELDS = ("place", "out_in", "solved", "points")
SUMMARY_ROWS = {"total", "totals", "grandtotal", "sum", "average", "mean"}
SURVIVED = {"", "winner", "won", "survived", "alive"}
LAST = MAX_PLACE  # only the order matters, so this is one shared last place


def read_standings(columns: Columns, *, lower_is_better: bool = False) -> ContestRecord:
    basis = next(field for field in RANKING_FIELDS if field in columns)
    # Beside "Solved", judges call the penalty "Time".
    if basis == "solved" and "minute" in columns:
        columns.index.setdefault("penalty", columns.index["minute"])
    entrants: list[EntrantRecord] = []
    for row in columns:
        entrants.append(_entrant(row, basis, entrants[-1] if entrants else None))
    record = ContestRecord(Format.ROYALE if basis == "out_in" else Format.STANDINGS, entrants)
    keys = {
        index: _key(entrant, basis, lower_is_better)
        for index, entrant in enumerate(entrants)
        if basis in ("solved", "points") and getattr(entrant, basis) is not None
    }
    for index, rank in shared_ranks(keys).items():
        entrants[index].place = rank
    _form_teams(record)
    places = [entrant.place for entrant in record.entrants if entrant.place not in (None, LAST)]
    if keys and len(set(places)) < len(places):
        record.notes.append(_("Equal totals share a rank. To break ties, add a place column."))
    return record


def _entrant(row: Row, basis: str, above: EntrantRecord | None) -> EntrantRecord:
    columns = row.columns
    entrant = EntrantRecord([row.person()], row.line, row["team"] if "player" in columns else "")
    if basis != "place" and header_key(row["player"]) in SUMMARY_ROWS:
        message = _("This looks like a summary row. Remove it, or add a place column.")
        row.fault(columns.index["player"], message)
    if basis == "out_in":
        if header_key(row["out_in"]) not in SURVIVED:
            entrant.out_in = row.read("out_in", columns.count)
        return entrant
    words = {word(row[field]) for field in (basis, "verdict", "points")}
    if words & DID_NOT_START:
        return entrant
    if words & DID_NOT_FINISH:
        entrant.place = LAST
        return entrant
    entrant.solved = row.read("solved", columns.count, required=basis == "solved")
    entrant.penalty = row.read("penalty", columns.count)
    entrant.points = row.read("points", columns.number, required=basis == "points")
    # Printed tables give a shared place only once.
    if above and not row["place"] and _is_level(entrant, above) and basis == "place":
        entrant.place = above.place
    else:
        entrant.place = row.read("place", read_place, required=basis == "place")
    if basis == "solved" and entrant.solved and "penalty" in columns and not row["penalty"]:
        row.read("penalty", str, required=True)
    return entrant


def _is_level(one: EntrantRecord, other: EntrantRecord) -> bool:
    totals = one.solved, one.penalty, one.points
    return totals == (other.solved, other.penalty, other.points) != (None, None, None)


def _key(entrant: EntrantRecord, basis: str, lower_is_better: bool) -> SortKey:
    if basis == "solved":
        return -(entrant.solved or 0), entrant.penalty or 0
    return (entrant.points or 0) * (1 if lower_is_better else -1), entrant.penalty or 0


def _form_teams(record: ContestRecord) -> None:
    """Rows that share a team and its result are one entrant. Otherwise "team" is just a club."""
    teams = defaultdict(list)
    for entrant in record.entrants:
        if entrant.team:
            teams[name_key(entrant.team)].append(entrant)
    if any(len({(row.place, row.out_in) for row in rows}) > 1 for rows in teams.values()):
        record.notes.append(_("Teammates have different results, so each is ranked alone."))
        for entrant in record.entrants:
            entrant.team = ""
        return
    for first, *others in teams.values():
        for other in others:
            first.people.append(other.people.pop())
    record.entrants = [entrant for entrant in record.entrants if entrant.people]
