import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.arena_site.server.bots import FULL_SIZE, Bot, prepare

SCHEMATHESIS = Path(sys.executable).with_name("schemathesis")


@pytest.mark.stress
def test_schemathesis_finds_no_server_error(site):
    if not SCHEMATHESIS.exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("`make lint` installs schemathesis")
    token = prepare(site)
    site.serve()
    bot = Bot(site, token, 0)
    assert all(bot.act() for _ in range(10))
    command = [
        *(SCHEMATHESIS, "run", f"{site.url}/api/v1/openapi.json", "--seed=1"),
        *("--checks=not_a_server_error", f"--max-examples={100 if FULL_SIZE else 5}"),
        *("--header", f"Authorization: Bearer {token}", "--suppress-health-check=all"),
        "--phases=coverage,fuzzing",
    ]
    run = subprocess.run(command, cwd=site.folder, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + site.log.read_text()
    assert "Traceback" not in site.log.read_text()
