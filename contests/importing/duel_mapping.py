"""The columns of a file with a row per match and two sides."""

import re
from itertools import islice

from django.utils.translation import gettext as _

from contests.importing import headers
from contests.importing.column_contents import draw_flags
from contests.importing.headers import Columns
from contests.importing.problems import Refused
from contests.importing.side_headers import (
    NUMBERS,
    PAIRS,
    WINNER,
    Marks,
    Pair,
    find_ids,
    find_scores,
    find_sides,
    mark_of,
)
from contests.importing.tables import SAMPLE_ROWS, Table, header_key
from contests.importing.words import NO_NAME

_ANOTHER_PLAYER = re.compile(
    r"(?:player|p)(?:[3-9]|[cd])(?:name)?|(?:partner|teammate|opponent)\w?"
)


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
