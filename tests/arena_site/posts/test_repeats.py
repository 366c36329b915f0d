from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test import Client
from django.utils import timezone

from arena_site.posts import repeats
from contests.models import AnsweredPost, Category, Match, Player, Site, Upload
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


def test_the_same_result_from_the_next_form_is_a_second_match(boss, game):
    following = values(boss.post(ADD, game, follow=True))
    boss.post(ADD, game | {repeats.TOKEN: following[repeats.TOKEN]})
    assert Match.objects.count() == 2


@pytest.fixture
def held(monkeypatch):
    """For each post that was watched, whether its view ran in a transaction."""
    found, run = [], repeats._run
    monkeypatch.setattr(
        repeats, "_run", lambda view: found.append(connection.in_atomic_block) or run(view)
    )
    return found


def test_a_visitor_or_a_password_does_not_hold_the_write_lock(boss, game, held):
    token = {repeats.TOKEN: "one rendering"}
    for url in (ADD, "/", "/login/"):
        Client().post(url, game)
    boss.post("/login/", token | {"username": "boss", "password": "guess"})
    boss.post("/admin/password_change/", token | {"old_password": "guess"})
    boss.post(ADD, game)
    assert held == [False, True]


def test_a_contests_file_is_read_outside_the_lock_and_may_be_refused_twice(boss, game, held):
    form = {repeats.TOKEN: "one rendering", "name": "Cup", "category": Category.objects.get().pk}
    for _try in range(2):
        file = SimpleUploadedFile("a.csv", b"colour\nred")
        page = boss.post("/admin/contests/contest/import/", form | {"file": file})
        assert "Nothing was imported" in page.text
    assert held == [False, False]


def test_only_a_post_that_changes_something_retires_the_cached_pages(boss, game):
    before, form = Site.load().version, values(boss.get(NEW_PLAYER), "player_form")
    assert "Another player has this name" in said(boss.post(NEW_PLAYER, form | {"name": "Ann"}))
    assert Site.load().version == before
    boss.post(NEW_PLAYER, form | {"name": "Cat"})
    assert Site.load().version != before


def test_an_upload_that_never_finished_is_not_said_to_count(boss, monkeypatch):
    monkeypatch.setattr(repeats, "LONGEST_WAIT_SECONDS", 0)
    url, form = "/admin/contests/import/add/", {repeats.TOKEN: "one", "category": "Chess"}
    for _try in range(2):
        AnsweredPost.objects.update(location="")
        file = SimpleUploadedFile("a.csv", b"winner,loser\nAnn,Bob")
        page = boss.post(url, form | {"file": file}, follow=True)
    assert "has not finished" in said(page)
