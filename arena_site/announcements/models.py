import secrets
from base64 import b64encode
from typing import Self

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.utils import timezone, translation
from django.utils.translation import gettext_lazy as _

from contests.transactions import new_token


class Topic(models.TextChoices):
    RESULTS = "results", _("Results, with their rating changes")
    CORRECTIONS = "corrections", _("What a correction changed")
    LEADERS = "leaders", _("A new leader of a category")
    PAIRINGS = "pairings", _("Pairings")
    CHAMPIONS = "champions", _("Champions of contests and seasons")
    IMPORTS = "imports", _("Imports")


class Event(models.TextChoices):
    RESULTS = "results.recorded", _("Results")
    CORRECTIONS = "results.corrected", _("Corrections")
    LEADER = "leader.changed", _("New leader")
    PAIRINGS = "pairings.ready", _("Pairings")
    CONTEST_WON = "contest.won", _("Champion of a contest")
    SEASON_WON = "season.won", _("Champion of a season")
    IMPORTED = "import.done", _("Import")
    IMPORT_UNDONE = "import.undone", _("Import undone")
    TEST = "test", _("Test")


TOPIC_OF = {
    Event.RESULTS: Topic.RESULTS,
    Event.CORRECTIONS: Topic.CORRECTIONS,
    Event.LEADER: Topic.LEADERS,
    Event.PAIRINGS: Topic.PAIRINGS,
    Event.CONTEST_WON: Topic.CHAMPIONS,
    Event.SEASON_WON: Topic.CHAMPIONS,
    Event.IMPORTED: Topic.IMPORTS,
    Event.IMPORT_UNDONE: Topic.IMPORTS,
}


def all_topics() -> list[str]:
    return list(Topic.values)


def languages() -> list[tuple[str, str]]:
    return settings.LANGUAGES


def new_signing_secret() -> str:
    return f"whsec_{b64encode(secrets.token_bytes(32)).decode()}"


class ReceiverQuerySet(models.QuerySet["Receiver"]):
    def active(self) -> Self:
        return self.filter(paused=False)


class Receiver(models.Model):
    """A chat or a program. Its address is a secret: nothing may print it."""

    class Kind(models.TextChoices):
        CHAT = "chat", _("A chat")
        WEBHOOK = "webhook", _("A program, as signed JSON")

    name = models.CharField(_("name"), max_length=100)
    kind = models.CharField(_("send to"), max_length=10, choices=Kind, default=Kind.CHAT)
    address = models.TextField(editable=False)
    signing_secret = models.CharField(max_length=60, default=new_signing_secret, editable=False)
    topics = models.JSONField(default=all_topics)
    language = models.CharField(
        _("language"),
        max_length=10,
        choices=languages,
        default=settings.LANGUAGE_CODE,
        blank=True,
        help_text=_("Of a chat’s messages. A program is always sent English."),
    )
    paused = models.BooleanField(
        _("paused"),
        default=False,
        help_text=_("What happens during a pause is not announced afterwards."),
    )
    # Where its superuser last reached the site. Links use it if ARENA_PUBLIC_URL is not set.
    site_url = models.TextField(editable=False)

    # Failed attempts in a row, and when the next may be made.
    failures = models.PositiveIntegerField(default=0, editable=False)
    due_at = models.DateTimeField(default=timezone.now, editable=False)
    # The lease of the one thread that is sending to it.
    seen_at = models.DateTimeField(null=True, editable=False)
    holder = models.CharField(max_length=32, blank=True, editable=False)

    objects = ReceiverQuerySet.as_manager()

    class Meta:
        verbose_name = _("receiver of announcements")
        verbose_name_plural = _("announcements")
        default_permissions = ()

    def __str__(self) -> str:
        return self.name

    @property
    def is_chat(self) -> bool:
        return self.kind == self.Kind.CHAT

    def in_its_language(self) -> translation.override:
        chosen = self.language if self.is_chat else ""
        return translation.override(chosen or settings.LANGUAGE_CODE)


class Change(models.Model):
    """What one write did, until the worker has collected it. Each list holds ids."""

    at = models.DateTimeField(default=timezone.now)
    revisions = models.JSONField()
    contests = models.JSONField()
    receivers = models.JSONField()

    class Meta:
        default_permissions = ()


class Known(models.Model):
    """How a category, season or contest stood when last looked at, so that news shows."""

    key = models.CharField(max_length=40, primary_key=True)
    # None: whatever is found next is not news.
    value = models.JSONField(null=True)

    class Meta:
        default_permissions = ()


class DeliveryQuerySet(models.QuerySet["Delivery"]):
    def waiting(self) -> Self:
        return self.filter(state=Delivery.State.WAITING)


class Delivery(models.Model):
    """One event for one receiver: first a place in its queue, then a line of its log."""

    class State(models.TextChoices):
        WAITING = "waiting", _("Waiting")
        SENT = "sent", _("Sent")
        OUTDATED = "outdated", _("No longer news")
        DROPPED = "dropped", _("Not sent")

    receiver = models.ForeignKey(Receiver, models.CASCADE, related_name="deliveries")
    # Random, since a counter would repeat after a restore.
    event_id = models.CharField(max_length=32, default=new_token)
    event = models.CharField(max_length=20, choices=Event)
    # The arguments of the event's function in `events`.
    subject = models.JSONField(default=dict)
    at = models.DateTimeField(default=timezone.now)
    state = models.CharField(max_length=10, choices=State, default=State.WAITING)
    attempts = models.PositiveIntegerField(default=0)
    tried_at = models.DateTimeField(null=True)
    error = models.CharField(max_length=300, blank=True)
    # Later lines of the audit trail that its first attempt already took into account.
    covers = models.JSONField(null=True)

    objects = DeliveryQuerySet.as_manager()

    class Meta:
        default_permissions = ()
        indexes = [
            models.Index(name="delivery_queue", fields=["receiver", "state", "id"]),
            models.Index(
                name="delivery_covers", fields=["receiver"], condition=Q(covers__isnull=False)
            ),
        ]
