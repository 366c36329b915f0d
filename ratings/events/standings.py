"""A contest's standings as rows, for pages, the API and CSV alike."""

from dataclasses import dataclass, field
from functools import cached_property
from statistics import fmean

from django.db.models import Count, F, Q, QuerySet

from contests.events.lineups import Lineup, lineups
from contests.events.tournaments import Tournament, read_tournament
from contests.formats.scoring import Cell
from contests.formats.tiebreaks import TieBreak
from contests.models import Player
from contests.models.entrants import Entrant, Member
from contests.models.events import Contest, Format
from contests.names import search_key
from ratings.events.changes import Movement, Movements, scoreboard_movements, tournament_movements


@dataclass(frozen=True, slots=True)
class Row:
    rank: int | None  # None for an entrant who took no part or was disqualified
    lineup: Lineup
    movements: list[tuple[Player, Movement | None]]
    points: float | None = None
    tie_breaks: dict[TieBreak, float] = field(default_factory=dict)
    solved: int | None = None
    penalty: int | None = None
    out_in: int | None = None
    cells: dict[str, Cell] = field(default_factory=dict)


def tournament_rows(tournament: Tournament, movements: Movements) -> list[Row]:
    changes = {
        pk: fmean(movements.get(player, Movement()).exact for player in lineup.player_ids)
        for pk, lineup in tournament.entrants.items()
    }
    return [
        Row(
            standing.rank,
            lineup := tournament.entrants[standing.entrant],
            [(player, movements.get(player.pk)) for player in lineup.players],
            points=None if tournament.is_knockout else float(standing.points),
            tie_breaks=standing.tie_breaks,
        )
        for standing in tournament.standings(changes)
    ]


class TournamentStandings:
    def __init__(self, tournament: Tournament, search: str = "") -> None:
        self.tournament, contest = tournament, tournament.contest
        self.totals = [] if tournament.is_knockout else ["points"]
        self.all_rows = tournament_rows(tournament, tournament_movements([contest])[contest.pk])
        self._rows = [row for row in self.all_rows if is_found(row.lineup, search)]

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, part: slice) -> list[Row]:
        return self._rows[part]


class Scoreboard:
    """Reads only the rows asked for, however many entrants there are."""

    def __init__(self, contest: Contest, search: str = "") -> None:
        self.contest = contest
        self._entrants = entrants_called(contest, search)

    @cached_property
    def totals(self) -> list[str]:
        """Which of a row's totals this contest has."""
        names = "solved", "penalty", "points"
        if self.contest.format != Format.STANDINGS:
            fixed = {Format.ICPC: names[:2], Format.POINTS: names[2:], Format.ROYALE: ["out_in"]}
            return list(fixed[Format(self.contest.format)])
        filled = self.contest.entrants.aggregate(*map(Count, names))
        return [name for name in names if filled[f"{name}__count"]]

    def __len__(self) -> int:
        return self._count

    @cached_property
    def _count(self) -> int:
        return self._entrants.count()

    def __getitem__(self, part: slice) -> list[Row]:
        ids = self._entrants.order_by(F("rank").asc(nulls_last=True), "pk").values_list("pk")
        entrants = Entrant.objects.in_bulk(chosen := [pk for (pk,) in ids[part]])
        page = lineups([entrants[pk] for pk in chosen])
        players = [pk for lineup in page for pk in lineup.player_ids]
        movements = scoreboard_movements([self.contest], players)[self.contest.pk]
        return [
            Row(
                lineup.entrant.rank,
                lineup,
                [(player, movements.get(player.pk)) for player in lineup.players],
                points=lineup.entrant.points,
                solved=lineup.entrant.solved,
                penalty=lineup.entrant.penalty,
                out_in=lineup.entrant.out_in,
                cells={label: Cell(*cell) for label, cell in lineup.entrant.cells.items()},
            )
            for lineup in page
        ]


Standings = TournamentStandings | Scoreboard


def read_standings(contest: Contest, search: str = "") -> Standings:
    """Slice it, or hand it to a Paginator."""
    if contest.is_tournament:
        return TournamentStandings(read_tournament(contest), search)
    return Scoreboard(contest, search)


def entrants_called(contest: Contest, search: str) -> QuerySet[Entrant]:
    if not search:
        return contest.entrants.all()
    found = Member.objects.filter(contest=contest, player__search_key__contains=search_key(search))
    return contest.entrants.filter(Q(pk__in=found.values("entrant_id")) | Q(team__icontains=search))


def is_found(lineup: Lineup, search: str) -> bool:
    names = (lineup.entrant.team, *(player.name for player in lineup.players))
    return not search or any(search_key(search) in search_key(name) for name in names)
