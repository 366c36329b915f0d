"""The pages on which a player tells a result: their own game, their table, or an objection."""

from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.core.exceptions import PermissionDenied, ValidationError
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.utils.translation import gettext as _

from arena_site.members import lineups, same_game
from arena_site.members.access import member_required
from arena_site.members.lineups import Picker, form_address, read_stamp, seen_by
from arena_site.members.report_lines import report_line, result_text
from arena_site.members.result_form import ResultForm
from arena_site.pages.query_params import search_param
from arena_site.posts.versions import Shown, check_seen
from contests.models import Category, Match, Player, Report
from contests.models.reports import State
from contests.reports.accounts import account_of
from contests.reports.filing import (
    MAX_PLAYERS,
    Filed,
    Outcome,
    check_may_report,
    file_report,
    object_to,
)
from contests.reports.recent import last_game, last_spoken_of, open_categories, usual_category
from contests.reports.tables import reportable_tables
from contests.results import Result, SideResult, result_of
from contests.running.recording import describe
from contests.transactions import reading
from ratings.queries.lookups import match_at

TABLES_OFFERED = 3


def own_report(player: Player, report_id: int) -> Report:
    """To anyone else it does not exist."""
    return get_object_or_404(Report.objects.of(player).whole(), pk=report_id)


@member_required
def report(request: HttpRequest, player: Player) -> HttpResponse:
    slug = request.GET.get("category")
    category = get_object_or_404(Category, slug=slug) if slug else usual_category(player)
    if category is None or "side" not in request.GET:
        return _choose_players(request, player, category)
    lineup = seen_by(player, Result(category=category, sides=lineups.read_sides(request.GET)))
    after = read_stamp(request.GET.get("after"))
    try:
        check_may_report(player, lineup)
    except ValidationError as refusal:
        messages.error(request, " ".join(refusal.messages))
        return redirect("me")

    def save(result: Result | None, note: str) -> str:
        assert result
        return _said(same_game.file_as_chosen(player, result, after, request.POST.get("game", "")))

    form = ResultForm(request.POST or None, lineup, objecting=False)
    return _result_page(
        request,
        form,
        save,
        title=_("Who won?"),
        # Called by the template, and so after a refused save.
        games=lambda: same_game.choices(player, form.result or lineup, after),
        backdating=True,
    )


def _choose_players(
    request: HttpRequest, player: Player, category: Category | None
) -> HttpResponse:
    context: dict[str, Any] = {"title": _("Report a result"), "section": "report"}
    categories = list(open_categories())
    context |= {"categories": categories, "category": category, "player": player}
    context["tables"] = reportable_tables(player)[:TABLES_OFFERED]
    if category is None or category not in categories or player.barred:
        return render(request, "members/choose_players.html", context)
    last = last_game(player, category)
    shapes = {
        lineups.ONE: _("One opponent"),
        lineups.TEAMS: _("Teams"),
        lineups.FREE_FOR_ALL: _("Free-for-all"),
    }
    shape = request.GET.get("shape", "")
    if shape not in shapes:
        shape = lineups.shape_of(last.sides) if last else lineups.ONE
    picker = Picker(player, category, shape, request.GET, search_param(request))
    if "next" in request.GET:
        if len(sides := picker.sides()) > 1:
            return redirect(form_address(category, sides))
        context["problem"] = _("Choose who you played against.")
    if last and shape == lineups.shape_of(last.sides) != lineups.ONE:
        sides = list(seen_by(player, last).sides)
        context["again"] = form_address(category, sides, last_spoken_of(player)), sides
    groups, more = picker.groups()
    context |= {"picker": picker, "shapes": shapes, "groups": groups, "more": more}
    context |= {"guest": lineups.GUEST, "guest_counts": range(lineups.MOST_GUESTS + 1)}
    context["more_teams"] = shape == lineups.TEAMS and picker.teams < lineups.MOST_TEAMS
    return render(request, "members/choose_players.html", context)


@member_required
def report_table(
    request: HttpRequest, player: Player, slug: str, round_: int, number: int
) -> HttpResponse:
    own = {(seat[0].contest.slug, *seat[1].position): seat for seat in reportable_tables(player)}
    seat = own.get((slug, round_, number))
    if seat is None:
        messages.error(request, _("That table is not open for you to report."))
        return redirect("me")
    tournament, table = seat
    sides = [SideResult(each.players, 1) for each in (table.first, table.second)]
    lineup = seen_by(player, Result(category=tournament.contest.category, sides=sides))

    def save(result: Result | None, note: str) -> str:
        assert result
        return _said(file_report(player, result, seat=seat))

    where = (
        tournament.contest.name,
        tournament.stage(table.position),
        tournament.best_of_label(table.position),
    )
    draws = round_ not in tournament.bracket_rounds
    return _result_page(
        request,
        ResultForm(request.POST or None, lineup, objecting=False, draws=draws),
        save,
        seen=Shown(_("The table"), describe(tournament, table)),
        title=_("Who won?"),
        where=" · ".join(filter(None, where)),
    )


@member_required
def dispute(request: HttpRequest, player: Player, report_id: int) -> HttpResponse:
    found = own_report(player, report_id)
    if found.reporter == player:
        raise PermissionDenied
    if found.state == State.ACCEPTED and found.match_id:
        messages.info(request, _("That result counts by now. You can ask for it to be corrected."))
        return redirect("correct-match", found.match_id)
    if found.state not in (State.PENDING, State.DISPUTED):
        messages.info(request, _("That report no longer waits for an answer."))
        return redirect("me")
    return _object(request, player, found, account_of(found), _("Dispute a result"))


@member_required
def correct_match(request: HttpRequest, player: Player, match_id: int) -> HttpResponse:
    match = match_at(match_id)
    if not match.participants.filter(player=player).exists():
        raise PermissionDenied(_("Only a player in a match can ask for it to be corrected."))
    if match.participants.count() > MAX_PLAYERS or hasattr(match, "contest"):
        messages.error(request, _("Ask the organiser to correct that result."))
        return redirect("me")
    if match.status == Match.Status.VOID:
        raise Http404(_("That match was voided, so there is nothing to correct."))
    return _object(request, player, match, result_of(match), _("Ask for a correction"))


def _object(
    request: HttpRequest, player: Player, source: Report | Match, told: Result, title: str
) -> HttpResponse:
    def save(result: Result | None, note: str) -> str:
        object_to(source, player, result, note=note)
        return _("Sent. An admin will see both accounts, and decide.")

    return _result_page(
        request,
        ResultForm(request.POST or None, seen_by(player, told), objecting=True),
        save,
        seen=Shown("", result_text(told)),
        title=title,
        told=result_text(told),
    )


def _result_page(
    request: HttpRequest,
    form: ResultForm,
    save: Callable[[Result | None, str], str],
    *,
    seen: Shown | None = None,
    **context: Any,
) -> HttpResponse:
    stale = check_seen(request, {"game": seen}) if seen else None
    if form.is_valid():
        try:
            if stale:
                raise stale
            messages.success(request, save(form.result, form.cleaned_data["note"]))
            return redirect("me")
        except ValidationError as refusal:
            form.add_error(None, refusal)
    with reading():
        changes = None if form.objecting else form.at_stake()
    context |= {"form": form, "changes": changes, "section": "report"}
    context["endings"] = form.endings(changes) if form.count == 2 else []
    context["now"] = timezone.localtime().strftime("%Y-%m-%d")
    return render(request, "members/result.html", context)


def _said(filed: Filed) -> str:
    status = report_line(filed.report).status
    return {
        Outcome.RATED: _("Saved and rated."),
        Outcome.PENDING: f"{_('Saved.')} {status}",
        Outcome.SAME_GAME: f"{_('That game counts once, as it was first given.')} {status}",
        Outcome.ADDS_SCORES: _("That game counts once. Your score goes to an admin to be added."),
        Outcome.DISPUTED: _("The two accounts of that game differ, so an admin will decide."),
    }[filed.outcome]
