import csv
import random
from dataclasses import replace

import pytest
from django.core.management import CommandError

from contests.models import Player, StartingRating
from ratings.ledger.points import end_of
from tests import league
from tests.league import board, command, day, play, player


def bring(category, name, rating, matches=30):
    StartingRating.objects.create(
        category=category, player=player(name), rating=rating, matches=matches
    )


def names(listing):
    return [Player.objects.get(pk=standing.player_id).name for standing in listing[:]]


def test_equal_ratings_share_a_rank_across_pages(db):
    chess, draw = league.category(), random.Random(1)
    values = [draw.choice([1400, 1500, 1500.25, 1600]) for _ in range(23)]
    for number, rating in enumerate(values):
        bring(chess, f"P{number}", rating)
    ranked = board(chess).ranked()
    for size in (1, 4, 7, 50):
        paged = [row for start in range(0, 23, size) for row in ranked[start : start + size]]
        assert [(-row.rating, row.player_id) for row in paged] == sorted(
            (-rating, player(f"P{n}").pk) for n, rating in enumerate(values)
        )
        assert [row.rank for row in paged] == [
            1 + sum(v > row.rating for v in values) for row in paged
        ]
    some = [row.player_id for row in paged[3::5]]
    assert ranked.among([*some, 0, 10**9])[:] == paged[3::5]


def test_provisional_players_are_listed_apart_by_progress(db):
    chess = league.category(provisional=3)
    for opponent in "BCC":
        play(chess, "A", opponent)
    assert names(board(chess).ranked()) == ["A"]
    assert names(board(chess).on_the_way()) == ["C", "B"]
    assert board(chess).ranked().among([player("C").pk])[:] == []


def test_activity_is_counted_back_from_the_latest_match(db):
    chess = league.category()
    play(chess, "A", "B", played=day(-400))
    play(chess, "C", "D", played=day(-35))
    assert len(board(chess).ranked()) == 4
    play(chess, "C", "A", played=day(-34))
    assert names(board(chess).ranked()) == ["C", "A", "D"]
    assert len(board(chess).ranked(inactive=True)) == 4
    assert len(board(chess, point=end_of(day(-35).date())).ranked()) == 4
    assert names(board(chess, point=end_of(day(-36).date())).ranked()) == ["A", "B"]


def test_a_roster_stays_on_the_board_for_the_records_first_year(db):
    chess = league.category()
    bring(chess, "Veteran", 1800)
    play(chess, "A", "B", played=day(1))
    assert "Veteran" in names(board(chess).ranked())
    play(chess, "A", "B", played=day(400))
    assert "Veteran" not in names(board(chess).ranked())


def test_overall_weighs_by_matches_from_each_categorys_start(db):
    chess, pool = league.category(provisional=10), league.category("pool", "elo-steady", 30)
    bring(chess, "A", 1600, 10)
    bring(pool, "A", 1200, 30)
    assert league.ratings() == {"A": 1500 + (10 * 100 + 30 * 400) / 40}
    chess.rules.counts_overall = False
    chess.rules.save()
    assert league.ratings() == {"A": 1200}


def test_only_the_categories_in_which_a_player_is_established_count_overall(db):
    chess, pool, go = (league.category(slug, provisional=30) for slug in ("chess", "pool", "go"))
    for category in chess, pool, go:
        bring(category, "Dabbler", 2400, 29)
    bring(chess, "Regular", 1600, 30)
    bring(pool, "Regular", 2400, 29)
    [regular], [dabbler] = board().ranked()[:], board().on_the_way()[:]
    assert (regular.player_id, regular.rating, regular.matches) == (player("Regular").pk, 1600, 30)
    assert (dabbler.matches, dabbler.progress) == (87, 87 / 88)


def test_play_in_a_provisional_category_does_not_keep_a_player_active_overall(db):
    chess, pool = league.category(), league.category("pool", provisional=30)
    play(chess, "Gone", "A", played=day(1))
    play(chess, "A", "B", played=day(400))
    play(pool, "Gone", "A", played=day(400))
    assert names(board().ranked()) == ["A", "B"]


def test_a_barred_player_has_no_rank_and_takes_none(db):
    chess = league.category()
    play(chess, "A", "B")
    Player.objects.filter(name="A").update(barred=True)
    for shown in (board(chess), board()):
        assert [(row.player_id, row.rank) for row in shown.ranked()[:]] == [(player("B").pk, 1)]


def test_an_empty_site_has_an_empty_board(db):
    assert board().ranked()[:50] == board(league.category()).on_the_way()[:50] == []


def test_export_ratings(db):
    chess = league.category(provisional=2)
    chess.rules.adopt(replace(chess.rules.as_rules(), k_new=10))
    bring(chess, "Idle", 1900)
    play(chess, "=A", "B", played=day(1))
    play(chess, "=A", "C", places=[1, 1], played=day(500))
    assert command("export_ratings", "--category", "chess").splitlines() == [
        "rank,player,rating,deviation,matches,peak,tier,status",
        "1,'=A,1504.9280,,2,1504.9280,Gold,established",
    ]
    everyone = csv.DictReader(command("export_ratings", "--all").splitlines())
    assert [(row["rank"], row["player"], row["tier"], row["status"]) for row in everyone] == [
        ("1", "'=A", "Gold", "established"),
        ("", "Idle", "Diamond", "inactive"),
        ("", "C", "", "provisional"),
        ("", "B", "", "provisional"),
    ]
    with pytest.raises(CommandError, match=r"no category 'go'\. Categories: chess"):
        command("export_ratings", "--category", "go")
