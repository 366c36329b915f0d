"""Stored times, read so that setting the clock back freezes nothing."""

from datetime import timedelta

from django.db.models import Q
from django.utils import timezone


def lately(field: str, span: timedelta) -> Q:
    """Within `span` of now. A time further ahead was stored before the clock was set back."""
    now = timezone.now()
    return Q(**{f"{field}__gt": now - span, f"{field}__lt": now + span})
