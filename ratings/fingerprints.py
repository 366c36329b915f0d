"""Lets a stored finding tell whether the results under it have changed."""

import hashlib
from collections.abc import Iterable

from ratings.ledger.history import RatedMatch


def fingerprint(matches: Iterable[RatedMatch], *other_inputs: object) -> str:
    """Of content alone, so a new title, a change taken back or a restored backup leaves it be."""
    hasher = hashlib.sha256(repr(other_inputs).encode())
    for match in matches:
        sides = [(side.players, side.place, side.score, side.first) for side in match.sides]
        hasher.update(repr((match.id, match.at, sides)).encode())
    return hasher.hexdigest()
