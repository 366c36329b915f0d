from dataclasses import replace
from datetime import UTC, date, datetime

import pytest

from contests.core.bulk import insert_rows, reserve_ids
from contests.models import Job, Match, Participant, Player, Site
from contests.results import Result, SideResult, correct_match, record_match, result_of
from contests.transactions import writing
from ratings.ledger import replay
from ratings.ledger.catching_up import watching_replays
from tests import league
from tests.arena_site.admin.pages import LIST, act, page_of, said, send, stored, values


@pytest.fixture
def first(chess):
    """The first of three matches. The last shares no player with the other two."""
    match = league.play(chess, "Ann", "Bob", played=league.day(1))
    league.play(chess, "Bob", "Cat", played=league.day(2))
    league.play(chess, "Dan", "Eve", played=league.day(3))
    return match


@pytest.mark.parametrize(
    ("typed", "reach"),
    [
        ({"outcome": "second"}, "1 later match, and for 3 players"),
        ({"side1_player1": "Dan"}, "1 later match, and for 3 players"),
        ({"date": "2025-01-09"}, "1 later match, and for 3 players"),
        ({"status": "void"}, "1 later match, and for 3 players"),
        ({"title": "Final"}, "0 later matches, and for 0 players"),
    ],
)
def test_a_correction_is_one_replay_and_says_what_moved(scorekeeper, first, typed, reach):
    with watching_replays() as replays:
        response = send(scorekeeper, page_of(first), **typed)
    assert len(replays) == 1
    assert f"Chess: ratings moved in {reach}." in said(response)
    league.assert_exact()


def test_moving_a_match_replays_each_category_once(scorekeeper, chess, first):
    darts = league.category("darts")
    with watching_replays() as replays:
        send(scorekeeper, page_of(first), category=darts.pk)
    assert sorted(replay.category_id for replay in replays) == [chess.pk, darts.pk]
    assert league.ratings(darts) == {"Ann": 1520, "Bob": 1480}
    league.assert_exact()


def test_deleting_a_match_is_one_replay(boss, chess, first):
    assert "Ann beat Bob" in said(boss.get(f"{LIST}{first.pk}/delete/"))
    with watching_replays() as replays:
        response = boss.post(f"{LIST}{first.pk}/delete/", {"post": "yes"}, follow=True)
    assert len(replays) == 1
    assert "1 later match, and for 3 players" in said(response)
    assert "Ann" not in league.ratings(chess)
    assert "no longer there" in said(boss.get(page_of(first), follow=True))


def test_a_matchs_history_is_its_audit_trail(boss, first):
    send(boss, page_of(first), outcome="draw")
    history = said(boss.get(f"{LIST}{first.pk}/history/", follow=True))
    assert "Corrected" in history
    assert "Eve" not in history


def test_a_long_replay_leads_to_its_job(scorekeeper, first, monkeypatch, run_jobs):
    monkeypatch.setattr(replay, "MOST_ENTRIES", 2)
    response = send(scorekeeper, page_of(first), outcome="second")
    job_url = Job.objects.get().get_absolute_url()
    assert f'href="{job_url}"' in response.text
    assert scorekeeper.get(job_url).status_code == 200
    assert "→" not in said(response)
    run_jobs()
    assert "Bob 1500 → 1520" in said(scorekeeper.get(page_of(first)))


@pytest.mark.parametrize(
    "played",
    [
        datetime(2025, 6, 1, 10, 20, 30, 456789, tzinfo=UTC),
        datetime(2025, 10, 26, 0, 30, 15, tzinfo=UTC),  # 02:30 in Berlin, before the clocks go back
        datetime(2025, 10, 26, 1, 30, 15, tzinfo=UTC),  # and 02:30 again
        datetime(1880, 1, 1, 12, tzinfo=UTC),
        date(2025, 10, 26),
    ],
)
def test_a_correction_leaves_the_time_exactly_as_it_was(boss, chess, played):
    Site.objects.update(time_zone="Europe/Berlin")
    match = league.play(chess, "Ann", "Bob", played=played)
    send(boss, page_of(match), outcome="draw")
    assert stored() == [("Ann", 1, None), ("Bob", 1, None)]
    assert result_of(Match.objects.get()).played == played


def test_a_new_time_in_the_repeated_hour_stays_in_the_same_pass(boss, chess):
    Site.objects.update(time_zone="Europe/Berlin")
    match = league.play(chess, "Ann", "Bob", played=datetime(2025, 10, 26, 1, 30, tzinfo=UTC))
    send(boss, page_of(match), time="02:40")
    assert Match.objects.get().played_at == datetime(2025, 10, 26, 1, 40, tzinfo=UTC)
    assert "needs its date" in said(send(boss, page_of(match), date="", time=""))


def test_saving_an_untouched_form_writes_nothing(boss, chess):
    details = {"places": [5, 2], "scores": [0.1 + 0.2, 1e15], "first_side": 2, "neutral": True}
    match = league.play(chess, ["Ann", "Cat"], "Bob", title="Final", **details)
    with watching_replays() as replays:
        assert "already says this" in said(send(boss, page_of(match)))
    assert replays == []


def test_odd_scores_already_on_record_do_not_block_a_correction(boss, chess):
    match = league.play(chess, "Ann", "Bob", scores=[1, 3])
    send(boss, page_of(match), side2_player1="Cat")
    assert stored() == [("Ann", 1, 1), ("Cat", 2, 3)]


def test_a_stale_form_cannot_undo_another_correction(boss, first):
    form = values(boss.get(page_of(first)))
    correct_match(first, replace(result_of(first), status="void"))
    response = boss.post(page_of(first), form | {"outcome": "draw"})
    assert "Status is now “Void”" in said(response)
    assert Match.objects.get(pk=first.pk).status == "void"


def test_a_correction_sent_twice_is_no_conflict(boss, first):
    form = values(boss.get(page_of(first))) | {"side2_player1": "Zed"}
    for _ in range(2):
        response = boss.post(page_of(first), form | {"side2_player1_pick": "new:Zed"}, follow=True)
    assert "already been sent" in said(response)


def crowd(size):
    with writing():
        ids = reserve_ids(Player, size)
        rows = [(pk, f"P{n}", f"p{n}", f"p{n}", f"p{n}", False) for n, pk in enumerate(ids, 1)]
        insert_rows(Player, ("id", "name", "name_key", "search_key", "slug", "barred"), rows)
    return list(Player.objects.filter(pk__gte=ids[0]).order_by("pk"))


def test_a_match_of_ten_thousand_opens_and_is_voided(scorekeeper, chess, run_jobs):
    sides = [SideResult([player], place) for place, player in enumerate(crowd(10_000), 1)]
    match = record_match(Result(category=chess, sides=sides))
    page = scorekeeper.get(page_of(match))
    assert "1 to 50 of 10000" in said(page)
    assert len(page.content) < 100_000

    voided = act(scorekeeper, "void", [match], from_match_page=1)
    run_jobs()
    assert "Void: it moves no rating" in said(voided)
    assert league.ratings(chess) == {}
    assert Participant.objects.count() == 10_000


def test_a_large_match_is_corrected_a_page_at_a_time(boss, chess):
    sides = [SideResult([player], place) for place, player in enumerate(crowd(120), 1)]
    match = record_match(Result(category=chess, sides=sides, first_side=120))
    assert values(boss.get(f"{page_of(match)}?find=p77"))["side27_player1"] == "P77"

    dropped = {"side1_player1": "", "side1_place": ""}
    added = {"layout": "-".join("1" * 52), "side52_player1": "Ann", "side52_place": 200}
    send(boss, f"{page_of(match)}?page=2", side27_place=1, **dropped, **added)
    expected = {f"P{n}": n for n in range(1, 121) if n != 51} | {"P77": 1, "Ann": 200}
    assert {name: place for name, place, _ in stored()} == expected
    assert stored()[Match.objects.get().first_side - 1][0] == "P120"


def test_teams_too_large_for_the_form_stay_as_they_are(boss, chess):
    players = crowd(1200)
    sides = [SideResult(players[:600], 1), SideResult(players[600:], 2)]
    match = record_match(Result(category=chess, sides=sides, first_side=2))
    send(boss, page_of(match), status="unrated")
    result = result_of(Match.objects.get())
    assert (result.status, result.sides, result.first_side) == ("unrated", sides, 2)
