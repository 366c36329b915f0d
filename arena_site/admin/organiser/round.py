"""The page of one round: its sheet of results, its date and its pairings."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from django import forms
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from arena_site.admin.organiser import standings
from arena_site.admin.organiser.base import (
    Subject,
    address,
    first_page,
    number_in,
    organiser_view,
    render_page,
    site_version,
)
from arena_site.admin.organiser.sheet import DATE, Attempt, TableForm, save_sheet, seats
from arena_site.members.report_lines import report_line
from arena_site.pages.contest_displays import without_table
from arena_site.posts.versions import version_of
from contests.formats.base import MAX_BEST_OF
from contests.models import Contest
from contests.models.contests import State
from contests.running import rounds
from contests.running.dates import date_round, day_of, given_date, lacks_date, when_played
from contests.running.recording import describe, settle_strays
from contests.running.tournaments import Tournament, read_tournament

BEST_OF = forms.IntegerField(required=False, min_value=1, max_value=MAX_BEST_OF)


def _has_rounds(contest: Contest) -> bool:
    return contest.is_tournament and contest.state != State.DRAFT


def show(request: HttpRequest, contest: Contest) -> HttpResponse:
    if not _has_rounds(contest):
        return redirect(first_page(contest))
    tournament = read_tournament(contest)
    number = tournament.current_round
    with suppress(ValidationError):
        number = max(1, min(number_in(request.GET, "round"), tournament.last_round))
    return _render(request, tournament, number, {})


def _render(
    request: HttpRequest, tournament: Tournament, number: int, attempts: Mapping[int, Attempt]
) -> HttpResponse:
    """The page or, for its script, only the parts that a result changes."""
    contest, context = tournament.contest, _context(tournament, number, attempts)
    if "HX-Request" not in request.headers:
        return render_page(request, contest, "round", context)
    context |= {"contest": contest, "site_version": site_version()}
    return render(request, "admin/contests/contest/saved.html", context)


def _pairings(tournament: Tournament, number: int) -> Subject:
    state = tournament.last_round, list(map(seats, tournament.tables_of(number)))
    return Subject(_("The pairings are now as below."), state)


def _strays(tournament: Tournament) -> Subject:
    text = _("Matches that now have no place in the contest: %d.") % len(tournament.strays)
    return Subject(text, [table.match_id for table in tournament.strays])


def _date(contest: Contest, number: int) -> Subject:
    given = given_date(contest, number)
    return Subject(_("The round’s date is now: %s.") % (given or _("none")), given)


def _best_of(tournament: Tournament, number: int) -> Subject:
    own = tournament.rules.best_of_by_round.get(number)
    return Subject(_("The round’s own number of games is now: %s.") % (own or _("none")), own)


def _context(
    tournament: Tournament, number: int, attempts: Mapping[int, Attempt]
) -> dict[str, Any]:
    tables = tournament.tables_of(number)
    open_rounds = Counter(table.round for table in tournament.unplayed)
    waiting = open_rounds[number]
    begun = any(slot.played for slot in tournament.slots)
    more_to_pair = tournament.last_round < tournament.planned_rounds
    sides = (lineup for table in tables for lineup in (table.first, table.second))
    seated = [(each.pk, each.entrant.withdrawn, sorted(each.player_ids)) for each in sides]
    given, undated = given_date(tournament.contest, number), lacks_date(tournament, number)
    played = None if undated else when_played(tournament, number)
    reported = defaultdict(list)
    waiting_reports = tournament.contest.reports.open().filter(round=number)
    for report in waiting_reports.whole().order_by("pk"):
        reported[report.table].append(report_line(report))
    return {
        "layout": version_of(seated, _strays(tournament).state),
        "pairings": _pairings(tournament, number),
        "unplaced": _strays(tournament),
        "date": _date(tournament.contest, number),
        "best_of": _best_of(tournament, number),
        "given_date": given,
        "undated": undated,
        "dated": given or (played and day_of(played)),
        "tournament": tournament,
        "round": number,
        "in_bracket": number in tournament.bracket_rounds,
        "round_name": tournament.round_name(number),
        "rounds": [
            (n, tournament.round_name(n) if n in tournament.bracket_rounds else n, open_rounds[n])
            for n in range(1, tournament.last_round + 1)
        ],
        "cards": [
            TableForm(tournament, t, attempts.get(t.number), reported[t.number]) for t in tables
        ],
        "tied_groups": [] if begun else [each.name for each in tournament.groups if each.by_seed],
        "many_rounds": len(tournament.bracket_rounds) > 5,  # their names would fill a phone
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
    attempts = save_sheet(read_tournament(contest), number, request.POST)
    if attempts or "HX-Request" in request.headers:
        contest.refresh_from_db()
        return _render(request, read_tournament(contest), number, attempts)
    try:
        match request.POST.get("then"):
            case "pair":
                rounds.pair_next_round(contest, number + 1)
                return redirect(address("round", contest))
            case "next":
                number = _next_round(read_tournament(contest), number)
            case "finish":
                return standings.finish(request, contest)
    except ValidationError as refusal:  # the results stay saved
        messages.error(request, " ".join(refusal.messages))
    return redirect(f"{address('round', contest)}?round={number}")


def _next_round(tournament: Tournament, number: int) -> int:
    """A bracket's rounds overlap, so the next with an open table may be any of them."""
    open_rounds = {table.round for table in tournament.unplayed} - {number}
    if number not in tournament.bracket_rounds or not open_rounds:
        return number + 1
    return min(open_rounds, key=lambda each: (each < number, each))


def _check_pairings(request: HttpRequest, contest: Contest) -> None:
    if not _has_rounds(contest):
        raise ValidationError(_("The contest has not started."))
    _pairings(read_tournament(contest), number_in(request.POST, "round")).check(request)


def reseat(request: HttpRequest, contest: Contest) -> None:
    _check_pairings(request, contest)
    change = rounds.swap_seats if request.POST["action"] == "swap" else rounds.seat_together
    change(contest, *(number_in(request.POST, name) for name in ("round", "one", "other")))


def undo(request: HttpRequest, contest: Contest) -> HttpResponse:
    _check_pairings(request, contest)
    number = number_in(request.POST, "round")
    if number == 1:
        return standings.back_to_draft(request, contest)
    rounds.undo_round(contest, number)
    return redirect(address("round", contest))


def settle(request: HttpRequest, contest: Contest) -> None:
    if _has_rounds(contest):
        _strays(read_tournament(contest)).check(request)
        settle_strays(contest, void=request.POST["action"] == "void-strays")


def _paired_round(request: HttpRequest, contest: Contest) -> int:
    number = number_in(request.POST, "round")
    if not (_has_rounds(contest) and 1 <= number <= read_tournament(contest).last_round):
        raise ValidationError(_("That round has not been paired."))
    return number


def set_best_of(request: HttpRequest, contest: Contest) -> None:
    number = _paired_round(request, contest)
    _best_of(read_tournament(contest), number).check(request)
    by_round = contest.settings.setdefault("best_of_by_round", {})
    by_round.pop(str(number), None)
    if games := BEST_OF.clean(request.POST.get("best_of")):
        by_round[str(number)] = games
    contest.save()


def set_date(request: HttpRequest, contest: Contest) -> None:
    number = _paired_round(request, contest)
    _date(contest, number).check(request)
    date_round(contest, number, DATE.clean(request.POST.get("date")))


view = organiser_view(
    show,
    {
        "save": save,
        "swap": reseat,
        "seat": reseat,
        "undo": undo,
        "date": set_date,
        "best-of": set_best_of,
        "void-strays": settle,
        "keep-strays": settle,
    },
)
