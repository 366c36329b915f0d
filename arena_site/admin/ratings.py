"""What only staff see of a category: every rating, and what its threshold and floors do."""

from collections import Counter
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _

from arena_site.pages.explanations import translate
from contests.models import Category, Player
from contests.names import MAX_NAME_LENGTH
from contests.players.search import players_containing
from contests.transactions import reading
from ratings.boards import Board, Boards, Standing
from ratings.engine.rater import Rater
from ratings.engine.tiers import Tier, shown
from ratings.ledger import rows
from ratings.queries.lookups import read_ledgers

USUAL_THRESHOLDS = (5, 10, 30)

ROWS_PER_PAGE = 100


class Threshold(NamedTuple):
    matches: int
    ranked: int
    is_current: bool


class Figures(NamedTuple):
    thresholds: list[Threshold]
    active: int
    tiers: list[tuple[Tier, int]]
    floor_points: float
    floor_players: int
    warnings: list[str]


def category_figures(category_id: int) -> Figures:
    with reading():
        (ledger,) = read_ledgers(pk=category_id)
        boards = Boards([ledger])
        board, beliefs = boards.of(category_id), boards.snapshots[category_id].beliefs
        # A rating raised by the minimum, not by a floor, does not end on its floor. SQLite uses
        # the index `entry_on_floor` only if its condition is repeated to the letter.
        ((points, players),) = rows.fetch(
            f"SELECT coalesce(sum(adjustment), 0), count(DISTINCT player_id) FROM {rows.ENTRIES}"
            f" WHERE category_id = {ledger.pk:d} AND {rows.is_visible(ledger)}"
            " AND adjustment > 0.0 AND rating = floor"
        )

    brought = list(
        ledger.category.starting_ratings.filter(established=True).values_list("player", flat=True)
    )

    def ranked_at(threshold: int) -> int:
        progress = np.maximum(board.matches / threshold, np.isin(board.players, brought))
        return len(replace(board, progress=progress).ranked())

    current = ledger.category.rules.provisional_matches
    in_tier = Counter(map(ledger.tiers.of, board.ranked().ratings.tolist()))
    return Figures(
        [Threshold(n, ranked_at(n), n == current) for n in sorted({*USUAL_THRESHOLDS, current})],
        ranked_at(1),
        [(tier, in_tier[tier]) for tier in ledger.tiers.all],
        points,
        players,
        [translate(text) for text in Rater(ledger.rules, beliefs).system.warnings()],
    )


def staff_ratings(
    request: HttpRequest, category: Category | None, context: dict[str, Any]
) -> HttpResponse:
    search = request.GET.get("q", "").strip()[:MAX_NAME_LENGTH]
    with reading():
        ledgers = read_ledgers()
        wanted = [ledger for ledger in ledgers if not category or ledger.pk == category.pk]
        board = Boards(wanted).of(category.pk) if category else Boards(wanted).overall()
        unveiled = replace(board, progress=np.ones(len(board.players)), barred=[])
        everyone: Any = unveiled.ranked(inactive=True)
        if search:
            everyone = everyone.among(players_containing(search).values_list("pk", flat=True))
        page = Paginator(everyone, ROWS_PER_PAGE).get_page(request.GET.get("page"))
        context |= {
            "title": _("Ratings in %s") % category if category else _("Overall ratings"),
            "category": category,
            "categories": [ledger.category for ledger in ledgers],
            "updating": any(ledger.updating for ledger in wanted),  # type: ignore[attr-defined]
            "search": search,
            "page": page,
            "rows": _rows(board, [standing.player_id for standing in page]),
        }
        return render(request, "admin/contests/category/ratings.html", context)


def _rows(board: Board, ids: list[int]) -> list[dict[str, Any]]:
    players, ranks = Player.objects.in_bulk(ids), board.ranked().ranks_of(ids)
    standings = (board.standing(pk, ranks.get(pk)) for pk in ids if pk in players)
    return [
        {
            "player": players[standing.player_id],
            "rank": standing.rank,
            "rating": shown(standing.rating),
            "deviation": shown(standing.deviation),
            "matches": standing.matches,
            "floor": shown(standing.floor),
            "status": _status(standing, players[standing.player_id]),
        }
        for standing in filter(None, standings)
    ]


def _status(standing: Standing, player: Player) -> str:
    reasons = {
        _("Provisional"): not standing.established,
        _("Inactive"): not standing.active,
        _("Barred"): player.barred,
    }
    return ", ".join(reason for reason, applies in reasons.items() if applies)
