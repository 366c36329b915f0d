"""Habits of board-game and racing logs that are easy to misread."""

import pytest

from contests.importing.rounds import put_in_order
from tests.contests.importing.logs import log


@pytest.mark.parametrize(
    ("column", "marks", "expected"),
    [
        ("win", ("Y", "", ""), "Ann > Bob > Cy"),
        ("win", ("1", "0", "0"), "Ann > Bob > Cy"),
        ("result", ("W", "L", "L"), "Ann > Bob > Cy"),
        ("result", ("", "", ""), "Ann = Bob > Cy"),
        ("winner", ("no", "yes", "no"), "Bob > Ann > Cy"),
    ],
)
def test_a_marked_winner_is_first_and_scores_order_the_rest(outcomes, column, marks, expected):
    rows = map("1,{},{}".format, ("Ann,10", "Bob,10", "Cy,5"), marks)
    assert outcomes(log(f"match,player,score,{column}", *rows)) == [expected]


def test_teams_with_no_marked_winner_do_not_draw_by_default(refusal):
    rows = "1,Ann,x,3,", "1,Bob,x,2,", "1,Cy,y,1,", "1,Di,y,0,"
    assert "Mark one side" in refusal(log("match,player,team,score,result", *rows))


def test_a_time_column_explains_a_blank_place(outcomes):
    rows = "1,1,Ann,18:01", "1,,Bob,DNF", "1,NC,Cy,DNS", "1,2,Di,18:30"
    assert outcomes(log("race,place,name,time", *rows)) == ["Ann > Di > Bob"]


@pytest.mark.parametrize(("column", "marks"), [("result", "WLLL"), ("place", "1234")])
def test_dnf_and_dns_count_in_a_score_column(outcomes, column, marks):
    rows = map("1,{},{}".format, ("Ann,3", "Bob,DNS", "Cy,DNF", "Di,1"), marks)
    assert outcomes(log(f"match,player,score,{column}", *rows)) == ["Ann > Di > Cy"]


def test_race_numbers_may_restart_when_the_computer_wins(outcomes):
    content = (
        "date,race,player,position\n"
        "2025-01-01,1,Ann,3\n2025-01-01,1,Bob,7\n2025-01-02,1,Ann,5\n2025-01-02,1,Bob,2\n"
    )
    assert outcomes(content) == ["Ann > Bob", "Bob > Ann"]


def test_columns_of_numbers_are_not_read_as_names(refusal):
    said = refusal(log("Ann,Bob,Cy", "1,2,3"), map=["player=Ann,Bob,Cy"])
    assert "--map score=Ann,Bob,Cy" in said


def test_a_players_column_may_say_what_it_holds(outcomes):
    assert outcomes(log("Ann_score,Bob's points", "1,2"), map=["score=2,3"]) == ["Bob > Ann"]


def test_a_column_per_set_is_counted_whole(outcomes):
    content = log("p1,p2,set1,set2,set3", "Ann,Bob,11-3,5-11,9-11", "Ann,Bob,11-3,11-9,")
    assert outcomes(content, map=["result=set1..set3"]) == ["Bob > Ann", "Ann > Bob"]


def test_a_remark_can_strike_a_match_out(outcomes):
    content = log("winner,loser,comment", "Ann,Bob,Cancelled", "Ann,Bob,Awarded")
    assert outcomes(content) == ["Ann > Bob (void)", "Ann > Bob (forfeit)"]


@pytest.mark.parametrize(
    ("listed", "played"),
    [(["F", "R4", "R8", "R16"], ["R16", "R8", "R4", "F"]), (["F", "SF", ""], ["SF", "F", ""])],
)
def test_rounds_listed_final_first(read, listed, played):
    records = read(log("round,winner,loser", *(f"{each},Ann,Bob" for each in listed))).records
    put_in_order(records)
    assert [record.round for record in records] == played
