"""Awkward names stay text, and a bad address gets a helpful refusal."""

import csv
import io
import re
from html import escape, unescape
from urllib.parse import quote

import pytest
from django.test import Client
from hypothesis import given, settings
from hypothesis import strategies as st

from contests.models import Category, Site
from tests.arena_site.pages.visiting import api_addresses, ranked, read, source, walk
from tests.league import category, day, play, player

NAMES = ["<script>alert(1)</script>", "=1+1", 'O\'Neil "Jr"', "李雷", "{0} %s &amp;"]


def test_names_stay_text_in_pages_svg_json_and_csv(client, db):
    chess = category()
    Category.objects.update(name="<i>Chess", description="<i>")
    Site.objects.update(name="<i>Club")
    play(chess, *NAMES[:2], title="<i>Final", played=day(1))
    play(chess, NAMES[:3], NAMES[3:], played=day(2))
    play(chess, NAMES[0], NAMES[4], played=day(3))
    replies = walk(client, f"/?q={quote(NAMES[0])}", "/api/v1/docs")
    for address, page in replies.items():
        # Code to copy is escaped once more, and must be safe where it is pasted.
        text = re.sub("<textarea.*?</textarea>", lambda box: unescape(box[0]), page)
        if not re.search(r"\.csv|\.webmanifest|/api/v1/(?!docs)", address):
            assert not re.search('<script>|<i>|"Jr"|&amp;lt;', text), address

    assert {name for _, name, _ in ranked(client, "/")} == set(NAMES)
    comparison = source(client, f"/compare/?a={player(NAMES[0]).slug}&b={player(NAMES[2]).slug}")
    assert f"<title>{escape(NAMES[0])} · 1520" in comparison
    assert f"<title>{escape(NAMES[0])} beat {escape(NAMES[4])} · " in "".join(replies.values())
    assert {row["name"] for row in client.get("/api/v1/players").json()["items"]} == set(NAMES)
    cells = {row[1] for row in csv.reader(io.StringIO(replies["/board.csv"]))}
    assert cells == {"player", "'=1+1", *NAMES} - {"=1+1"}


@pytest.fixture
def match(db):
    return play(category(), "Ann", "Bob")


@pytest.mark.parametrize(
    ("address", "status", "reason"),
    [
        ("/?page=0", 400, "from 1 up"),
        ("/?page=²", 400, "from 1 up"),
        ("/?way=x", 400, "from 1 up"),
        (f"/?page={'9' * 5000}", 400, "from 1 up"),
        ("/?page=2", 404, "The last is page 1"),
        ("/?date=2025-02-30", 400, "year, month and day"),
        ("/board.csv?date=soon", 400, "year, month and day"),
        (f"/?q={'a' * 201}", 400, "at most 200"),
        ("/categories/draughts/", 404, "no category “draughts”"),
        ("/players/nobody/", 404, "no player at “nobody”"),
        ("/players/ann/?category=go", 404, "no category “go”"),
        ("/players/ann/?range=ever", 400, "1m, 3m, 1y, all"),
        (f"/matches/{10**30}/", 404, "may have been deleted"),
        ("/nowhere", 404, "nothing at this address"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_address_says_what_is_wrong(client, match, address, status, reason):
    assert reason in read(client, address, status)


def test_no_parameter_breaks_a_page_or_the_api(client, match):
    paths = ["/", "/board.csv", "/categories/chess/", "/players/ann/", "/compare/"]
    paths += [match.get_absolute_url(), *api_addresses(client)]
    odd = ["0001-01-01", "9999-12-31", "2025-W01-1", "-1", "1e3", str(2**63), "ann", "chess", "\0"]
    values = st.sampled_from(odd) | st.text(max_size=20)
    names = ["page", "page_size", "way", "date", "q", "inactive", "category", "player", "a", "b"]

    @settings(max_examples=150)
    @given(
        st.sampled_from(paths), st.dictionaries(st.sampled_from(names), values, max_size=3), values
    )
    def visit(path, query, name):
        assert client.get(path, query).status_code in {200, 400, 404}
        renamed = re.sub(f"ann|chess|(?<=matches/){match.pk}", quote(name), path)
        assert client.get(renamed).status_code < 500

    visit()


def test_a_fault_and_an_unknown_host_get_real_pages(match, monkeypatch):
    client = Client(raise_request_exception=False)
    refused = client.get("/", headers={"Host": "elsewhere.example"})
    assert (refused.status_code, b"ARENA_PUBLIC_URL" in refused.content) == (400, True)
    monkeypatch.setattr("arena_site.pages.boards.read_ledgers", None)
    assert "Something went wrong" in read(client, "/", status=500)
