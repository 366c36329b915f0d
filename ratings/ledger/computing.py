"""Turns a history into entries and checkpoints. It touches no database."""

import secrets
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ratings.engine.rater import Change, Rater
from ratings.engine.rules import Rules
from ratings.engine.state import GUEST, Side, State
from ratings.ledger.history import History
from ratings.ledger.points import BEGINNING, Point
from ratings.ledger.snapshots import (
    PackedStates,
    Snapshot,
    States,
    floats,
    latest,
    layout,
    overlaid,
    pack_state,
    placed_by_id,
)

ENTRY_FIELDS = ("category_id", "generation", "at", "match_id", "player_id", "side", *Change._fields)
# Left null, and so at no cost, under a system that keeps neither.
MEMORY_FIELDS = ("own", "beliefs")
CHECKPOINT_FIELDS = ("category_id", "generation", "at", "match_id", "stamp", "backlog", "states")
# A reader adds up to this many entries to a checkpoint.
ENTRIES_PER_CHECKPOINT = 500
ENTRIES_PER_BATCH = 20_000


@dataclass
class Batch:
    """Rows in the order of `entry_fields` and CHECKPOINT_FIELDS. No match spans two batches."""

    entry_fields: tuple[str, ...] = ENTRY_FIELDS
    entries: list[tuple[Any, ...]] = field(default_factory=list)
    checkpoints: list[tuple[Any, ...]] = field(default_factory=list)


class Checkpoints:
    """Packs changed states, and everyone's once the partial checkpoints outweigh a whole one.

    So all of them together stay in proportion to the ledger, and a reader unpacks little. Where
    they fall depends only on the history, not on where a replay began.
    """

    def __init__(self, start: Snapshot) -> None:
        self._base, self._backlog = start.base, start.backlog
        self._partial: list[States] = []

    def pack(self, changed: States, players: int) -> tuple[int, int, bytes]:
        self._partial.append(changed)
        if self._backlog is not None and self._backlog + len(changed) <= 2 * players:
            self._backlog += len(changed)
            return secrets.randbits(63), self._backlog, changed.tobytes()
        joined = np.frombuffer(b"".join(part.tobytes() for part in self._partial), changed.dtype)
        self._base = overlaid(self._base, latest(joined))
        self._backlog, self._partial = 0, []
        return secrets.randbits(63), 0, self._base.tobytes()


class Replay:
    def __init__(self, category_id: int, generation: int, rules: Rules, start: Snapshot) -> None:
        self._owner = category_id, generation
        self._rater, self._start = Rater(rules, start.beliefs), start
        self._layout, system = layout(rules), self._rater.system
        self._pack_own = floats(system.own_values).pack
        self._pack_beliefs = floats(len(system.prior)).pack
        self._checkpoints = Checkpoints(start)
        # Only the states in use since the last checkpoint are objects. The rest stay packed, as
        # objects for a whole large site would miss the processor's cache at every match.
        self._states: dict[int, State] = {}
        self._table: States = np.empty(0, self._layout)
        self._resting = PackedStates(self._table)
        self._newcomers = 0
        self._has_guests = False  # the match in hand
        # The times of the first and the latest match replayed.
        self.first_at: int | None = None
        self.latest_at: int | None = None
        # Whose states the next checkpoint must hold, one id for each entry since the last.
        self._changed: list[int] = start.tail["player_id"].tolist()

    def batches(self, history: History) -> Iterator[Batch]:
        system = self._rater.system
        remembers = bool(system.own_values or system.prior)
        fields = ENTRY_FIELDS + MEMORY_FIELDS if remembers else ENTRY_FIELDS
        batch = Batch(fields)
        states, changed, advance = self._states, self._changed, self._rater.advance
        category_id, generation = self._owner
        if history.openings:
            for row in history.openings:
                states[player := row.player_id] = self._rater.opening(*row[1:])
                changed.append(player)
            self._newcomers = len(changed)
            batch.checkpoints.append(self._checkpoint(BEGINNING))

        entries = batch.entries
        for match_id, at, sides in history.plain():
            if self.first_at is None:
                self.first_at = at
            self.latest_at = at
            keys, lineup = [], []
            for number, players, place, score, first, points in sides:
                members = []
                for player in players:
                    members.append(states.get(player) or self._load_state(player))
                    keys.append((category_id, generation, at, match_id, player, number))
                changed += players
                lineup.append(tuple.__new__(Side, (members, place, score, first, points)))
            rated = map(tuple.__add__, keys, advance(lineup, at))
            if self._has_guests:
                self._has_guests = False
                rated, lineup = self._without_guests(rated, lineup)
            if remembers:
                self._add_with_memory(entries, rated, lineup)
            else:
                entries += rated
            if len(changed) >= ENTRIES_PER_CHECKPOINT:
                batch.checkpoints.append(self._checkpoint(Point(at, match_id)))
                if len(entries) >= ENTRIES_PER_BATCH:
                    yield batch
                    batch = Batch(fields)
                    entries = batch.entries
        yield batch

    def _without_guests(self, rated: Iterable[Any], lineup: list[Side]) -> tuple[Any, list[Side]]:
        """A guest leaves no entry, and no state for a checkpoint."""
        members = [state for side in lineup for state in side.members]
        self._changed[-len(members) :] = [
            pk for pk in self._changed[-len(members) :] if pk != GUEST
        ]
        entries = [entry for entry, state in zip(rated, members, strict=True) if not state.guest]
        return iter(entries), [Side([state for state in members if not state.guest], 1)]

    def _add_with_memory(
        self, entries: list[Any], rated: Iterator[Any], lineup: list[Side]
    ) -> None:
        """Add MEMORY_FIELDS to each entry. Only a match's last entry has the beliefs."""
        last = lineup[-1].members[-1]
        for side in lineup:
            for state in side.members:
                beliefs = self._pack_beliefs(*self._rater.system.beliefs) if state is last else None
                entries.append(next(rated) + (self._pack_own(*state.own), beliefs))  # noqa: RUF005

    def _load_state(self, player: int) -> State:
        if player == GUEST:
            self._has_guests = True
            return self._rater.guest()
        state = self._resting.at(player) or self._start.state_of(player)
        if state is None:
            state, self._newcomers = self._rater.newcomer(), self._newcomers + 1
        self._states[player] = state
        return state

    def _checkpoint(self, point: Point) -> tuple[Any, ...]:
        known, load = self._states.get, self._load_state
        packed = [pack_state(pk, known(pk) or load(pk)) for pk in sorted(set(self._changed))]
        changed = np.frombuffer(b"".join(packed), self._layout)
        self._table = placed_by_id(self._table, changed)
        self._resting = PackedStates(self._table)
        self._changed.clear()
        self._states.clear()
        players = len(self._start.states) + self._newcomers
        return *self._owner, *point, *self._checkpoints.pack(changed, players)
