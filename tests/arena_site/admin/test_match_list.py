import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from arena_site.admin import match_actions
from contests.models import Match
from ratings.ledger.catching_up import watching_replays
from tests import league
from tests.arena_site.admin.pages import LIST, act, page_of, said, send


@pytest.fixture
def matches(chess):
    return [
        league.play(chess, "Ann", "Bob", played=league.day(1), scores=[11, 7]),
        league.play(chess, "Bob", "Zoë", played=league.day(2), title="Cup final"),
        league.play(chess, "Zoë", "Ann", "Dan", played=league.day(3)),
        league.play(league.category("go"), "Ann", "Bob", played=league.day(4), status="forfeit"),
    ]


@pytest.mark.parametrize("few_players", [500, 0])
@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ({}, [3, 2, 1, 0]),
        ({"q": "zoe"}, [2, 1]),
        ({"q": "ann, zoe"}, [2]),
        ({"q": "CUP"}, [1]),
        ({"q": "nobody"}, []),
        ({"q": "9" * 30}, []),
        ({"status": "forfeit"}, [3]),
        ({"since": "2025-01-02", "until": "2025-01-03"}, [2, 1]),
        ({"since": "0001-01-01", "until": "9999-12-31", "q": ",", "status": ""}, [3, 2, 1, 0]),
        ({"since": "yesterday"}, []),
    ],
)
def test_search_and_filters(boss, matches, monkeypatch, few_players, query, expected):
    monkeypatch.setattr("arena_site.admin.matches.FEW_PLAYERS", few_players)
    assert boss.get(LIST, query).context["cl"].result_list == [matches[n] for n in expected]


def test_a_match_is_found_by_its_number_and_told_in_one_line(boss, matches):
    assert "Ann beat Bob, 11–7" in said(boss.get(LIST, {"q": f"#{matches[0].pk}"}))
    assert "won, among 3 players" in said(boss.get(LIST))


def test_the_list_runs_the_same_queries_however_long(boss, chess, matches):
    def queries():
        with CaptureQueriesContext(connection) as captured:
            boss.get(LIST)
        return len(captured)

    few = queries()
    for _ in range(10):
        league.play(chess, "Ann", "Bob")
    assert queries() == few


def test_counting_stops_but_every_page_can_be_reached(boss, matches, monkeypatch):
    monkeypatch.setattr("arena_site.admin.matches.MOST_COUNTED", 2)
    monkeypatch.setattr("arena_site.admin.matches.MatchAdmin.list_per_page", 1)
    assert "More than 2 matches" in said(boss.get(LIST))
    assert boss.get(LIST, {"p": 4}).context["cl"].result_list == [matches[0]]


def test_each_action_is_one_replay(boss, chess, matches):
    before, go = league.ratings(chess), matches[3].category
    steps = [
        ("void", {}, 1, "Voided 2 matches."),
        ("unvoid", {}, 1, "Unvoided 2 matches."),
        ("move", {"post": "yes", "destination": go.pk}, 2, "Moved 2 matches to Go."),
        ("delete_selected", {"post": "yes"}, 1, "Deleted 2 matches."),
    ]
    for action, confirmed, categories, message in steps:
        with watching_replays() as replays:
            response = act(boss, action, matches[:2], **confirmed)
        assert len({replay.category_id for replay in replays}) == len(replays) == categories
        assert message in said(response)
        assert (league.ratings(chess) == before) == (action == "unvoid")
        if action == "void":
            assert "ratings moved in 1 later match, and for 4 players" in said(response)
        league.assert_exact()
    assert league.ratings(go) == {}


def test_unvoiding_gives_back_the_status_that_a_match_had(boss, matches):
    send(boss, page_of(matches[0]), status="unrated")
    send(boss, page_of(matches[0]), status="void")
    send(boss, page_of(matches[0]), title="Disputed")
    act(boss, "void", matches)
    act(boss, "unvoid", matches)
    statuses = Match.objects.order_by("pk").values_list("status", flat=True)
    assert list(statuses) == ["unrated", "played", "played", "forfeit"]


@pytest.mark.parametrize("action", ["move", "delete_selected"])
def test_moving_and_deleting_ask_first(boss, matches, action):
    assert "Ann beat Bob, 11–7" in said(act(boss, action, matches[:1]))
    assert Match.objects.filter(category=matches[0].category).count() == 3


def test_selecting_all_means_all_that_the_filters_show(boss, chess, matches):
    act(boss, "void", matches[:1], f"{LIST}?category={chess.pk}&q=ann", select_across=1)
    assert set(Match.objects.filter(status="void")) == {matches[0], matches[2]}


def test_a_list_that_grew_after_the_question_is_asked_about_again(boss, matches):
    response = act(boss, "delete_selected", matches[:1], select_across=1, post="yes", count=3)
    assert "Delete 4 matches" in said(response)
    assert Match.objects.count() == 4


def test_too_many_at_once_are_refused(boss, matches, monkeypatch):
    monkeypatch.setattr(match_actions, "MOST_AT_ONCE", 3)
    assert "at most 3 matches" in said(act(boss, "void", matches))
    assert not Match.objects.filter(status="void").exists()
