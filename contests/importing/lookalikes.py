"""New names that may be misspellings of others. They are pointed out, never merged."""

import re
from collections import Counter

import numpy as np
from rapidfuzz.distance import OSA
from rapidfuzz.process import cdist

from contests.importing.planning import Plan
from contests.models import Player
from contests.names import search_key

MOST_COMPARISONS = 10_000_000
MOST_PAIRS = 20
SHORTEST_WITH_A_TYPO = 4


def lookalikes(plan: Plan) -> list[tuple[str, str]]:
    """Names one letter apart, or the same but for accents, punctuation and word order."""
    numbers = plan.enrolment.numbers
    names = {number: person.name for person, number in numbers.items() if number < 0}
    if not names:
        return []
    played = Counter(
        numbers[p] for i in plan.new for side in plan.records[i].sides for p in side.people
    )
    # A misspelling is a rare name, so with very many names the rarest are checked.
    new = sorted(names, key=lambda number: played[number])
    names |= dict(Player.objects.values_list("pk", "name"))
    everyone = list(names)
    new = new[: max(1, MOST_COMPARISONS // len(everyone))]
    keys = {number: _key(name) for number, name in names.items()}
    distances = cdist(
        [keys[number] for number in new],
        list(keys.values()),
        scorer=OSA.distance,
        score_cutoff=1,
        dtype=np.uint8,
    )
    pairs: dict[frozenset[int], tuple[str, str]] = {}
    for row, column in zip(*np.nonzero(distances <= 1), strict=True):
        one, other = new[row], everyone[column]
        if one != other and _could_be_a_typo(keys[one], keys[other]):
            pairs.setdefault(frozenset((one, other)), (names[one], names[other]))
        if len(pairs) > MOST_PAIRS * 10:
            break
    suspects = {number for pair in pairs for number in pair}
    for index in plan.new if pairs else ():
        together = suspects.intersection(map(numbers.__getitem__, plan.records[index].people))
        if len(together) > 1:  # two who met are two people
            pairs = {pair: found for pair, found in pairs.items() if not pair <= together}
            suspects = {number for pair in pairs for number in pair}
    return list(pairs.values())[:MOST_PAIRS]


def _key(name: str) -> str:
    return " ".join(sorted(re.findall(r"\w+", search_key(name)))) or name


def _could_be_a_typo(one: str, other: str) -> bool:
    """ "Bot 1" and "Bot 2" are not, nor are "Al" and "Ad"."""
    long_enough = one == other or max(len(one), len(other)) >= SHORTEST_WITH_A_TYPO
    return long_enough and re.findall(r"\d+", one) == re.findall(r"\d+", other)
