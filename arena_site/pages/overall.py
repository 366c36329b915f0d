"""How the overall rating is worked out, with one player's as the example."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _

from contests.core.page_cache import public_page
from ratings.queries.leaderboard import Leaderboard, overall_sum
from ratings.queries.lookups import player_at, read_ledgers


@public_page
def how_overall_works(request: HttpRequest) -> HttpResponse:
    ledgers, slug = read_ledgers(), request.GET.get("player")
    leaderboard = Leaderboard(ledgers, None)
    player_id = player_at(slug).pk if slug else leaderboard.ranked.first_player()
    context = {
        "section": "boards",
        "title": _("How overall ratings work"),
        "description": _("Which categories count toward the overall rating, and by how much."),
        "updating": leaderboard.updating,
        "ledgers": ledgers,
        "scale": leaderboard.boards.overall_scale() if leaderboard.ledgers else None,
        "example": overall_sum(leaderboard, player_id) if player_id else None,
    }
    return render(request, "pages/how_overall_works.html", context)
