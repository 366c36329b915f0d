"""A report as a `Result`, and whether two results tell of one game."""

from collections.abc import Iterator, Sequence
from dataclasses import fields, replace
from datetime import datetime
from typing import Any

from django.db.models import Q, QuerySet
from django.utils import timezone

from contests.formats.ranks import ranks
from contests.models import Match, Report
from contests.results import Result, SideResult, midnight, result_of
from contests.running.recording import ONE_SITTING
from contests.set_scores import stored_sets, turned


def stored_side(side: SideResult) -> dict[str, Any]:
    return {each.name: getattr(side, each.name) for each in fields(side) if each.name != "players"}


def account_of(report: Report) -> Result:
    lines = report.lines.all()
    sides = [
        SideResult([line.player for line in lines if line.side == number], **side)
        for number, side in enumerate(report.sides, 1)
    ]
    sets = stored_sets(report.sets)
    return Result(category=report.category, sides=sides, played=report.played_at, sets=sets)


def team(side: SideResult) -> tuple[int, ...]:
    """The players' ids, with 0 for each guest."""
    return tuple(sorted(pk or 0 for pk in side.member_ids))


def in_order(result: Result, sides: Sequence[SideResult]) -> Result:
    """The same result with its sides listed so. Set scores follow whoever comes first."""
    sets = result.sets if sides[0] is result.sides[0] else turned(result.sets)
    return replace(result, sides=sides, sets=sets)


def ordered_like(result: Result, model: Result) -> Result:
    order = [team(side) for side in model.sides]
    return in_order(result, sorted(result.sides, key=lambda side: order.index(team(side))))


def same_lineup(one: Result, other: Result) -> bool:
    return sorted(map(team, one.sides)) == sorted(map(team, other.sides))


def agree(one: Result, other: Result) -> bool:
    """The same sides in the same order of finish. Scores count only if both give them."""
    if not same_lineup(one, other):
        return False
    if one.sets and other.sets and ordered_like(one, other).sets != other.sets:
        return False
    return all(
        rank == other_rank and (None in (a.score, b.score) or a.score == b.score)
        for (rank, a), (other_rank, b) in zip(_ranked(one), _ranked(other), strict=True)
    )


def adds_to(one: Result, other: Result) -> bool:
    """Whether the first of two results that agree gives scores that the other lacks."""
    has_score = one.sides[0].score is not None and other.sides[0].score is None
    return has_score or bool(one.sets and not other.sets)


def _ranked(result: Result) -> list[tuple[int, SideResult]]:
    ranked = zip(ranks([side.place for side in result.sides]), result.sides, strict=True)
    return sorted(ranked, key=lambda pair: (team(pair[1]), pair[0]))


def matches_like(
    result: Result, played_at: datetime, among: QuerySet[Match]
) -> Iterator[tuple[Match, Result]]:
    """The matches between these sides in the same sitting, earliest first."""
    day = midnight(timezone.localdate(played_at), timezone.get_current_timezone())
    first, last = played_at - ONE_SITTING, played_at + ONE_SITTING
    # One range around both cases, or the database would read the whole category.
    found = among.filter(category=result.category, played_at__range=(min(day, first), last))
    found = found.filter(Q(played_at__gte=first) | Q(time_known=False, played_at=day))
    anyone = next(player for side in result.sides for player in side.players)
    found = found.filter(participants__player=anyone, status=Match.Status.PLAYED)
    for match in found.order_by("played_at", "pk"):
        if same_lineup(result, stored := result_of(match)):
            yield match, stored
