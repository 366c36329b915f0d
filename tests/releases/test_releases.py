"""What any release stored opens, whole, in this one."""

import gzip
import json
from contextlib import closing

import pytest

from tests.arena_site.server.site import Site
from tests.releases.keep import FOLDER, contents

every_release = pytest.mark.parametrize(
    "kept", sorted(FOLDER.glob("[0-9]*")), ids=lambda folder: folder.name
)


def assert_whole(site, kept):
    assert contents(site) == json.loads((kept / "expected.json").read_text())
    site.run("rebuild_ratings", "--check")


@every_release
def test_its_database_migrates_and_keeps_its_ratings(tmp_path, kept):
    (tmp_path / "data").mkdir()
    database = gzip.decompress((kept / "arena.sqlite3.gz").read_bytes())
    (tmp_path / "data" / "arena.sqlite3").write_bytes(database)
    with closing(Site(tmp_path)) as site:
        assert_whole(site, kept)


@every_release
def test_its_backup_restores_to_the_same_ratings(site, kept):
    site.run("restore", kept / "backup.zip")
    assert_whole(site, kept)
