"""A contest laid out for people: standings, a round's tables, the bracket and the crosstable."""

from collections.abc import Sequence
from typing import NamedTuple

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from arena_site.pages.formatting import plain_number
from contests.formats.base import TIE_BREAK_NAMES, PointsTournament
from contests.formats.cards import NO_SCORES, PLAYED, Outcome, Points, TableResult, Turn
from contests.formats.scoring import Cell
from contests.formats.series import GameScore
from contests.formats.tiebreaks import TieBreak
from contests.models import Contest
from contests.running.tournaments import FIRST_WON, SECOND_WON, Lineup, Table, Tournament
from contests.set_scores import shown_sets
from ratings.queries.standings import StandingsRow

Signs = dict[TableResult | None, tuple[object, object]]
# For a result without scores. Numbers would read as a score.
RESULT_SIGNS: Signs = {
    TableResult.FIRST_WINS: (_("W"), _("L")),
    TableResult.DRAW: (_("D"), _("D")),
    TableResult.SECOND_WINS: (_("L"), _("W")),
    TableResult.FIRST_BY_FORFEIT: ("+", "−"),
    TableResult.SECOND_BY_FORFEIT: ("−", "+"),
    TableResult.DOUBLE_FORFEIT: ("−", "−"),
    None: ("", ""),
}
CHESS_SIGNS: Signs = RESULT_SIGNS | {
    TableResult.FIRST_WINS: ("1", "0"),
    TableResult.DRAW: ("½", "½"),
    TableResult.SECOND_WINS: ("0", "1"),
}
# A sign, its meaning in words, and its colour.
OUTCOME_SIGNS = {
    Outcome.WIN: ("1", _("Won"), "win"),
    Outcome.DRAW: ("½", _("Drew"), "draw"),
    Outcome.LOSS: ("0", _("Lost"), "loss"),
    Outcome.FORFEIT_WIN: ("+", _("Won by forfeit"), "win"),
    Outcome.FORFEIT_LOSS: ("−", _("Lost by forfeit"), "loss"),
    Outcome.FULL_BYE: (_("bye"), _("Bye"), "win"),
    Outcome.HALF_BYE: (_("½ bye"), _("Bye, worth a draw"), "draw"),
    Outcome.ABSENT: ("", _("Did not play"), ""),
    Outcome.PENDING: ("·", _("No result yet"), ""),
}

TOTAL_NAMES = {
    "points": _("Points"),
    "solved": _("Solved"),
    "penalty": _("Penalty"),
    "out_in": _("Out in round"),
}
SHORT_NAMES = {
    TieBreak.BUCHHOLZ_CUT1: _("BH-1"),
    TieBreak.BUCHHOLZ: _("BH"),
    TieBreak.SONNEBORN_BERGER: _("SB"),
    TieBreak.HEAD_TO_HEAD: _("H2H"),
    TieBreak.WINS: _("W"),
    TieBreak.SCORE_DIFFERENCE: _("Diff"),
    TieBreak.SCORE_FOR: _("For"),
}


class Mark(NamedTuple):
    """One cell of a scoreboard or a crosstable."""

    text: object = ""
    detail: object = ""
    tone: str = ""
    meaning: object = ""


def figure(value: float | None) -> str:
    """3, 3.5 or 9.25."""
    return "" if value is None else plain_number(value)


def problem_mark(cell: Cell | None) -> Mark:
    if cell is None:
        return Mark()
    time = "" if cell.minute is None else f"{cell.minute // 60}:{cell.minute % 60:02}"
    if cell.score is not None:
        tone = "win" if cell.solved else "draw" if cell.score > 0 else "loss"
        return Mark(figure(cell.score), time if cell.score else "", tone)
    rejected = _("Rejected runs: %d") % cell.rejected
    if cell.solved:
        return Mark(f"+{cell.rejected or ''}", time, "win", f"{_('Solved')}. {rejected}")
    if cell.pending:
        return Mark("?", f"−{cell.rejected}" if cell.rejected else "", "pending", _("Pending"))
    return Mark(f"−{cell.rejected}", "", "loss", rejected)


def game_mark(score: GameScore | None) -> Mark:
    if score is None:
        return Mark("–", meaning=_("Did not play"))
    points = figure(round(score.points, 2))
    detail = f"#{score.place}" + (f" · {score.kills}" if score.kills else "")
    if score.dropped:
        return Mark(f"({points})", detail, "muted", _("Dropped"))
    return Mark(points, detail, "win" if score.place == 1 else "")


class TieBreakCell(NamedTuple):
    text: object
    minor: bool  # it decided nothing on this page, so a phone leaves it out
    meaning: str = ""


class StandingsLine(NamedTuple):
    row: StandingsRow
    totals: list[str]
    tie_breaks: list[TieBreakCell]
    marks: list[Mark]


class StandingsTable(NamedTuple):
    totals: list[object]
    tie_breaks: list[TieBreakCell]
    order: list[object]
    problems: list[str]
    games: list[tuple[int, int | None]]  # of a series: each one's number and match
    rated: bool
    lines: list[StandingsLine]


def standings_table(
    contest: Contest, totals: Sequence[str], rows: Sequence[StandingsRow]
) -> StandingsTable:
    # Without a total there is nothing to be level on: a bracket ranks by the round reached.
    possible = contest.rules.tie_break_order if rows and totals else ()
    order = [each for each in possible if each in rows[0].tie_breaks]
    decisive = {each for row in rows for each in row.decided_by}
    # Rating change has the last column, whether or not it breaks ties.
    shown = [tie_break for tie_break in order if tie_break in SHORT_NAMES]
    problems = contest.problems if contest.rules.shows_problems else []
    games = contest.pairings.filter(round__in=rows[0].games if rows else ()).order_by("round")
    return StandingsTable(
        totals=[TOTAL_NAMES[name] for name in totals],
        tie_breaks=[
            TieBreakCell(SHORT_NAMES[each], each not in decisive, gettext(TIE_BREAK_NAMES[each]))
            for each in shown
        ],
        order=[gettext(TIE_BREAK_NAMES[each]) for each in order],
        problems=problems,
        games=list(games.values_list("round", "match_id")),
        rated=any(movement for row in rows for _player, movement in row.movements),
        lines=[
            StandingsLine(
                row,
                [figure(getattr(row, name)) for name in totals],
                [TieBreakCell(_tie_break(row, each), each not in decisive) for each in shown],
                [problem_mark(row.cells.get(label)) for label in problems]
                + [game_mark(score) for score in row.games.values()],
            )
            for row in rows
        ],
    )


def _tie_break(row: StandingsRow, tie_break: TieBreak) -> str:
    again = row.head_to_head_again if tie_break is TieBreak.HEAD_TO_HEAD else ()
    return figure(row.tie_breaks[tie_break]) + "".join(f" ({figure(each)})" for each in again)


class ShownSide(NamedTuple):
    lineup: Lineup | None
    sign: object = ""
    won: bool = False
    note: str = ""  # in place of an entrant
    group: str = ""


class ShownTable(NamedTuple):
    first: ShownSide
    second: ShownSide
    table: Table | None = None
    sets: str = ""
    best_of: str = ""


def result_signs(tournament: Tournament) -> Signs:
    """Games that have a first move, no scores, and draws worth half a point read as in chess."""
    rules, tables = tournament.rules, tournament.tables.values()
    like_chess = (
        isinstance(rules, PointsTournament)
        and rules.has_first_move
        and rules.points == Points(1, 0.5, 0)
        and any(table.result == TableResult.DRAW for table in tables)
        and all(table.scores == NO_SCORES for table in tables)
    )
    return CHESS_SIGNS if like_chess else RESULT_SIGNS


def show_table(tournament: Tournament, table: Table, signs: Signs = RESULT_SIGNS) -> ShownTable:
    result = tournament.counted_result(table)
    first, second = signs[result] if table.scores == NO_SCORES else map(figure, table.scores)
    group = tournament.group_of[table.first.pk].name if tournament.groups else ""
    return ShownTable(
        ShownSide(table.first, first, result in FIRST_WON, group=group),
        ShownSide(table.second, second, result in SECOND_WON),
        table,
        shown_sets(table.sets),
        tournament.best_of_label(table.position),
    )


def without_table(tournament: Tournament, round_: int) -> list[tuple[Lineup, object]]:
    """Who sits this round out, and on what terms. Those who have left are not listed."""
    if round_ in tournament.bracket_rounds:
        alone = (slot for slot in tournament.slots if slot.round == round_ and slot.winner.entrant)
        byes = (slot.entrants[0] for slot in alone if len(slot.entrants) == 1)
        return [(tournament.entrants[pk], gettext("Bye")) for pk in byes]
    seated = {lineup.pk for t in tournament.tables_of(round_) for lineup in (t.first, t.second)}
    terms = {entrant: outcome for n, entrant, outcome in tournament.sit_outs if n == round_}
    return [
        (lineup, OUTCOME_SIGNS[terms[pk]][1] if pk in terms else gettext("Not paired"))
        for pk, lineup in tournament.entrants.items()
        if pk not in seated and (pk in terms or pk not in tournament.withdrawn)
    ]


def crosstable(
    tournament: Tournament, everyone: Sequence[StandingsRow], page: Sequence[StandingsLine]
) -> tuple[range, list[tuple[int, StandingsRow, list[Mark], list[TieBreakCell]]]]:
    """Column numbers, and numbered rows: by opponent for a round robin, and else by round."""
    numbers = {row.lineup.pk: number for number, row in enumerate(everyone, start=1)}
    rows = []
    for row, _totals, tie_breaks, _problems in page:
        card = tournament.cards[row.lineup.pk]
        if tournament.rules.crosstable_by_opponent:
            marks = [_meetings_mark(card, pk, own=pk == row.lineup.pk) for pk in numbers]
        else:
            marks = [_round_mark(tournament, turn, numbers) for turn in card]
        rows.append((numbers[row.lineup.pk], row, marks, tie_breaks))
    return range(1, 1 + (len(rows[0][2]) if rows else 0)), rows


def _round_mark(tournament: Tournament, turn: Turn, numbers: dict[int, int]) -> Mark:
    sign, meaning, tone = OUTCOME_SIGNS[turn.outcome]
    if turn.opponent is None:
        return Mark("", sign, tone, meaning)
    detail = str(numbers[turn.opponent])
    if tournament.rules.records_first_move and turn.outcome in PLAYED:
        detail += "○" if turn.moved_first else "●"
    return Mark(sign, detail, tone, f"{meaning}: {tournament.entrants[turn.opponent]}")


def _meetings_mark(card: Sequence[Turn], opponent: int, *, own: bool) -> Mark:
    met = (t.outcome for t in card if t.opponent == opponent and t.outcome is not Outcome.PENDING)
    signs = [OUTCOME_SIGNS[outcome] for outcome in met]
    tones = {tone for _sign, _meaning, tone in signs}
    tone = "own" if own else "draw" if len(tones) > 1 else "".join(tones)
    return Mark(" ".join(str(sign) for sign, _meaning, _tone in signs), tone=tone)
