import os
import shutil
from contextlib import closing, contextmanager, nullcontext

import pytest

from tests.arena_site.server.bots import FULL_SIZE
from tests.arena_site.server.site import MANAGE, Site
from tests.postgres import new_database


@contextmanager
def temporary_site(folder, manage=MANAGE, copy_of=None):
    """On a database of the kind under test: an empty one, or a copy of a stopped site's."""
    cluster = os.environ.get("TEST_DATABASE_URL", "").rpartition("/")[0]
    template = copy_of.env["DATABASE_URL"].rpartition("/")[2] if copy_of else "template1"
    with (
        new_database(cluster, template) if cluster else nullcontext("") as database_url,
        closing(Site(folder, database_url, manage)) as site,
    ):
        if copy_of:
            shutil.copytree(copy_of.folder / "data", site.folder / "data")
        yield site


@pytest.fixture
def new_site(tmp_path):
    with temporary_site(tmp_path) as site:
        yield site


@pytest.fixture(scope="session")
def migrated_folder(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("migrated"))
    site.run("migrate")
    return site.folder / "data"


@pytest.fixture
def site(new_site, request):
    """Already migrated: on SQLite by copying, which is far quicker."""
    if new_site.env["DATABASE_URL"]:
        new_site.run("migrate")
    else:
        shutil.copytree(request.getfixturevalue("migrated_folder"), new_site.folder / "data")
    if not FULL_SIZE:
        new_site.env["ARENA_WEB_PROCESSES"] = "1"
    return new_site
