import pytest

from tests.contests.importing.logs import log


@pytest.mark.parametrize(
    ("outcome", "results"),
    [
        ("Ann > Bob", ["1-0", "11-7", "11 – 7", "3:1", "1", "1.0", "W", "won", "W 3-1", "2-1 aet"]),
        ("Ann > Bob", ["6-3 4-6 7-6(5)", '"11-7, 9-11, 11-5"', "2-1 (0-1)", "2½-1½", "Player 1"]),
        ("Bob > Ann", ["0-1", "9-11", "0", "L", "L 3-1", "loss"]),
        ("Ann = Bob", ["1/2-1/2", "½-½", "0.5-0.5", ".5", "0.5", "½", "draw", "D", "1:1 (0:1)"]),
        ("Ann > Bob (forfeit)", ["+/-", "+ -", "1-0 ff", "1-0 (forfeit)", "1F-0F"]),
        ("Ann = Bob (forfeit)", ["W/O", "Forfeit", "walkover", "w.o."]),
    ],
)
def test_result_cells(outcomes, outcome, results):
    for result in results:
        assert outcomes(log("player1,player2,result", f"Ann,Bob,{result}")) == [outcome], result


@pytest.mark.parametrize("result", ["1-1 (4-3 pens)", "6-3 2-0 RET", "2025-01-03", "3-Jan", "7"])
def test_a_result_that_names_no_sure_winner_is_refused(refusal, result):
    message = refusal(log("player1,player2,result", f"Ann,Bob,{result}"))
    assert f'line 2, column "result", value "{result}"' in message


def test_a_number_that_is_not_documented_is_asked_about(outcomes, refusal):
    def coded(*codes):
        return log("player1,player2,result", *(f"Ann,Bob,{code}" for code in codes))

    lost = ["means=result:2=loss"]
    assert outcomes(coded(1, "X", 2), answers=lost) == ["Ann > Bob", "Ann = Bob", "Bob > Ann"]
    assert "--means result:2=win" in refusal(coded(2, 1, 0))
    # Beside a 2 that is a win, 1 is hardly one too.
    assert "--means result:1=draw" in refusal(coded(2, 1, 0), answers=["means=result:2=win"])


@pytest.mark.parametrize(
    ("header", "row", "outcome"),
    [
        ("HomeTeam,AwayTeam,FTHG,FTAG,FTR", "Ann,Bob,0,2,A", "Bob > Ann"),
        ("home,away,result", "Ann,Bob,A", "Bob > Ann"),
        ("Player A,Player B,result", "Ann,Bob,A", "Ann > Bob"),
        ("Visitor,Home,Visitor Score,Home Score", "Ann,Bob,3,1", "Ann > Bob"),
        ("home,away,score1,score2", "Ann,Bob,1,3", "Bob > Ann"),
        ("white,black,winner", "Ann,Bob,black", "Bob > Ann"),
        ("model_a,model_b,winner", "Ann,Bob,model_b", "Bob > Ann"),
        ("model_a,model_b,winner", "Ann,Bob,tie", "Ann = Bob"),
        ("p1,p2,winner", "Ann,Draw,draw", "Draw > Ann"),
        ("p1,p2,winner,loser", "Ann,Bob,BOB,Ann", "Bob > Ann"),
        ("p1,p2,score,winner", "Ann,Bob,11-7,Bob", "Bob > Ann"),
        ("p1,p2,score1,score2,winner", "Ann,Bob,1,1,Bob", "Bob > Ann"),
        ("p1,p2,score1,score2", "Ann,Bob,DNF,0", "Bob > Ann"),
        ("p1,p2,score1,score2,status", "Ann,Bob,3,0,Walkover", "Ann > Bob (forfeit)"),
        ("p1,p2,score1,score2,result", "Ann,Bob,3,0,Forfeit", "Ann > Bob (forfeit)"),
        ("p1,p2,score1,score2,result", "Ann,Bob,3,0,Time forfeit", "Ann > Bob"),
        ("p1,p2,score1,score2,winner", "Ann,Bob,W/O,,Bob", "Bob > Ann (forfeit)"),
        ("p1,p2,score1,score2,status", "Ann,Bob,3,0,unrated", "Ann > Bob (unrated)"),
        ("player1,team1,player2,team2,goals1,goals2", "Ann,PSG,Bob,Ajax,1,0", "Ann > Bob"),
        ("player1,player2,rank1,rank2,score1,score2", "Ann,Bob,9,2,11,3", "Ann > Bob"),
        ("Team 1,FT,Team 2", "Ann,0-3,Bob", "Bob > Ann"),
        ("Player 1,Score,Player 2,Score", "Ann,3,Bob,11", "Bob > Ann"),
        ("Away,Pts,Pts,Home", "Ann,3,11,Bob", "Bob > Ann"),
        ("white_id,black_id,winner", "ann,bob,black", "bob > ann"),
        ("winner,loser,score", "Ann,Bob,6-4 4-6 (10-8)", "Ann > Bob"),
        ("Winner,Loser", "Ann,Bob", "Ann > Bob"),
        ("Loser,Winner,result", "Ann,Bob,draw", "Bob = Ann"),
        ("winner,loser,method", "Ann,Bob,Draw", "Ann = Bob"),
        ("winner,loser,draw", "Ann,Bob,1", "Ann = Bob"),
        ("winner_name,loser_name,score", "Ann,Bob,6-3 2-0 RET", "Ann > Bob"),
        ("winner_name,loser_name,score", "Ann,Bob,W/O", "Ann > Bob (forfeit)"),
        ("Winner,Loser,Comment", "Ann,Bob,Walkover", "Ann > Bob (forfeit)"),
        ("Winner,Loser,Comment", "Ann,Bob,nearly a walkover", "Ann > Bob"),
        ("player,opponent,result", "Ann,Bob,L", "Bob > Ann"),
        ("player1,player2,result", '"Ann & Bob","Ng, Cy",1-0', "Ann & Bob > Ng, Cy"),
        ("red_1,red_2,blue_1,blue_2,red_score,blue_score", "A,B,C,,5,10", "C > A+B"),
        (
            "team1_player1,team1_player2,team2_player1,team2_player2,winner",
            "A,B,C,D,Team 2",
            "C+D > A+B",
        ),
        ("winner1,winner2,loser1,loser2", "A,B,C,D", "A+B > C+D"),
        ("winner,winner 2,loser,loser 2", "A,B,C,D", "A+B > C+D"),
        ("player1,partner1,player2,partner2,result", "A,B,C,D,1-0", "A+B > C+D"),
    ],
)
def test_usual_headers(outcomes, header, row, outcome):
    assert outcomes(log(header, row)) == [outcome]


@pytest.mark.parametrize(
    ("header", "row", "cause"),
    [
        ("player1,player2,player3,player4,score1,score2", "A,B,C,D,1,0", "player3"),
        ("player1,player2,opponent1,opponent2,result", "A,B,C,D,W", "opponent1"),
        ("home,away,player1,player2,result", "A,B,C,D,1-0", "side1=home"),
        ("p1,p2,points1,points2,sets1,sets2", "A,B,20,25,2,1", "score1=sets1"),
        ("p1,p2,score1,score2,winner", "A,B,3,1,B", "disagrees"),
        ("p1,p2,score1,score2,result", "A,B,3,1,L", "disagrees"),
        ("white,black,result,winner", "A,B,1-0,B", "disagrees"),
        ("p1,p2,score1,score2", "A,B,3,", "One score is missing"),
        ("p1,p2,score1,score2", "A,B,inf,1", "not a number"),
        ("p1,p2,score1,score2", "A,B,#N/A,#N/A", "not a number"),
        ("p1,p2,score1,score2", "A,B,1.200,950", "--decimal"),
        ("p1,p2,winner", "A,B,C", "neither side"),
        ("p1,p2,winner", "A,B,1", "--means result:1=loss"),
        ("p1,p2,score1,score2,result", "A,B,3,1,0", "disagrees"),
        ("p1,p2,result", "A,N/A,1-0", "not a name"),
        ("p1,p2,result", "A,,1-0", "missing"),
        ("p1,p2,result", f"A,{'B' * 999},1-0", "Shorten"),
        ("p1,p2,result,status", "A,B,1-0,disputed", "not a status"),
        ("winner,loser,winner score,loser score", "A,B,2,2", "level"),
        ("winner,loser", "Draw,Ann/Bob", "Name both"),
        ("winner,loser", "Ng, Cy,Bob", "more cells"),
        ("p1,p2,score,score", "A,B,1,3", "Which columns"),
    ],
)
def test_two_readings_are_never_guessed(refusal, header, row, cause):
    assert cause in refusal(log(header, row))


@pytest.mark.parametrize(
    ("header", "choices", "first"),
    [
        ("home,away,result", [], 0),
        ("black,white,result", [], 0),
        ("away,home,result", ["side1=away", "side2=home"], 1),
        ("player1,player2,result", [], None),
        ("winner,loser,result", [], None),
    ],
)
def test_only_home_and_white_are_the_first_side(read, header, choices, first):
    assert read(log(header, "Ann,Bob,1-0"), map=choices).records[0].first_side == first


def test_scores_follow_sides_mapped_the_other_way_round(outcomes):
    content = log("home,away,home_score,away_score", "Ann,Bob,3,0")
    assert outcomes(content, map=["side1=away", "side2=home"]) == ["Ann > Bob"]


def test_one_result_is_read_in_the_order_of_the_columns(outcomes):
    assert outcomes(log("away,home,result", "Ann,Bob,H", "Ann,Bob,draw")) == [
        "Bob > Ann",
        "Bob = Ann",
    ]


def test_a_result_beside_sides_in_reverse_order_is_refused(refusal):
    assert "--map side1" in refusal(log("away,home,score", "Ann,Bob,3-1"))


def test_teams_by_mapping_and_by_splitting(outcomes):
    content = log("a,b,c,d,result", "A,B,C,D,0-1")
    assert outcomes(content, map=["side1=a,b", "side2=c,d"]) == ["C+D > A+B"]
    assert outcomes(log("p1,p2,winner", "A & B,C & D,C & D"), split="&") == ["C+D > A+B"]


def test_lower_scores_can_win(outcomes):
    content = log("p1,p2,score1,score2", "Ann,Bob,72,68", "Ann,Bob,1:02.5,1:10")
    assert outcomes(content, lower_score_wins=True) == ["Bob > Ann", "Ann > Bob"]


def test_a_columns_other_numbers_settle_its_decimal_mark(outcomes):
    content = log("p1,p2,score1,score2", 'Ann,Bob,"1,200",950.5')
    assert outcomes(content) == ["Ann > Bob"]


def test_fixtures_and_byes_are_counted_and_left_out(read):
    content = log(
        "p1,p2,score1,score2,status", "A,B,1,0,", "A,B,NA,NA,", "A,BYE,1,0,", "A,B,0,0,Postponed"
    )
    reading = read(content + "2999-01-01,A,B,,,\nTotal,,,2,0,\n")
    assert (len(reading.records), reading.not_played, reading.totals) == (1, [3, 4, 5, 6], [7])


def test_matches_listed_from_both_sides_are_asked_about(outcomes, refusal):
    content = log("team,opponent,result", "Ann,Bob,W", "Bob,Ann,L")
    assert "--listed-twice" in refusal(content)
    assert outcomes(content, listed_twice=True) == ["Ann > Bob"]
    assert "--listed-twice" in refusal(content, map=["side1=team", "side2=opponent"])
    assert outcomes(content.replace("team,opponent", "side1,side2")) == ["Ann > Bob"] * 2


def test_doubles_under_unusual_headers_are_not_read_as_singles(refusal):
    assert "mate" in refusal(log("p1,mate,p2,other,result", "A,B,C,D,1-0", "B,A,D,C,1-0"))


def test_wins_in_one_players_diary_are_asked_about(outcomes, refusal):
    content = log("white,black,result", "Me,Ann,Win", "Bob,Me,Win", "Me,Cy,Loss")
    assert "Me is in every match" in refusal(content)
    assert outcomes(content, map=["result=result"]) == ["Me > Ann", "Bob > Me", "Cy > Me"]


def test_every_bad_row_is_reported_at_once(refusal):
    message = refusal(log("p1,p2,score1,score2", "A,B,x,1", "A,B,1,0", "A,a,1,0"))
    assert [line[:6] for line in message.splitlines() if line[0] != " "] == ["line 2", "line 4"]
