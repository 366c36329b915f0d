"""What a match that is not yet rated would do to a player's rating."""

from collections.abc import Sequence

from django.utils import timezone

from contests.results import SideResult
from ratings.boards import Boards
from ratings.engine.rater import Rater
from ratings.engine.state import Side
from ratings.engine.tiers import shown_change
from ratings.ledger.points import micros
from ratings.models import Ledger
from ratings.queries.disclosure import is_established


def stakes(
    ledger: Ledger, sides: Sequence[SideResult], finishes: Sequence[Sequence[int]]
) -> list[int] | None:
    """The first listed player's change for each list of places, with no scores.

    None if any player is provisional: the change would give their rating away.
    """
    snapshot = Boards([ledger]).snapshots[ledger.pk]
    rater, now = Rater(ledger.rules, snapshot.beliefs), micros(timezone.now())
    teams = [[snapshot.state_of(p.pk) or rater.newcomer() for p in side.players] for side in sides]
    if not all(is_established(state, ledger.rules) for team in teams for state in team):
        return None
    for team, side in zip(teams, sides, strict=True):
        team += [rater.guest() for _guest in range(side.guests)]
    changes = (rater.what_if(list(map(Side, teams, places)), now)[0] for places in finishes)
    return [shown_change(change.rating_before, change.rating) for change in changes]
