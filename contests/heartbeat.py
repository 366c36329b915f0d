"""Lets other processes tell long work that is alive from work whose process was killed."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta

from django.db import Error, connection
from django.utils import timezone

logger = logging.getLogger(__name__)

BEAT_SECONDS = 1.0
SILENCE = timedelta(seconds=15)


def silent_since() -> datetime:
    """Work last seen before this moment is taken for dead."""
    return timezone.now() - SILENCE


@contextmanager
def heartbeat(beat: Callable[[], object]) -> Iterator[None]:
    """Call `beat` every second, from a thread of its own. Enter it outside any transaction."""
    stopped = threading.Event()

    def keep_beating() -> None:
        while not stopped.wait(BEAT_SECONDS):
            try:
                beat()
            except Error as error:
                logger.warning("Missed a heartbeat: %s", error)
            finally:
                connection.close()

    thread = threading.Thread(target=keep_beating, name="heartbeat", daemon=True)
    thread.start()
    try:
        yield
    finally:
        stopped.set()
        thread.join()
