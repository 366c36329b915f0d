from typing import Any

from django.http import HttpRequest
from ninja import Query, Router
from ninja.decorators import decorate_view
from pydantic import Field

from contests.models import Match
from contests.page_cache import public_page
from ratings.api.boards import whole
from ratings.api.paging import Paging, or_problem
from ratings.api.replies import BriefMatchOut, FullMatchOut, Page
from ratings.boards import read_ledgers
from ratings.engine.rules import Rules
from ratings.pages.explanations import explain
from ratings.public.disclosure import PublicChange
from ratings.public.leaderboard import is_updating
from ratings.public.lookups import ledger_at, match_at, player_at
from ratings.public.sheet import Sheet
from ratings.public.summaries import Summary, latest_matches, summaries
from ratings.write_api.operations import add_write_operations

router = Router(tags=["matches"])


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
    sheet = Sheet(match, ledger)
    participants = [
        {
            "player": line.player._asdict(),
            "side": line.side,
            "place": line.place,
            "score": line.score,
            "rating": _change(line.change, ledger.rules) if line.change else None,
        }
        for line in sheet.lines(paging.rows(len(sheet)))
    ]
    return _match(match, len(sheet)) | {
        "updating": is_updating([ledger]),
        "participants": paging.of(len(sheet), participants),
    }


add_write_operations(router)


def _match(match: Match, size: int) -> dict[str, Any]:
    return {
        "id": match.pk,
        "category": match.category.slug,
        "played": match.played.isoformat(),
        "status": match.status,
        "title": match.title,
        "first_side": match.first_side,
        "neutral": match.neutral,
        "player_count": size,
    }


def _brief(summary: Summary) -> dict[str, Any]:
    sides = [
        {
            "side": side.number,
            "place": side.place,
            "score": side.score,
            "players": [player._asdict() for player in side.players.values()],
        }
        for side in summary.sides
    ]
    return _match(summary.match, summary.size) | {"sides": sides if summary.is_whole else None}


def _change(change: PublicChange, rules: Rules) -> dict[str, Any]:
    rounded = "before after deviation_before deviation_after floor side_rating opponent_rating"
    exact = "expected actual k adjustment advantage margin"
    return {
        **{name: whole(getattr(change, name)) for name in rounded.split()},
        **{name: getattr(change, name) for name in exact.split()},
        "change": change.shown_change,
        "explanation": explain(change, rules),
    }
