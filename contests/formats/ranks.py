from collections.abc import Mapping

SortKey = tuple[float, ...]


def shared_ranks(keys: Mapping[int, SortKey]) -> dict[int, int]:
    """Rank entrants by ascending key, as 1, 2, 2, 4. Ties keep the order they were given in."""
    ranks: dict[int, int] = {}
    rank, previous = 0, None
    for position, entrant in enumerate(sorted(keys, key=keys.__getitem__), start=1):
        if keys[entrant] != previous:
            rank, previous = position, keys[entrant]
        ranks[entrant] = rank
    return ranks
