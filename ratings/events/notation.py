"""How results are written on pages."""

from typing import NamedTuple

from django.utils.translation import gettext_lazy as _

from contests.formats.cards import Outcome, Result
from contests.formats.scoring import Cell

RESULT_SIGNS = {
    Result.FIRST_WINS: ("1", "0"),
    Result.DRAW: ("½", "½"),
    Result.SECOND_WINS: ("0", "1"),
    Result.FIRST_BY_FORFEIT: ("+", "−"),
    Result.SECOND_BY_FORFEIT: ("−", "+"),
    Result.DOUBLE_FORFEIT: ("−", "−"),
    None: ("", ""),
}
# A sign, its meaning in words, and its colour.
OUTCOME_SIGNS = {
    Outcome.WIN: ("1", _("Won"), "win"),
    Outcome.DRAW: ("½", _("Drew"), "draw"),
    Outcome.LOSS: ("0", _("Lost"), "loss"),
    Outcome.FORFEIT_WIN: ("+", _("Won by forfeit"), "win"),
    Outcome.FORFEIT_LOSS: ("−", _("Lost by forfeit"), "loss"),
    Outcome.FULL_BYE: (_("bye"), _("Bye"), "win"),
    Outcome.HALF_BYE: (_("½ bye"), _("Bye, worth a draw"), "draw"),
    Outcome.ABSENT: ("", _("Did not play"), ""),
    Outcome.PENDING: ("·", _("No result yet"), ""),
}


class Mark(NamedTuple):
    """One cell of a scoreboard or a crosstable."""

    text: object = ""
    detail: object = ""
    tone: str = ""
    meaning: object = ""


def figure(value: float | None) -> str:
    """3, 3.5 or 9.25."""
    return "" if value is None else f"{value:.6f}".rstrip("0").rstrip(".").replace("-", "−")


def problem_mark(cell: Cell | None) -> Mark:
    if cell is None:
        return Mark()
    time = "" if cell.minute is None else f"{cell.minute // 60}:{cell.minute % 60:02}"
    if cell.score is not None:
        tone = "win" if cell.solved else "draw" if cell.score > 0 else "loss"
        return Mark(figure(cell.score), time if cell.score else "", tone)
    rejected = _("Rejected runs: %d") % cell.rejected
    if cell.solved:
        return Mark(f"+{cell.rejected or ''}", time, "win", f"{_('Solved')}. {rejected}")
    if cell.pending:
        return Mark("?", f"−{cell.rejected}" if cell.rejected else "", "pending", _("Pending"))
    return Mark(f"−{cell.rejected}", "", "loss", rejected)
