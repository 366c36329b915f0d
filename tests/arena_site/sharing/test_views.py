import re
from datetime import UTC, datetime
from xml.etree import ElementTree

import pytest
import segno
from django.utils import timezone

from contests.formats import FORMATS
from contests.running import lifecycle
from contests.transactions import writing
from ratings.models import CategoryRules
from tests import league
from tests.arena_site.members.test_visibility import addresses
from tests.arena_site.pages.visiting import bring, crowd, source, words
from tests.contests.running import hall

NAMES = ["Ann", "Bob", "Cat", "Dan", "Eve", "Fay", "Gus", "Hal"]


def slides(client, address="/tv/"):
    found = re.findall(r'<section class="slide".*?</section>', source(client, address), re.DOTALL)
    return [words(each) for each in found]


def test_the_tv_has_results_boards_and_the_current_season(chess, client):
    CategoryRules.objects.update(season_length="yearly", season_matches=1)
    go = league.category("go", provisional=3)
    league.play(go, "Cat", "Dan", "Eve")
    league.play(chess, "Bob", "Ann", scores=[3, 1])
    results, overall, board, season, new = slides(client)
    assert re.search(r"Bob \+\d+ 3–1 Ann −\d+ .* Cat came first of 3", results)
    assert overall.startswith("Overall")
    assert re.match("Chess Leaderboard 1 Bob .* 2 Ann", board)
    assert re.match(r"Chess Season \d{4} · \d+ days? left 1 Bob", season)
    assert new.startswith("Go Leaderboard Cat 1 of 3 matches")
    assert "Ann" not in "".join(slides(client, "/tv/?category=go"))


def test_the_tv_shows_who_won_a_season_until_the_next_has_a_result(db, client, monkeypatch):
    def season_at(*time):
        monkeypatch.setattr(timezone, "now", lambda: datetime(*time, tzinfo=UTC))
        return slides(client)[-1]

    go = league.category("go")
    CategoryRules.objects.update(season_length="yearly", season_matches=1)
    league.play(go, "Cat", "Dan", played=league.day(1))
    assert season_at(2025, 12, 31, 23, 59).startswith("Go Season 2025 · 1 day left 1 Cat")
    assert season_at(2026, 1, 1).startswith("Go Season 2025 · Final standings 1 Cat")
    league.play(go, "Dan", "Cat")
    assert season_at(2026, 1, 1).startswith("Go Season 2026 · 365 days left 1 Dan")


def test_the_qr_code_leads_to_the_report_form_once_players_can_log_in(db, client, member, settings):
    def code(address):
        return re.search(' d="(M0 0|.*?)"/></svg>', segno.make(address, error="m").svg_inline())[1]

    settings.ARENA_PUBLIC_URL = "http://ladder.example.org"
    assert "No results yet" in source(client, "/tv/")
    assert code("http://ladder.example.org/") in source(client, "/tv/")
    member("Ann")
    assert code("http://ladder.example.org/report/") in source(client, "/tv/")


@pytest.mark.parametrize("format_", FORMATS)
def test_every_format_shows_its_entrants(db, client, format_):
    hall.started(format_, NAMES)
    for address in ("/tv/", "/embed/contests/open/"):
        shown = " ".join(slides(client, address))
        assert shown.startswith("Open Live")
        assert [name for name in NAMES if name not in shown] == []


def test_a_bracket_is_told_by_what_is_being_played(db, client):
    contest = hall.started("knockout", NAMES[:4])
    hall.beats(contest, "Ann", "Dan")
    now, played = slides(client, "/embed/contests/open/")
    assert re.fullmatch("Open Live Now playing Semi-finals? Table . Bob v Cat", now)
    assert re.fullmatch("Open Live Latest results Semi-finals? Table . Ann W : L Dan", played)
    hall.beats(contest, "Bob", "Cat")
    hall.beats(contest, "Bob", "Ann")
    lifecycle.finish(contest)
    assert slides(client)[0].startswith("Open Final standings 1 Bob 2 Ann")


def test_a_large_field_is_cut_short_and_says_so(db, client):
    with writing():
        hall.started("knockout", [f"P{number:03}" for number in range(128)])
    shown = slides(client)
    assert [each.count(" v ") for each in shown] == [8] * 6
    assert shown[-1].endswith("and 16 more")


def test_a_private_draft_cannot_be_shared(db, client):
    hall.draft(NAMES)
    hall.draft(NAMES, slug="soon", sign_up="open")
    for address in ("/embed/contests/open/", "/share/contest/open/"):
        assert "Ann" not in source(client, address, status=404)
    assert slides(client) == []
    assert slides(client, "/embed/contests/soon/?rows=2") == ["Soon Upcoming Ann Bob and 6 more"]


def test_an_embed_takes_its_options_and_explains_a_bad_one(db, client):
    crowd(league.category("chess"), range(1500, 1530))
    assert source(client, "/embed/categories/chess/").count("<li ") == 10
    page = source(client, "/embed/categories/chess/?rows=25&theme=dark")
    assert (page.count("<li "), page.count('data-theme="dark"')) == (25, 1)
    for query in ("rows=0", "rows=101", "rows=²", f"rows={'9' * 5000}"):
        assert "from 1 to 100" in source(client, f"/embed/?{query}", status=400)
    assert "no seasons" in source(client, "/embed/categories/chess/season/", status=404)


def test_a_finished_season_can_be_shared(chess, client):
    CategoryRules.objects.update(season_length="yearly", season_matches=1)
    league.play(chess, "Cat", "Dan", played=league.day(1))
    share = "/share/season/chess/?season=2025"
    embed = "/embed/categories/chess/season/?season=2025"
    assert share in source(client, "/categories/chess/seasons/2025/")
    assert f'<iframe src="{embed}"' in source(client, share)
    assert re.match("Chess Season 2025 · Final standings 1 Cat .* 2 Dan", *slides(client, embed))
    assert "has not begun" in source(client, embed.replace("2025", "2999"), status=404)


def test_only_embeds_may_be_framed(chess, client):
    for address in addresses():
        # An embed is asked for twice, since its second reply comes from the cache.
        for reply in map(client.get, [address] * (1 + address.startswith("/embed/"))):
            forbidden = "frame-ancestors 'none'" in reply["Content-Security-Policy"]
            assert forbidden == ("X-Frame-Options" in reply) != address.startswith("/embed/")
            assert "default-src 'self'" in reply["Content-Security-Policy"]


def badge(client, address):
    reply = client.get(address)
    assert reply["Content-Type"].startswith("image/svg+xml")
    root = ElementTree.fromstring(reply.content)
    assert {each.tag.partition("}")[2] for each in root.iter()} <= {
        "svg",
        "title",
        "rect",
        "g",
        "text",
    }
    return [each.text for each in root.findall(".//{*}text")]


def test_a_badge_gives_a_rating_or_the_way_to_one(chess, client):
    go = league.category("go", provisional=5)
    bring(go, "Ann", 2345, matches=3)
    assert badge(client, "/players/ann/badge.svg")[:3] == ["Ann", "1520", "Chess · Arena"]
    provisional = badge(client, "/players/ann/badge.svg?category=go")
    assert provisional == ["Ann", "Provisional", "Go · Arena", "3 of 5"]
    assert badge(client, "/players/out/badge.svg") == ["Out", "Unrated", "Arena"]


@pytest.mark.parametrize("name", ["<a>&amp;</text>", "]]> \"'", "李雷", "a\uffffb"])
def test_a_name_stays_text_in_a_badge(chess, client, name):
    address = f"/players/{league.player(name).slug}/badge.svg"
    assert badge(client, address)[0] == name.replace("\uffff", "")
