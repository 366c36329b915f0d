from datetime import UTC, date, datetime
from types import SimpleNamespace
from zoneinfo import ZoneInfo

import pytest
from django.core.management import CommandError
from django.db import connection
from django.db.models import F
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from arena_site.imports.results import undo_import
from contests.core.progress import no_progress
from contests.models import Import, Match, Player, Site
from ratings.categories import create_category
from ratings.ledger.points import micros
from ratings.models import CategoryRules, Season, SeasonTrophy
from ratings.queries.honours import season_podiums
from ratings.seasons import keeping
from ratings.seasons.periods import Calendar, Period
from tests.arena_site.admin.pages import values
from tests.league import assert_exact, command, day, play, player

RESULTS = "date,winner,loser\n2024-12-31,Ann,Bob\n2025-01-01,Bob,Ann\n2025-06-01,Bob,Cy\n"


@pytest.fixture
def chess(db):
    return create_category(
        name="Chess", slug="chess", preset="elo", provisional=3, seasons="monthly"
    )


def champions(category, key):
    podiums = season_podiums(category.pk, season__key=key, place=1)
    return [each.name for podium in podiums.values() for each in podium]


def exported(season, *more):
    lines = command("export_ratings", "--category", "chess", "--season", season, *more).splitlines()
    return [tuple(line.split(",")[:3]) for line in lines[1:]]


@pytest.mark.parametrize(
    ("key", "name", "first", "last"),
    [
        ("2024-02", "February 2024", date(2024, 2, 1), date(2024, 2, 29)),
        ("2025-q4", "Q4 2025", date(2025, 10, 1), date(2025, 12, 31)),
        ("1872", "1872", date(1872, 1, 1), date(1872, 12, 31)),
    ],
)
def test_a_key_names_a_period(key, name, first, last):
    period = Period.named(key.upper())
    assert (period.key, period.name, period.first_day, period.last_day) == (key, name, first, last)


@pytest.mark.parametrize("key", ["", "25", "2025-13", "2025-3", "2025-q5", "0000", "9999", "٢٠٢٥"])
def test_other_keys_name_nothing(key):
    assert Period.named(key) is None


def test_a_season_that_has_begun_stays_begun_when_the_clocks_go_back_over_midnight():
    # At 00:01 on 1 November 2009, Newfoundland went back to 23:01 on 31 October.
    calendar = Calendar(1, ZoneInfo("America/St_Johns"))
    times = [datetime(2009, 11, 1, 2, minute, tzinfo=UTC) for minute in (29, 30, 45)]
    assert [calendar.period_at(micros(at)).key for at in times] == ["2009-10", "2009-11", "2009-11"]


def test_a_correction_in_an_old_season_changes_its_champion_and_touches_no_other(chess):
    match = play(chess, "Ann", "Bob", played=day(1))
    play(chess, "Ann", "Bob", played=day(40))
    assert champions(chess, "2025-01") == ["Ann"]
    february = Season.objects.values().get(key="2025-02")
    match.participants.filter(place=1).update(place=3)
    assert champions(chess, "2025-01") == ["Bob"]
    assert Season.objects.values().get(key="2025-02") == february


def test_a_result_in_the_season_under_way_rates_no_season_and_crowns_nobody(chess):
    play(chess, "Ann", "Bob")
    season = Season.objects.get()
    assert (season.is_stale, season.recap) == (True, None)
    keeping.keep_seasons()
    assert Season.objects.get().recap["matches"] == 1
    assert champions(chess, season.key) == []


def test_seasons_are_laid_over_the_past_and_taken_off_without_a_replay(chess):
    rules = CategoryRules.objects.filter(pk=chess.pk)
    rules.update(season_length="")
    play(chess, "Ann", "Bob", played=day(-400))
    play(chess, "Bob", "Ann", played=day(100))
    with CaptureQueriesContext(connection) as queries:
        rules.update(season_length="quarterly")
        assert (champions(chess, "2023-q4"), champions(chess, "2025-q2")) == (["Ann"], ["Bob"])
        rules.update(season_length="")
    assert not Season.objects.exists()
    assert not SeasonTrophy.objects.exists()
    assert not [query for query in queries if "ratings_entry" in query["sql"]]


def test_the_time_zone_moves_a_match_over_the_edge_but_a_date_keeps_its_season(chess):
    play(chess, "Ann", "Bob", played=datetime(2025, 1, 31, 20, tzinfo=UTC))
    play(chess, "Cy", "Di", played=date(2025, 4, 1))
    for zone, key in (("Asia/Kolkata", "2025-02"), ("America/Chicago", "2025-01")):
        command("configure", "--time-zone", zone)
        assert set(Season.objects.values_list("key", flat=True)) == {key, "2025-04"}
        assert champions(chess, key) == ["Ann"]
        assert_exact()


def test_a_bar_hands_the_title_on_and_lifting_it_hands_it_back(chess):
    play(chess, "Ann", "Bob", played=day(1))
    ann = player("Ann")
    ann.barred = True
    ann.save()
    assert champions(chess, "2025-01") == ["Bob"]
    Player.objects.update(barred=False)
    assert champions(chess, "2025-01") == ["Ann"]


def test_the_threshold_is_a_third_unless_set_and_never_above_the_categorys():
    def threshold(usual, own):
        return CategoryRules(provisional_matches=usual, season_matches=own).season_threshold

    cases = (30, None), (10, None), (1, None), (10, 7), (10, 50)
    assert [threshold(*case) for case in cases] == [10, 4, 1, 7, 10]


@pytest.mark.parametrize("slow_one_finishes_last", [True, False])
def test_a_write_during_the_working_out_is_not_lost(chess, monkeypatch, slow_one_finishes_last):
    play(chess, "Ann", "Bob")
    rate = keeping.rate_season

    def overtaken(*inputs):
        monkeypatch.setattr(keeping, "rate_season", rate)
        play(chess, "Cy", "Di")
        if slow_one_finishes_last:
            keeping.keep_seasons()
        return rate(*inputs)

    monkeypatch.setattr(keeping, "rate_season", overtaken)
    keeping.keep_seasons()
    season = Season.objects.get()
    expected = (False, 2) if slow_one_finishes_last else (True, 1)
    assert (season.is_stale, season.recap["matches"]) == expected


def test_a_board_worked_out_for_a_calendar_that_has_gone_is_dropped(chess, monkeypatch):
    play(chess, "Ann", "Bob")
    rate = keeping.rate_season

    def overtaken(*inputs):
        CategoryRules.objects.update(season_length="yearly")
        return rate(*inputs)

    monkeypatch.setattr(keeping, "rate_season", overtaken)
    keeping.keep_seasons()
    assert list(Season.objects.values_list("key", "recap")) == [(str(timezone.now().year), None)]
    assert not SeasonTrophy.objects.exists()


def test_an_import_brings_seasons_a_backup_keeps_them_and_an_undo_removes_them(db, tmp_path):
    (file := tmp_path / "results.csv").write_text(RESULTS)
    options = "--category", "chess", "--system", "elo", "--provisional", 6, "--seasons", "yearly"
    command("import_results", file, *options)
    assert exported("2024") == []
    assert exported("2024", "--all") == [("", "Ann", "1520.0000"), ("", "Bob", "1480.0000")]
    assert [row[:2] for row in exported("2025")] == [("1", "Bob")]
    command("backup", tmp_path / "site.zip")
    command("restore", tmp_path / "site.zip", "--overwrite")
    assert champions(Match.objects.first().category, "2025") == ["Bob"]
    undo_import(no_progress, Import.objects.get().pk)
    assert not Season.objects.exists()


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        (["--season", "2025-01"], "Name it with --category"),
        (["--category", "chess", "--season", "2025"], "no season “2025”. The one under way is"),
        (["--category", "chess", "--season", ""], "no season “”"),
        (["--category", "chess", "--season", "2999-01"], "has not begun"),
    ],
)
def test_exporting_a_season_that_is_none_says_why(chess, options, reason):
    with pytest.raises(CommandError, match=reason):
        command("export_ratings", *options)


@pytest.mark.parametrize(
    ("damage", "found"),
    [
        (lambda: Season.objects.update(states=b""), "its board differs"),
        (lambda: Season.objects.update(recap={}), "its recap differs"),
        (lambda: SeasonTrophy.objects.update(place=1), "its podium differs"),
        (lambda: Season.objects.update(key="2025-02"), "a board with no result behind it"),
        (lambda: Season.objects.all().delete(), "it has no board"),
    ],
)
def test_the_check_finds_a_wrong_season_and_a_rebuild_mends_it(chess, damage, found):
    play(chess, "Ann", "Bob", played=day(1))
    damage()
    with pytest.raises(CommandError, match=found):
        command("rebuild_ratings", "--check")
    command("rebuild_ratings")
    command("rebuild_ratings", "--check")
    assert champions(chess, "2025-01") == ["Ann"]


def test_keeping_a_season_retires_cached_pages_only_if_they_would_change(chess, monkeypatch):
    monkeypatch.setattr(timezone, "now", lambda: day(15))
    for most, retired in ((10, False), (1, True)):
        monkeypatch.setattr(keeping, "MOST_AT_ONCE", most)
        play(chess, "Ann", "Bob", played=day(1))
        version = Site.load().version
        keeping.keep_seasons()
        assert (Site.load().version != version) == retired
        assert not Season.objects.stale().exists()


def test_the_worker_rests_from_a_long_season_and_meanwhile_keeps_short_ones(chess, monkeypatch):
    clock, rate, sweep = SimpleNamespace(now=0), keeping.rate_season, keeping.SeasonSweep()

    def rate_slowly(rules, history, barred):
        clock.now += 20 if history.participants > 2 else 0
        return rate(rules, history, barred)

    def left_at(now):
        clock.now = now
        sweep.sweep_seasons()
        return list(Season.objects.stale().values_list("key", flat=True))

    for number in (1, 2, 40):
        play(chess, "Ann", "Bob", played=day(number))
    monkeypatch.setattr(keeping, "time", SimpleNamespace(monotonic=lambda: clock.now))
    monkeypatch.setattr(keeping, "rate_season", rate_slowly)
    monkeypatch.setattr(keeping, "MOST_AT_ONCE", 2)
    for now, left in ((0, []), (79, ["2025-01"]), (80, [])):
        Season.objects.update(changes=F("changes") + 1)
        assert left_at(now) == left


def test_the_admin_turns_seasons_on(admin_client, db):
    form = {"name": "Go", "preset": "elo", "seasons": "quarterly"}
    admin_client.post("/admin/contests/category/add/", form)
    rules = CategoryRules.objects.get()
    assert (rules.season_length, rules.season_threshold) == ("quarterly", 10)
    play(rules.category, "Ann", "Bob", played=day(1))
    address = f"/admin/contests/category/{rules.pk}/change/"
    form = values(admin_client.get(address), "category_form")
    admin_client.post(
        address, form | {"rules-0-season_length": "yearly", "rules-0-season_matches": 1}
    )
    assert champions(rules.category, "2025") == ["Ann"]
