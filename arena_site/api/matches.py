"""Reading, recording, correcting and voiding matches."""

from dataclasses import replace
from typing import Any

from django.http import HttpRequest, JsonResponse
from django.utils.translation import gettext as _
from ninja import Query, Router
from ninja.decorators import decorate_view
from ninja.errors import HttpError
from pydantic import BaseModel, Field

from arena_site.api.access import REFUSALS, BearerToken, Key, Refused, Written, write_once
from arena_site.api.boards import whole
from arena_site.api.contest_results import minding_later_results, record_posted
from arena_site.api.match_bodies import (
    Correction,
    NewMatch,
    SetScores,
    Voiding,
    WrittenMatch,
    corrected_result,
    match_version,
    written_match,
)
from arena_site.api.schemas import Page, Paging, PlayerOut, or_problem
from arena_site.pages.explanations import expectation, explain
from contests.core.page_cache import public_page
from contests.models import Match, User
from contests.results import correct_match, result_of
from ratings.engine.rules import Rules
from ratings.queries.disclosure import PublicChange
from ratings.queries.lookups import is_updating, ledger_at, match_at, player_at, read_ledgers
from ratings.queries.matches import MatchDetail, Summary, latest_matches, summaries

router = Router(tags=["matches"])

CHANGED = {200: WrittenMatch, **REFUSALS}
PLAIN_VOID = Voiding()
MAY_RECORD, MAY_CORRECT = BearerToken("contests.add_match"), BearerToken("contests.change_match")


class MatchOut(BaseModel):
    id: int
    category: str
    played: str = Field(description="A date alone if the time of day is not known.")
    status: str
    title: str
    first_side: int | None
    neutral: bool
    sets: SetScores
    player_count: int = Field(description="Guests included.")


class SideOut(BaseModel):
    side: int
    place: int
    score: float | None
    team: str = Field(description="Its name in the match's contest. Empty if it has none.")
    players: list[PlayerOut]
    guests: int


class BriefMatchOut(MatchOut):
    sides: list[SideOut] | None = Field(description="Null if over 64 played: see the match.")


class ChangeOut(BaseModel):
    before: int | None
    after: int | None
    change: int | None
    expected: float | None = Field(description="Null if it would give a provisional rating away.")
    actual: float = Field(description="A score from 0 to 1, or a rank under expected rank.")
    k: float | None
    deviation_before: int | None
    deviation_after: int | None
    adjustment: float | None = Field(description="Added by a floor or cut by the maximum.")
    floor: int | None
    side_rating: int | None
    opponent_rating: int | None
    advantage: float | None
    margin: float | None
    explanation: str


class ParticipantOut(BaseModel):
    player: PlayerOut
    guest: bool = Field(description="If so, the player's slug is empty, and `rating` is null.")
    side: int
    place: int
    score: float | None
    team: str = Field(description="Its name in the match's contest. Empty if it has none.")
    rating: ChangeOut | None = Field(description="Null if the match is not rated.")


class FullMatchOut(MatchOut):
    version: str = Field(description="Changes whenever the match does. A correction may give it.")
    updating: bool
    participants: Page[ParticipantOut]


class MatchQuery(Paging):
    category: str = Field("", description="A category's slug.")
    player: str = Field("", description="A player's slug.")


@router.get("/matches", response=or_problem(Page[BriefMatchOut]), operation_id="list_matches")
@decorate_view(public_page)
def list_matches(request: HttpRequest, query: Query[MatchQuery]) -> Any:
    """The latest first, whatever their status."""
    ledgers = read_ledgers()
    ids = latest_matches(
        ledger_at(query.category, ledgers).pk if query.category else None,
        player_at(query.player).pk if query.player else None,
    )
    count = ids.count()
    found = summaries(list(ids[query.rows(count)]), ledgers)
    return query.of(count, list(map(_brief, found.values())))


@router.get("/matches/{match_id}", response=or_problem(FullMatchOut), operation_id="get_match")
@decorate_view(public_page)
def get_match(request: HttpRequest, match_id: int, paging: Query[Paging]) -> Any:
    """The participants are paged, in finishing order, each with the reason for their change."""
    match = match_at(match_id)
    [ledger] = read_ledgers(pk=match.category_id)
    sheet = MatchDetail(match, ledger)
    participants = [
        {
            "player": line.player._asdict(),
            "guest": line.is_guest,
            "side": line.side,
            "place": line.place,
            "score": line.score,
            "team": line.team,
            "rating": _change(line.change, ledger.rules) if line.change else None,
        }
        for line in sheet.lines(paging.rows(len(sheet)))
    ]
    return _match(match, len(sheet)) | {
        "version": match_version(match),
        "updating": is_updating([ledger]),
        "participants": paging.of(len(sheet), participants),
    }


def _match(match: Match, size: int) -> dict[str, Any]:
    return {
        "id": match.pk,
        "category": match.category.slug,
        "played": match.played.isoformat(),
        "status": match.status,
        "title": match.title,
        "first_side": match.first_side,
        "neutral": match.neutral,
        "sets": match.sets or "",
        "player_count": size,
    }


def _brief(summary: Summary) -> dict[str, Any]:
    sides = [
        {
            "side": side.number,
            "place": side.place,
            "score": side.score,
            "team": side.team,
            "players": [player._asdict() for player in side.players.values()],
            "guests": side.guests,
        }
        for side in summary.sides
    ]
    return _match(summary.match, summary.size) | {"sides": sides if summary.is_whole else None}


def _expected(change: PublicChange, rules: Rules) -> float | None:
    """As the page prints it if the opponents' mean is hidden, since it could be solved for that."""
    if change.expected is None or change.opponent_rating is not None:
        return change.expected
    return float(expectation(change, rules))


def _change(change: PublicChange, rules: Rules) -> dict[str, Any]:
    rounded = "before after deviation_before deviation_after floor side_rating opponent_rating"
    exact = "actual k adjustment advantage margin"
    return {
        **{name: whole(getattr(change, name)) for name in rounded.split()},
        **{name: getattr(change, name) for name in exact.split()},
        "expected": _expected(change, rules),
        "change": change.shown_change,
        "explanation": explain(change, rules),
    }


@router.post(
    "/matches",
    auth=MAY_RECORD,
    response={201: WrittenMatch, **REFUSALS},
    operation_id="record_match",
    tags=["writing"],
)
def record(request: HttpRequest, body: NewMatch, key: Key = None) -> JsonResponse:
    """Record a match. Unknown players are created if the token's user may add players."""

    def write(user: User) -> Written:
        return record_posted(body, user, has_key=bool(key))

    return write_once(request, key, body, write, written_match, status=201)


@router.patch(
    "/matches/{match_id}",
    auth=MAY_CORRECT,
    response=CHANGED,
    operation_id="correct_match",
    tags=["writing"],
)
def correct(request: HttpRequest, match_id: int, body: Correction, key: Key = None) -> JsonResponse:
    """Correct a match. Every rating after it follows."""

    def write(user: User) -> Written:
        match = _stored_match(match_id)
        if body.version not in (None, match_version(match)):
            detail = _("The match has changed since that version.")
            raise Refused("outdated", detail, match_id=match_id)
        result = corrected_result(result_of(match), body, user)
        with minding_later_results(match, body.later_results, user):
            return Written(correct_match(match, result).pk)

    return write_once(request, key, body, write, written_match)


@router.post(
    "/matches/{match_id}/void",
    auth=MAY_CORRECT,
    response=CHANGED,
    operation_id="void_match",
    tags=["writing"],
)
def void(
    request: HttpRequest, match_id: int, body: Voiding = PLAIN_VOID, key: Key = None
) -> JsonResponse:
    """Void a match: it stays on record, and no longer counts."""

    def write(user: User) -> Written:
        match = _stored_match(match_id)
        voided = replace(result_of(match), status=Match.Status.VOID)
        with minding_later_results(match, body.later_results, user):
            return Written(correct_match(match, voided).pk)

    return write_once(request, key, body if body.later_results else None, write, written_match)


def _stored_match(match_id: int) -> Match:
    match = Match.objects.filter(pk=match_id).first()
    if match is None:
        raise HttpError(404, _("There is no such match."))
    return match
