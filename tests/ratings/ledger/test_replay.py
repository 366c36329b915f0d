from dataclasses import replace
from datetime import date

import pytest
from django.core.management import CommandError
from django.db import connection, transaction
from django.db.models import ProtectedError

from contests.models import Match, Participant, Site, StartingRating
from contests.results import correct_match, result_of
from contests.transactions import writing
from ratings.ledger.catching_up import watching_replays
from ratings.ledger.checking import differences
from ratings.models import CategoryRules, Entry, StaleMark
from tests import league
from tests.league import assert_exact, command, day, play, player, ratings, standing


@pytest.fixture
def chess(db):
    return league.category()


def test_a_result_is_rated_at_once(chess):
    play(chess, "A", "B")
    assert ratings(chess) == {"A": 1520, "B": 1480}
    assert not StaleMark.objects.exists()


def test_a_bulk_deleted_match_leaves_no_trace(chess):
    first = play(chess, "A", "B", played=day(1))
    play(chess, "B", "C", played=day(2))
    Match.objects.filter(pk=first.pk).delete()
    assert ratings(chess) == {"B": 1520, "C": 1480}
    assert Entry.objects.count() == 2


def test_matches_that_share_a_time_are_rated_in_order_of_entry(chess):
    first, second = play(chess, "A", "B", played=day(1)), play(chess, "B", "A", played=day(1))
    for _ in range(2):
        entries = Entry.objects.of_player(player("A").pk).in_order()
        assert [(e.match_id, e.rating_before) for e in entries] == [
            (first.pk, 1500),
            (second.pk, 1520),
        ]
        command("rebuild_ratings")


def test_a_backdated_match_is_rated_in_order_of_play(chess):
    second = play(chess, "B", "A", played=date(2025, 1, 2))
    play(chess, "A", "B", played=date(2025, 1, 1))
    assert Entry.objects.get(match_id=second.pk, player=player("A")).rating_before == 1520
    assert_exact()


def test_peak_and_floor_follow_a_correction(chess):
    for name in "AB":
        StartingRating.objects.create(category=chess, player=player(name), rating=1695, matches=50)
    match = play(chess, "B", "A", played=day(1))
    lost = result_of(match)
    assert (standing(chess, "A").peak, standing(chess, "A").floor) == (1695, 1300)
    correct_match(match, league.result(chess, "A", "B", played=day(1)))
    assert (standing(chess, "A").peak, standing(chess, "A").floor) == (1707, 1500)
    correct_match(match, lost)
    assert (standing(chess, "A").peak, standing(chess, "A").floor) == (1695, 1300)


def test_a_correction_is_one_replay_from_the_earliest_point_touched(chess):
    matches = [
        play(chess, a, b, played=day(n)) for n, (a, b) in enumerate(["AB", "AB", "BC", "DE"])
    ]
    kept = set(Entry.objects.filter(match_id=matches[0].pk).values_list("pk", flat=True))
    with watching_replays() as replays:
        correct_match(matches[1], league.result(chess, "B", "A", played=day(1)))
    (replay,) = replays
    assert replay.matches == 3
    assert replay.moved_matches == {matches[1].pk, matches[2].pk}
    assert replay.moved_players == {player(name).pk for name in "ABC"}
    assert kept <= set(Entry.objects.values_list("pk", flat=True))


@pytest.mark.parametrize("status", ["void", "unrated", "forfeit"])
def test_only_played_matches_count(chess, status):
    play(chess, "A", "B")
    Match.objects.update(status=status)
    assert ratings(chess) == {}
    Match.objects.update(status="played")
    assert ratings(chess) == {"A": 1520, "B": 1480}


def test_moving_a_match_replays_both_categories(chess):
    go, match = league.category("go"), play(chess, "A", "B")
    correct_match(match, replace(result_of(match), category=go))
    assert (ratings(chess), ratings(go)) == ({}, {"A": 1520, "B": 1480})


def test_every_kind_of_bulk_write_is_heard(chess):
    match = Match(category=chess)
    rows = [
        Participant(match=match, player=player(name), side=n, place=n)
        for n, name in [(1, "A"), (2, "B")]
    ]
    Match.objects.bulk_create([match])
    Participant.objects.bulk_create(rows)
    assert ratings(chess)["A"] == 1520
    rows[0].place = 3
    Participant.objects.bulk_update(rows, ["place"])
    assert ratings(chess)["A"] == 1480
    CategoryRules.objects.update(parameters={"elo": {"k_new": 10}})
    assert ratings(chess)["A"] == 1495
    rows[1].delete()
    assert ratings(chess) == {}
    with pytest.raises(TypeError):
        Match.objects.bulk_create([Match(category=chess)], ignore_conflicts=True)


def test_saving_rules_unchanged_replays_nothing(chess):
    with watching_replays() as replays:
        chess.rules.counts_overall = False
        chess.rules.save()
    assert replays == []


def test_a_starting_rating_is_a_fact_that_replays(chess):
    play(chess, "A", "B")
    StartingRating.objects.create(category=chess, player=player("A"), rating=1900)
    StartingRating.objects.create(category=chess, player=player("C"), rating=1700)
    assert ratings(chess) == pytest.approx({"A": 1903.636, "B": 1496.364, "C": 1700}, abs=1e-3)
    player("C").delete()
    StartingRating.objects.all().delete()
    assert ratings(chess) == {"A": 1520, "B": 1480}


def test_a_write_that_is_rolled_back_marks_nothing(chess):
    with transaction.atomic():
        play(chess, "A", "B")
        transaction.set_rollback(True)
    assert (ratings(chess), StaleMark.objects.count()) == ({}, 0)


def test_a_player_with_results_cannot_be_deleted(chess):
    play(chess, "A", "B")
    with pytest.raises(ProtectedError):
        player("A").delete()


def test_an_emptied_category_can_be_deleted(chess):
    play(chess, "A", "B")
    StartingRating.objects.create(category=chess, player=player("A"), rating=1900)
    with writing():
        Match.objects.all().delete()
        chess.delete()
    assert (Entry._base_manager.count(), StaleMark.objects.count()) == (0, 0)


@pytest.mark.parametrize("zone", ["America/Los_Angeles", "Pacific/Kiritimati", "America/Havana"])
def test_a_date_stays_that_date_when_the_time_zone_changes(chess, zone):
    dated = play(chess, "A", "B", played=date(2025, 3, 9))
    timed = play(chess, "B", "A", played=day(68).replace(hour=2))
    site = Site.load()
    site.time_zone = zone
    site.save()
    assert result_of(Match.objects.get(pk=dated.pk)).played == date(2025, 3, 9)
    assert Match.objects.get(pk=timed.pk).played_at == timed.played_at
    assert_exact()


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE ratings_entry SET rating = rating + 0.001",
        "UPDATE ratings_entry SET at = at + 1",
        "DELETE FROM ratings_entry WHERE side = 1",
        "DELETE FROM ratings_checkpoint",
        "UPDATE contests_match SET status = 'void'",
        "UPDATE ratings_categoryrules SET inactive_days = 5",
    ],
)
def test_check_finds_damage_and_rebuild_mends_it(chess, damage):
    StartingRating.objects.create(category=chess, player=player("A"), rating=1900)
    play(chess, "A", "B")
    command("rebuild_ratings", "--check")
    with connection.cursor() as cursor:
        cursor.execute(damage)
    for _ in range(2):
        with pytest.raises(CommandError, match="chess: "):
            command("rebuild_ratings", "--check")
    command("rebuild_ratings")
    assert_exact()


@pytest.mark.parametrize("column", ["own", "beliefs"])
def test_check_finds_damage_to_what_a_system_remembers(db, column):
    chess = league.category(preset="adaptive")
    play(chess, "Ann", "Bo")
    assert_exact()
    entry = Entry.objects.exclude(beliefs=None)
    entry.update(**{column: bytes(len(getattr(entry.get(), column)))})
    assert column in "".join(differences(chess.pk))
