"""A round's results as one form.

Each table carries what it showed when it was drawn, and only those that differ from that are
saved. So two organisers can enter one round from two phones without undoing each other.
"""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from django import forms
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from arena_site.admin.organiser import standings
from arena_site.admin.organiser.base import (
    address,
    first_page,
    number_in,
    organiser_view,
    render_page,
)
from arena_site.pages.contest_displays import without_table
from contests.formats.cards import TableResult
from contests.models import Contest
from contests.models.contests import State
from contests.running import rounds
from contests.running.recording import (
    Remedy,
    ResultsDependOnIt,
    describe,
    enter_result,
    settle_strays,
)
from contests.running.tournaments import Table, Tournament, read_tournament

SCORE = forms.FloatField(required=False, min_value=-1e9, max_value=1e9)
CHOICE = forms.TypedChoiceField(
    choices=[(result, result) for result in TableResult],
    coerce=TableResult,
    required=False,
    empty_value=None,
)


@dataclass
class Attempt:
    """What was entered for a table, and why it was not saved."""

    typed: list[str]
    error: str
    dependents: list[str] = field(default_factory=list)
    can_hand_over: bool = False


@dataclass
class TableForm:
    tournament: Tournament
    table: Table
    attempt: Attempt | None = None

    @property
    def stored(self) -> list[str]:
        scores = ["" if score is None else f"{score:.12g}" for score in self.table.scores]
        return [self.table.result or "", *scores]

    @property
    def typed(self) -> list[str]:
        """The result and the two scores, as the form shows them."""
        return self.attempt.typed if self.attempt else self.stored

    @property
    def shown(self) -> str:
        return " ".join([_seats(self.table), *self.stored])

    @property
    def heading(self) -> str:
        return self.tournament.stages.get(self.table.position) or _("Table %d") % self.table.number

    @property
    def outcome(self) -> str:
        if self.table.is_void:
            return _("Voided: no points")
        names = {"first": self.table.first, "second": self.table.second}
        return {
            TableResult.FIRST_WINS: _("%(first)s won"),
            TableResult.DRAW: _("Drawn"),
            TableResult.SECOND_WINS: _("%(second)s won"),
            TableResult.FIRST_BY_FORFEIT: _("%(first)s won by forfeit"),
            TableResult.SECOND_BY_FORFEIT: _("%(second)s won by forfeit"),
            TableResult.DOUBLE_FORFEIT: _("Neither came"),
            None: "",
        }[self.tournament.counted_result(self.table)] % names


def _seats(table: Table) -> str:
    return f"{table.first.pk}-{table.second.pk}"


def save_sheet(tournament: Tournament, round_: int, data: QueryDict) -> dict[int, Attempt | None]:
    """For each table that was changed: None if it is saved, and otherwise the failed attempt."""
    outcomes: dict[int, Attempt | None] = {}
    remedies = {f"{remedy} ": remedy for remedy in Remedy}
    for key in data:
        if not (key.startswith("shown-") and key[6:].isdecimal() and len(key) < 12):
            continue
        number = int(key[6:])
        seats, *shown = str(data[key]).split(" ")
        typed = [str(data.get(f"{name}-{number}", "")) for name in ("result", "first", "second")]
        if typed == shown:
            continue
        table = tournament.tables.get((round_, number))
        if table is None or _seats(table) != seats:
            raise ValidationError(_("The pairings have changed. Check them, and enter it again."))
        remedy = remedies.get(data.get("remedy", "").removesuffix(str(number)))
        outcomes[number] = _save(tournament, table, typed, remedy)
        if tournament.rules.has_bracket and table.win:  # a correction may have moved later rounds
            tournament = read_tournament(tournament.contest)
    return outcomes


def _save(
    tournament: Tournament, table: Table, typed: list[str], remedy: Remedy | None
) -> Attempt | None:
    try:
        result, scores = CHOICE.clean(typed[0]), (SCORE.clean(typed[1]), SCORE.clean(typed[2]))
        if not result and not table.result and any(typed):
            raise ValidationError(_("Choose the result too."))
        enter_result(tournament, table.position, result, scores=scores, remedy=remedy)
    except ResultsDependOnIt as question:
        error = _("Later results depend on this one:")
        return Attempt(typed, error, question.dependents, question.flipped)
    except ValidationError as refusal:
        return Attempt(typed, " ".join(refusal.messages))
    return None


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
    more_to_pair = tournament.last_round < tournament.planned_rounds
    return {
        "tournament": tournament,
        "round": number,
        "in_bracket": number in tournament.bracket_rounds,
        "round_name": tournament.round_name(number),
        "rounds": [
            (n, tournament.round_name(n) if n in tournament.bracket_rounds else n, n in open_rounds)
            for n in range(1, tournament.last_round + 1)
        ],
        "cards": [TableForm(tournament, table, attempts.get(table.number)) for table in tables],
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
                rounds.pair_next_round(contest, number + 1)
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
