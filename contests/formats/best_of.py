"""Tables that are played as a best of N games, which is won with more than half of them."""

from collections.abc import Sequence

from contests.formats.base import Position, Slot, TournamentFormat, gettext_noop
from contests.formats.cards import Scores, TableResult

PLAYED_OUT = TableResult.FIRST_WINS, TableResult.DRAW, TableResult.SECOND_WINS
BEST_OF_OPTION = {"best_of": gettext_noop("Each table is a best of (empty for one game)")}

TOO_MANY = gettext_noop(
    "That is too many games for a best of %(games)d. "
    "Give the games won, such as %(needed)d-0, or the score of every game."
)
AFTER_THE_END = gettext_noop(
    "A best of %(games)d ends when a side has won %(needed)d, so no game can follow that."
)
UNFINISHED = gettext_noop(
    "This best of %(games)d is not finished: it goes on until a side has won %(needed)d."
)
NO_DRAW = gettext_noop(
    "A best of %(games)d needs a winner. If drawn games left it level, give the score."
)
NOT_GAMES = gettext_noop("In a best of %(games)d the score counts games, with a half for a draw.")
WRONG_WINNER = gettext_noop(
    "A best of %(games)d goes to the side with more games. Check who won, and the order of the "
    "scores."
)
WINNER_ALONE = gettext_noop(
    "The lower score wins in this category, so a score cannot be the games won in a best of "
    "%(games)d. Give the winner alone."
)


def games_needed(games: int) -> int:
    return games // 2 + 1


def closing_games(rules: TournamentFormat, slots: Sequence[Slot]) -> dict[Position, int]:
    """The tables of a bracket that the settings for its final and semi-finals reach.

    In a bracket of several sections, the last is the final, and each other ends in a semi-final.
    """
    last = {slot.section: slot.round for slot in slots}
    semi_finals = rules.semi_final_best_of
    final = rules.final_best_of or semi_finals
    found = {}
    for slot in slots:
        rounds_left = last[slot.section] - slot.round
        if len(last) == 1:
            steps = rounds_left + slot.for_third_place
        else:
            steps = 0 if slot.section == slots[-1].section else rounds_left + 1
        if games := {0: final, 1: semi_finals}.get(steps):
            found[slot.position] = games
    return found


def best_of_fault(
    games: int,
    result: TableResult | None,
    scores: Scores,
    sets: Sequence[tuple[int, int]],
    *,
    lower_wins: bool = False,
) -> str:
    """Why it cannot have ended so, untranslated, or nothing. A winner alone is always enough."""
    first, second = scores
    if len(sets) > games:
        return TOO_MANY
    if games == 1:  # the score is then the game's own
        return ""
    if first is None or second is None:
        return NO_DRAW if result is TableResult.DRAW and games % 2 else ""
    if lower_wins and first != second:
        return WINNER_ALONE
    played, leader = first + second, max(first, second)
    if min(first, second) < 0 or played % 1 or leader % 0.5:
        return NOT_GAMES
    if played > games:
        return TOO_MANY
    if leader > games / 2 + 1 or _decided(games, sets[:-1]):
        return AFTER_THE_END
    if result not in PLAYED_OUT:
        return ""
    if leader <= games / 2:
        return "" if played == games else UNFINISHED
    earned = TableResult.FIRST_WINS if first > second else TableResult.SECOND_WINS
    return "" if result is earned else WRONG_WINNER


def _decided(games: int, sets: Sequence[tuple[int, int]]) -> bool:
    won = sum(first > second for first, second in sets)
    return max(won, len(sets) - won) >= games_needed(games)
