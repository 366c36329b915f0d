"""The club night page: for visitors, for those who enter results, and for staff."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from django.contrib.admin.views.decorators import staff_member_required
from django.contrib.auth.decorators import permission_required
from django.core.exceptions import BadRequest, PermissionDenied, ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from arena_site.club_night.results import Game, games_on, record_tap, report_tap
from arena_site.club_night.sheets import Sheet
from arena_site.members.access import ask_to_log_in, player_of
from contests.core.page_cache import public_page
from contests.models import Category, Player, Report
from contests.models.categories import Policy
from contests.models.reports import ReportQuerySet
from contests.names import MAX_NAME_LENGTH, search_key
from contests.players.search import name_holds
from contests.transactions import reading, writing
from ratings.queries.lookups import ledger_at, read_ledgers
from ratings.queries.matchmaking import ClubNight, latest_players

MOST_PRESENT = 100
MOST_FOR_TEAMS = 32
REGULARS = 60
SEARCH_RESULTS = 20


class Viewer(NamedTuple):
    """By default a visitor, as everyone is to the cached page."""

    view: str = "club-night"
    records: bool = False
    player: Player | None = None

    @classmethod
    def of(cls, request: HttpRequest, view: str) -> "Viewer":
        records = request.user.is_staff and request.user.has_perm("contests.add_match")
        return cls(view, records, player_of(request))

    @property
    def private(self) -> bool:
        return self.view == "staff-club-night"

    @property
    def reports(self) -> ReportQuerySet:
        if self.records:
            return Report.objects.all()
        return Report.objects.of(self.player) if self.player else Report.objects.none()

    def may_tap(self, game: Game) -> bool:
        if game.match or self.records:
            return not game.match
        if game.report:
            line = game.report.line_of(self.player) if self.player else None
            waits = game.report.state == Report.State.PENDING
            return waits and line in game.report.opponent_lines and bool(line and not line.role)
        return game.has(self.player) and game.category.report_policy != Policy.ADMINS


@public_page
def club_night(request: HttpRequest, slug: str, token: str = "") -> HttpResponse:
    return _page(request, slug, token, Viewer())


@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
def enter_results(request: HttpRequest, slug: str, token: str = "") -> HttpResponse:
    """It shows no provisional rating, even to staff, so the phone can be passed round."""
    if not request.user.is_authenticated:
        return ask_to_log_in(request)
    viewer = Viewer.of(request, "club-night-results")
    if not (viewer.records or viewer.player):
        raise PermissionDenied
    return _personal_page(request, slug, token, viewer)


@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
@staff_member_required
@permission_required("contests.view_category", raise_exception=True)
def staff_club_night(request: HttpRequest, slug: str, token: str = "") -> HttpResponse:
    return _personal_page(request, slug, token, Viewer.of(request, "staff-club-night"))


def _personal_page(request: HttpRequest, slug: str, token: str, viewer: Viewer) -> HttpResponse:
    refusal = ""
    if request.method == "POST":
        try:
            return redirect(f"{request.path}#{_tap(request, slug, token, viewer).key}")
        except ValidationError as error:
            refusal = " ".join(error.messages)
    with reading():
        return _page(request, slug, token, viewer, refusal)


def _tap(request: HttpRequest, slug: str, token: str, viewer: Viewer) -> Game:
    winner = request.POST.get("winner", "")
    if winner not in {"0", "1", "2"}:
        raise BadRequest(_("Tap the winner, or a draw."))
    with writing():
        sheet = Sheet.read(get_object_or_404(Category, slug=slug), token)
        games = {game.key: game for game in games_on(sheet, viewer.reports)}
        game = games.get(request.POST.get("game", ""))
        if sheet.is_over:
            raise ValidationError(_("Nothing was stored."))
        if game is None:
            raise ValidationError(_("That game is no longer on this sheet."))
        if viewer.records:
            record_tap(game, int(winner), seen=request.POST.get("seen", ""))
        elif viewer.player:
            report_tap(game, int(winner), viewer.player)
        else:
            raise PermissionDenied
        return game


def _page(
    request: HttpRequest, slug: str, token: str, viewer: Viewer, refusal: str = ""
) -> HttpResponse:
    ledger = ledger_at(slug, read_ledgers(category__slug=slug))
    sheet = Sheet.read(ledger.category, token)
    night_of = partial(ClubNight, ledger, private=viewer.private)
    if sheet.rounds and not request.GET.keys() & {"player", "q"}:
        present = list(Player.objects.filter(pk__in=sheet.draws[-1].present))
    else:
        present = list(Player.objects.filter(slug__in=["", *request.GET.getlist("player")]))
    make, problem = request.GET.get("make"), refusal
    if make in {"pairs", "teams"} and not refusal:
        most = MOST_PRESENT if make == "pairs" else MOST_FOR_TEAMS
        if 2 <= len(present) <= most:
            night = night_of(present)
            sheet = Sheet(ledger.category) if sheet.is_over else sheet
            draw = night.pairs(sheet.draws) if make == "pairs" else night.teams()
            if viewer.private:
                # The sheet may be shared, and its order would place each provisional rating.
                draw = draw._replace(games=sorted(sorted(map(sorted, each)) for each in draw.games))
            return redirect(viewer.view, slug, sheet.followed_by(draw).token)
        problem = _("Tick from 2 to %d players.") % most
    query = request.GET.get("q", "")[:MAX_NAME_LENGTH]
    found = _search(query)
    others = {*latest_players(ledger, REGULARS), *present}.difference(found)
    address = [slug, token] if token else [slug]
    context = {
        "title": _("Club night: %s") % ledger.category,
        "section": "club-night",
        "category": ledger.category,
        "viewer": viewer,
        "public_address": reverse("club-night", args=address),
        "results_address": reverse("club-night-results", args=address),
        "problem": problem,
        "refused": request.POST.get("game") if refusal else None,
        "present": present,
        "query": query,
        "found": found,
        "choosing": "q" in request.GET or (problem and not refusal),
        "choices": sorted(others, key=lambda player: (player.search_key, player.pk)),
        **(_rounds(sheet, viewer, night_of) if sheet.rounds else {}),
    }
    return render(request, "pages/club_night.html", context, status=409 if refusal else 200)


def _rounds(
    sheet: Sheet, viewer: Viewer, night_of: Callable[[list[Player]], ClubNight]
) -> dict[str, Any]:
    """The latest round, and the earlier games that wait for this viewer or for a report."""
    latest, is_over = sheet.rounds[-1], sheet.is_over
    games = [
        game
        for game in games_on(sheet, viewer.reports)
        if game.round == latest.number or game.report or viewer.may_tap(game)
    ]
    players = {player for game in games for side in game.sides for player in side}
    night = night_of(list(players))
    rows = [
        (game, night.forecast(game.lineup), viewer.may_tap(game) and not is_over) for game in games
    ]
    current = [row for row in rows if row[0].round == latest.number]
    return {
        "round": latest.number,
        "is_over": is_over,
        "games": current,
        "earlier_games": [row for row in rows if row[0].round != latest.number],
        "may_tap": any(row[2] for row in current),
        "lost_games": len(current) < len(latest.draw.games),
        "in_teams": any(len(side) > 1 for game in latest.draw.games for side in game),
        "resting": Player.objects.filter(pk=latest.draw.resting or 0).first(),
        "guessed": any(each.guessed for each in night.attendees),
    }


def _search(query: str) -> list[Player]:
    matching = Player.objects.filter(name_holds(query)).order_by("search_key", "pk")
    return list(matching[:SEARCH_RESULTS]) if search_key(query) else []
