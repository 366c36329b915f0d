"""The real settings, on a scratch folder. TEST_DATABASE_URL chooses PostgreSQL."""

import atexit
import gc
import os
import shutil
import sys
import tempfile

# At the default of 700, much of the suite's time goes on looking for garbage.
gc.set_threshold(50_000)
# The suite starts many processes, and each would compile the project again.
sys.dont_write_bytecode = False
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)

_folder = tempfile.mkdtemp(prefix="arena-tests-")
atexit.register(shutil.rmtree, _folder, ignore_errors=True)
for _name in [name for name in os.environ if name.startswith("ARENA_")] + ["CACHE_URL"]:
    if _name != "ARENA_CHROMIUM":
        os.environ.pop(_name, None)
os.environ["ARENA_DATA_DIR"] = _folder
os.environ["DATABASE_URL"] = os.environ.get("TEST_DATABASE_URL", "")
# Playwright keeps an event loop running in the test's thread, which Django mistakes for async code.
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "true"

from arena_site.settings import *  # noqa: E402, F403
from arena_site.settings import DATABASES  # noqa: E402

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
# Otherwise every test client begins by listing all the static files.
WHITENOISE_AUTOREFRESH = True

if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    # A file, not memory, so that threads and locks behave as they do for users.
    DATABASES["default"]["TEST"] = {"NAME": f"{_folder}/test.sqlite3"}
    DATABASES["default"]["OPTIONS"]["init_command"] += "PRAGMA synchronous=OFF;"
else:
    DATABASES["default"]["OPTIONS"]["pool"]["max_size"] = 24
