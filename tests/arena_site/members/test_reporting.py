import re
from datetime import timedelta
from html import unescape

import pytest
from django.test import Client
from django.utils import timezone
from django.utils.html import strip_tags

from arena_site.admin.organiser.base import address as organiser_address
from contests.models import Contest, Match, Player, Report
from contests.reports.filing import object_to
from contests.results import result_of
from tests import league
from tests.contests.running import hall
from tests.reporting import report, set_policy, state, sweep_after

DUEL = "/report/?category=chess&side=ann&side=bob"


@pytest.fixture
def chess(db):
    return league.category()


@pytest.fixture
def ann(member, chess):
    return member("Ann")


@pytest.fixture
def bob(member, chess):
    return member("Bob")


def text(response):
    return " ".join(unescape(strip_tags(response.text)).split())


def hidden(response):
    return dict(re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', response.text))


def send(client, address, **values):
    return client.post(address, hidden(client.get(address)) | values, follow=True)


def again(client):
    return unescape(re.search(r'button again" href="([^"]+)"', client.get("/me/").text)[1])


def games(response):
    """The answers to "Which game is this?". The last is another game."""
    return re.findall(r'name="game" value="([^"]+)"', response.text)


def answer(client, address, choice, **values):
    """Send the form, be asked which game it is, and say."""
    asked = send(client, address, **values)
    assert "Say which game" in text(asked)
    return send(client, address, game=games(asked)[choice], **values)


def sides(match):
    return [(side.name, side.place, side.score) for side in result_of(match).sides]


def test_opponents_are_listed_recent_first_in_the_category_last_used(ann, chess):
    go = league.category("go")
    league.player("Abe")
    league.play(go, "Ann", "Cy", played=league.day(1))
    report("Ann", go, "Ann", "Zed", played=timezone.now() - timedelta(hours=1))
    league.play(chess, "Ann", "Abe")
    listed = re.findall(r"category=(\w+)&amp;side=ann&amp;side=(\w+)", ann.get("/report/").text)
    assert listed == [("go", "zed"), ("go", "cy"), ("go", "abe")]


def test_a_tapped_winner_shows_no_score(ann, bob):
    assert "Bob beat Ann From you" in text(send(ann, DUEL, ending="lost"))
    bob.post(f"/reports/{Report.objects.get().pk}/confirm/")
    assert sides(Match.objects.get()) == [("Ann", 2, None), ("Bob", 1, None)]


def test_sets_are_told_from_each_reporter_s_side_and_make_one_match(ann, bob):
    assert "Bob beat Ann 2–1 (11–9, 7–11, 11–5)" in text(send(ann, DUEL, score="9-11 11-7 5-11"))
    assert "counts once" in text(answer(bob, DUEL, 0, score="11-9 7-11 11-5"))
    assert Match.objects.get().sets == "9-11 11-7 5-11"


@pytest.mark.parametrize(
    ("values", "complaint"),
    [
        ({}, "Say who won"),
        ({"ending": "none"}, "Say who won"),
        ({"ending": "won", "score": "5-11 5-11"}, "say that Bob won"),
        ({"ending": "won", "score": "5-11"}, "Yours comes first"),
        ({"score": "9" * 400 + "-1"}, "Write the points"),
        ({"score": "lots"}, "Write the points"),
        ({"ending": "won", "played": "2999-01-01T10:00"}, "ahead"),
        ({"ending": "won", "played": "0001-01-01T00:00"}, "too long ago"),
        ({"ending": "won", "played": "soon"}, "a date and a time"),
    ],
)
def test_a_bad_result_is_explained_and_what_was_typed_is_kept(ann, bob, values, complaint):
    response = send(ann, DUEL, **values)
    assert complaint in text(response)
    assert f'value="{values.get("score", "")}"' in response.text
    assert not Report.objects.exists()


@pytest.mark.parametrize(
    "query",
    [
        "side=ann",
        "side=ann&side=",
        "side=ann&side=ann",
        "side=ann&side=nobody",
        "side=~guest&side=~guest",
        "side=ann&side=bob&after=99999999999999",
        "shape=teams&teams=x&p=1&p99999999999999999999=2&g2=-1&next=1",
        "category=nothing",
    ],
)
def test_an_odd_address_is_no_server_error(ann, bob, query):
    assert ann.get(f"/report/?{query}", follow=True).status_code in (200, 400, 403, 404)


def test_teams_with_a_guest(ann, bob, chess):
    set_policy(chess, "trust")
    picks = f"p{league.player('Cy').pk}=1&p{bob.player.pk}=2&g2=1"
    send(ann, ann.get(f"/report/?shape=teams&{picks}&next=1").url, ending="won", score="10-4")
    assert sides(Match.objects.get()) == [("Ann & Cy", 1, 10), ("Bob & Guest", 2, 4)]


@pytest.mark.parametrize(
    "values", [{"place1": 3, "place2": 1, "place3": 1}, {"score1": 2, "score2": 9, "score3": 9}]
)
def test_a_free_for_all_by_places_or_by_scores(ann, bob, chess, values):
    set_policy(chess, "trust")
    picks = f"p{league.player('Cy').pk}=2&p{bob.player.pk}=2"
    send(ann, ann.get(f"/report/?shape=all&{picks}&next=1").url, **values)
    assert [side[:2] for side in sides(Match.objects.get())] == [("Ann", 3), ("Bob", 1), ("Cy", 1)]


def test_the_stakes_are_what_then_happens_and_hide_a_provisional_rating(ann, bob, chess):
    league.play(chess, "Ann", "Cy", played=league.day(1))
    assert "provisional" in text(ann.get(DUEL))
    assert not re.search(r"[+−]\d", text(ann.get(DUEL)))
    league.play(chess, "Cy", "Bob", played=league.day(2))
    stake = int(re.search(r"I won\+(\d+)", text(ann.get(DUEL)))[1])
    before = league.ratings(chess)["Ann"]
    league.play(chess, "Ann", "Bob")
    assert round(league.ratings(chess)["Ann"]) - round(before) == stake


def test_a_form_sent_twice_or_from_two_tabs_is_one_report_and_again_is_a_rematch(ann, bob):
    tabs = [hidden(ann.get(DUEL)) | {"ending": "won"} for _tab in range(2)]
    for data in (tabs[0], *tabs):
        ann.post(DUEL, data)
    assert Report.objects.count() == 1
    for _game in range(2):
        send(ann, again(ann), ending="won")
    sweep_after(25)
    assert Match.objects.count() == 3


@pytest.mark.parametrize("policy", ["time-out", "trust"])
@pytest.mark.parametrize(("choice", "matches"), [(0, 1), (-1, 2)])
@pytest.mark.parametrize("through_again", [True, False])
def test_the_second_reporter_says_which_game_it_is(
    ann, bob, chess, policy, choice, matches, through_again
):
    set_policy(chess, policy)
    report("Ann", chess, "Ann", "Bob", played=timezone.now() - timedelta(hours=5))
    answer(bob, again(bob) if through_again else DUEL, choice, ending="lost")
    sweep_after(25)
    assert (Match.objects.count(), Report.objects.open().count()) == (matches, 0)


def test_equal_results_typed_in_a_row_can_all_count(ann, bob):
    send(ann, DUEL, ending="won")
    for _game in range(2):
        answer(ann, DUEL, -1, ending="won")
    answer(ann, DUEL, 0, ending="won")
    assert Report.objects.count() == 3


def test_a_stale_answer_stores_nothing(ann, bob, chess):
    first = report("Ann", chess, "Ann", "Bob").report
    same, another = games(bob.get(DUEL))
    bob.post(f"/reports/{first.pk}/confirm/")
    assert "settled or gone" in text(send(bob, DUEL, ending="lost", game=same))
    send(ann, again(ann), ending="won", played=timezone.now() + timedelta(minutes=1))
    assert "Say which game" in text(send(bob, DUEL, ending="lost", game=another))
    assert Report.objects.count() == 2


@pytest.mark.parametrize(
    ("score", "scores"),
    [("1250-980", [1250, 980]), ("12.5 : 11.75", [12.5, 11.75]), ("-1 - -4", [-1, -4])],
)
def test_a_score_may_be_any_number(ann, bob, chess, score, scores):
    set_policy(chess, "trust")
    send(ann, DUEL, score=score)
    assert sides(Match.objects.get()) == [("Ann", 1, scores[0]), ("Bob", 2, scores[1])]


def test_players_links_show_only_where_a_player_has_a_login(chess, client, member):
    league.play(chess, "Ann", "Bob")
    assert '/me/"' not in client.get("/").text
    member("Ann")
    assert '/me/"' in client.get("/").text


def test_a_stale_tap_says_what_became_of_the_report(ann, bob, chess):
    pk = report("Ann", chess, "Ann", "Bob").report.pk
    ann.post(f"/reports/{pk}/withdraw/")
    assert "now: withdrawn" in text(bob.post(f"/reports/{pk}/confirm/", follow=True))
    assert not Match.objects.exists()


def test_a_dispute_that_comes_too_late_leads_to_a_correction(ann, bob, chess):
    pk = report("Ann", chess, "Ann", "Bob").report.pk
    sweep_after(25)
    page = bob.post(f"/reports/{pk}/dispute/", {"ending": "won"}, follow=True)
    assert "counts by now" in text(page)
    assert page.request["PATH_INFO"] == f"/matches/{Match.objects.get().pk}/correct/"


def test_every_write_is_refused_to_those_who_have_no_say(member, ann, bob, chess):
    mate, stranger, visitor = member("Cy"), member("Eve"), Client()
    pending = report("Ann", chess, ["Ann", "Cy"], "Bob").report.pk
    match = league.play(chess, "Ann", "Bob", played=league.day(1))
    objection = object_to(match, ann.player).pk
    hall.started("swiss", ["Ann", "Bob"], players_report=True)
    refused = {
        DUEL: [],
        "/report/open/1/1/": [],
        f"/matches/{match.pk}/correct/": [],
        f"/reports/{pending}/confirm/": [ann, mate],
        f"/reports/{pending}/dispute/": [ann],
        f"/reports/{pending}/withdraw/": [bob, mate],
        f"/reports/{objection}/rematch/": [ann, bob],
        f"/reports/{objection}/confirm/": [ann, bob],
        "/admin/contests/report/": [ann, bob],
    }

    def stored():
        return list(Report.objects.values("pk", "state", "lines__role")), Match.objects.count()

    before = stored()
    for address, involved in refused.items():
        for client in (visitor, stranger, *involved):
            response = client.post(address, {"ending": "lost", "accept": pending})
            assert response.status_code in (302, 403, 404), address
            assert stored() == before, address


def test_no_member_gets_another_s_page_or_fragment(member, ann, bob, chess, client):
    league.play(chess, "Ann", "Bob", played=league.day(1))
    report("Ann", chess, "Ann", "Bob")
    eve = member("Eve")
    everyone = [ann, bob, eve, client]
    for address in ("/", "/categories/chess/", f"/matches/{Match.objects.get().pk}/"):
        assert len({each.get(address).text for each in everyone}) == 1
    for each, count in [(ann, 0), (bob, 1), (eve, 0)] * 2:
        marks, page = each.get("/me/marks/", HTTP_HX_REQUEST="true"), each.get("/me/")
        assert re.findall(r'data-slug="(\w+)"', marks.text) == [each.player.slug]
        assert text(marks) == f"{count} waiting for you"
        assert ("Ann beat Bob" in text(page)) == (each is not eve)
        assert all("no-store" in answer["Cache-Control"] for answer in (marks, page))
    assert client.get("/me/marks/").status_code == 204


def test_my_row_leads_to_the_page_that_has_it(ann, bob, chess):
    assert ann.get("/me/row/?category=chess").url == "/me/"
    league.play(chess, "Bob", *[f"P{number}" for number in range(55)], "Ann")
    for client, page in ((ann, "?page=2"), (bob, "")):
        address = client.get("/me/row/?category=chess").url
        assert address == f"/categories/chess/{page}#row-{client.player.slug}"
        assert f'id="row-{client.player.slug}"' in client.get(address).text


def test_players_report_their_table_only_where_the_organiser_allows_it(ann, bob):
    contest, address = hall.started("knockout", ["Ann", "Bob"]), "/report/open/1/1/"
    assert "My open tables" in text(bob.get("/me/"))
    assert "not open for you" in text(bob.post(address, {"ending": "won"}, follow=True))
    Contest.objects.update(players_report=True)
    assert address in bob.get("/me/").text
    assert "needs a winner" in text(send(bob, address, ending="draw"))
    send(bob, address, score="11-9 11-5")
    assert hall.table_of(contest, "Ann", "Bob").result is None
    ann.post(f"/reports/{Report.objects.get().pk}/confirm/")
    table = hall.table_of(contest, "Ann", "Bob")
    assert (table.result, table.sets[0][:2], Match.objects.count()) == ("second", (9, 11), 1)
    assert Report.objects.get().state == "accepted"


def test_the_organiser_s_own_result_overtakes_a_report(ann, bob):
    contest = hall.started("swiss", ["Ann", "Bob"], players_report=True)
    send(bob, "/report/open/1/1/", ending="won")
    hall.beats(contest, "Ann", "Bob")
    sweep_after(25)
    assert (Report.objects.get().state, Match.objects.count()) == ("overtaken", 1)


def test_a_report_of_an_open_table_s_players_is_asked_about_and_shown_on_the_sheet(ann, bob, boss):
    contest = hall.started("swiss", ["Ann", "Bob"], players_report=True)
    answer(ann, DUEL, 0, ending="won")
    sheet = boss.get(organiser_address("round", contest))
    assert "Ann says: Ann beat Bob" in text(sheet)
    answer(bob, DUEL, 0, ending="lost")
    assert hall.table_of(contest, "Ann", "Bob").match_id == Match.objects.get().pk


def test_a_report_of_a_game_that_a_table_has_is_asked_about(ann, bob):
    hall.beats(hall.started("swiss", ["Ann", "Bob"]), "Ann", "Bob")
    Match.objects.update(played_at=timezone.now() - timedelta(days=3))
    answer(ann, DUEL, 0, ending="won")
    assert (Report.objects.get().state, Match.objects.count()) == ("accepted", 1)


def test_a_barred_player_is_told_why_there_is_no_form(ann, bob):
    Player.objects.filter(name="Ann").update(barred=True)
    assert "barred" in text(ann.get("/report/"))
    assert "barred" in text(ann.post(DUEL, {"ending": "won"}, follow=True))


QUEUE = "/admin/contests/report/"


def test_a_dispute_reaches_the_queue_with_both_accounts(ann, bob, chess, scorekeeper):
    first = report("Ann", chess, "Ann", "Bob").report
    send(bob, f"/reports/{first.pk}/dispute/", ending="won", note="<b>On time</b>")
    assert "Reports: 1 to decide" in text(scorekeeper.get("/admin/"))
    queue = text(scorekeeper.get(QUEUE))
    assert "Ann says Ann beat Bob" in queue
    assert "Bob says Bob beat Ann<b>On time</b>" in queue
    send(scorekeeper, QUEUE, accept=first.objections.get().pk)
    assert (sides(Match.objects.get())[0], state(first)) == (("Bob", 1, None), "rejected")


def test_the_queue_refuses_a_decision_made_before_a_dispute(ann, bob, chess, boss):
    first = report("Ann", chess, "Ann", "Bob").report
    page = hidden(boss.get(QUEUE))
    object_to(first, bob.player)
    assert "nothing was done" in text(boss.post(QUEUE, page | {"accept": first.pk}, follow=True))
    assert not Match.objects.exists()


@pytest.mark.parametrize(("button", "matches"), [("same", 1), ("accept", 2)])
def test_the_queue_shows_a_match_entered_meanwhile(ann, bob, chess, boss, button, matches):
    first = report("Ann", chess, "Ann", "Bob").report
    page = hidden(boss.get(QUEUE))
    league.play(chess, "Ann", "Bob")
    assert "nothing was done" in text(boss.post(QUEUE, page | {button: first.pk}, follow=True))
    assert "perhaps the same game" in text(boss.get(QUEUE))
    send(boss, QUEUE, **{button: first.pk})
    assert (state(first), Match.objects.count()) == ("accepted", matches)


def test_a_correction_is_credited_in_the_trail(ann, bob, chess, boss):
    match = league.play(chess, "Ann", "Bob")
    send(bob, f"/matches/{match.pk}/correct/", ending="draw")
    assert "The match now saysAnn beat Bob" in text(boss.get(QUEUE))
    send(boss, QUEUE, accept=Report.objects.get().pk)
    assert [side[1] for side in sides(match)] == [1, 1]
    assert "Reported by Bob, accepted by boss" in text(boss.get("/admin/contests/revision/"))


def test_seeing_matches_shows_the_queue_but_decides_nothing(ann, chess, staff):
    first = report("Ann", chess, "Ann", "Bob").report
    assert staff().get(QUEUE).status_code == 403
    assert send(staff("view_match"), QUEUE, accept=first.pk).status_code == 403


def test_a_category_is_deleted_with_its_reports(ann, chess, boss):
    report("Ann", chess, "Ann", "Bob")
    send(boss, f"/admin/contests/category/{chess.pk}/delete/", post="yes")
    assert not Report.objects.exists()
