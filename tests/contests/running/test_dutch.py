import os
import sys
import threading
from random import Random
from unittest.mock import patch

import pytest
from django.core.exceptions import ValidationError
from django.db import connection
from django.urls import reverse
from gacrux.pairingchecker import pairingchecker
from gacrux.tiebreakchecker import tiebreakchecker

from contests.formats import swiss
from contests.formats.cards import TableResult
from contests.formats.swiss import Swiss
from contests.models import Bye, Contest, Match, Player
from contests.models.contests import Seeding
from contests.running import lifecycle
from contests.running.recording import enter_result
from contests.running.rounds import pair_next_round, swap_seats
from contests.running.withdrawals import withdraw
from contests.transactions import writing
from tests.contests.running.hall import (
    beats,
    draft,
    entrant,
    exported,
    now_is,
    pairs,
    play_round,
    started,
)
from tests.league import command, player

pytestmark = pytest.mark.django_db(transaction=True)

# They test the pairing and the file, so the full number runs on one database only.
EVENTS = 100 if os.environ.get("CI") and connection.vendor == "sqlite" else 4
PLAYED = [TableResult.FIRST_WINS, TableResult.DRAW, TableResult.SECOND_WINS]
FORFEITS = [TableResult.FIRST_BY_FORFEIT, TableResult.SECOND_BY_FORFEIT, TableResult.DOUBLE_FORFEIT]


def simulate(seed):
    """Each event has forfeits, byes of every worth, a late entry and a withdrawal."""
    rng = Random(seed)
    size, rounds = rng.randint(14, 30), rng.randint(5, 7)
    scoring = {"win_points": 3, "draw_points": 1} if seed % 4 == 3 else {}
    order = {"tie_breaks": ["head_to_head", "buchholz_cut1", "wins"]} if seed % 3 == 2 else {}
    colour = rng.choice(["White", "Black"])
    names = [f"Player {n}" for n in range(1, size + 1)]
    contest = draft(names, dutch=True, rounds=rounds, first_colour=colour, **scoring, **order)
    if seed % 2:
        Contest.objects.update(seeding=Seeding.OUTSIDE)
        for number, name in enumerate(names):
            Player.objects.filter(name=name).update(fide_rating=2400 - 20 * number)
        Player.objects.create(name="Latecomer", fide_rating=rng.randint(1900, 2500))
    joins_in, leaves_in = rng.randint(2, 3), rng.randint(2, rounds)
    for number in range(1, rounds + 1):
        with writing():
            staying = list(contest.entrants.filter(withdrawn=False).order_by("pk"))
            if number == leaves_in or rng.random() < 0.2:
                withdraw(staying.pop(rng.randrange(len(staying))))
            if number == joins_in:
                [late] = lifecycle.enter_players(contest, [player("Latecomer")])
                lifecycle.grant_bye(late, 1, rng.choice(Bye.Worth.values))
            for resting in rng.sample(staying, rng.randint(0, 2)):
                lifecycle.grant_bye(resting, number, rng.choice(Bye.Worth.values))
            lifecycle.start(contest, format="swiss")
            pair_next_round(contest, number)
            tournament = now_is(contest)
            for table in tournament.tables_of(number):
                forfeited = rng.random() < 0.08 or table.position == (2, 2)
                enter_result(
                    tournament, table.position, rng.choice(FORFEITS if forfeited else PLAYED)
                )
    lifecycle.finish(contest)
    return contest


def ask(checker, report, folder, *options):
    """What gacrux's own command makes of the file."""
    path, checker = folder / "checked.trf", checker()
    path.write_text(report, newline="")
    arguments = ["gacrux", "-i", str(path), "-o", str(folder / "answer"), "-c", *options]
    with patch.object(sys, "argv", arguments):
        checker.common_main()
    return checker.chessfile.result


@pytest.mark.parametrize("seed", range(EVENTS))
def test_gacrux_accepts_a_simulated_event_which_then_survives_a_round_trip(seed, tmp_path):
    contest = simulate(seed)
    report = command("export_trf", "open")
    pairings = ask(pairingchecker, report, tmp_path)
    assert [each["check"] for each in pairings["roundpairing"]] == [True] * contest.rules.rounds
    assert ask(tiebreakchecker, report, tmp_path)["check"] is True
    theirs = ask(tiebreakchecker, report, tmp_path, "-t", "PTS", "BH/C1", "BH", "SB")
    names = [str(lineup) for lineup in now_is(contest).entrants.values()]
    columns = "points", "buchholz_cut1", "buchholz", "sonneborn_berger"
    assert {row["player"]: [float(row[name]) for name in columns] for row in exported()} == {
        names[row["cid"] - 1]: [*map(float, row["tiebreakScore"])] for row in theirs["competitors"]
    }

    tables = [pairs(contest, n + 1) for n in range(contest.rules.rounds)]
    lifecycle.delete_contest(contest)
    Player.objects.all().delete()
    command("import_contest", tmp_path / "checked.trf", "--category", "chess", "--slug", "back")
    assert command("export_trf", "back") == report
    assert [pairs(Contest.objects.get(), n + 1) for n in range(len(tables))] == tables


def test_the_checkers_fail_a_wrong_pairing_a_wrong_colour_and_a_wrong_rank(tmp_path):
    def verdicts(change=lambda contest: None, edit=lambda report: report):
        contest = started("swiss", "ABCDEFGH", dutch=True, rounds=2, first_colour="White")
        play_round(contest)
        pair_next_round(contest, 2)
        change(contest)
        play_round(contest)
        report = edit(command("export_trf", "open"))
        lifecycle.delete_contest(contest)
        return [ask(each, report, tmp_path)["check"] for each in (pairingchecker, tiebreakchecker)]

    def swap(one, other):
        return lambda c: swap_seats(c, 2, entrant(c, one).pk, entrant(c, other).pk)

    assert verdicts() == [True, True]
    assert verdicts(swap("C", "D")) == [False, True]
    assert verdicts(edit=lambda report: report.replace("152 W", "152 B")) == [False, True]
    assert verdicts(edit=lambda report: report.replace("2.0    1", "2.0    3")) == [True, False]


def test_the_first_colour_is_drawn_once_and_kept():
    drawn = set()
    for number in range(30):
        contest = started("swiss", "ABCD", dutch=True, slug=f"open-{number}")
        colour = Contest.objects.get(pk=contest.pk).rules.first_colour
        expected = {"White": [("A", "C"), ("D", "B")], "Black": [("C", "A"), ("B", "D")]}[colour]
        assert pairs(contest, 1) == expected
        lifecycle.back_to_draft(contest)
        lifecycle.start(contest)
        assert pairs(contest, 1) == expected
        drawn.add(colour)
        if len(drawn) == 2:
            break
    assert drawn == {"White", "Black"}


def test_a_late_entry_takes_its_start_number_by_rating_and_adds_no_round():
    for name, rating in zip("ABCDXY", [2000, 1900, 1800, None, 1900, 2100], strict=True):
        Player.objects.create(name=name, fide_rating=rating)
    contest = started("swiss", "DCBA", dutch=True, seeding=Seeding.OUTSIDE)
    play_round(contest)
    lifecycle.enter_players(contest, [player(name) for name in "ZXY"])
    pair_next_round(contest, 2)
    after = now_is(contest)
    assert "".join(str(after.entrants[pk]) for pk in after.start_numbers) == "YABXCDZ"
    assert after.planned_rounds == 2


def test_a_round_that_the_dutch_rules_cannot_pair_is_refused(monkeypatch):
    contest = started("swiss", "ABCD", dutch=True, first_colour="White")
    play_round(contest)
    for name in "BD":
        withdraw(entrant(contest, name))
    with pytest.raises(ValidationError, match="Round 2 cannot be paired"):
        pair_next_round(contest, 2)
    monkeypatch.setattr(swiss, "MOST_FOR_DUTCH", 3)
    with pytest.raises(ValidationError, match="at most 1,000 entrants"):
        pair_next_round(contest, 2)


@pytest.fixture
def while_pairing(monkeypatch):
    """Runs each given write on another connection, during one attempt to pair."""
    writes, attempts, pair_round = [], [], Swiss.pair_round

    def elsewhere(write):
        try:
            write()
        finally:
            connection.close()

    def slowly(rules, situation):
        attempts.append(connection.in_atomic_block)
        if writes:
            other = threading.Thread(target=elsewhere, args=[writes.pop(0)])
            other.start()
            other.join(10)
            assert not other.is_alive()
        return pair_round(rules, situation)

    def arm(*given):
        writes.extend(given)
        monkeypatch.setattr(Swiss, "pair_round", slowly)
        return attempts

    return arm


@pytest.mark.parametrize("dutch", [False, True])
def test_the_admin_pairs_without_the_lock_and_again_after_a_correction(
    admin_client, while_pairing, dutch
):
    contest = started("swiss", "ABCD", dutch=dutch, first_colour="White")
    play_round(contest)
    attempts = while_pairing(lambda: beats(contest, "C", "A"))
    form = {"round": 1, "then": "pair", "csrfmiddlewaretoken": "one page"}
    for _twice in range(2):
        admin_client.post(reverse("admin:contests_contest_round", args=[contest.pk]), form)
    assert attempts == [False, False]
    assert list(map(set, pairs(contest, 2))) == [{"B", "C"}, {"A", "D"}]
    assert Match.objects.count() == 2


def test_a_random_start_is_paired_once_and_without_the_lock(admin_client, while_pairing):
    contest = draft("ABCDEFGHIJ", seeding=Seeding.RANDOM)
    lifecycle.grant_bye(entrant(contest, "A"), 1)
    attempts = while_pairing(lambda: player("Somebody else"))
    form = {"action": "start", "format": "swiss", "dutch": "swiss"}
    admin_client.post(reverse("admin:contests_contest_entrants", args=[contest.pk]), form)
    assert attempts == [False]
    assert now_is(contest).rules.dutch
    assert len(pairs(contest, 1)) == 4
    assert "A" not in {name for pair in pairs(contest, 1) for name in pair}


def test_a_tournament_that_keeps_changing_is_not_paired(while_pairing):
    contest = started("swiss", "ABCDEFGH")
    play_round(contest)
    while_pairing(*(lambda name=name: withdraw(entrant(contest, name)) for name in "FGH"))
    with pytest.raises(ValidationError, match="kept changing"):
        pair_next_round(contest, 2)
    assert pairs(contest, 2) == []


def test_a_round_that_someone_else_pairs_meanwhile_is_paired_once(while_pairing):
    contest = started("swiss", "ABCD")
    play_round(contest)
    while_pairing(lambda: pair_next_round(Contest.objects.get(), 2))
    pair_next_round(contest, 2)
    assert len(pairs(contest, 2)) == 2
