"""Lets a stored finding tell whether the results under it have changed.

A finding about a few matches hashes them. One about a whole history counts the writes to it.
"""

import hashlib
from collections.abc import Iterable

from django.db.models import F

from contests.models import Category, Player
from contests.transactions import writing
from ratings.ledger.history import RatedMatch
from ratings.models import HistoryVersion


def fingerprint(matches: Iterable[RatedMatch], *other_inputs: object) -> str:
    """Of content alone, so a new title, a change taken back or a restored backup leaves it be."""
    hasher = hashlib.sha256(repr(other_inputs).encode())
    for match in matches:
        sides = [(side.players, side.place, side.score, side.first) for side in match.sides]
        points = [side.points for side in match.sides if side.points is not None]
        hasher.update(repr((match.id, match.at, sides, *points)).encode())
    return hasher.hexdigest()


def start_counting_writes(category_id: int) -> None:
    # Under the write lock, so that no write in progress goes uncounted.
    with writing():
        HistoryVersion.objects.get_or_create(category_id=category_id)


def count_writes_everywhere() -> None:
    """Call it under the site's lock."""
    uncounted = Category.objects.exclude(pk__in=HistoryVersion.objects.values("pk"))
    HistoryVersion.objects.bulk_create(HistoryVersion(category=each) for each in uncounted)


def count_write(category_id: int) -> None:
    HistoryVersion.objects.filter(pk=category_id).update(number=F("number") + 1)


def board_fingerprint(category_id: int) -> str:
    """Of all that a board rests on but its rules, once writes are counted. It reads no match."""
    version = HistoryVersion.objects.filter(pk=category_id).values_list("number", flat=True)
    return fingerprint([], version.first(), _barred())


def board_fingerprints() -> dict[int, str]:
    """The same for every category whose writes are counted."""
    barred, versions = _barred(), HistoryVersion.objects.values_list("pk", "number")
    return {pk: fingerprint([], number, barred) for pk, number in versions}


def _barred() -> list[int]:
    return sorted(Player.everything.filter(barred=True).values_list("pk", flat=True))
