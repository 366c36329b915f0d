from datetime import UTC, date, datetime, time, timedelta

import pytest
from django.utils import timezone

from arena_site.admin.match_form import played_from
from contests.models import Category, Match, Player, Site
from ratings.ledger.catching_up import watching_replays
from tests import league
from tests.arena_site.admin.pages import ADD, duel, field, page_of, said, send, stored, values


def test_a_duel_is_rated_once_and_the_next_form_shows_each_change(scorekeeper, chess):
    with watching_replays() as replays:
        response = duel(scorekeeper, " ann ", "BOB")

    assert stored() == [("Ann", 1, None), ("Bob", 2, None)]
    assert len(replays) == 1
    assert "Saved: Ann beat Bob" in said(response)
    assert "Ann 1500 → 1520 +20 Bob 1500 → 1480 −20" in said(response)
    assert values(response)["side1_player1"] == ""
    match = Match.objects.get()
    assert timezone.now() - match.played_at < timedelta(minutes=1)
    assert (match.time_known, match.first_side, match.status) == (True, None, "played")


def test_the_category_and_the_shape_are_remembered(boss, chess):
    darts = league.category("darts")
    send(boss, ADD, category=darts.pk, outcome="draw", **field(["Ann", "Bob"], ["Cat", "Dan"]))
    league.play(chess, "Ann", "Bob")

    shown = values(boss.get(ADD))
    assert (shown["category"], shown["layout"]) == (str(darts.pk), "2-2")
    asked = values(boss.get(f"{ADD}?category={chess.pk}"))
    assert (asked["category"], asked["layout"]) == (str(chess.pk), "1-1")


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        (field("Ann", "Bob") | {"outcome": "draw"}, [("Ann", 1, None), ("Bob", 1, None)]),
        (field("Ann", "Bob", scores=[7, 11]), [("Ann", 2, 7), ("Bob", 1, 11)]),
        (field("Ann", "Bob", scores=[0, 0]), [("Ann", 1, 0), ("Bob", 1, 0)]),
        (
            field("Ann", "Bob", scores=[2, 2]) | {"outcome": "second"},
            [("Ann", 2, 2), ("Bob", 1, 2)],
        ),
        (
            field(["Ann", "Bob"], ["", "Cat"]) | {"outcome": "second"},
            [("Ann Bob", 2, None), ("Cat", 1, None)],
        ),
        (
            field("Ann", "", "Bob", "Cat", places=[2, "", 1, 2]),
            [("Ann", 2, None), ("Bob", 1, None), ("Cat", 2, None)],
        ),
        (
            field("Ann", "", "Bob", "Cat", "Dan", places=["", "", "", 2]) | {"in_order": "on"},
            [("Ann", 1, None), ("Bob", 2, None), ("Cat", 2, None), ("Dan", 4, None)],
        ),
        (
            field(["Ann", "Bob"], "Cat", "Dan", scores=[1.5, -2, 1.5]),
            [("Ann Bob", 1, 1.5), ("Cat", 3, -2), ("Dan", 1, 1.5)],
        ),
        (
            field("Ann", "Bob", "Cat", places=[1, 2, 3], scores=[9, 4]),
            [("Ann", 1, 9), ("Bob", 2, 4), ("Cat", 3, None)],
        ),
    ],
)
def test_every_shape_of_match_can_be_entered(scorekeeper, chess, typed, expected):
    send(scorekeeper, ADD, **typed)
    assert stored() == expected
    league.assert_exact()


def test_scores_follow_the_category_where_lower_wins(boss, chess):
    Category.objects.update(lower_score_wins=True)
    assert "the lower score wins" in said(duel(boss, side1_score=72, side2_score=68))
    duel(boss, side1_score=72, side2_score=68, outcome="")
    assert stored() == [("Ann", 2, 72), ("Bob", 1, 68)]


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        (field("Ann", "ann"), "Ann is in this match more than once"),
        ({"side2_player1": "new", "side2_player1_pick": "new:new"}, "is in this match more than"),
        ({"side2_player1": ""}, "at least two sides"),
        ({"outcome": ""}, "Say who won"),
        (field("Ann", "Bob", "Cat", places=[1, 2]), "Cat has no place"),
        (field("Ann", "Bob", "Cat"), "Ann has no place"),
        (field("Ann", "Bob", "Cat", places=[1, 2, 0]), "greater than or equal to 1"),
        (field("Ann", "Bob", "", places=[1, 2, 3]), "Name a player"),
        (field("Ann", "Bob", scores=[3, 5]), "Bob (5) should finish ahead of Ann (3)"),
        (field("Ann", "Bob", scores=[5, 3]) | {"outcome": "draw"}, "contradict"),
        (field("Ann", "Bob", "Cat", places=[1, 3, 2], scores=[5, 5, 4]), "contradict"),
        (field("Ann", "Bob", scores=[5]), "both scores, or neither"),
        (field("Ann", "Bob", scores=["nan", 1]), "Enter a number"),
        (field("Ann", "Bob", scores=["1e300", 1]), "less than or equal"),
        ({"date": "2999-01-01"}, "more than a day ahead"),
        ({"date": "9999-12-31", "time": "23:59"}, "more than a day ahead"),
        ({"date": "0001-01-01", "time": "00:00"}, "too long ago"),
        ({"date": "2025-02-30"}, "valid date"),
        ({"first_side": 3}, "That side has no player"),
        ({"status": "won"}, "valid choice"),
        ({"category": "9" * 30}, "valid choice"),
        ({"side2_player1": "x" * 201}, "at most 200"),
        ({"side2_player1": "B\x00ob"}, "Null characters"),
    ],
)
def test_bad_input_is_a_form_error_that_stores_nothing(boss, chess, typed, message):
    response = duel(boss, "New", **{"side1_player1_pick": "new:New", **typed})

    assert message in said(response)
    assert "Nothing was saved" in said(response)
    assert (Match.objects.count(), Player.objects.count()) == (0, 4)


def test_one_form_sent_twice_is_one_match_and_two_like_games_are_two(boss, chess):
    game = field("Ann", "Eve") | {"outcome": "first", "side2_player1_pick": "new:Eve"}
    form = values(boss.get(ADD)) | game
    boss.post(ADD, form)
    again = boss.post(ADD, form, follow=True)
    assert (Match.objects.count(), Player.objects.count()) == (1, 5)
    assert "already been sent" in said(again)
    assert "Ann 1500 → 1520" in said(again)

    boss.post(ADD, values(again) | game)
    assert (Match.objects.count(), Player.objects.count()) == (2, 5)


def test_going_back_and_entering_another_game_loses_nothing(boss, chess):
    form = values(boss.get(ADD)) | field("Ann", "Bob")
    boss.post(ADD, form | {"outcome": "first"})
    boss.post(ADD, form | {"outcome": "second"})
    assert Match.objects.count() == 2


def test_changing_the_shape_keeps_what_was_typed_and_stores_nothing(boss, chess):
    wider = duel(boss, "Ann", "Bo", side1_score=3, date="2025-01-01", reshape="2-2-2")
    shown = values(wider)
    assert [shown[name] for name in ("layout", "side2_player1", "side1_score", "date")] == [
        "2-2-2", "Bo", "3", "2025-01-01",
    ]  # fmt: skip
    assert (shown["side1_place"], shown["side2_place"]) == ("1", "2")
    assert "Nothing was saved" not in said(wider)

    narrower = boss.post(ADD, shown | {"side1_player2": "Cat", "reshape": "1-1"})
    assert values(narrower)["layout"] == "2-1"
    assert not Match.objects.exists()


def test_the_details_are_stored_in_the_sites_time_zone(boss, chess):
    Site.objects.update(time_zone="Europe/Berlin")
    duel(boss, date="2025-07-01", status="forfeit", first_side=2, neutral="on", title="Final")
    duel(boss, date="2025-07-01", time="20:15")
    skipped = duel(boss, date="2025-03-30", time="02:30")

    dated, timed = Match.objects.order_by("pk")
    with timezone.override("Europe/Berlin"):
        assert dated.played == date(2025, 7, 1)
    assert (dated.status, dated.first_side, dated.neutral) == ("forfeit", 2, True)
    assert timed.played_at == datetime(2025, 7, 1, 18, 15, tzinfo=UTC)
    assert "skipped this time" in said(skipped)


def test_the_first_side_is_still_the_same_players_once_empty_rows_are_dropped(boss, chess):
    send(boss, ADD, first_side=3, in_order="on", **field("", "Ann", "Bob"))
    assert Match.objects.get().first_side == 2


def test_a_backdated_result_says_how_far_it_reached(boss, chess):
    league.play(chess, "Bob", "Cat", played=league.day(5))
    response = duel(boss, date="2025-01-01")
    assert "Chess: ratings moved in 1 later match, and for 3 players." in said(response)
    assert "ratings moved" not in said(duel(boss))


@pytest.mark.parametrize("query", ["saved=x", "saved=" + "9" * 30, "category=x", "page=-1&find=a"])
def test_an_odd_address_still_gives_the_form(boss, chess, query):
    assert values(boss.get(f"{ADD}?{query}"))["layout"] == "1-1"


@pytest.mark.parametrize("layout", ["", "0-1", "1", "9999-9999", "1-" * 500 + "1", "²-1"])
def test_an_odd_layout_is_no_server_error(boss, chess, layout):
    assert duel(boss, layout=layout, reshape=layout).status_code == 200


@pytest.mark.parametrize(
    ("now", "typed", "meant"),
    [
        ("02T00:38", "23:50", "01T23:50"),
        ("02T00:38", "00:10", "02T00:10"),
        ("02T20:00", "20:05", "02T20:05"),
        ("02T23:58", "00:01", "03T00:01"),
    ],
)
def test_a_time_alone_is_the_last_time_the_clock_said_so(monkeypatch, now, typed, meant):
    monkeypatch.setattr(timezone, "now", lambda: datetime.fromisoformat(f"2025-10-{now}Z"))
    played = played_from(None, time.fromisoformat(typed), None)
    assert played == datetime.fromisoformat(f"2025-10-{meant}Z")


def test_changing_the_date_and_back_keeps_the_seconds(boss, chess):
    moment = league.day(2).replace(second=41, microsecond=7)
    match = league.play(chess, "Ann", "Bob", played=moment)
    for day in ("2025-01-05", "2025-01-02"):
        send(boss, page_of(match), date=day)
    assert Match.objects.get().played_at == moment
