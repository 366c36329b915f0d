"""Players, their standings, their rating history and their details."""

from collections.abc import Callable
from datetime import datetime
from functools import wraps
from hashlib import sha256
from io import BytesIO
from typing import Any

import numpy as np
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.views.decorators.cache import never_cache
from ninja import Query, Router
from ninja.decorators import decorate_view
from ninja.errors import AuthenticationError
from pydantic import BaseModel, Field

from arena_site.api.access import REFUSALS, BearerToken, Key, Written, write_once
from arena_site.api.boards import records_out, standing_out
from arena_site.api.failures import refusal
from arena_site.api.schemas import (
    Page,
    Paging,
    PlayerOut,
    RecordsOut,
    ShownPlayerOut,
    StandingOut,
    or_problem,
)
from contests.core.page_cache import public_page
from contests.models import Player, User
from contests.players.facts import check_fide_id_is_free, read_fact, set_facts
from contests.players.pictures import set_picture, square_picture
from contests.players.resolver import find_player
from ratings.engine.tiers import shown, shown_change
from ratings.ledger.points import moment
from ratings.queries.affiliations import face_of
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


class DetailsOut(ShownPlayerOut):
    """A birth date and a sex can be written, but no reply has them."""

    fide_id: int | None
    fide_rating: int | None
    title: str
    federation: str


class DetailsIn(BaseModel, extra="forbid", strict=True):
    """What is left out stays as it is. Null clears a fact."""

    country: str | None = Field(None, description="A code or a name.")
    organisation: str | None = None
    fide_id: int | None = None
    fide_rating: int | None = None
    title: str | None = None
    federation: str | None = None
    birth_date: str | None = Field(None, description="1990-11-30, or the year alone.")
    sex: str | None = Field(None, description="m, w or f.")


class SentPicture(BaseModel):
    digest: str


class ProfileOut(DetailsOut):
    overall: PositionOut | None
    categories: list[CategoryPositionOut]


WRITES: dict[str, Any] = {
    "auth": BearerToken("contests.change_player"),
    "response": {200: DetailsOut, **REFUSALS},
    "tags": ["writing"],
}
IMAGE_BODY = {
    "requestBody": {"content": {"image/jpeg": {"schema": {"type": "string", "format": "binary"}}}}
}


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
        **_details(player).model_dump(),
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


@router.patch("/players/{slug}", operation_id="change_player", **WRITES)
def change_player(
    request: HttpRequest, slug: str, body: DetailsIn, key: Key = None
) -> HttpResponse:
    def write(_user: User) -> Written:
        player, facts = player_at(slug), {}
        for name, value in body.model_dump(exclude_unset=True).items():
            try:
                facts[name] = read_fact(name, value)
            except ValidationError as error:
                raise ValidationError({name: error}) from None
        if facts.get("fide_id") != player.fide_id:
            check_fide_id_is_free(facts.get("fide_id"), player.pk)
        set_facts({player.pk: facts})
        return Written(player.pk)

    return write_once(request, key, body, write, _written)


@router.put(
    "/players/{slug}/picture", operation_id="set_picture", openapi_extra=IMAGE_BODY, **WRITES
)
def put_picture(request: HttpRequest, slug: str, key: Key = None) -> HttpResponse:
    """The body is a JPEG, PNG, WebP or GIF. It is cut to a square, and loses its metadata."""
    try:
        content = square_picture(BytesIO(request.body))
    except ValidationError as error:
        return refusal(422, error.messages[0])
    sent = SentPicture(digest=sha256(request.body).hexdigest())
    return write_once(request, key, sent, lambda _user: _set_picture(slug, content), _written)


@router.delete("/players/{slug}/picture", operation_id="remove_picture", **WRITES)
def remove_picture(request: HttpRequest, slug: str, key: Key = None) -> HttpResponse:
    return write_once(request, key, None, lambda _user: _set_picture(slug, None), _written)


def _set_picture(slug: str, content: bytes | None) -> Written:
    set_picture(player := player_at(slug), content)
    return Written(player.pk)


def _written(player_id: int) -> DetailsOut | None:
    player = Player.objects.filter(pk=player_id).first()
    return _details(player) if player else None


def _details(player: Player) -> DetailsOut:
    return DetailsOut.model_validate(vars(player) | face_of(player.pk)._asdict())


def _records(history: RatingHistory) -> dict[str, Any]:
    return records_out(history["outcome"].tolist(), record(history), field_record(history))


def _position(position: BoardPosition) -> dict[str, Any]:
    return standing_out(position.standing) | {"percentile": position.percentile}
