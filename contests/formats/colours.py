"""Who moves first. Only played matches count: a forfeit or a bye has no colour."""

from dataclasses import dataclass
from typing import Self

from contests.formats.cards import PLAYED, Card

FIRST, SECOND = 1, -1


@dataclass(frozen=True, slots=True)
class Colours:
    history: tuple[int, ...]
    balance: int
    due: int  # FIRST, SECOND, or 0 before any match
    forced: bool  # the other colour would pass ±2 or be the third running

    @classmethod
    def of(cls, card: Card) -> Self:
        history = tuple(FIRST if t.moved_first else SECOND for t in card if t.outcome in PLAYED)
        if not history:
            return cls(history, 0, 0, forced=False)
        balance = sum(history)
        repeated = history[-2:] == (history[-1], history[-1])
        if abs(balance) >= 2 or (balance and not repeated):
            due = SECOND if balance > 0 else FIRST
        else:
            due = -history[-1]
        return cls(history, balance, due, forced=repeated or abs(balance) >= 2)


def higher_moves_first(higher: Colours, lower: Colours, table: int) -> bool:
    """Give both their due if possible, and otherwise the one with the stronger claim."""
    if higher.due != lower.due:
        return higher.due == FIRST or lower.due == SECOND
    if not higher.due:
        return table % 2 == 1
    claim, rival_claim = ((side.forced, abs(side.balance)) for side in (higher, lower))
    if claim != rival_claim:
        return (claim > rival_claim) == (higher.due == FIRST)
    for own, rival in zip(reversed(higher.history), reversed(lower.history), strict=False):
        if own != rival:
            return own == SECOND
    return higher.due == FIRST
