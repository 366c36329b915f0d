"""The worker: one thread for each queue, and a sweep for whatever a crash left behind."""

import logging
import threading
import time
from collections.abc import Callable

from django.conf import settings
from django.core.management import call_command
from django.db import Error, connection
from django_tasks_db.management.commands.db_worker import Worker

from arena_site.announcements import collecting, sending
from arena_site.backups.daily import back_up_when_due
from arena_site.server.timers import restart_timers
from contests.core.jobs import forget_old_jobs, sweep_jobs
from contests.importing.import_lock import sweep_imports
from contests.importing.uploads import forget_old_uploads
from contests.reports.settling import time_out_reports
from contests.transactions import new_token
from ratings.fair_play import scan_when_due
from ratings.ledger.catching_up import sweep_marks
from ratings.ledger.replay import sweep_old_rows
from ratings.seasons.keeping import SeasonSweep
from ratings.trophies import award_missing_trophies

logger = logging.getLogger(__name__)

POLL_SECONDS = 0.5
# No new result is rated while its category waits for a replay.
REPLAY_POLL_SECONDS = 0.1
SWEEP_SECONDS = 2
ANNOUNCE_SECONDS = 1
PRUNE_SECONDS = 60
# How often it asks whether daily work is due. The first wait lets a start catch up undisturbed.
DUE_SECONDS = 60
TIDY_SECONDS = 6 * 3600


def work(queue: str, *, until_empty: bool = False) -> None:
    Worker(
        queue_names=[queue],
        interval=REPLAY_POLL_SECONDS if queue == "replay" else POLL_SECONDS,
        batch=until_empty,
        backend_name="default",
        startup_delay=False,
        max_tasks=None,
        worker_id=new_token(),
        excluded_queue_names=[],
    ).run()


def sweep() -> None:
    """One step's failure must not cost the others their turn."""
    steps = restart_timers, sweep_jobs, forget_old_uploads, sweep_imports, time_out_reports
    for step in (*steps, sweep_marks, sweep_old_rows):
        _attempt(step)


def tidy() -> None:
    award_missing_trophies()
    forget_old_jobs()
    call_command("clearsessions")


def start() -> None:
    """Replays have a queue of their own, so that a board never waits for a long backtest."""
    for queue in settings.TASKS["default"]["QUEUES"]:
        _repeat(work, SWEEP_SECONDS, queue)
    _repeat(sweep, SWEEP_SECONDS)
    _repeat(SeasonSweep().sweep_seasons, SWEEP_SECONDS)
    _repeat(collecting.collect, ANNOUNCE_SECONDS)
    _repeat(sending.dispatch, ANNOUNCE_SECONDS)
    _repeat(sending.prune, PRUNE_SECONDS)
    _repeat(tidy, TIDY_SECONDS)
    for step in (back_up_when_due, scan_when_due):
        _repeat(step, DUE_SECONDS, wait_first=DUE_SECONDS)


def _repeat(step: Callable[..., object], pause: float, *args: str, wait_first: float = 0) -> None:
    def loop() -> None:
        time.sleep(wait_first)
        while True:
            _attempt(step, *args)
            connection.close()
            time.sleep(pause)

    threading.Thread(target=loop, name=step.__name__, daemon=True).start()


def _attempt(step: Callable[..., object], *args: str) -> None:
    try:
        step(*args)
    except Error as error:
        logger.warning("The worker will try the database again: %s", error)
    except Exception:
        logger.exception("The worker met an error, and carries on")
