import json
import re
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection
from django.db.models import F

from contests.models import Category, Match, Player, Token
from ratings.ledger import catching_up
from tests import league
from tests.arena_site.api.bots import Bot, duel


@pytest.fixture
def chess(db):
    return league.category(provisional=2)


@pytest.fixture
def bot(boss, chess):
    return Bot(boss.user)


def at_once(call, times):
    def in_thread(number):
        try:
            return call()
        finally:
            connection.close()

    with ThreadPoolExecutor(6) as pool:
        return list(pool.map(in_thread, range(times)))


def test_a_match_is_recorded_corrected_and_voided(bot, chess):
    reply = bot.record(duel(played="2025-03-14", first_side=1))
    assert (reply.status_code, league.ratings(chess)) == (201, {"Ann": 1520, "Bob": 1480})
    path = f"/{reply.json()['id']}"

    match = bot.send("PATCH", path, {"sides": duel("Bob", "Ann")["sides"]}).json()
    assert league.ratings(chess) == {"Ann": 1480, "Bob": 1520}
    assert (match["played"], match["first_side"]) == ("2025-03-14", 2)

    assert bot.send("POST", f"{path}/void").json()["status"] == "void"
    assert league.ratings(chess) == {}


def test_scores_give_the_places_as_the_category_counts_them(bot):
    Category.objects.update(lower_score_wins=True)
    sides = [{"players": [name], "score": n} for name, n in [("A", 72), ("B", 68), ("C", 72)]]
    reply = bot.record({"category": "chess", "sides": sides})
    assert [side["place"] for side in reply.json()["sides"]] == [2, 1, 2]


def test_a_reply_gives_no_provisional_rating_away(bot):
    winners = [bot.record(duel()).json()["sides"][0]["players"][0] for _ in range(3)]
    shown = [(winner["rating"], winner["change"]) for winner in winners]
    assert shown == [(None, None), (1538, None), (1553, 15)]


@pytest.mark.parametrize(("other_day", "rating"), [("01", None), ("02", 1538), ("03", 1538)])
def test_a_reply_waits_only_for_the_replay_of_earlier_matches(bot, monkeypatch, other_day, rating):
    bot.record(duel(played="2025-02-01"))
    bot.record(duel(played="2025-03-02"), key="again")
    monkeypatch.setattr(catching_up, "catch_up", lambda category_id: None)
    assert bot.record(duel("Bob", "Cy", played=f"2025-03-{other_day}")).json()["updating"]
    reply = bot.record(duel(played="2025-03-02"), key="again").json()
    assert (reply["sides"][0]["players"][0]["rating"], reply["updating"]) == (rating, not rating)


def test_external_ids_tell_namesakes_apart(bot):
    first, second = ({"name": "Sam", "external_id": number} for number in ("1", 2))
    assert bot.record(duel(first, second)).status_code == 201
    assert bot.record(duel({"external_id": "2"}, first)).status_code == 201
    assert "More than one" in bot.record(duel("Sam", "Bob")).json()["detail"]
    assert Player.objects.count() == 2


def test_concurrent_retries_store_one_match(bot):
    replies = at_once(lambda: bot.record(duel(), key="game-1"), 12)
    assert {(reply.status_code, reply.json()["id"]) for reply in replies} == {
        (201, Match.objects.get().pk)
    }
    assert sum("Idempotent-Replayed" not in reply for reply in replies) == 1


def test_a_key_is_refused_for_another_request_but_free_for_another_token(bot, boss):
    bot.record(duel(), key="game-1")
    assert bot.record(duel("Bob", "Ann"), key="game-1").status_code == 409
    assert bot.record(json.dumps(duel(), indent=2, sort_keys=True), "game-1").status_code == 201
    assert Match.objects.count() == 1
    Bot(boss.user).record(duel(), key="game-1")
    assert Match.objects.count() == 2


def test_a_late_retry_undoes_nothing_done_since(bot):
    path = f"/{bot.record(duel(), key='game').json()['id']}"
    bot.send("POST", f"{path}/void", key="void")
    bot.send("PATCH", path, {"status": "played"})
    assert bot.send("POST", f"{path}/void", key="void").json()["status"] == "played"
    Match.objects.all().delete()
    assert bot.record(duel(), key="game").status_code == 410
    assert not Match.objects.exists()


def test_a_refused_write_leaves_its_key_free(bot):
    assert bot.record(duel("Ann", "ann"), key="game").status_code == 422
    assert bot.record(duel(), key="game").status_code == 201


def test_writes_are_limited_for_each_token(bot, boss, settings):
    settings.ARENA_API_WRITES_PER_MINUTE = 4
    replies = at_once(lambda: bot.record(duel()), 10)
    refused = [reply for reply in replies if reply.status_code == 429]
    assert (len(refused), Match.objects.count()) == (6, 4)
    assert all(1 <= int(reply["Retry-After"]) <= 60 for reply in refused)
    assert Bot(boss.user).record(duel()).status_code == 201
    Token.objects.update(minute_began_at=F("minute_began_at") - timedelta(minutes=1))
    assert bot.record(duel()).status_code == 201


def test_a_token_carries_its_users_permissions(chess, staff, scorekeeper):
    path = f"/{league.play(chess, 'Ann', 'Bob').pk}"
    writes = [("POST", "", duel()), ("PATCH", path, {}), ("POST", f"{path}/void")]
    reader, keeper = Bot(staff("view_match").user), Bot(scorekeeper.user)
    assert [reader.send(*write).status_code for write in writes] == [403] * 3
    assert [keeper.send(*write).status_code for write in writes] == [201, 200, 200]
    assert "no player “Cy”" in keeper.record(duel("Ann", "Cy")).json()["detail"]
    scorekeeper.user.is_active = False
    scorekeeper.user.save()
    assert [keeper.send(*write).status_code for write in writes] == [401] * 3


def test_an_admins_session_is_no_token(chess, boss):
    assert boss.post("/api/v1/matches", duel(), "application/json").status_code == 401


def test_a_token_is_shown_once_stored_hashed_and_revoked(bot, boss):
    client, tokens = boss, "/admin/contests/token/"
    page = client.post(f"{tokens}add/", {"name": "Kiosk", "user": boss.user.pk})
    bot.secret = re.search(r"arena_[\w-]{43}", page.text).group()
    token = Token.objects.get(name="Kiosk")
    assert "no-store" in page["Cache-Control"]
    assert bot.secret not in client.get(f"{tokens}{token.pk}/change/").text
    assert bot.secret not in str(Token.objects.values())
    assert bot.record(duel()).status_code == 201
    client.post(tokens, {"action": "revoke", "_selected_action": token.pk})
    assert bot.record(duel()).status_code == 401


def test_only_a_superuser_handles_other_users_tokens(bot, boss, staff):
    client, tokens = staff("add_token", "change_token"), "/admin/contests/token/"
    client.post(f"{tokens}add/", {"name": "Borrowed", "user": boss.user.pk})
    client.post(tokens, {"action": "revoke", "_selected_action": bot.token.pk})
    assert list(Token.objects.values_list("name", "revoked_at")) == [("Game server", None)]


def with_side(**side):
    return {"category": "chess", "sides": [{"players": ["Ann"], **side}, duel()["sides"][1]]}


@pytest.mark.parametrize(
    "body",
    [
        "",
        "[" * 5000,
        "[]",
        duel("\x00"),
        duel("\ud800"),
        duel("x" * 201),
        duel({}),
        duel({"external_id": 10**200}),
        duel("Ann", "ANN"),
        duel(category="\x00go"),
        duel(category="\udfff"),
        duel(played="14/03/2025"),
        duel(played="\ud800"),
        duel(played="9999-12-31T23:59:59-23:59"),
        duel(played="0001-01-01T00:00+23:59"),
        duel(first_side=3),
        duel(winer="Ann"),
        duel(**{"\ud800": 1}),
        with_side(),
        with_side(score=1),
        with_side(place=True),
        with_side(place=10**30),
        with_side(place=1, score=float("nan")),
        with_side(place=1, score=10**400),
    ],
    ids=lambda body: ascii(body)[-40:],
)
def test_a_bad_request_is_refused_and_stores_nothing(bot, body):
    reply = bot.record(body, key="game")
    assert reply.status_code in {400, 422}
    assert reply.json()["detail"]
    assert not Player.everything.exists()


def test_a_match_that_is_not_there_is_a_404(bot):
    assert bot.send("POST", f"/{10**30}/void").status_code == 404


def test_a_correction_that_gives_a_version_must_give_the_present_one(bot, client):
    match = bot.record(duel()).json()
    path, seen = f"/{match['id']}", {"version": match["version"]}
    corrected = bot.send("PATCH", path, {"title": "Final", **seen}, key="1").json()
    assert bot.send("PATCH", path, {"title": "Final", **seen}, key="1").json() == corrected
    assert client.get(f"/api/v1/matches{path}").json()["version"] == corrected["version"]
    stale = bot.send("PATCH", path, {"title": "Semi", **seen})
    assert (stale.status_code, stale.json()["match"]) == (409, corrected)
    assert bot.send("PATCH", path, {"title": "Semi"}).json()["title"] == "Semi"


def test_an_id_alone_finds_a_player_but_creates_none(bot):
    by_id = duel({"external_id": "jo@example.org"})
    refusal = bot.record(by_id)
    assert (refusal.status_code, Player.objects.count()) == (422, 0)
    assert "A new player needs a name" in refusal.json()["detail"]
    Player.objects.create(name="Jo", external_id="jo@example.org")
    assert bot.record(by_id).json()["sides"][0]["players"][0]["name"] == "Jo"
