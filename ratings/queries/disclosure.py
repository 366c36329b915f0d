"""The rule that hides provisional ratings. What may not be shown leaves here as None."""

from dataclasses import dataclass
from math import ceil

from ratings.boards import Standing
from ratings.engine.rules import SYSTEMS, Rules
from ratings.engine.tiers import Tier, Tiers, shown_change
from ratings.models import Entry


@dataclass(frozen=True, slots=True)
class PublicStanding:
    player_id: int
    matches: int
    active: bool
    # While provisional: how many matches will establish the player.
    needed: int | None = None
    rank: int | None = None
    rating: float | None = None
    deviation: float | None = None
    tier: Tier | None = None
    peak: float | None = None
    floor: float | None = None

    @property
    def established(self) -> bool:
        return self.rating is not None


def public_standing(standing: Standing, tiers: Tiers, threshold: int | None) -> PublicStanding:
    """The overall board has no threshold: there, progress is assumed to go on at its own pace."""
    known = standing.player_id, standing.matches, standing.active
    if not standing.established:
        needed = threshold or ceil(round(standing.matches / standing.progress, 6))
        return PublicStanding(*known, needed=needed)
    return PublicStanding(
        *known,
        rank=standing.rank,
        rating=standing.rating,
        deviation=standing.deviation or None,
        tier=tiers.of(standing.rating),
        peak=standing.peak or None,
        floor=standing.floor or None,
    )


@dataclass(frozen=True, slots=True)
class PublicChange:
    """What a match did to one player. `engine.rater.Change` describes the values."""

    matches: int
    actual: float
    # From the match that establishes the player.
    after: float | None = None
    deviation_after: float | None = None
    floor: float | None = None
    # From the match after that one: until then, these would give a provisional rating away.
    before: float | None = None
    deviation_before: float | None = None
    adjustment: float | None = None
    k: float | None = None
    # Only if every player in the match was established before it.
    expected: float | None = None
    side_rating: float | None = None
    opponent_rating: float | None = None
    advantage: float | None = None
    margin: float | None = None

    @property
    def shown_change(self) -> int | None:
        if self.before is None or self.after is None:
            return None
        return shown_change(self.before, self.after)


def public_change(entry: Entry, rules: Rules) -> PublicChange:
    def only(allowed: bool, value: float) -> float | None:
        return value if allowed else None

    established = entry.matches >= rules.provisional_matches
    was_established = entry.matches > rules.provisional_matches
    system = SYSTEMS[rules.system]
    settled, uncertain = bool(entry.settled), system.has_deviation
    return PublicChange(
        matches=entry.matches,
        actual=entry.actual,
        after=only(established, entry.rating),
        deviation_after=only(established and uncertain, entry.deviation),
        floor=only(established and entry.floor > 0, entry.floor),
        before=only(was_established, entry.rating_before),
        deviation_before=only(was_established and uncertain, entry.deviation_before),
        adjustment=only(was_established, entry.adjustment),
        k=only(was_established and bool(system.k_label), entry.k),
        expected=only(settled, entry.expected),
        side_rating=only(settled, entry.side_rating),
        opponent_rating=only(settled, entry.opponent_rating),
        advantage=only(settled, entry.advantage),
        margin=only(settled, entry.margin),
    )
