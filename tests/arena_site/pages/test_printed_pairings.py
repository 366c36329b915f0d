import re

import pytest

from contests.models import Category
from contests.running import rounds
from tests import league
from tests.arena_site.admin.pages import page_of, send
from tests.arena_site.pages.visiting import read, source, words
from tests.contests.running import hall

NAMES = ["Zoe", "Ann", "Émile", "Dov", "Fay"]


def rows(client, address):
    return [words(row) for row in re.findall("<tr>(.*?)</tr>", source(client, address))]


@pytest.fixture
def swiss(db):
    contest = hall.started("swiss", NAMES)
    Category.objects.update(first_side_name="White", second_side_name="Black")
    return contest


def test_a_sheet_has_start_numbers_sides_and_the_points_before_its_round(client, swiss):
    hall.play_round(swiss)
    rounds.pair_next_round(swiss, 2)
    hall.play_round(swiss)
    # In round 1, Zoe met Émile and Ann met Dov. "É" sorts last, and Fay had the bye.
    before = {"Zoe": "1 Zoe 1", "Ann": "2 Ann 1", "Émile": "3 Émile 0", "Dov": "4 Dov 0"}
    before["Fay"] = "5 Fay 1"
    pairs = hall.pairs(swiss, 2)
    (idle,) = set(NAMES).difference(*pairs)
    header, *boards = rows(client, "/contests/open/rounds/2/print/")
    assert header == "Board No. White Pts Result No. Black Pts"
    assert boards == [
        f"{n} {before[one]} {'W : L' if one < other else 'L : W'} {before[other]}"
        for n, (one, other) in enumerate(pairs, 1)
    ] + [f"– {before[idle]} Bye"]

    expected = {idle: f"{before[idle]} – Bye"}
    for n, (one, other) in enumerate(pairs, 1):
        expected[one] = f"{before[one]} {n} White {before[other][:-2]}"
        expected[other] = f"{before[other]} {n} Black {before[one][:-2]}"
    by_name = rows(client, "/contests/open/rounds/2/print/?by=name")[1:]
    assert by_name == [expected[name] for name in ("Ann", "Dov", "Émile", "Fay", "Zoe")]


def test_a_knockout_has_no_points_and_an_unpaired_round_no_sheet(client, db):
    hall.started("knockout", NAMES[:4])
    assert rows(client, "/contests/open/rounds/1/print/") == [
        "Board No. Entrant Result No. Opponent",
        "1 1 Zoe 4 Dov",
        "2 2 Ann 3 Émile",
    ]
    assert "Nobody here has an opponent yet" in read(client, "/contests/open/rounds/2/print/")
    source(client, "/contests/open/rounds/3/print/", status=404)
    source(client, "/contests/open/rounds/1/print/?by=age", status=400)


def test_pages_and_forms_use_the_categorys_words(client, boss, swiss):
    hall.play_round(swiss)
    assert "White Result Black" in read(client, "/contests/open/?view=pairings")
    assert "○ White; ● Black." in read(client, "/contests/open/?view=crosstable")
    match = league.play(Category.objects.get(), "Ann", "Zoe", first_side=2)
    assert re.search("Ann Black .* Zoe White", read(client, match.get_absolute_url()))
    assert ">White</label>" in boss.get(page_of(match)).text


def test_a_word_for_one_side_alone_is_refused(boss, swiss):
    address = f"/admin/contests/category/{swiss.category_id}/change/"
    assert "both sides" in send(boss, address, "category_form", second_side_name="").text


def test_a_dutch_swiss_has_white_and_black_in_a_category_without_words(client, db):
    hall.play_round(hall.started("swiss", NAMES, dutch=True))
    assert "Open · Round 1 Board No. White Pts" in read(client, "/contests/open/rounds/1/print/")
    assert "White Result Black" in read(client, "/contests/open/?view=pairings")
    assert "○ White; ● Black." in read(client, "/contests/open/?view=crosstable")


@pytest.mark.browser
def test_the_result_forms_label_follows_the_category(open_page, admin_user, swiss):
    league.category("darts")
    page = open_page(admin_user)
    page.goto("/admin/contests/match/add/")
    for name, label in [("Darts", "At home or first"), ("Chess", "White")]:
        page.select_option("[name=category]", label=name)
        assert page.text_content("label[for=id_first_side]") == label
