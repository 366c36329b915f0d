"""How the latest few matches of many players went, without reading anyone's whole history."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from ratings.boards import Boards
from ratings.engine.rater import DRAW, LOSS, WIN
from ratings.ledger import rows
from ratings.queries.columns import joined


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


def latest_finishes(boards: Boards, wanted: Mapping[int, int]) -> dict[int, list[Finish]]:
    """For each player id, that many finishes up to the boards' point, oldest first. One query."""
    groups: dict[tuple[int, int], list[str]] = defaultdict(list)
    for category_id, snapshot in boards.snapshots.items():
        states = snapshot.states
        if not len(states):
            continue
        spots = states["player_id"].searchsorted(list(wanted)).clip(max=len(states) - 1)
        for player, matches, at in set(states[spots][["player_id", "matches", "at"]].tolist()):
            if player in wanted and matches:
                count = min(matches, wanted[player])
                groups[category_id, count].append(f"({player:d}, {matches:d}, {at:d})")

    selects = [
        _select(category_id, rows.is_visible(boards.ledgers[category_id]), count, players)
        for (category_id, count), players in groups.items()
    ]
    found: dict[int, list[Finish]] = {player: [] for player in wanted}
    for answer in rows.fetch_each(selects):
        for player, packed in answer:
            finishes = packed.split(",") if packed else []
            found[player] += (Finish(*map(int, finish.split())) for finish in finishes)
    return {player: sorted(finishes)[-wanted[player] :] for player, finishes in found.items()}


def _select(category_id: int, visible: str, count: int, players: Iterable[str]) -> str:
    """A player's count of matches says exactly which entries are wanted, but no index finds them.

    So walk the player's matches by id, down from the last one played at their last time, and stop
    on having them all. Only a backdated match makes the walk go further, or up.
    """

    def walk(direction: str, order: str) -> str:
        entry = (
            "SELECT at || ' ' || match_id || ' ' || outcome || ' ' || place || ' ' || sides"
            f" FROM {rows.ENTRIES} WHERE match_id = p.match_id AND player_id = p.player_id"
            f" AND category_id + 0 = {category_id:d} AND {visible}"
            f" AND matches BETWEEN last.matches - {count - 1:d} AND last.matches"
        )
        return (
            f"SELECT * FROM (SELECT ({entry}) AS finish FROM contests_participant p"
            f" WHERE p.player_id = last.player AND p.match_id {direction} last.turn"
            f" AND ({entry}) IS NOT NULL ORDER BY p.match_id {order} LIMIT {count:d}) AS {order}ent"
        )

    turn = (
        f"SELECT match_id FROM {rows.ENTRIES} WHERE category_id = {category_id:d}"
        " AND at = column3 ORDER BY match_id DESC LIMIT 1"
    )
    finishes = f"{walk('<=', 'DESC')} UNION ALL {walk('>', 'ASC')} LIMIT {count:d}"
    return (
        f"SELECT player, (SELECT {joined('finish')} FROM ({finishes}) AS f)"
        f" AS finishes FROM (SELECT column1 AS player, column2 AS matches, ({turn}) AS turn"
        f" FROM (VALUES {', '.join(players)}) AS wanted) AS last"
    )
