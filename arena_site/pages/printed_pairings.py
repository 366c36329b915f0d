"""A round's pairings for the wall: by board, or by name."""

from collections.abc import Iterator
from typing import NamedTuple

from django.core.exceptions import BadRequest
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _

from arena_site.pages.contest_displays import figure, result_signs, show_table, without_table
from arena_site.pages.contests import public_contest
from contests.core.page_cache import public_page
from contests.formats.base import PointsTournament
from contests.names import search_key
from contests.running.tournaments import Lineup, Tournament, read_tournament


class Listed(NamedTuple):
    start_number: int
    name: str
    points: str  # before the round


class Board(NamedTuple):
    number: int
    first: Listed
    second: Listed
    result: str


class Placement(NamedTuple):
    """Where one entrant plays. Whoever sits out has no board, and their terms for a side."""

    entrant: Listed
    board: int | None
    side: object
    opponent: Listed | None


class Sheet:
    def __init__(self, tournament: Tournament, round_: int) -> None:
        self.tournament, self.round = tournament, round_
        rules = tournament.rules
        self.points, self.sides = None, None
        if isinstance(rules, PointsTournament) and round_ not in tournament.bracket_rounds:
            self.points = rules.points
        if rules.records_first_move:
            self.sides = tournament.side_names or (_("First"), _("Second"))
        self.boards = list(self._boards())
        labels = (tournament.best_of_label((round_, board.number)) for board in self.boards)
        self.best_of = " / ".join(filter(None, dict.fromkeys(labels)))
        self.sitting_out = [
            Placement(self._listed(lineup), None, terms, None)
            for lineup, terms in without_table(tournament, round_)
        ]

    @property
    def placements(self) -> list[Placement]:
        first, second = self.sides or ("", "")
        seated = [
            placement
            for board in self.boards
            for placement in (
                Placement(board.first, board.number, first, board.second),
                Placement(board.second, board.number, second, board.first),
            )
        ]
        return sorted(seated + self.sitting_out, key=lambda each: search_key(each.entrant.name))

    def _boards(self) -> Iterator[Board]:
        signs = result_signs(self.tournament)
        for table in sorted(self.tournament.tables_of(self.round), key=lambda each: each.number):
            shown = show_table(self.tournament, table, signs)
            result = f"{shown.first.sign} : {shown.second.sign}" if shown.first.sign else ""
            yield Board(table.number, self._listed(table.first), self._listed(table.second), result)

    def _listed(self, lineup: Lineup) -> Listed:
        earlier = self.tournament.cards[lineup.pk][: self.round - 1]
        points = figure(self.points.total(earlier)) if self.points else ""
        return Listed(self.tournament.start_numbers[lineup.pk], str(lineup), points)


@public_page
def printed_pairings(request: HttpRequest, slug: str, round_: int) -> HttpResponse:
    contest = public_contest(slug)
    tournament = read_tournament(contest) if contest.is_tournament else None
    if tournament is None or not 1 <= round_ <= tournament.last_round:
        raise Http404(_("That round has not been paired."))
    order = request.GET.get("by") or "board"
    if order not in ("board", "name"):
        raise BadRequest(_("Pairings are listed by board or by name."))
    context = {
        "title": f"{contest.name} · {tournament.round_name(round_)}",
        "section": "contests",
        "contest": contest,
        "round_name": tournament.round_name(round_),
        "by_name": order == "name",
        "sheet": Sheet(tournament, round_),
    }
    return render(request, "pages/contests/printed_pairings.html", context)
