"""The organiser's screens refuse a stale page, and ask before they accept something doubtful."""

import re
from datetime import date

import pytest
from django.utils import timezone

from contests.models import Match, Submission
from contests.running.dates import day_of, lacks_date
from contests.running.withdrawals import withdraw
from tests.arena_site.admin.test_organiser import act, sheet, url
from tests.contests.running.hall import (
    beats,
    column,
    draft,
    entrant,
    now_is,
    pairs,
    play_round,
    started,
)
from tests.league import assert_exact, day, play

pytestmark = pytest.mark.django_db


def form_with(client, contest, page, action):
    """The hidden fields of the first form that has this button."""
    forms = client.get(url(contest, page)).text.split("<form")
    form = next(each for each in forms if f'name="action" value="{action}"' in each)
    fields = re.findall(r'type="hidden"[^>]* name="(\w+-?\d*)" value="([^"]*)"', form)
    return {name: value for name, value in fields if "csrf" not in name} | {"action": action}


def answer(reply, label):
    return re.search(rf'name="answer" value="([^"]*)">{label}', reply.text)[1]


def test_a_second_phone_cannot_flip_a_result_that_it_never_saw(admin_client):
    contest = started("swiss", "AB")
    form = sheet(admin_client, contest)
    beats(contest, "A", "B", scores=(3, 1))
    reply = admin_client.post(
        url(contest, "round"), form | {"result-1": "second", "then": "finish"}
    )
    assert "Someone else has entered: A won 3–1" in reply.text
    assert 'value="second" checked' in reply.text
    assert (column("points"), now_is(contest).contest.state) == ({"A": 1, "B": 0}, "running")


@pytest.mark.parametrize(("format_", "result"), [("swiss", "draw"), ("knockout", "first")])
def test_a_score_corrected_to_level_is_a_draw_where_there_can_be_one(admin_client, format_, result):
    contest = started(format_, "AB")
    beats(contest, "A", "B", scores=(2, 1))
    typed = {"result-1": "first", "first-1": "2", "second-1": "2"}
    admin_client.post(url(contest, "round"), sheet(admin_client, contest) | typed)
    (table,) = now_is(contest).tables.values()
    assert (table.result, table.scores) == (result, (2, 2))


@pytest.mark.parametrize("format_", ["swiss", "knockout"])
@pytest.mark.parametrize(("label", "added"), [("Use that match", 0), ("That was another game", 1)])
def test_a_match_that_is_already_there_is_offered(admin_client, format_, label, added):
    contest = started(format_, "AB")
    play(contest.category, "A", "B", played=day(1))
    play(contest.category, "A", "B", "X")
    play(contest.category, "B", "A", scores=[11, 4])
    form = sheet(admin_client, contest) | {"result-1": "second"}
    reply = admin_client.post(url(contest, "round"), form)
    assert ("already stored: B won 11–4" in reply.text, Match.objects.count()) == (True, 3)
    for _ in range(2):
        admin_client.post(url(contest, "round"), form | {"answer": answer(reply, label)})
    assert (Match.objects.count(), column("rank")) == (3 + added, {"B": 1, "A": 2})
    assert_exact()


def test_a_withdrawal_after_pairing_is_marked_on_the_sheet(admin_client):
    contest = started("swiss", "ABCD")
    withdraw(entrant(contest, "C"))
    assert "<bdi>C</bdi><small>Withdrawn" in admin_client.get(url(contest, "round")).text


def test_a_round_is_dated_on_its_sheet(admin_client):
    contest = started("round-robin", "AB", date=date(2024, 10, 2))
    beats(contest, "A", "B")
    form = form_with(admin_client, contest, "round", "date")
    for typed in ("2024-12-31", "2024-11-11"):
        reply = admin_client.post(url(contest, "round"), form | {"date": typed}, follow=True)
    assert "date is now: 2024-12-31." in reply.text
    assert 'value="2024-11-11"' in reply.text
    assert Match.objects.get().played == date(2024, 12, 31)


@pytest.mark.parametrize("format_", ["swiss", "knockout", "round-robin"])
@pytest.mark.parametrize(
    ("label", "dated", "asks_again"),
    [
        ("Today", None, False),
        ("On 2 October 2024", date(2024, 10, 2), False),
        ("On that day", date(2024, 10, 9), True),
    ],
)
def test_a_later_round_of_a_past_contest_asks_for_its_day(
    admin_client, format_, label, dated, asks_again
):
    contest = started(format_, "ABCDE", date=date(2024, 10, 2))
    play_round(contest)
    admin_client.post(url(contest, "round"), {"round": 1, "then": "pair"})
    form = sheet(admin_client, contest) | {"result-1": "first", "result-2": "first"}
    reply, later = (
        admin_client.post(url(contest, "round"), form),
        Match.objects.filter(pairing__round=2),
    )
    assert ("When was this round played?" in reply.text, later.count()) == (True, 0)
    for value in (answer(reply, label), "now"):  # the second from a stale page
        admin_client.post(url(contest, "round"), form | {"answer": value, "day-1": "2024-10-09"})
    assert [day_of(match.played) for match in later] == [dated or timezone.localdate()] * 2
    assert lacks_date(now_is(contest), 3) == asks_again


def test_a_refused_run_or_team_stays_in_its_boxes(admin_client):
    contest = started("icpc", "AB")
    run = {"entrant": entrant(contest, "B").pk, "problem": "Maze", "minute": -4, "verdict": "WA"}
    page = act(admin_client, contest, "submissions", "add", **run).text
    for typed in ("selected>B<", 'value="Maze"', 'value="-4"', 'value="WA" selected'):
        assert typed in page
    page = act(admin_client, contest, "entrants", "enter", names="A\nB", team="Owls").text
    for typed in ("already in this contest", "A\nB</textarea>", 'value="Owls"'):
        assert typed in page


def test_a_second_phone_puts_nobody_out_in_an_old_round(admin_client):
    contest = started("royale", "ABCD")
    form, b = form_with(admin_client, contest, "royale", "out"), entrant(contest, "B").pk
    admin_client.post(url(contest, "royale"), form | {"out": entrant(contest, "A").pk})
    reply = admin_client.post(url(contest, "royale"), form | {"out": b})
    assert "It is now round 2" in reply.text
    assert f'value="{b}" checked' in reply.text
    assert entrant(contest, "B").out_in is None


def test_corrections_to_a_battle_royale_leave_another_phones_alone(admin_client):
    contest = started("royale", "ABC")
    a, b = (f"round-{entrant(contest, name).pk}" for name in "AB")
    contest.entrants.exclude(members__player__name="C").update(out_in=1)
    form = form_with(admin_client, contest, "royale", "correct") | {a: 1, b: 1}
    for typed in ({a: 2}, {b: 3}, {a: 4}):
        reply = admin_client.post(url(contest, "royale"), form | typed)
    assert "changed A to “2”" in reply.text
    assert [entrant(contest, name).out_in for name in "AB"] == [2, 3]


def test_finishing_with_a_pending_run_asks_first(admin_client):
    contest = started("icpc", "AB")
    for name, verdict in [("A", "AC"), ("B", "PD")]:
        Submission.objects.create(
            entrant=entrant(contest, name), problem="P", minute=1, verdict=verdict
        )
    warning = act(admin_client, contest, "standings", "finish").context["warning"]
    assert ("still pending" in warning, Match.objects.count()) == (True, 0)
    act(admin_client, contest, "standings", "finish", despite=warning)
    assert Match.objects.count() == 1


def test_four_entrants_are_offered_no_more_than_three_rounds(admin_client):
    contest = draft("ABCD", rounds=5)
    choices = admin_client.get(url(contest, "entrants")).context["choices"]
    assert next(each["plan"].rounds for each in choices if each["format"] == "swiss") == 3
    bye = {"entrant": entrant(contest, "A").pk, "round": 9, "worth": "win"}
    assert "no round 9" in act(admin_client, contest, "entrants", "grant-bye", **bye).text


def test_a_swap_from_a_second_page_does_not_swap_back(admin_client):
    contest = started("swiss", "ABCD")
    form = form_with(admin_client, contest, "round", "swap")
    form |= {"one": entrant(contest, "A").pk, "other": entrant(contest, "B").pk}
    admin_client.post(url(contest, "round"), form)
    swapped = pairs(contest, 1)
    for action in ("swap", "undo"):
        admin_client.post(url(contest, "round"), form | {"action": action})
    assert pairs(contest, 1) == swapped


def test_a_stale_page_overwrites_no_place_and_no_verdict(admin_client):
    typed, judged = started("standings", "AB"), started("icpc", "AB", slug="judged")
    Submission.objects.create(entrant=entrant(judged, "A"), problem="P", minute=1, verdict="PD")
    line = form_with(admin_client, typed, "entrants", "set-line")
    run = form_with(admin_client, judged, "submissions", "rejudge") | {"minute": 1}
    for place, verdict in [(1, "AC"), (2, "WA")]:
        entrants = admin_client.post(url(typed, "entrants"), line | {"place": place})
        runs = admin_client.post(url(judged, "submissions"), run | {"verdict": verdict})
    assert 'name="place" min="1" value="2"' in entrants.text.split("A is now: place 1.")[1]
    assert 'value="WA" selected' in runs.text.split("The run is now: Accepted")[1]
    assert (entrant(typed, "A").place, Submission.objects.get().verdict) == (1, "AC")


def test_a_stale_draft_does_not_start_with_a_field_that_it_never_showed(admin_client):
    contest = draft("ABC")
    version = admin_client.get(url(contest, "entrants")).context["field"].version
    entrant(contest, "C").delete()
    reply = act(admin_client, contest, "entrants", "start", format="swiss", version=version)
    assert "The contest is now: Draft. Entrants: 2." in reply.text
