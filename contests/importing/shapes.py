"""A match in one form for files and for the site, so that the two can be compared."""

from collections.abc import Iterator, Mapping
from datetime import date, datetime
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from django.db.models import QuerySet
from django.utils import timezone

from contests.formats.ranks import ranks
from contests.importing.records import Person, Record
from contests.models import Match

Team = tuple[int, ...]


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
