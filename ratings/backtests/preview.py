"""How a category's board would change under other rules."""

from dataclasses import replace
from typing import Any

import numpy as np
from django.utils.translation import gettext as _

from contests.progress import Progress
from ratings.boards import Board
from ratings.engine.history import Replay
from ratings.engine.rules import Rules
from ratings.engine.tiers import shown
from ratings.past import Past

TOP = 25
MOVERS = 10


def preview(board: Board, past: Past, rules: Rules, progress: Progress) -> dict[str, Any]:
    """Tuning leaves tiers and who is ranked alone, so only the ratings on the board differ."""
    replay = Replay(rules, past.openings)
    for match in past.matches(progress, _("Previewing the board")):
        replay.rater.rate(replay.sides(match), match.at)
    ratings = np.array([replay.states[player].rating for player in board.players.tolist()])
    before = {standing.player_id: standing for standing in board.ranked()[:]}
    rows: list[dict[str, Any]] = [
        {
            "player_id": new.player_id,
            "rank": new.rank,
            "rating": shown(new.rating),
            "tier": board.tiers.of(new.rating).name,
            "old_rank": (old := before[new.player_id]).rank,
            "old_rating": shown(old.rating),
            "old_tier": board.tiers.of(old.rating).name,
        }
        for new in replace(board, ratings=ratings).ranked()[:]
    ]
    moved = [row for row in rows[TOP:] if row["rank"] != row["old_rank"]]
    movers = sorted(moved, key=lambda row: -abs(row["rank"] - row["old_rank"]))[:MOVERS]
    return {
        "ranked": len(rows),
        "new_ranks": sum(row["rank"] != row["old_rank"] for row in rows),
        "new_tiers": sum(row["tier"] != row["old_tier"] for row in rows),
        "rows": rows[:TOP] + sorted(movers, key=lambda row: row["rank"]),
    }
