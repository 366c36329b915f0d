import json
import re
from collections import Counter

import pytest
from django.contrib.admin.models import LogEntry
from django.core.management import CommandError
from django.urls import reverse

from benchmarks.league import League
from contests.models import Job, Match, Player
from contests.results import correct_match
from ratings.engine.rules import DEFAULT_PRESET, PRESETS
from ratings.engine.state import DAY
from ratings.fair_play import is_stale, scan
from ratings.models import Flag, Scan
from tests.league import assert_exact, board, command, day, play, player, ratings, result
from tests.ratings.clubs import REGULARS, settled_club, throw

QUEUE, CHECK = "admin:ratings_flag_changelist", "admin:fair_play_check"


@pytest.fixture
def club(db):
    return settled_club()


@pytest.fixture
def flag(club):
    throw(club)
    return scan(club)[0]


def flags(*options):
    return json.loads(command("fair_play", "--json", *options))


def decide(client, flag, decision, matches=None):
    ticked = flag.match_ids if matches is None else matches
    return client.post(flag.get_absolute_url(), {"decision": decision, "match": ticked})


def test_the_command_gives_the_evidence_and_punishes_nobody(club):
    assert flags() == []
    throw(club)
    before = ratings(club)
    (found,) = flags()
    assert found.pop("evidence").startswith("Lost 12 in a row, starting at 1800, against")
    assert found == {"player": "Ann", "category": "chess", "kind": "sandbagging"}
    assert ratings(club) == before
    assert not player("Ann").barred
    assert command("fair_play").startswith("Ann (chess), sandbagging: Lost 12")
    assert Flag.objects.count() == 1


def test_a_simulated_league_from_file_to_flags(db, tmp_path):
    league, file = League(0, PRESETS[DEFAULT_PRESET], pace=30, choice=12), tmp_path / "league.csv"
    rows = ["date,winner,loser"]
    for match in league.matches:
        names = (f"Player {side.players[0]}" for side in match.sides)
        rows.append(",".join([day(match.at / DAY).isoformat(), *names]))
    file.write_text("\n".join(rows))
    command("import_results", file, "--category", "league")
    numbers = {int(found["player"].split()[1]) for found in flags()}
    flagged = Counter(league.members[number].role for number in numbers)
    assert flagged["steady"] + flagged["newcomer"] <= 2  # of 200
    assert flagged["throws 12"] >= 11  # of 12
    assert flagged["throws 15"] == 12


def test_the_window_is_the_last_thirty_days_of_play_unless_another_is_asked_for(club):
    throw(club)
    play(club, "Bo", "Cy", played=day(100))
    assert flags() == []
    assert len(flags("--until", "2025-01-13")) == len(flags("--since", "2025-01-02")) == 1
    assert flags("--since", "2025-01-10", "--until", "2025-01-20") == flags() == []
    assert Flag.objects.waiting().count() == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--since", "3/4/2025"], "--since: Enter a date as YYYY-MM-DD"),
        (["--until", "0001-01-01"], "--until"),
        (["--since", "2025-02-01", "--until", "2025-01-01"], "ends before it begins"),
        (["--category", "go"], "no category"),
    ],
)
def test_bad_options(club, options, message):
    with pytest.raises(CommandError, match=message):
        flags(*options)


def test_a_dismissed_flag_stays_dismissed_as_its_run_grows_but_a_new_run_is_news(club, flag, staff):
    decide(staff("change_flag"), flag, "dismiss")
    throw(club, 2, first_day=14)
    assert flags() == []
    play(club, "Ann", "Bo", played=day(16))
    throw(club, 20, first_day=17)
    assert [len(new.match_ids) for new in scan(club) if new.kind == flag.kind] == [20]


def test_a_waiting_flag_grows_with_its_run_and_keeps_it_as_the_window_moves_on(club, flag):
    throw(club, 2, first_day=14)
    assert [(same.pk, len(same.match_ids)) for same in scan(club)] == [(flag.pk, 14)]
    play(club, "Bo", "Cy", played=day(33))
    assert [(same.pk, len(same.match_ids)) for same in scan(club)] == [(flag.pk, 14)]


def test_correcting_the_results_withdraws_a_flag(club, flag):
    for match in Match.objects.filter(pk__in=flag.match_ids[2::3]):
        correct_match(match, result(club, "Ann", "Bo", played=match.played_at))
    assert scan(club) == []
    assert not Flag.objects.exists()


def test_voiding_gives_everyone_back_exactly_what_they_had(club, staff):
    before = ratings(club)
    throw(club)
    (flag,) = scan(club)
    client = staff("change_flag", "change_match")
    assert client.get(flag.get_absolute_url()).text.count(" checked>") == 12
    decide(client, flag, "void")
    assert ratings(club) == before
    assert_exact()
    assert not LogEntry.objects.filter(content_type__model="flag", object_repr__contains="Ann")
    assert "Matches voided" in client.get(flag.get_absolute_url()).text
    assert flags() == []


def test_only_the_flags_own_ticked_matches_are_voided(flag, staff):
    client, other = staff("change_flag", "change_match"), Match.objects.earliest("played_at")
    decide(client, flag, "void", [other.pk, "x"])
    assert Flag.objects.waiting().exists()
    decide(client, flag, "void", [other.pk, *flag.match_ids[:2]])
    assert {match.pk for match in Match.objects.filter(status="void")} == {*flag.match_ids[:2]}


def test_a_bar_takes_the_player_off_the_board_and_leaves_ratings_alone(club, flag, staff):
    before = ratings(club)
    decide(staff("change_flag", "change_player"), flag, "bar")
    assert player("Ann").pk not in [standing.player_id for standing in board(club).ranked()[:]]
    assert ratings(club) == before
    assert flags() == []


@pytest.mark.parametrize(
    ("change", "stale"),
    [
        (lambda club, run: run.update(status="void"), True),
        (lambda club, run: run.first().delete(), True),
        (lambda club, run: correct_match(run[3], result(club, "Ann", "Bo", played=day(5))), True),
        (lambda club, run: play(club, "Ann", "Bo", played=day(6)), True),
        (lambda club, run: run.update(title="League night"), False),
        (lambda club, run: play(club, "Ann", "Bo", played=day(20)), False),
        (lambda club, run: play(club, "Cy", "Bo", played=day(6)), False),
    ],
    ids=["voided", "deleted", "corrected", "win between", "retitled", "later", "others"],
)
def test_a_flag_says_when_the_results_under_it_have_changed(club, flag, boss, change, stale):
    change(club, Match.objects.filter(pk__in=flag.match_ids).order_by("pk"))
    assert ("have changed since" in boss.get(flag.get_absolute_url()).text) == stale
    assert ("(out of date)" in boss.get(reverse(QUEUE)).text) == stale


def test_a_check_is_stale_until_it_is_run_again(club, flag):
    play(club, "Cy", "Bo", played=day(6))
    assert is_stale(Scan.objects.get())
    scan(club)
    assert not is_stale(Scan.objects.get())


def test_the_status_follows_what_is_undone_on_other_pages(flag, boss):
    def status():
        shown = boss.get(flag.get_absolute_url()).context["status"]
        assert shown in boss.get(reverse(QUEUE) + "?status=reviewed").text
        return shown

    decide(boss, flag, "bar")
    decide(boss, flag, "void")
    decide(boss, flag, "reopen")
    assert status() == "Player barred · Matches voided"
    Player.objects.update(barred=False)
    Match.objects.filter(pk__in=flag.match_ids[:5]).update(status="played")
    assert status() == "Bar lifted · 5 of 12 voided matches restored"
    Match.objects.update(status="played")
    assert status() == "Bar lifted · Matches restored"
    decide(boss, flag, "reopen")
    assert Flag.objects.waiting().exists()


@pytest.mark.parametrize(
    "steps", ["dismiss reopen", "bar void lift restore", "void bar restore lift"]
)
def test_each_decision_is_taken_back_on_the_flags_page(club, flag, boss, steps):
    Match.objects.filter(pk=flag.match_ids[0]).update(status="void")
    before = ratings(club)
    for step in steps.split():
        assert f'value="{step}"' in boss.get(flag.get_absolute_url()).text
        decide(boss, flag, step)
    assert Flag.objects.waiting().get().reviewed_by is None
    assert Match.objects.get(status="void").pk == flag.match_ids[0]
    assert (ratings(club), player("Ann").barred) == (before, False)


def test_a_decision_from_a_page_that_showed_other_results_is_refused(club, flag, boss):
    seen = re.search(r'name="_seen" value="(.*?)"', boss.get(flag.get_absolute_url()).text)[1]
    Match.objects.filter(pk__in=flag.match_ids[:4]).update(status="void")
    refused = boss.post(flag.get_absolute_url(), {"decision": "bar", "_seen": seen}, follow=True)
    assert "rated matches is now “8”" in refused.text
    assert not player("Ann").barred


def test_evidence_names_accomplices_as_they_are_called_now(club, staff):
    for number in range(12):
        play(club, "Bo", f"Alt {number % 2}", played=day(2 + number))
    play(club, "Bo", "Cy", played=day(20))
    (flag,) = scan(club)
    alt = player("Alt 0")
    alt.name = "<b>100%s"
    alt.save()
    shown = staff("view_flag").get(flag.get_absolute_url()).text
    assert "winning 12 of 12 against &lt;b&gt;100%s and Alt 1, who played almost nobody" in shown


def test_finishes_in_large_matches_are_flagged_but_not_ticked(club, staff):
    for number in range(12):
        play(club, *REGULARS[number % 4 :], *REGULARS[: number % 4], "Ann", played=day(2 + number))
    (flag,) = scan(club)
    shown = staff("change_flag", "change_match").get(flag.get_absolute_url()).text
    assert "bottom half 12 times in a row" in shown
    assert "5 of 5" in shown
    assert " checked>" not in shown


def test_the_check_runs_in_the_worker_and_shows_the_classic_signal_unflagged(club, staff, run_jobs):
    for number in range(12):
        sides = ["Bo", REGULARS[1 + number % 3]]
        play(club, *(sides if number < 6 else sides[::-1]), played=day(2 + number))
    client = staff("change_flag")
    assert "Enter a date" in client.post(reverse(CHECK), {"since": "soon"}).text
    client.post(reverse(CHECK), {"since": "2025-01-01"})
    run_jobs()
    assert Job.objects.get().result["message"] == "0 flags wait for review."
    assert "Long runs both ways, not flagged: 1" in client.get(reverse(CHECK)).text


def test_the_queue_lists_waiting_flags_apart_from_reviewed_ones(flag, staff):
    client = staff("change_flag")

    def listed():
        pages = (client.get(reverse(QUEUE) + query) for query in ("", "?status=reviewed"))
        return [flag.get_absolute_url() in page.text for page in pages]

    assert listed() == [True, False]
    decide(client, flag, "dismiss")
    assert listed() == [False, True]


def test_permissions(flag, staff, client):
    nobody, viewer = staff("change_match", "change_player"), staff("view_flag")
    for url in (reverse(QUEUE), reverse(CHECK), flag.get_absolute_url()):
        assert (client.get(url).status_code, nobody.get(url).status_code) == (302, 403)
    assert viewer.post(reverse(CHECK)).status_code == 403
    assert 'name="decision"' not in viewer.get(flag.get_absolute_url()).text
    reviewer = staff("change_flag")
    refused = [(who, what) for who in (nobody, viewer) for what in ("dismiss", "void", "bar")]
    for who, what in [
        *refused,
        *((reviewer, w) for w in ("void", "bar", "lift", "restore", "other")),
    ]:
        assert decide(who, flag, what).status_code == 403
    assert Flag.objects.waiting().exists()
    assert not Match.objects.filter(status="void").exists()
    assert not Player.objects.filter(barred=True).exists()
