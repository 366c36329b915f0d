"""Which column holds which field, and so which layout a file has. Only headers decide."""

import csv
import re
from collections.abc import Collection
from enum import Enum, auto

from django.utils.translation import gettext as _

from contests.importing import headers, languages
from contests.importing.files import Table, header_key
from contests.importing.headers import NUMBERS, PAIRS, WINNER, Columns, Marks, Pair, find, named
from contests.importing.options import Question, answer
from contests.importing.problems import Refused, printable

Fields = dict[str, Columns]

COMMON = ("date", "match", "title", "category", "round", "status", "forfeit", "remarks", "neutral")
DUEL = ("side1", "side2", "score1", "score2", "result", "winner", "loser", "id1", "id2", "time")
STARTS = ("rating", "deviation", "matches", "established")
PARTICIPANT = ("player", "player_id", "team", "place", "score", "sets", "first", "rules", *STARTS)
FIELDS = (*COMMON, *DUEL, *PARTICIPANT, "sides", "ignore")
SEVERAL_COLUMNS = {
    *("date", "match", "remarks", "result", "player", "place", "score"),
    *("side1", "side2", "winner", "loser", "id1", "id2", "ignore"),
}


class UnknownHeaders(Refused):
    """No column is known to hold something that every file needs."""


class Layout(Enum):
    DUEL = auto()
    PARTICIPANT = auto()
    SLOTS = auto()
    COLUMN_PER_PLAYER = auto()
    PACKED = auto()
    ROSTER = auto()
    CONTEST = auto()


def names_in(choice: str) -> list[str]:
    return [name.strip() for name in next(csv.reader([" ".join(choice.splitlines())]), [])]


def chosen_keys(mapping: dict[str, str]) -> set[str]:
    """The headers that a mapping mentions, by which the header row can be found."""
    names = {name for choice in mapping.values() for name in (choice, *names_in(choice))}
    keys = {header_key(end) for name in names for end in name.split("..")}
    return {key for key in keys if key and not key.isdigit()}


def chosen_columns(table: Table, mapping: dict[str, str], fields: Collection[str]) -> Fields:
    """An empty choice gives no columns, which turns a recognised field off."""
    if unknown := [field for field in mapping if field not in fields]:
        message = _('--map has no field "{field}". The fields are: {fields}.')
        raise Refused(message.format(field=unknown[0], fields=", ".join(fields)))
    return {field: _columns(table, choice) for field, choice in mapping.items()}


def free_keys(table: Table, chosen: Fields) -> list[str]:
    """Each column's header, or nothing for one that has been given a field."""
    taken = {column for name in chosen.keys() - {"match", "title"} for column in chosen[name]}
    return ["" if index in taken else key for index, key in enumerate(table.keys)]


def as_map(table: Table, field: str, columns: Columns = ()) -> str:
    """The answer that gives a field these columns: by header, or by number where that is safer."""

    def name(column: int) -> str:
        text = table.header[column]
        plain = re.fullmatch(r"[^\W\d][\w ]{0,50}", text) and table.header.count(text) == 1
        return text if plain else str(column + 1)

    return f"map={field}={','.join(map(name, columns))}"


def listed(table: Table, columns: Collection[int]) -> str:
    return ", ".join(f'"{printable(table.label(column))}"' for column in columns)


def _found(table: Table) -> str:
    return listed(table, range(len(table.header)))


def missing(table: Table, what: str, usage: str, *answers: tuple[str, str]) -> Refused:
    message = _("No column is known to hold {what}. Found: {found}.")
    text = message.format(what=what, found=_found(table))
    return UnknownHeaders(
        Question(text, answers=tuple(answer(*each) for each in answers), usage=usage)
    )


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
    found = named(name, table.header)
    if not found and (key := header_key(name)):
        found = named(key, [header_key(header) for header in table.header])
    if len(found) == 1:
        return found[0]
    if found:
        message = _('Several columns are called "{name}". Give the number of one (--map): {found}.')
        raise Refused(message.format(name=name, found=", ".join(str(i + 1) for i in found)))
    message = _('There is no column "{name}". The columns are: {found}.')
    raise Refused(message.format(name=name, found=_found(table)))


def which(table: Table, what: str, choices: list[Fields]) -> Refused:
    answers = tuple(
        answer(
            " – ".join(listed(table, columns) for columns in choice.values()) or _("None"),
            *(as_map(table, *each) for each in choice.items()),
        )
        for choice in choices
    )
    return Refused(Question(_("Which columns hold {0}?").format(what), answers=answers))


def check_one_each(table: Table, columns: Fields, several: Collection[str]) -> None:
    for name, found in columns.items():
        if found[1:] and name not in several:
            raise which(table, name, [{name: (column,)} for column in found])


def map_columns(table: Table, chosen: Fields) -> tuple[Layout, Fields]:
    keys = free_keys(table, chosen)
    layout, found = _find_layout(table, keys, chosen)
    common = {name: find(name, keys) for name in COMMON}
    if layout in (Layout.SLOTS, Layout.COLUMN_PER_PLAYER):
        common["winner"] = find("winner", keys)
    parts = [named(part, keys)[:1] for part in ("year", "month", "day")]
    if all(parts) and common["date"] == parts[2]:
        common["date"] = sum(parts, ())
    elif layout is Layout.DUEL and common["date"] and "date" not in chosen:
        # Elsewhere a time is likely a finishing time, and differs within a match.
        common["time"] = tuple(c for c in find("time", keys)[:1] if c not in common["date"])
    columns = {name: each for name, each in (common | found | chosen).items() if each}
    distinct = [name for name, each in columns.items() if len({keys[c] for c in each}) == len(each)]
    several = {*distinct, "remarks"} - chosen.keys() | SEVERAL_COLUMNS & chosen.keys()
    check_one_each(table, columns, several)
    return layout, columns


def _find_layout(table: Table, keys: list[str], chosen: Fields) -> tuple[Layout, Fields]:
    given = {name for name, columns in chosen.items() if columns}
    single = {name: find(name, keys) for name in (*PARTICIPANT, "result")} | chosen
    ranking = {name: single[name] for name in ("place", "score")}
    widths = {len(chosen[name]) for name in given & {"place", "score"}}
    players = chosen.get("player") or headers.numbered("player", keys)
    slots = {name: headers.numbered(name, keys) for name in ranking}
    slots = {name: each for name, each in slots.items() if each and len(each) == len(players)}
    if "sides" in given and any(ranking.values()):
        return Layout.PACKED, ranking
    if "player" not in given and max(widths, default=0) > 1:
        if widths == {len(players)}:
            return Layout.SLOTS, {"player": players}
        if {"place", "score"} <= given:
            raise Refused(_("With a column per player, map either score or place, not both."))
        return Layout.COLUMN_PER_PLAYER, {}
    several = "player" in given and len(players) > 1 and widths <= {len(players)}
    is_one_name = set(players) == set(headers.name_parts(languages.english_keys(table.header)))
    if several and not is_one_name and (widths or slots or not any(ranking.values())):
        return Layout.SLOTS, slots
    if not given & {"player", "player_id", "team", "sides"}:
        if not given & {"side1", "side2", "loser"}:
            # Beside two players, rank1 and rank2 are more likely their standing before the match.
            by_place = "place" in slots and "rank" not in keys[slots["place"][0]]
            if slots and (len(players) > 2 or by_place):
                return Layout.SLOTS, {"player": players, **slots}
            if len(order := headers.finishing_order(keys)) > 2 and not players:
                return Layout.SLOTS, {"player": order}
        if duel := _map_duel(table, keys, chosen):
            return Layout.DUEL, duel
    if not single["player"] and not single["player_id"]:
        single["player"], single["team"] = single["team"], ()
    if not single["place"] and not single["result"] and "result" not in chosen:
        single["result"] = named("winner", keys)
    has_outcome = any(ranking.values()) or single["result"]
    if (single["player"] or single["player_id"]) and has_outcome and max(widths, default=0) < 2:
        return Layout.PARTICIPANT, single
    raise _not_recognised(table, keys)


def _map_duel(table: Table, keys: list[str], chosen: Fields) -> Fields:
    """The fields found, or none if this is not such a file."""
    all_keys = free_keys(table, {"ignore": chosen.get("ignore", ())})
    found = {"winner": find("winner", keys), "result": find("result", keys) + find("draw", keys)}
    names: tuple[str, ...] = ("side1", "side2")
    pairs = [sides for marks in PAIRS if (sides := headers.find_sides(marks, all_keys))]
    if chosen.get("loser") or not (pairs or chosen.get("side1")):
        names = "winner", "loser"
        pairs = list(filter(None, [headers.find_sides(WINNER, all_keys)]))
        found["result"] += named("method", keys)
    if pairs[1:] and not any(map(chosen.get, names)):
        raise which(table, _("the sides"), [dict(zip(names, p, strict=True)) for p in pairs])
    found |= dict(zip(names, pairs[0], strict=True)) if pairs else {}
    one, two = ((found | chosen).get(name, ()) for name in names)
    if not one or not two:
        return {}

    marks, swapped = headers.mark_of(all_keys[one[0]]) or (NUMBERS, 0)
    step = -1 if swapped else 1
    if len(one + two) == 2:
        found["id1"], found["id2"] = (headers.find_ids(marks, keys) or ((), ()))[::step]
    else:
        ids = [[all_keys[c].removesuffix("name") + "id" for c in side] for side in (one, two)]
        if set(keys) >= {*ids[0], *ids[1]}:
            found["id1"], found["id2"] = (tuple(map(keys.index, side)) for side in ids)
    if not {"score1", "score2"} <= chosen.keys():
        scores = headers.find_scores(marks, all_keys)
        if not scores and marks is not WINNER and not swapped:
            scores = headers.find_scores(NUMBERS, all_keys)
        choices = [dict(zip(("score1", "score2"), p[::step], strict=True)) for p in scores]
        if choices[1:]:
            raise which(table, _("the scores"), choices)
        if choices:
            found |= choices[0]
        elif pair := _scores_beside(marks, one, two, keys):
            found["score1"], found["score2"] = pair
    used = {column for columns in found.values() for column in columns}
    found["result"] += tuple(c for c in find("score", keys) + find("sets", keys) if c not in used)
    found["result"] += chosen.get("sets", ())

    fields = found | chosen
    if not (fields.get("score1") and fields.get("score2")):
        if chosen.get("score1") or chosen.get("score2"):
            raise Refused(_("Map both score1 and score2, or one column of both as result."))
        found["score1"] = found["score2"] = ()
    return found if (found | chosen).get("score1") or fields["result"] or fields["winner"] else {}


def _scores_beside(marks: Marks, one: Columns, two: Columns, keys: list[str]) -> Pair | None:
    """Two columns with one header: "Home, Score, Away, Score" or "Winner, Loser, Pts, Pts"."""
    scores = find("score", [key.removesuffix("2") for key in keys])
    if len(scores) != 2:
        return None
    first, second = scores if one < two else scores[::-1]
    each_by_its_side = {first - 1, first + 1} & set(one) and {second - 1, second + 1} & set(two)
    if each_by_its_side or (marks is WINNER and abs(first - second) == 1):
        return (first,), (second,)
    return None


def _not_recognised(table: Table, keys: list[str]) -> Refused:
    if "opponent" in keys and find("result", keys):
        message = _("The file names only opponents. Say whose games these are (--player NAME).")
        return Refused(Question(message))
    usage = _(
        "A row per match needs date, side1 and side2, with score1 and score2, result or winner; "
        "or date, winner and loser.\n"
        "A row per participant needs match, date and player, with place or score.\n"
        "Name the columns, or give their numbers, like this: --map date=COLUMN "
        "--map side1=COLUMN --map side2=COLUMN --map score1=COLUMN --map score2=COLUMN\n"
        "If one cell holds the sides, as A,B;C,D, and another their places, as 1;2: "
        "--map sides=COLUMN --map place=COLUMN"
    )
    spare = tuple(i for i, key in enumerate(keys) if key and not headers.is_known(key))
    own = tuple(i for i in spare if headers.WHAT_IT_HOLDS.search(table.header[i])) or spare
    labels = {"score": _("{0} hold each player's score"), "place": _("{0} hold each one's place")}
    answers = [
        (label.format(listed(table, own)), as_map(table, field, own))
        for field, label in labels.items()
        if len(own) > 1
    ]
    return missing(table, _("who played and who won"), usage, *answers)
