from datetime import UTC, datetime, timedelta
from itertools import count
from pathlib import Path
from types import SimpleNamespace
from zipfile import ZipFile

import pytest
from django.core.management import CommandError, call_command
from django.db import connection
from django.db.models import F
from django.utils import timezone

from arena_site.backups import daily, folder
from arena_site.backups.folder import Saved, expired, saved_backups
from contests.models import Import, Job, Match, Player, Site, Token, User
from contests.transactions import new_token, writing
from ratings.fair_play import scan_when_due
from ratings.models import Scan
from tests import league, reporting
from tests.arena_site.server.site import eventually
from tests.logins import logged_in

PAGE = "/admin/contests/site/backups/"


@pytest.fixture
def chess(db, settings, tmp_path, monkeypatch):
    settings.ARENA_BACKUP_DIR = tmp_path / "backups"
    # Names go by the second.
    now, ticks = timezone.now, count()
    clock = type("Clock", (), {"now": lambda: now() + timedelta(seconds=next(ticks))})
    monkeypatch.setattr(folder, "timezone", clock)
    chess = league.category()
    league.play(chess, "Ann", "Bob")
    return chess


def back_up():
    league.command("backup", "--daily")
    return saved_backups()


def age_jobs(**span):
    Job.objects.update(created_at=F("created_at") - timedelta(**span))


def test_one_is_made_for_any_change_and_none_otherwise(chess, run_jobs, settings):
    reporting.with_logins("Ann", "Bob")
    reporting.set_policy(chess, "confirm")
    user = User.objects.create_superuser("boss")
    (first,) = back_up()
    assert (first.path.stat().st_mode & 0o777, first.path.parent.stat().st_mode & 0o777) == (
        0o600,
        0o700,
    )
    with writing():
        scan_when_due()
    run_jobs()
    assert back_up() == [first]
    changes = [
        lambda: logged_in(user),
        lambda: Token(user=user, name="bot").issue(),
        lambda: reporting.report("Ann", chess, "Ann", "Bob"),
        lambda: Site.objects.update(name="Renamed"),
        lambda: saved_backups()[-1].path.write_bytes(b"damaged"),
    ]
    for made, change in enumerate(changes, 2):
        change()
        assert len(back_up()) == made
    league.command("restore", first.path, "--overwrite")
    assert (Site.load().name, Match.objects.count()) == ("Arena", 1)


def test_one_that_does_not_read_back_is_not_kept(chess, settings, monkeypatch):
    monkeypatch.setattr(folder, "write_backup", lambda file, progress: file.write(b"cut short"))
    with pytest.raises(CommandError, match="damaged"):
        back_up()
    assert list(settings.ARENA_BACKUP_DIR.iterdir()) == []


def test_only_this_sites_files_expire(chess, settings):
    (ours,) = back_up()

    def dated(day, ending=".zip"):
        path = ours.path.with_name(f"{ours.path.name[:13]}2020-01-{day}-120000{ending}")
        path.touch()
        return path

    old, superseded_today, mine = dated("01"), dated("20"), dated("02", ".keep.zip")
    snapshot = dated("03", "-before-upgrade.zip")
    salt = Site.load().salt
    Site.objects.update(salt=new_token())
    back_up()
    assert old.exists()
    Site.objects.update(salt=salt)
    back_up()
    assert [path.exists() for path in (old, snapshot, superseded_today, mine)] == [0, 0, 1, 1]


def test_one_never_fills_the_disk_and_old_ones_expire_meanwhile(chess, settings, monkeypatch):
    (first,) = back_up()
    days = "2020-01-01", "2020-01-02"
    old, latest = (first.path.with_name(f"{first.path.name[:13]}{day}-120000.zip") for day in days)
    old.touch()
    first.path.rename(latest)
    league.play(chess, "Ann", "Cat")
    disk = SimpleNamespace(free=folder.ROOM_LEFT)
    monkeypatch.setattr(folder.shutil, "disk_usage", lambda path: disk)
    with pytest.raises(CommandError, match="nearly full"):
        back_up()
    daily.back_up_when_due()
    assert list(settings.ARENA_BACKUP_DIR.iterdir()) == [latest]
    disk.free += 2 * first.size
    assert len(back_up()) == 2


@pytest.mark.parametrize("every", [1, 3, 10, 90])
def test_what_a_backup_holds_is_gone_five_weeks_after_it_changed(every):
    """A change on each `every`th day, which is backed up a day later at the worst."""
    start, kept = datetime(2025, 1, 1, tzinfo=UTC), []
    for day in range(200):
        now = start + timedelta(days=day, minutes=1)
        if day % every == 0:
            kept.append(Saved(start + timedelta(days=day), Path(str(day)), False))
        kept = sorted(set(kept) - set(expired(kept, now)))
        days = [int(backup.path.name) for backup in kept]
        assert all(day - (made + every - 1) < 35 for made in days)
        assert {made for made in range(0, day + 1, every) if day - made - every < 7} <= set(days)
        assert len(days) <= 13
    assert day - days[0] > 21


def test_a_snapshot_expires_unless_it_is_the_last_resort(settings):
    snapshot = Saved(datetime(2025, 1, 1, tzinfo=UTC), Path("snapshot"), True)
    later = snapshot.made_at + timedelta(days=29)
    assert list(expired([snapshot], later)) == []
    assert list(expired([snapshot, Saved(later, Path("daily"), False)], later)) == [snapshot]
    settings.ARENA_DAILY_BACKUPS = False
    assert list(expired([snapshot], later)) == [snapshot]


def test_with_daily_backups_off_only_the_latest_daily_file_stays(settings):
    settings.ARENA_DAILY_BACKUPS = False
    first, latest = (Saved(datetime(2025, 1, day, tzinfo=UTC), Path(), False) for day in (1, 2))
    assert list(expired([first, latest], latest.made_at + timedelta(days=400))) == [first]


def test_it_is_due_daily_or_an_hour_after_a_failure(chess, settings):
    def jobs_after(state, **span):
        Job.objects.update(state=state)
        age_jobs(**span)
        daily.back_up_when_due()
        return Job.objects.count()

    assert jobs_after("done", hours=0) == 1
    assert jobs_after("done", hours=23) == 1
    assert jobs_after("done", hours=1) == 2
    assert jobs_after("failed", minutes=59) == 2
    assert jobs_after("failed", minutes=1) == 3
    assert jobs_after("done", days=-300) == 4
    settings.ARENA_DAILY_BACKUPS = False
    assert jobs_after("done", days=600) == 4


def test_fair_play_is_checked_daily(chess, run_jobs):
    for _ in range(2):
        scan_when_due()
        run_jobs()
    assert (Scan.objects.get().players, Job.objects.get().state) == (2, "done")
    league.play(chess, "Ann", "Cat")
    age_jobs(days=1)
    scan_when_due()
    run_jobs()
    assert Scan.objects.get().players == 3


def test_the_home_page_shows_the_latest_and_warns(chess, boss, scorekeeper):
    def home():
        return boss.get("/admin/").text

    assert "No backup has been made yet" in home()
    (backup,) = back_up()
    assert ("Latest: " in home(), "errornote" in home()) == (True, False)
    backup.path.rename(backup.path.with_name(f"{backup.path.name[:13]}2020-01-01-120000.zip"))
    assert "more than two days old" in home()
    job = Job.objects.create(key=daily.BACKUP_JOB, state="done")
    assert "errornote" not in home()
    Job.objects.filter(pk=job.pk).update(state="failed", error="No space left on device")
    assert "The last backup failed: No space left on device" in home()
    assert "backup" not in scorekeeper.get("/admin/").text.lower()


def test_only_a_superuser_who_gives_their_password_downloads_one(chess, staff, client, settings):
    boss = logged_in(User.objects.create_superuser("boss", password="right"))
    (backup,) = back_up()

    def download(browser, password="right", name=backup.path.name):
        return browser.post(PAGE, {"backup": name, "password": password})

    assert backup.path.name in boss.get(PAGE).text
    answer = download(boss)
    assert b"".join(answer.streaming_content) == backup.path.read_bytes()
    assert "no-store" in answer["Cache-Control"]
    assert download(client).status_code == 302
    assert download(staff("change_site", "view_job")).status_code == 403
    assert "has expired" in download(boss, name="../secret_key").text
    assert "not your password" in download(boss, "wrong").text
    for _ in range(settings.AXES_FAILURE_LIMIT - 1):
        download(boss, "wrong")
    assert download(boss).status_code == 429


def test_a_killed_imports_rows_are_not_counted(chess, tmp_path, capsys):
    source = Import.objects.create(file_name="killed.csv")
    hidden = league.play(chess, "Cat", "Dan")
    with connection.cursor() as cursor:
        cursor.execute(
            "UPDATE contests_match SET source_id = %s WHERE id = %s", [source.pk, hidden.pk]
        )
    Player.objects.filter(name__in=["Cat", "Dan"]).update(source=source)
    call_command("backup", tmp_path / "site.zip")
    assert "Saved 1 match and 2 players" in capsys.readouterr().err


def test_a_real_worker_makes_one_and_reports_a_folder_that_it_cannot_use(site, tmp_path):
    site.python("from tests import league; league.play(league.category(), 'Ann', 'Bob')")
    site.env["ARENA_BACKUP_DIR"] = str(tmp_path / "disk" / "backups")
    site.start(
        "shell",
        "-c",
        "import time; from arena_site.server import worker\n"
        "worker.DUE_SECONDS = 0.2; worker.start(); time.sleep(600)",
    )

    def jobs(state):
        return dict(site.sql(f"SELECT key, error FROM contests_job WHERE state = '{state}'"))

    assert "disk/backups: No such file" in eventually(lambda: jobs("failed"))["backup"]
    (tmp_path / "disk").mkdir()
    site.sql("UPDATE contests_job SET created_at = '2020-01-01 12:00:00' WHERE key = 'backup'")
    eventually(lambda: jobs("done").keys() == {"backup", "fair-play"})
    (file,) = (tmp_path / "disk" / "backups").iterdir()
    with ZipFile(file) as backup:
        assert b"Ann" in backup.read("contests_player.jsonl")
