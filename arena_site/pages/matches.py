"""A match's page, which explains every rating change in it."""

from itertools import groupby
from typing import Any

from django.contrib.humanize.templatetags.humanize import ordinal
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _

from arena_site.pages.explanations import expectation, explain, score_or_rank
from arena_site.pages.formatting import finish_text, plain_number
from arena_site.pages.match_lines import as_plain_text, neutral_line, set_rows
from arena_site.pages.query_params import PAGE_SIZE, paginate
from contests.core.page_cache import public_page
from contests.models.matches import Status
from ratings.engine.rater import DRAW, LOSS, WIN
from ratings.engine.rules import SYSTEMS, Rules
from ratings.engine.tiers import shown
from ratings.queries.lookups import find_player, is_updating, match_at, read_ledgers
from ratings.queries.matches import MatchDetail, Participation, summaries


@public_page
def match(request: HttpRequest, match_id: int) -> HttpResponse:
    found = match_at(match_id)
    [ledger] = read_ledgers(pk=found.category_id)
    sheet = MatchDetail(found, ledger)
    pager = paginate(request, len(sheet), first=_page_of(request, sheet))
    lines, rules = sheet.lines(pager.rows), ledger.rules
    summary = summaries([found.pk], [ledger])[found.pk]
    brief = neutral_line(summary)
    context = {
        "title": found.title or as_plain_text(brief.text),
        "description": as_plain_text(f"{brief.text} {brief.score} {brief.sets} · {brief.detail}"),
        "match": found,
        "brief": brief,
        "is_rated": found.status == Status.PLAYED,
        "updating": is_updating([ledger]),
        "unsettled": any(line.change and line.change.opponent_rating is None for line in lines),
        "system_note": SYSTEMS[rules.system](rules).match_note(sheet.side_count),
        "rivals": [next(iter(side.players.values())) for side in summary.sides]
        if len(sheet) == 2 and all(sheet.player_ids)
        else [],
        "sides": [
            _side(list(members), rules, sheet.side_count, is_draw=sheet.is_draw)
            for _number, members in groupby(lines, lambda line: line.side)
        ],
        "side_names": found.first_side and not found.neutral and found.category.side_names,
        "side_count": sheet.side_count,
        "set_rows": set_rows(summary) if brief.sets else [],
        "pager": pager,
    }
    return render(request, "pages/match.html", context)


def _page_of(request: HttpRequest, sheet: MatchDetail) -> int:
    """A link from a profile opens a large contest at that player."""
    player = find_player(request.GET["player"]) if "player" in request.GET else None
    players = sheet.player_ids
    return players.index(player.pk) // PAGE_SIZE + 1 if player and player.pk in players else 1


def _side(
    members: list[Participation], rules: Rules, side_count: int, *, is_draw: bool
) -> dict[str, Any]:
    first = members[0]
    outcome = DRAW if is_draw else WIN if first.place == 1 else LOSS
    return {
        "number": first.side,
        "place": finish_text(outcome, first.place, 2) if side_count == 2 else ordinal(first.place),
        "team": "" if first.team == first.player.name else first.team,
        "won": outcome == WIN,
        "score": "" if first.score is None else plain_number(first.score),
        "members": [
            {
                "player": line.player,
                "is_guest": line.is_guest,
                "change": line.change,
                "sentence": explain(line.change, rules) if line.change else "",
                "figures": _figures(line, rules, side_count),
            }
            for line in members
        ],
    }


def _figures(line: Participation, rules: Rules, side_count: int) -> list[tuple[str, object]]:
    """The numbers behind the change."""
    change = line.change
    if change is None or change.after is None:
        return []
    figures: list[tuple[str, object]] = []
    if change.expected is not None:
        figures.append((_("Expected"), expectation(change, rules)))
        figures.append((_("Actual"), score_or_rank(change, rules)))
    if change.k is not None and SYSTEMS[rules.system].k_label:
        figures.append((_(SYSTEMS[rules.system].k_label), plain_number(change.k, 2)))
    deviations = change.deviation_before, change.deviation_after
    if change.deviation_after is not None:
        figures.append((_("Deviation"), " → ".join(str(shown(d)) for d in deviations if d)))
    if change.side_rating is not None and line.in_team:
        figures.append((_("Team mean"), shown(change.side_rating)))
    if change.opponent_rating is not None and (line.in_team or side_count > 2):
        figures.append((_("Opponents’ mean"), shown(change.opponent_rating)))
    if change.floor is not None:
        figures.append((_("Floor"), shown(change.floor)))
    return figures
