from collections.abc import Mapping, Sequence

SortKey = tuple[float, ...]


def ranks(keys: Sequence[float]) -> list[int]:
    """Places for keys of which the lowest is best: 1, 2, 2, 4."""
    place_of: dict[float, int] = {}
    for place, key in enumerate(sorted(keys), start=1):
        place_of.setdefault(key, place)
    return [place_of[key] for key in keys]


def shared_ranks(keys: Mapping[int, SortKey]) -> dict[int, int]:
    """Rank entrants by ascending key, as 1, 2, 2, 4. Ties keep the order they were given in."""
    ranks: dict[int, int] = {}
    rank, previous = 0, None
    for position, entrant in enumerate(sorted(keys, key=keys.__getitem__), start=1):
        if keys[entrant] != previous:
            rank, previous = position, keys[entrant]
        ranks[entrant] = rank
    return ranks
