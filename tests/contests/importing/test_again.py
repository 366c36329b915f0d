"""Importing again never counts a match twice, and never loses a new one."""

import json
from dataclasses import replace

import pytest

from contests.models import Category, Match, Player, Receipt, Site
from contests.players.anonymising import anonymise
from contests.players.merging import merge_players
from contests.results import correct_match, result_of
from tests import league
from tests.contests.importing.logs import CLEAN, INPUTS, log, ratings

MORE = "2025-04-05,Zoë,Chloé,11,2\n"
EDITS = {
    "score": ("Björn,11,7", "Björn,7,11"),
    "name": ("Björn,Chloé", "Björn,Chloe"),
    "date": ("2025-03-02,Chloé", "2025-03-09,Chloé"),
    "first date": ("2025-03-01", "2025-04-30"),
    "whole last row": ("2025-04-05,Björn,Dmitri,12,10", "2025-04-06,Eve,Zoë,1,0"),
    "one of two identical rows": ("11,3\n2025-04", "11,4\n2025-04"),
    "every date": ("2025-", "2024-"),
}


def test_only_new_rows_are_added(load):
    load(CLEAN)
    assert "Matches added: 0" in load(CLEAN)
    longer = CLEAN + MORE + "2025-03-14,Dmitri,Zoë,11,3\n"
    assert "Matches added: 2" in load(longer)
    load(longer, category="fresh")
    assert ratings() == ratings("fresh")


def test_the_same_results_in_another_layout_are_not_added(load):
    load(log("p1,p2,score1,score2", "Ann,Bob,3,1"))
    assert "Matches added: 0" in load(log("winner,loser", "ann,bob"))


def test_a_result_entered_by_hand_is_not_added(load):
    league.play(league.category("club"), "Zoë", "Björn", played=league.day(60))
    assert "Matches added: 5" in load(CLEAN)


def correct(match):
    result = result_of(match)
    correct_match(match, replace(result, played=league.day(200), sides=result.sides[::-1]))


def rename(match):
    player = Player.objects.get(name="Zoë")
    player.name = "Zoë Lee"
    player.save()


def move_zone(match):
    site = Site.load()
    site.time_zone = "America/Los_Angeles"
    site.save()


@pytest.mark.parametrize(
    "change",
    [
        correct,
        rename,
        move_zone,
        pytest.param(lambda match: match.delete(), id="delete"),
        pytest.param(lambda match: Match.objects.update(status="void"), id="void"),
        pytest.param(lambda match: Match.objects.update(category=league.category()), id="move"),
        pytest.param(lambda match: anonymise(league.player("Zoë")), id="anonymise"),
        pytest.param(
            lambda match: merge_players(
                duplicate=league.player("Zoë"), survivor=league.player("Zo")
            ),
            id="merge",
        ),
    ],
)
@pytest.mark.parametrize(
    "content", [CLEAN, CLEAN.replace("-01,", "-01 18:30,")], ids=["day", "time"]
)
def test_what_an_admin_has_done_since_survives(load, change, content):
    load(content)
    change(Match.objects.earliest("played_at"))
    assert "Matches added: 1\nPlayers created: 0" in load(content + MORE)


@pytest.mark.parametrize("edit", EDITS.values(), ids=EDITS)
def test_a_changed_row_is_asked_about_and_can_replace_its_match(load, refused, write, edit):
    load(path := write(CLEAN))
    path.write_bytes(CLEAN.replace(*edit).encode())
    assert "disagrees with match" in refused(path)
    assert "Matches added: 0" in load(path, "--changed", "replace")
    load(path, category="fresh")
    assert ratings() == ratings("fresh")
    assert "Matches already on the site: 6" in load(path)
    path.write_bytes(CLEAN.encode())
    assert "disagrees with match" in refused(path)


def test_a_change_to_the_only_row_that_the_last_import_added_is_noticed(load, refused):
    load(CLEAN)
    load(CLEAN + MORE)
    assert "disagrees with match" in refused(CLEAN + MORE.replace("Chloé", "Eve"))


def test_a_race_that_gains_an_entrant_is_not_a_second_race(load, refused):
    race = log("player,place", "Ann,1", "Bob,2", "Cy,3")
    load(race)
    assert "disagrees with match" in refused(race + "2025-03-01,Di,4\n")


def test_keeping_the_sites_version_is_remembered_and_creates_nobody(load):
    load(CLEAN)
    before, edited = ratings(), CLEAN.replace(*EDITS["name"])
    assert "Matches added: 0\nPlayers created: 0" in load(edited, "--changed", "keep")
    assert "Matches already on the site: 6" in load(edited)
    assert ratings() == before


def test_a_second_match_of_the_same_pair_on_the_same_day_can_be_added(load, refused):
    load(log("winner,loser", "Ann,Bob"))
    assert "--changed 2=add" in refused(log("winner,loser", "Bob,Ann"))
    assert "Matches added: 1" in load(log("winner,loser", "Bob,Ann"), "--changed", "add")


def test_a_correction_made_in_both_places_is_no_disagreement(load):
    load(CLEAN.replace("Björn,Chloé", "Björn,Chloe"))
    merge_players(duplicate=league.player("Chloe"), survivor=league.player("Chloé"))
    assert "Matches added: 0" in load(CLEAN)


def test_one_file_read_in_two_ways_is_not_counted_twice(load, refused):
    content = "date,winner,loser\n03/04/2025,Ann,Bob\n"
    load(content, "--date-order", "dmy")
    assert "disagrees" in refused(content, "--date-order", "mdy")


def test_a_log_of_only_the_latest_matches_adds_its_new_ones(load, refused):
    def days(numbers):
        return "date,winner,loser\n" + "".join(f"2025-03-0{n},Ann,Bob\n" for n in numbers)

    load(days([1, 2, 3, 4]))
    assert "--latest-only" in refused(days([3, 4, 5, 6]))
    assert "Matches added: 2" in load(days([3, 4, 5, 6]), "--latest-only")
    assert "Matches added: 2" in load(days([5, 6, 7, 8]))


@pytest.mark.parametrize("corrected", [2, 3])
def test_one_correction_and_one_rematch_each_get_their_answer(load, refused, corrected):
    header = "p1,p2,score1,score2"
    load(log(header, "Ann,Bob,3,1"))
    rows = ["Ann,Bob,3,2", "Ann,Bob,0,3"]
    edited = log(header, *(rows if corrected == 2 else rows[::-1]))
    assert "On the site: Ann beat Bob 3–1, 1 March 2025" in refused(edited)
    load(edited, f"--changed={corrected}=replace", f"--changed={5 - corrected}=add")
    scores = [[side.score for side in result_of(m).sides] for m in Match.objects.order_by("pk")]
    assert scores == [[3, 2], [0, 3]]


def test_renumbered_games_are_one_question(load, refused):
    def numbered(first):
        return log("game,winner,loser", *(f"{first + n},Ann,P{n}" for n in range(50)))

    load(numbered(1))
    said = refused(numbered(101))
    assert (said.count("line "), "49 more rows" in said) == (1, True)
    assert "Matches added: 0" in load(numbered(101), "--changed", "renumbered=keep")
    assert "already on the site: 50" in load(numbered(101))


def test_an_anonymised_name_stays_out_of_new_titles(load):
    load(log("winner,loser", "Orla Finch,Bob"))
    anonymise(league.player("Orla Finch"))
    load("date,title,winner,loser\n2025-04-01,Orla Finch v Bob,Orla Finch,Bob\n")
    assert "Orla" not in Match.objects.latest("pk").title


def test_a_removed_row_is_pointed_out_and_its_match_stays(load):
    load(CLEAN)
    assert "no longer in the file" in load(CLEAN.replace("2025-03-02,Björn,Chloé,9,11\n", ""))
    assert Match.objects.count() == 6


def test_each_category_gets_its_own_copy(load):
    load(CLEAN)
    load(CLEAN, category="other")
    assert [category.matches.count() for category in Category.objects.all()] == [6, 6]


def test_the_receipts_of_the_first_release_answer_for_their_rows(load):
    """The kept digests are those that 0.1.0 stored for each layout, with the salt "salt"."""
    Site.objects.filter(pk=Site.load().pk).update(salt="salt")
    for number, case in enumerate(json.loads((INPUTS / "receipts-0.1.0.json").read_bytes())):
        load(case["file"], *case["options"], category=f"c{number}")
        receipts = Receipt.objects.filter(source__category__slug=f"c{number}").order_by("line")
        for receipt, digest in zip(receipts, case["digests"], strict=True):
            # Only set points, which that release dropped, make a digest differ.
            assert (receipt.digest == digest) != bool(Match.objects.get(pk=receipt.match_id).sets)
            Receipt.objects.filter(pk=receipt.pk).update(digest=digest)
        Match.objects.all().delete()
        assert "Matches added: 0" in load(case["file"], *case["options"], category=f"c{number}")
        assert Receipt.objects.filter(source__category__slug=f"c{number}").count() == len(receipts)
