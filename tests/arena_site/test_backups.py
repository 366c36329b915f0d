import importlib
import json
import os
import random
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from uuid import uuid4
from zipfile import ZipFile

import pytest
from django.apps import apps
from django.core.exceptions import ValidationError
from django.core.management import CommandError
from django.db import connection, models
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone

from arena_site.backups import restore_lock, tables
from arena_site.backups.archive import MANIFEST
from arena_site.backups.restoring import restore_backup
from arena_site.backups.saving import save_backup
from contests import migrations
from contests.audit.restoring import restore_match
from contests.core.progress import no_progress
from contests.models import Contest, Import, Job, Match, Revision, Site, StartingRating, User
from contests.players.anonymising import anonymise
from contests.players.facts import set_facts
from contests.players.merging import merge_players
from contests.players.pictures import set_picture
from contests.players.resolver import find_player
from ratings.ledger.catching_up import catch_up_fully
from ratings.models import Ledger
from tests import league
from tests.arena_site.api.bots import Bot, duel
from tests.logins import logged_in


@pytest.fixture
def chess(scorekeeper):
    """A site with a value of every type, whose latest match has been deleted."""
    chess = league.category(preset="glicko2")
    Site.objects.update(logo=bytes(range(256)), time_zone="Asia/Kolkata")
    set_facts({league.player("Ann").pk: {"country": "PE", "fide_id": 10**10, "birth_date": "1987"}})
    set_picture(league.player("Ann"), bytes(range(256)))
    StartingRating.objects.create(player=league.player("Ann"), category=chess, rating=1234.5678)
    league.play(chess, "Ann", "李雷", played=date(1850, 3, 1), scores=[0.1, -1e15], title='"\\N"')
    league.play(chess, ["Jon", "Ann"], "Zoe", played=league.day(1).replace(microsecond=7))
    league.play(chess, "John", "Zoe", played=league.day(2), status="forfeit", neutral=True)
    league.play(chess, "Ann", "John", played=league.day(3)).delete()
    merge_players(duplicate=league.player("Jon"), survivor=league.player("John"))
    anonymise(league.player("Zoe"))
    Contest.objects.create(name="Cup", slug="cup", category=chess, date=date(2025, 2, 1))
    Job.objects.create(title="Old", state="done", result="text", arguments={"a": [1.5, None]})
    return chess


@pytest.fixture
def file(chess, tmp_path):
    league.command("backup", tmp_path / "site.zip")
    return tmp_path / "site.zip"


def contents():
    kept = tables.kept_tables(apps)
    found = {name: list(models.QuerySet(kept[name]).order_by("pk").values()) for name in kept}
    del found["contests_site"][0]["version"]
    return found, league.command("export_ratings", "--all")


def rewrite(file, change):
    with ZipFile(file) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    manifest = json.loads(members[MANIFEST])
    change(manifest, members)
    with ZipFile(file, "w") as archive:
        for name, data in (members | {MANIFEST: json.dumps(manifest)}).items():
            archive.writestr(name, data)


def test_a_restored_site_is_the_same_site(chess, scorekeeper, tmp_path, empty_database):
    bot, file = Bot(scorekeeper.user), tmp_path / "site.zip"
    first = bot.record(duel("Ann", "John"), key="game").json()
    before, version = contents(), Site.load().version
    league.command("backup", file)
    empty_database()
    league.command("restore", file)
    assert contents() == before
    assert Site.load().version != version
    assert bot.record(duel("Ann", "John"), key="game").json() == first
    assert find_player("Zoe").name.startswith("Anonymous")
    league.assert_exact()


def test_a_site_moves_to_another_database_and_back(chess, file, tmp_path):
    """The other is a new SQLite site, so under PostgreSQL this is the real move, both ways."""
    before = contents()
    elsewhere = {**os.environ, "ARENA_DATA_DIR": str(tmp_path / "other"), "DATABASE_URL": ""}
    elsewhere["DJANGO_SETTINGS_MODULE"] = "arena_site.settings"

    def there(*arguments):
        command = [sys.executable, "-m", "arena_site", *map(str, arguments)]
        return subprocess.run(command, env=elsewhere, capture_output=True, check=True).stdout

    there("restore", file)
    there("backup", tmp_path / "back.zip")
    league.play(chess, "Lost", "Found")
    league.command("restore", tmp_path / "back.zip", "--overwrite")
    assert contents() == before


def test_the_id_of_a_deleted_match_stays_free_for_it(chess, file):
    rewrite(file, lambda manifest, _: manifest["tables"]["contests_match"].update(last_id=10**7))
    league.command("restore", file, "--overwrite")
    assert league.play(chess, "Ann", "John").pk > 10**7
    restore_match(Revision.objects.get(action="deleted"))
    assert Match.objects.count() == 5


def test_a_backup_shows_one_moment_of_a_live_site(chess, tmp_path):
    before = contents()

    def enter():
        league.play(chess, "Late", "Later")
        connection.close()

    with ThreadPoolExecutor(1) as other:
        save_backup(tmp_path / "live.zip", lambda *_: other.submit(enter).result(), overwrite=False)
    assert Match.objects.count() > 10
    league.command("restore", tmp_path / "live.zip", "--overwrite")
    assert contents() == before


def test_nothing_is_overwritten_unasked(chess, file, settings):
    saved = file.read_bytes()
    league.play(chess, "Ann", "John")
    before = contents()
    for command in ("backup", "restore"):
        with pytest.raises(CommandError, match="--overwrite"):
            league.command(command, file)
    with pytest.raises(CommandError, match="part of the site"):
        league.command("backup", settings.DATA_DIR / "secret_key", "--overwrite")
    assert (file.read_bytes(), contents()) == (saved, before)
    league.command("backup", file, "--overwrite")
    assert file.read_bytes() != saved
    assert file.stat().st_mode & 0o777 == 0o600


def test_a_site_that_has_only_been_started_needs_no_overwrite(file, empty_database):
    before = contents()
    empty_database()
    User.objects.create_superuser("admin")
    league.command("restore", file)
    assert contents() == before

    empty_database()
    logged_in(User.objects.create_superuser("admin")).post(
        "/admin/auth/group/add/", {"name": "Ours"}
    )
    with pytest.raises(CommandError, match="--overwrite"):
        league.command("restore", file)


def test_a_restore_and_a_running_site_keep_each_other_out(file):
    with (
        restore_lock.running(),
        restore_lock.running(),
        pytest.raises(CommandError, match="Stop it"),
    ):
        league.command("restore", file, "--overwrite")
    with restore_lock.alone(), pytest.raises(ValidationError, match="being restored"):  # noqa: SIM117
        with restore_lock.running():
            pass


@pytest.mark.parametrize(
    "begin",
    [
        lambda now: Job.objects.create(title="Backtest", state="running", seen_at=now),
        lambda now: Import.objects.create(file_name="a.csv", seen_at=now),
        lambda now: Ledger.objects.update(seen_at=now),
    ],
)
def test_a_restore_refuses_while_long_work_goes_on_elsewhere(file, begin):
    begin(timezone.now())
    with pytest.raises(CommandError, match="under way"):
        league.command("restore", file, "--overwrite")


def test_a_backup_that_fails_leaves_the_last_one_and_no_litter(file):
    def interrupt(*progress):
        raise KeyboardInterrupt

    saved = file.read_bytes()
    with pytest.raises(KeyboardInterrupt):
        save_backup(file, interrupt, overwrite=True)
    assert (list(file.parent.iterdir()), file.read_bytes()) == ([file], saved)


def test_an_empty_site_is_taken_for_a_wrong_setting(db, tmp_path):
    with pytest.raises(CommandError, match="ARENA_DATA_DIR"):
        league.command("backup", tmp_path / "site.zip")


def test_a_damaged_file_is_refused_or_reads_true(file):
    before, saved, draw, refused = contents(), file.read_bytes(), random.Random(1), 0
    cuts = [saved[:length] for length in (0, 100, len(saved) // 2, len(saved) - 1)]
    places = draw.sample(range(len(saved)), 20)
    flips = [saved[:at] + bytes([saved[at] ^ 0x55]) + saved[at + 1 :] for at in places]
    for data in [b"date,winner,loser\n", *cuts, *flips]:
        file.write_bytes(data)
        try:
            league.command("restore", file, "--overwrite")
        except CommandError:
            refused += 1
        assert contents() == before
    assert refused > 10


def without_players(manifest, members):
    manifest["tables"]["contests_player"]["rows"] = 0
    members["contests_player.jsonl"] = b""


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda manifest, _: manifest.update(format=2), "later release"),
        (lambda manifest, _: manifest["migrations"].append(["contests", "0999"]), "later release"),
        (lambda manifest, _: manifest["tables"].pop("contests_match"), "not those of any release"),
        (lambda _, members: members.update({"contests_participant.jsonl": b""}), "damaged"),
        (lambda _, members: members.pop("contests_user.jsonl"), "damaged"),
        (without_players, "(?i)foreign key"),
    ],
)
def test_a_restore_that_fails_part_way_loses_nothing(chess, file, change, message):
    rewrite(file, change)
    league.play(chess, "Ann", "John")
    before = contents()
    with pytest.raises(CommandError, match=message):
        league.command("restore", file, "--overwrite")
    assert contents() == before
    league.play(chess, "Ann", "Newcomer")


LATER_MIGRATION = """
from django.db import migrations

def move_titles(apps, schema_editor):
    apps.get_model("contests.Match").objects.filter(title="").update(title="Migrated")

class Migration(migrations.Migration):
    dependencies = [%r]
    operations = [migrations.RunPython(move_titles)]
"""


@pytest.fixture
def add_migration(tmp_path, monkeypatch, settings):
    """A function that gives `contests` one more migration, which follows its latest."""
    folder = shutil.copytree(migrations.__path__[0], tmp_path / f"migrations_{uuid4().hex}")
    monkeypatch.syspath_prepend(tmp_path)
    settings.MIGRATION_MODULES = {"contests": folder.name}

    def add(name, source):
        (latest,) = MigrationLoader(None).graph.leaf_nodes("contests")
        (folder / f"{name}.py").write_text(source % (latest,))
        importlib.invalidate_caches()

    return add


# Together they lead from today's tables to those of an imagined release, and back.
EARLIER_SHAPE = """
from django.db import migrations, models

class Migration(migrations.Migration):
    dependencies = [%r]
    operations = [
        migrations.RenameField("category", "description", "notes"),
        migrations.RemoveField("category", "lower_score_wins"),
        migrations.RenameModel("DeletedPlayer", "FormerPlayer"),
        migrations.CreateModel("Dropped", [("id", models.BigAutoField(primary_key=True))]),
    ]
"""
TODAYS_SHAPE = """
from django.db import migrations, models

class Migration(migrations.Migration):
    dependencies = [%r]
    operations = [
        migrations.RenameField("category", "notes", "description"),
        migrations.AddField("category", "lower_score_wins", models.BooleanField(default=True)),
        migrations.RenameModel("FormerPlayer", "DeletedPlayer"),
        migrations.DeleteModel("Dropped"),
    ]
"""


def test_an_earlier_releases_backup_may_have_other_tables_and_columns(chess, file, add_migration):
    def as_it_was(manifest, members):
        manifest["migrations"].append(["contests", "9998_earlier"])
        stated = manifest["tables"]
        ((row,),) = map(json.loads, members["contests_category.jsonl"].splitlines())
        category = dict(zip(stated["contests_category"]["columns"], row, strict=True))
        del category["lower_score_wins"], category["description"]
        category["notes"] = "Tuesdays"
        stated["contests_category"]["columns"] = list(category)
        members["contests_category.jsonl"] = json.dumps([list(category.values())])
        stated["contests_formerplayer"] = stated.pop("contests_deletedplayer") | {"last_id": 0}
        members["contests_formerplayer.jsonl"] = members.pop("contests_deletedplayer.jsonl")
        stated["contests_dropped"] = {"columns": ["id"], "rows": 1, "last_id": 1}
        members["contests_dropped.jsonl"] = "[[1]]"
        stated["contests_match"]["last_id"] = 2 * 10**7

    add_migration("9998_earlier", EARLIER_SHAPE)
    add_migration("9999_today", TODAYS_SHAPE)
    rewrite(file, as_it_was)
    ratings = league.ratings(chess)
    restore_backup(file, no_progress, overwrite=True)
    catch_up_fully()
    chess.refresh_from_db()
    assert (chess.description, chess.lower_score_wins) == ("Tuesdays", True)
    assert league.ratings(chess) == ratings
    assert league.play(chess, "Ann", "John").pk > 2 * 10**7


def test_an_earlier_releases_backup_goes_through_the_migrations_since(chess, file, add_migration):
    add_migration("9999_later", LATER_MIGRATION)
    ratings = league.ratings(chess)

    with pytest.raises(ValidationError, match="--overwrite"):
        restore_backup(file, no_progress, overwrite=False)
    assert not Match.objects.filter(title="Migrated").exists()
    restore_backup(file, no_progress, overwrite=True)
    catch_up_fully()
    assert Match.objects.filter(title="Migrated").count() == 2
    assert league.ratings(chess) == ratings
    assert User.objects.get().has_perm("contests.add_match")
