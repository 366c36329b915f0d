"""Who won what: the podiums of finished seasons and contests, and a player's trophies.

Each function takes a few indexed queries on kept rows, and rates nothing.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import NamedTuple

from django.db.models import DateField, QuerySet, Value
from django.db.models.functions import Cast
from django.urls import reverse
from django.utils import timezone

from contests.models import Category, Contest, Member
from contests.models.contests import State
from contests.models.pictures import picture_address
from ratings.engine.tiers import shown
from ratings.ledger.points import micros
from ratings.models import ContestTrophy, SeasonTrophy
from ratings.queries.affiliations import Face
from ratings.queries.recent_results import PODIUM
from ratings.seasons.periods import Period as Period

PLACES = range(1, PODIUM + 1)


@dataclass(frozen=True, slots=True)
class Placed:
    """A player or a team on a podium. Several may share a place."""

    place: int
    players: list[Face]
    team: str = ""
    rating: int | None = None  # in a season, where it is public

    @property
    def name(self) -> str:
        return self.team or " & ".join(player.name for player in self.players)


Podium = list[Placed]  # first place first


def champions(podium: Podium) -> Podium:
    return [each for each in podium if each.place == 1]


def season_address(category: Category, period: Period) -> str:
    return f"{category.get_absolute_url()}seasons/{period.key}/"


def _face_columns(player: str) -> list[str]:
    return [
        f"{player}__{each}" for each in ("name", "slug", "country", "organisation", "picture__key")
    ]


def _face(name: str, slug: str, country: str, organisation: str, picture: str) -> Face:
    return Face(name, slug, country, organisation, picture_address(picture))


def _season_trophies() -> QuerySet[SeasonTrophy]:
    """A bar shows at once, even while a long season waits to be worked out again."""
    return SeasonTrophy.objects.filter(
        season__stop__lte=micros(timezone.now()), player__barred=False
    )


def season_podiums(category_id: int, **filters: object) -> dict[Period, Podium]:
    """Of the finished seasons in which somebody was ranked, the latest first."""
    trophies = _season_trophies().filter(season__category_id=category_id, **filters)
    rows = trophies.order_by("-season__start", "place", "player_id").values_list(
        "season__key", "place", "rating", *_face_columns("player")
    )
    found: dict[str, Podium] = defaultdict(list)
    for key, place, rating, *face in rows:
        found[key].append(Placed(place, [_face(*face)], rating=shown(rating)))
    return {period: podium for key, podium in found.items() if (period := Period.named(key))}


def latest_season_podium(category: Category) -> tuple[Period, Podium] | None:
    if not category.rules.season_length:
        return None
    trophies = _season_trophies().filter(season__category=category).order_by("-season__start")
    return next(
        iter(season_podiums(category.pk, season__in=trophies.values("season")[:1]).items()), None
    )


def contest_podiums(contests: Iterable[Contest]) -> dict[int, Podium]:
    """By contest id, for those that have finished."""
    trophies = ContestTrophy.objects.filter(contest__in=contests)
    rows = trophies.order_by("place", "entrant_id", "entrant__members__pk").values_list(
        *("contest_id", "entrant_id", "place", "entrant__team"),
        *_face_columns("entrant__members__player"),
    )
    found: dict[int, dict[int, Placed]] = defaultdict(dict)
    for contest_id, entrant_id, place, team, *face in rows:
        placed = found[contest_id].setdefault(entrant_id, Placed(place, [], team))
        placed.players.append(_face(*face))
    return {pk: list(podium.values()) for pk, podium in found.items()}


def contest_podium(contest: Contest) -> Podium:
    return contest_podiums([contest]).get(contest.pk, [])


class Medallist(NamedTuple):
    player: Face
    counts: list[int]  # of first, second and third places


class HallOfFame:
    """A category's finished seasons and contests with their podiums, the latest first."""

    def __init__(self, category: Category) -> None:
        self.seasons = list(season_podiums(category.pk).items())
        finished = Contest.objects.filter(category=category, state=State.FINISHED)
        podiums = contest_podiums(finished)
        listed = finished.newest_first().only("name", "slug", "date")
        self.contests = [(each, podiums[each.pk]) for each in listed if each.pk in podiums]

    @cached_property
    def medallists(self) -> list[Medallist]:
        """By first places, then second, then third. Each member of a team has its trophy."""
        counts: dict[Face, list[int]] = defaultdict(lambda: [0] * PODIUM)
        for _won, podium in (*self.seasons, *self.contests):
            for placed in podium:
                for player in placed.players:
                    counts[player][placed.place - 1] += 1
        by_name = sorted(map(Medallist._make, counts.items()))
        return sorted(by_name, key=lambda each: each.counts, reverse=True)


class Trophy(NamedTuple):
    place: int
    day: date  # a season's last, or a contest's first
    name: str
    category: Category
    url: str
    # One of the two is set.
    season: str | None = None
    contest: str | None = None


def trophies_of(player_id: int, categories: Sequence[Category]) -> list[Trophy]:
    """The best places first, and the latest first among those. `categories` are all the site's."""
    seasons = _season_trophies().filter(player_id=player_id)
    entered = Member.objects.filter(player_id=player_id).values("entrant_id")
    contests = ContestTrophy.objects.filter(entrant__in=entered).values_list(
        "place", "contest__category_id", "contest__slug", "contest__name", "contest__date"
    )
    undated = Value(""), Cast(Value(None), DateField())
    rows = contests.union(
        seasons.values_list("place", "season__category_id", "season__key", *undated), all=True
    )
    by_id, found = {category.pk: category for category in categories}, []
    for place, pk, key, name, day in rows:
        if day:
            url = reverse("contest", args=[key])
            found.append(Trophy(place, day, name, by_id[pk], url, contest=key))
        elif period := Period.named(key):
            url = season_address(by_id[pk], period)
            found.append(Trophy(place, period.last_day, period.name, by_id[pk], url, season=key))
    return sorted(found, key=lambda trophy: (trophy.place, -trophy.day.toordinal(), trophy.url))
