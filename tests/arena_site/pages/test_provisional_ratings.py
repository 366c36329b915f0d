"""No public reply holds a provisional rating, or a number that gives one away."""

import re

import pytest
from django.urls import get_resolver, resolve

from contests.models import Match
from contests.transactions import writing
from ratings.engine.rules import SYSTEMS
from ratings.engine.tiers import shown
from ratings.models import CategoryRules, Entry
from tests.arena_site.members.test_visibility import routes
from tests.arena_site.pages.visiting import bring, change_rules, read, source, walk
from tests.contests.running import hall
from tests.league import category, day, play, player

THRESHOLD = 6
# Staff pages, forms that have tests of their own, redirects, and replies with no numbers in them.
NOT_WALKED = (
    "^/(admin|api|changes|healthz|join|log|me/row|password|pictures|report|robots)"
    "|/club-night/(staff|results)/|/(correct|seasons)/$"
)


def numbers(text):
    """Not those inside tokens, dates and addresses."""
    return {float(n) for n in re.findall(r"(?<![\w./:-])\d+(?:\.\d+)?(?![\w/:-])", text)}


def secrets():
    """As a page would print them, and as stored. Ranks and scores from 0 to 1 are too short to
    search for rounded, so the tests below look for those where they would stand."""
    found = set()
    for entry in Entry.objects.all():
        ratings = [entry.rating] * (entry.matches < THRESHOLD)
        ratings += [entry.rating_before] * (entry.matches <= THRESHOLD)
        if not entry.settled:
            found.add(entry.expected)
            # Only a mean with a provisional player in it is this high.
            ratings += [mean for mean in (entry.side_rating, entry.opponent_rating) if mean > 2100]
        for rating in ratings:
            found |= {rating, round(rating, 4), float(shown(rating))}
    return found - {0.5, 1.5}


@pytest.fixture(params=[next(iter(system.presets)) for system in SYSTEMS.values()])
def chess(request, db):
    """New stays provisional, and Late is established by their last match. Both are rated far
    above the rest, so that their numbers cannot be mistaken for any other."""
    with writing():
        chess = category(preset=request.param, provisional=THRESHOLD)
        change_rules(chess, advantage=30, margin_weight=1, inactive_days=100_000)
        if request.param == "expected-rank":
            change_rules(chess, damping=0.05)
        CategoryRules.objects.update(season_length="yearly")
        for name, rating in (("Ann", 1610), ("Bob", 1390)):
            bring(chess, name, rating, deviation=60)
        bring(chess, "New", 4337, matches=0, deviation=80)
        bring(chess, "Late", 3456, matches=2, deviation=80)
        play(chess, "Ann", "Bob", played=day(1))
        play(chess, "Ann", "New", played=day(2), scores=[5, 1], first_side=1)
        play(chess, ["Ann", "Bob"], ["New", "Late"], played=day(3))
        play(chess, "Bob", "Late", "New", "Ann", played=day(4))
        play(chess, "Bob", "Late", played=day(5))
        play(chess, "Ann", "Late", played=day(6))
    return chess


def test_no_page_fragment_download_or_api_reply_gives_a_provisional_rating_away(
    client, chess, member
):
    contest = hall.started("round-robin", ["New", "Ann", "Bob"])
    hall.enter(contest, *next((p, hall.TableResult.DRAW) for p in hall.now_is(contest).tables))
    boards = ["/", "/board.csv", "/api/v1/board", "/api/v1/board/on-the-way"]
    boards += [
        "/categories/chess/",
        "/categories/chess/board.csv",
        "/api/v1/categories/chess/board",
    ]
    queries = ["date=2025-01-05", "date=2024-01-01", "inactive=1&all=1", "q=new"]
    night = "/categories/chess/club-night/?player=ann&player=bob&player=new&player=late&make="
    replies = walk(
        client,
        *(f"{board}?{query}" for board in boards for query in queries),
        *(night + kind for kind in ("pairs", "teams")),
        "/players/late/?range=1m",
        *(f"/players/{slug}/trophies/" for slug in ("new", "late")),
        "/contests/players/new/",
    )
    hall.draft(["New", "Late"], slug="soon", sign_up="open")
    new = member("New")
    for address in ("/contests/soon/", "/embed/contests/soon/", "/me/contests/soon/"):
        replies[address] = source(new, address)
    replies |= {each: source(new, each) for each in ("/me/", "/me/details/", "/me/marks/")}
    # Ids carry on from earlier tests, so one may happen to equal a rating.
    hidden = secrets() - set(Match.objects.values_list("pk", flat=True))
    leaks = {address: numbers(text) & hidden for address, text in replies.items()}
    assert {address: leaked for address, leaked in leaks.items() if leaked} == {}

    # The walk went far enough, and would have seen a rating.
    walked = {"/" + resolve(re.split("[? ]", address)[0]).route for address in replies}
    left = set(routes(get_resolver().url_patterns)) - walked
    assert {route for route in left if not re.search(NOT_WALKED, route)} == set()
    established = shown(Entry.objects.of_player(player("Late").pk).in_order().last().rating)
    for address in ("/", "/categories/chess/ #board", "/players/late/ #history", "/api/v1/board"):
        assert established in numbers(replies[address])
    for address in ("/tv/", "/embed/", "/embed/categories/chess/", "/players/late/badge.svg"):
        assert established in numbers(replies[address])
    assert {"/players/new/badge.svg", "/embed/contests/open/"} <= set(replies)
    assert "/embed/categories/chess/season/" in replies
    assert {"/compare/?a=ann&b=new&category=chess", "/contests/open/"} <= set(replies)
    for address in ("/categories/chess/hall-of-fame/", "/api/v1/categories/chess/seasons/2025"):
        assert "Ann" in replies[address]


def test_a_match_with_a_provisional_player_omits_expectations_and_says_why(client, chess):
    for match in chess.matches.order_by("played_at")[1:]:
        page = read(client, match.get_absolute_url())
        assert not re.search(r"Expected (to|\d)|mean \d|margin", page)
        assert "they would give that rating away" in page
        for row in client.get(f"/api/v1/matches/{match.pk}").json()["participants"]["items"]:
            rating = row["rating"]
            assert rating["expected"] is rating["side_rating"] is rating["margin"] is None
            assert rating["opponent_rating"] is None
            if row["player"]["name"] in {"New", "Late"}:
                assert rating["before"] is rating["change"] is rating["deviation_before"] is None


def test_there_is_no_forecast_peak_tier_or_place_in_the_distribution(client, chess):
    comparison = read(client, "/compare/?a=ann&b=new")
    assert "There is no forecast until both are established" in comparison
    assert "%" not in comparison
    profile = read(client, "/players/new/")
    assert "Provisional, 3 of 6" in profile
    assert not re.search("Diamond|Peak|Percentile|Floor|%", profile)
    assert "3 ranked players" in read(client, "/categories/chess/rules/")


def test_public_history_starts_at_the_establishing_match(client, chess):
    [point] = client.get("/api/v1/players/late/history").json()["items"]
    assert (point["match"], point["change"]) == (chess.matches.latest("played_at").pk, None)
    assert source(client, "/players/late/").count('class="point') == 1
    assert "Late 5 of 6" in read(client, "/categories/chess/?date=2025-01-05")


def test_the_order_of_those_on_the_way_says_nothing_of_their_ratings(client, db):
    chess = category(provisional=5)
    for name, rating in (("A", 1500), ("B", 2500), ("C", 500), ("D", 2000)):
        bring(chess, name, rating, matches=1)
    listed = client.get("/api/v1/categories/chess/board/on-the-way").json()["items"]
    assert [row["player"]["name"] for row in listed] == list("ABCD")


def test_staff_see_the_rating_in_the_admin_and_nowhere_else(admin_client, chess):
    rating = shown(Entry.objects.of_player(player("New").pk).in_order().last().rating)
    assert rating in numbers(source(admin_client, f"/admin/contests/category/{chess.pk}/ratings/"))
    assert rating not in numbers(source(admin_client, "/players/new/"))
