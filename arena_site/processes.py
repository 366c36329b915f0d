"""Ties the server's processes together, so that none outlives it and none stays dead."""

import logging
import os
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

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
                [sys.executable, "-m", "arena_site", "worker"], env=_env()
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


def _env() -> dict[str, str]:
    # So that the worker finds this very code, whether installed or run from a checkout.
    return {
        **os.environ,
        "PYTHONPATH": os.pathsep.join(filter(None, sys.path)),
        "PYTHONSAFEPATH": "1",
    }
