"""The public contest pages."""

from typing import Any

from django.core.exceptions import BadRequest
from django.db.models import Case, Count, OuterRef, QuerySet, Subquery, When
from django.db.models.functions import Coalesce
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.http import content_disposition_header
from django.utils.translation import gettext as _

from arena_site.pages.bracket_displays import shown_bracket, shown_groups
from arena_site.pages.contest_displays import (
    crosstable,
    result_signs,
    show_table,
    standings_table,
    without_table,
)
from arena_site.pages.query_params import address_with, affiliation_param, paginate, query_string
from contests.core.page_cache import public_page
from contests.models import Contest, Entrant, Player
from contests.models.contests import State
from contests.running.tournaments import Tournament, lineups
from ratings.queries.affiliations import choices
from ratings.queries.lookups import LONGEST_SEARCH, is_updating, player_at, read_ledgers
from ratings.queries.standings import (
    TournamentStandings,
    appearances,
    is_found,
    memberships,
    read_standings,
    with_faces,
    write_standings,
)

ROWS_A_PAGE = 200


def _with_size(contests: QuerySet[Contest], entrants: QuerySet[Entrant]) -> QuerySet[Contest]:
    sizes = entrants.filter(contest=OuterRef("pk")).values("contest").annotate(n=Count("pk"))
    sized = contests.annotate(size=Coalesce(Subquery(sizes.values("n")), 0))
    return sized.select_related("category")


def listed_contests() -> QuerySet[Contest]:
    """Those under way first, each with its `size`."""
    return _with_size(Contest.objects.public(), Entrant.objects.all()).order_by(
        Case(When(state=State.RUNNING, then=0), default=1), "-date", "-pk"
    )


def upcoming_contests() -> QuerySet[Contest]:
    """Soonest first, each with the places taken as its `size`."""
    return _with_size(Contest.objects.upcoming(), Entrant.objects.filter(withdrawn=False))


def public_contest(slug: str) -> Contest:
    contests = Contest.objects.public().select_related("category", "match")
    if contest := contests.filter(slug=slug).first():
        return contest
    raise Http404(_("There is no such contest, or it has not started."))


@public_page
def contest_list(request: HttpRequest) -> HttpResponse:
    pager = paginate(request, Contest.objects.public().count())
    context = {"contests": listed_contests()[pager.rows], "pager": pager}
    context["upcoming"] = upcoming_contests() if pager.number == 1 else []
    return render(
        request,
        "pages/contests/list.html",
        {"title": _("Contests"), "section": "contests", **context},
    )


@public_page
def contest_page(request: HttpRequest, slug: str) -> HttpResponse:
    if upcoming := upcoming_contests().filter(slug=slug).first():
        return _upcoming_page(request, upcoming)
    contest = public_contest(slug)
    search = request.GET.get("q", "").strip()[:LONGEST_SEARCH]
    among = affiliation_param(request)
    standings = read_standings(contest, search, among)
    pager = paginate(request, len(standings), ROWS_A_PAGE)
    table = standings_table(contest, standings.totals, with_faces(standings[pager.rows]))
    context = {
        "title": contest.name,
        "description": f"{contest.get_format_display()} · {contest.category}",
        "section": "contests",
        "contest": contest,
        "updating": is_updating(read_ledgers(pk=contest.category_id)),
        "search": search,
        "searchable": bool(search) or len(standings) > (4 if contest.rules.has_bracket else 16),
        "pager": pager,
        "standings": table,
        "among": among,
        "affiliations": choices(
            among, Player.everything.filter(pk__in=contest.members.values("player"))
        ),
        "everyone": address_with(request, country=None, organisation=None, page=None),
        "csv_filters": query_string(**among.parameters),
    }
    if isinstance(standings, TournamentStandings):
        tournament = standings.tournament
        context |= _tournament(request, tournament, search)
        if context["view"] == "groups":
            context["groups"] = shown_groups(tournament, standings.all_rows, search)
        if context["view"] == "crosstable":
            context["columns"], context["crosstable"] = crosstable(
                tournament, standings.all_rows, table.lines
            )
    return render(request, "pages/contests/contest.html", context)


def _upcoming_page(request: HttpRequest, contest: Contest) -> HttpResponse:
    """Entrants are in the order entered: there are no seeds yet."""
    entrants = contest.entrants.filter(withdrawn=False).order_by("pk")
    pager = paginate(request, entrants.count(), ROWS_A_PAGE)
    context = {
        "title": contest.name,
        "description": f"{_('Upcoming')} · {contest.category}",
        "section": "contests",
        "contest": contest,
        "is_full": contest.places_left == 0,
        "lineups": lineups(list(entrants[pager.rows])),
        "pager": pager,
    }
    return render(request, "pages/contests/upcoming.html", context)


def _tournament(request: HttpRequest, tournament: Tournament, search: str) -> dict[str, Any]:
    offered = tournament.rules.views
    if offered == ("bracket",):
        return {"view": "bracket", **shown_bracket(tournament, search)}
    labels = {
        "standings": _("Standings"),
        "pairings": _("Pairings"),
        "crosstable": _("Crosstable"),
        "groups": _("Groups"),
        "bracket": _("Bracket"),
    }
    views = {name: labels[name] for name in offered}
    # While it runs, what a player wants first is their table.
    usual = "pairings" if tournament.contest.is_live and "pairings" in views else offered[0]
    if tournament.current_round in tournament.bracket_rounds:
        usual = "bracket"
    view = request.GET.get("view") or usual
    if view not in views:
        raise BadRequest(_("The view is one of: %s.") % ", ".join(views))
    last = min(tournament.bracket_rounds, default=tournament.last_round + 1) - 1
    rounds = {str(number): number for number in range(1, last + 1)}
    round_ = rounds.get(request.GET.get("round") or str(min(tournament.current_round, last)), 0)
    if not round_ and "round" in request.GET:
        raise Http404(_("That round has not been paired."))
    tables = tournament.tables_of(round_)
    signs = result_signs(tournament)
    return {
        "view": view,
        "tournament": tournament,
        **(shown_bracket(tournament, search) if view == "bracket" else {}),
        "round": round_,
        "tabs": [
            (
                label,
                address_with(
                    request, view=name, page=None, round=None, country=None, organisation=None
                ),
                name == view,
            )
            for name, label in views.items()
        ],
        "rounds": [(n, address_with(request, view=view, round=n)) for n in rounds.values()],
        "tables": [
            show_table(tournament, table, signs)
            for table in tables
            if is_found(table.first, search) or is_found(table.second, search)
        ],
        "sitting_out": [
            each for each in without_table(tournament, round_) if is_found(each[0], search)
        ],
    }


@public_page
def standings_download(request: HttpRequest, slug: str) -> HttpResponse:
    contest = public_contest(slug)
    response = HttpResponse(content_type="text/csv; charset=utf-8")
    response["Content-Disposition"] = content_disposition_header(True, f"{slug}.csv") or ""
    response.write("\ufeff")  # or Excel misreads names outside ASCII
    write_standings(contest, response, affiliation_param(request))
    return response


@public_page
def player_contests(request: HttpRequest, slug: str) -> HttpResponse:
    player = player_at(slug)
    members = memberships(player.pk)
    pager = paginate(request, members.count(), 20)
    context = {
        "title": _("Contests of %s") % player.name,
        "section": "contests",
        "player": player,
        "appearances": appearances(members[pager.rows]),
        "pager": pager,
    }
    return render(request, "pages/contests/of_player.html", context)
