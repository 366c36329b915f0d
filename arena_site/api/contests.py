"""Contests, their standings and their pairings."""

import datetime
from collections.abc import Iterator
from enum import StrEnum
from typing import Any, Literal

from django.db.models import F
from django.http import HttpRequest
from django.utils.translation import gettext as _
from ninja import Query, Router
from ninja.decorators import decorate_view
from pydantic import BaseModel, Field

from arena_site.api.schemas import AffiliationQuery, FaceOut, Page, Paging, PlayerOut, or_problem
from arena_site.pages.contests import listed_contests, public_contest, upcoming_contests
from contests.core.page_cache import public_page
from contests.formats.base import Position
from contests.formats.cards import TableResult
from contests.formats.tiebreaks import TieBreak
from contests.models import Contest
from contests.models.contests import State
from contests.running.seeding import LIST_ORDER
from contests.running.series import read_series
from contests.running.tournaments import Lineup, Table, Tournament, lineups, read_tournament
from contests.set_scores import write_sets
from contests.transactions import reading
from ratings.queries.lookups import player_at
from ratings.queries.standings import (
    StandingsRow,
    appearances,
    memberships,
    read_standings,
    with_faces,
)

router = Router(tags=["contests"])

# The published schema takes its name from the class.
Result = StrEnum("Result", {each.name: each.value for each in TableResult})  # type: ignore[misc]


class ContestOut(BaseModel):
    slug: str
    name: str
    description: str
    category: str
    format: str
    state: str = Field(description="running or finished; draft if it has not started.")
    date: datetime.date | None = Field(description="Null only in a draft.")
    planned_start: datetime.datetime | None
    entrants: int = Field(description="In a draft, without those who have withdrawn.")
    problems: list[str]
    match: int | None = Field(description="The one match as which a scoreboard is rated.")


class FullContestOut(ContestOut):
    settings: dict[str, Any] = Field(description="Those of its format, with their defaults.")
    seeding: str
    sign_up: str
    entries_close: datetime.datetime | None
    check_in_opens: datetime.datetime | None
    cap: int | None
    team_size: int
    round: int | None = Field(description="The round, or a series' game, that play has reached.")
    rounds: int | None = Field(description="In all, as planned. Null if there is no set number.")
    next_step: Literal["start", "play", "pair", "finish"] | None = Field(
        description="What it waits for. Null once it is finished."
    )


class EntrantOut(BaseModel):
    id: int
    name: str = Field(description="The team's name, or else its players'.")
    players: list[PlayerOut]
    substitutes: list[PlayerOut]
    checked_in: bool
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


class GameScoreOut(BaseModel):
    place: int
    kills: int | None
    points: float
    dropped: bool


class ContestRowOut(FaceOut):
    """A team has the country or organisation that all its players share."""

    rank: int | None = Field(description="Null if they took no part or were disqualified.")
    local_rank: int | None = Field(description="Within the country or organisation asked for.")
    entrant: EntrantOut
    points: float | None
    tie_breaks: dict[str, float]
    group: str = Field(description="Empty for none. `points` and `tie_breaks` are from there.")
    group_place: int | None
    solved: int | None
    penalty: int | None
    out_in: int | None = Field(description="The round of elimination in a battle royale.")
    cells: dict[str, ProblemCellOut]
    games: dict[str, GameScoreOut | None] = Field(
        description="A series', by number. Null if missed."
    )
    ratings: list[MovementOut]


class PairingOut(BaseModel):
    round: int
    table: int = Field(description="0 for a Swiss bye. A third-place match follows the final.")
    stage: str = Field(description="Its name or its round's, such as Semi-finals.")
    section: str = Field(description="The part of a bracket that has several. Otherwise empty.")
    group: str = Field(description="The group's name, for a table in one. Otherwise empty.")
    first: EntrantOut | None
    second: EntrantOut | None = Field(description="Null for a bye, or until it is known.")
    result: Result | None
    sets: str = Field(description="As in 11-9 7-11 11-5, from `first`'s view. Empty for none.")
    match: int | None
    best_of: int | None = Field(description="The most games at this table, if that is set.")


class ReadyOut(BaseModel):
    round: int = Field(description="Send it back with the result. In a series, the game's number.")
    table: int
    stage: str
    sides: list[EntrantOut]
    best_of: int | None = Field(None, description="The most games at this table, if that is set.")


class GameOut(BaseModel):
    round: int = Field(description="The game's number.")
    match: int
    status: str


class AppearanceOut(BaseModel):
    contest: str
    name: str
    state: str
    date: datetime.date
    rank: int | None
    change: int | None


class ContestQuery(Paging):
    upcoming: bool = Field(False, description="The public drafts instead, the soonest first.")


class RoundQuery(Paging):
    round: int = Field(0, ge=0, description="Every round if 0.")


@router.get("/contests", response=or_problem(Page[ContestOut]), operation_id="list_contests")
@decorate_view(public_page)
def list_contests(request: HttpRequest, query: Query[ContestQuery]) -> Any:
    """Those under way first, then the latest."""
    count = (Contest.objects.upcoming() if query.upcoming else Contest.objects.public()).count()
    found: Any = (upcoming_contests() if query.upcoming else listed_contests())[query.rows(count)]
    return query.of(count, [_contest(contest, contest.size) for contest in found])


@router.get("/contests/{slug}", response=or_problem(FullContestOut), operation_id="get_contest")
@decorate_view(public_page)
def get_contest(request: HttpRequest, slug: str) -> Any:
    return _full_contest(_contest_with_page(slug))


@router.get(
    "/contests/{slug}/entrants",
    response=or_problem(Page[EntrantOut]),
    operation_id="contest_entrants",
)
@decorate_view(public_page)
def contest_entrants(request: HttpRequest, slug: str, paging: Query[Paging]) -> Any:
    """By seed or, before the start, in the order of the list."""
    entrants = _contest_with_page(slug).entrants.order_by(
        F("seed").asc(nulls_last=True), *LIST_ORDER
    )
    count = entrants.count()
    return paging.of(count, list(map(_entrant, lineups(list(entrants[paging.rows(count)])))))


@router.get(
    "/contests/{slug}/ready", response=or_problem(Page[ReadyOut]), operation_id="ready_tables"
)
@decorate_view(public_page)
def ready_tables(request: HttpRequest, slug: str, paging: Query[Paging]) -> Any:
    """The tables that can be played now. No entrant is at two of them."""
    ready = list(_ready(_contest_with_page(slug)))
    return paging.of(len(ready), ready[paging.rows(len(ready))])


@router.get(
    "/contests/{slug}/games", response=or_problem(Page[GameOut]), operation_id="contest_games"
)
@decorate_view(public_page)
def contest_games(request: HttpRequest, slug: str, paging: Query[Paging]) -> Any:
    """A series' games in order, void ones too. Other formats have none."""
    contest = public_contest(slug)
    games = [
        {"round": game.number, "match": game.match.pk, "status": game.match.status}
        for game in (read_series(contest).games.values() if contest.is_series else ())
    ]
    return paging.of(len(games), games[paging.rows(len(games))])


@router.get(
    "/contests/{slug}/standings",
    response=or_problem(Page[ContestRowOut]),
    operation_id="contest_standings",
)
@decorate_view(public_page)
def contest_standings(request: HttpRequest, slug: str, query: Query[AffiliationQuery]) -> Any:
    standings = read_standings(public_contest(slug), among=query.among)
    rows = with_faces(standings[query.rows(len(standings))])
    return query.of(len(standings), list(map(_row, rows)))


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


def _contest_with_page(slug: str) -> Contest:
    return Contest.objects.upcoming().filter(slug=slug).first() or public_contest(slug)


def written_contest(pk: int) -> FullContestOut | None:
    """A private draft too. None if it has been deleted."""
    with reading():
        contest = Contest.objects.filter(pk=pk).first()
        return _full_contest(contest) if contest else None


def _full_contest(contest: Contest) -> FullContestOut:
    plain = "seeding", "sign_up", "entries_close", "check_in_opens", "cap", "team_size"
    round_, rounds, step = _progress(contest)
    entrants = contest.entrants.all()
    if contest.state == State.DRAFT:
        entrants = entrants.filter(withdrawn=False)
    return FullContestOut.model_validate(
        _contest(contest, entrants.count())
        | {name: getattr(contest, name) for name in plain}
        | {"settings": contest.rules.model_dump(mode="json"), "round": round_, "rounds": rounds}
        | {"next_step": None if contest.state == State.FINISHED else step}
    )


def _progress(contest: Contest) -> tuple[int | None, int | None, str]:
    """The round that play has reached, the number planned, and what an unfinished one awaits."""
    if contest.state == State.DRAFT:
        return None, None, "start"
    if contest.is_tournament:
        tournament = read_tournament(contest)
        more = tournament.last_round < tournament.planned_rounds
        step = "play" if tournament.unplayed else "pair" if more else "finish"
        return tournament.current_round, tournament.planned_rounds, step
    if contest.is_series:
        series = read_series(contest)
        number = series.next_number if contest.is_live else None
        reached = number or max(series.played, default=None)
        return reached, series.rules.games, "play" if number else "finish"
    return None, None, "play"


def _ready(contest: Contest) -> Iterator[dict[str, Any]]:
    if contest.is_live and contest.is_series:
        series = read_series(contest)
        field = [
            each
            for each in series.entrants.values()
            if not (each.entrant.withdrawn or each.entrant.disqualified)
        ]
        if (number := series.next_number) and len(field) > 1:
            name = _("Game %d") % number
            yield {"round": number, "table": 1, "stage": name, "sides": list(map(_entrant, field))}
    elif contest.is_live and contest.is_tournament:
        tournament = read_tournament(contest)
        busy: set[int] = set()
        # All of a round robin's tables are open from the start, but each entrant's come in turn.
        for table in sorted(tournament.unplayed, key=lambda table: table.position):
            if busy.isdisjoint(pair := (table.first.pk, table.second.pk)):
                yield {
                    "round": table.round,
                    "table": table.number,
                    "stage": tournament.stage(table.position),
                    "best_of": tournament.best_of(table.position),
                    "sides": [_entrant(table.first), _entrant(table.second)],
                }
            busy.update(pair)


def _contest(contest: Contest, entrants: int) -> dict[str, Any]:
    plain = "slug", "name", "description", "format", "state", "date", "planned_start", "problems"
    related = {"category": contest.category.slug, "entrants": entrants, "match": contest.match_id}
    return {name: getattr(contest, name) for name in plain} | related


def _entrant(lineup: Lineup | None) -> dict[str, Any] | None:
    if lineup is None:
        return None
    plain = "id", "seed", "checked_in", "withdrawn", "disqualified"
    named = {"name": str(lineup)} | {
        role: [{"slug": player.slug, "name": player.name} for player in getattr(lineup, role)]
        for role in ("players", "substitutes")
    }
    return {name: getattr(lineup.entrant, name) for name in plain} | named


def _row(row: StandingsRow) -> dict[str, Any]:
    return {
        **{name: getattr(row, name) for name in ("rank", "points", "solved", "penalty", "out_in")},
        **{name: getattr(row.face, name) for name in FaceOut.model_fields},
        **{name: getattr(row, name) for name in ("local_rank", "group", "group_place")},
        "entrant": _entrant(row.lineup),
        # The exact rating change would give a provisional rating away.
        "tie_breaks": {k: v for k, v in row.tie_breaks.items() if k != TieBreak.RATING_CHANGE},
        "cells": {label: cell._asdict() for label, cell in row.cells.items()},
        "games": {str(number): score and score._asdict() for number, score in row.games.items()},
        "ratings": [
            {"player": player.slug, "rating": movement.rating, "change": movement.change}
            for player, movement in row.movements
            if movement
        ],
    }


def _pairings(tournament: Tournament) -> Iterator[dict[str, Any]]:
    sections = {slot.position: _(slot.section) for slot in tournament.slots if slot.section}

    def pairing(
        at: Position, first: Lineup | None, second: Lineup | None, table: Table | None = None
    ) -> dict[str, Any]:
        group = (
            first and at[0] not in tournament.bracket_rounds and tournament.group_of.get(first.pk)
        )
        return {
            "round": at[0],
            "table": at[1],
            "stage": tournament.stage(at),
            "section": sections.get(at, ""),
            "group": group.name if group else "",
            "first": _entrant(first),
            "second": _entrant(second),
            "result": table and tournament.counted_result(table),
            "sets": write_sets(table.sets) if table else "",
            "match": table and table.match_id,
            "best_of": tournament.best_of(at) if at[1] else None,
        }

    for table in tournament.tables.values():
        yield pairing(table.position, table.first, table.second, table)
    for bye in tournament.pairing_byes.values():
        yield pairing((bye.round, bye.table), tournament.entrants.get(bye.first_id or 0), None)
    for slot in tournament.slots:
        if slot.position not in tournament.tables:
            first, second = (
                tournament.entrants.get(seat.entrant or 0) for seat in (slot.first, slot.second)
            )
            yield pairing(slot.position, first, second)
