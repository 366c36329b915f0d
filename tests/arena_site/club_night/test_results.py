from datetime import timedelta

import pytest
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from arena_site.club_night.sheets import LONGEST_TOKEN, Round, Sheet
from contests.models import Match, Player, Report
from contests.results import result_of
from ratings.queries.matchmaking import Draw
from tests.browser import DESKTOP, PHONE, scrolls_sideways, serious_axe_findings
from tests.league import assert_exact, category, play, player
from tests.reporting import set_policy, with_logins

RESULTS = "/categories/chess/club-night/results/"
FOUR = ["Ann", "Bo", "Cy", "Di"]


@pytest.fixture(autouse=True)
def club(db):
    return category()


@pytest.fixture
def wait(monkeypatch):
    """A function that moves the clock on, which otherwise stands still."""
    now = [timezone.now()]
    monkeypatch.setattr(timezone, "now", lambda: now[0])
    return lambda **span: now.__setitem__(0, now[0] + timedelta(**span))


def pair(client, names=(), address=RESULTS, make="pairs"):
    return client.get(address, {"player": [player(n).slug for n in names], "make": make}).url


def games(client, sheet, part="games"):
    return [row[0] for row in client.get(sheet).context[part]]


def tap(client, sheet, game, winner, **more):
    return client.post(sheet, {"game": f"game-{game}", "winner": winner, **more})


def stored():
    sides = (result_of(match).sides for match in Match.objects.order_by("played_at", "pk"))
    return [{side.name: side.place for side in each} for each in sides]


def test_the_sheet_stands_still_while_ratings_move(scorekeeper, client):
    sheet = pair(scorekeeper, FOUR)
    before = [game.lineup for game in games(scorekeeper, sheet)]
    tap(scorekeeper, sheet, "1-1", 2)
    tap(scorekeeper, sheet, "1-2", 0)
    for shown in (games(scorekeeper, sheet), games(client, sheet.replace("results/", ""))):
        assert [(game.lineup, game.winner) for game in shown] == [(before[0], 2), (before[1], 0)]
    assert [sorted(match.values()) for match in stored()] == [[1, 2], [1, 1]]
    assert_exact()


@pytest.mark.parametrize(("names", "make"), [(FOUR[:2], "pairs"), (FOUR, "teams")])
def test_two_phones_store_a_game_once_and_a_rematch_counts(scorekeeper, boss, wait, names, make):
    first = pair(scorekeeper, names, make=make)
    wait(seconds=20)
    other_phone = pair(boss, names, make=make)
    wait(minutes=10)
    for phone, sheet in ((scorekeeper, first), (scorekeeper, first), (boss, other_phone)):
        assert tap(phone, sheet, "1-1", 0).status_code == 302
    stale = tap(boss, first, "1-1", 2)
    assert (stale.status_code, "Drawn" in stale.text, len(stored())) == (409, True, 1)
    second = pair(scorekeeper, address=first, make=make)
    assert games(boss, second)[0].previous
    for sheet, game in ((second, "2-1"), (second, "2-1"), (second, "1-1"), (first, "1-1")):
        tap(boss, sheet, game, 0)
    assert len(stored()) == 2


def test_a_phone_that_pairs_after_the_game_was_entered_is_warned(scorekeeper, boss, wait):
    tap(scorekeeper, pair(scorekeeper, FOUR[:2]), "1-1", 1)
    wait(minutes=5)
    assert "before this round was paired" in boss.get(pair(boss, FOUR[:2])).text


def test_an_earlier_game_is_entered_after_its_rematch(scorekeeper, wait):
    first = pair(scorekeeper, FOUR[:2])
    wait(minutes=10)
    second = pair(scorekeeper, address=first)
    wait(minutes=10)
    tap(scorekeeper, second, "2-1", 1)
    assert [game.key for game in games(scorekeeper, second, "earlier_games")] == ["game-1-1"]
    tap(scorekeeper, second, "1-1", 2)
    tap(scorekeeper, first, "1-1", 2)
    assert stored() == [{"Ann": 2, "Bo": 1}, {"Ann": 1, "Bo": 2}]


def test_a_players_tap_waits_for_the_opponent_and_a_rematch_waits_apart(member, client, wait):
    ann, bo, cy = map(member, FOUR[:3])
    first = pair(ann, FOUR[:2])
    for _ in range(2):
        wait(minutes=10)
        tap(ann, first, "1-1", 1)
    assert tap(ann, first, "1-1", 2).status_code == 409
    assert (Report.objects.count(), stored()) == (1, [])
    assert "Ann reported" in bo.get(first).text
    assert "reported" not in cy.get(first).text + client.get(first.replace("results/", "")).text
    second = pair(bo, address=first)
    wait(minutes=10)
    tap(bo, second, "2-1", 1)
    assert (Report.objects.count(), stored()) == (2, [])
    for _ in range(2):
        tap(ann, second, "2-1", 1)
        tap(bo, first, "1-1", 1)
    assert stored() == [{"Ann": 1, "Bo": 2}] * 2


@pytest.mark.parametrize(("policy", "matches", "status"), [("trust", 1, 302), ("admins", 0, 409)])
def test_a_players_tap_follows_the_policy(club, member, policy, matches, status):
    set_policy(club, policy)
    sheet = pair(member("Ann"), FOUR[:2])
    assert [tap(member(name), sheet, "1-1", 1).status_code for name in FOUR[:2]] == [status] * 2
    assert len(stored()) == Report.objects.count() == matches


def test_staff_settle_a_dispute_that_they_have_seen(member, scorekeeper):
    ann, bo = map(member, FOUR[:2])
    sheet = pair(ann, FOUR[:2])
    tap(ann, sheet, "1-1", 1)
    tap(bo, sheet, "1-1", 2)
    report = Report.objects.get(state="disputed")
    assert tap(scorekeeper, sheet, "1-1", 2).status_code == 409
    tap(scorekeeper, sheet, "1-1", 2, seen=report.pk)
    assert (stored(), Report.objects.open().count()) == ([{"Ann": 2, "Bo": 1}], 0)


def test_a_rematch_does_not_swallow_a_waiting_report(member, scorekeeper, wait):
    with_logins("Bo")
    first = pair(scorekeeper, FOUR[:2])
    tap(member("Ann"), first, "1-1", 1)
    wait(minutes=10)
    second = pair(scorekeeper, address=first)
    assert "First enter their game of round 1" in tap(scorekeeper, second, "2-1", 1).text
    tap(scorekeeper, second, "1-1", 1)
    tap(scorekeeper, second, "2-1", 1)
    assert (len(stored()), Report.objects.open().count()) == (2, 0)


def test_a_game_that_was_reported_and_typed_in_too_is_not_stored_again(club, member, boss, wait):
    sheet = pair(boss, FOUR[:2])
    tap(member("Ann"), sheet, "1-1", 1)
    wait(minutes=1)
    play(club, "Bo", "Ann")
    tap(boss, sheet, "1-1", 2, seen=Report.objects.get().pk)
    assert (stored(), Report.objects.open().count()) == ([{"Ann": 2, "Bo": 1}], 0)


def test_nobody_else_stores_anything(scorekeeper, member, staff, client):
    sheet = pair(scorekeeper, FOUR[:2])
    public, private = sheet.replace("results/", ""), sheet.replace("results", "staff")
    forger = Client(enforce_csrf_checks=True)
    forger.force_login(scorekeeper.user, "django.contrib.auth.backends.ModelBackend")
    for phone in (client, member("Cy"), staff("view_category"), forger):
        for address in (sheet, public, private):
            reply = tap(phone, address, "1-1", 1)
            assert reply.status_code in {403, 405} or "/login/" in reply.url
    assert (stored(), Report.objects.count()) == ([], 0)
    pages = {phone.get(public).text for phone in (scorekeeper, member("Ann"), client)}
    assert ["csrf" in page for page in pages] == [False]


def test_bad_and_late_taps_store_nothing(scorekeeper, wait):
    sheet = pair(scorekeeper, FOUR)
    category("go")
    assert tap(scorekeeper, sheet, "1-1", 3).status_code == 400
    assert tap(scorekeeper, sheet, "9-9", 1).status_code == 409
    assert tap(scorekeeper, sheet[:-2] + "/", "1-1", 1).status_code == 404
    assert tap(scorekeeper, sheet.replace("chess", "go"), "1-1", 1).status_code == 404
    Player.objects.get(name="Ann").delete()
    assert "merged or deleted" in tap(scorekeeper, sheet, "1-1", 1).text
    wait(hours=13)
    assert "evening is over" in tap(scorekeeper, sheet, "1-2", 1).text
    assert stored() == []
    assert games(scorekeeper, pair(scorekeeper, address=sheet))[0].round == 1


def test_a_long_evening_fits_in_an_address_and_remembers_who_sat_out(club):
    start, rounds = timezone.now(), []
    for number in range(1, 31):
        ids = [10_000 + 37 * (spot * number % 101) for spot in range(1, 100)]
        lineups = [[[a], [b]] for a, b in zip(ids[1::2], ids[2::2], strict=True)]
        rounds.append(Round(number, start, Draw(lineups, ids[0])))
    sheet = Sheet(club, tuple(rounds))
    assert len(sheet.token) <= LONGEST_TOKEN
    read = Sheet.read(club, sheet.token)
    assert read.draws[-3:] == sheet.draws[-3:]
    assert [draw.resting for draw in read.draws] == [draw.resting for draw in sheet.draws]


def test_one_phone_runs_a_round_without_javascript(open_page, scorekeeper):
    page = open_page(scorekeeper.user, java_script_enabled=False)
    page.goto(pair(scorekeeper, [*FOUR, "Ed"], reverse("club-night", args=["chess"])))
    page.get_by_role("link", name="Enter results").click()
    page.get_by_role("button", name="Draw").first.click()
    page.get_by_role("link", name="Drawn").wait_for()
    page.get_by_role("button", name="won").first.click()
    page.get_by_text("Won", exact=True).wait_for()
    page.get_by_role("button", name="Pair again").click()
    page.get_by_role("heading", name="Round 2").wait_for()
    assert len(stored()) == 2
    checked = open_page(scorekeeper.user)
    checked.goto(page.url)
    for size in (DESKTOP, PHONE):
        checked.set_viewport_size(size)
        assert not scrolls_sideways(checked)
    assert serious_axe_findings(checked) == []
