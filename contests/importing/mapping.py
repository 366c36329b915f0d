"""Which column holds which field, and so which layout a file has."""

import csv
import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from enum import Enum, auto
from itertools import islice

from django.utils.translation import gettext as _

from contests.importing import headers, words
from contests.importing.files import (
    NO_HEADER,
    SAMPLE_ROWS,
    Recogniser,
    Source,
    Table,
    header_key,
    open_table,
)
from contests.importing.headers import (
    NUMBERS,
    PAIRS,
    WINNER,
    Columns,
    Marks,
    Pair,
    find_ids,
    find_scores,
    find_sides,
    is_side_header,
    mark_of,
)
from contests.importing.options import Options
from contests.importing.problems import Problem, Refused
from contests.importing.words import NO_NAME

_ANOTHER_PLAYER = re.compile(
    r"(?:player|p)(?:[3-9]|[cd])(?:name)?|(?:partner|teammate|opponent)\w?"
)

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


def names_in(choice: str) -> list[str]:
    return [name.strip() for name in next(csv.reader([" ".join(choice.splitlines())]), [])]


def chosen_keys(mapping: dict[str, str]) -> set[str]:
    """The headers that a mapping mentions, by which the header row can be found."""
    names = {name for choice in mapping.values() for name in (choice, *names_in(choice))}
    keys = {header_key(end) for name in names for end in name.split("..")}
    return {key for key in keys if key and not key.isdigit()}


def open_mapped_table(
    source: Source, options: Options, recognise: Recogniser, *, known_in_a_header: int
) -> Table:
    """Columns chosen by number suggest that there is no header, unless a row is clearly one."""
    table = open_table(source, recognise, sheet=options.sheet, header_line=options.header_line)
    by_number = any(options.mapping.values()) and not chosen_keys(options.mapping)
    if not by_number or options.header_line is not None:
        return table
    _line, below = next(table.rows(), (0, []))
    if not _has_numbers(table.header) and (
        table.recognised >= known_in_a_header or _has_numbers(below)
    ):
        return table
    return open_table(source, recognise, sheet=options.sheet, header_line=NO_HEADER)


def chosen_columns(
    table: Table, mapping: dict[str, str], fields: Collection[str]
) -> dict[str, Columns]:
    """An empty choice gives no columns, which turns a recognised field off."""
    if unknown := [field for field in mapping if field not in fields]:
        message = _('--map has no field "{field}". The fields are: {fields}.')
        raise Refused(message.format(field=unknown[0], fields=", ".join(fields)))
    return {field: _columns(table, choice) for field, choice in mapping.items()}


def columns_found(table: Table) -> str:
    names = [f'"{name}"' for name in table.header if name]
    return ", ".join(names) or _("numbers 1 to {last}").format(last=len(table.header))


def _has_numbers(cells: list[str]) -> bool:
    return any(cell[:1].isdigit() for cell in cells)


def _columns(table: Table, choice: str) -> Columns:
    columns: list[int] = []
    for name in [choice] if choice and choice in table.header else names_in(choice):
        first, dots, last = name.partition("..")
        if dots and name not in table.header:
            end = _column(table, last) if last else len(table.header) - 1
            columns += range(_column(table, first), end + 1)
        else:
            columns.append(_column(table, name))
    return tuple(columns)


def _column(table: Table, name: str) -> int:
    if name.isdecimal() and len(name) < 6 and 1 <= int(name) <= len(table.header):
        return int(name) - 1
    found = [index for index, header in enumerate(table.header) if header == name]
    if not found and (key := header_key(name)):
        found = [index for index, header in enumerate(table.header) if header_key(header) == key]
    if len(found) == 1:
        return found[0]
    if found:
        message = _('Several columns are called "{name}". Give --map the number of one: {found}.')
        raise Refused(message.format(name=name, found=", ".join(str(i + 1) for i in found)))
    message = _('There is no column "{name}". The columns are: {found}.')
    raise Refused(message.format(name=name, found=columns_found(table)))


def lists_places(table: Table, ranking: dict[str, Columns]) -> bool:
    columns = ranking["place"] or ranking["score"]
    return len(columns) == 1 and all_cells(table, columns, lambda text: ";" in text)


def all_cells(table: Table, columns: Columns, test: Callable[[str], object]) -> bool:
    """Whether the first rows have something in these columns, and all of it passes."""
    sample = islice(table.rows(), SAMPLE_ROWS)
    filled = {cells[column] for _line, cells in sample for column in columns} - {""}
    return bool(filled) and all(map(test, filled))


def draw_flags(table: Table, keys: list[str]) -> Columns:
    """A "Draw" column can also hold odds, and a "Tie" column the number of a cup tie."""
    named = headers.matching(headers.DRAW_FLAG, keys)
    return tuple(c for c in named if all(words.is_flag(cells[c]) for _line, cells in table.rows()))


def check_hold_names(table: Table, players: Columns) -> None:
    names = [table.header[column] for column in players]
    if not all(names) or any(headers.is_known(header_key(name)) for name in names):
        return
    if all_cells(table, players, lambda text: text[-1].isdigit() and not text[0].isalpha()):
        message = _(
            'These columns hold numbers, not names. Give --map "score={0}" or --map "place={0}".'
        )
        raise Refused(message.format(",".join(names)))


def spare_with_walkovers(table: Table, keys: list[str], columns: dict[str, Columns]) -> Columns:
    used = {column for found in columns.values() for column in found}
    spare = [i for i, key in enumerate(keys) if headers.ABOUT_THE_RESULT.search(key)]
    if not (spare := [column for column in spare if column not in used]):
        return ()
    found = {c for _line, cells in table.rows() for c in spare if words.is_forfeit(cells[c])}
    return tuple(sorted(found))


def map_duel(table: Table, keys: list[str], chosen: dict[str, Columns]) -> dict[str, Columns]:
    """The fields found, or none if this is not such a file."""
    ignored = chosen.get("ignore", ())
    all_keys = ["" if i in ignored else header_key(name) for i, name in enumerate(table.header)]
    found = {
        "winner": headers.find("winner", keys),
        "result": headers.find("result", keys) + draw_flags(table, keys),
    }
    by_hand = any(chosen.get(name) for name in ("side1", "side2", "loser"))
    names = ("side1", "side2")
    sides = None if chosen.get("loser") else _sides(table, all_keys, ask=not by_hand)
    if sides is None and not chosen.get("side1"):
        names, sides = ("winner", "loser"), find_sides(WINNER, all_keys)
        found["result"] += headers.named("method", keys)
    if sides:
        found |= dict(zip(names, sides, strict=True))
    one, two = ((found | chosen).get(name, ()) for name in names)
    if not one or not two:
        return {}
    if not by_hand:
        _check_no_player_left(table, keys, one + two)

    marks, swapped = mark_of(all_keys[one[0]]) or (NUMBERS, 0)
    step = -1 if swapped else 1
    if ids := find_ids(marks, keys) if len(one + two) == 2 else None:
        found["id1"], found["id2"] = ids[::step]
    if not {"score1", "score2"} <= chosen.keys():
        scores = _scores(table, marks, all_keys)
        if scores is None and marks is not WINNER and not swapped:
            scores = _scores(table, NUMBERS, all_keys)
        if pair := scores[::step] if scores else _scores_beside(marks, one, two, keys):
            found["score1"], found["score2"] = pair
    used = {column for columns in found.values() for column in columns}
    found["result"] += tuple(c for c in headers.find("score", keys) if c not in used)

    fields = found | chosen
    has_scores = fields.get("score1") and fields.get("score2")
    if not has_scores:
        if chosen.get("score1") or chosen.get("score2"):
            raise Refused(_("Map both score1 and score2, or one column of both as result."))
        found["score1"] = found["score2"] = ()
    return found if has_scores or fields["result"] or fields["winner"] else {}


def _sides(table: Table, keys: list[str], *, ask: bool) -> Pair | None:
    found = [sides for marks in PAIRS if (sides := find_sides(marks, keys))]
    if len(found) > 1 and ask:
        choices = _(" or ").join(_as_map(table, "side", sides) for sides in found)
        raise Refused(_("The sides could be in several columns. Give {0}").format(choices))
    return found[0] if found else None


def _scores(table: Table, marks: Marks, keys: list[str]) -> Pair | None:
    found = find_scores(marks, keys)
    if len(found) > 1:
        choices = _(" or ").join(_as_map(table, "score", pair) for pair in found)
        raise Refused(_("The scores could be in several columns. Give {0}").format(choices))
    return found[0] if found else None


def _scores_beside(marks: Marks, one: Columns, two: Columns, keys: list[str]) -> Pair | None:
    """Two columns with one header: "Home, Score, Away, Score" or "Winner, Loser, Pts, Pts"."""
    scores = headers.find("score", keys)
    if len(scores) != 2:
        return None
    first, second = scores if one < two else scores[::-1]
    each_by_its_side = {first - 1, first + 1} & set(one) and {second - 1, second + 1} & set(two)
    if each_by_its_side or (marks is WINNER and abs(first - second) == 1):
        return (first,), (second,)
    return None


def _check_no_player_left(table: Table, keys: list[str], used: Columns) -> None:
    """Doubles must not be read as singles because two of the headers are unusual."""
    spare = [index for index, key in enumerate(keys) if key and index not in used]
    suspects = [index for index in spare if _ANOTHER_PLAYER.fullmatch(keys[index])]
    sample = [cells for _line, cells in islice(table.rows(), SAMPLE_ROWS)]
    names = {cells[column] for cells in sample for column in used}
    names = {name for name in names - NO_NAME if not name.isdigit()}

    def holds_other_players(index: int) -> bool:
        filled = [cells for cells in sample if cells[index]]
        others = [c for c in filled if c[index] in names - {c[column] for column in used}]
        return len(others) * 2 > len(filled)

    by_content = list(filter(holds_other_players, spare))
    # One such column is as likely to be a referee.
    if suspects := suspects or (by_content if len(by_content) > 1 else []):
        message = _(
            'Column "{column}" seems to hold a player, but not which side they were on. '
            "List the columns of each side: --map side1=COLUMN,COLUMN --map side2=COLUMN,COLUMN"
        )
        raise Refused(message.format(column=table.label(suspects[0])))


def _as_map(table: Table, field: str, pair: Pair) -> str:
    return " ".join(
        f'--map "{field}{number}={",".join(map(table.label, columns))}"'
        for number, columns in enumerate(pair, start=1)
    )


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
        return sum(k in chosen or headers.is_known(k) or is_side_header(k) for k in keys)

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
