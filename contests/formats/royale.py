from math import inf

from contests.formats.ranks import SortKey


def royale_key(out_in: int | None) -> SortKey:
    """Survivors (None) first, then the last to go out. Those out in the same round tie."""
    return (-inf if out_in is None else -out_in,)
