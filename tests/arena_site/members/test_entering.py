"""Members enter, leave and check in, by plain forms."""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from threading import Barrier

import pytest
from django.db import connection
from django.utils import timezone

from contests.models import Contest, Player
from contests.running import lifecycle
from tests.arena_site.admin.pages import said
from tests.contests.running.hall import draft, entrant, now_is
from tests.league import player

pytestmark = pytest.mark.django_db

PAGE, MINE = "/contests/open/", "/me/contests/open/"
HOUR = timedelta(hours=1)


def upcoming(names="", **columns):
    return draft(names, **{"sign_up": "open", **columns})


def tap(client, action, **data):
    """As from the page that the member has just opened."""
    own = client.player.memberships.filter(contest__slug="open").first()
    data = {"action": action, "entrant": own.entrant_id if own else "", **data}
    return said(client.post(MINE, data, follow=True))


def organise(boss, contest, page, action, **data):
    address = f"/admin/contests/contest/{contest.pk}/{page}/"
    return said(boss.post(address, {"action": action, **data}, follow=True))


def field(contest):
    return [str(each) for each in contest.entrants.order_by("pk")]


def test_a_draft_is_private_until_it_is_given_a_page(client, member):
    contest, ann = draft(["Quillon"], cap=8), member("Ann")
    assert {client.get(PAGE).status_code, ann.get(MINE).status_code} == {404}
    assert ann.post(MINE, {"action": "enter"}).status_code == 404
    assert PAGE not in client.get("/contests/").text + ann.get("/me/").text
    Contest.objects.update(sign_up="closed")
    assert "Quillon" in client.get(PAGE).text
    assert "1 of 8 places taken" in said(client.get("/contests/"))
    assert PAGE in ann.get("/me/").text
    assert "Only the organiser" in tap(ann, "enter")
    assert field(contest) == ["Quillon"]


def test_entering_and_leaving_show_on_a_page_that_is_the_same_for_all(client, member):
    contest, ann = upcoming(), member("Ann")
    assert client.get(MINE).url == f"/login/?next={MINE}"
    assert "You are in Open" in tap(ann, "enter")
    assert "already in" in tap(ann, "enter")
    assert ann.get(PAGE).text == client.get(PAGE).text
    assert "Ann" in client.get(PAGE).text
    assert "no-store" in ann.get(MINE)["Cache-Control"]
    tap(ann, "leave")
    assert field(contest) == []
    assert "Ann" not in client.get(PAGE).text


def test_two_who_take_the_last_place_at_once_get_one_place_and_one_refusal(member):
    contest, barrier = upcoming("A", cap=2), Barrier(2)

    def enter(client):
        barrier.wait()
        try:
            return tap(client, "enter")
        finally:
            connection.close()

    with ThreadPoolExecutor(2) as pool:
        answers = list(pool.map(enter, [member("Ann"), member("Bob")]))
    assert sorted("all 2 places are taken" in each for each in answers) == [False, True]
    assert contest.entrants.count() == 2


def test_the_deadline_a_bar_and_the_start_each_close_entries(member):
    contest, ann = upcoming("AB", entries_close=timezone.now() - HOUR), member("Ann")
    assert "Entries have closed" in tap(ann, "enter")
    Contest.objects.update(entries_close=None)
    Player.objects.filter(name="Ann").update(barred=True)
    assert "barred" in tap(ann, "enter")
    lifecycle.start(contest, format="swiss")
    assert "Only the organiser" in tap(member("Bob"), "enter")
    assert "has started" in tap(member("A"), "leave")
    assert ann.get(MINE).url == PAGE
    assert field(contest) == ["A", "B"]


def test_nobody_acts_on_anothers_entry(member):
    contest = upcoming("A", check_in_opens=timezone.now() - HOUR)
    theirs, ann = entrant(contest, "A").pk, member("Ann")
    for action in ("leave", "check-in", "accept", "invite", "cancel"):
        assert "no longer yours" in tap(ann, action, entrant=theirs, player=ann.player.pk)
    assert "whole number" in tap(ann, "leave", entrant="x")
    assert list(contest.entrants.values_list("checked_in", flat=True)) == [False]


def test_starting_drops_who_did_not_check_in(boss, member):
    contest = upcoming("ABC", check_in_opens=timezone.now() + HOUR)
    assert "not open" in tap(member("A"), "check-in")
    Contest.objects.update(check_in_opens=timezone.now() - HOUR)
    start = {"format": "knockout", "drop_absent": "on"}
    assert "Nobody has checked in" in organise(boss, contest, "entrants", "start", **start)
    tap(member("A"), "check-in")
    assert "at least two" in organise(boss, contest, "entrants", "start", **start)
    assert field(contest) == ["A", "B", "C"]
    tap(member("Late"), "enter")
    here = entrant(contest, "C").pk
    assert "3 of 4 checked in" in organise(boss, contest, "check_in", "present", entrant=here)
    assert "Dropped as absent: B." in organise(boss, contest, "entrants", "start", **start)
    assert list(map(str, now_is(contest).entrants.values())) == ["A", "C", "Late"]


def test_a_team_mate_is_neither_shown_nor_entered_until_they_agree(boss, client, member):
    contest = upcoming(team_size=2, check_in_opens=timezone.now() - HOUR)
    ann, bob, cat = map(member, ("Ann", "Bob", "Cat"))
    lifecycle.enter_team(contest, [player("X"), player("Y")], "Owls")
    assert "Another team" in tap(ann, "enter", team="owls")
    tap(ann, "enter")
    assert "Bob Invite" in said(ann.get(f"{MINE}?q=bo"))
    tap(ann, "invite", player=bob.player.pk)
    assert "no seat left" in tap(ann, "invite", player=cat.player.pk)
    assert "Bob" not in client.get(PAGE).text
    assert "Ann wants you in their team" in said(bob.get("/me/"))
    assert "1 waiting for you" in said(bob.get("/me/marks/"))
    assert "once all its players" in tap(ann, "check-in")
    assert "yet to agree: Ann." in organise(boss, contest, "entrants", "start", format="swiss")
    tap(bob, "accept")
    assert "You are checked in" in tap(bob, "check-in")
    assert "Ann & Bob" in said(client.get(PAGE))
    tap(ann, "leave")
    assert field(contest) == ["Owls", "Bob"]
    assert not entrant(contest, "Bob").checked_in
    tap(bob, "invite", player=cat.player.pk)
    tap(bob, "leave")
    assert field(contest) == ["Owls"]


def test_an_invitation_blocks_nobody_and_the_organiser_can_answer_it(boss, member):
    contest = upcoming(team_size=2)
    ann, bob = member("Ann"), member("Bob")
    tap(ann, "enter")
    tap(ann, "invite", player=bob.player.pk)
    asked_by = entrant(contest, "Ann").pk
    tap(bob, "enter", team="Own")
    assert "no longer yours" in tap(bob, "leave", entrant=asked_by)
    tap(bob, "invite", player=player("No Login").pk)
    for name in ("Ann", "Bob"):
        organise(boss, contest, "check_in", "present", entrant=entrant(contest, name).pk)
    lifecycle.start(contest, format="knockout")
    teams = now_is(contest).entrants.values()
    assert [[each.name for each in team.players] for team in teams] == [
        ["Ann"],
        ["Bob", "No Login"],
    ]


def test_earlier_teams_are_offered_to_their_players_and_to_the_organiser(boss, member):
    past, secret = draft("", slug="past"), draft("", slug="secret")
    owls = lifecycle.enter_team(past, [player("Ann"), player("Bob")], "Owls")
    larks = lifecycle.enter_team(past, [player("Cat"), player("Dan")], "Larks")
    lifecycle.enter_team(secret, [player("Ann"), player("Eve")], "Hidden")
    lifecycle.start(past, format="knockout")
    contest, ann = upcoming(team_size=2), member("Ann")
    offered = said(ann.get(MINE))
    assert [name for name in ("Owls", "Larks", "Hidden") if name in offered] == ["Owls"]
    tap(ann, "enter", again=larks.pk)
    tap(ann, "enter", again=owls.pk)
    assert contest.members.get(is_invited=True).player.name == "Bob"
    page = boss.get(f"/admin/contests/contest/{contest.pk}/entrants/")
    assert list(map(str, page.context["earlier_teams"])) == ["Larks"]
    organise(boss, contest, "entrants", "enter", teams=larks.pk)
    assert field(contest) == ["Owls", "Larks"]
