"""A category's rated matches, in the order they are rated."""

import marshal
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from itertools import chain, groupby
from operator import itemgetter
from typing import Any, NamedTuple

from django.db import connection

from contests.core.progress import Progress, no_progress
from contests.models import StartingRating
from contests.models.imports import hidden_imports
from contests.set_scores import points_won, stored_sets
from contests.transactions import reading
from ratings.engine.history import Opening, Openings, PastMatch, PastSide
from ratings.engine.rules import Rules
from ratings.engine.state import GUEST
from ratings.ledger import rows
from ratings.ledger.points import BEGINNING, END, Point, micros, moment
from ratings.models import CategoryRules

ROWS_PER_FETCH = 10_000
# The time in a form that is quick to fetch and to pack: SQLite's text, or microseconds.
TIME_SQL = {
    "postgresql": "(extract(epoch FROM m.played_at) * 1000000)::bigint",
    "sqlite": "m.played_at || '+00:00'",
}
# In a series' game, which is a pairing without entrants, scores are kills and so no margin.
SCORE_SQL = (
    "CASE WHEN p.score IS NULL"
    " OR m.id IN (SELECT match_id FROM contests_pairing WHERE first_id IS NULL)"
    " THEN NULL ELSE p.score END"
)

MATCHES_PER_REPORT = 2000


class RatedSide(NamedTuple):
    number: int
    players: list[int]  # GUEST for each guest
    place: int
    score: float | None
    # Had the first side's advantage: at home or moving first, and not on neutral ground.
    first: bool
    points: int | None


class RatedMatch(NamedTuple):
    id: int
    at: int
    sides: list[RatedSide]


class StartingRow(NamedTuple):
    player_id: int
    rating: float
    deviation: float | None
    matches: int
    established: bool


@dataclass(frozen=True)
class History:
    """Read at one moment and kept packed, so that a long replay holds no transaction open."""

    openings: list[StartingRow]
    participants: int
    _packed: list[bytes]

    def __iter__(self) -> Iterator[RatedMatch]:
        for match_id, at, sides in self.plain():
            yield RatedMatch(match_id, at, [tuple.__new__(RatedSide, side) for side in sides])

    def plain(self) -> Iterator[tuple[int, int, list[tuple[Any, ...]]]]:
        """The same as plain tuples, which a long replay makes and unpacks faster."""
        everyone = chain.from_iterable(map(marshal.loads, self._packed))
        for match_id, participants in groupby(everyone, itemgetter(0)):
            sides: list[tuple[Any, ...]] = []
            previous = None
            for _, when, first_side, sets, side, player, place, score in sorted(participants):  # noqa: B007
                if side != previous:
                    players, previous = [player], side
                    sides.append((side, players, place, score, side == first_side, None))
                else:
                    players.append(player)
            if sets and len(sides) == 2:
                totals = zip(sides, points_won(stored_sets(sets)), strict=True)
                sides = [(*side[:-1], points) for side, points in totals]
            # A match built row by row in the shell has one side, or only guests, for a moment.
            if len(sides) > 1 and (player != GUEST or max(max(s[1]) for s in sides) != GUEST):
                at = when if type(when) is int else micros(datetime.fromisoformat(when))
                yield match_id, at, sides


def _rated(category_id: int, since: Point, until: Point) -> tuple[str, list[Any]]:
    hidden = ", ".join(map(str, hidden_imports().values_list("pk", flat=True)))
    sql = (
        "FROM contests_match m JOIN contests_participant p ON p.match_id = m.id"
        " WHERE m.category_id = %s AND m.status = 'played' AND (m.played_at, m.id) >= (%s, %s)"
    )
    if hidden:
        sql += f" AND coalesce(m.source_id, 0) NOT IN ({hidden})"
    stored = connection.ops.adapt_datetimefield_value
    params: list[Any] = [category_id, stored(moment(since.at)), since.match_id]
    if until != END:
        sql += " AND (m.played_at, m.id) < (%s, %s)"
        params += stored(moment(until.at)), until.match_id
    return sql, params


def read_history(
    category_id: int, since: Point = BEGINNING, until: Point = END, *, player_id: int | None = None
) -> History:
    with reading():
        starting = StartingRating.objects.filter(category_id=category_id).order_by("player_id")
        brought = starting.values_list(*StartingRow._fields) if since == BEGINNING else []
        openings = [StartingRow(*row) for row in brought]
        source, params = _rated(category_id, since, until)
        if player_id:
            source += (
                " AND m.id IN (SELECT match_id FROM contests_participant WHERE player_id = %s)"
            )
            params.append(player_id)
        packed, count = [], 0
        # A server-side cursor keeps a whole history out of memory until it is packed.
        with connection.chunked_cursor() as cursor:
            cursor.execute(
                f"SELECT m.id, {TIME_SQL[connection.vendor]},"
                " CASE WHEN m.neutral THEN 0 ELSE m.first_side END,"
                f" m.sets, p.side, coalesce(p.player_id, {GUEST:d}), p.place, {SCORE_SQL}"
                f" {source} ORDER BY m.played_at, m.id",
                params,
            )
            while fetched := cursor.fetchmany(ROWS_PER_FETCH):
                packed.append(marshal.dumps(fetched))
                count += len(fetched)
    return History(openings, count, packed)


def is_longer_than(limit: int, category_id: int, since: Point, until: Point = END) -> bool:
    source, params = _rated(category_id, since, until)
    return bool(rows.fetch(f"SELECT 1 {source} LIMIT 1 OFFSET {limit:d}", params))


@dataclass(frozen=True)
class Past:
    rules: Rules
    openings: Openings
    history: History

    def matches(self, progress: Progress = no_progress, stage: str = "") -> Iterator[PastMatch]:
        read = 0
        for number, (match_id, at, rated) in enumerate(self.history):
            if number % MATCHES_PER_REPORT == 0:
                progress(stage, read, self.history.participants)
            sides = [PastSide(tuple(s.players), *s[2:]) for s in rated]
            read += sum(len(side.players) for side in sides)
            yield PastMatch(match_id, at, sides)


def read_past(category_id: int) -> Past:
    with reading():
        rules = CategoryRules.objects.get(pk=category_id).as_rules()
        history = read_history(category_id)
    openings = {
        player_id: Opening(rating - rules.start, deviation, matches, established)
        for player_id, rating, deviation, matches, established in history.openings
    }
    return Past(rules, openings, history)
