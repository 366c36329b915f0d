from concurrent.futures import ThreadPoolExecutor, wait
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from arena_site.server import worker
from contests.core.progress import no_progress
from contests.models import Job, Match
from ratings.ledger import catching_up, computing, replay, rows
from ratings.ledger.points import END
from ratings.ledger.replay import replay_in_batches
from ratings.models import CategoryRules, Entry, Ledger, StaleMark
from ratings.queries.lookups import read_ledgers
from tests import league
from tests.league import assert_exact, day, play, ratings


@pytest.fixture
def chess(db, monkeypatch):
    """Thirty matches whose rules have just changed, which is too much for a short replay."""
    monkeypatch.setattr(computing, "ENTRIES_PER_CHECKPOINT", 4)
    monkeypatch.setattr(computing, "ENTRIES_PER_BATCH", 8)
    monkeypatch.setattr(replay, "ENTRIES_PER_BATCH", 8)
    monkeypatch.setattr(replay, "MOST_ENTRIES", 10)
    category = league.category()
    for number in range(30):
        play(category, "ABCDE"[number % 5], "XYZ"[number % 3], played=day(number))
    CategoryRules.objects.update(parameters={"elo": {"k_new": 10}})
    return category


def seen(category):
    return ratings(category), list(Entry.objects.order_by("pk").values_list("pk", "rating"))


def test_readers_see_the_old_ledger_or_the_new_and_never_a_mixture(chess):
    old, views = seen(chess), []
    assert read_ledgers()[0].updating
    assert read_ledgers()[0].rules.k_new == 40
    replay_in_batches(chess.pk, lambda *progress: views.append(seen(chess)))
    new = seen(chess)
    assert views.count(old) > 3
    assert views.count(new) > 3
    assert views == [old] * views.count(old) + [new] * views.count(new)
    assert not read_ledgers()[0].updating
    assert Entry._base_manager.count() == 60
    assert_exact()


@pytest.mark.parametrize("step", [1, 4, 10])
def test_a_result_entered_meanwhile_is_kept_and_rated(chess, step):
    steps = iter(range(1000))

    def progress(*_):
        if next(steps) == step:
            play(chess, "New", "A", played=day(29))

    catching_up.catch_up_fully(progress)
    catching_up.catch_up_fully()
    assert "New" in ratings(chess)
    assert_exact()


def test_a_result_entered_meanwhile_does_not_wait_for_the_old_rows_to_be_cleared(chess):
    rated = []

    def progress(stage, done, total):
        if stage == "Rating" and done == 8:
            play(chess, "New", "A", played=day(29))
        if stage == "Clearing old ratings":
            rated.append("New" in ratings(chess))

    replay_in_batches(chess.pk, progress)
    assert set(rated) == {True}
    assert_exact()


@pytest.mark.parametrize("step", range(0, 12, 2))
def test_a_replay_cut_short_leaves_nothing_for_a_later_one_to_reveal(chess, step, run_jobs):
    steps = iter(range(1000))

    def crash(*_):
        if next(steps) == step:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        replay_in_batches(chess.pk, crash)
    assert Entry.objects.count() == 60
    run_jobs()
    play(chess, "X", "A", played=day(15))
    run_jobs()
    assert Entry._base_manager.count() == 62
    assert_exact()


def test_a_builder_taken_for_dead_stops_when_it_wakes(chess):
    steps = iter(range(1000))

    def stall(*_):
        if next(steps) == 3:
            assert not replay_in_batches(chess.pk, no_progress)
            Ledger.objects.update(seen_at=timezone.now() - timedelta(hours=1))
            assert replay_in_batches(chess.pk, no_progress)

    assert not replay_in_batches(chess.pk, stall)
    assert Entry._base_manager.count() == 60
    assert_exact()


def test_many_writes_queue_one_job(chess, run_jobs):
    play(chess, "A", "B")
    play(chess, "A", "B")
    run_jobs()
    assert [job.state for job in Job.objects.all()] == ["done"]
    assert_exact()


def test_the_sweep_finds_a_mark_left_by_a_crash(db, monkeypatch, client):
    chess = league.category()
    with monkeypatch.context() as crashed:
        crashed.setattr(catching_up, "catch_up", lambda category_id: None)
        play(chess, "A", "B")
    assert client.get("/healthz").json()["updating"] == ["chess"]
    StaleMark.objects.update(created_at=timezone.now() - timedelta(hours=1))
    health = client.get("/healthz")
    assert (health.status_code, health.json()["stale"]) == (503, ["chess"])
    catching_up.sweep_marks()
    assert ratings(chess) == {"A": 1520, "B": 1480}
    assert client.get("/healthz").json() == {
        "status": "ok",
        "database": "ok",
        "stale": [],
        "updating": [],
    }


def test_the_sweep_clears_the_old_rows_that_a_crash_left_after_the_switch(chess):
    def crash(stage, *_):
        if stage == "Clearing old ratings":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        replay_in_batches(chess.pk, crash)
    new = seen(chess)
    assert Entry._base_manager.count() > 60
    for _ in range(10):
        worker.sweep()
        assert seen(chess) == new
    assert Entry._base_manager.count() == 60
    assert Ledger.objects.get().cut == END
    assert_exact()


def test_a_sweep_at_every_step_of_a_replay_changes_nothing(chess):
    assert replay_in_batches(chess.pk, lambda *_: worker.sweep())
    assert Entry._base_manager.count() == 60
    assert_exact()


@pytest.fixture
def broken(db, monkeypatch):
    """A category whose replay raises."""
    category, read_plan = league.category("broken"), replay.read_plan

    def read_or_fail(ledger, marks):
        if ledger.pk == category.pk:
            raise ArithmeticError("out of range")
        return read_plan(ledger, marks)

    monkeypatch.setattr(replay, "read_plan", read_or_fail)
    return category


def test_a_short_replay_that_fails_is_shown_as_a_failed_job(broken, run_jobs):
    play(broken, "A", "B")
    run_jobs()
    assert Job.objects.get().error == "ArithmeticError: out of range"


def test_one_failing_category_does_not_keep_the_sweep_from_the_others(broken, monkeypatch):
    chess = league.category()
    with monkeypatch.context() as crashed:
        crashed.setattr(catching_up, "catch_up", lambda category_id: None)
        play(broken, "A", "B")
        play(chess, "A", "B")
    StaleMark.objects.update(created_at=timezone.now() - timedelta(hours=1))
    catching_up.sweep_marks()
    assert ratings(chess) == {"A": 1520, "B": 1480}


def test_a_replay_that_took_long_to_fail_rests_before_it_is_tried_again(broken, run_jobs):
    play(broken, "A", "B")
    run_jobs()
    long_ago = timezone.now() - timedelta(hours=1)
    StaleMark.objects.update(created_at=long_ago)
    Job.objects.update(created_at=long_ago)
    catching_up.sweep_marks()
    assert Job.objects.count() == 1
    Job.objects.update(seen_at=long_ago)
    catching_up.sweep_marks()
    assert Job.objects.count() == 2


def test_deleting_a_category_while_its_old_rows_are_cleared_does_not_deadlock(chess, monkeypatch):
    Match.objects.all().delete()
    delete_rows, deleting = rows.delete, []

    def delete_category():
        try:
            chess.delete()
        finally:
            connection.close()

    def let_it_begin_then_delete(where):
        if not deleting:
            deleting.append(other.submit(delete_category))
            wait(deleting, timeout=0.5)
        delete_rows(where)

    monkeypatch.setattr(rows, "delete", let_it_begin_then_delete)
    with ThreadPoolExecutor(1) as other:
        replay_in_batches(chess.pk, no_progress)
        deleting[0].result()
    assert (Ledger.objects.count(), Entry._base_manager.count()) == (0, 0)
