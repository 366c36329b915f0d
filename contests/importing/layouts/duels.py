"""A row per match, with two sides. Its scores, result and winner must agree."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from itertools import zip_longest

from django.utils.translation import gettext as _

from contests.importing import headers, words
from contests.importing.cells import BadRow, Cells
from contests.importing.files import Row, Table, header_key
from contests.importing.headers import HOME, NUMBERS, WHITE, Columns, mark_of
from contests.importing.layouts.base import LayoutReader, LowerWins
from contests.importing.layouts.duel_results import (
    DRAWN,
    FIRST,
    NOTHING,
    SECOND,
    Result,
    ResultColumns,
    compare,
    read_marks,
)
from contests.importing.mapping import Mapping
from contests.importing.options import Options
from contests.importing.problems import BadValue, Problem, Refused
from contests.importing.records import FORFEIT, PLAYED, Person, Record, Side
from contests.names import name_key

_DRAW_REMARKS = frozenset({"draw", "drawn", "tie", "tied"})

PLACES = {FIRST: (1, 2), DRAWN: (1, 1), SECOND: (2, 1)}


class DuelOutcomes:
    def __init__(self, cells: Cells, mapping: Mapping, side_keys: list[str], chess: bool) -> None:
        self.cells = cells
        self.winner_first = not mapping["side1"]
        self.score_columns = mapping["score1"] + mapping["score2"]
        self.result_columns = mapping["result"]
        self.winner_columns = () if self.winner_first else mapping["winner"]
        self.side_columns = mapping["side1"], mapping["side2"]
        keys = [header_key(cells.table.header[column]) for column in self.result_columns]
        self.column_per_set = len(keys) > 1 and all(map(headers.ONE_SET.fullmatch, keys))
        self.remark_columns = mapping["status"] + mapping["remarks"]
        self.may_tie = side_keys[0].endswith("tie")  # "Winner/tie"
        # In "Away, Home, 3-1" the 3 could be the home side's or the first column's.
        self.reversed = mapping["side2"] < mapping["side1"] and "side1" not in mapping.chosen
        self.results = ResultColumns(cells, mapping, side_keys, chess)
        self._score = lru_cache(maxsize=65536)(self._read_score)
        self._name_key = lru_cache(maxsize=65536)(name_key)

    def read(self, row: Row, lower_wins: bool) -> Result:
        """A result with no verdict is a fixture, unless its status says otherwise."""
        by_scores = self._from_scores(row, lower_wins) if self.score_columns else NOTHING
        if not (self.result_columns or self.winner_columns or self.winner_first):
            return by_scores
        verdict, scores, status = self._from_winner(row) if self.winner_columns else NOTHING
        pair = unread = None
        for column, text in self._result_cells(row):
            result = self.results.read(column, text)
            if isinstance(result, str):
                if (named := self._side_named(row, text)) is None:
                    unread = unread or self.cells.bad(row, column, result)
                    continue
                result = Result(named)
            if lower_wins and result.scores and self.results.holds_points(column):
                result = Result(compare(result.scores, lower_wins=False), status=result.status)
            status = result.status if status == PLAYED else status
            pair = pair or (result.scores and (column, result.scores))
            if result.verdict is None or (self.winner_first and result.verdict != DRAWN):
                continue
            if verdict not in (None, result.verdict):
                raise self._disagrees(row, column)
            verdict = result.verdict
        status = by_scores.status if status == PLAYED else status
        if pair and verdict is None and not self.winner_first:
            if self.reversed and not by_scores.scores and pair[1][0] != pair[1][1]:
                raise self._whose_score_first(row, pair[0])
            verdict = compare(pair[1], lower_wins)
        if self.winner_first and verdict is None:
            level = by_scores.scores or (pair and pair[1])
            is_level = bool(level and level[0] == level[1])
            if (is_level and self.may_tie) or self._remarked(row, _DRAW_REMARKS):
                verdict = DRAWN
            elif is_level and status == PLAYED and not self._stopped_early(row):
                raise self._level(row, (self.score_columns or self.result_columns)[-1])
            else:
                verdict = FIRST
        if verdict is None:
            if unread and by_scores.verdict is None and status == PLAYED:
                raise unread
            return by_scores._replace(status=status)
        # A winner after level scores won on a tie-break. Any other difference is a mistake.
        if by_scores.verdict not in (None, DRAWN, verdict) and status == PLAYED:
            if self._stopped_early(row):
                return Result(verdict)
            raise self._disagrees(row, self.score_columns[0])
        if by_scores.scores or not pair:
            return Result(verdict, by_scores.scores, status)
        column, scores = pair
        if verdict == DRAWN and scores[0] != scores[1]:
            raise self._disagrees(row, column)
        # Beside a named winner, people write the winner's score first.
        return Result(
            verdict, scores[::-1] if compare(scores, lower_wins) == -verdict else scores, status
        )

    def _result_cells(self, row: Row) -> list[tuple[int, str]]:
        cells = [(column, row[1][column]) for column in self.result_columns]
        if not self.column_per_set:
            return cells
        played = [text for _column, text in cells if words.word(text) not in words.NO_VALUE]
        return [(self.result_columns[0], " ".join(played))]

    def _stopped_early(self, row: Row) -> bool:
        """Whoever retires or is disqualified loses, even when ahead."""
        return self._remarked(row, words.DID_NOT_FINISH)

    def _remarked(self, row: Row, meanings: frozenset[str]) -> bool:
        return any(words.word(row[1][column]) in meanings for column in self.remark_columns)

    def _from_scores(self, row: Row, lower_wins: bool) -> Result:
        first, second = self.score_columns
        one = self._score(row[1][first], lower_wins)
        two = self._score(row[1][second], lower_wins)
        if isinstance(one, float) and isinstance(two, float):
            return Result(compare((one, two), lower_wins), (one, two))
        if marks := read_marks(row[1][first], row[1][second]):
            return marks
        for column, score in ((first, one), (second, two)):
            if isinstance(score, str) and score not in words.DID_NOT_FINISH:
                if score in words.DID_NOT_START:
                    return Result(status=words.NOT_PLAYED)
                if (status := words.status_in(score)) not in (None, PLAYED):
                    return Result(status=status or PLAYED)
                if score not in words.NO_VALUE:
                    self.cells.read(row, column, lambda text: self.cells.score(text, lower_wins))
        out = [score in words.DID_NOT_FINISH for score in (one, two)]
        if any(out):
            return Result(out[1] - out[0])
        if isinstance(one, str) and isinstance(two, str):
            return NOTHING
        said_elsewhere = self.result_columns + self.remark_columns
        if self.winner_first or any(words.is_forfeit(row[1][c]) for c in said_elsewhere):
            return NOTHING
        message = _("One score is missing. Fill it in, or clear both if there is no result yet.")
        raise self.cells.bad(row, first if isinstance(one, str) else second, message)

    def _read_score(self, text: str, lower_wins: bool) -> float | str:
        try:
            return self.cells.score(text, lower_wins)
        except BadValue:
            return words.word(text)

    def _from_winner(self, row: Row) -> Result:
        column = self.winner_columns[0]
        if not (text := row[1][column]):
            return NOTHING
        named = self._side_named(row, text)
        if named is not None:
            return Result(named)
        if (named := self._side_named(row, words.without_forfeit(text))) is not None:
            return Result(named, status=words.status_in(text) or PLAYED)
        result = self.results.read(column, text)
        if isinstance(result, str) or result.scores or words.word(text) in words.WIN | words.LOSS:
            if (label := self.results.labels.get(header_key(text))) is not None:
                return Result(label)
            message = _("The winner is neither side. Write one side's name, or draw.")
            raise self.cells.bad(row, column, message)
        return result

    def _side_named(self, row: Row, text: str) -> int | None:
        key = self._name_key(text)
        sides = [
            [self._name_key(row[1][c]) for c in side if row[1][c]] for side in self.side_columns
        ]
        parts = re.split(r"[&+,/]| and ", re.sub(r" (?:wins?|won)$", "", key))
        for named in ({key}, {part.strip() for part in parts}):
            for verdict, members in zip((FIRST, SECOND), sides, strict=True):
                if named <= set(members):
                    return verdict
        return None

    def _disagrees(self, row: Row, column: int) -> BadRow:
        message = _(
            "This disagrees with the row's other columns about who won. Correct one of them. "
            "If the lower score wins, set that on the category (--lower-score-wins)."
        )
        return self.cells.bad(row, column, message)

    def _whose_score_first(self, row: Row, column: int) -> Refused:
        message = _("Say whose score comes first: --map side1=COLUMN --map side2=COLUMN")
        return Refused(self.cells.bad(row, column, message).problem)

    def _level(self, row: Row, column: int) -> BadRow:
        message = _(
            "The scores are level, yet the row names a winner. "
            'Write "draw" in a result column, or clear the scores if it was won.'
        )
        return self.cells.bad(row, column, message)


class DuelReader(LayoutReader):
    def __init__(self, table: Table, mapping: Mapping, options: Options, lower: LowerWins) -> None:
        super().__init__(table, mapping, options, lower)
        fields = ("side1", "side2") if mapping["side1"] else ("winner", "loser")
        self.names = [mapping[field] for field in fields]
        self.ids = [mapping["id1"], mapping["id2"]]
        keys = [header_key(table.header[columns[0]]) for columns in self.names]
        marks, swapped = mark_of(keys[0]) or (NUMBERS, 0)
        self.outcomes = DuelOutcomes(self.cells, mapping, keys, chess=marks is WHITE)
        self.names_opponents = "opp" in keys[1]
        self.first_side: int | None = None
        if not mapping["side1"]:
            if options.first_side:
                raise Refused(_("Winner and loser columns cannot say which side was first."))
        elif options.first_side:
            self.first_side = 0
        elif marks in (HOME, WHITE):
            self.first_side = swapped
        self._sides: dict[tuple[str, ...], tuple[Person, ...]] = {}

    def read_row(self, row: Row) -> None:
        status = self.status(row)
        if status == words.NOT_PLAYED or self._is_bye_or_blank(row):
            self.not_played.append(row[0])
            return
        category = self.category(row)
        verdict, scores, said = self.outcomes.read(row, self.lower_wins(category))
        status = said if status == PLAYED else status
        if status == words.NOT_PLAYED or (verdict is None and status != FORFEIT):
            self.not_played.append(row[0])
            return
        if self.outcomes.winner_first and row[1][self.names[0][0]].lower() in ("draw", "tie"):
            message = _('Name both players, and write "draw" in a result column.')
            raise self.cells.bad(row, self.names[0][0], message)
        # A walkover that names no winner is stored level. It is never rated.
        places = PLACES[verdict or DRAWN]
        one, two = scores or (None, None)
        sides = Side(self._side(row, 0), places[0], one), Side(self._side(row, 1), places[1], two)
        self.add(self.record(row, category, sides, status, self.first_side))

    def finish(self) -> None:
        self._check_not_one_players_diary()
        self._settle_mirrors()

    def _check_not_one_players_diary(self) -> None:
        """In a log of my own games, "W" means that I won, whichever side I was on."""
        mapping = self.mapping
        others_say = mapping["score1"] or mapping["winner"] or "result" in mapping.chosen
        if others_say or len(self.records) < 3:
            return
        always = set(self.records[0].people)
        for record in self.records:
            if not (always := always.intersection(record.people)):
                return
        person = always.pop()
        if always or len({person in record.sides[0].people for record in self.records}) == 1:
            return
        if (words.WIN | words.LOSS) & set(map(words.word, self.cells.values(mapping["result"]))):
            message = _(
                "{name} is in every match, so a win could be theirs or the first side's. If it is "
                'the first side\'s, give --map "result={column}". If not, add a winner column.'
            )
            column = self.table.label(mapping["result"][0])
            raise Refused(message.format(name=person.name, column=column))

    def _settle_mirrors(self) -> None:
        if not self.options.listed_twice and not self.names_opponents:
            return
        once, mirrored = _without_mirrors(self.records)
        if self.options.listed_twice:
            self.records = once
        elif len(mirrored) * 3 > len(self.records):
            message = _(
                "This row repeats an earlier one from the other side, as most rows do. If each "
                "match is listed twice, give --listed-twice. If not, change the two headers to "
                "side1 and side2."
            )
            raise Refused(Problem(message, mirrored[0].line))

    def cell_checks(self, row: Row) -> Iterator[Callable[[], object]]:
        yield from super().cell_checks(row)
        yield from (partial(self._side, row, side) for side in (0, 1))
        for column in self.outcomes.score_columns:
            yield partial(self.check_score, row, column)

    def _is_bye_or_blank(self, row: Row) -> bool:
        one, two = row[1][self.names[0][0]], row[1][self.names[1][0]]
        if one.lower() in words.BYE or two.lower() in words.BYE:
            return True
        return (
            self.outcomes.winner_first
            and one in words.NO_NAME
            and two in words.NO_NAME
            and not any(
                words.word(row[1][column]) not in words.NO_VALUE
                for column in self.outcomes.score_columns + self.outcomes.result_columns
            )
        )

    def _side(self, row: Row, side: int) -> tuple[Person, ...]:
        names, ids = self.names[side], self.ids[side]
        written = tuple([row[1][column] for column in names + ids])
        if (people := self._sides.get(written)) is None:
            people = self._sides[written] = self._read_side(row, names, ids)
        return people

    def _read_side(self, row: Row, names: Columns, ids: Columns) -> tuple[Person, ...]:
        people = []
        for column, id_column in zip_longest(names, ids[: len(names)]):
            text = row[1][column]
            external_id = "" if id_column is None else row[1][id_column]
            if text in words.NO_NAME and not external_id:
                continue
            if self.options.split and self.options.split in text:
                parts = text.split(self.options.split)
                people += [self.cells.person(row, column, part.strip()) for part in parts]
            else:
                people.append(self.cells.person(row, column, text, external_id))
        return tuple(people) or (self.cells.person(row, names[0], row[1][names[0]]),)


def _without_mirrors(records: list[Record]) -> tuple[list[Record], list[Record]]:
    waiting: Counter[object] = Counter()
    once, mirrored = [], []
    for record in records:
        one, two = ((frozenset(side.people), side.place) for side in record.sides)
        if waiting[mirror := (record.when, record.category, two, one)]:
            waiting[mirror] -= 1
            mirrored.append(record)
        else:
            waiting[record.when, record.category, one, two] += 1
            once.append(record)
    return once, mirrored
