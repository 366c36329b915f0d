"""One match in full: every player's place, and what the ledger says it did to them."""

from collections.abc import Sequence
from dataclasses import dataclass

from contests.models import Match
from ratings.models import Entry, Ledger
from ratings.public.disclosure import PublicChange, public_change
from ratings.public.lookups import Named, names_of
from ratings.public.summaries import shown_places


@dataclass(frozen=True, slots=True)
class Line:
    player: Named
    side: int
    place: int
    score: float | None
    in_team: bool
    # None if the match is not rated, or not yet.
    change: PublicChange | None


class Sheet:
    """Slice it with `lines`: a contest may have tens of thousands."""

    def __init__(self, match: Match, ledger: Ledger) -> None:
        self.match, self.ledger = match, ledger
        ordered = match.participants.order_by("place", "side", "pk")
        self._rows = list(ordered.values_list("player_id", "side", "place", "score"))
        self._members: dict[int, int] = {}
        places = {}
        for _, side, place, _ in self._rows:
            self._members[side] = self._members.get(side, 0) + 1
            places[side] = place
        self._places = shown_places(places.values())
        self.side_count, self.is_draw = len(places), len(self._places) == 1

    def __len__(self) -> int:
        return len(self._rows)

    @property
    def player_ids(self) -> Sequence[int]:
        return [row[0] for row in self._rows]

    def lines(self, part: slice) -> list[Line]:
        rows, ledger = self._rows[part], self.ledger
        names = names_of(row[0] for row in rows)
        entries = Entry.objects.filter(match_id=self.match.pk, player_id__in=names)
        # While a match moves between categories, its old entries are not this ledger's.
        changes = {
            entry.player_id: public_change(entry, ledger.rules)
            for entry in entries
            if entry.category_id == ledger.pk
        }
        return [
            Line(
                names[player],
                side,
                self._places[place],
                score,
                self._members[side] > 1,
                changes.get(player),
            )
            for player, side, place, score in rows
        ]
