import csv
import json
from datetime import UTC, date, datetime

import pytest
from django.core.management import CommandError

from contests.importing.undoing import hide
from contests.models import Category, Contest, Import, Match, Participant, Player, Submission
from tests.contests.importing.logs import INPUTS
from tests.contests.running.hall import column, exported, pairs
from tests.league import assert_exact, command, ratings

pytestmark = pytest.mark.django_db

SUBMISSIONS = """player,problem,minute,verdict
Ann,A,10,AC
Ann,A,20,WA
Ann,A,30,AC
Bob,A,10,WA
Bob,A,20,TLE
Bob,A,25,CE
Bob,A,30,AC
Cy,B,5,WA
Di,,,
"""


@pytest.fixture
def load(tmp_path):
    def run(content, *options, slug="open", dated=True):
        path = tmp_path / "contest"
        path.write_text(content if isinstance(content, str) else json.dumps(content))
        when = ["--date", "2025-03-01"] if dated else []
        command("import_contest", path, "--category", "club", "--slug", slug, *when, *options)
        return Contest.objects.get(slug=slug)

    return run


def lines():
    return [tuple(row.values()) for row in exported()]


def pgn(*games):
    tags = "Round", "White", "Black", "Result"
    return "".join(
        '[Event "Open"]\n[Date "2025.03.01"]\n'
        + "".join(f'[{tag} "{value}"]\n' for tag, value in zip(tags, game.split(), strict=True))
        + "\n*\n\n"
        for game in games
    )


@pytest.mark.parametrize(
    ("file", "options"),
    [("world-rapid-2024.pgn", []), ("tiebreak-exercise.csv", ["--date", "2024-01-01"])],
)
def test_real_events_give_their_expected_standings(shared_data, file, options):
    path = shared_data / file
    command("import_contest", path, "--category", "chess", "--slug", "open", *options)
    with (shared_data / "expected" / f"{path.stem}.csv").open(encoding="utf-8") as expected:
        rows = list(csv.DictReader(expected))
    for name in rows[0].keys() - {"player"}:
        assert column(name) == {row["player"]: float(row[name]) for row in rows}
    assert_exact()


def test_submissions_make_a_rated_icpc_contest_in_a_new_category(load):
    contest = load(SUBMISSIONS)
    assert lines() == [("1", "Ann", "1", "10"), ("2", "Bob", "1", "70"), ("3", "Cy", "0", "0")]
    rules = contest.category.rules
    assert (rules.system, rules.provisional_matches) == ("expected-rank", 5)
    assert set(ratings(contest.category)) == {"Ann", "Bob", "Cy"}
    assert Player.objects.count() == 3
    assert Match.objects.get().played == date(2025, 3, 1)


def test_a_judges_own_words_and_clock_times(load):
    load(
        "Team;Task;Contest time;Result\n"
        "Ann;a;0:10:59;Wrong answer on test 3\nann ;A;1:00:30.5;correct\n"
        "Bob;A;0:03:00;compiler-error\nBob;A;0:04:00;\n",
        "--penalty=5",
    )
    assert lines() == [("1", "Ann", "1", "65"), ("2", "Bob", "0", "0")]


def test_scores_mean_points_scoring_and_teams_are_sides(load):
    contest = load("team,player,problem,score\nX,A,1,30\nX,B,1,70\nX,B,2,5\nY,C,1,75\nZ,D,2,0\n")
    assert lines() == [("1", "X", "75.0"), ("1", "Y", "75.0"), ("3", "Z", "0.0")]
    assert ratings(contest.category)["A"] == ratings(contest.category)["B"]


def test_importing_again_adds_nothing_and_a_rejudge_needs_replace(load):
    load(SUBMISSIONS)
    contest = load(SUBMISSIONS)
    contest.entrants.filter(members__player__name="Cy").update(disqualified=True)
    rejudged = SUBMISSIONS.replace("Bob,A,10,WA", "Bob,A,9,AC")
    with pytest.raises(CommandError, match="--replace"):
        load(rejudged)
    assert load(rejudged, "--replace").match_id == contest.match_id == Match.objects.get().pk
    assert column("rank") == {"Bob": 1, "Ann": 2}
    with pytest.raises(CommandError, match="would count twice"):
        load(rejudged, slug="again")
    assert_exact()


def test_undoing_the_import_removes_the_contest_its_match_and_its_players(load):
    load(SUBMISSIONS)
    hide(Import.objects.get())
    assert not any(model.objects.exists() for model in (Contest, Match, Player))


@pytest.mark.parametrize(
    ("table", "ranks"),
    [
        ("Rank,Name\n1st,A\n=2,B\n=2,C\nDNF,D\nDNS,E", {"A": 1, "B": 2, "C": 2, "D": 4}),
        ("player,solved,penalty\nA,2,90\nB,3,400\nC,2,80", {"B": 1, "C": 2, "A": 3}),
        ("player;score\nA;9,5\nB;10\nC;9,5", {"B": 1, "A": 2, "C": 2}),
        ("player,eliminated\nA,1\nB,\nC,2\nD,2", {"B": 1, "C": 2, "D": 2, "A": 4}),
        ("place,player,team\n1,A,X\n1,B,X\n2,C,Y\n2,D,Y", {"X": 1, "Y": 2}),
        ("player,1,2,total\nA,10,0,10\nB,5,7,12", {"B": 1, "A": 2}),
    ],
)
def test_standings_tables(load, table, ranks):
    load(table)
    assert column("rank") == ranks


def test_exported_standings_import_again_with_awkward_names(load):
    load('place,player\n1,=1+1\n2,"O\'Neil ""Jr"""\n3,李雷\n')
    first = command("export_standings", "open")
    assert "'=1+1" in first
    load(first, slug="copy")
    assert (command("export_standings", "copy"), Player.objects.count()) == (first, 3)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (SUBMISSIONS + "Ed,A,5,XX\nEd,A,1:30,AC", r'(?s)line 11.*"XX".*line 12.*"1:30"'),
        ("place,player\n1,A\n2,a", "line 3.*entered twice"),
        ("place,player\n1,A\n,B", 'line 3, column "place"'),
        ("player,points\nA,1\nB,2\nTotal,3", "line 4.*summary row"),
        ("Datum,Rot\n1,2", "The columns are Datum, Rot"),
        ("place,player\n1,A", "at least two"),
        ("#,1,2\n1,+W2,--\n2,+B1,--", "line 2.*does not fit"),
        ('{"rows": [', "cut short"),
        ('{"rows": [{"team_id": "a", "problems": 3}]}', '"problems" cannot be 3'),
        ('{"status": "FAILED", "comment": "not found"}', "not found"),
        (pgn("1 A B 1-0", "1 A C 1-0"), "already has a game in round 1"),
        (pgn("? A B 1-0"), "no round number"),
        ("round,p1,p2,result\n1,A,B,1-0\n1,A,C,1-0", "already has a game in round 1"),
        ("round,p1,p2,result\n1,A,B,1-0\n2,A,C,", "line 3.*no result"),
    ],
)
def test_bad_files_are_explained_and_store_nothing(load, content, message):
    with pytest.raises(CommandError, match=message):
        load(content)
    assert not any(model.objects.exists() for model in (Category, Player, Contest, Import))


def test_a_file_without_a_date_asks_for_one(load):
    with pytest.raises(CommandError, match="--date"):
        load(SUBMISSIONS, dated=False)


def codeforces(kind, *rows, phase="FINISHED"):
    contest = {"name": "Round 1", "type": kind, "phase": phase, "startTimeSeconds": 1517236500}
    problems = [{"index": "A"}, {"index": "B"}]
    return {"status": "OK", "result": {"contest": contest, "problems": problems, "rows": rows}}


def row(handles, rank, points, rejected=0, kind="CONTESTANT", penalty=0):
    first = {"points": points, "rejectedAttemptCount": rejected, "type": "FINAL"}
    first |= {"bestSubmissionTimeSeconds": 659} if points else {}
    return {
        "party": {"members": [{"handle": each} for each in handles], "participantType": kind},
        "rank": rank,
        "points": points,
        "penalty": penalty,
        "problemResults": [first, {"points": 0.0, "rejectedAttemptCount": 0}],
    }


def test_codeforces_keeps_official_contestants_in_their_own_order(load):
    rows = [row("V", 1, 499.0, kind="VIRTUAL"), row("A", 2, 480.0), row("B", 3, 0.0, rejected=2)]
    contest = load(
        codeforces("CF", *rows, row("C", 3, 0.0), row("A", 0, 500.0, kind="PRACTICE")), dated=False
    )
    assert lines() == [("1", "A", "480.0"), ("2", "B", "0.0")]
    assert contest.match.played_at == datetime(2018, 1, 29, 14, 35, tzinfo=UTC)
    assert not Player.objects.filter(name="V").exists()


def test_a_codeforces_round_is_not_rated_until_a_file_says_it_is_finished(load):
    rows = row("AB", 1, 1.0, penalty=10), row("C", 2, 1.0, rejected=1, penalty=20)
    assert load(codeforces("ICPC", *rows, phase="SYSTEM_TEST")).match is None
    assert load(codeforces("ICPC", *rows)).match.participants.count() == 3
    assert lines() == [("1", "A & B", "1", "10"), ("2", "C", "1", "20")]


def clics(total, time, pending=0, **state):
    solved = {"problem_id": "p", "num_judged": 2, "num_pending": 0, "solved": True, "time": time}
    failed = {"problem_id": "p", "num_judged": 1, "num_pending": pending, "solved": False}
    nothing = {"num_solved": 0, "total_time": 0}
    rows = [
        {"rank": 1, "score": {"num_solved": 1, "total_time": total}, "problems": [solved]},
        {"rank": 2, "score": nothing, "problems": [failed]},
        {"rank": 2, "score": nothing, "problems": [failed | {"num_judged": 0, "num_pending": 0}]},
    ]
    times = {"started": "2024-06-25T10:00:00+01", "ended": "2024-06-25T15:00:00.000+01:00"}
    return {"state": times | state, "rows": [r | {"team_id": f"t{n}"} for n, r in enumerate(rows)]}


@pytest.mark.parametrize("times", [(85, 65), ("1:25:00.000", "1:05:00")])
def test_clics_times_in_minutes_or_as_a_clock(load, tmp_path, times):
    teams = [{"id": f"t{n}", "name": name, "display_name": "Uni"} for n, name in enumerate("XYZ")]
    (tmp_path / "teams.json").write_text(json.dumps(teams))
    contest = load(clics(*times), "--teams", tmp_path / "teams.json", dated=False)
    assert lines() == [("1", "X", "1", "85"), ("2", "Y", "0", "0")]
    assert contest.entrants.get(rank=1).cells == {"p": [True, 1, 0, 65, None]}
    assert contest.started_at == datetime(2024, 6, 25, 9, tzinfo=UTC)


def test_a_frozen_clics_scoreboard_is_not_rated(load):
    board = clics(85, 65, pending=1, frozen="2024-06-25T14:00:00+01", thawed=None)
    contest = load(board, "--ids-are-names")
    assert (contest.state, contest.match) == ("running", None)


def test_a_pgn_with_byes_and_forfeits(load):
    contest = load(pgn("1.1 A B 1-0", "1.2 C BYE 1-0", "2 C A +/-", "2 BYE B 1/2-1/2"))
    assert (contest.format, contest.category.rules.system) == ("swiss", "adaptive")
    assert column("points") == {"C": 2, "A": 1, "B": 0.5}
    assert set(ratings(contest.category)) == {"A", "B"}


def test_a_pgn_where_all_meet_is_a_round_robin_and_a_later_file_updates_it(load):
    games = ["1 A B 1-0", "2 B C 1-0"]
    assert load(pgn(*games, "3 C A *")).state == "running"
    kept = list(Match.objects.order_by("pk").values_list("pk", flat=True))
    contest = load(pgn("1 A B 0-1", games[1], "3 C A 0-1"))
    assert (contest.format, contest.state) == ("round-robin", "finished")
    assert column("points") == {"B": 2, "A": 1, "C": 0}
    assert list(Match.objects.order_by("pk").values_list("pk", flat=True))[:-1] == kept
    assert_exact()


def test_games_already_imported_as_results_are_not_counted_twice(load, tmp_path):
    games = pgn("1 A B 1-0", "1 C D 1/2-1/2")
    (tmp_path / "games.pgn").write_text(games)
    command("import_results", tmp_path / "games.pgn", "--category", "club")
    load(games)
    assert Match.objects.count() == 2
    assert column("points") == {"A": 1, "C": 0.5, "D": 0.5, "B": 0}


@pytest.mark.parametrize(
    "table",
    [
        "Rk.,Name,1.Rd,2.Rd,Pts.\n1,A,2w1,3b½,1.5\n2,B,1b0,-1,1\n3,C,-1,1w½,1.5",
        "#,Player,R1,R2\n1,A,W2,D3\n2,B,L1,B\n3,C,B,D1",
    ],
)
def test_crosstables_in_other_notations(load, table):
    load(table)
    assert column("points") == {"A": 1.5, "B": 1, "C": 1.5}


def test_games_of_a_contest_are_not_imported_again_as_results(load, tmp_path):
    load(pgn("1 A B 1-0", "1 C D 1/2-1/2"))
    command("import_results", tmp_path / "contest", "--category", "club")
    assert Match.objects.count() == 2


@pytest.mark.parametrize("team", ["team", "team_id"])
def test_clics_problems_may_have_only_labels(load, team):
    problems = [{"label": label, "num_judged": 1, "solved": True, "time": 9} for label in "AB"]
    rows = [
        {"rank": 3 - n, team: n, "score": {"num_solved": n}, "problems": problems[:n]}
        for n in (1, 2)
    ]
    contest = load(rows, "--ids-are-names")
    assert contest.problems == list(contest.entrants.get(rank=1).cells) == ["A", "B"]


def timed_pgn(*games):
    return "".join(
        f'[Event "Open"]\n[Date "2025.03.01"]\n[Round "-"]\n[White "{white}"]\n[Black "{black}"]\n'
        f'[Result "1-0"]\n[UTCDate "2025.03.01"]\n[UTCTime "18:{start}"]\n\n1-0\n\n'
        for start, white, black in map(str.split, games)
    )


def test_an_online_swiss_without_round_numbers_takes_them_from_start_times(load):
    contest = load(timed_pgn("08:01 B D", "08:00 A C", "00:00 C D", "00:00 A B"))
    assert (contest.format, pairs(contest, 1)) == ("swiss", [("C", "D"), ("A", "B")])
    assert column("points") == {"A": 2, "B": 1, "C": 1, "D": 0}


def test_an_arena_has_no_rounds(load):
    with pytest.raises(CommandError, match="no round number"):
        load(timed_pgn("00:00 A B", "00:00 C D", "00:00 E F", "03:00 A C", "04:10 B E"))


def test_an_imported_contest_is_scored_again_for_a_rejudge_and_a_new_penalty(load):
    contest = load(SUBMISSIONS)
    Submission.objects.filter(verdict="TLE").update(verdict="CE")
    assert column("penalty") == {"Ann": 10, "Bob": 50, "Cy": 0}
    Contest.objects.filter(pk=contest.pk).update(settings={"penalty_minutes": 5})
    assert column("penalty") == {"Ann": 10, "Bob": 35, "Cy": 0}
    Submission.objects.filter(problem="B").delete()
    assert (column("rank"), Contest.objects.get().problems) == ({"Ann": 1, "Bob": 2}, ["A"])
    assert_exact()


def test_time_beside_solved_is_the_penalty(load):
    load("Team,Solved,Time\nX,3,300\nY,3,100\n")
    assert lines() == [("1", "Y", "3", "100"), ("2", "X", "3", "300")]


def test_a_blank_place_is_shared_only_with_an_equal_total_above(load):
    table = "Rk.;SNo;Name;Pts.\n1;3;Ann;7,5\n2;1;Bob;7\n;2;Cy;7\n"
    with pytest.raises(CommandError, match=r"line 5.*blank"):
        load(table + ";4;Di;6\n")
    load(table)
    assert column("rank") == {"Ann": 1, "Bob": 2, "Cy": 2}


def test_teammates_with_different_places_are_asked_about(load):
    table = "place,player,team\n1,A,X\n1,B,X\n2,C,Y\n3,D,Y"
    with pytest.raises(CommandError, match=r"(?s)line 5.*--map team="):
        load(table)
    load(table, "--map", "team=")
    assert column("rank") == {"A": 1, "B": 1, "C": 3, "D": 4}


def test_a_table_of_games_is_a_round_robin_whose_scores_break_a_three_way_tie(load):
    path = INPUTS / "pitfalls" / "three-way-tie.csv"
    assert load(path.read_text()).format == "round-robin"
    assert column("rank") == {"Ila": 1, "Kes": 2, "Jor": 3, "Lum": 4}
    own = Participant.objects.filter(match__participants__player__name="Ila")
    assert sum(each.score * (1 if each.player.name == "Ila" else -1) for each in own) == 19
    command("import_results", path, "--category", "club", "--date", "2025-03-01")
    assert Match.objects.count() == 6
    assert_exact()


def test_a_table_of_games_keeps_sets_and_the_home_side(load):
    load("round,away,home,winner,sets\nR1,A,B,A,6-3 6-4\n", "--map", "result=sets")
    match = Match.objects.get()
    home = match.participants.get(side=match.first_side)
    assert (home.player.name, home.place, match.sets) == ("B", 2, "3-6 4-6")


@pytest.mark.parametrize(
    ("table", "advice"),
    [
        ("date,place,player\n1 March,1,A\n1 March,2,B", "--year 2025"),
        ("date,place,player\n2025-03-01 9:00 EST,1,A\n,2,B", "--zone America/New_York"),
        ("player,score\nA,1.200\nB,950", "--decimal comma"),
        ("player,place,place\nA,1,2\nB,2,1", "--map place=2"),
        ("round,p1,p2,score1,score2\n1,A,B,3,-1", "--means score:-1=forfeit"),
        ("round,p1,p2,score1,score2,winner\n1,A,B,3,5,A", "--lower-score-wins"),
    ],
)
def test_the_advice_about_a_table_works(load, table, advice):
    with pytest.raises(CommandError, match=advice):
        load(table)
    load(table, *advice.split())
    assert column("rank") == {"A": 1, "B": 2}
