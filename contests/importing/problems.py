"""What is wrong with a file, said so that its owner can mend it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

PROBLEMS_SHOWN = 100

_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


@dataclass(frozen=True, slots=True)
class Problem:
    message: str
    line: int | None = None
    column: str = ""
    value: str = ""

    def __str__(self) -> str:
        where = []
        if self.line is not None:
            where.append(_("line {line}").format(line=self.line))
        if self.column:
            where.append(_('column "{column}"').format(column=self.column))
        if self.value:
            where.append(_('value "{value}"').format(value=printable(self.value)))
        return without_controls(f"{', '.join(where)}: {self.message}" if where else self.message)


class BadValue(ValueError):
    """One cell cannot be read. Whoever catches this knows the line and the column."""


class Refused(Exception):
    """The file cannot be imported as it is."""

    def __init__(self, problems: str | Problem | Iterable[Problem]) -> None:
        if isinstance(problems, str):
            problems = Problem(problems)
        self.problems = [problems] if isinstance(problems, Problem) else list(problems)
        super().__init__(self.problems)

    def __str__(self) -> str:
        lines = [str(problem) for problem in self.problems[:PROBLEMS_SHOWN]]
        if more := len(self.problems) - len(lines):
            lines.append(ngettext("and {n} more problem", "and {n} more problems", more))
            lines[-1] = lines[-1].format(n=more)
        return "\n".join(lines)


def without_controls(text: str) -> str:
    """Text that may quote a file, and cannot give a terminal orders. Line ends stay."""
    return _CONTROL.sub(" ", text)


def printable(value: str) -> str:
    """A cell, short and without control characters, to be quoted in a message."""
    text = "".join(char if char.isprintable() else " " for char in value[:61])
    return text if len(value) <= 60 else f"{text[:60]}…"
