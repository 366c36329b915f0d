import re

import pytest

from contests.models import Alias, Category, Match, Player, StartingRating
from tests import league
from tests.arena_site.admin.pages import LIST, act, page_of, said, send, stored, values


def test_two_tabs_on_a_category_lose_neither_change(boss):
    url = f"/admin/contests/category/{league.category('chess').pk}/change/"
    one, other = (values(boss.get(url), "category_form") for _ in range(2))
    assert one["rules-0-system"] == "elo"
    boss.post(url, one | {"rules-0-system": "glicko2"})
    refusal = boss.post(url, other | {"description": "Tuesdays"})
    assert "System is now “Glicko-2”" in said(refusal)
    assert "Tuesdays" in said(refusal)
    assert Category.objects.get().description == ""

    boss.post(url, values(refusal, "category_form") | {"description": "Tuesdays"})
    saved = Category.objects.get()
    assert (saved.description, saved.rules.system) == ("Tuesdays", "glicko2")


def test_a_stale_correction_keeps_the_other_one(boss):
    match = league.play(league.category(), "Ann", "Bob")
    form = values(boss.get(page_of(match)))
    send(boss, page_of(match), outcome="second")
    refusal = boss.post(page_of(match), form | {"title": "Final"})
    assert "The result is now" in said(refusal)
    boss.post(page_of(match), values(refusal))
    assert stored() == [("Ann", 2, None), ("Bob", 1, None)]
    assert Match.objects.get().title == "Final"


@pytest.mark.parametrize("way", ["list", "question", "own page", "delete page"])
def test_a_match_corrected_since_the_page_is_neither_voided_nor_deleted(boss, way):
    match = league.play(league.category(), "Ann", "Bob")
    address, data = LIST, {"action": "void", "_selected_action": match.pk}
    if way == "list":
        page = boss.get(LIST)
    elif way == "question":
        page = boss.post(LIST, data | {"action": "delete_selected"})
        data |= {"action": "delete_selected", "post": "yes"}
    elif way == "own page":
        page, data["from_match_page"] = boss.get(page_of(match)), 1
    else:
        address, data = f"{LIST}{match.pk}/delete/", {"post": "yes"}
        page = boss.get(address)
    data["_seen"] = re.search('name="_seen" value="(.*?)"', page.text)[1]
    send(boss, page_of(match), outcome="draw")
    assert "while you had the page open" in said(boss.post(address, data, follow=True))
    assert Match.objects.get().status == "played"


def test_a_change_to_a_row_that_is_not_ticked_stops_no_action(boss):
    chess = league.category()
    match, other = league.play(chess, "Ann", "Bob"), league.play(chess, "Cat", "Dan")
    seen = values(boss.get(LIST), "changelist-form")["_seen"]
    send(boss, page_of(other), outcome="draw")
    assert "Voided 1 match" in said(act(boss, "void", [match], _seen=seen))


def test_a_deletion_takes_along_nothing_that_its_page_did_not_list(boss):
    ann = league.player("Ann")
    url = f"/admin/contests/player/{ann.pk}/delete/"
    form = values(boss.get(url), None)
    StartingRating.objects.create(player=ann, category=league.category(), rating=1400)
    refusal = boss.post(url, form, follow=True)
    assert "starting ratings: 1" in said(refusal)
    boss.post(url, values(refusal, None))
    assert not Player.objects.exists()


def test_a_form_whose_inline_row_has_gone_can_still_be_saved(boss):
    ann = league.player("Ann")
    Alias.objects.create(player=ann, name="Annie")
    url = f"/admin/contests/player/{ann.pk}/change/"
    form = values(boss.get(url), "player_form") | {"external_id": "7"}
    Alias.objects.all().delete()
    refusal = boss.post(url, form)
    assert "while you had the page open" in said(refusal)
    boss.post(url, values(refusal, "player_form"))
    assert (Player.objects.get().external_id, Alias.objects.count()) == ("7", 0)
