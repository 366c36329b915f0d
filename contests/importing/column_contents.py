"""What the cells of a column show, where its header is not enough."""

from collections.abc import Callable
from itertools import islice

from django.utils.translation import gettext as _

from contests.importing import headers, words
from contests.importing.headers import Columns
from contests.importing.problems import Refused
from contests.importing.tables import SAMPLE_ROWS, Table, header_key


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
