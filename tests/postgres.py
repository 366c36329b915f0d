"""A throwaway PostgreSQL cluster on loopback.

`python -m tests.postgres COMMAND...` runs a command with TEST_DATABASE_URL naming one.
"""

import os
import secrets
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import psycopg

from tests.arena_site.server.site import free_port


def programs():
    """The folder of PostgreSQL's server programs, which Debian keeps off the PATH."""
    found = [*sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))[-1:], shutil.which("initdb")]
    return Path(found[0]).parent if found[0] else None


class Cluster:
    def __init__(self, folder, settings):
        self.folder, self.port, password = Path(folder), free_port(), secrets.token_hex(8)
        self.url = f"postgres://arena:{password}@127.0.0.1:{self.port}"
        # PostgreSQL refuses to run as root.
        self.user = "postgres" if os.geteuid() == 0 else None
        (self.folder / "password").write_text(password)
        if self.user:
            shutil.chown(self.folder, self.user)
        self._run(
            "initdb",
            "-U",
            "arena",
            "--pwfile=password",
            "-A",
            "scram-sha-256",
            "-E",
            "UTF8",
            "--locale=C.UTF-8",
            "--no-sync",
        )
        with (self.folder / "data" / "postgresql.conf").open("a") as conf:
            conf.write(f"port = {self.port}\nlisten_addresses = '127.0.0.1'\n")
            conf.write(f"unix_socket_directories = ''\n{settings}\n")

    def control(self, *action):
        self._run("pg_ctl", "--wait", "--log=log", *action)

    def _run(self, program, *arguments):
        command = [programs() / program, "-D", "data", *arguments]
        subprocess.run(
            command, cwd=self.folder, user=self.user, check=True, stdout=subprocess.DEVNULL
        )


@contextmanager
def cluster(settings="fsync = off"):
    with tempfile.TemporaryDirectory(prefix="arena-postgres-") as folder:
        running = Cluster(folder, settings)
        running.control("start")
        try:
            yield running
        finally:
            running.control("stop", "--mode=immediate")


@contextmanager
def new_database(cluster_url, template="template1"):
    name = f"arena_{secrets.token_hex(6)}"

    def execute(sql):
        with psycopg.connect(f"{cluster_url}/postgres", autocommit=True) as admin:
            admin.execute(sql)

    execute(f"CREATE DATABASE {name} TEMPLATE {template}")
    try:
        yield f"{cluster_url}/{name}"
    finally:
        execute(f"DROP DATABASE {name} WITH (FORCE)")


if __name__ == "__main__":
    with cluster() as running:
        environment = {**os.environ, "TEST_DATABASE_URL": f"{running.url}/arena"}
        status = subprocess.run(sys.argv[1:], env=environment).returncode
    sys.exit(status)
