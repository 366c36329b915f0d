import os
import re
import signal
import stat
from pathlib import Path

import pytest

from tests.arena_site.server.site import eventually, is_listening


def workers_of(server):
    tasks = Path(f"/proc/{server.pid}/task").glob("*/children")
    children = [pid for task in tasks for pid in task.read_text().split()]
    return [
        int(pid)
        for pid in children
        if Path(f"/proc/{pid}/cmdline").read_text().endswith("worker\0")
    ]


def test_the_first_start_makes_a_private_key_and_prints_a_password_once(new_site):
    site = new_site
    server = site.serve()
    data = site.folder / "data"
    (password,) = re.findall(r"Password: (\S{16})", site.log.read_text())
    assert site.url in site.log.read_text()
    assert str(data) in site.log.read_text()
    assert all(stat.S_IMODE(path.stat().st_mode) & 0o077 == 0 for path in [data, *data.iterdir()])
    assert site.request("/static/admin/css/base.css")[0] == 200
    assert site.request("/", headers={"Host": "elsewhere.example"})[0] == 400

    second = site.run("serve", "--bind", f"127.0.0.1:{site.port}", check=False)
    assert (second.returncode, "Choose another with --bind" in second.stderr) == (1, True)

    server.send_signal(signal.SIGTERM)
    assert server.wait() == 0
    site.serve()
    assert site.log.read_text().count("Password:") == 1
    assert site.python(f"print(int(User.objects.get().check_password({password!r})))")


@pytest.mark.skipif(not Path("/proc/self/task").exists(), reason="finds children through /proc")
def test_the_worker_is_restarted_and_no_process_outlives_the_server(site):
    server = site.serve()
    (first,) = eventually(lambda: workers_of(server))
    os.kill(first, signal.SIGKILL)
    (second,) = eventually(lambda: set(workers_of(server)) - {first})
    server.kill()
    eventually(lambda: not is_listening(site.port))
    command = Path(f"/proc/{second}/cmdline")
    eventually(lambda: not (command.exists() and command.read_text()))


def test_a_public_url_is_all_that_a_deployment_needs(site):
    site.env["ARENA_PUBLIC_URL"] = "https://ladder.example.org"
    site.run("check", "--deploy", "--fail-level", "WARNING")
    site.serve()
    proxied = {"Host": "ladder.example.org", "X-Forwarded-Proto": "https"}
    assert site.request("/admin/login/", headers=proxied)[0] == 200
    assert site.request("/admin/login/", headers={**proxied, "Host": "other.example.org"})[0] == 400


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("ARENA_PUBLIC_URL", "ladder.example.org"),
        ("ARENA_DEBUG", "maybe"),
        ("ARENA_WEB_PROCESSES", "0"),
        ("ARENA_LEGACY_ENCODING", "runes"),
        ("ARENA_DATA_DIR", __file__),
        ("DATABASE_URL", "mysql://localhost/arena"),
        ("CACHE_URL", "memcache://localhost"),
    ],
)
def test_a_bad_setting_is_named_without_a_traceback(new_site, name, value):
    failed = new_site.run("export_ratings", check=False, **{name: value})
    assert failed.returncode == 1
    assert name in failed.stderr
    assert "Traceback" not in failed.stderr
