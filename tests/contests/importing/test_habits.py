"""Habits of real result logs that are easy to misread."""

from datetime import date

import pytest

from contests.importing import limits
from contests.models import Player, StartingRating
from tests.contests.importing.logs import log


@pytest.mark.parametrize(
    ("header", "row", "expected"),
    [
        ("winner,loser,tie", "Ann,Bob,TRUE", "Ann = Bob"),
        ("winner,loser,is_draw", "Ann,Bob,1", "Ann = Bob"),
        ("winner,loser,is_draw", "Ann,Bob,0", "Ann > Bob"),
        ("player1,player2,winner", "Ann,Bob,Bob (W/O)", "Bob > Ann (forfeit)"),
        ("winner,loser,status", "Ann,Bob,draw", "Ann = Bob"),
        ("Winner/tie,Loser/tie,PtsW,PtsL", "Ann,Bob,40,40", "Ann = Bob"),
        ("Winner/tie,Loser/tie,Pts,Pts", "Ann,Bob,40,40", "Ann = Bob"),
        ("Visitor/Neutral,PTS,Home/Neutral,PTS", "Ann,99,Bob,101", "Bob > Ann"),
        ("red_1,red_2,yellow_1,yellow_2,red_score,yellow_score", "A,B,C,D,7,10", "C+D > A+B"),
        ("winner,loser,winner_score,loser_score,comment", "Ann,Bob,0,1,Retired", "Ann > Bob"),
        ("winner,loser,winner_score,loser_score,status", "Ann,Bob,1,1,Disqualified", "Ann > Bob"),
        ("winner,loser,winner_score,loser_score", "Ann,Bob,21,", "Ann > Bob"),
        ("player1,player2,result", "Ann,Bob,Bob", "Bob > Ann"),
        ("player1,player2,result", "Ann,Bob,Bob wins", "Bob > Ann"),
        ("player1,player2,score1,score2", "Ann,Bob,L,W", "Bob > Ann"),
        ("player1,player2,score1,score2", "Ann,Bob,D,D", "Ann = Bob"),
        ("player1,player2,score1,score2", "Ann,Bob,FF,W", "Bob > Ann (forfeit)"),
        ("player1,player2,score1,score2", "Ann,Bob,-,+", "Bob > Ann (forfeit)"),
        ("player1,player2,score1,score2", "Ann,Bob,1F,0F", "Ann > Bob (forfeit)"),
        ("player1,player2,result,notes", "Ann,Bob,3-0,Won by forfeit", "Ann > Bob (forfeit)"),
        ("player1,player2,result,notes", "Ann,Bob,3-0,played w/o a net", "Ann > Bob"),
        ("winner,loser,Set 1,Set 2", "Ann,Bob,W/O,", "Ann > Bob (forfeit)"),
    ],
)
def test_duels(outcomes, header, row, expected):
    assert outcomes(log(header, row)) == [expected]


def test_a_walkover_counts_in_a_column_that_the_mapping_passes_over(outcomes):
    content = log("p1,p2,outcome,score", "Ann,Bob,W,W/O", "Ann,Bob,L,3-6 3-6")
    assert outcomes(content, map=["result=outcome"]) == ["Ann > Bob (forfeit)", "Bob > Ann"]
    assert outcomes(content, map=["ignore=score"]) == ["Ann > Bob", "Bob > Ann"]


def test_a_tie_column_of_numbers_is_asked_about(outcomes, refusal):
    content = log("winner,loser,tie", "Ann,Bob,1", "Ann,Bob,2")
    assert "--map ignore=tie" in refusal(content)
    assert outcomes(content, map=["ignore=tie"]) == ["Ann > Bob"] * 2


@pytest.mark.parametrize(("meaning", "outcome"), [("win", "Ann > Bob"), ("number", "Bob > Ann")])
def test_one_nil_is_asked_about_where_the_lower_score_wins(outcomes, refusal, meaning, outcome):
    content = log("p1,p2,result", "Ann,Bob,1-0")
    assert f"--means result:1-0={meaning}" in refusal(content, lower_score_wins=True)
    answers = [f"means=result:1-0={meaning}"]
    assert outcomes(content, answers=answers, lower_score_wins=True) == [outcome]


def test_one_entrants_forfeit_spoils_a_duel_but_not_a_race(outcomes):
    header = "match,player,team,place,notes"
    race = log(header, "1,Ann,,1,", "1,Bob,,2,", "1,Cy,,3,forfeit")
    assert outcomes(race) == ["Ann > Bob > Cy"]
    duel = log(header, "1,Ann,x,1,", "1,Bob,y,2,", "1,Cy,y,2,forfeit")
    assert outcomes(duel) == ["Ann > Bob+Cy (forfeit)"]


def test_participants_may_have_a_won_flag(outcomes):
    assert outcomes(log("match,player,won", "1,Ann,0", "1,Bob,1")) == ["Bob > Ann"]


def test_a_winner_column_breaks_ties_and_checks_a_column_per_player(outcomes, refusal):
    scores = ["score=Ann,Bob,Cy"]
    assert outcomes(log("Ann,Bob,Cy,Winner", "7,7,5,Bob"), map=scores) == ["Bob > Ann > Cy"]
    hearts = log("Ann,Bob,Cy,Winner", "20,30,50,Ann")
    assert "--lower-score-wins" in refusal(hearts, map=scores)
    assert outcomes(hearts, map=scores, lower_score_wins=True) == ["Ann > Bob > Cy"]
    assert outcomes(hearts, map=[*scores, "winner="]) == ["Cy > Bob > Ann"]


def test_a_programmers_list_of_names_is_not_one_name(refusal):
    assert "not one whole name" in refusal(log("1st,2nd,3rd", "\"('Ann', 'Bob')\",Cy,Di"))


def test_eighth_finals_come_before_quarter_finals(load):
    content = log("round,winner,loser", "Quarter-Final,Ann,Bob", "Eighth-Final,Ann,Cy")
    assert "unknown" not in load(content)


def test_a_given_date_serves_every_row_that_has_none(read):
    given = "2025-05-05"
    assert read("winner,loser\nA,B\n", date="14/03/2025").records[0].when == date(2025, 3, 14)
    assert read("date,winner,loser\n,A,B\n", date=given).records[0].when == date(2025, 5, 5)
    game = '[Date "{}"]\n[White "A"]\n[Black "B"]\n[Result "1-0"]\n\n1-0\n\n'
    games = read(game.format("2025.01.02") + game.format("2025.??.??"), date=given).records
    assert [each.when for each in games] == [date(2025, 1, 2), date(2025, 5, 5)]


def test_an_hour_needs_no_minutes(read):
    assert read("date,winner,loser\n3/14/2024 7pm,A,B\n").records[0].when.hour == 19


@pytest.mark.parametrize(
    ("name", "encoding"),
    [("Иван", "cp1251"), ("Michał", "cp1250"), ("山田", "cp932"), ("Νίκος", "cp1253")],
)
def test_garbled_names_are_refused_until_the_encoding_is_named(load, refused, name, encoding):
    content = log("winner,loser", f"{name},Bob").encode(encoding)
    assert "--encoding" in refused(content, "--skip-invalid")
    load(content, "--encoding", encoding)
    assert Player.objects.filter(name=name).exists()


def test_western_names_are_not_taken_for_garbled(load):
    names = ["Muñoz", "Guðþór", "Jääskeläinen", "O’Neil", "Žižek", "Conceição", "Åsa “Ace” Öst"]
    load(log("winner,loser", *(f"{name},Bob" for name in names)).encode("cp1252"))
    assert Player.objects.filter(name__in=names).count() == len(names)


def test_the_row_limit_counts_games_and_not_the_lines_of_their_moves(read, refusal, monkeypatch):
    monkeypatch.setattr(limits, "ROWS", 3)
    assert len(read(log("winner,loser", "A,B", "A,B")).records) == 2
    assert "limit of 3 rows" in refusal(log("winner,loser", "A,B", "A,B", "A,B"))
    game = '[Date "2025.01.02"]\n[White "A"]\n[Black "B"]\n[Result "1-0"]\n\n1. e4 1-0\n\n'
    assert len(read(game * 3).records) == 3
    assert "limit of 3 rows" in refusal(game * 4)


@pytest.mark.parametrize("header", ["Elo Rating", "Start Elo", "SRtng"])
def test_a_rosters_ratings_are_found_under_other_headers(load, header):
    load(f"ID Number,Name,Peak rating,{header}\n7,Ann,1900,1700\n", command="import_players")
    start = StartingRating.objects.get()
    assert (start.player.external_id, start.rating) == ("7", 1700)


def test_a_roster_with_two_ratings_asks_which(refused):
    content = "Name,Blitz rating,Rapid rating\nAnn,1900,1700\n"
    assert '--map "rating=Blitz rating"' in refused(content, command="import_players")
