"""The `arena` command, and `manage.py`."""

import atexit
import gc
import os
import sys

from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line

from arena_site.environment import data_folder


def main() -> None:
    # Starting up makes many objects and little garbage, and none needs collecting on the way out.
    gc.set_threshold(20_000)
    atexit.register(gc.freeze)
    if sys.argv[1:2] == ["serve"] and "--demo" in sys.argv:
        # Settled before the settings load, so that the demo can never touch a real site.
        os.environ["ARENA_DATA_DIR"] = str(data_folder() / "demo")
        os.environ.pop("DATABASE_URL", None)
        os.environ.pop("CACHE_URL", None)
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "arena_site.settings")
    try:
        # Django would put off a bad setting, then report only that the command is unknown.
        __import__(os.environ["DJANGO_SETTINGS_MODULE"])
    except ImproperlyConfigured as error:
        sys.exit(str(error))
    execute_from_command_line()
