import pytest
from django.test import Client

from contests.models import Invitation, JoinRequest, Player, User
from contests.players import logins
from contests.players.anonymising import anonymise
from tests import league
from tests.arena_site.admin.pages import said, send
from tests.arena_site.members.joining import INVITE, joined, links_in, phone_that_used, who


@pytest.fixture
def link(boss):
    league.command("configure", "--visibility", "members")
    return links_in(send(boss, INVITE, "join-link", join_link="yes").text)[0]


def asking(link, name, **more):
    phone = Client()
    phone.get(link)
    assert "Waiting for an admin" in said(phone.post(link, {"name": name, **more}, follow=True))
    return phone


def answer(admin, **typed):
    page = f"/admin/contests/joinrequest/{JoinRequest.objects.last().pk}/change/"
    return said(send(admin, page, "answer", **typed))


def test_a_newcomer_gets_in_from_their_own_browser_once_approved(boss, link):
    phone = asking(link, "Zoë")
    phone.post(link, {"name": "Zoë"})
    phone.post("/join/")
    assert (who(phone), Player.objects.count()) == ("", 0)
    assert "Requests to join: 1" in said(boss.get("/admin/", follow=True))

    assert "Zoë can now log in" in answer(boss)
    assert "has been answered" in answer(boss)
    assert not any(who(phone_that_used(address)) for address in (link, "/join/"))
    assert "Join as Zoë" in said(phone.get(link, follow=True))
    phone.post("/join/")
    assert who(phone) == "zoë"
    assert JoinRequest.objects.get().name == ""


def test_asking_to_be_a_member_replaces_their_login_only_on_a_second_word(boss, link):
    first = joined("Ann")
    phone = asking(link, "ann", has_played="on")
    assert "has a login or an invitation" in answer(boss)
    assert who(first)
    answer(boss, replace="on")
    phone.post("/join/")
    assert (who(first), who(phone)) == ("", "ann")


def test_a_second_request_in_one_name_does_not_quietly_replace_the_first(boss, link):
    first = asking(link, "Zoë")
    answer(boss)
    asking(link, "Zoë", has_played="on")
    assert "has a login or an invitation" in answer(boss)
    first.post("/join/")
    assert who(first) == "zoë"


def test_approving_opens_no_staff_login_and_adds_no_player_without_permission(staff, link):
    User.objects.filter(username="boss").update(player=league.player("Ann"))
    inviter = staff("add_invitation")
    asking(link, "Ann", has_played="on")
    assert "staff rights" in answer(inviter, replace="on")
    asking(link, "Zoë")
    assert "An admin can add them" in answer(inviter)
    assert JoinRequest.objects.waiting().count() == 2


def test_a_declined_request_says_so(boss, link):
    phone = asking(link, "Zoë")
    answer(boss, decline="yes")
    assert "was declined" in said(phone.post("/join/"))
    assert not Player.objects.exists()


def test_a_new_join_link_replaces_the_old(boss, link, client):
    send(boss, INVITE, "join-link", join_link="yes")
    assert "replaced by a newer one" in said(client.post(link, {"name": "Zoë"}))
    assert (Invitation.objects.open().count(), JoinRequest.objects.count()) == (1, 0)


def test_requests_are_limited_for_each_address_and_in_all(link, monkeypatch):
    monkeypatch.setattr(logins, "REQUESTS_PER_HOUR", 2)
    monkeypatch.setattr(logins, "MOST_WAITING", 3)
    replies = [
        Client().post(link, {"name": "Zoë"}, REMOTE_ADDR=f"192.0.2.{n}") for n in (1, 1, 1, 2, 3)
    ]
    assert [reply.status_code for reply in replies] == [302, 302, 429, 302, 429]


@pytest.mark.parametrize("name", ["", "\u200b", "a\x00", "a" * 201, "\u0958" * 200])
def test_a_bad_name_asks_nothing(link, client, name):
    assert "errorlist" in client.post(link, {"name": name}).text
    assert not JoinRequest.objects.exists()


def test_anonymising_reaches_a_waiting_request(link):
    asking(link, "Zoë Hart")
    anonymise(league.player("Zoë Hart"))
    assert "Hart" not in JoinRequest.objects.get().name
