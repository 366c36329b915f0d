"""The web server."""

import multiprocessing
import socket
from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.core.servers.basehttp import get_internal_wsgi_application
from django.urls import get_resolver
from granian import Granian
from granian.constants import HTTPModes, Interfaces
from granian.log import LogLevels

from arena_site.environment import WEB_THREADS
from arena_site.processes import exit_with_server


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
