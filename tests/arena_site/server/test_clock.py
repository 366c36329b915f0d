"""The clock is set back by a day."""

from datetime import timedelta

import pytest
from django.core.exceptions import ValidationError
from django.utils import timezone

from arena_site.announcements.models import Receiver
from arena_site.server.timers import restart_timers
from contests.core.lease import Lease
from contests.models import Token
from contests.players import logins
from contests.reports import filing
from ratings.ledger import catching_up
from ratings.models import Ledger, StaleMark
from tests import league
from tests.arena_site.admin.test_login import log_in
from tests.arena_site.announcements.listeners import add_receiver
from tests.reporting import report, with_logins


@pytest.fixture
def set_clock(monkeypatch, db):
    real = timezone.now

    def shift(**by):
        for name in ("django.utils.timezone.now", "axes.handlers.proxy.now"):
            monkeypatch.setattr(name, lambda: real() + timedelta(**by))

    return shift


def test_a_token_writes_again_within_its_limit(set_clock, admin_user, settings):
    settings.ARENA_API_WRITES_PER_MINUTE = 1
    token = Token(user=admin_user, name="bot")
    token.issue()
    assert [bool(token.count_write()) for _ in range(2)] == [False, True]
    set_clock(days=-1)
    assert [bool(token.count_write()) for _ in range(2)] == [False, True]


def test_a_dead_process_s_lease_can_be_taken(set_clock):
    lease = Lease(Ledger.objects.filter(pk=league.category().pk))
    assert [lease.take(), lease.take()] == [True, False]
    set_clock(days=-1)
    assert [lease.take(), lease.take()] == [True, False]


def test_a_lockout_ends_after_its_usual_time(set_clock, admin_user):
    for _ in range(5):
        log_in("guess")
    set_clock(days=-1)
    restart_timers()
    assert log_in("password") == 429
    set_clock(days=-1, minutes=16)
    assert log_in("password") == 302


def test_announcements_and_a_forgotten_replay_go_on(set_clock, monkeypatch):
    chess, receiver = league.category(), add_receiver("http://127.0.0.1/", paused=True)
    with monkeypatch.context() as crashed:
        crashed.setattr(catching_up, "catch_up", lambda category_id: None)
        league.play(chess, "Ann", "Bob")
    set_clock(days=-1)
    restart_timers()
    set_clock(days=-1, seconds=5)
    catching_up.sweep_marks()
    assert not StaleMark.objects.exists()
    assert Receiver.objects.get(due_at__lte=timezone.now()) == receiver


def test_players_may_report_and_ask_to_join_again(set_clock, monkeypatch):
    monkeypatch.setattr(filing, "REPORTS_PER_HOUR", 1)
    monkeypatch.setattr(logins, "REQUESTS_PER_HOUR", 1)
    chess = league.category()
    with_logins("Ann", "Bob", "Cy")
    actions = [
        lambda name: report("Ann", chess, "Ann", name),
        lambda name: logins.ask_to_join(
            name=name, has_played=False, browser=name, address_hash="a"
        ),
    ]
    for action in actions:
        set_clock()
        action("Bob")
        with pytest.raises(ValidationError):
            action("Cy")
        set_clock(days=-1)
        action("Cy")
