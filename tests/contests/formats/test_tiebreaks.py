import pytest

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


def test_rating_change_separates_only_if_it_is_chosen():
    meetings = [(1, 1, 2, WIN), (1, 3, 4, WIN)]
    assert ranks(table(meetings)) == {1: 1, 3: 1, 2: 3, 4: 3}
    changes = {1: 5, 2: 90, 3: 20, 4: 90}
    assert ranks(table(meetings, rating_changes=changes)) == {1: 1, 3: 1, 2: 3, 4: 3}
    chosen = table(meetings, order=[TieBreak.RATING_CHANGE], rating_changes=changes)
    assert ranks(chosen) == {3: 1, 1: 2, 2: 3, 4: 3}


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


@pytest.mark.parametrize("sign", [1, -1], ids=["higher wins", "lower wins"])
def test_scores_part_a_three_way_tie(sign):
    games = [(1, 1, 4, 0), (1, 2, 3, 9), (2, 3, 4, 5), (2, 1, 2, 1), (3, 2, 4, 9), (3, 3, 1, 9)]
    meetings = [(*game, WIN, (11, lost)[::sign]) for *game, lost in games]
    rows = table(meetings, order=ROUND_ROBIN_ORDER, round_robin=True)
    assert ranks(rows) == {1: 1, 3: 2, 2: 3, 4: 4}
    assert rows[1].tie_breaks[TieBreak.SCORE_DIFFERENCE] == 19 * sign
    assert (rows[1].decided_by, rows[4].decided_by) == ((TieBreak.SCORE_DIFFERENCE,), ())


def test_score_for_follows_score_difference():
    rows = table([(1, 1, 2, WIN, (1, 0)), (1, 3, 4, WIN, (3, 2))])
    assert list(rows) == [3, 1, 4, 2]


def test_head_to_head_is_applied_again_to_those_still_tied():
    """Among the four on 3 points, 1 and 2 take two each, and 2 beat 1."""
    wins = [(2, 1), (1, 3), (1, 4), (2, 3), (4, 2), (3, 4), (1, 5), (2, 5)]
    wins += [(3, 5), (3, 6), (4, 5), (4, 6), (6, 1), (6, 2), (5, 6)]
    meetings = [(number, *pair, WIN) for number, pair in enumerate(wins, start=1)]
    options = {"order": [TieBreak.HEAD_TO_HEAD], "round_robin": True}
    assert ranks(table(meetings, **options)) == {2: 1, 1: 2, 3: 3, 4: 4, 6: 5, 5: 6}
    once = table(meetings, direct_encounter=False, **options)
    assert ranks(once) == {1: 1, 2: 1, 3: 3, 4: 3, 6: 5, 5: 6}


def test_in_a_swiss_head_to_head_places_whom_no_missing_game_could_catch():
    meetings = [(1, 1, 2, WIN), (2, 1, 3, WIN), (2, 2, 4, WIN), (3, 2, 5, WIN)]
    meetings += [(1, 3, 4, WIN), (4, 3, 5, WIN)]
    rows = table(meetings, order=[TieBreak.HEAD_TO_HEAD])
    assert ranks(rows) == {1: 1, 2: 2, 3: 2, 4: 4, 5: 4}
