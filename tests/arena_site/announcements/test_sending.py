"""Against receivers on loopback that are down, slow or refusing."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone
from standardwebhooks import Webhook

from arena_site.announcements import collecting, failures, sending
from arena_site.announcements.events import EventReader
from arena_site.announcements.models import Change, Delivery, Receiver
from tests.arena_site.announcements.listeners import SECRET, add_receiver, announce
from tests.arena_site.server.site import eventually
from tests.league import category, play


@pytest.fixture
def chess(db):
    return category()


def match_ids(hook):
    return [pk for event in hook.events for pk in event["data"]["match_ids"]]


def one_event(chess, loser):
    match = play(chess, "Ann", loser)
    collecting.collect()
    return match.pk


def test_a_webhook_is_signed_by_the_standard(chess, new_hook):
    hook = new_hook().start()
    receiver = add_receiver(hook.url, topics=["results"])
    play(chess, "Zoë", "Bob")
    announce()
    [(headers, body)] = hook.requests
    event = Webhook(receiver.signing_secret).verify(body, headers)
    assert (event["id"], event["type"]) == (headers["webhook-id"], "results.recorded")


@pytest.mark.parametrize("fault", ["down", "slow", "trickling", 307, 410, 500])
def test_each_event_arrives_in_order_under_one_id_once_it_recovers(
    chess, new_hook, fault, monkeypatch, caplog
):
    hook = new_hook()
    receiver = add_receiver(hook.url, topics=["results"])
    matches = [one_event(chess, "Bob")]
    with monkeypatch.context() as patch:
        if fault != "down":
            hook.start()
        if fault == "slow":
            patch.setattr(failures, "TIME_OUT_SECONDS", 0.2)
            hook.hold.clear()
        elif fault == "trickling":
            patch.setattr(sending, "DEADLINE_SECONDS", 0.3)
            hook.trickle = True
        elif fault != "down":
            hook.status = fault
        announce()
        matches += [one_event(chess, "Cat"), one_event(chess, "Dan")]
        announce()
    first, *rest = receiver.deliveries.waiting().order_by("pk")
    assert [first.attempts, *(each.attempts for each in rest)] == [2, 0, 0]
    reasons = {"down": "could not be reached", "slow": "in time", "trickling": "in time"}
    assert reasons.get(fault, str(fault)) in first.error
    assert SECRET not in first.error + caplog.text

    hook.status, hook.trickle = 204, False
    hook.hold.set()
    if fault == "down":
        hook.start()
    eventually(lambda: fault == "down" or len(hook.requests) == 2)
    announce()
    assert match_ids(hook) == matches[:1] * (0 if fault == "down" else 2) + matches
    assert len({headers["webhook-id"] for headers, _body in hook.requests}) == 2
    assert hook.events[-1]["data"]["match_ids"] == matches[1:]
    assert not Delivery.objects.waiting().exists()


def test_retries_grow_further_apart_up_to_ten_minutes(chess, new_hook):
    hook = new_hook().start()
    add_receiver(hook.url, topics=["results"])
    hook.status, pauses = 503, []
    play(chess, "Ann", "Bob")
    for _ in range(9):
        announce()
        pauses.append(Receiver.objects.get().due_at - Delivery.objects.get().tried_at)
        assert sending.dispatch() == []
    for pause, seconds in zip(pauses, [5, 10, 20, 40, 80, 160, 320, 600, 600], strict=True):
        assert seconds <= pause.total_seconds() < seconds + 5


def test_a_stuck_receiver_holds_up_no_write_no_other_and_gets_no_second_sender(chess, new_hook):
    stuck, well = new_hook().start(), new_hook().start()
    stuck.hold.clear()
    for hook in (stuck, well):
        add_receiver(hook.url, topics=["results"])
    matches, threads = [], []
    for name in ("Bob", "Cat"):
        matches.append(play(chess, "Ann", name).pk)
        collecting.collect()
        eventually(lambda: threads.extend(sending.dispatch()) or match_ids(well) == matches)
    assert eventually(lambda: match_ids(stuck)) == matches[:1]
    stuck.hold.set()
    for thread in threads:
        thread.join()
    assert match_ids(stuck) == matches


def test_a_sender_that_was_taken_for_dead_joins_and_sends_nothing(chess, new_hook):
    hook = new_hook().start()
    stalled = add_receiver(hook.url, topics=["results"])
    matches = [one_event(chess, "Bob")]
    Receiver.objects.update(holder="another")
    sending._send_next(stalled)
    matches.append(one_event(chess, "Cat"))
    sending._send_next(stalled)
    assert (hook.events, Delivery.objects.waiting().count()) == ([], 2)
    announce()
    assert match_ids(hook) == matches


def test_two_workers_that_read_the_same_changes_announce_them_once(chess, listen, monkeypatch):
    news = listen()
    play(chess, "Ann", "Bob")
    look_around = collecting.Collector.look_around

    def let_another_worker_finish_first(self, **options):
        look_around(self, **options)
        monkeypatch.setattr(collecting.Collector, "look_around", look_around)
        with ThreadPoolExecutor() as pool:
            pool.submit(lambda: (collecting.collect(), connection.close())).result()

    monkeypatch.setattr(collecting.Collector, "look_around", let_another_worker_finish_first)
    assert news().types == ["results.recorded", "leader.changed"]


def test_a_long_absence_of_the_worker_loses_nothing(chess, listen, monkeypatch):
    monkeypatch.setattr(collecting, "CHANGES_AT_A_TIME", 2)
    news = listen()
    matches = [play(chess, "Ann", name).pk for name in "BCDE"]
    told = news()
    assert told.events[0]["data"]["match_ids"] == matches
    assert told.types == ["results.recorded", "leader.changed"]
    assert not Change.objects.exists()


def test_an_event_that_cannot_be_worded_does_not_block_the_next(chess, listen, monkeypatch):
    news = listen()
    monkeypatch.setattr(EventReader, "results", lambda self, revisions: 1 / 0)
    play(chess, "Ann", "Bob")
    assert news().types == ["leader.changed"]


def test_the_backlog_and_the_log_are_bounded(db, monkeypatch):
    monkeypatch.setattr(sending, "MOST_WAITING", 3)
    monkeypatch.setattr(sending, "MOST_LOGGED", 2)
    receiver = add_receiver("https://program.example/")
    ids = [receiver.deliveries.create(event="test").pk for _ in range(7)]
    Delivery.objects.filter(pk=ids[4]).update(at=timezone.now() - timedelta(days=8))
    sending.prune()
    assert dict(Delivery.objects.values_list("pk", "state")) == dict(
        zip(ids[3:], ["dropped", "dropped", "waiting", "waiting"], strict=True)
    )


@pytest.mark.stress
def test_killing_the_worker_in_mid_delivery_loses_nothing(site, new_hook):
    hook = new_hook().start()
    hook.hold.clear()
    site.env["no_proxy"] = "127.0.0.1"
    matches = site.python(
        "from tests.arena_site.announcements.listeners import add_receiver;"
        "from tests.arena_site.announcements.test_sending import category, one_event;"
        f"chess = category(); add_receiver({hook.url!r}, topics=['results']);"
        "print([one_event(chess, name) for name in ('Bob', 'Cat', 'Dan')])"
    )
    worker = site.start("worker")
    eventually(lambda: hook.requests)
    os.killpg(worker.pid, signal.SIGKILL)
    worker.wait()
    hook.hold.set()
    # Spares the test the 15 seconds after which the sender is taken for dead.
    site.sql("UPDATE announcements_receiver SET seen_at = '2000-01-01 00:00:00'")
    site.start("worker")
    site.start("worker")
    eventually(lambda: not site.sql("SELECT 1 FROM announcements_delivery WHERE state = 'waiting'"))
    assert match_ids(hook) == matches * 2
    assert hook.events[0] == hook.events[1]
    assert SECRET not in site.log.read_text()
