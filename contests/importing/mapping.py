"""Which column holds which field, and so which layout a file has."""

import re
from dataclasses import dataclass, field
from enum import Enum, auto
from itertools import islice

from django.utils.translation import gettext as _

from contests.importing import headers, side_headers, words
from contests.importing.chosen_columns import chosen_columns, chosen_keys, columns_found
from contests.importing.column_contents import (
    all_cells,
    check_hold_names,
    lists_places,
    spare_with_walkovers,
)
from contests.importing.duel_mapping import map_duel
from contests.importing.headers import Columns
from contests.importing.problems import Problem, Refused
from contests.importing.tables import SAMPLE_ROWS, Recogniser, Table, header_key

COMMON = ("date", "match", "title", "category", "round", "status", "forfeit", "remarks", "neutral")
DUEL = ("side1", "side2", "score1", "score2", "result", "winner", "loser", "id1", "id2")
STARTS = ("rating", "deviation", "matches")
PARTICIPANT = ("player", "player_id", "team", "place", "score", "first", *STARTS)
FIELDS = (*COMMON, *DUEL, *PARTICIPANT, "sides", "ignore")
SEVERAL_COLUMNS = {
    *("date", "match", "remarks", "result", "player", "place", "score"),
    *("side1", "side2", "winner", "loser", "id1", "id2", "ignore"),
}

_TIME_OF_DAY = re.compile(r"(?:[01]?\d|2[0-3]):\d\d(?::\d\d)?(?:\s*[ap]\.?m\.?)?", re.IGNORECASE)


class Layout(Enum):
    DUEL = auto()
    PARTICIPANT = auto()
    SLOTS = auto()
    COLUMN_PER_PLAYER = auto()
    PACKED = auto()


@dataclass
class Mapping:
    layout: Layout
    columns: dict[str, Columns]
    chosen: set[str] = field(default_factory=set)

    def __getitem__(self, name: str) -> Columns:
        return self.columns.get(name, ())


def recogniser(choices: dict[str, str]) -> Recogniser:
    chosen = chosen_keys(choices)

    def recognise(cells: list[str]) -> int:
        keys = set(map(header_key, cells))
        return sum(k in chosen or headers.is_known(k) or side_headers.is_known(k) for k in keys)

    return recognise


def map_columns(table: Table, choices: dict[str, str]) -> Mapping:
    chosen = chosen_columns(table, choices, FIELDS)
    taken = {column for name in chosen.keys() - {"match", "title"} for column in chosen[name]}
    keys = ["" if index in taken else header_key(name) for index, name in enumerate(table.header)]
    layout, columns = _find_layout(table, keys, chosen)
    common = {name: headers.find(name, keys) for name in COMMON}
    if layout in (Layout.SLOTS, Layout.COLUMN_PER_PLAYER):
        common["winner"] = headers.find("winner", keys)
    common["date"] = _date_columns(table, keys, with_time=layout is Layout.DUEL)
    columns = {name: found for name, found in (common | columns | chosen).items() if found}
    if "remarks" not in chosen and (walkovers := spare_with_walkovers(table, keys, columns)):
        columns["remarks"] = columns.get("remarks", ()) + walkovers
    for name, found in columns.items():
        _check_one_column(table, name, found, name in chosen)
    return Mapping(layout, columns, set(chosen))


def _find_layout(
    table: Table, keys: list[str], chosen: dict[str, Columns]
) -> tuple[Layout, dict[str, Columns]]:
    given = {name for name, columns in chosen.items() if columns}
    single = {name: headers.find(name, keys) for name in (*PARTICIPANT, "result")} | chosen
    ranking = {name: single[name] for name in ("place", "score")}
    widths = {len(chosen[name]) for name in given & {"place", "score"}}
    if "sides" in given and any(ranking.values()):
        return Layout.PACKED, ranking
    if len(named := given & {"player", "team", "side1"}) == 1 and lists_places(table, ranking):
        return Layout.PACKED, ranking | {"sides": chosen[named.pop()]}
    if "player" not in given and max(widths, default=0) > 1:
        if len(widths) == 1 and len(headers.numbered("player", keys)) in widths:
            return Layout.SLOTS, {"player": headers.numbered("player", keys)}
        if {"place", "score"} <= given:
            raise Refused(_("With a column per player, map either score or place, not both."))
        return Layout.COLUMN_PER_PLAYER, {}
    if len(players := chosen.get("player", ())) > 1 and widths <= {len(players)}:
        numbered = {name: headers.numbered(name, keys) for name in ranking}
        numbered = {name: found for name, found in numbered.items() if len(found) == len(players)}
        if not (widths or numbered):
            check_hold_names(table, players)
        if widths or numbered or not any(ranking.values()):
            return Layout.SLOTS, numbered
    if not given & {"player", "player_id", "team", "sides"}:
        if not given & {"side1", "side2", "loser"} and (slots := _slots(keys)):
            return Layout.SLOTS, slots
        if duel := map_duel(table, keys, chosen):
            return Layout.DUEL, duel
    if not single["player"] and not single["player_id"]:
        single["player"], single["team"] = single["team"], ()
    if not single["place"] and not single["result"] and "result" not in chosen:
        winner = headers.named("winner", keys)
        if not single["score"] or all_cells(table, winner, words.is_win_flag):
            single["result"] = winner
    has_outcome = any(ranking.values()) or single["result"]
    if (single["player"] or single["player_id"]) and has_outcome and max(widths, default=0) < 2:
        return Layout.PARTICIPANT, single
    raise _not_recognised(table, keys)


def _slots(keys: list[str]) -> dict[str, Columns]:
    players = headers.numbered("player", keys)
    ranking = {name: headers.numbered(name, keys) for name in ("place", "score")}
    ranking = {name: found for name, found in ranking.items() if len(found) == len(players)}
    # Beside two players, rank1 and rank2 are more likely their standing before the match.
    by_place = "place" in ranking and "rank" not in keys[ranking["place"][0]] if players else False
    if ranking and (len(players) > 2 or by_place):
        return {"player": players, **ranking}
    if len(order := headers.finishing_order(keys)) > 2 and not players:
        return {"player": order}
    return {}


def _date_columns(table: Table, keys: list[str], *, with_time: bool) -> Columns:
    day = headers.find("date", keys)
    parts = [headers.named(part, keys) for part in ("year", "month", "day")]
    if all(parts) and day == parts[2]:
        return tuple(columns[0] for columns in parts)
    if len(day) > 1:
        _check_one_column(table, "date", day, chosen=False)
    # Elsewhere a time is likely a finishing time, and differs within a match.
    times = [index for index, key in enumerate(keys) if key in ("time", "kickoff", "starttime")]
    if with_time and day and times and times[0] not in day:
        sample = [cells for _line, cells in islice(table.rows(), SAMPLE_ROWS)]
        if not any(":" in cells[day[0]] for cells in sample):
            filled = [cells[times[0]] for cells in sample if cells[times[0]]]
            if filled and all(map(_TIME_OF_DAY.fullmatch, filled)):
                return *day, times[0]
    return day


def _check_one_column(table: Table, name: str, columns: Columns, chosen: bool) -> None:
    if len(columns) < 2:
        return
    if chosen and name not in SEVERAL_COLUMNS:
        raise Refused(_("--map {field} takes one column.").format(field=name))
    repeated = len({header_key(table.header[column]) for column in columns}) < len(columns)
    if not chosen and name != "remarks" and (repeated or name not in SEVERAL_COLUMNS):
        message = _("Columns {numbers} could each be {field}. Say which: --map {field}={first}")
        numbers = ", ".join(str(column + 1) for column in columns)
        text = message.format(numbers=numbers, field=name, first=columns[0] + 1)
        raise Refused(Problem(text, table.header_line, table.label(columns[0])))


def _not_recognised(table: Table, keys: list[str]) -> Refused:
    spare = [
        table.label(index)
        for index, key in enumerate(keys)
        if (key or not table.header[index]) and not headers.is_known(key)
    ]
    first, last = (spare[0], spare[-1]) if len(spare) > 1 else ("Ann", "Cy")
    message = _(
        "The columns do not show who played and who won. Found: {found}.\n"
        "A row per match needs date, side1 and side2, with score1 and score2, result or winner; "
        "or date, winner and loser.\n"
        "A row per participant needs match, date and player, with place or score.\n"
        "Name the columns, or give their numbers, like this:\n"
        '  --map date=Day --map side1=Us --map side2=Them --map "score1=Our goals" '
        '--map "score2=Their goals"\n'
        "If each player has a column, say whether the cells are scores or places:\n"
        '  --map "score={first}..{last}" or --map "place={first}..{last}"\n'
        "If one cell holds the sides, as A,B;C,D, and another their places, as 1;2:\n"
        "  --map sides=COLUMN --map place=COLUMN"
    )
    return Refused(message.format(found=columns_found(table), first=first, last=last))
