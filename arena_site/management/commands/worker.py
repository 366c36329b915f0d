import signal
import time
from typing import Any

from django.db import connection

from arena_site.backups.restore_lock import running
from arena_site.management.base import Access, ArenaCommand
from arena_site.server import worker
from arena_site.server.web import exit_with_server


class Command(ArenaCommand):
    help = "Run long replays, imports and backtests. `serve` runs one by itself."
    access = Access.STARTS

    @running()
    def run(self, **options: Any) -> None:
        exit_with_server()
        # Every job survives being cut short, so there is nothing to wait for when told to stop.
        for stop in (signal.SIGINT, signal.SIGTERM):
            signal.signal(stop, signal.SIG_DFL)
        connection.close()
        worker.start()
        while True:
            time.sleep(3600)
