"""Result and winner cells, read in the light of their column and of the file's headers."""

import re
from functools import cache, lru_cache

from contests.importing import headers, words
from contests.importing.cells import Cells
from contests.importing.layouts.results import (
    DRAWN,
    FIRST,
    NOTHING,
    SECOND,
    Result,
    compare,
    number_codes,
    read_result,
)
from contests.importing.mapping import Mapping
from contests.importing.problems import BadValue
from contests.importing.records import FORFEIT
from contests.importing.tables import header_key


class ResultColumns:
    def __init__(self, cells: Cells, mapping: Mapping, side_keys: list[str], chess: bool) -> None:
        self.cells = cells
        self.chess = chess
        self.labels = _side_labels(side_keys)
        self.winner_columns = mapping["winner"]
        # Where other columns say who won, a bare number could be anything: a margin, or points.
        self.deciding = () if mapping["score1"] or mapping["winner"] else mapping["result"][:1]
        self.read = lru_cache(maxsize=65536)(self._read)
        self.holds_points = cache(self._holds_points)
        self._codes = cache(self._number_codes)

    def _read(self, column: int, text: str) -> Result | str:
        """The result, or why the cell is not one."""
        if headers.DRAW_FLAG.fullmatch(header_key(self.cells.table.header[column])):
            try:
                return Result(DRAWN) if words.read_flag(text) else NOTHING
            except BadValue:
                pass
        try:
            result = read_result(text, self.labels, lambda code: self._code(column, code))
        except BadValue as error:
            return str(error)
        if result.scores == (0.5, 0.5):
            return Result(DRAWN, status=result.status)
        if self.chess and result.scores in ((1, 0), (0, 1), (0, 0)) and result.scores:
            status = FORFEIT if result.scores == (0, 0) else result.status
            return Result(compare(result.scores, lower_wins=False), status=status)
        return result

    def _holds_points(self, column: int) -> bool:
        """Where 1-0 and 0-1 are the only scores, they say who won even if lower scores win."""
        results = (self.read(column, text) for text in set(self.cells.values((column,))))
        return all(
            isinstance(each, str) or each.scores in (None, (1, 0), (0, 1)) for each in results
        )

    def _code(self, column: int, text: str) -> int | None:
        is_winner = column in self.winner_columns
        if not is_winner and column not in self.deciding:
            return DRAWN if _bare(text) in ("0.5", ".5", "1/2") else None
        return self._codes(column).get(_bare(text))

    def _number_codes(self, column: int) -> dict[str, int]:
        used = {_bare(words.word(text)) for text in set(self.cells.values((column,)))}
        label = self.cells.table.label(column)
        return number_codes(used, label, names_winner=column in self.winner_columns)


def _bare(number: str) -> str:
    return re.sub(r"\.0+$|(?<=\.5)0+$", "", number.replace(",", "."))


def _side_labels(keys: list[str]) -> dict[str, int]:
    """The words by which a result can name a side: "home", "H", "Player A", "A", "red"."""
    one, two = keys
    start = next((i for i, (a, b) in enumerate(zip(one, two, strict=False)) if a != b), 0)
    labels = {}
    for verdict, key in ((FIRST, one), (SECOND, two)):
        mark = re.sub(
            r"(?<=.)(?:team|player|name|side)*(?:player)?\d?(?:name|id)?$", "", key[start:], count=1
        )
        labels[key] = labels[key[:start] + mark] = verdict
        for noun in ("team", "player", "side", "p"):
            labels[noun + mark] = labels[mark + noun] = verdict
        if not mark.isdigit():
            labels[mark] = verdict
        if mark in ("home", "away", "white", "black") and (mark, verdict) != ("white", SECOND):
            labels[mark[0]] = verdict
    return {label: verdict for label, verdict in labels.items() if label and not label.isdigit()}
