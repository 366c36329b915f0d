"""Rows without a receipt, held against the site: already there, changed, or really new."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from datetime import date, datetime, timedelta
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from django.db.models import BigIntegerField, QuerySet
from django.db.models.functions import Coalesce
from django.utils import timezone

from contests.formats.ranks import ranks
from contests.importing.categories import Categories
from contests.importing.dates import moment
from contests.importing.options import ADD, Options
from contests.importing.receipts import Claims, Given
from contests.importing.records import Person, Record
from contests.models import Import, Match
from contests.running.dates import day_of
from contests.set_scores import Sets, stored_sets, turned
from contests.transactions import id_batches

Team = tuple[int, ...]

NAMESAKES_TRIED = 5
GUEST = 0  # in a team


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
    sets: Sets  # in the order of `outcome`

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
            and (self.sets == other.sets or not (self.sets and other.sets))
            and all(mine is None or theirs is None or mine == theirs for mine, theirs in pairs)
            and (
                None in (self.first, other.first)
                or (self.first, self.neutral) == (other.first, other.neutral)
            )
        )


def shape_of(record: Record, category_id: int | None, numbers: Mapping[Person, int]) -> Shape:
    teams = [
        tuple(sorted([numbers[person] for person in side.people] + [GUEST] * side.guests))
        for side in record.sides
    ]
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
        _in_order(record.sets, teams),
    )


def stored_shapes(matches: QuerySet[Match]) -> Iterator[tuple[int, Shape]]:
    zone = timezone.get_current_timezone()
    rows = matches.filter(participants__isnull=False).values_list(
        *("pk", "category_id", "played_at", "time_known", "status", "first_side", "neutral"),
        *("title", "participants__side", "participants__place", "participants__score"),
        *(Coalesce("participants__player_id", GUEST, output_field=BigIntegerField()), "sets"),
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
                _in_order(members[0][12], [side[0] for side in sides.values()]),
            ),
        )


def _in_order(sets: str | None, teams: list[Team]) -> Sets:
    if not sets:
        return ()
    return stored_sets(sets) if teams[0] < teams[-1] else turned(stored_sets(sets))


def _outcome(
    sides: list[tuple[Team, int, float | None]],
) -> tuple[tuple[tuple[Team, int], ...], tuple[float | None, ...]]:
    teams, places, scores = zip(*sorted(sides, key=itemgetter(0, 1)), strict=True)
    return tuple(zip(teams, ranks(places), strict=True)), scores


class Comparison:
    """Pairs records, by their index, with stored matches. Neither is used twice."""

    def __init__(
        self,
        records: list[Record],
        claims: Claims,
        categories: Categories,
        numbers: dict[Person, int],
        options: Options,
    ) -> None:
        self.records, self.claims = records, claims
        self.categories, self.numbers, self.options = categories, numbers, options
        self.same: dict[int, int] = {}
        self.changed: dict[int, int] = {}
        # Among the changed: those that differ only in title, and those dated before the file.
        self.renumbered: set[int] = set()
        self.earlier: set[int] = set()
        self.continues: int | None = None
        self._taken = set(claims.matches)
        self._added = {
            int(line) for line, said in options.lines.items() if said == ADD and line.isdigit()
        }

    def compare(self, file_name: str, file_digest: str) -> list[int]:
        """Returns the matches that earlier versions of the file gave, and this one lacks."""
        if not self.records:
            return []
        span = day_of(self.records[0].when), day_of(self.records[-1].when)
        same_days = list(self._on_the_same_days())
        by_fixture = _index(same_days, _fixture)
        self._pair(self.same, by_fixture, _fixture, _is_same)

        self._pair(self.changed, by_fixture, _fixture, _is_same_result)
        self.renumbered = set(self.changed)

        related, in_place, copies = self._earlier_versions(file_name, file_digest)
        gone = [given for given in self.claims.unclaimed if given.source_id in related]
        shapes = self._load(gone)
        in_span = [(pk, shape) for pk, shape in shapes.items() if span[0] <= shape.day <= span[1]]
        self._pair(self.changed, by_fixture, _fixture, _is_same_fixture)
        fields = [(pk, shape) for pk, shape in same_days if len(shape.outcome) > 2]
        self._pair(self.changed, _index(fields, _event), _event, _is_same_field)
        self._pair(self.changed, _index(shapes.items(), _day), _day, _shares_players)
        redated = in_span if self.options.latest_only and not copies else shapes.items()
        self._pair(self.changed, _index(redated, _result), _result, Shape.same_result)
        self.earlier = {
            i for i, pk in self.changed.items() if pk in shapes and shapes[pk].day < span[0]
        }
        by_line = {given.line: given for given in gone if given.source_id in in_place}
        for index in self._candidates() if by_line else ():
            given = by_line.get(self.records[index].line)
            if given and given.match_id not in self._taken:
                if given.match_id in shapes:
                    self.changed[index] = given.match_id
                elif given.source_id in copies:  # the very same row, whose match was deleted
                    self.same[index] = given.match_id
                self._taken.add(given.match_id)
        return sorted(pk for pk, _shape in in_span if pk not in self._taken)

    def unpaired(self) -> list[int]:
        return [i for i in self.claims.fresh if i not in self.same and i not in self.changed]

    def _candidates(self) -> list[int]:
        """A row that is said to be another match leaves the stored one for the next row."""
        return [i for i in self.unpaired() if self.records[i].line not in self._added]

    def _earlier_versions(self, name: str, digest: str) -> tuple[set[int], set[int], set[int]]:
        """The imports of this file, those whose line numbers still hold, and its exact copies."""
        done = Import.objects.filter(state=Import.State.DONE)
        copies = alike = set(done.filter(file_digest=digest).values_list("pk", flat=True))
        if not copies and not self.claims.related:
            here = {given.source_id for given in self.claims.unclaimed}
            namesakes = done.filter(file_name=name).values_list("pk", flat=True)
            latest = sorted(here.intersection(namesakes))[-NAMESAKES_TRIED:]
            alike = set(filter(self._differs_only_in_dates, latest))
        first_of = {pk: first or pk for pk, first in done.values_list("pk", "continues")}

        def with_their_versions(imports: set[int]) -> set[int]:
            firsts = {first_of.get(pk) for pk in imports}
            return {pk for pk, first in first_of.items() if first in firsts}

        related = with_their_versions(self.claims.related.keys() | alike)
        self.continues = min(map(first_of.__getitem__, related), default=None)
        return related, with_their_versions(self.claims.in_place | alike), copies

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
        for index in self._candidates() if stored else ():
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
        shapes = self._load(rows)
        now = {self.records[index].line: index for index in self.claims.fresh}
        return len(shapes) > 1 and all(
            given.line in now and self._shape(now[given.line]).same_result(shapes[given.match_id])
            for given in rows
            if given.match_id in shapes
        )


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


def _is_same_result(row: Shape, stored: Shape) -> bool:
    return row.could_coincide(stored) and row.same_result(stored)


def _is_same(row: Shape, stored: Shape) -> bool:
    return _is_same_result(row, stored) and not row.named_apart(stored)


def _is_same_fixture(row: Shape, stored: Shape) -> bool:
    return row.could_coincide(stored) and not row.named_apart(stored)


def _is_same_field(row: Shape, stored: Shape) -> bool:
    """A race whose list of entrants has been corrected."""
    return len(row.outcome) > 2 and row.could_coincide(stored) and _shares_players(row, stored)


def _shares_players(row: Shape, stored: Shape) -> bool:
    return bool(set(row.players).intersection(stored.players) - {GUEST})
