"""/healthz, for monitors and load balancers."""

import logging
import os
import time
from collections.abc import Sequence
from datetime import datetime, timedelta
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryFile

from django.db import Error, connection
from django.db.models import Min, Q
from django.http import HttpRequest, JsonResponse
from django.utils import timezone
from django.views.decorators.cache import never_cache

from arena_site.server.outages import is_disk_full
from contests.core.lease import alive
from contests.core.page_cache import site_state
from contests.models import Job
from contests.models.jobs import UNFINISHED
from ratings.ledger.catching_up import replay_job_key
from ratings.models import Ledger

logger = logging.getLogger(__name__)

LEFT_STALE_AFTER = timedelta(minutes=2)
FAILING_AFTER_ATTEMPTS = 3
# Enough for a result and its replay.
PROBE_BYTES = 2**20
# With so little memory, PostgreSQL puts the rows in a temporary file beside its tables.
SPILL_TO_DISK = (
    "SET LOCAL work_mem = '64kB';"
    f" SELECT count(*) FROM unnest(array_fill(repeat('x', 1024), ARRAY[{PROBE_BYTES // 1024}]))"
)


@never_cache
def healthz(request: HttpRequest) -> JsonResponse:
    behind = Ledger.objects.annotate(since=Min("marks__created_at")).filter(since__isnull=False)
    try:
        site = site_state(request)  # replaces connections that a restart has broken
        ledgers = list(behind.select_related("category").order_by("pk"))
        building = set(Ledger.objects.filter(alive()).values_list("pk", flat=True))
        failing = [ledger for ledger in ledgers if _has_failed(ledger.pk, ledger.since)]
        disk = _probe_disk(second=int(time.monotonic()))
    except Error as error:
        database = "full" if is_disk_full(error) else "unreachable"
        return JsonResponse({"status": "down", "database": database}, status=503)
    overdue = timezone.now() - LEFT_STALE_AFTER
    stale = [
        ledger
        for ledger in ledgers
        if ledger in failing or (ledger.since < overdue and ledger.pk not in building)
    ]
    updating = [ledger for ledger in ledgers if ledger not in stale]

    def listed(some: Sequence[Ledger]) -> list[str] | int:
        return len(some) if site.members_only else [ledger.category.slug for ledger in some]

    status = disk if disk != "ok" else "failing" if failing else "stale" if stale else "ok"
    report = {
        "status": status,
        "database": disk,
        "stale": listed(stale),
        "updating": listed(updating),
    }
    return JsonResponse(report, status=200 if status == "ok" else 503)


def _has_failed(category_id: int, behind_since: datetime) -> bool:
    """Whether the worker has tried to rate what is waiting, and failed or died again and again."""
    dying = Q(state__in=UNFINISHED, attempts__gte=FAILING_AFTER_ATTEMPTS)
    jobs = Job.objects.filter(key=replay_job_key(category_id), seen_at__gte=behind_since)
    return jobs.filter(Q(state=Job.State.FAILED) | dying).exists()


@lru_cache(maxsize=1)
def _probe_disk(second: int) -> str:
    """Write a scratch file on the database's disk, once a second at most. It takes no lock."""
    try:
        if connection.vendor == "postgresql":
            with connection.cursor() as cursor:
                cursor.execute(SPILL_TO_DISK)
        else:
            with TemporaryFile(dir=Path(connection.settings_dict["NAME"]).parent) as scratch:
                scratch.write(os.urandom(PROBE_BYTES))
    except (Error, OSError) as error:
        logger.error("The database's disk cannot be written to: %s", error)
        return "full" if is_disk_full(error) else "unwritable"
    return "ok"
