"""The web server and its worker process, tied so that none outlives it and none stays dead."""

import logging
import multiprocessing
import os
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from django.conf import settings
from django.core.servers.basehttp import get_internal_wsgi_application
from django.urls import get_resolver
from granian import Granian
from granian.constants import HTTPModes, Interfaces
from granian.log import LogLevels

from arena_site.environment import WEB_THREADS

logger = logging.getLogger(__name__)

SERVER_PID = "ARENA_SERVER_PID"
RESTART_PAUSE = 1.0


def exit_with_server() -> None:
    """In a child of `serve`: end when it does, even by SIGKILL, and so free the port."""
    server = os.environ.get(SERVER_PID)
    if not server or os.name != "posix":
        return

    def watch() -> None:
        while os.getppid() == int(server):
            time.sleep(0.1)
        os._exit(1)

    threading.Thread(target=watch, name="server-watch", daemon=True).start()


@contextmanager
def supervised_worker() -> Iterator[None]:
    stopping = threading.Event()

    def supervise() -> None:
        while not stopping.is_set():
            with subprocess.Popen(
                [sys.executable, "-m", "arena_site", "worker"], env=child_environment()
            ) as worker:
                while worker.poll() is None:
                    if stopping.wait(0.2):
                        worker.terminate()
                        worker.wait()
            if not stopping.wait(RESTART_PAUSE):
                logger.warning("The worker ended with status %s; restarting it.", worker.returncode)

    thread = threading.Thread(target=supervise, name="worker-supervisor")
    thread.start()
    try:
        yield
    finally:
        stopping.set()
        thread.join()


def child_environment() -> dict[str, str]:
    # So that a child finds this very code, whether installed or run from a checkout.
    return {
        **os.environ,
        "PYTHONPATH": os.pathsep.join(filter(None, sys.path)),
        "PYTHONSAFEPATH": "1",
    }


def free_address(host: str, port: int) -> str:
    """The host's IP address; an OSError if the port is taken, which granian would quietly share."""
    family, _, _, _, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
    socket.create_server(address, family=family).close()
    return str(address[0])


def serve(address: str, port: int) -> None:
    # A fork would share this process's database connections and threads.
    multiprocessing.set_start_method("spawn", force=True)
    Granian(
        "arena_site.wsgi:application",
        address=address,
        port=port,
        interface=Interfaces.WSGI,
        http=HTTPModes.http1,
        websockets=False,
        workers=settings.ARENA_WEB_PROCESSES,
        blocking_threads=WEB_THREADS,
        blocking_threads_idle_timeout=600,
        backpressure=512,
        respawn_failed_workers=True,
        workers_kill_timeout=5,
        log_level=LogLevels.error,
    ).serve(target_loader=_load_application, wrap_loader=False)


def _load_application() -> Callable[..., Any]:
    exit_with_server()
    application = get_internal_wsgi_application()
    # Imports every view now, so that the first visitor does not wait for it.
    get_resolver().check()
    return application
