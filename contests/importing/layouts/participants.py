"""A row per participant. Rows with the same match, date, round and category are one match."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from sys import intern

from django.utils.translation import gettext as _

from contests.importing import words
from contests.importing.cells import BadRow
from contests.importing.layouts import finishes
from contests.importing.layouts.base import LayoutReader, LowerWins
from contests.importing.layouts.doubts import check_is_one_match, check_places_are_results
from contests.importing.layouts.entrant_finishes import EntrantFinishes
from contests.importing.layouts.finishes import LAST
from contests.importing.layouts.teams import Entrant, Teams
from contests.importing.mapping import Mapping
from contests.importing.numbers import plain
from contests.importing.options import Options
from contests.importing.problems import BadValue, Problem, Refused
from contests.importing.records import PLAYED, Person, Record
from contests.importing.starts import read_start
from contests.importing.tables import Row, Table
from contests.names import name_key


@dataclass(slots=True)
class Group:
    record: Record
    entrants: list[Entrant] = field(default_factory=list)


class ParticipantReader(LayoutReader):
    def __init__(self, table: Table, mapping: Mapping, options: Options, lower: LowerWins) -> None:
        super().__init__(table, mapping, options, lower)
        self.teams = Teams(table, mapping, options)
        self.finishes = EntrantFinishes(self.cells, mapping)
        self.groups: dict[tuple[object, ...], Group] = {}
        # Rows without a result or with a fault, whose match may yet turn up with other rows.
        self.waiting: defaultdict[str, list[Row]] = defaultdict(list)
        self.rejected: defaultdict[str, list[Row]] = defaultdict(list)
        self.absent: set[str] = set()
        self.rejections = 0

    def read_row(self, row: Row) -> None:
        category, match = self.category(row), self._match(row)
        status, finish = self.finishes.read(row, self.lower_wins(category))
        finish = finishes.forfeited(finish) if self.marked_forfeit(row) else finish
        if words.NOT_PLAYED in (status, finish.status):
            self.absent.add(match)
            return
        has_start = words.word(self.text(row, "rating")) not in words.NO_VALUE
        if has_start:
            start = read_start(self.cells, self.mapping.columns, row)
            self.starts.setdefault((category, self._person(row)), start)
        if finish.order is None:
            named = any(self.text(row, name) for name in ("player", "player_id"))
            if named and (match or not has_start):
                self.waiting[match].append(row)
            return
        if not match and self.mapping["match"]:
            message = _('The match is blank. Fill it in, or give --fill-down for "as above".')
            raise self.cells.bad(row, self.mapping["match"][0], message)
        team = self.text(row, "team")
        team = "" if team in words.NO_NAME else intern(name_key(team))
        entrant = Entrant(row[0], self._person(row), team, finish, self.flag(row, "first"))
        key = self._key(row)
        if (group := self.groups.get(key)) is None:
            group = self.groups[key] = Group(self.record(row, category, (), status))
        elif group.record.status == PLAYED != status:
            group.record = self.record(row, category, (), status)._replace(line=group.record.line)
        group.entrants.append(entrant)

    def cell_checks(self, row: Row) -> Iterator[Callable[[], object]]:
        yield from super().cell_checks(row)
        yield partial(self._person, row)

    def reject(self, row: Row, problem: Problem) -> None:
        super().reject(row, problem)
        self.rejected[self._match(row)].append(row)
        self.rejections += 1

    def finish(self) -> None:
        # A row that fits no match could belong to any, so none could safely be kept.
        unplaced = len(self.problems) > self.rejections or (
            self.mapping["match"] and "" in self.rejected
        )
        spoiled = self._spoiled()
        spread = self._spread()
        for key in list(self.groups):
            group = self.groups.pop(key)
            lines = [entrant.line for entrant in group.entrants]
            try:
                if key not in spoiled and key[0] not in spoiled:
                    self._close(group, str(key[0]), spread=key[0] in spread)
                    continue
            except BadRow as bad:
                self.problems.append(bad.problem)
                lines.remove(bad.problem.line or lines[0])
            if self.options.skip_invalid and not unplaced:
                message = _("Left out with the rest of its match.")
                self.problems += [Problem(message, line) for line in lines]
        if unplaced:
            raise Refused(self.problems)
        check_places_are_results(self.table, self.mapping, self.records)

    def _spread(self) -> set[object]:
        """Match names found on several dates, unless a player's return shows that they recur."""
        dates = Counter(key[0] for key in self.groups)
        people: defaultdict[object, list[Person]] = defaultdict(list)
        for key, group in self.groups.items():
            if dates[key[0]] > 1:
                people[key[0]] += [entrant.person for entrant in group.entrants]
        return {match for match, found in people.items() if len(set(found)) == len(found)}

    def _spoiled(self) -> set[object]:
        """The keys of matches with a bad or blank row; or their names, where the date is bad."""
        spoiled: set[object] = set()
        for match, rows in self.rejected.items():
            spoiled.update(self._key_if_readable(row) or match for row in rows)
        column = (self.mapping["place"] or self.mapping["score"] or self.mapping["result"])[0]
        fixtures: dict[object, int] = {}
        for match, rows in self.waiting.items():
            for row in rows:
                if (key := self._key_if_readable(row)) in self.groups:
                    spoiled.add(key)
                    self.problems.append(self.cells.bad(row, column, finishes.no_result()).problem)
                else:
                    fixtures.setdefault((match, self.text(row, "date")), row[0])
        self.not_played += fixtures.values()
        return spoiled

    def _close(self, group: Group, match: str, *, spread: bool) -> None:
        record, entrants = group.record, group.entrants
        if self.mapping["place"] and spread and match:
            best = min(entrant.finish.order or 0 for entrant in entrants)
            if 1 < best < LAST:
                message = _("Other rows of this match have another date or round. Make them agree.")
                raise BadRow(Problem(message, record.line, value=match))
        if not self.mapping["match"]:
            check_is_one_match(self.mapping, record, entrants)
        sides, first = self.teams.sides(entrants, self.lower_wins(record.category))
        if len(sides) == 1 and match in self.absent:
            self.not_played.append(record.line)
            return
        ends = [finish for _people, finish in sides]
        if self.mapping["result"] and self.mapping["score"] and not self.mapping["place"]:
            try:
                ends = finishes.losers_by_score(ends, self.lower_wins(record.category))
            except BadValue as error:
                raise BadRow(Problem(str(error), record.line, value=match)) from None
            sides = [(people, end) for (people, _finish), end in zip(sides, ends, strict=True)]
        self.zero_places.note(record.line, ends)
        status = finishes.status_of(ends, record.status)
        self.add(record._replace(sides=finishes.ranked(sides), status=status, first_side=first))

    def _person(self, row: Row) -> Person:
        columns = self.mapping["player"] or self.mapping["player_id"]
        name = " ".join([row[1][column] for column in self.mapping["player"]]).strip()
        return self.cells.person(row, columns[0], name, self.text(row, "player_id"))

    def _match(self, row: Row) -> str:
        return plain(" ".join([row[1][column] for column in self.mapping["match"]]))

    def _key(self, row: Row) -> tuple[object, ...]:
        category = self.category(row).casefold()
        return self._match(row), self.dates.read(row), self.text(row, "round"), intern(category)

    def _key_if_readable(self, row: Row) -> tuple[object, ...] | None:
        try:
            return self._key(row)
        except BadRow:
            return None
