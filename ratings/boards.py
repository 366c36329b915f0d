"""Leaderboards: who is ranked, in what order, now or at any earlier point."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, overload

import numpy as np
from numpy.typing import NDArray

from contests.models import Player
from ratings.engine.state import DAY
from ratings.engine.tiers import Tiers
from ratings.ledger.points import BEGINNING, END, Point
from ratings.ledger.snapshots import Snapshot, snapshots
from ratings.models import Ledger

Mask = NDArray[np.bool_]


class Standing(NamedTuple):
    """A player's place on a board. Its ratings are private unless `established`."""

    player_id: int
    rank: int | None
    rating: float
    deviation: float  # as of their last match; 0 overall, and outside Glicko-2
    matches: int
    peak: float  # 0 overall, and while provisional
    floor: float  # 0 if none
    progress: float  # toward being established, which 1 is
    established: bool
    active: bool


@dataclass(frozen=True)
class Board:
    """One value for each player, in order of id. `ranked` is where provisional ones are hidden."""

    players: NDArray[np.int64]
    ratings: NDArray[np.float64]
    matches: NDArray[Any]
    progress: NDArray[np.float64]
    active: Mask
    barred: Sequence[int]
    tiers: Tiers
    # The category's own states, for what the overall board lacks.
    snapshot: Snapshot | None = None

    @cached_property
    def established(self) -> Mask:
        return self.progress >= 1

    def ranked(self, *, inactive: bool = False) -> "Listing":
        """Established players by rating. Equal ratings share a rank, in order of id."""
        return self._listing(self.established, self.ratings, inactive, ranked=True)

    def on_the_way(self, *, inactive: bool = False) -> "Listing":
        """Provisional players by progress. Their order says nothing of their ratings."""
        playing = ~self.established & (self.matches > 0)
        return self._listing(playing, self.progress, inactive, ranked=False)

    def standing(self, player_id: int, rank: int | None = None) -> Standing | None:
        spot = int(self.players.searchsorted(player_id))
        if spot == len(self.players) or self.players[spot] != player_id:
            return None
        return self.standings(np.array([spot]), [rank])[0]

    def standings(self, spots: NDArray[np.intp], ranks: Sequence[int | None]) -> list[Standing]:
        own = self.snapshot.states[spots] if self.snapshot else None
        deviations, peaks, floors = (
            [0.0] * len(spots) if own is None else own[name].tolist()
            for name in ("deviation", "peak", "floor")
        )
        players, ratings, matches, *status = (
            getattr(self, name)[spots].tolist()
            for name in ("players", "ratings", "matches", "progress", "established", "active")
        )
        columns = players, ranks, ratings, deviations, matches, peaks, floors, *status
        return list(map(Standing, *columns))

    def _listing(self, mask: Mask, keys: NDArray[Any], inactive: bool, ranked: bool) -> "Listing":
        mask = mask if inactive else mask & self.active
        if self.barred:
            mask = mask & ~np.isin(self.players, self.barred)
        spots = np.flatnonzero(mask)
        keys = -keys[spots]
        return Listing(self, spots, keys, keys if ranked else None)


@dataclass(frozen=True)
class Listing:
    """Some of a board's players, in order. Slice it, or hand it to a Paginator."""

    board: Board
    spots: NDArray[np.intp]
    # What orders them, lowest first; and every ranked player's key, if this is a ranking.
    keys: NDArray[np.float64]
    all_keys: NDArray[np.float64] | None

    @cached_property
    def _ladder(self) -> NDArray[np.float64]:
        return np.sort(self.keys if self.all_keys is None else self.all_keys)

    def __len__(self) -> int:
        return len(self.spots)

    @overload
    def __getitem__(self, index: int) -> Standing: ...
    @overload
    def __getitem__(self, index: slice) -> list[Standing]: ...
    def __getitem__(self, index: int | slice) -> Standing | list[Standing]:
        if isinstance(index, int):
            position = range(len(self))[index]
            return self[position : position + 1][0]
        start, stop, _ = index.indices(len(self))
        if start >= stop:
            return []
        # Only the players between the slice's first and last key need putting in order.
        ordered = self._ladder if len(self._ladder) == len(self) else np.sort(self.keys)
        near = np.flatnonzero((self.keys >= ordered[start]) & (self.keys <= ordered[stop - 1]))
        skipped = start - int(ordered.searchsorted(ordered[start]))
        chosen = near[self.keys[near].argsort(kind="stable")][skipped : skipped + stop - start]
        return self.board.standings(self.spots[chosen], self._ranks(self.keys[chosen]))

    @property
    def ratings(self) -> NDArray[np.float64]:
        return self.board.ratings[self.spots]

    def among(self, player_ids: Iterable[int]) -> "Listing":
        """Only these players, each with their true rank."""
        players, wanted = self.board.players, np.unique(np.fromiter(player_ids, np.int64))
        if not len(self):
            return self
        # Both lists are sorted, so each player is found by bisection.
        places = self.spots.searchsorted(players.searchsorted(wanted)).clip(max=len(self) - 1)
        kept = places[players[self.spots[places]] == wanted]
        return Listing(self.board, self.spots[kept], self.keys[kept], self.all_keys)

    def ranks_of(self, player_ids: Iterable[int]) -> dict[int, int | None]:
        return {standing.player_id: standing.rank for standing in self.among(player_ids)[:]}

    def position_of(self, player_id: int) -> int | None:
        """Where in the list, from 0. Unlike a rank, it tells apart players who are level."""
        own = self.among([player_id])
        if not len(own):
            return None
        level = (self.keys == own.keys[0]) & (self.spots < own.spots[0])
        return int(((self.keys < own.keys[0]) | level).sum())

    def first_player(self) -> int | None:
        return int(self.board.players[self.spots[self.keys.argmin()]]) if len(self) else None

    def rank_of(self, player_id: int) -> int | None:
        """Counted, which for one player is far quicker than sorting everyone."""
        own = self.among([player_id]).keys
        return 1 + int((self.keys < own[0]).sum()) if len(own) else None

    def _ranks(self, keys: NDArray[np.float64]) -> Sequence[int | None]:
        if self.all_keys is None:
            return [None] * len(keys)
        ranks: list[int] = (self._ladder.searchsorted(keys) + 1).tolist()
        return ranks


class Boards:
    """The boards of some categories at one point. Make and use it inside one `reading()`."""

    def __init__(self, ledgers: Sequence[Ledger], point: Point = END) -> None:
        """`ledgers` come from `read_ledgers`; the overall board needs all that count toward it."""
        self.ledgers = {ledger.pk: ledger for ledger in ledgers}
        found = snapshots([(ledger, point) for ledger in ledgers])
        self.snapshots = dict(zip(self.ledgers, found, strict=True))
        barred = Player.everything.filter(barred=True)
        self._barred = list(barred.values_list("pk", flat=True))
        self._made: dict[int, Board] = {}

    def of(self, category_id: int) -> Board:
        if category_id not in self._made:
            self._made[category_id] = self._board(category_id)
        return self._made[category_id]

    def _board(self, category_id: int) -> Board:
        ledger, snapshot = self.ledgers[category_id], self.snapshots[category_id]
        states, rules = snapshot.states, ledger.rules
        if snapshot.latest_at is None or ledger.first_at is None:
            active = np.ones(len(states), dtype=bool)
        else:
            cutoff = snapshot.latest_at - rules.inactive_days * DAY
            # Whoever brought a starting rating counts as having played when the record began.
            active = states["at"] >= (cutoff if ledger.first_at < cutoff else BEGINNING.at)
        matches = np.ascontiguousarray(states["matches"])
        return Board(
            np.ascontiguousarray(states["player_id"]),
            states["rating"],
            matches,
            np.maximum(matches / rules.provisional_matches, states["peak"] > 0),
            active,
            self._barred,
            ledger.tiers,
            snapshot,
        )

    def _counted(self) -> list[Ledger]:
        """Those that count toward the overall board, the oldest first."""
        ledgers = (self.ledgers[pk] for pk in sorted(self.ledgers))
        return [ledger for ledger in ledgers if ledger.category.rules.counts_overall]

    def overall_scale(self) -> Ledger:
        """The ledger whose start and tiers the overall board takes."""
        return next(iter(self._counted()), Ledger())

    def overall(self) -> Board:
        """Established ratings weighted by matches, each measured from its own category's start."""
        counted, scale = self._counted(), self.overall_scale()
        parts = [self.of(ledger.pk) for ledger in counted]
        sizes = np.array([len(part.players) for part in parts], np.intp)

        def joined(column: str) -> NDArray[Any]:
            return np.concatenate([np.empty(0, np.int64), *(getattr(p, column) for p in parts)])

        def setting(name: str) -> NDArray[Any]:
            return np.repeat([getattr(ledger.rules, name) for ledger in counted], sizes)

        ids, played = joined("players"), joined("matches")
        to_play = np.maximum(setting("provisional_matches") - played, 0.0) * (
            joined("progress") < 1
        )
        least_to_play = np.full(ids.max(initial=-1) + 1, np.inf)
        np.minimum.at(least_to_play, ids, to_play)
        # Someone established nowhere is rated on all that they have played, for staff to see.
        counts = (to_play == 0) | (least_to_play[ids] > 0)
        matches = np.bincount(ids, played * counts).astype(np.int64)
        # An established rating that was brought, and not yet played on, weighs as one match.
        weights = np.maximum(played, to_play == 0) * counts
        total = np.bincount(ids, weights)
        active = np.bincount(ids, joined("active") * weights) > 0
        leads = joined("ratings") - setting("start")
        lead: NDArray[Any] = np.bincount(ids, weights / np.maximum(total[ids], 1) * leads)
        players = np.flatnonzero(total)
        matches = matches[players]
        progress = total[players] / (total[players] + least_to_play[players])
        return Board(
            players, scale.rules.start + lead[players], matches, progress, active[players],
            self._barred, scale.tiers,
        )  # fmt: skip
