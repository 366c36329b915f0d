import os
from contextlib import nullcontext

import pytest

from tests.arena_site.server.site import Site
from tests.postgres import new_database


@pytest.fixture
def site(tmp_path):
    """On a new database of the kind under test."""
    cluster = os.environ.get("TEST_DATABASE_URL", "").rpartition("/")[0]
    with new_database(cluster) if cluster else nullcontext("") as database_url:
        site = Site(tmp_path, database_url)
        yield site
        site.close()
