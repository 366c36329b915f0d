from datetime import timedelta

import pytest
from django.db.models import Count, Max, Min
from django.utils import timezone

from arena_site import demo
from arena_site.demo.logins import invite_first_member
from arena_site.members.joining import link
from contests.models import Category, Contest, Job, Match, Participant, Player, Report, Revision
from ratings.models import Flag
from ratings.queries.honours import season_podiums
from tests import league
from tests.arena_site.members.joining import phone_that_used, who

pytestmark = pytest.mark.django_db


def test_the_demo_shows_every_kind_of_match_and_player():
    demo.create_demo()

    league.assert_exact()
    assert len(season_podiums(Category.objects.get(slug="table-tennis").pk)) >= 20
    assert not Job.objects.exists()
    assert not Revision.objects.exists()
    assert {c.rules.system for c in Category.objects.all()} == {
        "adaptive",
        "elo",
        "glicko2",
        "expected-rank",
    }
    span = Match.objects.aggregate(first=Min("played_at"), last=Max("played_at"))
    assert timedelta(0) <= timezone.now() - span["last"] < timedelta(days=1)
    assert span["last"] - span["first"] > timedelta(days=725)
    shapes = Participant.objects.values("match").annotate(sides=Max("side"), players=Count("pk"))
    assert {(2, 2), (2, 4), (3, 9), (8, 8)} <= set(shapes.values_list("sides", "players"))
    for category in Category.objects.exclude(slug="coding"):
        board = league.board(category)
        assert 15 < len(board.ranked()) < len(board.ranked(inactive=True))
    assert len(league.board(Category.objects.get(slug="chess")).on_the_way()) >= 3
    assert {"draft", "running", "finished"} == set(Contest.objects.values_list("state", flat=True))
    assert Contest.objects.upcoming().count() == 2
    assert sorted(Report.objects.values_list("state", flat=True)) == [
        "disputed",
        "objection",
        "pending",
    ]
    assert Report.objects.get(state="pending").times_out_at
    assert [flag.category.slug for flag in Flag.objects.waiting()] == ["table-tennis"]
    player, secret = invite_first_member()
    assert player.user.is_active
    assert who(phone_that_used(link("", secret))) == player.slug


def test_a_demo_that_fails_part_way_leaves_nothing(monkeypatch):
    monkeypatch.setattr(demo, "GAMES", [demo.GAMES[-1]] * 2)
    with pytest.raises(Exception, match="already exists"):
        demo.create_demo()
    assert not Category.objects.exists()
    assert not Player.objects.exists()
