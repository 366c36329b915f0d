from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.utils import timezone

from contests.models import AnsweredPost, Match, Player, Upload
from tests import league
from tests.arena_site.admin.pages import ADD, field, said, values
from tests.logins import logged_in

PLAYERS = "/admin/contests/player/"
NEW_PLAYER = f"{PLAYERS}add/"


@pytest.fixture
def game(boss):
    league.category("chess"), league.player("Ann"), league.player("Bob")
    return values(boss.get(ADD)) | field("Ann", "Bob") | {"outcome": "first"}


def test_posts_that_arrive_together_count_once_and_get_one_answer(boss, game):
    def post(client):
        try:
            return client.post(ADD, game)["Location"]
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as pool:
        answers = set(pool.map(post, [logged_in(boss.user) for _ in range(4)]))
    assert answers == {f"{ADD}?saved={Match.objects.get().pk}"}


def test_a_refused_post_may_be_sent_again(boss, game):
    game["side2_player1"] = "Cat"
    assert "No player is called" in said(boss.post(ADD, game))
    league.player("Cat")
    boss.post(ADD, game)
    assert Match.objects.count() == 1


def test_a_write_and_its_receipt_are_stored_together(boss, game, monkeypatch):
    monkeypatch.setattr(AnsweredPost, "save", lambda self: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        boss.post(ADD, game)
    assert not Match.objects.exists()


def test_a_receipt_holds_no_name_and_expires(boss):
    old = AnsweredPost.objects.create(pk="old", created_at=timezone.now() - timedelta(days=15))
    url = f"{NEW_PLAYER}?_changelist_filters=q%3DKowalski"
    form = values(boss.get(url), "player_form") | {"name": "Kowalski"}
    assert "Kowalski" in boss.post(url, form)["Location"]
    again = boss.post(url, form, follow=True)
    assert "already been sent" in said(again)
    assert Player.objects.count() == 1
    assert AnsweredPost.objects.exclude(pk=old.pk).get().location == PLAYERS
    assert AnsweredPost.objects.count() == 1


def test_an_upload_sent_twice_is_one_upload_and_another_file_is_another(boss):
    url = "/admin/contests/import/add/"
    form = {"csrfmiddlewaretoken": "one rendering", "category": "Chess"}
    answers = [
        boss.post(url, form | {"file": SimpleUploadedFile("a.csv", b"winner,loser\n" + row)}).url
        for row in (b"Ann,Bob", b"Ann,Bob", b"Ann,Cat")
    ]
    assert answers[0] == answers[1] != answers[2]
    assert Upload.objects.count() == 2
