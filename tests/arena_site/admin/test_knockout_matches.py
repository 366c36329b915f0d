"""A semi-final, changed through the ordinary match pages after the final was played."""

import pytest
from django.contrib.auth.models import Permission

from contests.models import Match, Revision, User
from contests.running import lifecycle
from tests.arena_site.admin.pages import LIST, act, page_of, said, send, values
from tests.contests.running.hall import column, now_is, pairs, play_round, started, table_of
from tests.league import assert_exact

pytestmark = pytest.mark.django_db

CHANGES = {
    "flip": lambda client, match: send(client, page_of(match), outcome="second"),
    "set void": lambda client, match: send(client, page_of(match), status="void"),
    "void": lambda client, match: act(client, "void", [match]),
    "delete": lambda client, match: client.post(f"{LIST}{match.pk}/delete/", {"post": "yes"}),
    "delete many": lambda client, match: act(client, "delete_selected", [match], post="yes"),
}


@pytest.fixture
def cup():
    contest = started("knockout", "ABCD")
    play_round(contest)
    play_round(contest)
    lifecycle.finish(contest)
    return contest


def match_of(contest, *names):
    return Match.objects.get(pk=table_of(contest, *names).match_id)


def answer(client, question, remedy):
    form = values(question, "remedy") | {"remedy": remedy}
    return client.post(question.request["PATH_INFO"], form, follow=True)


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize(("remedy", "status"), [("void", "void"), ("keep", "played")])
def test_it_asks_first_and_then_does_as_told(admin_client, cup, change, remedy, status):
    final, revisions = match_of(cup, "A", "B"), Revision.objects.count()
    question = CHANGES[change](admin_client, match_of(cup, "A", "D"))
    assert "lose their place in Open: A against B (Final)" in said(question)
    assert ("hand-over" in question.text) == (change == "flip")
    assert (column("rank")["A"], Revision.objects.count()) == (1, revisions)

    answer(admin_client, question, remedy)
    final.refresh_from_db()
    assert (final.status, now_is(cup).strays, now_is(cup).contest.state) == (status, [], "running")
    assert pairs(cup, 2) == ([("D", "B")] if change == "flip" else [])
    assert_exact()


def test_the_final_can_pass_to_the_real_winner(admin_client, cup):
    answer(admin_client, CHANGES["flip"](admin_client, match_of(cup, "A", "D")), "hand-over")
    assert column("rank") == {"D": 1, "B": 2, "A": 3, "C": 3}
    assert now_is(cup).contest.state == "finished"
    assert_exact()


def test_nothing_is_asked_if_the_final_goes_too(admin_client, cup):
    both = [match_of(cup, "A", "D"), match_of(cup, "A", "B")]
    assert "Voided 2 matches" in said(act(admin_client, "void", both))


def test_the_right_to_delete_is_no_right_to_void_the_final(client, cup):
    user = User.objects.create_user("staff", is_staff=True)
    user.user_permissions.set(Permission.objects.filter(codename="delete_match"))
    client.force_login(user, "django.contrib.auth.backends.ModelBackend")
    question = CHANGES["delete"](client, match_of(cup, "A", "D"))
    assert "Only someone who may change matches" in said(answer(client, question, "void"))
    assert Match.objects.filter(status="played").count() == 3


def test_the_delete_page_names_the_result(admin_client, cup):
    page = said(admin_client.get(f"{LIST}{match_of(cup, 'A', 'B').pk}/delete/"))
    assert "A beat B" in page
    assert "can restore the match" in page
