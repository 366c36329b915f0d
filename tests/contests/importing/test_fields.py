from tests.contests.importing.logs import log


def test_a_row_per_participant_with_dnf_dsq_and_dns(outcomes):
    rows = ["1,A,2nd", "1,B,DNF", "2,A,1", "1,C,1.", "1,D,DSQ", "1,E,DNS", "2,B,=1"]
    assert outcomes(log("race,driver,position", *rows)) == ["C > A > B = D", "A = B"]


def test_a_status_column_can_say_who_did_not_finish(outcomes):
    rows = ["1,A,1,Finished", "1,B,2,+1 Lap", "1,C,3,DNF", "1,D,,DSQ", "1,E,,DNS"]
    assert outcomes(log("race,driver,place,status", *rows)) == ["A > B > C = D"]


def test_match_numbers_may_start_again_each_day(outcomes):
    content = log("game,name,score", "1,A,3", "1,B,5") + "2025-03-02,1,A,9\n2025-03-02,1,B,2\n"
    assert outcomes(content) == ["B > A", "A > B"]


def test_a_match_whose_rows_have_two_dates_is_refused(refusal):
    content = log("match,name,place", "1,A,1", "1,B,2") + "2025-03-02,1,C,3\n2025-03-02,1,D,4\n"
    assert "line 4" in refusal(content)


def test_a_place_of_zero_is_asked_about(outcomes, refusal):
    content = log("match,player,place", "1,A,1", "1,B,0")
    assert "--means place:0=dnf" in refusal(content)
    assert outcomes(content, answers=["means=place:0=number"]) == ["B > A"]
    assert outcomes(content, answers=["means=place:0=dnf"]) == ["A > B"]


def test_teams(outcomes):
    rows = ["1,A,red,W", "1,C,blue,L", "1,B,Red,W", "1,D,blue,L"]
    assert outcomes(log("match,player,team,result", *rows)) == ["A+B > C+D"]


def test_teammates_who_finish_apart_are_asked_about(outcomes, refusal):
    race = log("race,driver,team,place", "1,A,red,1", "1,B,blue,2", "1,C,red,3")
    assert "--map team=" in refusal(race, skip_invalid=True)
    assert outcomes(race, map=["team="]) == ["A > B > C"]
    game = log("game,player,team,score", "1,A,red,4", "1,B,blue,6", "1,C,red,3")
    assert "--sum-team-scores" in refusal(game)
    assert outcomes(game, sum_team_scores=True) == ["A+C > B"]


def test_a_position_that_is_only_a_seat_is_asked_about(outcomes, refusal):
    content = log("game,player,position,score", "1,A,1,5", "1,B,2,9", "1,C,3,7")
    assert "--map place=" in refusal(content)
    assert outcomes(content, map=["place="]) == ["B > C > A"]


def test_rows_need_a_match_column_where_a_date_could_hold_several(outcomes, refusal):
    assert outcomes(log("player,place", "A,1", "B,2", "C,3")) == ["A > B > C"]
    assert "--map match=" in refusal(log("player,place", "A,1", "B,2", "C,1", "D,2"))
    scores = log("player,score", "A,11", "B,2", "C,11", "D,7")
    assert "--map match=" in refusal(scores)
    assert outcomes(scores, map=["match=date"]) == ["A = C > D > B"]


def test_a_blank_place_is_an_error_unless_the_whole_match_is_blank(read, refusal):
    assert 'line 4, column "place"' in refusal(log("match,player,place", "1,A,1", "1,B,2", "1,C,"))
    assert read(log("match,player,place", "1,A,1", "1,B,2", "2,A,", "2,B,")).not_played == [4]


def test_skipping_a_bad_row_skips_its_whole_match_and_lists_every_line(read):
    content = log("match,player,place", "1,A,1", "1,B,x", "1,C,3", "2,A,1", "2,B,2")
    reading = read(content, skip_invalid=True)
    assert [record.title for record in reading.records] == ["2"]
    assert sorted(problem.line for problem in reading.problems) == [2, 3, 4]


def test_a_row_that_fits_no_match_cannot_be_skipped(refusal):
    content = log("match,player,place", "1,A,1", "1,B,2", ",C,3")
    assert "--fill-down" in refusal(content, skip_invalid=True)


def test_a_column_per_player_is_read_once_its_cells_are_explained(outcomes, refusal):
    content = log("game,Ann,Bob,Cy", "Catan,1,2,3", "Azul,,2,1", "Go,DNF,-,5")
    assert "--map score=Ann,Bob,Cy" in refusal(content)
    assert outcomes(content, map=["score=Ann..Cy"]) == ["Cy > Bob > Ann", "Bob > Cy", "Cy > Ann"]
    assert outcomes(content, map=["place=Ann,Bob,Cy"]) == ["Ann > Bob > Cy", "Cy > Bob", "Cy > Ann"]


def test_numbered_players_with_their_scores(outcomes):
    content = log("player1,score1,player2,score2,player3,score3", "A,1,B,3,C,2", "A,5,B,3,,")
    assert outcomes(content) == ["B > C > A", "A > B"]


def test_names_in_finishing_order(outcomes):
    assert outcomes(log("1st,2nd,3rd", "B,A,C", "A,B,")) == ["B > A > C", "A > B"]


def test_packed_sides_are_read_on_request(outcomes, refusal):
    content = log("teams,places", '"A,B;C,D",2;1', "A;B;C,1;1;3")
    assert "--map" in refusal(content)
    assert outcomes(content, map=["sides=teams"]) == ["C+D > A+B", "A = B > C"]
    assert "3 sides" in refusal(log("teams,places", "A;B;C,1;2"), map=["sides=teams"])


def test_a_first_name_and_a_surname_make_one_name(outcomes):
    content = log("race,given,family,place", "1,Ann,Lee,2", "1,Ann,Ng,1")
    assert outcomes(content, map=["player=given,family"]) == ["Ann Ng > Ann Lee"]
