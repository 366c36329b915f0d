"""One process's hold on long work, which others may take over once it falls silent.

The work's row has a `seen_at`: when its holder was last heard from, or null if it has none.
"""

import logging
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django.db import Error, connection
from django.db.models import Q, QuerySet
from django.utils import timezone

from contests.core.clock import lately

logger = logging.getLogger(__name__)

BEAT_SECONDS = 1.0
SILENCE = timedelta(seconds=15)

HELD = Q(seen_at__isnull=False)


def alive() -> Q:
    return lately("seen_at", SILENCE)


def silent() -> Q:
    """Held by a process that is taken for dead."""
    return HELD & ~alive()


@dataclass(frozen=True)
class Lease:
    # Must stop matching once another process has taken the work over.
    row: QuerySet[Any]

    def take(self, **values: Any) -> bool:
        """False if a live process holds it. One statement checks and takes, so only one wins."""
        return bool(self.row.exclude(alive()).update(seen_at=timezone.now(), **values))

    def renew(self, **values: Any) -> bool:
        """False if it has been released or taken over."""
        return bool(self.row.filter(HELD).update(seen_at=timezone.now(), **values))

    def release(self, **values: Any) -> None:
        self.row.update(seen_at=None, **values)

    @contextmanager
    def kept_alive(self, values: Mapping[str, Any] | None = None) -> Iterator[None]:
        """Renew it every second, saving `values` as they then are. Enter outside a transaction."""
        stopped = threading.Event()

        def beat() -> None:
            while not stopped.wait(BEAT_SECONDS):
                try:
                    self.renew(**(values or {}))
                except Error as error:
                    logger.warning("Missed a heartbeat: %s", error)
                finally:
                    connection.close()

        thread = threading.Thread(target=beat, name="heartbeat", daemon=True)
        thread.start()
        try:
            yield
        finally:
            stopped.set()
            thread.join()
