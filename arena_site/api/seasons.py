"""Seasons and honours."""

import datetime
from typing import Any

from django.http import HttpRequest
from ninja import Query, Router
from ninja.decorators import decorate_view
from pydantic import BaseModel, Field

from arena_site.api.boards import BoardOut, OnTheWayOut, SearchQuery, on_the_way_out, ranked_out
from arena_site.api.schemas import Page, Paging, PlayerOut, or_problem
from arena_site.pages.contests import public_contest
from arena_site.pages.seasons import read_season
from contests.core.page_cache import public_page
from ratings.queries.affiliations import Face
from ratings.queries.honours import (
    HallOfFame,
    Period,
    Podium,
    contest_podium,
    season_podiums,
    trophies_of,
)
from ratings.queries.lookups import ledger_at, player_at, read_ledgers
from ratings.queries.seasons import (
    Feat,
    SeasonLeaderboard,
    Upset,
    honours_are_updating,
    periods_of,
)

router = Router(tags=["seasons and honours"])


class PlacedOut(BaseModel):
    place: int = Field(description="1, 2 or 3. Several may share one.")
    name: str = Field(description="The team's name, or else its players'.")
    players: list[PlayerOut]
    rating: int | None = Field(description="In the season. Null in a contest.")


class SeasonOut(BaseModel):
    season: str = Field(description="Like 2025-03, 2025-q1 or 2025.")
    name: str
    first_day: datetime.date
    last_day: datetime.date
    finished: bool
    podium: list[PlacedOut] = Field(description="Empty until it has finished.")


class SeasonsOut(Page[SeasonOut]):
    updating: bool


class FeatOut(BaseModel):
    value: int
    players: list[PlayerOut] = Field(description="Up to three of those who share it.")
    others: int = Field(description="How many more share it.")


class UpsetOut(BaseModel):
    value: int = Field(description="The rating points by which the winners were behind.")
    match: int
    winners: list[PlayerOut]
    losers: list[PlayerOut]


class RecapOut(SeasonOut):
    matches: int
    players: int
    matches_needed: int = Field(description="To be ranked in it.")
    most_improved: FeatOut | None = Field(description="Rating points gained since being ranked.")
    biggest_upset: UpsetOut | None
    longest_streak: FeatOut | None = Field(description="Wins in a row.")
    most_active: FeatOut | None = Field(description="Rated matches.")
    updating: bool


class MedallistOut(BaseModel):
    player: PlayerOut
    first: int
    second: int
    third: int


class TrophyOut(BaseModel):
    place: int
    name: str
    category: str
    date: datetime.date = Field(description="A season's last day, or a contest's first.")
    season: str | None
    contest: str | None


@router.get(
    "/categories/{slug}/seasons", response=or_problem(SeasonsOut), operation_id="list_seasons"
)
@decorate_view(public_page)
def list_seasons(request: HttpRequest, slug: str, paging: Query[Paging]) -> Any:
    """The one under way, then those with matches, the latest first. None if seasons are off."""
    category = ledger_at(slug, read_ledgers()).category
    periods, podiums = periods_of(category), season_podiums(category.pk)
    items = [
        _season(period, period != periods[0], podiums.get(period, []))
        for period in periods[paging.rows(len(periods))]
    ]
    return paging.of(len(periods), items) | {"updating": honours_are_updating(category)}


@router.get(
    "/categories/{slug}/seasons/{season}", response=or_problem(RecapOut), operation_id="get_season"
)
@decorate_view(public_page)
def get_season(request: HttpRequest, slug: str, season: str) -> Any:
    """With its recap, which for the season under way is the story so far."""
    _ledger, found = read_season(slug, season)
    recap = found.recap
    return _season(found.period, found.finished, found.podium) | {
        "matches": recap.matches,
        "players": recap.players,
        "matches_needed": found.rules.provisional_matches,
        "most_improved": _feat(recap.most_improved),
        "biggest_upset": _upset(recap.biggest_upset),
        "longest_streak": _feat(recap.longest_streak),
        "most_active": _feat(recap.most_active),
        "updating": found.updating,
    }


@router.get(
    "/categories/{slug}/seasons/{season}/board",
    response=or_problem(BoardOut),
    operation_id="season_board",
)
@decorate_view(public_page)
def season_board(request: HttpRequest, slug: str, season: str, query: Query[SearchQuery]) -> Any:
    """Players who reached the season's threshold, by season rating. `movement` is null."""
    return ranked_out(query, _leaderboard(query, slug, season))


@router.get(
    "/categories/{slug}/seasons/{season}/board/on-the-way",
    response=or_problem(Page[OnTheWayOut]),
    operation_id="season_on_the_way",
)
@decorate_view(public_page)
def season_on_the_way(
    request: HttpRequest, slug: str, season: str, query: Query[SearchQuery]
) -> Any:
    """Players below the season's threshold, by progress."""
    return on_the_way_out(query, _leaderboard(query, slug, season))


@router.get(
    "/categories/{slug}/hall-of-fame",
    response=or_problem(Page[MedallistOut]),
    operation_id="hall_of_fame",
)
@decorate_view(public_page)
def hall_of_fame(request: HttpRequest, slug: str, paging: Query[Paging]) -> Any:
    """Everyone with a trophy from the category's seasons or contests, by first places."""
    found = HallOfFame(ledger_at(slug, read_ledgers()).category).medallists
    items = [
        dict(zip(("first", "second", "third"), counts, strict=True), player=_player(player))
        for player, counts in found[paging.rows(len(found))]
    ]
    return paging.of(len(found), items)


@router.get(
    "/contests/{slug}/podium", response=or_problem(Page[PlacedOut]), operation_id="contest_podium"
)
@decorate_view(public_page)
def get_podium(request: HttpRequest, slug: str, paging: Query[Paging]) -> Any:
    """Empty until the contest has finished."""
    podium = contest_podium(public_contest(slug))
    return paging.of(len(podium), _podium(podium[paging.rows(len(podium))]))


@router.get(
    "/players/{slug}/trophies", response=or_problem(Page[TrophyOut]), operation_id="player_trophies"
)
@decorate_view(public_page)
def player_trophies(request: HttpRequest, slug: str, paging: Query[Paging]) -> Any:
    """The best places first, and the latest first among those."""
    found = trophies_of(player_at(slug).pk, [ledger.category for ledger in read_ledgers()])
    items = [
        trophy._asdict() | {"category": trophy.category.slug, "date": trophy.day}
        for trophy in found[paging.rows(len(found))]
    ]
    return paging.of(len(found), items)


def _leaderboard(query: SearchQuery, slug: str, season: str) -> SeasonLeaderboard:
    return SeasonLeaderboard(*read_season(slug, season), search=query.q, among=query.among)


def _player(player: Face) -> dict[str, Any]:
    return player._asdict()


def _podium(podium: Podium) -> list[dict[str, Any]]:
    return [
        {
            "place": each.place,
            "name": each.name,
            "players": list(map(_player, each.players)),
            "rating": each.rating,
        }
        for each in podium
    ]


def _season(period: Period, finished: bool, podium: Podium) -> dict[str, Any]:
    return {
        "season": period.key,
        "name": period.name,
        "first_day": period.first_day,
        "last_day": period.last_day,
        "finished": finished,
        "podium": _podium(podium),
    }


def _feat(feat: Feat | None) -> dict[str, Any] | None:
    return feat._asdict() | {"players": list(map(_player, feat.players))} if feat else None


def _upset(upset: Upset | None) -> dict[str, Any] | None:
    if upset is None:
        return None
    winners, losers = (list(map(_player, side)) for side in (upset.winners, upset.losers))
    return upset._asdict() | {"winners": winners, "losers": losers}
