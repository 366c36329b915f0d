"""Files that release 0.1.0 misread or could not read, and the advice that they now get."""

import re
import shlex
from datetime import UTC, datetime

import pytest
from django.core.management import CommandError

from arena_site.imports.results import undo_import
from contests.core.progress import no_progress
from contests.models import Import, Match, Player, Site, StartingRating
from contests.players.anonymising import anonymise
from tests.contests.importing.logs import CLEAN, INPUTS, log

PITFALLS = INPUTS / "pitfalls"


def pitfall(name):
    return PITFALLS / f"{name}.csv"


def offered(message):
    """The answers to a message's first question, as a shell would split them."""
    first = re.split(r"\n(?! )", message.removeprefix("Nothing was imported.\n"))[0]
    found = re.findall(r"^  .*?: (--.*)$", first, re.MULTILINE)
    return [shlex.split(answer) for answer in found if "COLUMN" not in answer]


@pytest.mark.parametrize(
    ("name", "named", "answers", "matches", "played", "players"),
    [
        ("place-against-result", "line 2: .* line 3", "--map place=", 2, 2, 3),
        ("one-game-from-both-sides", "line 3: .* line 2", "--listed-twice", 6, 6, 4),
        ("one-game-from-both-sides", "one match or two", "--rematches", 7, 7, 4),
        ("same-id-twice", "line 3: .* line 2", "--listed-twice", 4, 4, 4),
        ("void-partner", "line 3.*VOID", "--means name:VOID=nobody", 5, 5, 4),
        ("void-partner", "line 3.*VOID", "--means name:VOID=name", 5, 5, 5),
        ("dq-minus-one", "line 4", "--means score:-1=forfeit", 5, 3, 4),
        ("dq-minus-one", "line 4", "--means score:-1=number", 5, 5, 4),
        ("blank-partner", "line 3.*no name", "--means name:9=name", 5, 5, 6),
        ("form-with-zone", "line 2.*EST", "--zone America/New_York", 2, 2, 4),
        ("underscore-time", "line 2", "--date-format YYYY-MM-DD_hh-mm-ss", 5, 5, 4),
        ("some-dates-blank", "line 3", "--date 2025-03-14", 4, 4, 2),
        ("own-log", "whose games", "--player NAME", 5, 5, 4),
    ],
)
def test_it_asks_and_the_answer_works(
    load, refused, name, named, answers, matches, played, players
):
    message = refused(pitfall(name))
    assert re.search(named, message)
    assert answers in message
    load(pitfall(name), *answers.split())
    found = Match.objects.count(), Match.objects.filter(status="played").count()
    assert (*found, Player.objects.count()) == (matches, played, players)


def test_files_that_need_no_answer(load):
    assert "Orla beat Benno 6–2, 1 March 2025" in load(pitfall("second-score-dropped"))
    assert "Orla beat Tavi, 1 March" in load(pitfall("singles-in-doubles"), category="doubles")
    assert "Orla beat Benno 2–1" in load(pitfall("set-scores"), category="sets")
    numbers = [f"--map={each}" for each in ("side1=3", "side2=4", "score1=5", "score2=6")]
    said = load(pitfall("headerless-rematches"), *numbers, "--date=2025-03-01", category="bare")
    assert "Matches added: 6" in said


def test_files_that_must_be_mended(refused):
    assert 'line 4, column "player1", value "Orla &"' in refused(pitfall("continuation-row"))
    assert "JSON" in refused(PITFALLS / "results.json")
    both_won = log("player,opponent,result", "Ann,Bob,W", "Bob,Ann,W")
    assert "another result" in refused(both_won, "--listed-twice")


@pytest.mark.parametrize(
    "content",
    [
        *(log("match,player,result", f"1,A,{a}", f"1,B,{b}") for a, b in ("WW", "WD", "DL")),
        log("match,player,place,result", "1,A,1,D", "1,B,2,D"),
        log("match,player,winner", "1,A,A", "1,B,B"),
    ],
)
def test_a_matchs_rows_must_agree_on_who_won_or_drew(refused, content):
    assert "disagree" in refused(content)


def test_a_participants_unknown_result_is_asked_about(load, refused):
    content = log("match,player,result", "1,A,W", "1,B,verloren")
    assert ["--means", "result:verloren=loss"] in offered(refused(content))
    assert "A beat B" in load(content, "--means", "result:verloren=loss")


def test_a_race_with_most_entrants_corrected_is_asked_about(load, refused):
    load(log("match,player,place", "1,A,1", "1,B,2", "1,C,3"))
    assert "disagrees" in refused(log("match,player,place", "1,A,1", "1,X,2", "1,Y,3"))


def test_results_ask_before_going_to_another_player_with_that_id(load, refused):
    header = "p1,p1 id,p2,p2 id,result"
    load(log(header, "Ann,1,Bob,2,1-0"))
    later = log(header, "Cy,1,Di,2,1-0").replace("03-01", "04-01")
    assert "id 1 has another name" in refused(later)
    assert "Players created: 2" in load(later, *offered(refused(later))[1], "--dry-run")
    assert "Players created: 0" in load(later, "--trust-ids")
    assert "Matches added: 1" in load(later.replace("04-01", "05-01").replace("1-0", "0-1"))


def test_a_rosters_total_and_fence_are_not_players(load, refused):
    roster = "```\nName,Rating\nAnn,1900\nBob,1500\nTotal,3400\n```\n"
    load(roster, *offered(refused(roster, command="import_players"))[0], command="import_players")
    assert (starts(), Player.objects.count()) == ({"Ann": 1900, "Bob": 1500}, 2)


def test_ratings_far_down_a_roster_are_asked_about(refused):
    roster = "Name,Grade\n" + "".join(f"P{n},\n" for n in range(300)) + "Ann,1900\n"
    assert "--map rating=Grade" in refused(roster, command="import_players")


def test_anonymising_clears_a_name_among_the_remembered_answers(load):
    content = log("p1,p2,result", "Orla Finch,Bob,Orla Finch!")
    load(content, "--means=name:Orla Finch=name", "--means=result:Orla Finch!=win")
    anonymise(Player.objects.get(name="Orla Finch"))
    means = Import.objects.get().spec["means"]
    assert (len(means), "orla" in str(means).lower()) == (2, False)


def test_a_category_that_exists_is_not_offered_the_option_for_a_new_one(load, refused):
    load(CLEAN)
    assert not offered(refused(log("p1,p2,score1,score2,winner", "A,B,3,1,B")))


def test_an_abbreviation_of_the_sites_own_zone_is_read(load):
    site = Site.load()
    site.time_zone = "America/New_York"
    site.save()
    load(pitfall("form-with-zone"))
    assert Match.objects.earliest("played_at").played_at == datetime(2025, 3, 14, 23, 30, 5, 0, UTC)


def test_a_new_code_does_not_change_what_the_others_mean(load, refused):
    load(pitfall("result-codes-1"))
    assert 'line 5, column "result", value "-1"' in refused(pitfall("result-codes-2"))
    said = load(pitfall("result-codes-2"), "--means", "result:-1=forfeit")
    assert "Matches added: 1" in said
    assert "already on the site: 3" in said


def test_a_corrected_year_is_found_where_its_row_has_moved(load, refused):
    load(pitfall("corrected-year-1"))
    assert "On the site: Benno beat Orla 3–2, 2 March 2025" in refused(pitfall("corrected-year-2"))
    load(pitfall("corrected-year-2"), "--changed", "6=replace")
    assert Match.objects.filter(played_at__year=2026).count() == Match.objects.count() == 6


def test_column_groups_are_reached_by_following_the_advice(load, refused):
    path = pitfall("column-groups-dnr")
    places = offered(refused(path))[1]
    assert "--means place:DNR=dns" in refused(path, *places)
    assert "Matches added: 4" in load(path, *places, "--means", "place:DNR=dns")
    assert sorted(Player.objects.values_list("name", flat=True)) == ["Benno", "Orla", "Tavi"]


def starts():
    return dict(StartingRating.objects.values_list("player__name", "rating"))


def test_a_roster_asks_before_giving_a_rating_to_someone_else(load, refused):
    roster = {"command": "import_players"}
    load(pitfall("roster-1"), **roster)
    assert "id 1 has another name" in refused(pitfall("roster-2"), **roster)
    load(pitfall("roster-2"), "--map", "player_id=", **roster)
    assert (starts()["Orla Finch"], starts()["Tavi Reed"]) == (1900, 1100)
    said = load("Name,Rating\nOrla Finch,1950\n", "--dry-run", **roster)
    assert "Orla Finch starts at 1950, in place of 1900" in said


def test_a_roster_with_surnames_and_grades(load, refused):
    assert "--map rating=Grade" in refused(pitfall("roster-surnames"), command="import_players")
    load(pitfall("roster-surnames"), "--map", "rating=Grade", command="import_players")
    assert starts() == {"Orla Finch": 1900, "Orla Marsh": 1300, "Tavi Reed": 1500}


def test_answers_are_remembered_by_category_and_headers_until_undone(load, refused):
    def month(day):
        return f"Tag,Us,Them,Res\n{day}/2025,Ann,Bob,2\n"

    answers = "--map=date=Tag", "--map=side1=Us", "--map=side2=Them", "--means=result:2=loss"
    said = load(month("14/03"), *answers)
    printed = shlex.split(re.search("Remembered for these headers: (.*)", said)[1])
    assert "Bob beat Ann, 3 April 2025" in load(month("03/04"), *printed, category="other")
    assert "Bob beat Ann, 3 April 2025" in load(month("03/04"), "--dry-run")
    assert refused(month("03/04"), "--afresh")
    assert refused(month("03/04"), category="third")
    load(CLEAN)
    undo_import(no_progress, Import.objects.earliest("pk").pk)
    assert refused(month("03/04"))


def test_an_encoding_is_remembered_only_for_files_that_need_one(load):
    load(log("winner,loser", "Иван,Bob").encode("cp1251"), "--encoding", "cp1251")
    assert "Пётр beat" in load(log("winner,loser", "Пётр,Bob").encode("cp1251"))
    assert "Zoë beat" in load(log("winner,loser", "Zoë,Bob"))


ASKING = [
    *("place-against-result", "same-id-twice", "void-partner", "dq-minus-one", "blank-partner"),
    *("continuation-row", "result-codes-2"),
    "date,winner,loser\n03/04/2025,Ann,Bob\n",
    "date,winner,loser\n2025-03-01,Ann,Bob\n,Ann,Bob\n",
    "2025-02-01,Ann,Bob\ndate,winner,loser\n2025-03-01,Ann,Bob\n",
    log("time,winner,loser", "45:10,Ann,Bob"),
    log("winner,loser,tie", "Ann,Bob,3.40"),
    log("winner,loser,status", "Ann,Bob,on hold!"),
    log("home,away,player1,player2,result", "A,B,C,D,1-0"),
    log("p1,p2,points 1,points 2,sets1,sets2", "A,B,20,25,2,1"),
    log("p1,mate,p2,other,result", "A,B,C,D,1-0", "B,A,D,C,1-0"),
    log(
        "p1,mate,p2,other,result", *["A,,C,,1-0"] * 300, "B,A,D,C,1-0", "A,B,C,D,1-0", "A,A,C,C,1-0"
    ),
    log("match no,p1,p2,result", "7,A,B,1-0", "7,B,A,0-1"),
    log("p1,p2,result", "A,B,1-0", "& C,& D,1-0"),
    log("player1,score1,player2,score2,player3,score3,winner", "Al,1,Bo,2,Cy,3,Zed"),
    log("p1,p1 id,p2,p2 id,result", "Ann,1,Bob,2,1-0", "Cy,1,Bob,2,1-0"),
    log("p1,p2,score1,score2", "A,B,1.200,950"),
    log("p1,p2,score1,score2", "A,B,n/s,3"),
    log("p1,p2,score1,score2", "A,B,1:02.5,1:10"),
    log("p1,p2,score1,score2,winner", "A,B,3,1,B"),
    log("p1,p2,winner", "A,B,2"),
    log("p1,p2,winner", "A,B,neither"),
    log("p1,p2,result", "A,B,gewonnen"),
    log("away,home,score", "Ann,Bob,3-1"),
    log("white,black,result", "Me,Ann,Win", "Bob,Me,Win"),
    log("Ann,Bob,Cy", "1,2,3"),
    log("player,score", "A,11", "B,2", "C,7"),
    log("match,player,place", "1,A,1", "1,B,2", "1,C,0"),
    log("match,player,place", "1,A,1", "1,B,2", ",C,3"),
    log("match,player,score,result", "1,A,1,W", "1,B,5,L"),
    log("game,player,position,score", "1,A,1,5", "1,B,2,9"),
    log("game,player,team,score", "1,A,red,4", "1,B,blue,6", "1,C,red,3"),
]


@pytest.mark.parametrize("case", ASKING, ids=lambda case: case[:60])
def test_every_answer_that_is_offered_settles_its_question(load, refused, write, case):
    path = write(case) if "\n" in case else pitfall(case)
    asked = refused(path)
    assert offered(asked)
    for answer in offered(asked):
        arguments, said = [], asked
        for _round in range(3):  # one answer may uncover the next question
            arguments += offered(said)[0] if arguments else answer
            try:
                said = load(path, "--dry-run", *arguments)
                break
            except CommandError as error:
                said = str(error)
            assert said.splitlines()[1] != asked.splitlines()[1], answer
            assert offered(said), (answer, said)
        assert "Matches added" in said, answer
