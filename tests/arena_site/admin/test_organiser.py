import json
import re

import pytest
from django.contrib.auth.models import Permission
from django.core.files.uploadedfile import SimpleUploadedFile

from arena_site.admin.contests import PAGES
from contests.models import Contest, Match, Player, Submission, Upload, User
from tests.contests.running.hall import column, draft, entrant, now_is, pairs, play_round, started
from tests.league import category

pytestmark = pytest.mark.django_db


def url(contest, page):
    return f"/admin/contests/contest/{contest.pk}/{page}/"


def sheet(client, contest):
    """The round's hidden fields, as a browser would post them."""
    page = client.get(url(contest, "round")).text
    return dict(re.findall(r'name="(shown-\d+|round)" value="([^"]*)"', page))


def act(client, contest, page, action, **data):
    return client.post(url(contest, page), {"action": action, **data}, follow=True)


def staff(client, *permissions):
    user = User.objects.create_user("staff", is_staff=True)
    user.user_permissions.set(Permission.objects.filter(codename__in=permissions))
    client.force_login(user, "django.contrib.auth.backends.ModelBackend")
    return client


def test_every_page_needs_the_right_to_change_contests(client):
    contest = started("swiss", "AB")
    addresses = ["/admin/contests/contest/import/", *(url(contest, page) for page in PAGES)]
    assert {client.post(address).status_code for address in addresses} == {302}
    staff(client, "view_contest", "add_match", "change_match", "add_player")
    for request in (client.get, client.post):
        assert {request(address).status_code for address in addresses} == {403}


@pytest.mark.parametrize(
    "format_", ["", "swiss", "knockout", "series", "royale", "icpc", "standings"]
)
def test_every_page_answers_for_every_format_and_any_junk(admin_client, format_):
    contest = started(format_, "ABC") if format_ else draft("ABC")
    junk = dict.fromkeys(
        ["round", "entrant", "one", "other", "submission", "out", "players", "game"], "9" * 30
    )
    actions = {
        "entrants": "enter start remove grant-bye cancel-bye set-line withdraw",
        "round": "save swap seat undo void-strays best-of",
        "games": "save delete score",
        "royale": "out correct",
        "submissions": "add rejudge delete",
        "standings": "finish reopen draft",
    }
    for page, names in actions.items():
        assert admin_client.get(url(contest, page), junk, follow=True).status_code == 200
        for name in names.split():
            assert act(admin_client, contest, page, name, **junk).status_code == 200


def test_pair_next_round_submitted_twice_makes_one_round(admin_client):
    contest = started("swiss", "ABCDEFGH")
    form = sheet(admin_client, contest) | {f"result-{n}": "first" for n in range(1, 5)}
    for _ in range(2):
        admin_client.post(url(contest, "round"), form | {"then": "pair"})
    assert (now_is(contest).last_round, Match.objects.count()) == (2, 4)


def test_two_phones_do_not_undo_each_other(admin_client):
    contest = started("swiss", "ABCD")
    form = sheet(admin_client, contest)
    admin_client.post(url(contest, "round"), form | {"result-1": "first"})
    admin_client.post(url(contest, "round"), form | {"result-2": "draw"})
    assert column("points") == {"A": 1, "B": 0.5, "D": 0.5, "C": 0}


def test_a_sheet_drawn_before_a_swap_stores_nothing(admin_client):
    contest = started("swiss", "ABCD")
    form = sheet(admin_client, contest)
    seats = {"one": entrant(contest, "A").pk, "other": entrant(contest, "B").pk}
    act(admin_client, contest, "round", "swap", round=1, **seats)
    reply = admin_client.post(url(contest, "round"), form | {"result-1": "first"}, follow=True)
    assert "The pairings have changed" in reply.text
    assert not Match.objects.exists()


def test_one_bad_table_loses_none_of_the_others(admin_client):
    contest = started("swiss", "ABCD")
    entered = {"result-1": "first", "result-2": "first", "first-2": "3", "second-2": "11"}
    reply = admin_client.post(url(contest, "round"), sheet(admin_client, contest) | entered)
    assert "do not agree" in reply.text
    assert 'value="11"' in reply.text
    assert Match.objects.count() == 1


def test_undoing_the_first_round_returns_to_the_draft(admin_client):
    contest = started("swiss", "ABCD")
    act(admin_client, contest, "round", "undo", round=1)
    assert (now_is(contest).contest.state, pairs(contest, 1)) == ("draft", [])


def test_a_misspelt_name_is_queried_before_it_becomes_a_player(admin_client):
    contest = draft(["Johanna Smith"])
    reply = act(admin_client, contest, "entrants", "enter", names="Johana Smith")
    assert "did you mean Johanna Smith" in reply.text
    act(admin_client, contest, "entrants", "enter", names="johanna  smith")
    assert (Player.objects.count(), contest.entrants.count()) == (1, 1)


def test_creating_players_needs_its_own_permission(client):
    organiser = staff(client, "change_contest")
    reply = act(organiser, draft(""), "entrants", "enter", names="New", agreed="New")
    assert "may not add players" in reply.text
    assert not Player.objects.exists()


def test_settings_take_points_and_an_order_of_tie_breaks(admin_client):
    contest = started("swiss", "AB")
    play_round(contest)
    form = {"name": "Open", "slug": "open", "category": contest.category_id, "date": contest.date}
    form |= {"win_points": 3, "draw_points": 1, "loss_points": 0, "penalty_minutes": 20}
    form |= {"tie_breaks_0": "wins", "tie_breaks_2": "buchholz"}
    assert (
        "between them" in admin_client.post(url(contest, "change"), form | {"draw_points": 4}).text
    )
    admin_client.post(url(contest, "change"), form)
    assert Contest.objects.get().settings["tie_breaks"] == ["wins", "buchholz"]
    assert column("points") == {"A": 3, "B": 0}


def test_a_battle_royale_is_entered_round_by_round(admin_client):
    contest = started("royale", "ABCD")
    for number, names in enumerate(["AB", "C"], start=1):
        out = [entrant(contest, name).pk for name in names]
        act(admin_client, contest, "royale", "out", round=number, out=out)
    act(admin_client, contest, "royale", "finish")
    act(admin_client, contest, "royale", "correct", **{f"round-{entrant(contest, 'B').pk}": 2})
    places = dict(Match.objects.get().participants.values_list("player__name", "place"))
    assert places == {"D": 1, "B": 2, "C": 2, "A": 4}


def test_runs_are_entered_once_and_rejudged(admin_client):
    contest = started("icpc", "AB")
    run = {"entrant": entrant(contest, "A").pk, "problem": "A"}
    for minute, verdict in [(10, "WA"), (20, "WA"), (20, "WA"), (30, "AC")]:
        act(admin_client, contest, "submissions", "add", minute=minute, verdict=verdict, **run)
    assert column("penalty") == {"A": 70}
    first = Submission.objects.get(minute=10).pk
    act(admin_client, contest, "submissions", "rejudge", submission=first, minute=10, verdict="AC")
    assert column("penalty") == {"A": 10}


def test_importing_and_replacing_in_the_admin(admin_client):
    def upload(address, text, **form):
        file = SimpleUploadedFile("standings.csv", text.encode())
        return admin_client.post(address, {"file": file, "final": "on", **form}, follow=True)

    new = {"name": "Open", "category": category().pk, "date": "2025-01-01"}
    reply = upload("/admin/contests/contest/import/", "place,player\n1,A\nx,B", **new)
    assert "line 3" in reply.text
    upload("/admin/contests/contest/import/", "place,player\n1,A\n2,B", **new)
    upload(url(Contest.objects.get(), "replace"), "place,player\n2,A\n1,B")
    assert (column("rank"), Match.objects.count()) == ({"B": 1, "A": 2}, 1)


def test_a_long_import_goes_to_the_worker_which_shows_how_it_ended(
    admin_client, run_jobs, monkeypatch
):
    def upload(board):
        files = {"file": board, "teams": '[{"id": "1", "name": "A"}, {"id": "2", "name": "B"}]'}
        form = {name: SimpleUploadedFile(name, text.encode()) for name, text in files.items()}
        job = admin_client.post("/admin/contests/contest/import/", form | new).url
        assert ("Waiting" in admin_client.get(job).text, Contest.objects.count()) == (True, 0)
        run_jobs()
        assert not Upload.objects.exists()
        return admin_client.get(job).text

    monkeypatch.setattr("arena_site.imports.results.QUICK_BYTES", 5)
    new = {"name": "Open", "category": category().pk, "date": "2025-01-01", "final": "on"}
    failed = upload('{"rows": [')
    assert "Failed" in failed
    assert "line 1: The JSON is broken" in failed
    rows = [{"rank": 3 - n, "team_id": n, "score": {"num_solved": n}} for n in (1, 2)]
    assert "Entrants: 2" in upload(json.dumps({"rows": rows}))
    assert column("rank") == {"B": 1, "A": 2}


def test_finishing_a_royale_counts_whoever_was_just_tapped(admin_client):
    contest = started("royale", "AB")
    assert "Nobody is out yet" in act(admin_client, contest, "royale", "finish").text
    act(admin_client, contest, "royale", "finish", round=1, out=entrant(contest, "A").pk)
    assert column("rank") == {"B": 1, "A": 2}


def test_a_bye_given_in_the_draft_lapses_unless_it_becomes_a_swiss(admin_client):
    contest = draft("ABC")
    bye = {"entrant": entrant(contest, "A").pk, "round": 1, "worth": "win"}
    act(admin_client, contest, "entrants", "grant-bye", **bye)
    act(admin_client, contest, "entrants", "start", format="round-robin", seeding="manual")
    for _ in range(3):
        play_round(contest)
    assert column("points") == {"A": 2, "B": 1, "C": 0}


def test_next_round_passes_a_postponed_match(admin_client):
    contest = started("round-robin", "ABCD")
    reply = act(admin_client, contest, "round", "save", round=1, then="next")
    assert reply.context["round"] == 2


def test_deleting_a_played_contest_needs_the_right_to_delete_matches(client):
    contest = started("swiss", "AB")
    play_round(contest)
    organiser = staff(client, "delete_contest")
    assert organiser.post(url(contest, "delete"), {"post": "yes"}).status_code == 403
    User.objects.get().user_permissions.add(Permission.objects.get(codename="delete_match"))
    organiser.post(url(contest, "delete"), {"post": "yes"})
    assert (Contest.objects.count(), Match.objects.count()) == (0, 0)
