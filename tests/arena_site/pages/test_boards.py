import csv
import io
import random
import re

import pytest

from arena_site.pages.query_params import PAGE_SIZE
from contests.models import Match, Player
from contests.transactions import reading, writing
from ratings.boards import Boards
from ratings.ledger import replay
from ratings.ledger.points import END, Point, micros
from ratings.models import CategoryRules, Entry
from ratings.queries.lookups import read_ledgers
from ratings.queries.recent_results import latest_finishes
from tests.arena_site.pages.visiting import bring, change_rules, crowd, ranked, read, source
from tests.league import category, day, play, player

CHESS = "/categories/chess/"


def test_one_more_tied_player_than_a_page_holds_are_each_listed_once_with_rank_one(client, db):
    crowd(category(), [1500] * (PAGE_SIZE + 1))
    for board in (CHESS, "/"):
        first, second = ranked(client, board), ranked(client, f"{board}?page=2")
        assert (len(first), len(second)) == (PAGE_SIZE, 1)
        assert first + second == [(1, f"P{number:03}", 1500) for number in range(PAGE_SIZE + 1)]


def test_a_row_has_tier_rating_deviation_matches_and_form(client, db):
    chess = category(preset="glicko2")
    play(chess, "Ann", "Bob", played=day(1))
    assert "1 Ann Gold 1662 ±290 1 W 2 Bob Silver 1338 ±290 1 L" in read(client, CHESS)


def test_those_on_the_way_are_listed_apart_by_progress_with_their_record(client, db):
    chess = category(provisional=30)
    play(chess, "Ann", "Bob")
    play(chess, "Cat", "Bob")
    play(chess, "Cat", "Bob", places=[1, 1])
    for board in (CHESS, "/"):
        page = read(client, board)
        assert "Nobody has a rank yet" in page
        assert "Bob 3 of 30 0–1–2 Cat 2 of 30 1–1–0 Ann 1 of 30 1–0–0" in page


def test_an_empty_board_says_what_to_do(client, db):
    assert "Create a category" in read(client, "/")
    category()
    assert "Enter a result" in read(client, CHESS)


def test_the_home_page_has_the_overall_board_the_categories_and_the_latest_results(client, db):
    chess, darts = category(), category("darts", "elo-steady")
    play(chess, "Ann", "Bob", scores=[3, 1], played=day(1))
    play(darts, "Ann", "Cat", played=day(2))
    play(darts, "Cat", "Bob", played=day(3), status="void")
    assert ranked(client, "/") == [(1, "Ann", 1520), (2, "Bob", 1480), (2, "Cat", 1480)]
    page = read(client, "/")
    assert "Darts Led by Ann 2 ranked" in page
    assert "results Ann beat Cat Darts · 2 Jan 2025 Ann beat Bob Chess" in page


@pytest.mark.parametrize("search", ["zoe", "ZOË", " o'n  zo ", "o’n"])
def test_a_search_keeps_true_ranks_whatever_the_case_accents_or_word_order(client, db, search):
    chess = category()
    crowd(chess, [1700, 1600])
    bring(chess, "Zoë O'Neil", 1500)
    assert ranked(client, f"{CHESS}?q={search}") == [(3, "Zoë O'Neil", 1500)]


def test_wildcards_in_a_search_are_only_characters(client, db):
    crowd(category(), [1500])
    assert "Nobody here matches “%”" in read(client, f"{CHESS}?q=%25")
    assert ranked(client, f"{CHESS}?q=_") == []


def test_inactive_players_wait_behind_a_toggle_and_a_search_says_so(client, db):
    chess = category()
    play(chess, "Old", "Ann", played=day(1))
    play(chess, "Ann", "Bob", played=day(400))
    assert [name for _, name, _ in ranked(client, CHESS)] == ["Ann", "Bob"]
    assert ranked(client, f"{CHESS}?inactive=1")[0] == (1, "Old", 1520)
    assert "1 inactive player matches" in read(client, f"{CHESS}?q=old")
    assert "Nobody" not in read(client, f"{CHESS}?q=old")


def test_a_board_whose_ranked_players_are_all_inactive_says_so(client, db):
    chess = category(provisional=2)
    play(chess, "Old", "Ann", played=day(1))
    play(chess, "Old", "Bob", played=day(1))
    play(chess, "Cat", "Dan", played=day(400))
    assert "No active player has a rank. Show inactive players On the way" in read(client, CHESS)


def test_a_search_finds_those_who_are_not_on_the_board(client, db):
    chess = category()
    play(chess, "Jo Ranked", "Bob")
    play(category("darts"), "Jo Darts", "Bob")
    bring(chess, "Jo Brought", 1700, matches=0)
    Player.objects.filter(pk=player("Jo Merged").pk).update(merged_into=player("Jo Roster"))
    assert "this board Jo Brought Jo Darts Jo Roster About" in read(client, f"{CHESS}?q=jo")
    assert 'href="/players/jo-roster/"' in source(client, "/?q=roster")
    assert "Nobody here" not in read(client, "/?q=roster")


def test_names_open_the_profile_on_the_category_that_they_were_listed_in(client, db):
    chess = category(provisional=2)
    play(chess, "Ann", "Bob")
    play(chess, ["Ann", "Dan"], ["Bob", "Cat"])
    night = f"{CHESS}club-night/?player=ann&player=bob&make=pairs"
    for address in CHESS, "/players/ann/", night:
        links = re.findall(r'class="name" href="/players/\w+/(.*?)"', source(client, address))
        assert set(links) == {"?category=chess"}


def test_all_that_stands_beside_a_past_board_is_of_that_day(client, db):
    chess = category()
    play(chess, "Ann", "Bob", played=day(1))
    play(chess, "Bob", "Ann", played=day(2))
    for target in None, "beside":
        page = source(client, "/?date=2025-01-01", target)
        assert "Led by Ann" in page
        assert "Results up to 1 Jan 2025" in page
        assert "2 Jan" not in page
        assert f'href="{CHESS}"' not in page


def test_an_open_list_that_has_shrunk_moves_to_its_last_page(client, db):
    crowd(category(), [1500] * (PAGE_SIZE + 1))
    headers = {"HX-Request": "true", "HX-Target": "board"}
    response = client.get("/?q=p&page=3&way=2", headers=headers, follow=True)
    assert response["HX-Replace-Url"] == "/?q=p&page=2"
    assert "The last is page 2" in read(client, "/?page=3", status=404)


def test_a_past_date_shows_the_board_and_form_at_the_end_of_that_day(client, db):
    chess = category()
    play(chess, "Ann", "Bob", played=day(1))
    play(chess, "Bob", "Ann", played=day(2))
    for board in (CHESS, "/"):
        assert "1 Ann Gold 1520 1 W 2 Bob" in read(client, f"{board}?date=2025-01-01")
        assert ranked(client, f"{board}?date=2025-01-02")[0][1] == "Bob"
        assert "Nobody had played by then" in read(client, f"{board}?date=2024-12-31")


def test_movement_counts_back_thirty_days_from_the_latest_match(client, db):
    chess = category()
    play(chess, "Ann", "Bob", played=day(1))
    play(chess, "Bob", "Ann", played=day(2))
    play(chess, "Ann", "Cat", played=day(3))
    play(chess, "Ann", "Cat", played=day(32))
    page = read(client, CHESS)
    assert re.search("1 ▲1 Ann .* 2 ▼1 Bob .* 3 new Cat", page)


def test_form_is_the_latest_matches_by_time_however_they_were_entered(db):
    draw, categories = random.Random(3), [category(), category("darts")]
    bring(categories[0], "A", 1500)
    with writing():
        for _ in range(80):
            sides = draw.sample("ABCDE", draw.choice([2, 2, 3]))
            status = draw.choice(["played"] * 5 + ["void"])
            play(draw.choice(categories), *sides, played=day(draw.randint(1, 25)), status=status)
    wanted = dict.fromkeys(Player.objects.values_list("pk", flat=True), 5)
    for point in (END, Point(micros(day(12))), Point(micros(day(3)))):
        for ledgers in (read_ledgers(), read_ledgers()[:1]):
            with reading():
                found = latest_finishes(Boards(ledgers, point), wanted)
            for pk in wanted:
                entries = Entry.objects.of_player(pk).filter(at__lt=point.at).in_order()
                entries = entries.filter(category__in=[ledger.pk for ledger in ledgers])
                columns = "at", "match_id", "outcome", "place", "sides"
                assert found[pk] == list(entries.values_list(*columns))[-5:]


def test_the_download_follows_the_date(client, db):
    chess = category()
    play(chess, "Ann", "Bob", played=day(1))
    play(chess, "Bob", "Ann", played=day(2))
    link = re.search('href="([^"]+)">Download', source(client, f"{CHESS}?date=2025-01-01"))[1]
    response = client.get(link)
    assert response["Content-Disposition"] == 'attachment; filename="chess-2025-01-01.csv"'
    rows = list(csv.DictReader(io.StringIO(response.content.decode("utf-8-sig"))))
    assert [(row["rank"], row["player"], row["rating"]) for row in rows] == [
        ("1", "Ann", "1520.0000"),
        ("2", "Bob", "1480.0000"),
    ]


def test_during_a_long_replay_pages_keep_the_last_board_and_say_so(client, run_jobs, monkeypatch):
    monkeypatch.setattr(replay, "MOST_ENTRIES", 4)
    chess = category()
    matches = [play(chess, "Ann", rival, played=day(n)) for n, rival in enumerate("BCDEFG")]
    before = ranked(client, CHESS)
    change_rules(chess, k_new=10)
    Match.objects.filter(pk=matches[0].pk).delete()
    Player.objects.filter(name="B").delete()
    late = play(chess, "Ann", "C")
    pages = ["/", CHESS, "/players/ann/", late.get_absolute_url(), "/compare/?a=ann&b=c"]
    assert all("Updating." in read(client, page) for page in pages)
    assert [row[2] for row in ranked(client, CHESS)] == [row[2] for row in before]
    assert client.get("/api/v1/board").json()["updating"]
    run_jobs()
    assert not any("Updating." in read(client, page) for page in pages)
    assert ranked(client, CHESS)[0] == (1, "Ann", 1529)


def test_an_overall_board_that_nothing_counts_toward_says_so(client, db):
    play(category(), "Ann", "Bob")
    CategoryRules.objects.update(counts_overall=False)
    assert "No category counts toward an overall rating" in read(client, "/")
    assert "Chess 1520 Gold #1 of 2" in read(client, "/players/ann/")
