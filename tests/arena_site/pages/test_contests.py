import re
from random import Random

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from arena_site.pages import contests
from contests.formats.best_of import PLAYED_OUT
from contests.models import StartingRating, Submission
from contests.running import lifecycle
from contests.running.rounds import pair_next_round
from tests.contests.running.hall import draft, enter, now_is, play_round, started
from tests.league import category, player, ratings

pytestmark = pytest.mark.django_db

FORMATS = ["swiss", "knockout", "round-robin", "royale", "icpc", "points"]


def played(format_, names, slug="open"):
    contest = started(format_, names, slug=slug)
    if contest.is_tournament:
        play_round(contest)
        return contest
    for number, entrant in enumerate(contest.entrants.order_by("pk"), start=1):
        Submission.objects.create(
            entrant=entrant, problem="A", minute=number, verdict="AC", score=5
        )
        entrant.out_in = number
        entrant.save()
    lifecycle.finish(contest)
    return contest


def addresses(slug="open"):
    pages = [f"?view={view}" for view in ("standings", "pairings", "crosstable")]
    replies = [f"/api/v1/contests/{slug}{part}" for part in ("", "/standings", "/pairings")]
    return [f"/contests/{slug}/{page}" for page in pages] + replies


def queries(client, address):
    with CaptureQueriesContext(connection) as captured:
        assert client.get(address).status_code == 200
    return len(captured)


@pytest.mark.parametrize("format_", FORMATS)
def test_names_stay_text_and_provisional_ratings_stay_hidden(client, format_):
    chess = category(provisional=30)
    names = ["<script>", "=1+1", "李雷", "Ann"]
    for number, name in enumerate(names):
        StartingRating.objects.create(
            category=chess, player=player(name), rating=3711 + 53 * number
        )
    played(format_, names)
    hidden = [str(round(rating)) for rating in ratings(chess).values()] + ["3711", "3764"]
    for address in [*addresses(), "/contests/", "/contests/players/ann/"]:
        text = client.get(address).text.partition("data-watch")[2].partition(">")[2]
        text = text or client.get(address).text
        assert not any(rating in text for rating in hidden)
        assert "<script>" not in text or address.startswith("/api/")
    for row in client.get("/api/v1/contests/open/standings").json()["items"]:
        assert [(each["rating"], each["change"]) for each in row["ratings"]] == [(None, None)]
        assert "rating_change" not in row["tie_breaks"]
    assert "'=1+1" in client.get("/contests/open/standings.csv").text


@pytest.mark.parametrize("format_", FORMATS)
def test_the_number_of_queries_does_not_grow_with_the_field(client, format_):
    played(format_, "ABC", "small")
    played(format_, "ABCDEFGHIJKL", "large")
    for small, large in zip(addresses("small"), addresses("large"), strict=True):
        assert queries(client, small) == queries(client, large)


def test_a_profile_lists_contests_with_rank_and_change(client):
    StartingRating.objects.create(category=category(), player=player("A"), rating=1500, matches=1)
    lifecycle.finish(played("knockout", "AB", "cup"))
    played("icpc", "BA", "sprint")
    few = queries(client, "/contests/players/a/")
    for number in range(3):
        played("swiss", "AB", f"more-{number}")
    assert queries(client, "/contests/players/a/") == few
    listed = {
        row["contest"]: row for row in client.get("/api/v1/players/a/contests").json()["items"]
    }
    assert (listed["cup"]["rank"], listed["cup"]["change"], listed["sprint"]["rank"]) == (1, 20, 2)
    assert "/contests/cup/" in client.get("/players/a/").text


def test_the_api_gives_the_whole_bracket(client):
    started("knockout", "ABC")
    slots = client.get("/api/v1/contests/open/pairings").json()["items"]
    seats = [[slot[seat] and slot[seat]["name"] for seat in ("first", "second")] for slot in slots]
    assert seats == [["A", None], ["B", "C"], ["A", None]]


def test_a_scoreboard_is_paged_and_searched_with_true_ranks(client, monkeypatch):
    monkeypatch.setattr(contests, "ROWS_A_PAGE", 2)
    played("icpc", ["Ann", "Bob", "Zoë"])
    for query in ("page=2", "q=zoe"):
        lines = client.get(f"/contests/open/?{query}").context["standings"].lines
        assert [(line.row.rank, str(line.row.lineup)) for line in lines] == [(3, "Zoë")]


def test_a_draft_is_not_public(client):
    draft("AB")
    assert {client.get(address).status_code for address in addresses()} == {404}
    assert "Open" not in client.get("/contests/").text


@pytest.mark.parametrize(
    ("query", "status"), [("view=x", 400), ("page=x", 400), ("page=9", 404), ("round=9", 404)]
)
def test_bad_addresses(client, query, status):
    started("swiss", "AB")
    assert client.get(f"/contests/open/?{query}").status_code == status


@pytest.mark.parametrize("format_", ["swiss", "knockout", "royale"])
def test_names_lead_to_the_contests_category_and_a_profile_names_the_team(client, format_):
    contest = draft("A")
    lifecycle.enter_team(contest, [player("B"), player("C")], "Owls")
    lifecycle.start(contest, format=format_)
    page = client.get("/contests/open/?view=standings").text
    links = set(re.findall(r'href="(/players/\w[^"]*)"', page))
    assert links == {f"/players/{slug}/?category=chess" for slug in "abc"}
    assert "Owls" in client.get("/players/b/").text


def test_the_schema_of_a_tables_result_has_its_published_name(client):
    schemas = client.get("/api/v1/openapi.json").json()["components"]["schemas"]
    assert "first-by-forfeit" in schemas["Result"]["enum"]
    assert "TableResult" not in schemas


@pytest.mark.browser
def test_standings_with_three_tie_breaks_fit_a_phone(open_page):
    contest, rng = started("swiss", [f"Venkataraman {n}" for n in range(24)]), Random(1)
    for round_ in range(1, 4):
        pair_next_round(contest, round_)
        for table in now_is(contest).unplayed:
            enter(contest, table.position, rng.choice(PLAYED_OUT))
    page = open_page()
    page.goto(f"{contest.get_absolute_url()}?view=standings")
    assert page.locator("#standings thead abbr:visible").count() == 3
    assert page.locator("#standings").evaluate("box => box.scrollWidth - box.clientWidth") == 0
