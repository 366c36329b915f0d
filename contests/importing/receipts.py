"""Recognising the rows that have been imported before, by what the file itself says."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timezone
from functools import lru_cache
from hashlib import blake2b
from typing import NamedTuple

from contests.importing.categories import Categories
from contests.importing.dates import When
from contests.importing.records import Record
from contests.models import Import, Receipt, Site
from contests.set_scores import write_sets


class Given(NamedTuple):
    """A row of an earlier import."""

    match_id: int
    source_id: int
    line: int


@dataclass
class Claims:
    """`fresh` lists the records that have no receipt; the rest describes those that have."""

    fresh: list[int] = field(default_factory=list)
    matches: set[int] = field(default_factory=set)
    # The imports that share rows with this file, and those where a row is on the same line too.
    related: Counter[int] = field(default_factory=Counter)
    in_place: set[int] = field(default_factory=set)
    unclaimed: list[Given] = field(default_factory=list)


def row_digests(records: Sequence[Record]) -> Sequence[int]:
    """Salted, so that a receipt does not give away an anonymised name."""
    salted = blake2b(Site.load().salt.encode(), digest_size=8)
    digests = array("q")
    for record in records:
        sides = sorted(
            [
                repr(
                    (
                        sorted(
                            [person.external_id or person.key for person in side.people]
                            + [""] * side.guests
                        ),
                        side.place,
                        side.score,
                        index == record.first_side,
                        *([write_sets(record.sets_of(side))] if record.sets else ()),
                    )
                )
                for index, side in enumerate(record.sides)
            ]
        )
        hasher = salted.copy()
        when = _as_written(record.when, getattr(record.when, "tzinfo", None))
        hasher.update(f"{when}|{record.status}|{record.neutral}|{sides}|{record.title}".encode())
        digests.append(int.from_bytes(hasher.digest(), signed=True))
    return digests


def claim_receipts(
    records: Sequence[Record], digests: Sequence[int], categories: Categories
) -> Claims:
    """Each receipt answers for one row, so two identical rows are two matches."""
    category_ids = {text: categories[text].pk for text in {record.category for record in records}}
    receipts = _load({pk for pk in category_ids.values() if pk})
    claims = Claims()
    # Release 0.1.0 dropped set points, so its receipts are for the rows without them.
    with_sets = [i for i, record in enumerate(records) if record.sets] if receipts else []
    without = row_digests([records[i]._replace(sets="") for i in with_sets]) if with_sets else ()
    fallbacks = dict(zip(with_sets, without, strict=True))
    for index, (record, digest) in enumerate(zip(records, digests, strict=True)):
        by_digest = receipts[category_ids[record.category]]
        waiting = by_digest.get(digest) or by_digest.get(fallbacks.get(index, digest))
        while waiting and waiting[-1].match_id in claims.matches:
            waiting.pop()
        if not waiting:
            claims.fresh.append(index)
            continue
        given = waiting.pop()
        claims.matches.add(given.match_id)
        claims.related[given.source_id] += 1
        if given.line == record.line:
            claims.in_place.add(given.source_id)
    claims.unclaimed = [
        given
        for by_digest in receipts.values()
        for waiting in by_digest.values()
        for given in waiting
        if given.match_id not in claims.matches
    ]
    return claims


def _load(category_ids: set[int]) -> dict[int | None, dict[int, list[Given]]]:
    """By category and digest, newest first."""
    receipts: dict[int | None, dict[int, list[Given]]] = defaultdict(dict)
    rows = Receipt.objects.filter(category_id__in=category_ids, source__state=Import.State.DONE)
    fields = "category_id", "digest", "replaces", *Given._fields
    replaced = set()
    for category_id, digest, replaces, *row in rows.order_by("-pk").values_list(*fields).iterator():
        given = Given(*row)
        if given.match_id not in replaced:
            receipts[category_id].setdefault(digest, []).append(given)
        if replaces:
            replaced.add(given.match_id)
    return receipts


@lru_cache(maxsize=1024)
def _as_written(when: When, zone: object) -> str:
    """The same whatever the site's time zone. Equal moments in two zones are cached apart."""
    if not isinstance(when, datetime):
        return when.isoformat()
    named_an_offset = isinstance(zone, timezone)
    return (when.astimezone(UTC) if named_an_offset else when.replace(tzinfo=None)).isoformat()
