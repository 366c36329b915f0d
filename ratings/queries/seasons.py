"""A category's seasons as visitors see them. Nothing here writes, or rates more than a little."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from django.http import Http404
from django.utils import timezone
from django.utils.translation import gettext as _

from contests.models import Category, Player
from ratings.boards import Board, Boards, Listing, Standing
from ratings.engine.tiers import shown
from ratings.ledger.snapshots import NOBODY, STATE
from ratings.models import Ledger, Season
from ratings.models.seasons import SeasonQuerySet
from ratings.queries.affiliations import Face, faces_of
from ratings.queries.disclosure import public_season_standing
from ratings.queries.honours import Placed, Podium
from ratings.queries.leaderboard import BoardRow, Leaderboard
from ratings.queries.lookups import Named
from ratings.seasons.keeping import is_short, read_inputs
from ratings.seasons.periods import MONTHS_IN, Period
from ratings.seasons.rating import Recap, podium_of, rate_season, season_board


def current_period(category: Category) -> Period | None:
    """By the active time zone. None if the category has no seasons."""
    length = category.rules.season_length
    return Period.holding(timezone.localdate(), MONTHS_IN[length]) if length else None


def period_at(category: Category, key: str) -> Period:
    current, period = current_period(category), Period.named(key)
    if current is None:
        raise Http404(_("%(category)s has no seasons.") % {"category": category.name})
    if period is None or period.months != current.months:
        message = _("%(category)s has no season “%(key)s”. The one under way is %(current)s.")
        raise Http404(message % {"category": category.name, "key": key, "current": current.key})
    if period > current:
        raise Http404(_("The season %(season)s has not begun.") % {"season": period.name})
    return period


def _seasons(category: Category) -> SeasonQuerySet:
    return Season.objects.filter(category=category)


def periods_of(category: Category) -> list[Period]:
    """The one under way, and then those with matches, the latest first."""
    if (current := current_period(category)) is None:
        return []
    played = map(Period.named, _seasons(category).order_by("-start").values_list("key", flat=True))
    return [current, *(period for period in played if period and period < current)]


def honours_are_updating(category: Category) -> bool:
    return _seasons(category).stale().finished().exists()


class Feat(NamedTuple):
    value: int
    players: list[Face]
    others: int  # who share it, and are not named


class Upset(NamedTuple):
    value: int
    match: int
    winners: list[Face]
    losers: list[Face]


@dataclass(frozen=True, slots=True)
class PublicRecap:
    matches: int = 0
    players: int = 0
    most_improved: Feat | None = None
    biggest_upset: Upset | None = None
    longest_streak: Feat | None = None
    most_active: Feat | None = None


class PublicSeason:
    """One season. Make and use it inside one `reading()`.

    A retired season that is short is rated on the spot. A long one gives its last kept board, and
    is `updating` until the worker has caught up.
    """

    def __init__(self, category: Category, period: Period) -> None:
        self.category, self.period = category, period
        self.finished = period.last_day < timezone.localdate()
        self.rules, self.updating = category.rules.as_season_rules(), False
        self._recap: Recap | None = None
        states, kept = NOBODY, _seasons(category).filter(key=period.key).first()
        if kept and kept.is_stale and is_short(kept):
            states, self._recap, _podium = rate_season(*read_inputs(kept))
        elif kept:
            self.updating = kept.is_stale
            if kept.recap:
                states = np.frombuffer(kept.states, STATE)
                self.rules, self._recap = kept.rules, kept.recap
        barred = Player.everything.filter(barred=True).values_list("pk", flat=True)
        self.board = season_board(states, self.rules, list(barred))

    @cached_property
    def podium(self) -> Podium:
        """Empty until the season has finished."""
        placed = podium_of(self.board) if self.finished else []
        names = faces_of(player for _place, player, _rating in placed)
        return [Placed(place, [names[pk]], rating=shown(rating)) for place, pk, rating in placed]

    @cached_property
    def recap(self) -> PublicRecap:
        if (kept := self._recap) is None:
            return PublicRecap()
        feats = kept["most_improved"], kept["longest_streak"], kept["most_active"]
        ids = [pk for feat in feats if feat for pk in feat["players"]]
        upset = kept["biggest_upset"]
        names = faces_of(ids + (upset["winners"] + upset["losers"] if upset else []))

        def named(players: list[int]) -> list[Face]:
            return [names[pk] for pk in players]

        improved, streak, active = (
            Feat(feat["value"], named(feat["players"]), feat["others"]) if feat else None
            for feat in feats
        )
        surprise = None
        if upset:
            sides = named(upset["winners"]), named(upset["losers"])
            surprise = Upset(upset["value"], upset["match"], *sides)
        return PublicRecap(kept["matches"], kept["players"], improved, surprise, streak, active)


class SeasonLeaderboard(Leaderboard):
    """Searched and filtered as any board. Results, unlike ratings, are the same as in the ledger,
    so each player's latest ones come from there, as of the season's last day."""

    def __init__(self, ledger: Ledger, season: PublicSeason, **options: Any) -> None:
        self.season = season
        super().__init__([ledger], ledger, day=season.period.last_day, **options)
        self.day = None

    @property
    def updating(self) -> bool:
        return self.season.updating or super().updating

    @cached_property
    def earlier(self) -> Listing:
        """Everyone starts level, so a season shows no movement."""
        return season_board(NOBODY, self.season.rules, []).ranked()

    def found_elsewhere(self, count: int) -> list[Named]:
        return []

    def rows(self, standings: Sequence[Standing]) -> list[BoardRow]:
        rules, tiers = self.season.rules, self.board.tiers
        return [
            replace(
                row,
                standing=public_season_standing(standing, tiers, rules),
                finishes=row.finishes[-standing.matches :],
            )
            for row, standing in zip(super().rows(standings), standings, strict=True)
        ]

    def _board(self, boards: Boards) -> Board:
        return self.season.board
