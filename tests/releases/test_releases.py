"""What any release stored opens, whole, in this one."""

import csv
import gzip
import json
import sqlite3
from collections import defaultdict
from contextlib import closing
from copy import deepcopy

import pytest

from tests.arena_site.server.site import Site, eventually
from tests.releases.keep import FOLDER, contents, keep

OVERALL = "export_ratings --all"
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


def unpack_database(kept, folder):
    file = folder / "data" / "arena.sqlite3"
    file.parent.mkdir()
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


def test_this_release_can_be_kept(new_site, tmp_path):
    keep(tmp_path / "next")
    new_site.run("restore", tmp_path / "next" / "backup.zip")
    assert_whole(new_site, tmp_path / "next")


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


def test_the_first_releases_trail_says_who_and_is_found_by_player(tmp_path):
    with closing(sqlite3.connect(unpack_database(FOLDER / "0.1.0", tmp_path))) as database:
        database.executescript(
            "UPDATE contests_revision SET user_id = 1, username = 'old', token_name = 'bot'"
            " WHERE id = 1;"
            "UPDATE contests_revision SET username = 'gone', token_name = 'lost' WHERE id = 2;"
        )
    with closing(Site(tmp_path)) as site:
        site.run("migrate")
        who, actions, copied = site.python(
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


def test_a_login_that_the_first_release_linked_to_a_player_gains_no_right_to_report(tmp_path):
    with closing(sqlite3.connect(unpack_database(FOLDER / "0.1.0", tmp_path))) as database:
        database.executescript(
            "UPDATE contests_user"
            " SET is_superuser = 0, player_id = (SELECT MIN(id) FROM contests_player)"
        )
    with closing(Site(tmp_path)) as site:
        site.run("migrate")
        assert site.sql("SELECT DISTINCT report_policy FROM contests_category") == [("admins",)]
