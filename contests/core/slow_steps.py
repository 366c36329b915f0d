"""Slow arithmetic in the middle of a write, such as pairing a round, done without the write lock.

A write that reaches `slow_step` is rolled back, the step is worked out with no transaction open,
and the write is made again from its beginning. This time the step finds its answer waiting, unless
its arguments have changed meanwhile. So whoever opens the outermost transaction wraps it:

    with_slow_steps(lambda: a_function_that_calls_writing())

Before a slow step, a write must change nothing but the database.
"""

from collections.abc import Callable
from contextvars import ContextVar
from typing import Any, TypeVar, TypeVarTuple

from django.core.exceptions import ValidationError
from django.db import connection
from django.utils.translation import gettext as _

MOST_TRIES = 3

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")
Step = tuple[Callable[..., Any], tuple[Any, ...]]

_answers: ContextVar[list[tuple[Step, Any]] | None] = ContextVar("answers", default=None)


class _Unanswered(BaseException):
    """Not an Exception, so that it passes whatever turns errors into responses."""

    def __init__(self, step: Step) -> None:
        self.step = step


def with_slow_steps(write: Callable[[], T]) -> T:
    if connection.in_atomic_block:
        return write()  # only the transaction's owner can let go of the lock
    answers: list[tuple[Step, Any]] = []
    reset = _answers.set(answers)
    try:
        while True:
            try:
                return write()
            except _Unanswered as unanswered:
                function, arguments = step = unanswered.step
            answers.append((step, function(*arguments)))
    finally:
        _answers.reset(reset)


def slow_step(function: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
    """`function` must read nothing but its arguments, which are compared with ==."""
    answers = _answers.get()
    if answers is None:
        return function(*arguments)
    for step, answer in answers:
        if step == (function, arguments):
            return answer  # type: ignore[no-any-return]
    if len(answers) >= MOST_TRIES:
        raise ValidationError(_("This kept changing while it was being worked out. Try again."))
    raise _Unanswered((function, arguments))
