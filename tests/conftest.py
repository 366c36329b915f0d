import os
from pathlib import Path

import pytest
from django.apps import apps
from django.core import serializers
from django.core.cache import cache
from django.db import connection, transaction
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=HealthCheck
)
settings.load_profile("seeded")

pytest_plugins = [
    "tests.browser",
    "tests.logins",
    "tests.contests.importing.fixtures",
    "tests.arena_site.server.fixtures",
]


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """One more than the cores, since tests of a server or a browser often wait."""
    return (os.cpu_count() or 1) + 1


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    """The slowest tests go first, so that no worker is left to finish one alone."""
    items.sort(key=lambda item: "new_site" not in item.fixturenames)


@pytest.fixture(scope="session")
def shared_data():
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("../shared/data is absent")
    return folder


@pytest.fixture(scope="session")
def migrated_rows(django_db_setup, django_db_blocker):
    """What a freshly migrated database holds, apart from the tables that tests never change."""
    with django_db_blocker.unblock():
        return serializers.serialize(
            "json",
            [
                *apps.get_model("auth.Group").objects.all(),
                apps.get_model("contests.Site").objects.get(),
            ],
        )


@pytest.fixture
def empty_database(migrated_rows):
    """A function that takes the database back to how the migrations left it."""

    def empty():
        kept = {"django_migrations", "django_content_type", "auth_permission"}
        with transaction.atomic(), connection.cursor() as cursor:
            for table in set(connection.introspection.table_names()) - kept:
                cursor.execute(f'DELETE FROM "{table}"')
            for row in serializers.deserialize("json", migrated_rows):
                row.save()
        cache.clear()

    return empty


@pytest.fixture
def _django_db_helper(django_db_blocker, empty_database):
    """Replaces pytest-django's rollback: ratings follow a commit, so tests really commit."""
    with django_db_blocker.unblock():
        yield
        empty_database()


@pytest.fixture
def run_jobs(db):
    """A function that does what the worker would, until no job is left."""
    from arena_site.server import worker

    def run():
        for queue in ("default", "replay"):
            worker.work(queue, until_empty=True)

    return run
