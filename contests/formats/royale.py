from collections.abc import Mapping
from math import inf

from contests.formats.ranks import shared_ranks


def royale_ranks(out_in: Mapping[int, int | None]) -> dict[int, int]:
    """Rank by the round of elimination, None being a survivor. Those out together tie."""
    return shared_ranks(
        {entrant: (-inf if round_ is None else -round_,) for entrant, round_ in out_in.items()}
    )
