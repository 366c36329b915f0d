"""A series: several free-for-all games among one field, with points for places and for kills."""

from collections import Counter
from collections.abc import Iterable, Mapping
from math import inf
from typing import Annotated, ClassVar, NamedTuple

from pydantic import Field, ValidationInfo, field_validator

from contests.formats.base import Format, gettext_noop
from contests.formats.ranks import SortKey, shared_ranks

MOST_GAMES = 200
MOST_ENTRANTS = 200
MOST_KILLS = 100_000

POINTS_PRESETS: dict[str, tuple[float, ...]] = {
    gettext_noop("Kart cup"): (15, 12, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1),
    gettext_noop("Grand prix"): (25, 18, 15, 12, 10, 8, 6, 4, 2, 1),
    gettext_noop("Battle royale"): (10, 6, 5, 4, 3, 2, 1, 1),
}


class Finish(NamedTuple):
    """How one entrant did in one game. Places run 1, 2, 2, 4."""

    place: int
    kills: int | None = None


class GameScore(NamedTuple):
    place: int
    kills: int | None
    points: float
    dropped: bool = False


class SeriesStanding(NamedTuple):
    entrant: int
    rank: int | None  # None for one who played no game, or is barred
    points: float
    scores: dict[int, GameScore]  # by game, without those that they missed


class SeriesFormat(Format):
    name = "series"
    label = gettext_noop("Series")
    most_entrants = MOST_ENTRANTS
    takes_late_entries = True
    results_page = "games"
    totals: ClassVar[tuple[str, ...]] = ("points",)

    games: int | None = Field(
        default=None,
        ge=1,
        le=MOST_GAMES,
        title=gettext_noop("number of games"),
        description=gettext_noop("If empty, it goes on until you finish it."),
    )
    place_points: tuple[Annotated[float, Field(ge=0, le=1_000_000)], ...] = Field(
        default=(),
        max_length=MOST_ENTRANTS,
        title=gettext_noop("points for places"),
        description=gettext_noop(
            "From first place down, such as 10 6 4 2 1. If empty, last place in a game gets 1, "
            "and each place above it 1 more."
        ),
    )
    kill_points: float = Field(default=0, ge=0, le=1000, title=gettext_noop("points for a kill"))
    dropped_games: int = Field(
        default=0,
        ge=0,
        lt=MOST_GAMES,
        title=gettext_noop("worst games dropped"),
        description=gettext_noop("For each entrant. A game that they missed is dropped first."),
    )

    @field_validator("place_points")
    @classmethod
    def check_order(cls, points: tuple[float, ...]) -> tuple[float, ...]:
        if list(points) != sorted(points, reverse=True):
            raise ValueError(gettext_noop("No place may be worth more than the one above it."))
        return points

    @field_validator("dropped_games")
    @classmethod
    def check_some_count(cls, dropped: int, valid: ValidationInfo) -> int:
        if dropped >= (valid.data.get("games") or MOST_GAMES):
            raise ValueError(gettext_noop("At least one game must count."))
        return dropped

    def counted_games(self, played: int = 0) -> int:
        """How many of an entrant's games count. With a set number, none is dropped early on."""
        return max(1, max(self.games or 0, played) - self.dropped_games)

    def score_game(self, finishes: Mapping[int, Finish]) -> dict[int, GameScore]:
        """Those who share a place share the points of all the places that they fill."""
        table = self.place_points or range(len(finishes), 0, -1)
        sharing = Counter(finish.place for finish in finishes.values())
        worth = {place: sum(table[place - 1 :][:n]) / n for place, n in sharing.items()}
        return {
            entrant: GameScore(
                place,
                kills if self.kill_points else None,
                worth[place] + self.kill_points * (kills or 0),
            )
            for entrant, (place, kills) in finishes.items()
        }

    def standings(
        self,
        entrants: Iterable[int],
        games: Mapping[int, Mapping[int, Finish]],
        barred: Iterable[int] = (),
    ) -> list[SeriesStanding]:
        """Best first. `games` is by number, and each game by entrant."""
        cards: dict[int, dict[int, GameScore]] = {entrant: {} for entrant in entrants}
        for number in sorted(games):
            for entrant, score in self.score_game(games[number]).items():
                cards[entrant][number] = score
        for card in cards.values():
            best_first = sorted(card, key=lambda number: -card[number].points)
            for number in best_first[self.counted_games(len(games)) :]:
                card[number] = card[number]._replace(dropped=True)
        unranked = {*barred, *(entrant for entrant, card in cards.items() if not card)}
        ranks = shared_ranks({e: _key(c, games) for e, c in cards.items() if e not in unranked})
        return [
            SeriesStanding(entrant, ranks.get(entrant), _total(cards[entrant]), cards[entrant])
            for entrant in (*ranks, *(each for each in cards if each in unranked))
        ]


def _total(card: Mapping[int, GameScore]) -> float:
    # Rounded so that three thirds tie with one.
    return round(float(sum(score.points for score in card.values() if not score.dropped)), 6)


def _key(card: Mapping[int, GameScore], games: Iterable[int]) -> SortKey:
    """Points; then most wins, most second places and so on; then the latest game that differs."""
    places = [card[n].place if n in card else inf for n in sorted(games, reverse=True)]
    return -_total(card), *sorted(places), *places
