"""Which commands make a site, and what works where nothing may be written."""

import os
import shutil
import signal
import subprocess
from contextlib import closing, contextmanager

import pytest

from tests import postgres
from tests.arena_site.server.bots import PAGES, Bot, assert_stored_once_and_rated, prepare
from tests.arena_site.server.site import Site, eventually, free_port, is_listening
from tests.releases.keep import FOLDER

RESULTS = "date,winner,loser\n2025-03-01,Ann,Bob\n"


@pytest.fixture
def results(tmp_path):
    (tmp_path / "results.csv").write_text(RESULTS)
    return ["import_results", tmp_path / "results.csv", "--category=chess", "--provisional=1"]


def assert_no_site(site):
    assert not (site.folder / "data").exists()
    if site.env["DATABASE_URL"]:
        assert site.sql("SELECT * FROM pg_tables WHERE schemaname = 'public'") == []


@pytest.mark.parametrize(
    "command",
    ["export_ratings", "backup site.zip", "configure", "create_token --user=a", "changepassword a"],
)
def test_a_command_that_needs_a_site_says_where_it_looked_and_makes_none(new_site, command):
    failed = new_site.run(*command.split(), check=False)
    where = new_site.env["DATABASE_URL"].rpartition("/")[2] or new_site.env["ARENA_DATA_DIR"]
    assert (failed.returncode, failed.stdout) == (1, "")
    assert "There is no site in" in failed.stderr
    assert where in failed.stderr
    assert_no_site(new_site)


def test_a_check_and_a_dry_run_make_no_site(new_site, results):
    new_site.run("check")
    said = new_site.run(*results, "--dry-run").stderr
    assert "There is no site in" in said
    assert "Ann: won 1, drew 0, lost 0" in said
    assert_no_site(new_site)


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_what_root_makes_in_the_data_folder_belongs_to_its_owner(tmp_path):
    site, data = Site(tmp_path), tmp_path / "data"
    data.mkdir()
    os.chown(data, 4321, 4322)
    site.run("restore", FOLDER / "0.1.0" / "backup.zip")
    site.run("backup", "--daily")
    owners = [(path.stat().st_uid, path.stat().st_gid) for path in data.rglob("*")]
    # The database, the key, the lock, the backups folder and the backup.
    assert owners == [(4321, 4322)] * 5


def test_first_starts_at_once_all_succeed_and_agree(new_site):
    ports = free_port(), free_port()
    serving = [("serve", "--no-worker", f"--bind=127.0.0.1:{port}") for port in ports]
    new_site.env["ARENA_WEB_PROCESSES"] = "1"
    starts = [new_site.start(*command) for command in (*serving, ["worker"])]
    eventually(lambda: all(map(is_listening, ports)) or any(one.poll() for one in starts))
    assert [one.poll() for one in starts] == [None] * 3, new_site.log.read_text()
    assert new_site.log.read_text().count("Password:") == 1


@contextmanager
def read_only(site):
    """Root may write anywhere, unless it gives that right up."""
    paths = [site.folder / "data", *(site.folder / "data").iterdir()]
    reader = Site(site.folder, site.env["DATABASE_URL"])
    if os.geteuid() == 0:
        reader.launcher = ["setpriv", "--bounding-set=-dac_override"]
    before = {path: path.stat().st_mode for path in paths}
    for path, mode in before.items():
        path.chmod(mode & ~0o222)
    try:
        yield reader
        assert {site.folder / "data", *(site.folder / "data").iterdir()} == set(paths)
    finally:
        for path, mode in before.items():
            path.chmod(mode)


@pytest.mark.parametrize("state", ["stopped", "running", "killed"])
def test_backups_and_exports_work_from_a_read_only_folder(site, results, tmp_path, state):
    if state != "stopped":
        # It keeps SQLite's log open, so the result below is in that log alone.
        holder = site.start(
            "shell", "-c", "import time; print(Site.load(), flush=True); time.sleep(600)"
        )
        eventually(lambda: "Arena" in site.log.read_text())
    site.run(*results)
    if state == "killed":
        holder.kill()
        holder.wait()
    with read_only(site) as reader:
        assert "1 match and 2 players" in reader.run("backup", tmp_path / "site.zip").stderr
        assert "1,Ann," in reader.run("export_ratings").stdout


def test_a_backup_that_is_told_to_stop_leaves_no_file(site, results, tmp_path):
    site.run(*results)
    (folder := tmp_path / "out").mkdir()
    stalled = (
        "import time; from arena_site.backups import tables\n"
        "from django.core.management import execute_from_command_line\n"
        "tables.last_id = lambda model: time.sleep(600)\n"
        f"execute_from_command_line(['arena', 'backup', '{folder}/site.zip'])"
    )
    backup = site.start("shell", "-c", stalled)
    eventually(lambda: any(folder.iterdir()))
    backup.send_signal(signal.SIGTERM)
    assert backup.wait() != 0
    assert list(folder.iterdir()) == []


@contextmanager
def pgbouncer(cluster):
    """In transaction mode, handing each transaction to the next server connection."""
    port, password = free_port(), (cluster.folder / "password").read_text()
    (cluster.folder / "users").write_text(f'"arena" "{password}"\n')
    (cluster.folder / "pgbouncer.ini").write_text(
        f"[databases]\n* = host=127.0.0.1 port={cluster.port}\n[pgbouncer]\n"
        f"listen_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
        "auth_type = scram-sha-256\nauth_file = users\npool_mode = transaction\n"
        "server_round_robin = 1\nmin_pool_size = 4\n"
    )
    command = [shutil.which("pgbouncer", path=f"{os.environ['PATH']}:/usr/sbin"), "pgbouncer.ini"]
    with subprocess.Popen(command, cwd=cluster.folder, user=cluster.user) as pooler:
        try:
            eventually(lambda: is_listening(port))
            yield f"postgres://arena:{password}@127.0.0.1:{port}/postgres"
        finally:
            pooler.terminate()


@pytest.mark.skipif(not os.environ.get("TEST_DATABASE_URL"), reason="part of the PostgreSQL run")
def test_the_site_works_behind_pgbouncer_in_transaction_mode(tmp_path, results):
    with (
        postgres.cluster() as cluster,
        pgbouncer(cluster) as url,
        closing(Site(tmp_path, url)) as site,
    ):
        site.run("migrate")
        assert site.sql("SELECT * FROM pg_locks WHERE locktype = 'advisory'") == []
        bot = Bot(site, prepare(site), 0)
        site.run(*results[:-1])
        assert site.python("print(len(list(Player.objects.iterator(1))))") == 42
        site.serve()
        assert all(bot.act() for _ in range(20))
        assert {site.request(page)[0] for page in PAGES} == {200}
        assert_stored_once_and_rated(site, [bot])
        site.run("backup", tmp_path / "site.zip")
        exported = site.run("export_results", "--category=chess").stdout
        site.close()
        site.run("restore", tmp_path / "site.zip", "--overwrite")
        assert site.run("export_results", "--category=chess").stdout == exported
