"""Countries and organisations on boards, standings and profiles, and what must never be there."""

import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from arena_site.templatetags.faces import initials
from contests.models import Player, Site
from ratings.models import CategoryRules
from tests import league
from tests.arena_site.pages.visiting import bring, crowd, read, source, walk
from tests.contests.running import hall

PLAYERS = {
    "Ann": (1900, "DE", "Türme"),
    "Bob": (1800, "FR", "TÜRME"),
    "Cy": (1700, "DE", "<b>Rooks & Co</b>"),
    "Di": (1700, "DE", "Türme"),
    "Ed": (1600, "", ""),
    "Flo": (1500, "DE", ""),
}


@pytest.fixture
def chess(db):
    chess = league.category()
    for name, (rating, country, organisation) in PLAYERS.items():
        bring(chess, name, rating)
        Player.objects.filter(name=name).update(country=country, organisation=organisation)
    return chess


def both_ranks(client, address):
    row = r'>(\d+) <small class="true-rank">\((\d+)\)</small>.*?class="name"[^>]*>(.*?)</a>'
    found = re.findall(row, source(client, address), re.DOTALL)
    return [(name, int(local), int(true)) for local, true, name in found]


def in_csv(client, address):
    header, *rows = (line.split(",") for line in source(client, address).splitlines())
    assert header[-1] == "local_rank"
    return [(row[1], int(row[-1]), int(row[0])) for row in rows]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("country=DE", [("Ann", 1, 1), ("Cy", 2, 3), ("Di", 2, 3), ("Flo", 4, 6)]),
        ("organisation=türme", [("Ann", 1, 1), ("Bob", 2, 2), ("Di", 3, 3)]),
        ("country=germany&organisation=Türme", [("Ann", 1, 1), ("Di", 2, 3)]),
        ("country=PE", []),
    ],
)
def test_a_board_gives_the_local_and_the_true_rank_everywhere(client, chess, query, expected):
    for board in ("/", "/categories/chess/"):
        assert both_ranks(client, f"{board}?{query}") == expected
        assert in_csv(client, f"{board}board.csv?{query}") == expected
    rows = client.get(f"/api/v1/categories/chess/board?{query}").json()["items"]
    assert [(r["player"]["name"], r["local_rank"], r["rank"]) for r in rows] == expected


def test_a_search_or_a_later_page_keeps_both_ranks(client, chess):
    assert both_ranks(client, "/?country=DE&q=flo") == [("Flo", 4, 6)]
    (row,) = client.get("/api/v1/board?country=DE&page=2&page_size=3").json()["items"]
    assert (row["local_rank"], row["rank"], row["player"]["country"]) == (4, 6, "DE")


def test_an_unknown_country_is_refused_and_an_empty_list_says_why(client, chess):
    for address in ("/", "/board.csv", "/api/v1/board"):
        assert "two letters" in source(client, f"{address}?country=Atlantis", status=400)
    assert "Nobody from Peru has a rank here" in read(client, "/?country=PE")


def test_an_organisation_is_text_and_is_offered_once(client, chess):
    page = source(client, "/")
    assert "<b>Rooks" not in page + source(client, "/players/cy/")
    assert page.casefold().count('<option value="türme"') == 1
    (link,) = re.findall(r'href="(/\?organisation=[^"]+)"', source(client, "/players/cy/"))
    assert both_ranks(client, link) == [("Cy", 1, 3)]


def test_a_board_makes_no_query_for_each_row(client, chess):
    def queries():
        with CaptureQueriesContext(connection) as made:
            source(client, "/categories/chess/?country=DE")
        return len(made)

    few = queries()
    crowd(chess, range(1000, 1040))
    Player.objects.update(country="DE")
    assert queries() == few


def test_initials():
    names = [
        "Ada",
        "Renske van Oord",
        "Tamsin O'Rourke",
        "Kit Marlowe-Reyes",
        "林晓舟",
        "🎲",
        "é b",
    ]
    assert list(map(initials, names)) == ["A", "RO", "TO", "KM", "林", "🎲", "ÉB"]


def scoreboard(load):
    standings = "rank,player\n1,Ann\n2,Bob\n3,Cy\n3,Di\n5,Ed\n6,Flo\n"
    load(
        standings,
        "--slug",
        "open",
        "--date",
        "2025-03-01",
        category="chess",
        command="import_contest",
    )
    return [("Ann", 1, 1), ("Cy", 2, 3), ("Di", 2, 3), ("Flo", 4, 6)]


def round_robin(load):
    contest = hall.started("round-robin", PLAYERS)
    for _round in range(5):
        hall.play_round(contest)
    return [("Ann", 1, 1), ("Cy", 2, 3), ("Di", 3, 4), ("Flo", 4, 6)]


def series(load):
    hall.game(hall.started("series", PLAYERS), [[name] for name in PLAYERS])
    return [("Ann", 1, 1), ("Cy", 2, 3), ("Di", 3, 4), ("Flo", 4, 6)]


@pytest.mark.parametrize("hold", [scoreboard, round_robin, series])
def test_standings_give_both_ranks_too(client, chess, load, hold):
    expected = hold(load)
    assert both_ranks(client, "/contests/open/?view=standings&country=DE") == expected
    assert both_ranks(client, "/contests/open/?view=standings&country=DE&q=flo") == expected[3:]
    assert in_csv(client, "/contests/open/standings.csv?country=DE") == expected
    rows = client.get("/api/v1/contests/open/standings?country=DE").json()["items"]
    assert [(r["entrant"]["name"], r["local_rank"], r["rank"]) for r in rows] == expected
    assert {row["country"] for row in rows} == {"DE"}
    assert "local_rank" not in source(client, "/contests/open/standings.csv")
    assert "Nobody from Peru" in read(client, "/contests/open/?view=standings&country=PE")


def test_no_page_download_or_api_reply_depends_on_a_birth_date_or_a_sex(client, chess):
    CategoryRules.objects.update(season_length="yearly")
    hall.play_round(hall.started("swiss", list(PLAYERS)[:3]))

    def replies(**facts):
        Player.objects.update(**facts)
        version = Site.load().version
        pages = walk(client, "/contests/open/rounds/1/print/")
        return {address: text.replace(version, "") for address, text in pages.items()}

    before = replies(birth_date="", sex="")
    assert {"/board.csv", "/api/v1/players/ann", "/contests/open/standings.csv"} <= before.keys()
    assert {"/tv/", "/embed/contests/open/", "/players/ann/badge.svg"} <= before.keys()
    assert {"/embed/categories/chess/season/", "/categories/chess/hall-of-fame/"} <= before.keys()
    assert any(re.fullmatch(r"/categories/chess/seasons/\d+/", address) for address in before)
    after = replies(birth_date="1987-04-23", sex="w")
    assert [address for address in after if after[address] != before[address]] == []
