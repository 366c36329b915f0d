"""How the latest few matches of many players went, without reading anyone's whole history."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from statistics import median_low
from typing import NamedTuple

import numpy as np

from contests.models import Match
from ratings.boards import Boards
from ratings.engine.rater import DRAW, LOSS, WIN
from ratings.ledger import rows
from ratings.ledger.points import moment

PODIUM = 3


class Finish(NamedTuple):
    at: int
    match_id: int
    outcome: int
    place: int
    sides: int


class Record(NamedTuple):
    wins: int
    draws: int
    losses: int

    @classmethod
    def of(cls, outcomes: Sequence[int]) -> "Record":
        return cls(outcomes.count(WIN), outcomes.count(DRAW), outcomes.count(LOSS))


class FieldRecord(NamedTuple):
    """Of matches with more than two sides. A shared place counts as that place."""

    matches: int
    wins: int
    podiums: int
    # The medians.
    typical_place: int
    typical_sides: int

    @classmethod
    def of(cls, places: Sequence[int], sides: Sequence[int]) -> "FieldRecord | None":
        if not places:
            return None
        podiums = sum(place <= PODIUM for place in places)
        return cls(len(places), places.count(1), podiums, median_low(places), median_low(sides))


# For each category, which of a player's matches there are wanted, counting from their first.
Wanted = dict[int, range]


def latest_finishes(boards: Boards, counts: Mapping[int, int]) -> dict[int, list[Finish]]:
    """For each player id, that many finishes up to the boards' point, oldest first.

    The ledger has no index by player, so this walks a player's matches by id until it has the
    wanted ones. Ids mostly follow time: only a backdated match lies above the latest one's.
    """
    wanted = _wanted(boards, counts)
    found: dict[int, list[Finish]] = {player: [] for player in counts}
    latest_id = _latest_match_id(boards)
    for walk in (f"<= {latest_id:d} ORDER BY p.match_id DESC", f"> {latest_id:d}"):
        missing = {
            player: count
            for player in wanted
            if (count := sum(map(len, wanted[player].values())) - len(found[player]))
        }
        selects = [_select(boards, pk, wanted[pk], walk, count) for pk, count in missing.items()]
        for player, finishes in zip(missing, rows.fetch_each(selects), strict=True):
            found[player] += map(Finish._make, finishes)
    return {player: sorted(finishes)[-counts[player] :] for player, finishes in found.items()}


def _wanted(boards: Boards, counts: Mapping[int, int]) -> dict[int, Wanted]:
    played, players = defaultdict(list), np.array(list(counts))
    for category_id, snapshot in boards.snapshots.items():
        states = snapshot.states
        spots = states["player_id"].searchsorted(players)
        near = states[spots[spots < len(states)]]
        for player, matches, at in set(near[["player_id", "matches", "at"]].tolist()):
            played[player].append((at, category_id, matches))
    wanted: dict[int, Wanted] = defaultdict(dict)
    for player in counts:
        categories = played[player]
        times = sorted((at for at, _, _ in categories), reverse=True)
        for at, category_id, matches in categories:
            # Each category that the player has played in since takes at least one of the places.
            if (room := min(matches, counts[player] - times.index(at))) > 0:
                wanted[player][category_id] = range(matches - room + 1, matches + 1)
    return wanted


def _latest_match_id(boards: Boards) -> int:
    times = {pk: each.latest_at for pk, each in boards.snapshots.items() if each.latest_at}
    category_id = max(times, key=times.__getitem__, default=0)
    then = Match.everything.filter(
        category_id=category_id, played_at=moment(times.get(category_id, 0))
    )
    return then.order_by("pk").values_list("pk", flat=True).last() or 0


def _select(boards: Boards, player_id: int, wanted: Wanted, walk: str, limit: int) -> str:
    # The sum keeps the planner from scanning a category in place of the player.
    is_wanted = " OR ".join(
        f"category_id + 0 = {pk:d} AND matches BETWEEN {numbers[0]:d} AND {numbers[-1]:d}"
        f" AND {rows.is_visible(boards.ledgers[pk])}"
        for pk, numbers in wanted.items()
    )
    return f"""
        SELECT at, match_id, outcome, e.place, sides
        FROM contests_participant p JOIN {rows.ENTRIES} e USING (match_id, player_id)
        WHERE p.player_id = {player_id:d} AND ({is_wanted}) AND p.match_id {walk}
        LIMIT {limit:d}
    """
