"""A real installation to test against: its own folder, database, port and processes."""

import http.client
import json
import os
import signal
import socket
import sqlite3
import subprocess
import sys
import time
import urllib.error
import urllib.request
from contextlib import closing
from pathlib import Path

import psycopg

MANAGE = Path(__file__).resolve().parents[3] / "manage.py"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def eventually(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return value


class Site:
    def __init__(self, folder, database_url="", manage=MANAGE):
        self.manage, self.launcher = manage, []
        self.folder, self.port = Path(folder), free_port()
        self.folder.mkdir(exist_ok=True, parents=True)
        self.url, self.log = f"http://127.0.0.1:{self.port}", self.folder / "log"
        self.env = {
            **os.environ,
            "ARENA_DATA_DIR": str(self.folder / "data"),
            "DATABASE_URL": database_url,
            "DJANGO_SETTINGS_MODULE": "arena_site.settings",
        }
        self.env.pop("DJANGO_ALLOW_ASYNC_UNSAFE", None)
        self.started = []

    def run(self, *arguments, check=True, **env):
        command = [*self.launcher, sys.executable, self.manage, *map(str, arguments)]
        done = subprocess.run(command, env={**self.env, **env}, capture_output=True, text=True)
        assert not (check and done.returncode), done.stderr
        return done

    def python(self, code):
        """Run code in the site's shell, and return the JSON that it prints."""
        return json.loads(self.run("shell", "-v0", "-c", code).stdout or "null")

    def sql(self, statement):
        if self.env["DATABASE_URL"]:
            database = psycopg.connect(self.env["DATABASE_URL"], autocommit=True)
        else:
            database = sqlite3.connect(self.folder / "data/arena.sqlite3", 60, isolation_level=None)
        with closing(database):
            cursor = database.execute(statement)
            return cursor.fetchall() if cursor.description else None

    def start(self, *arguments):
        with self.log.open("a") as log:
            command = [sys.executable, self.manage, *map(str, arguments)]
            process = subprocess.Popen(
                command, env=self.env, stdout=log, stderr=log, start_new_session=True
            )
        self.started.append(process)
        return process

    def serve(self, *options):
        eventually(lambda: not is_listening(self.port))
        server = self.start("serve", "--bind", f"127.0.0.1:{self.port}", *options)
        eventually(lambda: server.poll() is not None or self.request("/healthz")[0])
        assert server.poll() is None, self.log.read_text()
        return server

    def request(self, path, body=None, method=None, headers=None, opener=None):
        """The status and text of the reply; a status of 0 if there was none."""
        if isinstance(body, dict):
            body, headers = (
                json.dumps(body).encode(),
                {"Content-Type": "application/json", **(headers or {})},
            )
        request = urllib.request.Request(self.url + path, body, headers or {}, method=method)
        opener = opener or urllib.request.build_opener(urllib.request.ProxyHandler({}))
        try:
            with opener.open(request, timeout=90) as reply:
                return reply.status, reply.read().decode(errors="replace")
        except urllib.error.HTTPError as refusal:
            return refusal.code, refusal.read().decode(errors="replace")
        except (OSError, http.client.HTTPException):
            return 0, ""

    def wait_until_rated(self):
        def rated():
            status, text = self.request("/healthz")
            return status == 200 and not json.loads(text)["updating"]

        eventually(rated, seconds=600)

    def close(self):
        for process in self.started:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
                process.wait()
