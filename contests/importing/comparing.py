"""Rows without a receipt, held against the site: already there, changed, or really new."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from datetime import date, datetime, timedelta
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from django.db.models import QuerySet
from django.utils import timezone

from contests.formats.ranks import ranks
from contests.importing.categories import Categories
from contests.importing.dates import moment
from contests.importing.receipts import Claims, Given
from contests.importing.records import Person, Record
from contests.models import Import, Match
from contests.transactions import id_batches

Team = tuple[int, ...]

# So many rows that agree line by line, in all but their dates, are the same file.
LINES_THAT_SHOW_A_COPY = 3
NAMESAKES_TRIED = 5


class Shape(NamedTuple):
    category_id: int | None
    day: date
    time: datetime | None
    # Each team with its place, and the scores, in order of their players' ids.
    outcome: tuple[tuple[Team, int], ...]
    scores: tuple[float | None, ...]
    status: str
    first: Team | None
    neutral: bool
    title: str

    @property
    def players(self) -> Team:
        return tuple(sorted([player for team, _place in self.outcome for player in team]))

    def could_coincide(self, other: "Shape") -> bool:
        return self.time is None or other.time is None or self.time == other.time

    def named_apart(self, other: "Shape") -> bool:
        return bool(self.title and other.title) and self.title != other.title

    def same_result(self, other: "Shape") -> bool:
        """What only one of the two records, such as scores, is no disagreement."""
        pairs = zip(self.scores, other.scores, strict=False)
        return (
            (self.outcome, self.status) == (other.outcome, other.status)
            and all(mine is None or theirs is None or mine == theirs for mine, theirs in pairs)
            and (
                None in (self.first, other.first)
                or (self.first, self.neutral) == (other.first, other.neutral)
            )
        )


def day_of(when: date) -> date:
    return timezone.localdate(when) if isinstance(when, datetime) else when


def shape_of(record: Record, category_id: int | None, numbers: Mapping[Person, int]) -> Shape:
    teams = [tuple(sorted([numbers[person] for person in side.people])) for side in record.sides]
    sides = [(team, side.place, side.score) for team, side in zip(teams, record.sides, strict=True)]
    return Shape(
        category_id,
        day_of(record.when),
        record.when if isinstance(record.when, datetime) else None,
        *_outcome(sides),
        record.status,
        None if record.first_side is None else teams[record.first_side],
        record.neutral,
        record.title,
    )


def stored_shapes(matches: QuerySet[Match]) -> Iterator[tuple[int, Shape]]:
    zone = timezone.get_current_timezone()
    rows = matches.filter(participants__isnull=False).values_list(
        *("pk", "category_id", "played_at", "time_known", "status", "first_side", "neutral"),
        *("title", "participants__side", "participants__place", "participants__score"),
        "participants__player_id",
    )
    for pk, group in groupby(rows.order_by("pk").iterator(), itemgetter(0)):
        members = sorted(group, key=itemgetter(8, 11))
        _pk, category_id, played_at, timed, status, first, neutral, title = members[0][:8]
        sides = {}
        for number, side in groupby(members, itemgetter(8)):
            team = list(side)
            sides[number] = tuple([row[11] for row in team]), team[0][9], team[0][10]
        yield (
            pk,
            Shape(
                category_id,
                played_at.astimezone(zone).date(),
                played_at if timed else None,
                *_outcome(list(sides.values())),
                status,
                sides[first][0] if first in sides else None,
                neutral,
                title,
            ),
        )


def _outcome(
    sides: list[tuple[Team, int, float | None]],
) -> tuple[tuple[tuple[Team, int], ...], tuple[float | None, ...]]:
    teams, places, scores = zip(*sorted(sides, key=itemgetter(0)), strict=True)
    return tuple(zip(teams, ranks(places), strict=True)), scores


class Comparison:
    """Pairs records, by their index, with stored matches. Neither is used twice."""

    def __init__(
        self,
        records: list[Record],
        claims: Claims,
        categories: Categories,
        numbers: dict[Person, int],
    ) -> None:
        self.records, self.claims = records, claims
        self.categories, self.numbers = categories, numbers
        self.same: dict[int, int] = {}
        self.changed: dict[int, int] = {}
        self.continues: int | None = None
        self._taken = set(claims.matches)

    def compare(self, file_name: str, file_digest: str) -> list[int]:
        """Returns the matches that earlier versions of the file gave, and this one lacks."""
        if not self.records:
            return []
        span = day_of(self.records[0].when), day_of(self.records[-1].when)
        same_days = list(self._on_the_same_days())
        by_fixture = _index(same_days, _fixture)
        self._pair(self.same, by_fixture, _fixture, _is_same)

        related, in_place = self._earlier_versions(file_name, file_digest)
        gone = [given for given in self.claims.unclaimed if given.source_id in related]
        shapes = self._load(gone)

        self._pair(self.changed, by_fixture, _fixture, _is_same_fixture)
        fields = [(pk, shape) for pk, shape in same_days if len(shape.outcome) > 2]
        self._pair(self.changed, _index(fields, _event), _event, _is_same_field)
        self._pair(self.changed, _index(shapes.items(), _day), _day, _shares_players)
        in_span = [(pk, shape) for pk, shape in shapes.items() if span[0] <= shape.day <= span[1]]
        self._pair(self.changed, _index(in_span, _result), _result, Shape.same_result)
        by_line = {g.line: g.match_id for g in gone if g.source_id in in_place}
        for index in self.unpaired() if by_line else ():
            pk = by_line.get(self.records[index].line, 0)
            if pk in shapes and pk not in self._taken:
                self.changed[index] = pk
                self._taken.add(pk)
        return sorted(pk for pk, _shape in in_span if pk not in self._taken)

    def unpaired(self) -> list[int]:
        return [i for i in self.claims.fresh if i not in self.same and i not in self.changed]

    def _earlier_versions(self, file_name: str, file_digest: str) -> tuple[set[int], set[int]]:
        """The imports of this file, and those of them whose line numbers still hold."""
        done = Import.objects.filter(state=Import.State.DONE)
        copies = set(done.filter(file_digest=file_digest).values_list("pk", flat=True))
        if not copies and not self.claims.related:
            here = {given.source_id for given in self.claims.unclaimed}
            namesakes = done.filter(file_name=file_name).values_list("pk", flat=True)
            latest = sorted(here.intersection(namesakes))[-NAMESAKES_TRIED:]
            copies = set(filter(self._differs_only_in_dates, latest))
        first_of = {pk: first or pk for pk, first in done.values_list("pk", "continues")}

        def with_their_versions(imports: set[int]) -> set[int]:
            firsts = {first_of.get(pk) for pk in imports}
            return {pk for pk, first in first_of.items() if first in firsts}

        related = with_their_versions(self.claims.related | copies)
        self.continues = min(map(first_of.__getitem__, related), default=None)
        return related, with_their_versions(self.claims.in_place | copies)

    def _shape(self, index: int) -> Shape:
        record = self.records[index]
        return shape_of(record, self.categories[record.category].pk, self.numbers)

    def _pair(
        self,
        pairs: dict[int, int],
        stored: dict[Hashable, list[tuple[int, Shape]]],
        key: Callable[[Shape], Hashable],
        fits: Callable[[Shape, Shape], bool],
    ) -> None:
        for index in self.unpaired() if stored else ():
            shape = self._shape(index)
            candidates = stored.get(key(shape), [])
            for position in reversed(range(len(candidates))):
                pk, other = candidates[position]
                if pk in self._taken:
                    del candidates[position]
                elif fits(shape, other):
                    pairs[index] = pk
                    self._taken.add(pk)
                    break

    def _on_the_same_days(self) -> Iterable[tuple[int, Shape]]:
        fresh = [self.records[index] for index in self.claims.fresh]
        category_ids = {self.categories[text].pk for text in {record.category for record in fresh}}
        if not (category_ids := category_ids - {None}):
            return
        days: set[date] = {day_of(record.when) for record in fresh}
        matches = Match.objects.filter(
            category__in=category_ids,
            played_at__gte=moment(min(days)),
            played_at__lt=moment(max(days) + timedelta(days=1)),
        )
        for pk, shape in stored_shapes(matches):
            if shape.day in days and pk not in self._taken:
                yield pk, shape

    def _load(self, rows: list[Given]) -> dict[int, Shape]:
        shapes: dict[int, Shape] = {}
        for batch in id_batches({given.match_id for given in rows} - self._taken):
            shapes.update(stored_shapes(Match.objects.filter(pk__in=batch)))
        return shapes

    def _differs_only_in_dates(self, source_id: int) -> bool:
        rows = [given for given in self.claims.unclaimed if given.source_id == source_id]
        rows = sorted(rows, key=lambda given: given.line)[:100]
        shapes = self._load(rows)
        stored = {given.line: shapes[given.match_id] for given in rows if given.match_id in shapes}
        agreeing = sum(
            self._shape(index).same_result(stored[line])
            for index in self.claims.fresh
            if (line := self.records[index].line) in stored
        )
        return agreeing >= max(LINES_THAT_SHOW_A_COPY, len(stored) * 0.8)


def _index(
    stored: Iterable[tuple[int, Shape]], key: Callable[[Shape], Hashable]
) -> dict[Hashable, list[tuple[int, Shape]]]:
    """Latest first, since candidates are taken from the end."""
    index = defaultdict(list)
    for entry in reversed(list(stored)):
        index[key(entry[1])].append(entry)
    return index


def _day(shape: Shape) -> Hashable:
    return shape.category_id, shape.day


def _fixture(shape: Shape) -> Hashable:
    return shape.category_id, shape.day, shape.players


def _event(shape: Shape) -> Hashable:
    return shape.category_id, shape.day, shape.title


def _result(shape: Shape) -> Hashable:
    return shape.category_id, shape.outcome


def _is_same(row: Shape, stored: Shape) -> bool:
    return row.could_coincide(stored) and row.same_result(stored) and not row.named_apart(stored)


def _is_same_fixture(row: Shape, stored: Shape) -> bool:
    """Under another title, only an identical result is in doubt: it may have been renumbered."""
    return row.could_coincide(stored) and (not row.named_apart(stored) or row.same_result(stored))


def _is_same_field(row: Shape, stored: Shape) -> bool:
    """A race whose list of entrants has been corrected."""
    return len(row.outcome) > 2 and row.could_coincide(stored) and _shares_players(row, stored)


def _shares_players(row: Shape, stored: Shape) -> bool:
    return len(set(row.players) & set(stored.players)) * 2 >= len(row.players)
