"""The results page of a tournament: one round at a time."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from contests.events import rounds
from contests.events.recording import describe, settle_strays
from contests.events.tournaments import Tournament, read_tournament
from contests.models.events import Contest, State
from ratings.events.displays import without_table
from ratings.events.organiser import standings
from ratings.events.organiser.frame import (
    address,
    first_page,
    number_in,
    organiser_view,
    render_page,
)
from ratings.events.organiser.sheet import Attempt, Card, save_sheet


def _has_rounds(contest: Contest) -> bool:
    return contest.is_tournament and contest.state != State.DRAFT


def show(request: HttpRequest, contest: Contest) -> HttpResponse:
    if not _has_rounds(contest):
        return redirect(first_page(contest))
    tournament = read_tournament(contest)
    number = tournament.current_round
    with suppress(ValidationError):
        number = max(1, min(number_in(request.GET, "round"), tournament.last_round))
    return render_page(request, contest, "round", _context(tournament, number, {}))


def _context(
    tournament: Tournament, number: int, attempts: Mapping[int, Attempt | None]
) -> dict[str, Any]:
    tables = tournament.tables_of(number)
    open_rounds = {table.round for table in tournament.unplayed}
    waiting = sum(table.round == number for table in tournament.unplayed)
    more_to_pair = tournament.is_swiss and tournament.last_round < tournament.planned_rounds
    return {
        "tournament": tournament,
        "round": number,
        "round_name": tournament.round_name(number),
        "rounds": [
            (n, tournament.round_name(n) if tournament.is_knockout else n, n in open_rounds)
            for n in range(1, tournament.last_round + 1)
        ],
        "cards": [Card(tournament, table, attempts.get(table.number)) for table in tables],
        "tables": len(tables),
        "entered": len(tables) - waiting,
        "waiting": waiting,
        "sitting_out": without_table(tournament, number),
        "strays": [describe(tournament, table) for table in tournament.strays],
        "to_pair": number + 1 if more_to_pair and number == tournament.last_round else None,
        "can_finish": not more_to_pair and (not open_rounds or number == tournament.last_round),
        "by_name": sorted(tournament.entrants.values(), key=lambda lineup: str(lineup).casefold()),
    }


def save(request: HttpRequest, contest: Contest) -> HttpResponse:
    """Every button on the sheet saves it first, and then takes its own step."""
    if not _has_rounds(contest):
        return redirect(first_page(contest))
    number = number_in(request.POST, "round")
    outcomes = save_sheet(read_tournament(contest), number, request.POST)
    in_place = "HX-Request" in request.headers
    if in_place or any(outcomes.values()):
        contest.refresh_from_db()
        context = _context(read_tournament(contest), number, outcomes)
        if not in_place:
            return render_page(request, contest, "round", context)
        context["cards"] = [card for card in context["cards"] if card.table.number in outcomes]
        return render(request, "admin/contests/contest/saved.html", {"contest": contest, **context})
    try:
        match request.POST.get("then"):
            case "pair":
                rounds.pair_swiss_round(contest, number + 1)
                return redirect(address("round", contest))
            case "next":
                number += 1
            case "finish":
                return standings.finish(request, contest)
    except ValidationError as refusal:  # the results stay saved
        messages.error(request, " ".join(refusal.messages))
    return redirect(f"{address('round', contest)}?round={number}")


def reseat(request: HttpRequest, contest: Contest) -> None:
    change = rounds.swap_seats if request.POST["action"] == "swap" else rounds.seat_together
    change(contest, *(number_in(request.POST, name) for name in ("round", "one", "other")))


def undo(request: HttpRequest, contest: Contest) -> HttpResponse:
    number = number_in(request.POST, "round")
    if number == 1:
        return standings.back_to_draft(request, contest)
    rounds.undo_round(contest, number)
    return redirect(address("round", contest))


def settle(request: HttpRequest, contest: Contest) -> None:
    if _has_rounds(contest):
        settle_strays(contest, void=request.POST["action"] == "void-strays")


view = organiser_view(
    show,
    {
        "save": save,
        "swap": reseat,
        "seat": reseat,
        "undo": undo,
        "void-strays": settle,
        "keep-strays": settle,
    },
)
