"""Who is making the current change, for the audit trail."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from django.contrib.auth.models import AnonymousUser

from contests.models import User

_actor: ContextVar[User | AnonymousUser | None] = ContextVar("actor", default=None)


@contextmanager
def acting_as(user: User | AnonymousUser | None) -> Iterator[None]:
    reset = _actor.set(user)
    try:
        yield
    finally:
        _actor.reset(reset)


def current_actor() -> User | None:
    user = _actor.get()
    return user if isinstance(user, User) else None
