"""Two players side by side."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _

from arena_site.pages.charts import Series, chart_in_range
from arena_site.pages.match_lines import neutral_line
from arena_site.pages.query_params import address_with, fragment_param, paginate, search_param
from contests.core.page_cache import public_page
from contests.models import Player
from contests.names import name_key
from ratings.engine.tiers import shown
from ratings.queries.careers import meetings, rivals, unrated_meetings
from ratings.queries.lookups import (
    find_player,
    is_updating,
    ledger_at,
    players_matching,
    read_ledgers,
)
from ratings.queries.matches import summaries
from ratings.queries.rating_history import public_histories, rated_part

SUGGESTIONS = 10
MEETINGS_PAGE_SIZE = 20


@dataclass
class Choice:
    """One of the form's two fields."""

    parameter: str
    text: str
    player: Player | None = None
    # If the text could mean several players: each, with the address that chooses them.
    candidates: list[tuple[Player, str]] = field(default_factory=list)


@public_page
def compare(request: HttpRequest) -> HttpResponse:
    fragment = fragment_param(request)
    if fragment in {"names-a", "names-b"}:
        players = players_matching(search_param(request, fragment[-1]))[:SUGGESTIONS]
        return render(request, "pages/name_options.html", {"players": players})

    choices = [_choice(request, "a"), _choice(request, "b")]
    one, other = (choice.player for choice in choices)
    context: dict[str, Any] = {
        "section": "compare",
        "title": _("Compare"),
        "description": _("Two players’ record against each other, and who would win now."),
        "choices": choices,
        "same_player": one and one == other,
    }
    if one and other and one != other:
        context |= _comparison(request, [one, other])
        if fragment == "history":
            return render(request, "pages/history.html", context)
    unknown = any(each.text and not each.player and not each.candidates for each in choices)
    return render(request, "pages/compare.html", context, status=404 if unknown else 200)


def _choice(request: HttpRequest, parameter: str) -> Choice:
    """Links give a player's address; people type a name, or part of one."""
    text = search_param(request, parameter)
    if not text:
        return Choice(parameter, text)
    if player := find_player(text):
        return Choice(parameter, player.name, player)
    namesakes = Player.objects.filter(name_key=name_key(text)).order_by("pk")
    found = list(namesakes[:SUGGESTIONS]) or list(players_matching(text)[:SUGGESTIONS])
    if len(found) == 1:
        return Choice(parameter, found[0].name, found[0])
    candidates = [(player, address_with(request, **{parameter: player.slug})) for player in found]
    return Choice(parameter, text, candidates=candidates)


def _comparison(request: HttpRequest, players: Sequence[Player]) -> dict[str, Any]:
    ledgers = read_ledgers()
    histories = [public_histories(player.pk, ledgers) for player in players]
    unrated = unrated_meetings(players[0].pk, players[1].pk)
    met = {pk: meetings(own, histories[1][pk], unrated[pk]) for pk, own in histories[0].items()}

    def interest(category_id: int) -> tuple[int, ...]:
        both = [own[category_id] for own in histories]
        rated = sum(bool(len(rated_part(history))) for history in both)
        return len(met[category_id].match_ids), rated, min(map(len, both)), max(map(len, both))

    offered = [ledger for ledger in ledgers if any(interest(ledger.pk))] or ledgers
    if slug := request.GET.get("category"):
        ledger = ledger_at(slug, ledgers)
    elif offered:
        ledger = max(offered, key=lambda each: interest(each.pk))
    else:
        return {}

    match_ids, record = met[ledger.pk].match_ids, met[ledger.pk].record
    positions, odds = rivals(ledger, [player.pk for player in players])
    chance = min(max(shown(100 * odds.chance), 1), 99) if odds else 0
    pager = paginate(request, len(match_ids), MEETINGS_PAGE_SIZE, anchor="meetings")
    series = [Series(p.name, own[ledger.pk]) for p, own in zip(players, histories, strict=True)]
    names = {"one": players[0].name, "other": players[1].name}
    tally = (
        _("%(category)s: %(wins)d ahead, %(draws)d level, %(losses)d behind.")
        if met[ledger.pk].any_field
        else _("%(category)s: %(wins)d won, %(draws)d drawn, %(losses)d lost.")
    )
    return chart_in_range(request, series, ledger.tiers) | {
        "title": _("%(one)s v %(other)s") % names,
        "description": tally % {"category": ledger.category, **record._asdict()},
        "ledger": ledger,
        "updating": is_updating([ledger]),
        "categories": [
            (each, address_with(request, category=each.category.slug, page=None), met[each.pk])
            for each in offered
        ],
        "rivals": list(zip(players, positions, strict=True)),
        "one": players[0],
        "other": players[1],
        "met": met[ledger.pk],
        "forecast": odds,
        "chances": (chance, 100 - chance),
        "meetings": list(map(neutral_line, summaries(match_ids[pager.rows], ledgers).values())),
        "pager": pager,
    }
