"""A site that release 0.1.0's own code makes, on the database under test, is upgraded."""

import os
import random
import shutil
import signal
import subprocess
import time
from contextlib import closing
from pathlib import Path

import pytest

from contests import migrations
from tests.arena_site.server.bots import FULL_SIZE
from tests.arena_site.server.fixtures import temporary_site
from tests.arena_site.server.site import MANAGE, Site
from tests.releases.test_releases import assert_as_expected, backed_up_rows

FIRST_RELEASE = "3eed6d7"
LOG_IN = """
import json
from django.test import Client
admin, browser = User.objects.get(), Client()
admin.set_password("horse-battery-9")
admin.save()
browser.force_login(admin, "django.contrib.auth.backends.ModelBackend")
print(json.dumps([browser.cookies["sessionid"].value, Token(user=admin, name="new").issue()]))
"""
# Columns that every release has.
RECORDS = [
    "SELECT id, category_id, played_at, status, title FROM contests_match",
    "SELECT id, match_id, player_id, side, place, score FROM contests_participant",
    "SELECT id, action, subject_id, user_id FROM contests_revision",
    "SELECT id, username, password, is_superuser FROM contests_user",
]
FAILING = """
from django.db import migrations

class Migration(migrations.Migration):
    dependencies = [("contests", %r)]
    operations = [
        migrations.RunSQL("DELETE FROM contests_participant"),
        migrations.RunSQL("SELECT * FROM no_such_table"),
    ]
"""


@pytest.fixture(scope="module")
def first_release(tmp_path_factory):
    """Its manage.py."""
    command = ["git", "archive", FIRST_RELEASE]
    try:
        archive = subprocess.run(command, cwd=MANAGE.parent, capture_output=True, check=True)
    except (FileNotFoundError, subprocess.CalledProcessError):
        reason = f"it needs git, and a full clone: release 0.1.0 is commit {FIRST_RELEASE}"
        (pytest.fail if FULL_SIZE else pytest.skip)(reason)
    folder = tmp_path_factory.mktemp("first-release")
    subprocess.run(["tar", "-x"], input=archive.stdout, cwd=folder, check=True)
    return folder / "manage.py"


@pytest.fixture(scope="module")
def made(first_release, tmp_path_factory):
    with temporary_site(tmp_path_factory.mktemp("made"), manage=first_release) as site:
        site.run("migrate")
        site.python(f"from tests.releases.keep import fill; fill({str(site.folder)!r})")
        site.session, site.token = site.python(LOG_IN)
        site.expected, site.records = contents(site), records(site)
        yield site


@pytest.fixture
def old(made, tmp_path):
    """A copy of that site, run by the first release."""
    with temporary_site(tmp_path / "site", manage=made.manage, copy_of=made) as site:
        yield site


@pytest.fixture
def new(old):
    """The same site, run by this release."""
    with closing(Site(old.folder, old.env["DATABASE_URL"])) as site:
        yield site


def contents(site):
    """As the first release gives them, with all of its exports run in one process."""
    return site.python(
        "import json; from tests.league import command; from tests.releases import keep\n"
        "from django.apps import apps\n"
        "exports = {' '.join(each): command(*each).splitlines() for each in keep.EXPORTS}\n"
        "rows = {n: apps.get_model('contests', n)._base_manager.count() for n in keep.COUNTED}\n"
        "print(json.dumps({'exports': exports, 'rows': rows}))"
    )


def records(site):
    return [site.sql(f"{query} ORDER BY id") for query in RECORDS]


def everything(site):
    if site.env["DATABASE_URL"]:
        shape = site.sql(
            "SELECT table_name, column_name, data_type FROM information_schema.columns"
            " WHERE table_schema = 'public' ORDER BY 1, 2"
        )
    else:
        shape = site.sql("SELECT tbl_name, sql FROM sqlite_master ORDER BY name")
    return shape, {row[0]: site.sql(f"SELECT * FROM {row[0]} ORDER BY 1") for row in set(shape)}


def snapshots(site):
    return sorted((site.folder / "data/backups").iterdir())


def assert_whole(site, made):
    assert records(site) == made.records
    assert_as_expected(site, made.expected, "0.1.0")
    site.env["ARENA_WEB_PROCESSES"] = "1"
    site.serve("--no-worker")
    duel = {"category": "elo", "sides": [{"players": [n], "place": 1} for n in ("Ann", "Zoë")]}
    assert site.request("/api/v1/matches", duel, headers=bearer(made.token))[0] == 201


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def test_it_upgrades_whole_and_the_first_release_restores_the_snapshot(made, new, tmp_path):
    starts = [new.start("configure") for _ in range(2)]
    assert [start.wait() for start in starts] == [0, 0], new.log.read_text()
    assert_whole(new, made)
    page = new.request("/admin/", headers={"Cookie": f"sessionid={made.session}"})[1]
    assert "Download a backup" in page

    (snapshot,) = snapshots(new)
    assert snapshot.stat().st_mode & 0o777 == 0o600
    with temporary_site(tmp_path / "back", manage=made.manage) as back:
        back.run("restore", snapshot)
        assert (contents(back), records(back)) == (made.expected, made.records)


def test_backing_it_up_changes_nothing_and_its_own_backup_restores_whole(made, old, new, tmp_path):
    before = everything(old)
    new.run("backup", tmp_path / "new.zip")
    assert everything(old) == before
    old.run("backup", tmp_path / "old.zip")
    assert backed_up_rows(tmp_path / "new.zip") == backed_up_rows(tmp_path / "old.zip")
    with temporary_site(tmp_path / "restored") as restored:
        restored.run("restore", tmp_path / "old.zip")
        assert_whole(restored, made)


def test_a_failed_upgrade_changes_nothing_and_says_so(made, old, new, tmp_path):
    folder = shutil.copytree(migrations.__path__[0], tmp_path / "failing_migrations")
    (folder / "9999_fails.py").write_text(FAILING % max(folder.glob("0*.py")).stem)
    (tmp_path / "failing.py").write_text(
        "from arena_site.settings import *\nMIGRATION_MODULES = {'contests': 'failing_migrations'}"
    )
    new.env |= {"PYTHONPATH": str(tmp_path), "DJANGO_SETTINGS_MODULE": "failing"}
    before = everything(old)
    failed = new.run("serve", f"--bind=127.0.0.1:{new.port}", check=False)
    assert failed.returncode == 1
    assert "failed at contests.9999_fails" in failed.stderr
    assert "Traceback" not in failed.stderr
    assert everything(old) == before
    assert len(snapshots(new)) == 1
    new.run("backup", tmp_path / "after.zip")
    assert contents(old) == made.expected


def test_the_backups_folder_may_be_the_data_folder_itself(made, new):
    new.env["ARENA_BACKUP_DIR"] = new.env["ARENA_DATA_DIR"]
    assert new.start("migrate").wait(600) == 0
    assert len(list(new.folder.glob("data/*-before-upgrade.zip"))) == 1
    assert records(new) == made.records


def test_no_upgrade_begins_without_a_snapshot_or_under_a_running_server(old, new, tmp_path):
    refused = new.run("migrate", check=False, ARENA_BACKUP_DIR=str(tmp_path / "no/such/disk"))
    assert "could not be backed up first" in refused.stderr
    old.env["ARENA_WEB_PROCESSES"] = "1"
    old.serve("--no-worker")
    assert "Stop it first" in new.run("export_ratings", check=False).stderr
    assert old.request("/categories/elo/")[0] == 200


@pytest.mark.skipif(bool(os.environ.get("TEST_DATABASE_URL")), reason="it limits SQLite's file")
def test_an_upgrade_that_runs_out_of_room_changes_nothing_and_says_why(made, old, new, tmp_path):
    # So that the snapshot fails in the middle of a table.
    old.sql(
        "WITH RECURSIVE n(i) AS (SELECT 1 UNION SELECT i + 1 FROM n WHERE i < 5000)"
        " INSERT INTO auth_group (name) SELECT hex(randomblob(60)) FROM n"
    )
    old.sql("VACUUM")
    (tmp_path / "cramped.py").write_text(
        "from arena_site.settings import *\n"
        "DATABASES['default']['OPTIONS']['init_command'] += 'PRAGMA max_page_count=1;'"
    )
    # Python would cut its compiled files short.
    new.env |= {"PYTHONPATH": str(tmp_path), "PYTHONDONTWRITEBYTECODE": "1"}
    before = everything(old)
    for largest_file, settings, reason in [
        (1000, "arena_site.settings", "The database has run out of disk space"),
        (40_000, "arena_site.settings", f"backed up first, to {new.folder}/data/backups."),
        ("unlimited", "cramped", "The upgrade failed for want of disk space"),
    ]:
        new.launcher = ["prlimit", f"--fsize={largest_file}"]
        failed = new.run("migrate", check=False, DJANGO_SETTINGS_MODULE=settings)
        assert failed.returncode == 1
        assert reason in failed.stderr
        assert "Traceback" not in failed.stderr
        assert everything(old) == before
    assert [path.suffix for path in snapshots(new)] == [".zip"]
    assert contents(old) == made.expected


def test_an_upgrade_that_is_killed_at_random_moments_loses_nothing(made, old, new, tmp_path):
    before, draw = everything(old), random.Random(1)
    steps = len(list(Path(migrations.__path__[0]).glob("0*.py"))) - 1
    # Nought is while the snapshot is being written.
    for step in [0, *draw.sample(range(1, steps), 12 if FULL_SIZE else 1)]:
        new.log.write_text("")
        upgrade = new.start("migrate")
        while upgrade.poll() is None and not (
            new.log.read_text().count("Applying") >= step
            if step
            else any(new.folder.glob("data/backups/.*.part"))
        ):
            time.sleep(0.002)
        time.sleep(draw.uniform(0, 0.03))
        upgrade.kill()
        assert upgrade.wait() == -signal.SIGKILL
        assert everything(old) == before
    old.run("backup", tmp_path / "old.zip")
    new.run("backup", tmp_path / "new.zip")
    new.run("migrate")
    assert len(snapshots(new)) == 1
    assert records(new) == made.records
