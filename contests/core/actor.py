"""Who is making the current change, for the audit trail."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from django.contrib.auth.models import AnonymousUser

from contests.models import Token, User

_actor: ContextVar[User | Token | AnonymousUser | None] = ContextVar("actor", default=None)


@contextmanager
def acting_as(actor: User | Token | AnonymousUser | None) -> Iterator[None]:
    reset = _actor.set(actor)
    try:
        yield
    finally:
        _actor.reset(reset)


def current_user() -> User | None:
    actor = _actor.get()
    if isinstance(actor, Token):
        return actor.user
    return actor if isinstance(actor, User) else None


def current_token() -> Token | None:
    actor = _actor.get()
    return actor if isinstance(actor, Token) else None
