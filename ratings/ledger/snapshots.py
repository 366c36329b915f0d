"""Every player's state in a category at any point: a checkpoint, plus the entries since it."""

import threading
from bisect import bisect_left
from collections import OrderedDict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from struct import Struct
from typing import Any

import numpy as np
from numpy.typing import NDArray

from contests.transactions import reading
from ratings.engine.rules import SYSTEMS, Rules
from ratings.engine.state import STATE_FIELDS, State
from ratings.ledger import rows
from ratings.ledger.points import BEGINNING, Point
from ratings.ledger.rows import CHECKPOINTS, ENTRIES, NEWEST_FIRST
from ratings.models import Ledger
from ratings.models.ledger import VISIBLE

# The stored format of a checkpoint. `at` is the player's last match, or BEGINNING if none yet.
_LAYOUT = {"player_id": "q", **STATE_FIELDS, "at": "q"}
STATE = np.dtype([(name, f"<{code}") for name, code in _LAYOUT.items()])
_ROW = Struct("<" + "".join(_LAYOUT.values()))
_pack_row, _unpack_row, _NEVER = _ROW.pack, _ROW.unpack_from, BEGINNING.at
States = NDArray[np.void]
NOBODY: States = np.empty(0, STATE)
REMEMBERED_BYTES = 64_000_000
# A milestone is a checkpoint picked by its random stamp. The last one outlasts many writes.
CHECKPOINTS_PER_MILESTONE = 64


@cache
def _widened(own_values: int) -> np.dtype[np.void]:
    return np.dtype([*STATE.descr, ("own", f"V{8 * own_values}")]) if own_values else STATE


def layout(rules: Rules) -> np.dtype[np.void]:
    """STATE, followed by the system's own values if it keeps any."""
    return _widened(SYSTEMS[rules.system].own_values)


@cache
def floats(count: int) -> Struct:
    return Struct(f"<{count}d")


def unpack_floats(packed: bytes) -> tuple[float, ...]:
    return floats(len(packed) // 8).unpack(packed)


def pack_state(player_id: int, state: State) -> bytes:
    """One row of the `layout`. `PackedStates.at` is the inverse."""
    packed = _pack_row(
        player_id, state.rating, state.deviation, state.volatility, state.matches, state.peak,
        state.floor, _NEVER if state.last_played is None else state.last_played,
    )  # fmt: skip
    return packed + floats(len(state.own)).pack(*state.own) if state.own else packed


class PackedStates:
    """Reads single rows of an array, far quicker than NumPy does."""

    def __init__(self, states: States) -> None:
        self._bytes, self._width = states.view(np.uint8).data, states.itemsize
        self._own = floats((states.itemsize - _ROW.size) // 8)

    def at(self, spot: int) -> State | None:
        """None past the end, and for a row of zeros."""
        start = spot * self._width
        if start >= len(self._bytes):
            return None
        pk, rating, deviation, sigma, matches, peak, floor, at = _unpack_row(self._bytes, start)
        if not pk:
            return None
        own = self._own.unpack_from(self._bytes, start + _ROW.size) if self._own.size else ()
        last_played = None if at == _NEVER else at
        return State(rating, deviation, sigma, matches, peak, floor, last_played, own)


def placed_by_id(table: States, newer: States) -> States:
    """The table with each of these in the row of its player's id: the same one, if long enough."""
    needed = int(newer["player_id"].max(initial=0)) + 1
    if len(table) < needed:
        shorter, table = table, np.zeros(2 * needed, newer.dtype)
        _opaque(table)[: len(shorter)] = _opaque(shorter)
    _opaque(table)[newer["player_id"]] = _opaque(newer)
    return table


def latest(history: States) -> States:
    """Each player's last state among these, in order of id. A count of matches only ever rises."""
    order = np.lexsort((history["matches"], history["player_id"]))
    players = history["player_id"][order]
    return _take(history, order[players != np.append(players[1:], -1)])


def overlaid(base: States, newer: States) -> States:
    """Both are in order of id, and so is the answer."""
    if not len(newer) or not len(base):
        return base if len(base) else newer
    spots = base["player_id"].searchsorted(newer["player_id"])
    known = base["player_id"][np.minimum(spots, len(base) - 1)] == newer["player_id"]
    merged = np.insert(_opaque(base), spots[~known], _opaque(newer)[~known])
    merged[spots[known] + (~known).cumsum()[known]] = _opaque(newer)[known]
    return merged.view(base.dtype)


def _opaque(states: States) -> NDArray[Any]:
    # NumPy copies a structured array field by field, but plain bytes in one sweep.
    return states.view(f"V{states.itemsize}")


def _take(states: States, indexes: NDArray[np.intp]) -> States:
    return _opaque(states).take(indexes).view(states.dtype)


@dataclass(frozen=True)
class Snapshot:
    base: States
    # The states that came after the checkpoint, one for each entry, in no particular order.
    tail: States
    # The checkpoint's backlog, or None if there is none yet.
    backlog: int | None
    # What the system had learnt about the category, for a `Rater`. Empty if nothing.
    beliefs: tuple[float, ...] = ()

    @cached_property
    def recent(self) -> States:
        return latest(self.tail)

    @cached_property
    def states(self) -> States:
        return overlaid(self.base, self.recent)

    @cached_property
    def latest_at(self) -> int | None:
        """When the latest rated match was played."""
        at = int((self.tail if len(self.tail) else self.base)["at"].max(initial=BEGINNING.at))
        return None if at == BEGINNING.at else at

    @cached_property
    def _searchable(self) -> list[tuple[PackedStates, memoryview]]:
        # A replay looks up thousands of players, and an array itself is slow to bisect.
        parts = (part for part in (self.recent, self.base) if len(part))
        return [(PackedStates(part), part["player_id"].astype(int).data) for part in parts]

    def state_of(self, player_id: int) -> State | None:
        for states, players in self._searchable:
            spot = bisect_left(players, player_id)
            if spot < len(players) and players[spot] == player_id:
                return states.at(spot)
        return None


EMPTY = Snapshot(NOBODY, NOBODY, None)

# A checkpoint never changes, nor do the entries up to it. So a process may keep what it has made of
# them for as long as it likes, under a key that has the checkpoint's stamp in it.
_remembered: OrderedDict[Hashable, NDArray[np.void]] = OrderedDict()
_lock = threading.Lock()


def recall(key: Hashable) -> NDArray[np.void] | None:
    with _lock:
        if key in _remembered:
            _remembered.move_to_end(key)
        return _remembered.get(key)


def remember(key: Hashable, array: NDArray[np.void]) -> NDArray[np.void]:
    array.flags.writeable = False
    with _lock:
        _remembered[key] = array
        while sum(kept.nbytes for kept in _remembered.values()) > REMEMBERED_BYTES:
            _remembered.popitem(last=False)
    return array


def settled_milestones() -> list[tuple[int, Point, int]]:
    """Each category with its last milestone's point and stamp, unless a replay is due there."""
    ledger = "l.generation", "l.cut_at", "l.cut_match_id"
    found = rows.fetch(f"""
        SELECT c.category_id, c.at, c.match_id, c.stamp
        FROM ratings_ledger l JOIN {CHECKPOINTS} c ON c.id = (
            SELECT id FROM {CHECKPOINTS}
            WHERE category_id = l.category_id AND stamp % {CHECKPOINTS_PER_MILESTONE:d} = 0
            AND {VISIBLE.format("generation", "at", "match_id", *ledger)} {NEWEST_FIRST} LIMIT 1
        )
        WHERE NOT EXISTS (
            SELECT 1 FROM ratings_stalemark
            WHERE ledger_id = l.category_id AND (at, match_id) <= (c.at, c.match_id)
        )
    """)
    return [(category_id, Point(at, match_id), stamp) for category_id, at, match_id, stamp in found]


def snapshots(wanted: Sequence[tuple[Ledger, Point]]) -> list[Snapshot]:
    """Each ledger as it stood just before its point, in at most three queries.

    Read the ledgers in the same transaction.
    """
    layouts = [layout(ledger.rules) for ledger, _ in wanted]
    with reading():
        found = _heads(wanted) if wanted else []
        heads = [row[:4] if row[0] is not None else None for row in found]
        starts = [Point(*head[:2]).next() if head else BEGINNING for head in heads]
        bases = [recall(head[2]) if head else NOBODY for head in heads]
        missing = [n for n, base in enumerate(bases) if base is None]
        chains = rows.fetch_each([_chain(wanted[n][0], starts[n]) for n in missing])
        for n, chain in zip(missing, chains, strict=True):
            bases[n] = _unpack(chain, layouts[n])
        # All selects of one query have the same columns.
        columns = ", ".join([*_LAYOUT, "own"] if set(layouts) - {STATE} else _LAYOUT)
        tails = rows.fetch_each(
            [
                f"SELECT {columns} FROM {ENTRIES} WHERE {rows.visible(ledger, start, point)}"
                for (ledger, point), start in zip(wanted, starts, strict=True)
            ]
        )
    return [
        Snapshot(
            NOBODY if base is None else base,
            np.array([entry[: len(_LAYOUT)] for entry in tail] if kind is STATE else tail, kind),
            head[3] if head else None,
            unpack_floats(row[4] or b""),
        )
        for base, tail, head, kind, row in zip(bases, tails, heads, layouts, found, strict=True)
    ]


def _heads(wanted: Sequence[tuple[Ledger, Point]]) -> list[tuple[Any, ...]]:
    """For each, the last checkpoint before its point and the last beliefs, or nulls.

    One select for them all, since planning one for each would take longer than running it.
    """
    values = ", ".join(
        f"({n}, {ledger.pk:d}, {ledger.generation:d}, {ledger.cut_at:d}, {ledger.cut_match_id:d},"
        f" {stop.at:d}, {stop.match_id:d}, {len(SYSTEMS[ledger.rules.system].prior)})"
        for n, (ledger, stop) in enumerate(wanted)
    )
    shown = VISIBLE.format("generation", "at", "match_id", "w.live", "w.cut_at", "w.cut_id")
    where = f"category_id = w.ledger AND (at, match_id) < (w.stop_at, w.stop_id) AND {shown}"
    return rows.fetch(f"""
        WITH w (n, ledger, live, cut_at, cut_id, stop_at, stop_id, learns) AS (VALUES {values})
        SELECT c.at, c.match_id, c.stamp, c.backlog, CASE WHEN w.learns > 0 THEN (
            SELECT beliefs FROM {ENTRIES} WHERE {where} AND beliefs IS NOT NULL
            {NEWEST_FIRST} LIMIT 1
        ) END
        FROM w LEFT JOIN {CHECKPOINTS} c
        ON c.id = (SELECT id FROM {CHECKPOINTS} WHERE {where} {NEWEST_FIRST} LIMIT 1)
        ORDER BY w.n
    """)


def _chain(ledger: Ledger, stop: Point) -> str:
    """Selects the last whole checkpoint before `stop`, and the partial ones that follow it."""
    where = rows.visible(ledger, stop=stop)
    whole = f"FROM {CHECKPOINTS} WHERE {where} AND backlog = 0 {NEWEST_FIRST} LIMIT 1"
    return (
        f"SELECT backlog, stamp, states FROM {CHECKPOINTS} WHERE category_id = {ledger.pk:d}"
        f" AND (at, match_id) >= (SELECT at, match_id {whole})"
        f" AND (at, match_id) < ({stop.at:d}, {stop.match_id:d}) AND {rows.is_visible(ledger)}"
    )


def _unpack(chain: list[tuple[Any, ...]], kind: np.dtype[np.void]) -> States:
    chain.sort(key=lambda checkpoint: checkpoint[0])
    whole = np.frombuffer(chain[0][2], kind)
    partial = np.frombuffer(b"".join(states for _, _, states in chain[1:]), kind)
    return remember(chain[-1][1], overlaid(whole, latest(partial)))
