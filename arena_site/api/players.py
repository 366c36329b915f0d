"""Players, their standings and their rating history."""

from collections.abc import Callable
from datetime import datetime
from functools import wraps
from typing import Any

import numpy as np
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.views.decorators.cache import never_cache
from ninja import Query, Router
from ninja.decorators import decorate_view
from ninja.errors import AuthenticationError
from pydantic import BaseModel, Field

from arena_site.api.access import BearerToken
from arena_site.api.boards import records_out, standing_out
from arena_site.api.schemas import Page, Paging, PlayerOut, RecordsOut, StandingOut, or_problem
from contests.core.page_cache import public_page
from contests.players.resolver import find_player
from ratings.engine.tiers import shown, shown_change
from ratings.ledger.points import moment
from ratings.queries.careers import BoardPosition, Career, field_record, record
from ratings.queries.lookups import (
    LONGEST_SEARCH,
    ledger_at,
    player_at,
    players_matching,
    read_ledgers,
)
from ratings.queries.rating_history import HISTORY, RatingHistory, public_histories, rated_part

router = Router(tags=["players"])

MAY_VIEW = BearerToken("contests.view_player")


class PositionOut(StandingOut):
    percentile: int | None


class CategoryPositionOut(RecordsOut, PositionOut):
    category: str


class ProfileOut(PlayerOut):
    overall: PositionOut | None
    categories: list[CategoryPositionOut]


class PointOut(BaseModel):
    match: int
    category: str
    played_at: datetime
    rating: int
    change: int | None = Field(description="Null for the match that established the player.")
    deviation: int | None


class PlayerQuery(Paging):
    q: str = Field("", max_length=LONGEST_SEARCH, description="Part of a name.")
    external_id: str | None = Field(
        None, description="Finds the one who has it, if any. Needs a token that may view players."
    )


class HistoryQuery(Paging):
    category: str = Field("", description="A category's slug. All of them if empty.")


def public_unless_by_id(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """An external id may be an email address, so an answer about one is never cached."""
    public, private = public_page(view), never_cache(view)

    @wraps(view)
    def either(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        return (private if "external_id" in request.GET else public)(request, *args, **kwargs)

    return either


@router.get("/players", response=or_problem(Page[PlayerOut]), operation_id="list_players")
@decorate_view(public_unless_by_id)
def list_players(request: HttpRequest, query: Query[PlayerQuery]) -> Any:
    """By name."""
    players = players_matching(query.q).values("slug", "name")
    if query.external_id is not None:
        if not MAY_VIEW(request):
            raise AuthenticationError
        # As if typed, since an anonymised player's old id must not tell who they became.
        found = find_player(external_id=query.external_id, typed=True)
        players = players.filter(pk=found.pk) if found else players.none()
    count = players.count()
    return query.of(count, list(players[query.rows(count)]))


@router.get("/players/{slug}", response=or_problem(ProfileOut), operation_id="get_player")
@decorate_view(public_page)
def get_player(request: HttpRequest, slug: str) -> Any:
    """A merged player's slug gives the player they became."""
    player = player_at(slug)
    career = Career(player.pk, read_ledgers())
    categories = [
        _position(each) | {"category": ledger.category.slug} | _records(career.histories[ledger.pk])
        for each in career.positions
        if (ledger := each.ledger)
    ]
    return {
        "slug": player.slug,
        "name": player.name,
        "overall": _position(career.overall) if career.overall else None,
        "categories": categories,
    }


@router.get(
    "/players/{slug}/history", response=or_problem(Page[PointOut]), operation_id="player_history"
)
@decorate_view(public_page)
def player_history(request: HttpRequest, slug: str, query: Query[HistoryQuery]) -> Any:
    """The rating after each match, oldest first, from the match that established the player."""
    player, ledgers = player_at(slug), read_ledgers()
    chosen = [ledger_at(query.category, ledgers)] if query.category else ledgers
    slugs = {ledger.pk: ledger.category.slug for ledger in chosen}
    histories = public_histories(player.pk, chosen).values()
    history = rated_part(np.concatenate([np.empty(0, HISTORY), *histories]))
    history = history[np.lexsort((history["match_id"], history["at"]))]
    columns = ["match_id", "category_id", "at", "rating", "rating_before", "deviation"]
    points = [
        {
            "match": match_id,
            "category": slugs[category_id],
            "played_at": timezone.localtime(moment(at)),
            "rating": shown(rating),
            "change": None if np.isnan(before) else shown_change(before, rating),
            "deviation": shown(deviation) if deviation else None,
        }
        for match_id, category_id, at, rating, before, deviation in (
            history[query.rows(len(history))][columns].tolist()
        )
    ]
    return query.of(len(history), points)


def _records(history: RatingHistory) -> dict[str, Any]:
    return records_out(history["outcome"].tolist(), record(history), field_record(history))


def _position(position: BoardPosition) -> dict[str, Any]:
    return standing_out(position.standing) | {"percentile": position.percentile}
