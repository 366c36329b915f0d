"""One board as a visitor asks for it: a category's or the overall one, on any date, searched."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from contests.models import Category, Player
from contests.names import search_key
from contests.players.search import name_holds
from ratings.boards import Board, Boards, Listing, Standing
from ratings.engine.state import DAY
from ratings.ledger.points import BEGINNING, END, Point, end_of
from ratings.models import Ledger
from ratings.queries.affiliations import EVERYONE, Affiliation, Face, faces_of
from ratings.queries.disclosure import PublicStanding, public_standing
from ratings.queries.lookups import Named, is_updating, names_of
from ratings.queries.recent_results import FieldRecord, Finish, Record, latest_finishes

MOVEMENT_DAYS = 30
FORM_LENGTH = 5
# Of the players whom a search finds off the board, only so many are looked up.
MOST_CANDIDATES = 500


@dataclass(frozen=True, slots=True)
class BoardRow:
    player: Face
    standing: PublicStanding
    # The last few for a ranked player; all of them for one on the way.
    finishes: list[Finish]
    # Places gained. None for a player who had no rank then.
    movement: int | None
    # Within the country or organisation asked for, if any was.
    local_rank: int | None = None

    @property
    def record(self) -> Record:
        return Record.of([finish.outcome for finish in self.finishes if finish.sides == 2])

    @property
    def field_record(self) -> FieldRecord | None:
        fields = [finish for finish in self.finishes if finish.sides > 2]
        return FieldRecord.of([each.place for each in fields], [each.sides for each in fields])


class Location(NamedTuple):
    """Which of a board's lists has a player, and where in it, from 0."""

    ranked: bool
    inactive: bool
    position: int


class Leaderboard:
    def __init__(
        self,
        ledgers: Sequence[Ledger],
        ledger: Ledger | None,
        *,
        day: date | None = None,
        inactive: bool = False,
        search: str = "",
        among: Affiliation = EVERYONE,
    ) -> None:
        """`ledgers` are all the site's, and `ledger` is the category's, or None for overall."""
        counted = [each for each in ledgers if each.category.rules.counts_overall]
        self.ledger, self.ledgers = ledger, [ledger] if ledger else counted
        self.day, self.inactive, self.among = day, inactive, among
        self.boards = Boards(self.ledgers, end_of(day) if day else END)
        self.board = self._board(self.boards)
        ids = Player.everything.filter(name_holds(search)).values_list("pk", flat=True)
        self._found = np.fromiter(ids if search_key(search) else [], np.int64)
        self._matching = np.isin(self.board.players, self._found) if search_key(search) else None

    @property
    def updating(self) -> bool:
        return is_updating(self.ledgers)

    @cached_property
    def ranked(self) -> Listing:
        return self._searched(self.board.ranked(inactive=self.inactive))

    @cached_property
    def local(self) -> Listing:
        """The country or organisation asked for, ranked among themselves. A search is ignored."""
        listing = self._affiliated(self.board.ranked(inactive=self.inactive))
        return replace(listing, all_keys=listing.keys)

    @cached_property
    def on_the_way(self) -> Listing:
        return self._searched(self.board.on_the_way(inactive=self.inactive))

    def locate(self, player_id: int) -> Location | None:
        for inactive in (False, True):
            for ranked, listing in ((True, self.board.ranked), (False, self.board.on_the_way)):
                if (position := listing(inactive=inactive).position_of(player_id)) is not None:
                    return Location(ranked, inactive, position)
        return None

    def count_left_out(self) -> int:
        """How many more players would be listed if the inactive were."""
        if self.inactive:
            return 0
        board = self.board
        everyone = board.ranked(inactive=True), board.on_the_way(inactive=True)
        listed = len(self.ranked) + len(self.on_the_way)
        return sum(len(self._searched(listing)) for listing in everyone) - listed

    def found_elsewhere(self, count: int) -> list[Named]:
        """Some whom the search finds but this board cannot list, such as those yet to play."""
        if not len(self._found):
            return []
        board = self.board
        listed = board.players[(board.progress > 0) & ~np.isin(board.players, board.barred)]
        ids = self._found[~np.isin(self._found, listed)][:MOST_CANDIDATES]
        # No player has the id 0. It keeps the number of queries the same.
        players = Player.objects.filter(pk__in=[0, *ids.tolist()]).order_by("search_key", "pk")
        return list(map(Named._make, players.values_list("name", "slug")[:count]))

    @cached_property
    def earlier(self) -> Listing:
        """The ranking 30 days before this board's latest match."""
        times = [snapshot.latest_at for snapshot in self.boards.snapshots.values()]
        latest = max((at for at in times if at is not None), default=None)
        point = BEGINNING if latest is None else Point(latest - MOVEMENT_DAYS * DAY + 1)
        return self._board(Boards(self.ledgers, point)).ranked(inactive=self.inactive)

    def rows(self, standings: Sequence[Standing]) -> list[BoardRow]:
        """Add names, movement and recent results to a page of standings."""
        wanted = {s.player_id: FORM_LENGTH if s.established else s.matches for s in standings}
        names, finishes = faces_of(wanted), latest_finishes(self.boards, wanted)
        threshold = self.ledger.rules.provisional_matches if self.ledger else None
        ranks = self.earlier.ranks_of(wanted)
        local = self.local.ranks_of(wanted) if self.among else {}
        rows = []
        for standing in standings:
            player, rank = standing.player_id, standing.rank
            was = ranks.get(player)
            public = public_standing(standing, self.board.tiers, threshold)
            movement = was - rank if was and rank else None
            rows.append(
                BoardRow(names[player], public, finishes[player], movement, local.get(player))
            )
        return rows

    def _board(self, boards: Boards) -> Board:
        return boards.of(self.ledger.pk) if self.ledger else boards.overall()

    def _affiliated(self, listing: Listing) -> Listing:
        return listing.among(self.among.player_ids) if self.among else listing

    def _searched(self, listing: Listing) -> Listing:
        listing = self._affiliated(listing)
        if self._matching is None:
            return listing
        kept = self._matching[listing.spots]
        return replace(listing, spots=listing.spots[kept], keys=listing.keys[kept])


class Leader(NamedTuple):
    category: Category
    ranked: int
    name: str


def category_leaders(
    ledgers: Sequence[Ledger], point: Point, read: Leaderboard | None
) -> list[Leader]:
    """`read`, a board at that point, spares reading the ledgers again if it has them all."""
    boards = read.boards if read and read.ledgers == ledgers else Boards(ledgers, point)
    rankings = [boards.of(ledger.pk).ranked() for ledger in ledgers]
    firsts = [ranking.first_player() for ranking in rankings]
    names = names_of(filter(None, firsts))
    return [
        Leader(ledger.category, len(ranking), names[first].name if first else "")
        for ledger, ranking, first in zip(ledgers, rankings, firsts, strict=True)
    ]


class OverallSum(NamedTuple):
    player: Named
    total: PublicStanding
    # Each category that counts and that they have played in. A provisional one adds nothing.
    parts: list[tuple[Ledger, PublicStanding]]

    @property
    def counted(self) -> list[tuple[Ledger, PublicStanding]]:
        return [part for part in self.parts if part[1].established]


def overall_sum(overall: Leaderboard, player_id: int) -> OverallSum | None:
    """What a player's overall rating is made of, if they have played toward one."""
    total = overall.board.standing(player_id)
    if total is None:
        return None
    parts = [
        (ledger, public_standing(own, ledger.tiers, ledger.rules.provisional_matches))
        for ledger in overall.ledgers
        if (own := overall.boards.of(ledger.pk).standing(player_id))
    ]
    public = public_standing(total, overall.board.tiers, None)
    return OverallSum(names_of([player_id])[player_id], public, parts)


def ranked_ratings(ledger: Ledger) -> NDArray[np.float64]:
    return Boards([ledger]).of(ledger.pk).ranked().ratings
