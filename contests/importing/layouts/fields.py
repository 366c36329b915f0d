"""Matches with any number of sides: on one row, or with a row for each participant."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from functools import lru_cache
from itertools import pairwise
from sys import intern
from typing import NamedTuple

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from contests.formats.ranks import ranks
from contests.importing import headers, words
from contests.importing.categories import Categories
from contests.importing.files import Row
from contests.importing.layouts.base import BadRow, Reader, listed_twice
from contests.importing.mapping import Layout, as_map, listed
from contests.importing.numbers import plain, read_place
from contests.importing.options import Answer, Question, Unclear, answer, meanings
from contests.importing.problems import BadValue, Problem, Refused
from contests.importing.records import FORFEIT, PLAYED, Guest, Person, Record, Side
from contests.importing.spec import Spec
from contests.names import name_key
from contests.set_scores import Sets, facing, read_sets, turned, write_sets

WON, DREW, LOST, LAST = 1, 1.5, 2, math.inf


class Finish(NamedTuple):
    """How one side ended. `order` is lower for better, and None while there is no result."""

    order: float | None = None
    score: float | None = None
    status: str = PLAYED


NO_FINISH, ABSENT = Finish(), Finish(status=words.NOT_PLAYED)
Entry = tuple[Sequence[Person], Finish]


@lru_cache(maxsize=4096)
def in_words(text: str) -> Finish | None:
    """DNF, DNS, a walkover or a blank: whatever is said in place of a number."""
    if (text := words.word(text)) in words.NO_VALUE:
        return NO_FINISH
    if text in words.DID_NOT_FINISH:
        return Finish(LAST)
    if text in words.DID_NOT_START:
        return ABSENT
    return Finish(LAST, status=FORFEIT) if words.status_in(text) == FORFEIT else None


def together(place: Finish, score: Finish) -> Finish:
    """The place decides, and the score is kept beside it, unless that is a DNF or a DNS."""
    out = score in (ABSENT, Finish(LAST))
    if place.status == PLAYED and (out or (place.order is None and score.score is None)):
        return score
    return Finish(place.order, score.score, FORFEIT if score.status == FORFEIT else place.status)


class FieldReader(Reader):
    """A row per match: numbered players, a finishing order, a column each, or packed sides."""

    def __init__(self, spec: Spec, categories: Categories) -> None:
        super().__init__(spec, categories)
        self.by_place = lru_cache(maxsize=4096)(self._by_place)

    def _by_place(self, text: str) -> Finish:
        if said := in_words(self.said("place", text)):
            return said
        try:
            place = read_place(text)
        except BadValue as error:
            raise Unclear(str(error), *meanings("place", text), skippable=True) from None
        if not place and not self.meaning("place", text):
            message = _("Some count places from 0, and some write 0 for a player who is out.")
            raise Unclear(message, *meanings("place", text, "number dnf dns"))
        return Finish(place)

    def by_score(self, text: str, lower_wins: bool) -> Finish:
        if said := in_words(self.said("score", text)):
            return said
        score = self.score(text, lower_wins)
        return Finish(score if lower_wins else -score, score)

    def finish_in(self, row: Row, index: int, lower_wins: bool) -> Finish:
        """From the `index`th of the place columns, the score columns or both."""
        places, scores = self.columns("place"), self.columns("score")
        score = self.cell(row, scores[index], self.by_score, lower_wins) if scores else NO_FINISH
        return together(self.cell(row, places[index], self.by_place), score) if places else score

    def close(self, record: Record, entries: Sequence[Entry]) -> None:
        ends = [finish for _people, finish in entries]
        places = ranks([LAST if end.order is None else end.order for end in ends])
        sides = [
            Side(tuple(e[0]), place, e[1].score) for e, place in zip(entries, places, strict=True)
        ]
        # One side's walkover forfeits a duel. In a larger field, the others still raced.
        raced = sum(end.status != FORFEIT for end in ends)
        status = FORFEIT if record.status == PLAYED and raced < min(2, len(ends)) else record.status
        self.add(record._replace(sides=tuple(sides), status=status))

    def no_result(self, line: int, column: str = "") -> Problem:
        message = _("A result is blank, though others in the match have one. Write it, DNF or DNS.")
        return Problem(message, line, column)

    def read_row(self, row: Row) -> None:
        status, category = self.status(row), self.category(row)
        entries = [entry for entry in self._entries(row, self.lower_wins(category)) if entry[0]]
        started = [entry for entry in entries if entry[1].status != words.NOT_PLAYED]
        blank = sum(finish.order is None for _people, finish in started)
        if status == words.NOT_PLAYED or blank == len(started) or len(started) < 2 <= len(entries):
            self.not_played.append(row[0])
        elif blank:
            raise BadRow(self.no_result(row[0]))
        else:
            record = self.record(row, category, (), status, 0 if self.options.first_side else None)
            self.close(record, self._with_named_winner(row, started))

    def _entries(self, row: Row, lower_wins: bool) -> Iterator[Entry]:
        spec, split = self.spec, self.options.split
        ranking = spec["place"] or spec["score"]
        if spec.layout is Layout.COLUMN_PER_PLAYER:
            for index, column in enumerate(ranking):
                if (finish := self.finish_in(row, index, lower_wins)) != NO_FINISH:
                    name = headers.WHAT_IT_HOLDS.sub("", self.table.header[column])
                    header = row[0], [name] * (column + 1)
                    yield self.cell(header, column, self.people, row[0], "", split), finish
        elif spec.layout is Layout.SLOTS:
            for index, column in enumerate(spec["player"]):
                finish = self.finish_in(row, index, lower_wins) if ranking else Finish(index)
                if not ranking and row[1][column].lstrip("-").isdigit():
                    self._check_holds_names(row, column)
                if row[1][column] not in words.NO_NAME or (ranking and finish != NO_FINISH):
                    yield self.cell(row, column, self.people, row[0], "", split), finish
        elif any(self.text(row, field) for field in ("sides", "place", "score")):
            column = spec["sides"][0]
            lists = {
                c: row[1][c].removesuffix(";").split(";")
                for c in (column, *spec["place"], *spec["score"])
            }
            count = len(lists[column])
            if wrong := [c for c, parts in lists.items() if row[1][c] and len(parts) != count]:
                message = _("The match has {count} sides. List as many values, like 1;2.")
                raise self.bad(row, wrong[0], message.format(count=count))
            for index in range(count):
                parts = [
                    lists[c][index].strip() if text and c in lists else ""
                    for c, text in enumerate(row[1])
                ]
                people = self.cell((row[0], parts), column, self.people, row[0], "", split or ",")
                yield people, self.finish_in((row[0], parts), 0, lower_wins)

    def _check_holds_names(self, row: Row, column: int) -> None:
        key, columns = self.spec.keys[column], self.spec["player"]
        if key and not headers.is_known(key) and not self.meaning("name", row[1][column]):
            answers = (
                answer(label, "map=player=", as_map(self.table, field, columns))
                for field, label in (
                    ("score", _("They are scores")),
                    ("place", _("They are places")),
                )
            )
            named = meanings("name", row[1][column], "name")
            raise self.bad(row, column, Unclear(_("This is a number."), *answers, *named))

    def _with_named_winner(self, row: Row, entries: list[Entry]) -> list[Entry]:
        """A winner column breaks a tie for first, and shows up scores read the wrong way round."""
        key = name_key(self.text(row, "winner"))
        named = next((e for e in entries if any(person.key == key for person in e[0])), None)
        beaten = named and any((end.order or 0) < (named[1].order or 0) for _p, end in entries)
        plays = any(person.key in key for people, _end in entries for person in people)
        if beaten or not (plays or words.word(key) in words.NO_VALUE | words.DRAW):
            lower = self.lower_answer() if beaten else []
            answers = *lower, answer(_("Leave the column out"), "map=winner=")
            error = Unclear(_("The other columns give another winner."), *answers, skippable=True)
            raise self.bad(row, self.spec["winner"][0], error)
        return [(e[0], e[1]._replace(order=-LAST)) if e is named else e for e in entries]


class Entrant(NamedTuple):
    line: int
    person: Person
    team: str
    finish: Finish
    mark: float | None  # WON, DREW or LOST, where a result column says so
    first: bool
    sets: Sets


class ParticipantReader(FieldReader):
    """Rows with the same match, date, round and category are one match."""

    def __init__(self, spec: Spec, categories: Categories) -> None:
        super().__init__(spec, categories)
        self.groups: dict[tuple[object, ...], tuple[Record, list[Entrant]]] = {}
        # Rows without a result, whose match may yet turn up with other rows.
        self.waiting: list[Row] = []
        # The keys of matches with a bad row; or their names, where the date is bad.
        self.spoiled: set[object] = set()
        self.absent: set[str] = set()
        self.rejections = 0
        self.keys = spec.keys
        about_finish = headers.matching(headers.ABOUT_THE_FINISH, self.keys)
        self.reasons = [c for c in about_finish if c in spec.unused + spec["remarks"]]

    def read_row(self, row: Row) -> None:
        category, match = self.category(row), self._match(row)
        status, finish, mark = self._finish(row, self.lower_wins(category))
        if words.NOT_PLAYED in (status, finish.status):
            self.absent.add(match)
            return
        has_start = words.word(self.text(row, "rating")) not in words.NO_VALUE
        for person in self.player(row) if has_start else ():
            if not isinstance(person, Guest):
                self.starts.setdefault((category, person), self.start(row))
        if finish.order is None:
            named = self.text(row, "player") or self.text(row, "player_id")
            self.waiting += [row] if named and (match or not has_start) else []
            return
        if not match and self.spec["match"]:
            above = answer(_("It is the same as above"), "fill-down")
            raise self.bad(row, self.spec["match"][0], Unclear(_("The match is blank."), above))
        team = self.text(row, "team")
        team = "" if team in words.NO_NAME else intern(name_key(team))
        for person in self.player(row):
            record, entrants = self.groups.get(key := self._key(row), (None, []))
            if record is None or record.status == PLAYED != status:
                line = record.line if record else row[0]
                self.groups[key] = (
                    self.record(row, category, (), status)._replace(line=line),
                    entrants,
                )
            entrants.append(
                Entrant(
                    row[0], person, team, finish, mark, self.flag(row, "first"), self._sets(row)
                )
            )

    def _sets(self, row: Row) -> Sets:
        text = self.text(row, "sets")
        try:
            return read_sets(text) if text and words.word(text) not in words.NO_VALUE else ()
        except ValidationError as error:
            raise self.bad(row, self.spec["sets"][0], error.messages[0]) from None

    def _finish(self, row: Row, lower_wins: bool) -> tuple[str, Finish, float | None]:
        """The status that the row gives its match, the participant's finish, and their W or L."""
        spec, mark = self.spec, None
        finish = self.finish_in(row, 0, lower_wins)
        for column in spec["result"][:1]:
            said = self._by_result(row, column)
            mark = said.order if said and said.order != LAST else None
            # An X or a T may tick the winner.
            if words.word(self.said("result", row[1][column])) in words.DRAW - {"x", "t"}:
                mark = DREW
            if spec["place"]:
                break
            if not said and "score" not in self.options.mapping:
                answers = meanings("result", row[1][column])
                error = Unclear(_("This is not W, D or L."), *answers, skippable=True)
                raise self.bad(row, column, error)
            # Often only the winner is marked.
            unmarked = said in (None, NO_FINISH) and finish.score is not None
            finish = together(Finish(LOST) if unmarked else said or NO_FINISH, finish)
        for column in self.reasons if finish.order in (None, LAST) else ():
            if (reason := in_words(row[1][column]) or NO_FINISH) != NO_FINISH:
                finish = reason._replace(score=finish.score)
        # A status is the match's (void), one entrant's (DNF), or a remark on a finish (+1 lap).
        status, forfeit = PLAYED, self.marked_forfeit(row)
        for column in spec["status"] + spec["result"]:
            own = in_words(text := self.said("status", row[1][column])) or NO_FINISH
            if own.status == FORFEIT:
                forfeit = True
            elif own != NO_FINISH:
                finish = own._replace(score=finish.score)
            elif status == PLAYED:
                status = words.status_in(text) or PLAYED
        if forfeit:
            finish = Finish(LAST if finish.order is None else finish.order, finish.score, FORFEIT)
        return status, finish, mark

    def _by_result(self, row: Row, column: int) -> Finish | None:
        text = words.word(self.said("result", row[1][column]))
        if headers.WIN_FLAG.fullmatch(self.keys[column]):
            text = {"1": "w", "0": "l"}.get(text.removesuffix(".0"), text)
        if text in words.WIN or text in words.DRAW or text in words.LOSS:
            return Finish(LOST if text in words.LOSS else WON)
        if (said := in_words(text)) or self.keys[column] != "winner":
            return said
        own = {name_key(self.text(row, field)) for field in ("player", "team")}
        return Finish(WON if name_key(row[1][column]) in own else LOST)

    def reject(self, row: Row, bad: BadRow) -> None:
        super().reject(row, bad)
        self.rejections += len(bad.problems)
        self.spoiled.add(self._key_if_readable(row) or self._match(row))
        if self.spec["match"] and not self._match(row):
            self.spoiled.add(None)

    def finish(self) -> None:
        # A row that fits no match could belong to any, so none could safely be kept.
        unplaced = len(self.problems) > self.rejections or None in self.spoiled
        fixtures: dict[object, int] = {}
        column = (self.spec["place"] or self.spec["score"] or self.spec["result"])[0]
        for row in self.waiting:
            if (key := self._key_if_readable(row)) in self.groups:
                self.spoiled.add(key)
                self.problems.append(self.no_result(row[0], self.table.label(column)))
            else:
                fixtures.setdefault((self._match(row), self.text(row, "date")), row[0])
        self.not_played += fixtures.values()
        spread = self._spread()
        for key in list(self.groups):
            record, entrants = self.groups.pop(key)
            lines = {entrant.line for entrant in entrants}
            try:
                if key not in self.spoiled and key[0] not in self.spoiled:
                    self._close(record, entrants, str(key[0]), spread=key[0] in spread)
                    continue
            except BadRow as bad:
                self.problems += bad.problems
                lines -= {problem.line for problem in bad.problems}
            if self.options.skip_invalid and not unplaced:
                message = _("Left out with the rest of its match.")
                self.problems += [Problem(message, line) for line in sorted(lines)]
        if unplaced:
            raise Refused(self.problems)

    def _spread(self) -> set[object]:
        """Match names found on several dates, unless a player's return shows that they recur."""
        fields: dict[object, list[list[Entrant]]] = defaultdict(list)
        for key, (_record, entrants) in self.groups.items():
            fields[key[0]].append(entrants)
        people = {
            k: [e.person for each in f for e in each] for k, f in fields.items() if k and f[1:]
        }
        return {match for match, found in people.items() if len(set(found)) == len(found)}

    def _close(self, record: Record, entrants: list[Entrant], match: str, *, spread: bool) -> None:
        spec, lower_wins = self.spec, self.lower_wins(record.category)
        if spec["place"] and spread and 1 < min(e.finish.order or 0 for e in entrants) < LAST:
            message = _("Other rows of this match have another date or round. Make them agree.")
            raise BadRow(Problem(message, record.line, value=match))
        if not spec["match"]:
            self._check_is_one_match(record, entrants)
        if spec["place"] and spec["result"]:
            self._check_marks(entrants)
        teams: dict[str | int, list[Entrant]] = defaultdict(list)
        seen = set()
        for entrant in entrants:
            if entrant.person in seen:
                raise BadRow(listed_twice(entrant.person, entrant.line))
            seen.add(entrant.person)
            teams[entrant.team or entrant.line].append(entrant)
        if len(teams) == 1 and match in self.absent:
            self.not_played.append(record.line)
            return
        ends = [self._team_finish(members, lower_wins) for members in teams.values()]
        _check_ties(record, [members[0].mark for members in teams.values()], ends)
        if spec["result"] and not spec["place"]:
            ends = self._losers_by_score(record, ends, lower_wins)
        people = [[member.person for member in members] for members in teams.values()]
        first = [index for index, members in enumerate(teams.values()) if members[0].first]
        record = record._replace(first_side=first[0] if len(first) == 1 else None)
        if told := [entrant for entrant in entrants if entrant.sets]:
            record = record._replace(sets=self._agreed_sets(told, people[0], ends))
        self.close(record, list(zip(people, ends, strict=True)))

    def _agreed_sets(self, told: list[Entrant], first: list[Person], ends: list[Finish]) -> str:
        """A row has its own side's points first, unless the scores show otherwise."""
        scores = tuple(end.score for end in ends)
        found = {facing(e.sets if e.person in first else turned(e.sets), scores) for e in told}
        if len(found) > 1 or not all(found):
            message = _(
                "The set scores need two sides, whose scores are the sets won in every row."
            )
            leave_out = answer(_("Leave the column out"), "map=sets=")
            raise BadRow(Question(message, told[0].line, answers=(leave_out,), skippable=True))
        return write_sets(found.pop())

    def _check_is_one_match(self, record: Record, entrants: list[Entrant]) -> None:
        orders = [entrant.finish.order for entrant in entrants]
        if self.spec["place"]:
            # Two firsts and a second are two matches, unless teams or a gap explain the tie.
            firsts = {e.team or e.line for e in entrants if e.finish.order == 1}
            clear = len(firsts) < 2 or 2 not in orders
        else:
            clear = len(orders) == 2 or isinstance(record.when, datetime)
        if not clear and self.spec["date"]:
            by_date = answer(
                _("Each date is one match"), as_map(self.table, "match", self.spec["date"])
            )
            message = _("No column says which rows make one match. Name it, if there is one.")
            raise Refused(
                Question(message, record.line, answers=(by_date,), usage="--map match=COLUMN")
            )
        if not clear and self.spec["place"]:
            raise Refused(
                Problem(_("Add a column that says which rows make one match."), record.line)
            )

    def _check_marks(self, entrants: list[Entrant]) -> None:
        def order(entrant: Entrant) -> float:
            return entrant.finish.order or 0

        winner = max((e for e in entrants if e.mark in (WON, DREW)), key=order, default=None)
        loser = min((e for e in entrants if e.mark == LOST), key=order, default=None)
        if winner and loser and order(loser) <= order(winner):
            message = _("The place disagrees with the result, here and on line {0}.")
            first, second = sorted((winner.line, loser.line))
            answers = self._go_by("result", "place"), self._go_by("place", "result")
            raise BadRow(Question(message.format(second), first, answers=answers, skippable=True))

    def _go_by(self, field: str, instead_of: str) -> Answer:
        label = _("Go by {0}").format(listed(self.table, self.spec[field]))
        return answer(label, as_map(self.table, instead_of))

    def _team_finish(self, members: list[Entrant], lower_wins: bool) -> Finish:
        finish = members[0].finish
        if len(members) == 1:
            return finish
        by_score = not self.spec["place"] and not self.spec["result"]
        if any(member.finish.status == FORFEIT for member in members):
            finish = finish._replace(status=FORFEIT)
        scores = [member.finish.score for member in members]
        if self.options.sum_team_scores and None not in scores:
            total = sum(score or 0 for score in scores)
            if by_score:
                return Finish(total if lower_wins else -total, total, finish.status)
            finish = finish._replace(score=total)
        elif len(set(scores)) > 1:
            finish = finish._replace(score=None)
        if apart := [member for member in members if member.finish.order != finish.order]:
            answers = [answer(_("Each player competes alone"), "map=team=")]
            if by_score and None not in scores:
                answers.append(answer(_("Add up their scores"), "sum-team-scores"))
            message = _("Teammates have different results.")
            raise Refused(Question(message, apart[0].line, "", apart[0].team, tuple(answers)))
        return finish

    def _losers_by_score(
        self, record: Record, ends: list[Finish], lower_wins: bool
    ) -> list[Finish]:
        """W and L leave the losers level, so scores order them."""
        ranked = [end for end in ends if end.order != LAST]
        if any(end.score is None for end in ranked):
            if all(end.order == LOST for end in ranked):
                message = _("Nobody in this match is marked as its winner. Mark one side.")
                raise BadRow(Problem(message, record.line, value=record.title))
            return ends
        behind = {end: (end.score or 0) * (1 if lower_wins else -1) for end in ranked}
        lost = [end for end in ranked if end.order == LOST]
        best_loser = min((behind[end] for end in lost), default=LAST)
        if any(end.order == WON and behind[end] > best_loser for end in ranked):
            if "result" in self.options.mapping:
                return ends
            label = self._go_by("result", "score").label
            marked = answer(label, as_map(self.table, "result", self.spec["result"]))
            answers = marked, self._go_by("score", "result"), *self.lower_answer()
            message = _("The marked winner does not have the best score.")
            raise BadRow(Question(message, record.line, answers=answers))
        places = dict(zip(lost, ranks([behind[end] for end in lost]), strict=True))
        return [end._replace(order=WON + places[end]) if end in places else end for end in ends]

    def _match(self, row: Row) -> str:
        return plain(" ".join([row[1][column] for column in self.spec["match"]]))

    def _key(self, row: Row) -> tuple[object, ...]:
        category = self.category(row).casefold()
        return self._match(row), self.when(row), self.text(row, "round"), intern(category)

    def _key_if_readable(self, row: Row) -> tuple[object, ...] | None:
        with suppress(BadRow):
            return self._key(row)
        return None


def _check_ties(record: Record, marks: list[float | None], ends: list[Finish]) -> None:
    """A draw is with someone who did not win, and two sides both win only on level scores."""
    disagree = marks == [WON, WON] and (ends[0].score is None or ends[0].score != ends[1].score)
    for order in {end.order for mark, end in zip(marks, ends, strict=True) if mark == DREW}:
        level = [mark for mark, end in zip(marks, ends, strict=True) if end.order == order]
        disagree |= len(level) < 2 or WON in level
    if disagree:
        message = _("This match's rows disagree about who won or drew. Correct one.")
        raise BadRow(Problem(message, record.line, value=record.title))


def check_places_follow_scores(reader: Reader) -> None:
    """A "position" can be a seat, and a new category must learn which way its scores run."""
    spec = reader.spec
    if not (spec["place"] and spec["score"]) or {"place", "score"} & spec.options.mapping.keys():
        return
    against, along = None, False
    for record in reader.records:
        scored = sorted((side.place, side.score) for side in record.sides if side.score is not None)
        for better, worse in pairwise(scored):
            if better[0] != worse[0] and better[1] != worse[1]:
                if (better[1] < worse[1]) == reader.lower_wins(record.category):
                    along = True
                else:
                    against = against or record
    if against is None or spec.rules:
        return
    backwards = (
        not (along or spec.options.lower_score_wins)
        and reader.categories[against.category].pk is None
    )
    if backwards or "place" not in spec.keys[spec["place"][0]]:
        answers = (
            *([answer(_("The lower score wins"), "lower-score-wins")] if backwards else ()),
            answer(_("Go by the places"), as_map(spec.table, "place", spec["place"])),
            answer(_("Go by the scores"), "map=place="),
        )
        message = _("A better place has a worse score here.")
        raise Refused(Question(message, against.line, answers=answers))
