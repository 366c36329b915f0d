"""Categories and their boards."""

from dataclasses import asdict
from datetime import date as Date
from typing import Any

from django.http import HttpRequest
from ninja import Query, Router
from ninja.decorators import decorate_view
from pydantic import BaseModel, Field

from arena_site.api.schemas import (
    AffiliationQuery,
    Page,
    Paging,
    RecordsOut,
    ShownPlayerOut,
    StandingOut,
    or_problem,
)
from arena_site.pages.formatting import OUTCOME_STYLES
from contests.core.page_cache import public_page
from ratings.engine.rules import SYSTEMS
from ratings.engine.tiers import shown
from ratings.queries.disclosure import PublicStanding
from ratings.queries.leaderboard import BoardRow, Leaderboard
from ratings.queries.lookups import LONGEST_SEARCH, Ledger, is_updating, ledger_at, read_ledgers
from ratings.queries.recent_results import FieldRecord, Record

router = Router(tags=["boards"])


class TierOut(BaseModel):
    name: str
    starts: int | None


class CategoryOut(BaseModel):
    slug: str
    name: str
    description: str
    counts_overall: bool
    lower_score_wins: bool
    rules: dict[str, str | bool | int | float | None]
    tiers: list[TierOut]
    seasons: str | None = Field(description="monthly, quarterly or yearly. Null if it has none.")
    updating: bool = Field(description="Its ratings are the last complete ones, during a replay.")


class FinishOut(BaseModel):
    place: int
    sides: int


class RankedOut(StandingOut):
    player: ShownPlayerOut
    local_rank: int | None = Field(description="Within the country or organisation asked for.")
    movement: int | None = Field(description="Places gained in 30 days. Null if unranked then.")
    finishes: list[FinishOut] = Field(description="The last five, the latest last.")
    form: list[str] = Field(description="The same five as win, draw or loss, as in a record.")


class OnTheWayOut(RecordsOut, StandingOut):
    player: ShownPlayerOut


class BoardOut(Page[RankedOut]):
    updating: bool


class SearchQuery(AffiliationQuery):
    q: str = Field("", max_length=LONGEST_SEARCH, description="Part of a name. Ranks stay true.")


class BoardQuery(SearchQuery):
    date: Date | None = Field(None, description="The board as it stood at the end of this day.")
    inactive: bool = Field(False, description="Include inactive players.")


def whole(value: float | None) -> int | None:
    return None if value is None else shown(value)


def standing_out(standing: PublicStanding) -> dict[str, Any]:
    return {
        "established": standing.established,
        "active": standing.active,
        "matches": standing.matches,
        "matches_needed": standing.needed,
        "rank": standing.rank,
        "rating": whole(standing.rating),
        "deviation": whole(standing.deviation),
        "tier": standing.tier.name if standing.tier else None,
        "peak": whole(standing.peak),
        "floor": whole(standing.floor),
    }


def records_out(outcomes: list[int], duels: Record, fields: FieldRecord | None) -> dict[str, Any]:
    return {
        "record": Record.of(outcomes)._asdict(),
        "duel_record": duels._asdict(),
        "field_record": fields and fields._asdict(),
    }


@router.get("/categories", response=or_problem(Page[CategoryOut]), operation_id="list_categories")
@decorate_view(public_page)
def list_categories(request: HttpRequest, paging: Query[Paging]) -> Any:
    ledgers = read_ledgers()
    return paging.of(len(ledgers), list(map(_category, ledgers[paging.rows(len(ledgers))])))


@router.get("/categories/{slug}", response=or_problem(CategoryOut), operation_id="get_category")
@decorate_view(public_page)
def get_category(request: HttpRequest, slug: str) -> Any:
    return _category(ledger_at(slug, read_ledgers()))


@router.get("/board", response=or_problem(BoardOut), operation_id="overall_board")
@decorate_view(public_page)
def overall_board(request: HttpRequest, query: Query[BoardQuery]) -> Any:
    """Established players by overall rating."""
    return ranked_out(query, _leaderboard(query, None))


@router.get(
    "/board/on-the-way", response=or_problem(Page[OnTheWayOut]), operation_id="overall_on_the_way"
)
@decorate_view(public_page)
def overall_on_the_way(request: HttpRequest, query: Query[BoardQuery]) -> Any:
    """Players who are provisional overall, by progress."""
    return on_the_way_out(query, _leaderboard(query, None))


@router.get(
    "/categories/{slug}/board", response=or_problem(BoardOut), operation_id="category_board"
)
@decorate_view(public_page)
def category_board(request: HttpRequest, slug: str, query: Query[BoardQuery]) -> Any:
    """Established players by rating."""
    return ranked_out(query, _leaderboard(query, slug))


@router.get(
    "/categories/{slug}/board/on-the-way",
    response=or_problem(Page[OnTheWayOut]),
    operation_id="category_on_the_way",
)
@decorate_view(public_page)
def category_on_the_way(request: HttpRequest, slug: str, query: Query[BoardQuery]) -> Any:
    """Provisional players by progress."""
    return on_the_way_out(query, _leaderboard(query, slug))


def _category(ledger: Ledger) -> dict[str, Any]:
    category = ledger.category
    kept = {k: v for name in SYSTEMS for k, v in category.rules.parameters_of(name).items()}
    return {
        "slug": category.slug,
        "name": category.name,
        "description": category.description,
        "counts_overall": category.rules.counts_overall,
        "lower_score_wins": category.lower_score_wins,
        "rules": kept | asdict(ledger.rules),
        "tiers": [tier._asdict() for tier in ledger.tiers.all],
        "seasons": category.rules.season_length or None,
        "updating": is_updating([ledger]),
    }


def _leaderboard(query: BoardQuery, slug: str | None) -> Leaderboard:
    ledgers = read_ledgers()
    ledger = ledger_at(slug, ledgers) if slug else None
    return Leaderboard(
        ledgers, ledger, day=query.date, inactive=query.inactive, search=query.q, among=query.among
    )


def _row(row: BoardRow) -> dict[str, Any]:
    return standing_out(row.standing) | {"player": row.player._asdict()}


def ranked_out(query: Paging, leaderboard: Leaderboard) -> dict[str, Any]:
    ranked = leaderboard.ranked
    items = [
        _row(row)
        | {
            "local_rank": row.local_rank,
            "movement": row.movement,
            "finishes": [{"place": f.place, "sides": f.sides} for f in row.finishes],
            "form": [OUTCOME_STYLES[f.outcome] for f in row.finishes],
        }
        for row in leaderboard.rows(ranked[query.rows(len(ranked))])
    ]
    return query.of(len(ranked), items) | {"updating": leaderboard.updating}


def on_the_way_out(query: Paging, leaderboard: Leaderboard) -> dict[str, Any]:
    listed = leaderboard.on_the_way
    rows = leaderboard.rows(listed[query.rows(len(listed))])
    items = [
        _row(row) | records_out([f.outcome for f in row.finishes], row.record, row.field_record)
        for row in rows
    ]
    return query.of(len(listed), items)
