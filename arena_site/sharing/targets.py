"""What can be shared: each kind of view, its address, and how it is named."""

import re
from typing import Any, NamedTuple, Self

from django.db.models import QuerySet
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from contests.models import Category, Contest, Player

CONTESTS_OFFERED = 50


class Kind(NamedTuple):
    route: str
    label: Any
    subjects: QuerySet[Any] | None = None


KINDS = {
    "tv": Kind("tv", _("The TV")),
    "overall": Kind("embed-overall", _("The overall board")),
    "board": Kind("embed-board", _("The board of %(name)s"), Category.objects.all()),
    "season": Kind(
        "embed-season",
        _("A season of %(name)s"),
        Category.objects.exclude(rules__season_length=""),
    ),
    "contest": Kind(
        "embed-contest",
        _("The contest %(name)s"),
        Contest.objects.public() | Contest.objects.upcoming().order_by(),
    ),
    # With merged players, whose address leads to the one they became.
    "badge": Kind("badge", _("The badge of %(name)s"), Player.everything.all()),
}


class Target(NamedTuple):
    kind: str
    subject: Category | Contest | Player | None = None

    @classmethod
    def find(cls, kind: str, **lookup: object) -> Self | None:
        if kind not in KINDS:
            return None
        subjects = KINDS[kind].subjects
        if subjects is None:
            return None if lookup else cls(kind)
        subject = subjects.filter(**lookup).first() if lookup else None
        return cls(kind, subject) if subject else None

    @classmethod
    def from_code(cls, code: str) -> Self | None:
        if not (parts := re.fullmatch(r"([a-z]+)(?::([0-9]{1,18}))?", code)):
            return None
        return cls.find(parts[1], pk=parts[2]) if parts[2] else cls.find(parts[1])

    @property
    def code(self) -> str:
        return f"{self.kind}:{self.subject.pk}" if self.subject else self.kind

    @property
    def path(self) -> str:
        return reverse(KINDS[self.kind].route, args=[self.subject.slug] if self.subject else [])

    @property
    def label(self) -> str:
        return str(KINDS[self.kind].label % {"name": self.subject and self.subject.name})


def usual_targets() -> list[Target]:
    """Few enough to choose from. Badges and older contests are reached by their Share control."""
    found = [Target("tv"), Target("overall")]
    for kind in ("board", "season", "contest"):
        subjects = KINDS[kind].subjects
        assert subjects is not None
        listed = subjects.order_by("-pk")[:CONTESTS_OFFERED] if kind == "contest" else subjects
        found += [Target(kind, subject) for subject in listed.all()]
    return found
