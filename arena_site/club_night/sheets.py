"""An evening's rounds. The address holds them, so pairing stores nothing and needs no login."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import NamedTuple, Self

from django.core.signing import BadSignature, Signer
from django.http import Http404
from django.utils import timezone
from django.utils.translation import gettext as _

from contests.models import Category
from ratings.queries.matchmaking import Draw

# How long a round takes results, and is followed by another of the same evening.
OPEN_FOR = timedelta(hours=12)
# Leaves room in an address for a hundred ticks.
LONGEST_TOKEN = 1800
SECOND = timedelta(seconds=1)


class Round(NamedTuple):
    number: int
    start: datetime
    draw: Draw


@dataclass(frozen=True)
class Sheet:
    category: Category
    rounds: tuple[Round, ...] = ()

    @classmethod
    def read(cls, category: Category, token: str) -> Self:
        try:
            rows = _signer(category).unsign_object(token) if token else []
        except BadSignature:
            raise Http404(_("This sheet's address is incomplete or altered.")) from None
        rounds = (Round(n, datetime.fromtimestamp(at, UTC), Draw(*draw)) for n, at, draw in rows)
        return cls(category, tuple(rounds))

    @property
    def token(self) -> str:
        """If it is too long, the earliest games are forgotten, and only then who sat out."""
        rows = [(number, int(start.timestamp()), draw) for number, start, draw in self.rounds]
        while True:
            token = _signer(self.category).sign_object(rows, compress=True)
            if len(token) <= LONGEST_TOKEN or len(rows) == 1:
                return token
            spot = next((n for n, row in enumerate(rows[:-1]) if row[2].games), None)
            if spot is None:
                del rows[0]
            else:
                number, start, draw = rows[spot]
                rows[spot] = number, start, Draw([], draw.resting)

    @property
    def is_over(self) -> bool:
        return bool(self.rounds) and timezone.now() >= self.rounds[-1].start + OPEN_FOR

    @property
    def draws(self) -> list[Draw]:
        return [each.draw for each in self.rounds]

    def followed_by(self, draw: Draw) -> "Sheet":
        # Results are timed to the second, and one of this second was entered before this round.
        number, start = 1, timezone.now().replace(microsecond=0) + SECOND
        if self.rounds:
            number, start = self.rounds[-1].number + 1, max(start, self.rounds[-1].start + SECOND)
        return Sheet(self.category, (*self.rounds, Round(number, start, draw)))


def _signer(category: Category) -> Signer:
    return Signer(salt=f"arena.club-night.{category.pk}")
