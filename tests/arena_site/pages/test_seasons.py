"""Seasons and honours, as visitors and programs see them."""

import re
from datetime import UTC, datetime

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from playwright.sync_api import expect

from contests.models import Match, Player
from contests.players.anonymising import anonymise
from contests.players.merging import merge_players
from contests.running import lifecycle
from contests.transactions import reading, writing
from ratings.categories import create_category
from ratings.engine.tiers import shown
from ratings.ledger.catching_up import rebuild
from ratings.models import CategoryRules, ContestTrophy, Season
from ratings.queries.honours import Period, champions, contest_podium
from ratings.queries.lookups import read_ledgers
from ratings.queries.seasons import PublicSeason
from ratings.seasons import keeping
from tests.arena_site.pages.test_provisional_ratings import numbers
from tests.arena_site.pages.visiting import bring, ranked, read, source, walk
from tests.contests.running import hall
from tests.league import assert_exact, category, command, day, play, player

JANUARY, HALL = "/categories/chess/seasons/2025-01/", "/categories/chess/hall-of-fame/"
API = "/api/v1/categories/chess/seasons"


def contest_champions(contest):
    return champions(contest_podium(contest))


@pytest.fixture
def chess(db):
    """Ranked in a season after 2 matches, and all-time after 6. K is 40 throughout."""
    return create_category(
        name="Chess", slug="chess", preset="elo", provisional=6, seasons="monthly"
    )


@pytest.fixture
def january(chess):
    games = ["Ann Bob", "Ann Bob", "Ann Cy", "Ann Cy", "Bob Ann", "Bob Cy", "Di Ann"]
    with writing():
        bring(chess, "Cy", 2400)
        play(chess, "Cy", "Ann", played=day(0))
        return [play(chess, *game.split(), played=day(n)) for n, game in enumerate(games, 1)]


def names(players):
    return [each["name"] for each in players]


def test_a_finished_season_has_its_own_board_podium_and_recap(client, january):
    assert ranked(client, JANUARY) == [(1, "Ann", 1523), (2, "Bob", 1507), (3, "Cy", 1448)]
    season = client.get(f"{API}/2025-01").json()
    assert names(season["podium"]) == ["Ann", "Bob", "Cy"]
    assert (season["matches"], season["players"], season["finished"]) == (7, 4, True)
    feats = [season[name] for name in ("most_improved", "longest_streak", "most_active")]
    assert [(names(each["players"]), each["value"]) for each in feats] == [
        (["Bob"], 45),
        (["Ann"], 4),
        (["Ann"], 6),
    ]
    upset = season["biggest_upset"]
    assert (upset["match"], names(upset["winners"]), upset["value"]) == (
        january[4].pk,
        ["Bob"],
        109,
    )
    page = read(client, JANUARY)
    assert "Biggest upset Bob over Ann 109 points behind" in page
    assert "Not ranked 1" in page
    assert "Di 1 of 2" in page
    board = client.get(f"{API}/2025-01/board").json()["items"]
    # Cy's win in December is no part of it.
    assert board[2]["form"] == ["loss"] * 3
    assert source(client, f"{JANUARY}board.csv").splitlines()[1].startswith("1,Ann,152")


def test_a_season_is_searched_and_filtered_as_any_board(client, january):
    Player.objects.filter(name__in=["Bob", "Cy"]).update(country="NO")
    assert ranked(client, f"{JANUARY}?q=bo") == [(2, "Bob", 1507)]
    rows = client.get(f"{API}/2025-01/board?country=NO").json()["items"]
    assert [(row["local_rank"], row["rank"]) for row in rows] == [(1, 2), (2, 3)]
    assert "board.csv?country=NO" in source(client, f"{JANUARY}?country=NO", "board")
    assert "Ann" not in source(client, f"{JANUARY}board.csv?country=NO")


def test_nothing_gives_away_a_season_rating_below_the_seasons_threshold(client, chess):
    """Di's wins over Ann would be the biggest upset and the most improved."""
    CategoryRules.objects.update(provisional_matches=50, season_matches=4)
    with writing():
        for number, game in enumerate(["Ann Bob"] * 5 + ["Di Ann"] * 3, 1):
            play(chess, *game.split(), played=day(number))
    with reading():
        board = PublicSeason(read_ledgers()[0].category, Period(2025, 1, 1)).board
    hidden, public = (shown(board.standing(player(name).pk).rating) for name in ("Di", "Bob"))
    replies = walk(client)
    assert not [
        address
        for address, text in replies.items()
        if hidden in numbers(text) - set(Match.objects.values_list("pk", flat=True))
    ]
    assert public in numbers(replies[JANUARY])
    assert public not in numbers(replies["/categories/chess/"].partition('id="beside"')[0])
    season = client.get(f"{API}/2025-01").json()
    assert season["biggest_upset"] is season["most_improved"] is None
    assert "Di" not in names(season["podium"])


def test_a_season_ends_on_the_stroke_of_local_midnight_though_pages_are_cached(
    client, chess, monkeypatch
):
    command("configure", "--time-zone", "Asia/Kathmandu")

    def set_clock(*time):
        monkeypatch.setattr(timezone, "now", lambda: datetime(2025, 1, 31, *time, tzinfo=UTC))

    set_clock(18, 14, 59)
    for number in (1, 2):
        play(chess, "Ann", "Bob", played=day(number))
    keeping.keep_seasons()
    watch = source(client, JANUARY).partition('data-watch hx-get="')[2].partition('"')[0]
    assert "Last day" in read(client, JANUARY)
    assert "Nobody has won anything yet" in read(client, HALL)
    assert "Trophies" not in read(client, "/players/ann/")
    assert "HX-Trigger" not in client.get(watch)
    set_clock(18, 15)
    assert client.get(watch)["HX-Trigger"] == "stale"
    assert "Champion Ann" in read(client, JANUARY)
    assert "January 2025 1 Ann" in read(client, HALL)
    assert "1 January 2025 Chess · Season" in read(client, "/players/ann/")
    assert client.get("/categories/chess/seasons/").url == "/categories/chess/seasons/2025-02/"
    assert "The season is wide open" in read(client, "/categories/chess/seasons/2025-02/")


def test_a_visit_writes_nothing_and_rates_only_a_short_season(client, chess, monkeypatch):
    address = client.get("/categories/chess/seasons/").url
    play(chess, "Ann", "Bob")
    play(chess, "Ann", "Bob")
    with CaptureQueriesContext(connection) as queries:
        assert ranked(client, address)[0] == (1, "Ann", 1538)
    assert queries
    verbs = {each["sql"].split()[0] for each in queries}
    assert verbs <= {"SELECT", "WITH", "DECLARE", "BEGIN", "COMMIT"}
    # A WITH may also lead to a write.
    assert not [each for each in queries if re.search(r"\b(INSERT|UPDATE|DELETE)\b", each["sql"])]

    monkeypatch.setattr(keeping, "is_longer_than", lambda *edges: True)
    monkeypatch.setattr(keeping, "MOST_AT_ONCE", 0)
    play(chess, "Ann", "Bob")
    assert "This season is being worked out" in read(client, address)
    keeping.keep_seasons()
    play(chess, "Bob", "Ann")
    assert "Updating." in read(client, address)
    assert ranked(client, address)[0] == (1, "Ann", 1553)
    keeping.keep_seasons()
    assert "Updating." not in read(client, address)
    assert ranked(client, address)[0] == (1, "Ann", 1527)


@pytest.mark.parametrize("key", ["2025", "2025-q1", "2025-13", "2999-01", "0001-01", "x"])
def test_what_is_no_season_is_not_found(client, chess, key):
    for address in (f"/categories/chess/seasons/{key}/", f"{API}/{key}", f"{API}/{key}/board"):
        assert client.get(address).status_code == 404


def test_a_category_without_seasons_has_a_hall_of_fame_and_no_seasons(client, db):
    category()
    assert "An admin can also turn on seasons" in read(client, HALL)
    assert client.get(API).json()["items"] == []
    assert client.get("/categories/chess/seasons/").status_code == 404
    assert client.get(JANUARY).status_code == 404


def test_equal_ratings_share_a_place_and_names_stay_text(client, chess):
    for number in (1, 2):
        play(chess, ["<b>Ann", "Bob"], ["Cy", "Di"], played=day(number))
    podium = client.get(API).json()["items"][1]["podium"]
    assert [each["place"] for each in podium] == [1, 1, 3, 3]
    for address in (JANUARY, HALL, "/categories/chess/"):
        assert "<b>Ann" not in source(client, address)
        assert "&lt;b&gt;Ann" in source(client, address)


def finished(format_, players):
    contest = hall.started(format_, players)
    while hall.now_is(contest).unplayed:
        table = hall.now_is(contest).unplayed[0]
        hall.beats(contest, *sorted([str(table.first), str(table.second)]))
    assert contest_champions(contest) == []
    lifecycle.finish(contest)
    return contest


def test_a_contests_podium_follows_its_results_and_its_state(client, january):
    contest = finished("round-robin", ["Di", "Cy", "Bob", "Ann"])
    assert "Ann 1 Bob 2 Cy 3" in read(client, "/contests/open/")
    table = hall.table_of(contest, "Ann", "Bob")
    Match.objects.get(pk=table.match_id).participants.filter(place=1).update(place=3)
    assert names(client.get("/api/v1/contests/open/podium").json()["items"]) == ["Bob", "Ann", "Cy"]
    trophies = client.get("/api/v1/players/bob/trophies").json()["items"]
    assert [(each["place"], each["contest"], each["season"]) for each in trophies] == [
        (1, "open", None),
        (2, None, "2025-01"),
    ]
    assert "Ann 1 1 – Bob 1 1 – Cy – – 2" in read(client, HALL)
    assert "1 Open Chess" in read(client, "/players/bob/trophies/")
    assert_exact()
    lifecycle.reopen(contest)
    assert contest_champions(contest) == []
    lifecycle.finish(contest)
    lifecycle.delete_contest(contest)
    assert not ContestTrophy.objects.exists()


def test_a_rebuild_mends_a_podium_and_never_takes_it_away(january):
    contest, seen = finished("knockout", ["Ann", "Bob"]), set()
    before = contest_champions(contest)
    ContestTrophy.objects.update(place=3)
    rebuild(lambda *progress: seen.add(ContestTrophy.objects.count()))
    assert (seen, contest_champions(contest)) == ({2}, before)


def test_trophies_follow_a_merge_and_come_back_from_a_backup(client, january, tmp_path):
    contest = finished("knockout", ["Ann", "Bob", "Cy", "Di"])
    merge_players(duplicate=player("Ann"), survivor=player("Anne"))
    command("backup", tmp_path / "site.zip")
    command("restore", tmp_path / "site.zip", "--overwrite")
    assert [each.name for each in contest_champions(contest)] == ["Anne"]
    assert client.get("/api/v1/players/anne/trophies").json()["count"] == 2
    assert Season.objects.stale().count() == 0


def test_an_anonymised_champion_is_named_nowhere(client, january):
    anonymise(player("Ann"))
    assert not [
        address
        for address, text in walk(client).items()
        if "Ann<" in text or '"name": "Ann"' in text
    ]


def test_an_open_season_follows_a_correction_and_keeps_its_search(open_page, january):
    page = open_page()
    page.goto(JANUARY)
    page.get_by_label("Find a player").fill("cy")
    expect(page.locator(".board .name")).to_have_text(["Cy"])
    expect(page.locator(".podium .place-1 .name")).to_have_text("Ann")
    Match.objects.filter(pk__in=[match.pk for match in january[2:4]]).delete()
    expect(page.locator(".podium .place-1 .name")).to_have_text("Bob", timeout=15_000)
    expect(page.locator(".feats li").first).to_contain_text("Bob")
    expect(page.locator("#on-the-way .name")).to_have_text(["Cy"])
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
