"""A match at one moment, as JSON. Players appear by id, so their names are kept in one place."""

from collections.abc import Collection
from functools import cache
from itertools import groupby
from typing import TypedDict

from contests.models import Match, Participant, Site


class SideVersion(TypedDict):
    players: list[int]
    place: int
    score: float | None


class Version(TypedDict):
    category: int
    # In ISO form: a date alone if the time is not known, so that it outlasts a change of zone.
    played: str
    status: str
    first_side: int | None
    neutral: bool
    title: str
    sides: list[SideVersion]
    source: int | None


def read_versions(match_ids: Collection[int]) -> dict[int, Version]:
    zone = cache(lambda: Site.load().zone)
    versions = {
        match.pk: Version(
            category=match.category_id,
            played=(
                match.played_at if match.time_known else match.played_at.astimezone(zone()).date()
            ).isoformat(),
            status=match.status,
            first_side=match.first_side,
            neutral=match.neutral,
            title=match.title,
            sides=[],
            source=match.source_id,
        )
        for match in Match.objects.filter(pk__in=match_ids)
    }
    rows = (
        Participant.objects.filter(match_id__in=versions)
        .order_by("match_id", "side", "player_id")
        .values_list("match_id", "side", "place", "score", "player_id")
    )
    first_sides = {}
    for (match_id, side, place, score), team in groupby(rows, lambda row: row[:4]):
        version = versions[match_id]
        players = [row[4] for row in team]
        version["sides"].append(SideVersion(players=players, place=place, score=score))
        if side == version["first_side"]:
            first_sides[match_id] = len(version["sides"])
    # Stored sides may be numbered with gaps; here they count from 1.
    for match_id, version in versions.items():
        version["first_side"] = first_sides.get(match_id)
    return versions


def player_ids(version: Version) -> list[int]:
    return [pk for side in version["sides"] for pk in side["players"]]
