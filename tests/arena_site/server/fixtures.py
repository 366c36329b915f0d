import os
import shutil
from contextlib import nullcontext

import pytest

from tests.arena_site.server.bots import FULL_SIZE
from tests.arena_site.server.site import Site
from tests.postgres import new_database


@pytest.fixture
def new_site(tmp_path):
    """On an empty database of the kind under test."""
    cluster = os.environ.get("TEST_DATABASE_URL", "").rpartition("/")[0]
    with new_database(cluster) if cluster else nullcontext("") as database_url:
        site = Site(tmp_path, database_url)
        yield site
        site.close()


@pytest.fixture(scope="session")
def migrated_folder(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("migrated"))
    site.run("export_ratings")
    return site.folder / "data"


@pytest.fixture
def site(new_site, request):
    """Already migrated: on SQLite by copying, which is far quicker."""
    if new_site.env["DATABASE_URL"]:
        new_site.run("export_ratings")
    else:
        shutil.copytree(request.getfixturevalue("migrated_folder"), new_site.folder / "data")
    if not FULL_SIZE:
        new_site.env["ARENA_WEB_PROCESSES"] = "1"
    return new_site
