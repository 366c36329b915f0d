"""Contests, their standings and their pairings."""

import datetime
from collections.abc import Iterator
from enum import StrEnum
from typing import Any

from django.http import HttpRequest
from ninja import Query, Router
from ninja.decorators import decorate_view
from pydantic import BaseModel, Field

from arena_site.api.schemas import Page, Paging, PlayerOut, or_problem
from arena_site.pages.contests import listed_contests, public_contest
from contests.core.page_cache import public_page
from contests.formats.cards import TableResult
from contests.formats.tiebreaks import TieBreak
from contests.models import Contest
from contests.running.tournaments import Lineup, Table, Tournament, read_tournament
from contests.set_scores import write_sets
from ratings.queries.lookups import player_at
from ratings.queries.standings import StandingsRow, appearances, memberships, read_standings

router = Router(tags=["contests"])

# The published schema takes its name from the class.
Result = StrEnum("Result", {each.name: each.value for each in TableResult})  # type: ignore[misc]


class ContestOut(BaseModel):
    slug: str
    name: str
    description: str
    category: str
    format: str
    state: str = Field(description="running or finished. A draft is not listed.")
    date: datetime.date
    entrants: int
    problems: list[str]
    match: int | None = Field(description="The one match as which a scoreboard is rated.")


class EntrantOut(BaseModel):
    id: int
    name: str = Field(description="The team's name, or else its players'.")
    players: list[PlayerOut]
    seed: int | None
    withdrawn: bool
    disqualified: bool


class ProblemCellOut(BaseModel):
    solved: bool
    rejected: int
    pending: int
    minute: int | None
    score: float | None


class MovementOut(BaseModel):
    player: str
    rating: int | None = Field(description="After their last match here. Null while provisional.")
    change: int | None = Field(description="Null if they were provisional at the start.")


class ContestRowOut(BaseModel):
    rank: int | None = Field(description="Null if they took no part or were disqualified.")
    entrant: EntrantOut
    points: float | None
    tie_breaks: dict[str, float]
    solved: int | None
    penalty: int | None
    out_in: int | None = Field(description="The round of elimination in a battle royale.")
    cells: dict[str, ProblemCellOut]
    ratings: list[MovementOut]


class PairingOut(BaseModel):
    round: int
    table: int = Field(description="0 for a Swiss bye. A third-place match is the final's table 2.")
    first: EntrantOut | None
    second: EntrantOut | None = Field(description="Null for a bye, or until it is known.")
    result: Result | None
    sets: str = Field(description="As in 11-9 7-11 11-5, from `first`'s view. Empty for none.")
    match: int | None


class AppearanceOut(BaseModel):
    contest: str
    name: str
    state: str
    date: datetime.date
    rank: int | None
    change: int | None


class RoundQuery(Paging):
    round: int = Field(0, ge=0, description="Every round if 0.")


@router.get("/contests", response=or_problem(Page[ContestOut]), operation_id="list_contests")
@decorate_view(public_page)
def list_contests(request: HttpRequest, paging: Query[Paging]) -> Any:
    """Those under way first, then the latest."""
    count = Contest.objects.public().count()
    found: Any = listed_contests()[paging.rows(count)]
    return paging.of(count, [_contest(contest, contest.size) for contest in found])


@router.get("/contests/{slug}", response=or_problem(ContestOut), operation_id="get_contest")
@decorate_view(public_page)
def get_contest(request: HttpRequest, slug: str) -> Any:
    contest = public_contest(slug)
    return _contest(contest, contest.entrants.count())


@router.get(
    "/contests/{slug}/standings",
    response=or_problem(Page[ContestRowOut]),
    operation_id="contest_standings",
)
@decorate_view(public_page)
def contest_standings(request: HttpRequest, slug: str, paging: Query[Paging]) -> Any:
    standings = read_standings(public_contest(slug))
    return paging.of(len(standings), list(map(_row, standings[paging.rows(len(standings))])))


@router.get(
    "/contests/{slug}/pairings",
    response=or_problem(Page[PairingOut]),
    operation_id="contest_pairings",
)
@decorate_view(public_page)
def contest_pairings(request: HttpRequest, slug: str, query: Query[RoundQuery]) -> Any:
    """By round and table; for a knockout, the whole bracket. A scoreboard has none."""
    contest = public_contest(slug)
    pairings = _pairings(read_tournament(contest)) if contest.is_tournament else ()
    chosen = [each for each in pairings if query.round in (0, each["round"])]
    chosen.sort(key=lambda each: (each["round"], each["table"]))
    return query.of(len(chosen), chosen[query.rows(len(chosen))])


@router.get(
    "/players/{slug}/contests",
    response=or_problem(Page[AppearanceOut]),
    operation_id="player_contests",
)
@decorate_view(public_page)
def player_contests(request: HttpRequest, slug: str, paging: Query[Paging]) -> Any:
    """The latest first."""
    members = memberships(player_at(slug).pk)
    count = members.count()
    items = [
        {name: getattr(contest, name) for name in ("name", "state", "date")}
        | {"contest": contest.slug, "rank": rank, "change": change}
        for contest, rank, change, _team in appearances(members[paging.rows(count)])
    ]
    return paging.of(count, items)


def _contest(contest: Contest, entrants: int) -> dict[str, Any]:
    plain = "slug", "name", "description", "format", "state", "date", "problems"
    related = {"category": contest.category.slug, "entrants": entrants, "match": contest.match_id}
    return {name: getattr(contest, name) for name in plain} | related


def _entrant(lineup: Lineup | None) -> dict[str, Any] | None:
    if lineup is None:
        return None
    plain = "id", "seed", "withdrawn", "disqualified"
    players = [{"slug": player.slug, "name": player.name} for player in lineup.players]
    named = {"name": str(lineup), "players": players}
    return {name: getattr(lineup.entrant, name) for name in plain} | named


def _row(row: StandingsRow) -> dict[str, Any]:
    return {
        **{name: getattr(row, name) for name in ("rank", "points", "solved", "penalty", "out_in")},
        "entrant": _entrant(row.lineup),
        # The exact rating change would give a provisional rating away.
        "tie_breaks": {k: v for k, v in row.tie_breaks.items() if k != TieBreak.RATING_CHANGE},
        "cells": {label: cell._asdict() for label, cell in row.cells.items()},
        "ratings": [
            {"player": player.slug, "rating": movement.rating, "change": movement.change}
            for player, movement in row.movements
            if movement
        ],
    }


def _pairings(tournament: Tournament) -> Iterator[dict[str, Any]]:
    def pairing(
        round_: int, number: int, first: int | None, second: int | None, table: Table | None = None
    ) -> dict[str, Any]:
        return {
            "round": round_,
            "table": number,
            "first": _entrant(tournament.entrants.get(first or 0)),
            "second": _entrant(tournament.entrants.get(second or 0)),
            "result": table and tournament.counted_result(table),
            "sets": write_sets(table.sets) if table else "",
            "match": table and table.match_id,
        }

    for table in tournament.tables.values():
        yield pairing(*table.position, table.first.pk, table.second.pk, table)
    for bye in tournament.pairing_byes.values():
        yield pairing(bye.round, bye.table, bye.first_id, None)
    for slot in tournament.slots:
        if slot.position not in tournament.tables:
            yield pairing(*slot.position, slot.first.entrant, slot.second.entrant)
