"""A player's page."""

from collections.abc import Iterable, Mapping
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from arena_site.pages.charts import Series, chart_in_range
from arena_site.pages.match_lines import MatchLine, own_line
from arena_site.pages.query_params import fragment_param, paginate
from contests.core.page_cache import public_page
from ratings.engine.tiers import shown
from ratings.queries.affiliations import face_of
from ratings.queries.careers import (
    LISTED,
    Beaten,
    BoardPosition,
    Career,
    best_wins,
    companions,
    every_match,
    field_record,
    record,
    streaks,
)
from ratings.queries.honours import trophies_of
from ratings.queries.lookups import Ledger, is_updating, ledger_at, player_at, read_ledgers
from ratings.queries.matches import Summary, summaries

HISTORY_PAGE_SIZE = 20
# Enough candidates that five different opponents are usually among them.
BEST_WINS_READ = 15


@public_page
def profile(request: HttpRequest, slug: str) -> HttpResponse:
    player = player_at(slug)
    if player.slug != slug:
        # Not a permanent redirect, since a merge can be undone.
        query = request.GET.urlencode()
        return redirect(player.get_absolute_url() + (f"?{query}" if query else ""))

    ledgers = read_ledgers()
    career = Career(player.pk, ledgers)
    positions, histories = career.positions, career.histories
    ledger = _chosen_ledger(request, ledgers, positions)
    context: dict[str, Any] = {"player": player, "ledger": ledger}
    if ledger:
        context |= chart_in_range(
            request, [Series(player.name, histories[ledger.pk])], ledger.tiers
        )
    if fragment_param(request) == "history":
        return render(request, "pages/history.html", context)

    played = every_match(career.played, histories.values())
    pager = paginate(request, len(played), HISTORY_PAGE_SIZE, anchor="matches")
    wins = best_wins(histories[ledger.pk], BEST_WINS_READ) if ledger else {}
    found = summaries([*played[pager.rows], *wins], ledgers, player.pk)
    if ledger:
        context |= _in_category(career, ledger)
    context |= {
        "title": player.name,
        "face": face_of(player.pk),
        "description": _description(positions),
        "updating": is_updating([each.ledger for each in positions if each.ledger]),
        "overall": career.overall,
        "positions": positions,
        "position": next((each for each in positions if each.ledger == ledger), None),
        "best_wins": _best_wins(wins, found, player.pk),
        "trophies": trophies_of(player.pk, [each.category for each in ledgers]),
        "match_count": len(played),
        "matches": [own_line(found[pk], player.pk) for pk in played[pager.rows]],
        "pager": pager,
    }
    return render(request, "pages/profile.html", context)


def _chosen_ledger(
    request: HttpRequest, ledgers: list[Ledger], positions: list[BoardPosition]
) -> Ledger | None:
    if slug := request.GET.get("category"):
        return ledger_at(slug, ledgers)
    established = [each for each in positions if each.standing.established]
    return (established or positions)[0].ledger if positions else None


def _in_category(career: Career, ledger: Ledger) -> dict[str, Any]:
    history = career.histories[ledger.pk]
    opponents, teammates = companions(career.player_id, history)
    return {
        "record": record(history),
        "streaks": streaks(history),
        "field_record": field_record(history),
        "opponents": opponents,
        "teammates": teammates,
        "suggestions": career.suggested_opponents(ledger),
    }


def _best_wins(
    wins: Mapping[int, Beaten], found: Mapping[int, Summary], player_id: int
) -> list[tuple[MatchLine, Beaten]]:
    """Only the best win over each opponent, or one strong rival would fill the list."""
    best: dict[object, tuple[MatchLine, Beaten]] = {}
    for match_id, beaten in wins.items():
        if len(best) < LISTED and (summary := found.get(match_id)):
            losers = frozenset(pk for side in summary.sides[1:] for pk in side.players)
            # A season's races have much the same field, and each is a win of its own.
            key = losers if len(summary.sides) == 2 else match_id
            if losers or not summary.is_whole:  # a guest is nobody to have beaten
                best.setdefault(key, (own_line(summary, player_id), beaten))
    return list(best.values())


def _description(positions: Iterable[BoardPosition]) -> str:
    parts = []
    for position in positions:
        standing, category = position.standing, position.ledger and position.ledger.category
        if standing.rating is None:
            progress = {"matches": standing.matches, "needed": standing.needed}
            text = _("Provisional, %(matches)d of %(needed)d") % progress
        else:
            text = str(shown(standing.rating)) + (f" (#{standing.rank})" if standing.rank else "")
        parts.append(f"{category}: {text}")
    return " · ".join(parts[:4]) or _("No rated matches yet.")
