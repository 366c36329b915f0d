from collections.abc import Sequence


def berger_rounds(entrants: Sequence[int], *, double: bool = False) -> list[list[tuple[int, int]]]:
    """Every round's pairs by FIDE's Berger tables. In an odd field, one entrant is free a round."""
    rotating = len(entrants) - 1 + len(entrants) % 2
    tables = (rotating + 1) // 2
    rounds = []
    for number in range(rotating):
        pivot = number * tables % rotating
        pairs = [
            ((pivot + step) % rotating, (pivot - step) % rotating) for step in range(1, tables)
        ]
        if rotating < len(entrants):
            pairs.insert(0, (rotating, pivot) if number % 2 else (pivot, rotating))
        rounds.append([(entrants[first], entrants[second]) for first, second in pairs])
    if not double:
        return rounds
    return_leg = [[(second, first) for first, second in pairs] for pairs in rounds]
    # FIDE's advice: this swap spares everyone the same colour three times running at the turn.
    rounds[-2:] = reversed(rounds[-2:])
    return rounds + return_leg
