from pathlib import Path

import pytest

from contests.importing.layouts import duels
from contests.importing.undoing import hide
from contests.models import Category, Import, Match, Player
from contests.results import result_of
from tests import league

PITFALLS = Path(__file__).parent / "inputs" / "pitfalls"
HEAD = "date,player1,player2,result\n"


@pytest.mark.parametrize(
    ("text", "scores", "sets"),
    [
        (HEAD + '2025-03-01,A,B,"9-11, 11-7, 5-11"', (1, 2), "9-11 11-7 5-11"),
        (HEAD + "2025-03-01,A,B,7/6(5) 6/2", (2, 0), "7-6(5) 6-2"),
        (HEAD + '2025-03-01,A,B,"2:0 (11:9, 11:5)"', (2, 0), "11-9 11-5"),
        (HEAD + "2025-03-01,A,B,L 11-9 11-5", (0, 2), "9-11 5-11"),
        (HEAD + '2025-03-01,A,B,"2-0 (1-0, 1-0)"', (2, 0), ""),
        (HEAD + "2025-03-01,A,B,3-1 (1-0)", (3, 1), ""),
        (HEAD + "2025-03-01,A,B,21-15", (21, 15), ""),
        ("date,player1,player2,winner,score\n2025-03-01,A,B,B,6-3 6-4", (0, 2), "3-6 4-6"),
        ("date,winner,loser,set scores\n2025-03-01,A,B,6-3 6-4", (2, 0), "6-3 6-4"),
        ("date,p1,p2,score1,score2,set scores\n2025-03-01,A,B,0,2,3-6 4-6", (0, 2), "3-6 4-6"),
    ],
)
def test_set_points_are_kept(read, text, scores, sets):
    [record] = read(text).records
    assert (tuple(side.score for side in record.sides), record.sets) == (scores, sets)


def test_the_preview_names_the_lines_whose_sets_are_left_out(load):
    rows = [
        "A,B,A,2,0,11-9 11-5",
        "A,C,A,22,14,11-9 11-5",
        "A,D,A,,,6-4 4-6",
        "B,C,B,,,2 1/2-1 1/2",
    ]
    text = "".join(f"2025-03-01,{row}\n" for row in rows)
    said = load("date,p1,p2,winner,score1,score2,result\n" + text, "--dry-run")
    assert "do not give the row's score: line 3, 4." in said


def test_two_halves_are_not_two_sets(refusal):
    assert "does not say who won" in refusal(HEAD + "2025-03-01,A,B,1/2 1/2")


def test_an_export_brings_sets_and_guests_back(load):
    load(PITFALLS / "set-scores.csv", "--use-scores")
    load(PITFALLS / "void-partner.csv", "--means", "name:VOID=guest")
    load(HEAD + "2025-03-04,(guest),Orla,7-6(3) 6-1\n")
    assert Player.objects.count() == 4
    club = Category.objects.get()
    league.play(club, "(guest)", None, [None, None], played=league.day(90))
    exported = league.command("export_results", "--category", "club")
    assert "Matches added: 0" in load(exported)
    load(exported, category="copy")
    copy = Category.objects.get(slug="copy")

    def results(category):
        found = map(result_of, category.matches.order_by("played_at", "pk"))
        return [(result.sides, result.sets) for result in found]

    assert results(copy) == results(club)
    assert sum(side.guests for sides, _sets in results(copy) for side in sides) == 7
    assert league.ratings(copy) == league.ratings(club)
    league.assert_exact()


def test_a_file_whose_points_were_once_dropped_adds_nothing(load, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(duels, "facing", lambda sets, scores: ())
        load(PITFALLS / "set-scores.csv")
    Match.objects.earliest("pk").delete()
    longer = (PITFALLS / "set-scores.csv").read_text() + "2025-03-02,Orla,Wren,11-1 11-2\n"
    assert "Matches added: 1" in load(longer)
    assert list(Match.objects.order_by("pk").values_list("sets", flat=True)) == [None, "11-1 11-2"]


def test_corrected_points_are_asked_about_and_undone(load, refused):
    load(HEAD + "2025-03-01,Orla,(guest),11-9 11-5\n")
    corrected = HEAD + "2025-03-01,Orla,(guest),11-9 11-7\n"
    assert "On the site: Orla beat Guest 2–0 (11–9, 11–5)" in refused(corrected)
    load(corrected, "--changed", "replace")
    assert Match.objects.get().sets == "11-9 11-7"
    hide(Import.objects.latest("pk"))
    assert Match.objects.get().sets == "11-9 11-5"


def test_guests_alone_are_refused(refusal):
    assert "Everyone in this match is a guest" in refusal(HEAD + "2025-03-01,(guest),(Guest),1-0")
