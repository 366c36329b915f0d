"""Hands long work to the worker, and picks it up again if the worker dies."""

import logging
from collections.abc import Callable
from datetime import timedelta
from typing import Any

from django.core.exceptions import ValidationError
from django.db import InterfaceError, OperationalError, transaction
from django.utils import timezone
from django.utils.module_loading import import_string
from django.utils.translation import gettext as _
from django_tasks import task
from django_tasks_db.models import DBTaskResult

from contests.core.actor import acting_as
from contests.core.lease import Lease, silent
from contests.models import Job, Site, User
from contests.models.jobs import UNFINISHED
from contests.transactions import new_token

logger = logging.getLogger(__name__)

MAX_ATTEMPTS = 5
KEPT_FOR = timedelta(days=30)


def start_job(
    function: Callable[..., Any],
    /,
    *,
    title: str,
    user: User | None = None,
    key: str = "",
    queue: str = "default",
    **arguments: Any,
) -> Job:
    """Have the worker call `function(progress, **arguments)`, and keep the JSON it returns.

    The function must be safe to run again after a crash. A ValidationError is shown to the admin
    as the reason it failed. If an unfinished job has the same key, that one is returned instead.
    """
    with transaction.atomic():
        job, created = Job.objects.filter(state__in=UNFINISHED).get_or_create(
            key=key or new_token(),
            defaults={
                "title": title[:300],
                "function": f"{function.__module__}.{function.__qualname__}",
                "arguments": arguments,
                "queue": queue,
                "user": user,
                "seen_at": timezone.now(),
            },
        )
        if created:
            _enqueue(job)
    return job


def start_daily_job(function: Callable[..., Any], /, *, key: str, **options: Any) -> None:
    """Unless it was started in the past day or, if it failed then, in the past hour."""
    now = timezone.now()
    # One that lies in the future was started before the clock was set back.
    last = Job.objects.filter(key=key, created_at__lte=now).order_by("pk").last()
    pause = timedelta(hours=1 if last and last.state == Job.State.FAILED else 24)
    if last is None or now - last.created_at >= pause:
        start_job(function, key=key, **options)


def _enqueue(job: Job) -> None:
    run_job.using(queue_name=job.queue).enqueue(job.pk)


@task()
def run_job(job_id: int) -> None:
    with transaction.atomic():
        job = Job.objects.select_for_update().filter(pk=job_id, state=Job.State.WAITING).first()
        if job is None:
            return
        job.state, job.attempts, job.seen_at = Job.State.RUNNING, job.attempts + 1, timezone.now()
        job.save()
    # A job that was only slow, and is waiting to run again, is this attempt's until another begins.
    lease = Lease(Job.objects.filter(pk=job_id, attempts=job.attempts, state__in=UNFINISHED))
    reached: dict[str, Any] = {"state": Job.State.RUNNING}

    # The heartbeat writes it down, so that work inside a read-only transaction can report too.
    def progress(stage: str, done: int, total: int) -> None:
        reached.update(stage=stage[:200], done=done, total=total)

    outcome: dict[str, Any] = {"state": Job.State.FAILED}
    try:
        with (
            lease.kept_alive(reached),
            timezone.override(Site.load().zone),
            acting_as(job.user),
        ):
            result = import_string(job.function)(progress, **job.arguments)
        outcome = {"state": Job.State.DONE, "result": result}
    except ValidationError as error:
        outcome["error"] = "\n".join(error.messages)
    except (OperationalError, InterfaceError):
        # The database went away. The job falls silent, and the sweep starts it again.
        raise
    except Exception as error:
        logger.exception("%s failed", job)
        outcome["error"] = f"{type(error).__name__}: {error}"
    lease.renew(**reached | outcome)


def sweep_jobs() -> None:
    unfinished = Job.objects.filter(state__in=UNFINISHED)
    for job in unfinished.filter(silent()):
        queued = DBTaskResult.objects.ready().filter(args_kwargs__args__0=job.pk)
        if job.state == Job.State.WAITING and queued.exists():
            continue
        with transaction.atomic():
            lease = Lease(unfinished.filter(pk=job.pk))
            if job.attempts >= MAX_ATTEMPTS:
                reason = _("The worker stopped each time it ran this job. Its log may say why.")
                lease.take(state=Job.State.FAILED, error=reason)
            elif lease.take(state=Job.State.WAITING):
                _enqueue(job)


def forget_old_jobs() -> None:
    long_ago = timezone.now() - KEPT_FOR
    Job.objects.filter(created_at__lt=long_ago).exclude(state__in=UNFINISHED).delete()
    DBTaskResult.objects.filter(started_at__lt=long_ago).delete()
