"""Text that is stored is worded in English, whoever's request wrote it."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.utils import translation


@contextmanager
def in_english() -> Iterator[None]:
    """Also a decorator, which unlike Django's `override` is safe to share between threads."""
    with translation.override(settings.LANGUAGE_CODE):
        yield
