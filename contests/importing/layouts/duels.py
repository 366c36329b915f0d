"""A row per match, with two sides."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from itertools import zip_longest

from django.utils.translation import gettext as _

from contests.importing import words
from contests.importing.headers import Columns
from contests.importing.layouts.base import LayoutReader, LowerWins
from contests.importing.layouts.duel_outcomes import DuelOutcomes
from contests.importing.layouts.results import DRAWN, FIRST, SECOND
from contests.importing.mapping import Mapping
from contests.importing.options import Options
from contests.importing.problems import Problem, Refused
from contests.importing.records import FORFEIT, PLAYED, Person, Record, Side
from contests.importing.side_headers import HOME, NUMBERS, WHITE, mark_of
from contests.importing.tables import Row, Table, header_key

PLACES = {FIRST: (1, 2), DRAWN: (1, 1), SECOND: (2, 1)}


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
