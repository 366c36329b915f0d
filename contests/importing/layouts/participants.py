"""A row per participant. Rows with the same match, date, round and category are one match."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from itertools import pairwise
from sys import intern
from typing import NamedTuple

from django.utils.translation import gettext as _

from contests.importing import headers, words
from contests.importing.cells import BadRow, Cells, read_start
from contests.importing.files import Row, Table, header_key
from contests.importing.layouts.base import LayoutReader, LowerWins, listed_twice
from contests.importing.layouts.finishes import (
    LAST,
    LOST,
    NO_FINISH,
    Finish,
    by_place,
    by_result,
    by_score,
    by_win_flag,
    forfeited,
    in_words,
    losers_by_score,
    no_result,
    ranked,
    status_of,
    together,
)
from contests.importing.mapping import Mapping
from contests.importing.numbers import plain
from contests.importing.options import Options
from contests.importing.problems import BadValue, Problem, Refused
from contests.importing.records import FORFEIT, PLAYED, Person, Record, Side
from contests.names import name_key


class EntrantFinishes:
    def __init__(self, cells: Cells, mapping: Mapping) -> None:
        self.cells, self.mapping = cells, mapping
        keys = [header_key(name) for name in cells.table.header]
        is_flag = any(headers.WIN_FLAG.fullmatch(keys[column]) for column in mapping["result"][:1])
        used = {column for columns in mapping.columns.values() for column in columns}
        about_finish = headers.matching(headers.ABOUT_THE_FINISH, keys)
        self._reasons = [c for c in about_finish if c not in used or c in mapping["remarks"]]
        self._by_result = by_win_flag if is_flag else by_result

    def read(self, row: Row, lower_wins: bool) -> tuple[str, Finish]:
        """The status that the row gives its match, and the participant's own finish."""
        read, mapping = self.cells.read, self.mapping
        finish = NO_FINISH
        if scores := mapping["score"]:
            finish = read(row, scores[0], lambda t: by_score(self.cells, t, lower_wins))
        if mapping["place"]:
            finish = together(read(row, mapping["place"][0], by_place), finish)
        elif results := mapping["result"]:
            try:
                said = read(row, results[0], self._by_result)
            except BadRow:
                if not scores or "score" not in mapping.chosen:
                    raise
                if finish.score is not None:
                    finish = finish._replace(order=LOST)
            else:
                # Often only the winner is marked.
                unmarked = said == NO_FINISH and finish.score is not None
                finish = together(Finish(LOST) if unmarked else said, finish)
        for column in self._reasons if finish.order in (None, LAST) else ():
            if (reason := in_words(row[1][column]) or NO_FINISH) != NO_FINISH:
                finish = reason._replace(score=finish.score)
        # A status is the match's (void), one entrant's (DNF), or a remark on a finish (+1 lap).
        status = PLAYED
        for column in mapping["status"] + mapping["result"]:
            own = in_words(row[1][column]) or NO_FINISH
            if own.status == FORFEIT:
                finish = forfeited(finish)
            elif own != NO_FINISH:
                finish = own._replace(score=finish.score)
            elif status == PLAYED:
                status = words.status_in(row[1][column]) or PLAYED
        return status, finish


class Entrant(NamedTuple):
    line: int
    person: Person
    team: str
    finish: Finish
    first: bool


class Teams:
    def __init__(self, table: Table, mapping: Mapping, options: Options) -> None:
        self.column = table.label(mapping["team"][0]) if mapping["team"] else ""
        self.by_score = not mapping["place"] and not mapping["result"]
        self.sum_scores = options.sum_team_scores

    def sides(
        self, entrants: list[Entrant], lower_wins: bool
    ) -> tuple[list[tuple[tuple[Person, ...], Finish]], int | None]:
        """Each side with its finish, and which of them was first or at home."""
        teams: dict[str | int, list[Entrant]] = {}
        seen = set()
        for entrant in entrants:
            if entrant.person in seen:
                raise BadRow(listed_twice(entrant.person, entrant.line))
            seen.add(entrant.person)
            teams.setdefault(entrant.team or entrant.line, []).append(entrant)
        sides = [
            (tuple([member.person for member in members]), self._finish(members, lower_wins))
            for members in teams.values()
        ]
        first = [index for index, members in enumerate(teams.values()) if members[0].first]
        return sides, first[0] if len(first) == 1 else None

    def _finish(self, members: list[Entrant], lower_wins: bool) -> Finish:
        finish = members[0].finish
        if len(members) == 1:
            return finish
        if any(member.finish.status == FORFEIT for member in members):
            finish = finish._replace(status=FORFEIT)
        scores = [member.finish.score for member in members]
        if self.sum_scores and None not in scores:
            total = sum(score or 0 for score in scores)
            if self.by_score:
                return Finish(total if lower_wins else -total, total, finish.status)
            finish = finish._replace(score=total)
        elif len(set(scores)) > 1:
            finish = finish._replace(score=None)
        for member in members:
            if member.finish.order != finish.order:
                raise self._differ(member)
        return finish

    def _differ(self, member: Entrant) -> Refused:
        if self.by_score:
            message = _(
                "Teammates have different scores. Give --sum-team-scores to add them up, "
                "or --map team= if each player competes alone."
            )
        else:
            message = _(
                "Teammates have different places. Correct them, "
                "or give --map team= if each player competes alone."
            )
        # Not skippable: in the matches left, teammates would tie only by chance.
        return Refused(Problem(message, member.line, self.column, member.team))


def check_is_one_match(mapping: Mapping, record: Record, entrants: list[Entrant]) -> None:
    orders = [entrant.finish.order or 0 for entrant in entrants]
    if mapping["place"]:
        # Two firsts and a second are two matches, unless teams or a gap explain the tie.
        firsts = {e.team or e.line for e in entrants if e.finish.order == 1}
        clear = len(firsts) < 2 or 2 not in orders
    else:
        clear = len(orders) == 2 or not mapping["date"] or isinstance(record.when, datetime)
    if not clear:
        message = _(
            "No column says which rows make one match. Name it with --map match=COLUMN, "
            "which may be the date column if each date is one match."
        )
        raise Refused(Problem(message, record.line))


def check_places_are_results(table: Table, mapping: Mapping, records: list[Record]) -> None:
    """A "position" can be a seat and a "rank" a seeding. Then the scores do not follow it."""
    if not (mapping["place"] and mapping["score"]) or mapping.chosen & {
        "place",
        "score",
    }:
        return
    if table.header[mapping["place"][0]].casefold() == "place":
        return
    seen = Counter(frozenset(_score_directions(r.sides)) for r in records)
    telling = seen.total() - seen[frozenset()]
    if max(seen[frozenset({1})], seen[frozenset({-1})]) < telling * 0.7:
        message = _(
            'Columns "{place}" and "{score}" often disagree about who won. Give '
            '--map "place={place}" to go by the first, or --map place= to go by the scores.'
        )
        place, score = (table.label(mapping[name][0]) for name in ("place", "score"))
        raise Refused(message.format(place=place, score=score))


def _score_directions(sides: Sequence[Side]) -> set[int]:
    """1 if some better place has the higher score, and -1 if some has the lower."""
    scored = sorted((side.place, side.score) for side in sides if side.score is not None)
    return {
        1 if better[1] > worse[1] else -1
        for better, worse in pairwise(scored)
        if better[0] != worse[0] and better[1] != worse[1]
    }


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
        finish = forfeited(finish) if self.marked_forfeit(row) else finish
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
                    self.problems.append(self.cells.bad(row, column, no_result()).problem)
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
                ends = losers_by_score(ends, self.lower_wins(record.category))
            except BadValue as error:
                raise BadRow(Problem(str(error), record.line, value=match)) from None
            sides = [(people, end) for (people, _finish), end in zip(sides, ends, strict=True)]
        self.zero_places.note(record.line, ends)
        status = status_of(ends, record.status)
        self.add(record._replace(sides=ranked(sides), status=status, first_side=first))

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
