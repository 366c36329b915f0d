"""The `arena` command, and `manage.py`."""

import atexit
import gc
import os
import sys

import django
from django.core.exceptions import ImproperlyConfigured
from django.core.management import CommandError, execute_from_command_line

from arena_site.environment import data_folder

# Django's and its apps' commands. Arena's own see to this themselves.
NEED_A_SITE = ("axes_", "changepassword", "createsuperuser", "dumpdata", "showmigrations")


def main() -> None:
    # Starting up makes many objects and little garbage, and none needs collecting on the way out.
    gc.set_threshold(20_000)
    atexit.register(gc.freeze)
    if sys.argv[1:2] == ["serve"] and "--demo" in sys.argv:
        # Settled before the settings load, so that the demo can never touch a real site.
        os.environ["ARENA_DATA_DIR"] = str(data_folder() / "demo")
        for name in ("DATABASE_URL", "CACHE_URL", "ARENA_BACKUP_DIR"):
            os.environ.pop(name, None)
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "arena_site.settings")
    try:
        # Django would put off a bad setting, then report only that the command is unknown.
        __import__(os.environ["DJANGO_SETTINGS_MODULE"])
    except ImproperlyConfigured as error:
        sys.exit(str(error))
    if sys.argv[1:] and sys.argv[1].startswith(NEED_A_SITE) and "--help" not in sys.argv:
        _require_site()
    execute_from_command_line()


def _require_site() -> None:
    django.setup()
    from arena_site.management.base import plain_errors
    from arena_site.management.opening import require_site

    try:
        with plain_errors():
            require_site()
    except CommandError as error:
        sys.exit(str(error))
