"""A contest's match, reached through the ordinary match pages."""

from datetime import date

import pytest

from contests.models import Contest, Match, Player
from contests.running import lifecycle
from contests.running.lifecycle import enter_players
from tests import league
from tests.arena_site.admin.pages import LIST, act, duel, page_of, said, send, stored
from tests.arena_site.api import bots
from tests.contests.running.hall import beats, started


@pytest.fixture
def match(chess):
    day = date(2025, 1, 1)
    contest = Contest.objects.create(name="Royale", slug="royale", category=chess, date=day)
    enter_players(contest, list(Player.objects.all()))
    lifecycle.start(contest, format="royale")
    for round_, entrant in enumerate(contest.entrants.order_by("pk")[:3], 1):
        entrant.out_in = round_
        entrant.save()
    lifecycle.finish(contest)
    return Match.objects.get()


def test_its_places_are_corrected_in_the_contest(boss, match):
    before = stored()
    response = send(boss, page_of(match), side1_place=9)
    assert "come from the standings of Royale" in said(response)
    assert "Part of Royale" in said(response)
    assert stored() == before


def test_it_can_be_voided_but_not_deleted(boss, chess, match):
    for response in (
        act(boss, "delete_selected", [match], post="yes"),
        boss.post(f"{LIST}{match.pk}/delete/", {"post": "yes"}, follow=True),
    ):
        assert "Void it instead" in said(response)
        assert "deleted successfully" not in said(response)
    send(boss, page_of(match), status="void")
    assert (Match.objects.get().status, league.ratings(chess)) == ("void", {})


@pytest.mark.parametrize("began", [None, date(2025, 1, 1)])
def test_the_form_asks_before_it_rates_a_tables_game_again(boss, chess, began):
    beats(started("knockout", ["Ann", "Bob"], date=began), "Ann", "Bob")
    seated = Match.objects.get()
    assert "already has a match between them" in said(duel(boss, "Bob", "Ann"))
    assert Match.objects.count() == 1
    duel(boss, besides=seated.pk)
    duel(boss, date="2025-02-02")
    duel(boss, "Ann", "Cat")
    assert bots.Bot(boss.user).record(bots.duel()).status_code == 201
    assert Match.objects.count() == 5
