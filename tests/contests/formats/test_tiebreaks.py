from contests.formats.cards import Meeting, Outcome, Points, SitOut, TableResult, score_cards
from contests.formats.tiebreaks import ROUND_ROBIN_ORDER, TieBreak, standings

WIN, DRAW = TableResult.FIRST_WINS, TableResult.DRAW


def table(meetings, sit_outs=(), points=None, **options):
    entrants = sorted({entrant for meeting in meetings for entrant in meeting[1:3]})
    cards = score_cards(entrants, [Meeting(*meeting) for meeting in meetings], sit_outs)
    return {row.entrant: row for row in standings(cards, points or Points(), **options)}


def ranks(rows):
    return {entrant: row.rank for entrant, row in rows.items()}


def test_rounds_missed_after_a_withdrawal_count_as_draws_for_opponents():
    rows = table([(1, 1, 2, WIN), (1, 3, 4, WIN), (2, 1, 3, WIN)], [SitOut(2, 4)])
    assert rows[2].points == 0
    assert rows[1].tie_breaks[TieBreak.BUCHHOLZ] == 0.5 + 1


def test_a_forfeit_win_counts_a_dummy_no_stronger_than_the_absentee():
    rows = table(
        [(1, 1, 2, TableResult.FIRST_BY_FORFEIT), (1, 3, 4, WIN), (2, 1, 3, WIN), (2, 2, 4, DRAW)]
    )
    assert rows[1].tie_breaks[TieBreak.BUCHHOLZ] == 0.5 + 1


def test_cut_one_drops_a_requested_bye_before_a_weak_opponent():
    rows = table([(1, 1, 2, WIN), (2, 3, 2, WIN)], [SitOut(2, 1, Outcome.HALF_BYE)])
    assert rows[1].tie_breaks[TieBreak.BUCHHOLZ] == 0 + 1
    assert rows[1].tie_breaks[TieBreak.BUCHHOLZ_CUT1] == 0


def test_points_are_settable_and_a_forfeit_earns_no_points_for_losing():
    rows = table([(1, 1, 2, WIN), (1, 3, 4, TableResult.FIRST_BY_FORFEIT)], points=Points(3, 2, 1))
    assert {entrant: row.points for entrant, row in rows.items()} == {1: 3, 2: 1, 3: 3, 4: 0}


def test_rating_change_separates_only_what_nothing_else_does():
    meetings = [(1, 1, 2, WIN), (1, 3, 4, WIN)]
    assert ranks(table(meetings)) == {1: 1, 3: 1, 2: 3, 4: 3}
    changes = {1: 5, 2: 90, 3: 20, 4: 90}
    assert ranks(table(meetings, rating_changes=changes)) == {3: 1, 1: 2, 2: 3, 4: 3}


def test_the_order_of_tie_breaks_is_settable():
    meetings = [
        *[(1, 1, 4, WIN), (1, 2, 3, WIN), (2, 2, 1, WIN)],
        *[(2, 3, 4, WIN), (3, 1, 3, WIN), (3, 4, 2, WIN)],
    ]
    changes = {1: 9, 4: 9}
    by_rating = table(meetings, order=[TieBreak.RATING_CHANGE], rating_changes=changes)
    assert list(by_rating) == [1, 2, 4, 3]
    assert list(table(meetings, order=[TieBreak.HEAD_TO_HEAD])) == [2, 1, 3, 4]


def test_a_free_round_in_a_round_robin_counts_for_nothing():
    meetings = [(1, 2, 3, WIN), (2, 1, 2, WIN), (3, 1, 3, DRAW)]
    rows = table(meetings, order=ROUND_ROBIN_ORDER, round_robin=True)
    assert rows[1].tie_breaks[TieBreak.SONNEBORN_BERGER] == 1 + 0.25
    assert rows[1].tie_breaks[TieBreak.BUCHHOLZ] == 1.5
