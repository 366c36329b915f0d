"""Sends each receiver's deliveries in order, in a thread of its own, until they are taken."""

import logging
import threading
from collections.abc import Callable
from datetime import timedelta
from functools import partial
from queue import Empty, SimpleQueue

from django.db import Error, connection, transaction
from django.db.models import Exists, F, OuterRef, Q
from django.utils import timezone
from django.utils.translation import gettext as _

from arena_site.announcements import chats, failures, webhooks
from arena_site.announcements.events import MOST_DETAILED, Data, EventReader, NotRatedYet
from arena_site.announcements.models import Delivery, Event, Receiver
from arena_site.announcements.wording import message_for
from contests.core.lease import Lease, alive
from contests.models import Site
from contests.transactions import new_token, reading

logger = logging.getLogger(__name__)

# For a whole attempt, since an answer that trickles in never meets the time-out.
DEADLINE_SECONDS = 30.0
FIRST_RETRY, LAST_RETRY = timedelta(seconds=5), timedelta(minutes=10)
# Slack takes one message a second.
CHAT_PACE = timedelta(seconds=2)
LOOK_AHEAD = 200
MOST_WAITING, MOST_LOGGED = 10_000, 1000
WAITS_FOR = {Receiver.Kind.CHAT: timedelta(days=1), Receiver.Kind.WEBHOOK: timedelta(days=7)}
LOGGED_FOR = timedelta(days=30)

State = Delivery.State


def dispatch() -> list[threading.Thread]:
    """Start a thread for each receiver that has something due, and nobody sending to it."""
    waiting = Exists(Delivery.objects.waiting().filter(receiver=OuterRef("pk")))
    due = Receiver.objects.active().filter(waiting, due_at__lte=timezone.now()).exclude(alive())
    threads = []
    for pk in list(due.values_list("pk", flat=True)):
        holder = new_token()
        if Lease(Receiver.objects.filter(pk=pk)).take(holder=holder):
            threads.append(threading.Thread(target=_drain, args=(pk, holder), daemon=True))
            threads[-1].start()
    return threads


def _drain(pk: int, holder: str) -> None:
    held = Receiver.objects.filter(pk=pk, holder=holder)
    lease = Lease(held)
    try:
        with lease.kept_alive(), timezone.override(Site.load().zone):
            while receiver := held.active().filter(due_at__lte=timezone.now()).first():
                if not _send_next(receiver):
                    break
        lease.release()
    except Error as error:
        logger.warning("Announcements will try the database again: %s", error)
    finally:
        connection.close()


def _send_next(receiver: Receiver) -> bool:
    """False if there is nothing to send yet."""
    queue = list(receiver.deliveries.waiting().order_by("pk")[:LOOK_AHEAD])
    if not queue:
        return False
    first, *later = queue
    # It stops matching once it is discarded, or another sender has taken over.
    row = Delivery.objects.waiting().filter(pk=first.pk, receiver__holder=receiver.holder)
    if piled := _results_behind(first, later):
        revisions = [pk for each in (first, *piled) for pk in each.subject["revisions"]]
        with transaction.atomic():
            if row.update(subject={"revisions": revisions}):
                Delivery.objects.filter(pk__in=[each.pk for each in piled]).delete()
        return True
    if first.event == Event.LEADER and any(
        each.event == Event.LEADER and each.subject["category"] == first.subject["category"]
        for each in later
    ):
        row.update(state=State.OUTDATED, error="")
        return True
    reader = EventReader(first)
    try:
        with receiver.in_its_language():
            with reading():
                data = reader.read()
            send = data and _sender(receiver, first, data)
    except NotRatedYet:
        return False
    except Error:
        raise
    except Exception:
        # Trying again would fail again, and hold up all that follows.
        logger.exception("Announcement %s could not be worded", first.event_id)
        row.update(state=State.DROPPED, error=_("It could not be worded. See the worker’s log."))
        return True
    # After an attempt, the receiver may hold an older version, and must hear what changed it.
    if reader.covers and not first.attempts:
        row.update(covers=reader.covers)
    if not send:
        row.update(state=State.OUTDATED, error="")
        return True
    if not row.update(attempts=F("attempts") + 1, tried_at=timezone.now()):
        return True
    error = _attempt(send)
    row.update(state=State.WAITING if error else State.SENT, error=error)
    if error:
        count = receiver.failures + 1
        pause = min(FIRST_RETRY * 2 ** min(count - 1, 10), LAST_RETRY)
    else:
        count, pause = 0, CHAT_PACE if receiver.is_chat else timedelta()
    # On SQLite, even a write that changes nothing waits its turn behind results.
    if pause or receiver.failures:
        # A new address, saved meanwhile, is tried at once.
        same = Receiver.objects.filter(pk=receiver.pk, address=receiver.address)
        same.update(failures=count, due_at=timezone.now() + pause)
    return True


def _results_behind(first: Delivery, later: list[Delivery]) -> list[Delivery]:
    """Those to join to the first, or a slow receiver would never catch up.

    One that was attempted takes no more, since its receiver may have handled that id already.
    """
    if first.event != Event.RESULTS or first.attempts:
        return []
    room, piled = MOST_DETAILED - len(first.subject["revisions"]), []
    # A leader is told as the board then stands, so results may pass one.
    for each in (each for each in later if each.event != Event.LEADER):
        if each.event != Event.RESULTS or (room := room - len(each.subject["revisions"])) < 0:
            break
        piled.append(each)
    return piled


def send_test(delivery: Delivery) -> str:
    """At once, outside any transaction, even to a receiver that is paused. Gives the error."""
    receiver = delivery.receiver
    with receiver.in_its_language():
        send = _sender(receiver, delivery, EventReader(delivery).test())
    error = _attempt(send)
    Delivery.objects.filter(pk=delivery.pk).update(
        state=State.DROPPED if error else State.SENT,
        error=error,
        attempts=1,
        tried_at=timezone.now(),
    )
    if not error:
        Receiver.objects.filter(pk=receiver.pk).update(failures=0, due_at=timezone.now())
    return error


def _sender(receiver: Receiver, delivery: Delivery, data: Data) -> Callable[[], None]:
    if receiver.is_chat:
        return partial(chats.send, receiver.address, message_for(delivery.event, data))
    return partial(webhooks.send, receiver, delivery, data)


def _attempt(send: Callable[[], None]) -> str:
    """Why it failed, or nothing."""
    outcome = SimpleQueue[str]()

    def run() -> None:
        try:
            send()
            outcome.put("")
        except failures.NotSent as error:
            outcome.put(str(error))
        except Exception as error:
            # Its text may quote the address.
            outcome.put(_("Sending failed with %(error)s.") % {"error": type(error).__name__})

    # A slow receiver must not keep a connection from the pool.
    connection.close()
    threading.Thread(target=run, daemon=True).start()
    try:
        return outcome.get(timeout=DEADLINE_SECONDS)
    except Empty:
        return str(failures.too_slow())


def prune() -> None:
    """Give up on the oldest of a backlog, and forget the oldest of a log."""
    now = timezone.now()
    for receiver in Receiver.objects.all():
        waiting = receiver.deliveries.waiting()
        logged = receiver.deliveries.exclude(state=State.WAITING)
        limits = (
            (waiting, MOST_WAITING, WAITS_FOR[Receiver.Kind(receiver.kind)]),
            (logged, MOST_LOGGED, LOGGED_FOR),
        )
        for rows, most, age in limits:
            beyond = rows.order_by("-pk").values_list("pk", flat=True)[most:].first() or 0
            old = rows.filter(Q(pk__lte=beyond) | Q(at__lt=now - age))
            if not old.exists():
                continue
            if rows is waiting:
                old.update(state=State.DROPPED, error=_("It waited too long, or behind too many."))
            else:
                old.delete()
