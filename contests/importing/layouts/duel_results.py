"""Cells that say how a duel ended: 1-0, 11:7, 6-3 6-4, W, draw, or the winner's name."""

import re
from collections.abc import Callable
from functools import cache, lru_cache
from typing import NamedTuple

from django.utils.translation import gettext as _

from contests.importing import headers, words
from contests.importing.cells import Cells
from contests.importing.files import header_key
from contests.importing.mapping import Mapping
from contests.importing.problems import BadValue, Refused
from contests.importing.records import FORFEIT, PLAYED

FIRST, DRAWN, SECOND = 1, 0, -1
LONGEST = 500

_SCORE = r"(\d{1,9}\s1/2|1/2|\d{1,9}(?:[.,]\d\d?)?|\.5)"
_PAIR = re.compile(rf"{_SCORE}\s*(?:-+|:|to|x)\s*{_SCORE}")
_SET = r"\[?(\d{1,3})[-:](\d{1,3})\]?(?:\s?\(\d+(?:-\d+)?\))?"
_SETS = re.compile(rf"{_SET}(?:[\s,;/]+{_SET})+")
_AFTER = re.compile(r"(.*?\d)\s*(?:\(?(?:a\.?e\.?t|\d?ot|so|n\.?v)\.?\)?|\((.*)\))")
_WORD_FIRST = re.compile(r"([a-z]+)[\s,]*(\d.*)")
_BY_FORFEIT = {
    **dict.fromkeys(("+-", "+/-", "+:-", "+--", "+", "1f-0f", "1-0f", "1f-0"), FIRST),
    **dict.fromkeys(("-+", "-/+", "-:+", "--+", "0f-1f", "0-1f", "0f-1"), SECOND),
    **dict.fromkeys(("-/-", "0f-0f", "0-0f"), DRAWN),
}


class Result(NamedTuple):
    verdict: int | None = None
    scores: tuple[float, float] | None = None
    status: str = PLAYED


NOTHING = Result()


def compare(scores: tuple[float, float], lower_wins: bool) -> int:
    return ((scores[0] > scores[1]) - (scores[0] < scores[1])) * (-1 if lower_wins else 1)


def read_result(text: str, labels: dict[str, int], code: Callable[[str], int | None]) -> Result:
    """`labels` are the file's own words for its sides; `code` reads a bare number."""
    if (plain := words.word(text[:LONGEST])) in words.NO_VALUE:
        return NOTHING
    if (verdict := _BY_FORFEIT.get(plain.replace(" ", ""))) is not None:
        return Result(verdict, status=FORFEIT)
    status = words.status_in(plain) or PLAYED
    if status == FORFEIT:
        rest = _outcome(words.without_forfeit(plain), labels, code) or NOTHING
        return rest._replace(status=FORFEIT)
    if status != PLAYED:
        return Result(status=status)
    if result := _outcome(plain, labels, code):
        return result
    if re.fullmatch(r"\d{4}-\d\d-\d\d|\d\d?:\d\d:\d\d|\d\d?-[a-z]{3}|[a-z]{3}-\d\d", plain):
        raise BadValue(
            _(
                "A spreadsheet has turned this result into a date or a time. "
                "Format the column as text and type it again."
            )
        )
    raise BadValue(_("This does not say who won. Write it like 1-0, 1/2-1/2, 11-7, W or draw."))


def read_marks(one: str, two: str) -> Result | None:
    """Two score cells that hold marks in place of numbers: W and L, + and -, W and FF."""
    one, two = words.word(one), words.word(two)
    if one and two and (verdict := _BY_FORFEIT.get(f"{one}-{two}")) is not None:
        return Result(verdict, status=FORFEIT) if verdict != DRAWN else None
    if one in words.DRAW - {"x"} and one == two:
        return Result(DRAWN)
    for verdict, won, lost in ((FIRST, one, two), (SECOND, two, one)):
        if won in words.WIN and lost in words.LOSS:
            return Result(verdict)
        if won in words.WIN and words.is_forfeit(lost):
            return Result(verdict, status=FORFEIT)
    return None


def number_codes(used: set[str], column: str, *, names_winner: bool) -> dict[str, int]:
    """What bare numbers mean, which depends on the others in their column."""
    halves = dict.fromkeys(("0.5", ".5", "0,5", "1/2"), DRAWN)
    used = used & {"-1", "0", "1", "2", "3"}
    if "-1" in used and used <= {"-1", "0", "1"}:
        return {"1": FIRST, "0": DRAWN, "-1": SECOND}
    if "2" in used and used <= {"1", "2"}:
        return {"1": FIRST, "2": SECOND}
    if names_winner and used == {"0", "1", "2"}:
        return {"1": FIRST, "0": DRAWN, "2": SECOND}
    if used <= ({"1"} if names_winner else {"0", "1"}):
        return {"1": FIRST, "0": SECOND, **halves}
    message = _(
        'Column "{column}" holds {numbers}, which could be points or the number of the winning '
        "side. Replace them with W, D and L, for the side listed first."
    )
    raise Refused(message.format(column=column, numbers=", ".join(sorted(used))))


def _outcome(text: str, labels: dict[str, int], code: Callable[[str], int | None]) -> Result | None:
    if (verdict := read_verdict(text, labels)) is not None:
        return Result(verdict)
    if re.fullmatch(r"-?\d(?:[.,][05]0*)?|\.5|1/2", text):
        verdict = code(text)
        return None if verdict is None else Result(verdict)
    if scores := _scores(text):
        return Result(scores=scores)
    if (both := _WORD_FIRST.fullmatch(text)) and (v := read_verdict(both[1], labels)) is not None:
        return Result(v, _scores(both[2]))
    return None


def read_verdict(text: str, labels: dict[str, int]) -> int | None:
    side = re.sub(r" ?(?:wins?|won)$|[\W_]", "", text)
    if side in labels:
        return labels[side]
    if text in words.DRAW:
        return DRAWN
    return FIRST if text in words.WIN else SECOND if text in words.LOSS else None


def _scores(text: str) -> tuple[float, float] | None:
    if pair := _PAIR.fullmatch(text):
        return _number(pair[1]), _number(pair[2])
    if _SETS.fullmatch(text):
        sets = [(int(one), int(two)) for one, two in re.findall(_SET, text)]
        won, lost = sum(a > b for a, b in sets), sum(a < b for a, b in sets)
        return (float(won), float(lost)) if won != lost else None
    if (after := _AFTER.fullmatch(text)) and (pair := _PAIR.fullmatch(after[1])):
        one, two = _number(pair[1]), _number(pair[2])
        # After a level score, brackets could hold the half-time score or a deciding shoot-out.
        if after[2] is None or _is_part_score(after[2], one, two):
            return one, two
        if one != two and not re.search(r"[a-z]", after[2]):
            return one, two
    return None


def _is_part_score(text: str, one: float, two: float) -> bool:
    part = _PAIR.fullmatch(text)
    return part is not None and _number(part[1]) <= one and _number(part[2]) <= two


def _number(text: str) -> float:
    whole, half, _rest = text.partition("1/2")
    return float(whole.replace(",", ".").strip() or 0) + (0.5 if half else 0)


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
