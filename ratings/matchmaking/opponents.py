"""Whom a player might play next."""

import time
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from contests.models import Participant, Player
from ratings.boards import Boards
from ratings.engine.matchmaking import closest
from ratings.engine.rater import Rater
from ratings.engine.shapes import Side

SUGGESTIONS = 5
# "Lately" is within this many of the player's own matches.
RECENT_MATCHES = 5
SHORTLIST = 15


class Suggestion(NamedTuple):
    player: Player
    matches: int
    met_lately: bool
    chance: float | None  # the asking player's; None unless both are established


def suggested_opponents(
    boards: Boards, category_id: int, player_id: int, match_ids: Sequence[int]
) -> list[Suggestion]:
    """In two queries. `match_ids` are the player's rated matches, or their last few, in order."""
    board, snapshot = boards.of(category_id), boards.snapshots[category_id]
    own = board.standing(player_id)
    if own is None or player_id in board.barred:
        return []
    eligible = board.active & (board.players != player_id) & ~np.isin(board.players, board.barred)
    if own.established:
        spots = np.flatnonzero(eligible & board.established)
        deviations = snapshot.states["deviation"][spots]
        order = closest(own.rating, own.deviation, board.ratings[spots], deviations, SHORTLIST)
    else:
        # Neighbours in rating would give a provisional rating away, so these go by experience.
        spots = np.flatnonzero(eligible)
        order = closest(own.matches, 0, board.matches[spots], np.zeros(len(spots)), SHORTLIST)
    shortlist = board.standings(spots[order], [None] * len(order))

    # The 0 keeps the number of queries the same when a list is empty.
    ids, recent = [0, *(s.player_id for s in shortlist)], [0, *match_ids[-RECENT_MATCHES:]]
    players = Player.everything.in_bulk(ids)
    meetings = Participant.objects.filter(match_id__in=recent, player_id__in=ids)
    met = set(meetings.values_list("player_id", flat=True))
    shortlist = [standing for standing in shortlist if standing.player_id in players]
    shortlist.sort(key=lambda standing: standing.player_id in met)

    rater, now = Rater(boards.ledgers[category_id].rules), time.time_ns() // 1000

    def side(pk: int) -> Side:
        return Side([snapshot.state_of(pk) or rater.newcomer()], 1)

    return [
        Suggestion(
            players[other.player_id],
            other.matches,
            other.player_id in met,
            rater.forecast(side(player_id), side(other.player_id), now)
            if own.established
            else None,
        )
        for other in shortlist[:SUGGESTIONS]
    ]
