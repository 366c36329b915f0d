"""Contests that 0.1.0 stored, with withdrawals and ties on rating change, keep their standings."""

import json
from contextlib import closing

from contests.models import Contest, Match
from tests.arena_site.server.site import Site
from tests.league import command
from tests.releases.keep import FOLDER
from tests.releases.test_releases import unpack_database

KEPT = FOLDER / "contests_0.1.0"
CHECK = "from tests.releases.test_contests import check; check()"
EXPECTED = json.loads((KEPT / "expected.json").read_text())


def check():
    assert {slug: command("export_standings", slug).splitlines() for slug in EXPECTED} == EXPECTED
    # Without the site's first match, every later rating change is different.
    Match.objects.filter(pairing=None, contest=None).delete()
    finished = Contest.objects.filter(state="finished").values_list("slug", flat=True)
    assert len(finished) > 10
    for slug in finished:
        assert command("export_standings", slug).splitlines() == EXPECTED[slug], slug


def test_in_its_database(tmp_path):
    unpack_database(KEPT, tmp_path)
    with closing(Site(tmp_path)) as site:
        site.run("migrate")
        site.python(CHECK)


def test_in_its_backup(new_site):
    new_site.run("restore", KEPT / "backup.zip")
    new_site.python(CHECK)
