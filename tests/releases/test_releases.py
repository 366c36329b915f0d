"""What any release stored opens, whole, in this one."""

import csv
import gzip
import json
import sqlite3
from collections import defaultdict
from contextlib import closing
from copy import deepcopy
from itertools import chain

import pytest
from django.apps import apps

from arena_site.backups.archive import open_backup
from arena_site.backups.tables import all_tables
from tests.arena_site.server.site import Site, eventually
from tests.releases.keep import FOLDER, contents, keep

OVERALL = "export_ratings --all"
# What a backup leaves out, and a restore works out again. `rebuild_ratings` checks the ledger.
REBUILT = [
    "SELECT category_id, key, start, stop FROM ratings_season WHERE recap IS NOT NULL",
    "SELECT key, player_id, place FROM ratings_seasontrophy"
    " JOIN ratings_season ON season_id = ratings_season.id",
    "SELECT contest_id, entrant_id, place FROM ratings_contesttrophy",
]
every_release = pytest.mark.parametrize(
    "kept", sorted(FOLDER.glob("[0-9]*")), ids=lambda folder: folder.name
)


def overall_from_categories(exports):
    """The overall board that a release's own category boards give, counting established rows."""
    parts = defaultdict(list)
    for export, lines in exports.items():
        start = 800 if export.endswith("elo-steady") else 1500
        for row in csv.DictReader(lines if export.startswith(f"{OVERALL} --category") else []):
            if row["status"] != "provisional":
                parts[row["player"]].append((int(row["matches"]), float(row["rating"]) - start))
    board = []
    for row in csv.DictReader(exports[OVERALL]):
        matches = sum(played for played, _ in parts[row["player"]])
        rating = 1500 + sum(played * lead for played, lead in parts[row["player"]]) / matches
        tier = ["Silver", "Gold", "Platinum"][int(rating + 0.5 - 1300) // 200]
        board.append(row | {"rating": rating, "matches": str(matches), "tier": tier})
    board.sort(key=lambda row: (not row["rank"], -row["rating"]))
    return [
        row | {"rank": row["rank"] and str(rank), "rating": pytest.approx(row["rating"], abs=1e-4)}
        for rank, row in enumerate(board, 1)
    ]


def assert_whole(site, kept):
    assert_as_expected(site, json.loads((kept / "expected.json").read_text()), kept.name)


def assert_as_expected(site, expected, release):
    found, expected = contents(site, expected), deepcopy(expected)
    if release == "0.1.0":
        # It counted provisional ratings toward the overall one. Nothing else may differ.
        overall = csv.DictReader(found["exports"].pop(OVERALL))
        overall = [row | {"rating": float(row["rating"])} for row in overall]
        assert overall == overall_from_categories(expected["exports"])
        del expected["exports"][OVERALL]
    assert found == expected
    assert site.sql("SELECT visibility, is_set_up FROM contests_site") == [("public", True)]
    site.run("rebuild_ratings", "--check")


def backed_up_rows(file):
    with open_backup(file) as backup:
        return {
            name: [
                dict(zip(table.columns, row, strict=True)) for row in chain(*backup.batches(name))
            ]
            for name, table in backup.manifest.tables.items()
        }


def unpack_database(kept, folder):
    file = folder / "data" / "arena.sqlite3"
    file.parent.mkdir(parents=True)
    file.write_bytes(gzip.decompress((kept / "arena.sqlite3.gz").read_bytes()))
    return file


@every_release
def test_its_database_migrates_and_keeps_its_ratings(tmp_path, kept):
    unpack_database(kept, tmp_path)
    with closing(Site(tmp_path)) as site:
        site.run("migrate")
        assert_whole(site, kept)


@every_release
def test_its_backup_restores_to_the_same_ratings(new_site, kept):
    new_site.run("restore", kept / "backup.zip")
    assert_whole(new_site, kept)


def test_this_release_is_kept_with_a_row_of_every_table_and_its_backup_loses_none(
    new_site, tmp_path
):
    keep(kept := tmp_path / "next")
    assert sum(file.stat().st_size for file in kept.iterdir()) < 300_000
    new_site.run("restore", kept / "backup.zip")
    assert_whole(new_site, kept)

    unpack_database(kept, tmp_path / "original")
    original = Site(tmp_path / "original")
    empty = {table for table in all_tables(apps) if not original.sql(f"SELECT * FROM {table}")}
    assert {table for table in empty if not table.startswith("axes_")} == {"ratings_stalemark"}
    for query in REBUILT:
        assert sorted(new_site.sql(query)) == sorted(original.sql(query))
    new_site.run("backup", tmp_path / "again.zip")
    before, after = backed_up_rows(kept / "backup.zip"), backed_up_rows(tmp_path / "again.zip")
    # A restore retires cached pages, and fails the job that was waiting.
    differing = {table for table in before if before[table] != after[table]}
    assert differing == {"contests_site", "contests_job"}


def test_every_kind_of_job_that_was_left_in_the_queue_gets_done(tmp_path):
    with closing(sqlite3.connect(unpack_database(FOLDER / "0.1.0", tmp_path))) as database:
        database.executescript((FOLDER / "queued_jobs_0.1.0.sql").read_text())
    with closing(Site(tmp_path)) as site:
        worker = site.start("worker")
        tasks = "SELECT DISTINCT status FROM django_tasks_database_dbtaskresult"
        eventually(lambda: worker.poll() or not {("READY",), ("RUNNING",)} & set(site.sql(tasks)))
        assert site.sql(tasks) == [("SUCCESSFUL",)], site.log.read_text()
        jobs = site.sql("SELECT state, error FROM contests_job WHERE id <= 8")
        assert jobs == [("done", "")] * 8, site.log.read_text()

        def column(statement):
            return {value for (value,) in site.sql(statement)}

        players = column("SELECT name FROM contests_player")
        assert players & {"Imported", "Previewed"} == {"Imported"}
        assert column("SELECT id FROM contests_upload WHERE preview IS NOT NULL") == {1}
        assert column("SELECT state FROM contests_import WHERE id = 2") == {"undone"}
        assert "final" in column("SELECT slug FROM contests_contest")
        assert column("SELECT category_id FROM ratings_backtest") == {1}
        site.run("rebuild_ratings", "--check")


@pytest.fixture(scope="module")
def edited(tmp_path_factory):
    """The first release's site with some rarer rows, upgraded."""
    folder = tmp_path_factory.mktemp("edited")
    with closing(sqlite3.connect(unpack_database(FOLDER / "0.1.0", folder))) as database:
        database.executescript(
            "UPDATE contests_revision SET user_id = 1, username = 'old', token_name = 'bot'"
            " WHERE id = 1;"
            "UPDATE contests_revision SET username = 'gone', token_name = 'lost' WHERE id = 2;"
            "UPDATE contests_user"
            " SET is_superuser = 0, player_id = (SELECT MIN(id) FROM contests_player)"
        )
    site = Site(folder)
    site.run("migrate")
    return site


def test_the_first_releases_trail_says_who_and_is_found_by_player(edited):
    who, actions, copied = edited.python(
        "import json\n"
        "from contests.audit.searching import search_trail\n"
        "from contests.audit.wording import Wording\n"
        "from contests.models import Revision\n"
        "lines = Revision.objects.order_by('pk')\n"
        "found = [search_trail(lines, term) for term in ('John', 'Ann', 'gone')]\n"
        "print(json.dumps([list(map(Wording(lines[:2], brief=True).who, lines[:2])),"
        " [sorted({line.action for line in each}) for each in found],"
        " lines[0].username + lines[0].token_name]))"
    )
    assert who == ["admin, with the token “bot”", "gone, with the token “lost”"]
    assert (actions[0], "entered" in actions[1], actions[2]) == (["merged"], True, ["entered"])
    assert copied == ""


def test_a_login_that_the_first_release_linked_to_a_player_gains_no_right_to_report(edited):
    assert edited.sql("SELECT DISTINCT report_policy FROM contests_category") == [("admins",)]
