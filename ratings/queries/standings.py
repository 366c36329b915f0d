"""A contest's standings as rows and as CSV, and how each of a player's contests went."""

import csv
from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from django.db.models import Count, F, Q, QuerySet

from contests.formats.scoring import Cell
from contests.formats.series import GameScore
from contests.formats.tiebreaks import TieBreak
from contests.importing.people import as_name_cell
from contests.models import Contest, Entrant, Member, Player
from contests.models.contests import State
from contests.names import search_key
from contests.running.series import Series, read_series
from contests.running.tournaments import (
    Lineup,
    Tournament,
    lineups,
    read_tournament,
    read_tournaments,
)
from ratings.queries.affiliations import EVERYONE, Affiliation, Face, faces_of
from ratings.queries.contest_ratings import (
    Movement,
    Movements,
    rating_changes,
    scoreboard_movements,
    tournament_movements,
)

if TYPE_CHECKING:
    from _typeshed import SupportsWrite

ROWS_AT_A_TIME = 2000


@dataclass(frozen=True, slots=True)
class StandingsRow:
    rank: int | None  # None for an entrant who took no part or was disqualified
    lineup: Lineup
    movements: list[tuple[Player, Movement | None]]
    points: float | None = None
    tie_breaks: dict[TieBreak, float] = field(default_factory=dict)
    decided_by: tuple[TieBreak, ...] = ()
    head_to_head_again: tuple[float, ...] = ()
    solved: int | None = None
    penalty: int | None = None
    out_in: int | None = None
    cells: dict[str, Cell] = field(default_factory=dict)
    group: str = ""  # where there are groups, the points and tie-breaks are from there
    group_place: int | None = None
    # Every game of a series that counts, by number. None for one that the entrant missed.
    games: dict[int, GameScore | None] = field(default_factory=dict)
    # Within the country or organisation asked for, if any was.
    local_rank: int | None = None
    face: Face | None = None  # see `with_faces`


def with_faces(rows: list[StandingsRow]) -> list[StandingsRow]:
    """A team has no picture, and only the country or organisation that all its players share."""
    faces = faces_of(player.pk for row in rows for player in row.lineup.players)

    def shared(values: set[str]) -> str:
        return values.pop() if len(values) == 1 else ""

    def face(lineup: Lineup) -> Face:
        own = [faces[player.pk] for player in lineup.players]
        if len(own) == 1:
            return own[0]
        country = shared({each.country for each in own})
        return Face(str(lineup), str(lineup), country, shared({each.organisation for each in own}))

    return [replace(row, face=face(row.lineup)) for row in rows]


def entrants_among(contest: Contest, among: Affiliation) -> QuerySet[Entrant]:
    """A team counts if any of its players does."""
    members = Member.objects.filter(contest=contest, is_invited=False, player__in=among.players)
    return contest.entrants.filter(pk__in=members.values("entrant_id"))


def _ranked_locally(rows: list[StandingsRow], ranks: Iterable[int | None]) -> list[StandingsRow]:
    ordered = sorted(filter(None, ranks))
    return [replace(r, local_rank=r.rank and bisect_left(ordered, r.rank) + 1) for r in rows]


def _narrowed(
    contest: Contest, rows: list[StandingsRow], search: str, among: Affiliation
) -> list[StandingsRow]:
    if among:
        kept = set(entrants_among(contest, among).values_list("pk", flat=True))
        rows = [row for row in rows if row.lineup.pk in kept]
        rows = _ranked_locally(rows, (row.rank for row in rows))
    return [row for row in rows if is_found(row.lineup, search)]


def tournament_rows(tournament: Tournament, movements: Movements) -> list[StandingsRow]:
    changes = rating_changes(tournament.entrants.values(), movements)
    changes |= {int(pk): v for pk, v in (tournament.contest.final_rating_changes or {}).items()}
    return [
        StandingsRow(
            standing.rank,
            lineup := tournament.entrants[standing.entrant],
            [(player, movements.get(player.pk)) for player in lineup.squad],
            points=float(standing.points) if tournament.rules.totals or standing.group else None,
            group=standing.group,
            group_place=standing.group_place,
            tie_breaks=standing.tie_breaks,
            decided_by=standing.decided_by,
            head_to_head_again=standing.head_to_head_again,
        )
        for standing in tournament.rules.standings(tournament, changes)
    ]


class TournamentStandings:
    def __init__(
        self, tournament: Tournament, search: str = "", among: Affiliation = EVERYONE
    ) -> None:
        self.tournament, contest = tournament, tournament.contest
        self.totals = list(tournament.rules.totals)
        self.all_rows = tournament_rows(tournament, tournament_movements([contest])[contest.pk])
        self._rows = _narrowed(contest, self.all_rows, search, among)

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, part: slice) -> list[StandingsRow]:
        return self._rows[part]


class SeriesStandings(list[StandingsRow]):
    def __init__(self, series: Series, search: str = "", among: Affiliation = EVERYONE) -> None:
        self.series, self.totals = series, list(series.rules.totals)
        movements = tournament_movements([series.contest])[series.contest.pk]
        rows = [
            StandingsRow(
                standing.rank,
                lineup := series.entrants[standing.entrant],
                [(player, movements.get(player.pk)) for player in lineup.squad],
                points=standing.points,
                games={number: standing.scores.get(number) for number in series.played},
            )
            for standing in series.standings
        ]
        super().__init__(_narrowed(series.contest, rows, search, among))


class Scoreboard:
    """Reads only the rows asked for, however many entrants there are."""

    def __init__(self, contest: Contest, search: str = "", among: Affiliation = EVERYONE) -> None:
        self.contest = contest
        self._entrants = entrants_called(contest, search)
        self._local_ranks: list[int | None] = []
        if among:
            local = entrants_among(contest, among)
            self._entrants &= local
            self._local_ranks = list(local.values_list("rank", flat=True))

    @cached_property
    def totals(self) -> list[str]:
        """The format's totals. Where they are typed in, only those that some entrant has."""
        names = self.contest.rules.totals
        if self.contest.rules.results_page:
            return list(names)
        filled = self.contest.entrants.aggregate(*map(Count, names))
        return [name for name in names if filled[f"{name}__count"]]

    def __len__(self) -> int:
        return self._count

    @cached_property
    def _count(self) -> int:
        return self._entrants.count()

    def __getitem__(self, part: slice) -> list[StandingsRow]:
        ids = self._entrants.order_by(F("rank").asc(nulls_last=True), "pk").values_list("pk")
        entrants = Entrant.objects.in_bulk(chosen := [pk for (pk,) in ids[part]])
        page = lineups([entrants[pk] for pk in chosen])
        players = [player.pk for lineup in page for player in lineup.squad]
        movements = scoreboard_movements([self.contest], players)[self.contest.pk]
        rows = [
            StandingsRow(
                lineup.entrant.rank,
                lineup,
                [(player, movements.get(player.pk)) for player in lineup.squad],
                points=lineup.entrant.points,
                solved=lineup.entrant.solved,
                penalty=lineup.entrant.penalty,
                out_in=lineup.entrant.out_in,
                cells={label: Cell(*cell) for label, cell in lineup.entrant.cells.items()},
            )
            for lineup in page
        ]
        return _ranked_locally(rows, self._local_ranks) if self._local_ranks else rows


Standings = TournamentStandings | SeriesStandings | Scoreboard


def read_standings(contest: Contest, search: str = "", among: Affiliation = EVERYONE) -> Standings:
    """Slice it, or hand it to a Paginator."""
    if contest.is_tournament:
        return TournamentStandings(read_tournament(contest), search, among)
    if contest.is_series:
        return SeriesStandings(read_series(contest), search, among)
    return Scoreboard(contest, search, among)


def entrants_called(contest: Contest, search: str) -> QuerySet[Entrant]:
    if not search:
        return contest.entrants.all()
    found = Member.objects.filter(contest=contest, player__search_key__contains=search_key(search))
    return contest.entrants.filter(Q(pk__in=found.values("entrant_id")) | Q(team__icontains=search))


def is_found(lineup: Lineup, search: str) -> bool:
    names = (lineup.entrant.team, *(player.name for player in lineup.squad))
    return not search or any(search_key(search) in search_key(name) for name in names)


def write_standings(
    contest: Contest, out: "SupportsWrite[str]", among: Affiliation = EVERYONE
) -> None:
    """Ranked entrants only, so that the file can be imported as final standings."""
    standings = read_standings(contest, among=among)
    tie_breaks = contest.rules.exported_tie_breaks
    totals = [name for name in standings.totals if name != "out_in"]
    if contest.rules.has_groups:
        totals = ["group", "group_place", "points"]
    games = standings.series.played if isinstance(standings, SeriesStandings) else ()
    writer = csv.writer(out, lineterminator="\n")
    last = [f"game_{n}" for n in games] + ["local_rank"] * bool(among)
    writer.writerow(["rank", "player", *totals, *tie_breaks, *last])
    for start in range(0, len(standings), ROWS_AT_A_TIME):
        rows: list[StandingsRow] = standings[start : start + ROWS_AT_A_TIME]
        writer.writerows(
            [
                row.rank,
                as_name_cell(str(row.lineup)),
                *(getattr(row, name) for name in totals),
                *(float(row.tie_breaks[name]) for name in tie_breaks),
                *(score and round(float(score.points), 6) for score in row.games.values()),
                *([row.local_rank] if among else []),
            ]
            for row in rows
            if row.rank
        )


class ContestAppearance(NamedTuple):
    contest: Contest
    rank: int | None
    change: int | None
    team: str


def memberships(player_id: int) -> QuerySet[Member]:
    """Latest first. Slice it for `appearances`."""
    members = Member.objects.filter(player_id=player_id).exclude(contest__state=State.DRAFT)
    return members.select_related("contest__category", "entrant").order_by("-contest__date", "-pk")


def appearances(members: QuerySet[Member]) -> list[ContestAppearance]:
    """The number of queries does not grow with the number of contests."""
    if not members:
        return []
    tournaments = [member.contest for member in members if member.contest.is_tournament]
    series = [member.contest for member in members if member.contest.is_series]
    others = [member.contest for member in members if member.contest.is_scoreboard]
    movements = tournament_movements([*tournaments, *series])
    movements |= scoreboard_movements(others, {member.player_id for member in members})
    ranks = {
        row.lineup.pk: row.rank
        for tournament in read_tournaments(tournaments)
        for row in tournament_rows(tournament, movements[tournament.contest.pk])
    }
    return [
        ContestAppearance(
            member.contest,
            ranks.get(member.entrant_id, member.entrant.rank),
            moved.change if (moved := movements[member.contest_id].get(member.player_id)) else None,
            member.entrant.team,
        )
        for member in members
    ]
