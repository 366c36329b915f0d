"""Boards, results and contests as slides: short lists that the TV turns and an embed stacks."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import timedelta
from itertools import zip_longest
from typing import NamedTuple

from django.db.models import F, OuterRef, Q, Subquery
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from arena_site.pages.boards import RankedRow, ranked_rows
from arena_site.pages.contest_displays import (
    ShownSide,
    result_signs,
    show_table,
    standings_table,
    without_table,
)
from arena_site.pages.contests import listed_contests
from arena_site.pages.formatting import day_text
from arena_site.pages.match_lines import headline, score_text, set_rows
from contests.models import Category, Contest, Match
from contests.models.contests import State
from contests.models.matches import Status
from contests.running.tournaments import Table, Tournament, lineups
from ratings.queries.affiliations import Face, faces_of
from ratings.queries.honours import Period
from ratings.queries.leaderboard import Leaderboard
from ratings.queries.lookups import Ledger
from ratings.queries.matches import Summary, latest_matches, public_changes, summaries
from ratings.queries.seasons import PublicSeason, SeasonLeaderboard, current_period
from ratings.queries.standings import (
    SeriesStandings,
    StandingsRow,
    TournamentStandings,
    read_standings,
    with_faces,
)

# What fits the TV, and how much it shows so that a whole turn stays short.
ROWS_A_SLIDE = 10
GAMES_A_SLIDE = 8
TV_ROWS = 20
TV_GAMES = 48
TV_CATEGORIES = 6
TV_CONTESTS = 4
MOST_GROUPS = 16
SMALL_GROUP = 4


class Row(NamedTuple):
    rank: int | None
    face: Face
    figures: Sequence[str] = ()
    rated: RankedRow | None = None
    note: str = ""


class Ranking(NamedTuple):
    rows: list[Row]
    name: str = ""
    columns: Sequence[object] = ()


class Side(NamedTuple):
    name: str
    face: Face | None = None
    won: bool = False
    change: int | None = None


class Game(NamedTuple):
    """Two sides, or else a sentence."""

    label: str
    sides: Sequence[Side] = ()
    score: str = ""
    text: str = ""
    detail: str = ""


@dataclass(frozen=True)
class Slide:
    key: str  # lets an open TV keep its place through a refresh
    title: str
    subtitle: str
    rankings: list[Ranking] = field(default_factory=list)
    games: list[Game] = field(default_factory=list)
    left_out: int = 0
    live: bool = False

    @property
    def is_empty(self) -> bool:
        return not self.games and not any(ranking.rows for ranking in self.rankings)


def board_slide(ledgers: Sequence[Ledger], ledger: Ledger | None, size: int) -> Slide:
    title = ledger.category.name if ledger else _("Overall")
    ranking = _ranking(Leaderboard(ledgers, ledger), size)
    return Slide(f"board-{ledger.pk if ledger else 0}", title, _("Leaderboard"), [ranking])


def season_slide(ledger: Ledger, period: Period, size: int) -> Slide:
    board = SeasonLeaderboard(ledger, PublicSeason(ledger.category, period))
    days = (period.last_day - timezone.localdate()).days + 1
    left = ngettext("%(days)d day left", "%(days)d days left", days) % {"days": days}
    ranking = _ranking(board, size)
    if days < 1:
        left, ranking = _("Final standings"), Ranking([row for row in ranking.rows if row.rank])
    subtitle = f"{_('Season %(season)s') % {'season': period.name}} · {left}"
    return Slide(f"season-{ledger.pk}", ledger.category.name, subtitle, [ranking])


def _ranking(board: Leaderboard, size: int) -> Ranking:
    """Players on the way fill what room is left on a first slide, so a new club sees itself."""
    ranked = board.ranked[:size]
    rows = board.rows(ranked + board.on_the_way[: max(0, min(size, ROWS_A_SLIDE) - len(ranked))])
    shown = ranked_rows(rows, None, with_movement=bool(len(board.earlier)))
    progress = _("%(played)d of %(needed)d matches")
    return Ranking(
        [
            Row(row.standing.rank, row.player, [rated.rating], rated)
            if rated
            else Row(
                None,
                row.player,
                note=progress % {"played": row.standing.matches, "needed": row.standing.needed},
            )
            for row, rated in zip_longest(rows, shown)
        ]
    )


def results_slide(ledgers: Sequence[Ledger], chosen: Sequence[Ledger]) -> Slide:
    """Of the chosen categories, or of all if none is."""
    by_id = {ledger.pk: ledger for ledger in ledgers}
    ids = [
        pk
        for category in [ledger.pk for ledger in chosen] or [0]
        for pk in latest_matches(category).exclude(status=Status.VOID)[:GAMES_A_SLIDE]
    ]
    found = summaries(list(latest_matches().filter(pk__in=ids)[:GAMES_A_SLIDE]), ledgers).values()
    faces = faces_of(pk for each in found for side in each.sides for pk in side.players)
    games = [_result(each, by_id[each.match.category_id], faces) for each in found]
    return Slide(
        "results", _("Latest results"), " · ".join(e.category.name for e in chosen), [], games
    )


def _result(summary: Summary, ledger: Ledger, faces: dict[int, Face]) -> Game:
    match = summary.match
    status = "" if match.status == Status.PLAYED else str(Status(match.status).label)
    detail = " · ".join(filter(None, [status, day_text(match.played)]))
    if not summary.is_whole or len(summary.sides) != 2:
        return Game(match.title or match.category.name, text=headline(summary), detail=detail)
    changes, drawn = public_changes(ledger, match.pk), summary.sides[1].place == 1
    sides = []
    for side, (name, _sets) in zip(summary.sides, set_rows(summary), strict=True):
        alone = next(iter(side.players)) if len(side.players) == 1 and not side.guests else 0
        change = changes[alone].shown_change if alone in changes else None
        sides.append(Side(name, faces.get(alone), side.place == 1 and not drawn, change))
    score = score_text(summary.sides) or (_("drew") if drawn else _("beat"))
    return Game(match.category.name, sides, score, detail=detail)


def contest_slides(contest: Contest, size: int, most_games: int) -> list[Slide]:
    """A bracket is told by what is being played in it now, and by its latest results."""
    blank = Slide(f"contest-{contest.pk}", contest.name, "", live=contest.is_live)
    if contest.is_upcoming:
        entrants = contest.entrants.filter(withdrawn=False).order_by("pk")
        rows = with_faces([StandingsRow(None, each, []) for each in lineups(list(entrants[:size]))])
        ranking = Ranking([Row(None, row.face) for row in rows if row.face])
        left_out = entrants.count() - len(rows)
        return [replace(blank, subtitle=_("Upcoming"), rankings=[ranking], left_out=left_out)]
    standings, slides = read_standings(contest), []
    subtitle = _("Standings") if contest.is_live else _("Final standings")
    if contest.is_live and isinstance(standings, SeriesStandings) and standings.series.played:
        count = len(standings.series.played)
        after = ngettext("Standings after %(count)d game", "Standings after %(count)d games", count)
        subtitle = after % {"count": count}
    if contest.is_live and isinstance(standings, TournamentStandings):
        tournament = standings.tournament
        slides = _play_slides(blank, tournament, most_games)
        if tournament.groups and not any(
            t.round in tournament.bracket_rounds for t in tournament.tables.values()
        ):
            return slides + _group_slides(blank, standings, size)
        if tournament.slots and tournament.unplayed:
            return slides
    ranking = _standings(contest, standings.totals, standings[:size])
    left_out = len(standings) - len(ranking.rows)
    return [*slides, replace(blank, subtitle=subtitle, rankings=[ranking], left_out=left_out)]


def _standings(contest: Contest, totals: Sequence[str], rows: list[StandingsRow]) -> Ranking:
    table = standings_table(contest, totals, with_faces(rows))
    lines = [
        Row(line.row.rank, line.row.face, line.totals) for line in table.lines if line.row.face
    ]
    return Ranking(lines, columns=table.totals)


def _group_slides(blank: Slide, standings: TournamentStandings, size: int) -> list[Slide]:
    tournament, by_entrant = standings.tournament, {r.lineup.pk: r for r in standings.all_rows}
    rankings = []
    for group in tournament.groups[:MOST_GROUPS]:
        own = [by_entrant[each.entrant] for each in group.standings[: min(size, ROWS_A_SLIDE - 1)]]
        rows = [replace(row, rank=row.group_place) for row in own]
        ranking = _standings(tournament.contest, ["points"], rows)
        rankings.append(Ranking(ranking.rows, _("Group %(group)s") % {"group": group.name}))
    together = 4 if all(len(each.rows) <= SMALL_GROUP for each in rankings) else 2
    return [
        replace(
            blank,
            key=f"{blank.key}-groups-{i}",
            subtitle=_("Groups"),
            rankings=rankings[i : i + together],
        )
        for i in range(0, len(rankings), together)
    ]


def _play_slides(blank: Slide, tournament: Tournament, most: int) -> list[Slide]:
    round_ = tournament.current_round
    parts: dict[str, tuple[str, list[Table], list[Game]]]
    if round_ in tournament.bracket_rounds:
        played = [table for table in tournament.tables.values() if table.result]
        played.sort(key=lambda table: table.match_id or 0, reverse=True)
        parts = {
            "now": (_("Now playing"), tournament.unplayed, []),
            "played": (_("Latest results"), played[: min(most, GAMES_A_SLIDE)], []),
        }
    else:
        tables = tournament.tables_of(round_)
        if len(tables) > most:
            tables.sort(key=lambda table: bool(tournament.counted_result(table)))
        numbers = {"number": round_, "total": tournament.planned_rounds}
        name = _("Round %(number)s of %(total)s") % numbers
        if tournament.groups:
            name = tournament.round_name(round_)
        sitting_out = [
            Game(str(terms), text=str(lineup))
            for lineup, terms in without_table(tournament, round_)
        ]
        parts = {"now": (name, tables, sitting_out)}
    slides = []
    for key, (subtitle, tables, others) in parts.items():
        if games := (_games(tournament, tables[:most]) + others)[:most] if tables else []:
            left_out = len(tables) + len(others) - len(games)
            slides.append(
                replace(
                    blank,
                    key=f"{blank.key}-{key}",
                    subtitle=subtitle,
                    games=games,
                    left_out=left_out,
                )
            )
    return slides


def _games(tournament: Tournament, tables: Sequence[Table]) -> list[Game]:
    signs = result_signs(tournament)
    faces = faces_of(p.pk for t in tables for each in (t.first, t.second) for p in each.players)

    def side(shown: ShownSide) -> Side:
        assert shown.lineup
        face = None if shown.lineup.is_team else faces.get(min(shown.lineup.player_ids, default=0))
        return Side(str(shown.lineup), face, shown.won)

    games = []
    for table in tables:
        shown = show_table(tournament, table, signs)
        label, details = _("Table %(number)d") % {"number": table.number}, [shown.best_of]
        if table.round in tournament.bracket_rounds:
            label, details = tournament.stage(table.position), [label, *details]
        elif shown.first.group:
            label, details = _("Group %(group)s") % {"group": shown.first.group}, [label, *details]
        detail = " · ".join(filter(None, details))
        score = f"{shown.first.sign} : {shown.second.sign}" if shown.first.sign else ""
        score = _("void") if table.is_void else score
        games.append(Game(label, [side(shown.first), side(shown.second)], score, detail=detail))
    return games


def tv_slides(ledgers: list[Ledger], chosen: list[Ledger]) -> list[Slide]:
    """Contests, results and boards: of the chosen categories, or else of those last played."""
    recent = Q(state=State.RUNNING) | Q(date__gte=timezone.localdate() - timedelta(days=1))
    contests = listed_contests().filter(recent)
    if chosen:
        contests = contests.filter(category__in=[ledger.pk for ledger in chosen])
    slides = [s for c in contests[:TV_CONTESTS] for s in contest_slides(c, TV_ROWS, TV_GAMES)]
    slides.append(results_slide(ledgers, chosen))
    if not chosen and sum(ledger.category.rules.counts_overall for ledger in ledgers) > 1:
        slides.append(board_slide(ledgers, None, ROWS_A_SLIDE))
    for ledger in chosen or _last_played(ledgers):
        slides.append(board_slide(ledgers, ledger, TV_ROWS))
        if period := current_period(ledger.category):
            season = season_slide(ledger, period, ROWS_A_SLIDE)
            # Or the wall would never show who won.
            if season.is_empty:
                season = season_slide(ledger, period.shifted(-1), ROWS_A_SLIDE)
            slides.append(season)
    return [page for slide in slides if not slide.is_empty for page in _pages(slide)]


def _last_played(ledgers: list[Ledger]) -> list[Ledger]:
    """Kept in order of name, so that a new result does not shuffle the slides."""
    latest = Match.objects.filter(category=OuterRef("pk")).order_by("-played_at")
    categories = Category.objects.alias(last=Subquery(latest.values("played_at")[:1]))
    by_time = categories.order_by(F("last").desc(nulls_last=True), "pk")
    ids = set(by_time.values_list("pk", flat=True)[:TV_CATEGORIES])
    return [ledger for ledger in ledgers if ledger.pk in ids]


def _pages(slide: Slide) -> Iterable[Slide]:
    """Cut to the screen's height. Only the last page says how much is left out."""
    if slide.games:
        starts = range(0, len(slide.games), GAMES_A_SLIDE)
        pages = [replace(slide, games=slide.games[i : i + GAMES_A_SLIDE]) for i in starts]
    elif len(slide.rankings) == 1:
        whole = slide.rankings[0]
        pages = [
            replace(slide, rankings=[whole._replace(rows=whole.rows[i : i + ROWS_A_SLIDE])])
            for i in range(0, len(whole.rows), ROWS_A_SLIDE)
        ]
    else:
        pages = [slide]
    for number, page in enumerate(pages, start=1):
        left_out = slide.left_out if number == len(pages) else 0
        yield replace(page, key=f"{slide.key}-{number}", left_out=left_out)
