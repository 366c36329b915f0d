"""Who played: choosing them, and the address that carries them to the result form."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from urllib.parse import urlencode

from django.core.exceptions import BadRequest
from django.http import QueryDict
from django.urls import reverse
from django.utils.translation import gettext as _

from contests.models import Category, Player
from contests.reports.accounts import in_order
from contests.reports.filing import MAX_PLAYERS
from contests.reports.recent import recent_company
from contests.results import Result, SideResult
from ratings.queries.lookups import player_at, players_matching

# No player's address has a tilde in it.
GUEST = "~guest"
MOST_LISTED = 40
MOST_TEAMS = 6
MOST_GUESTS = 5
ONE, TEAMS, FREE_FOR_ALL = "one", "teams", "all"


def seen_by(player: Player, result: Result) -> Result:
    """With the player's side first, and the player first in it."""
    sides = result.sides
    result = in_order(result, sorted(sides, key=lambda side: player not in side.players))
    own, *others = result.sides
    own = replace(own, players=sorted(own.players, key=lambda each: each != player))
    return replace(result, sides=[own, *others])


def form_address(
    category: Category, sides: Sequence[SideResult], after: datetime | None = None
) -> str:
    teams = [",".join([p.slug for p in side.players] + [GUEST] * side.guests) for side in sides]
    values = {"category": category.slug, "side": teams, "after": [stamp(after)] if after else []}
    return f"{reverse('report')}?{urlencode(values, doseq=True, safe=',')}"


def read_sides(query: QueryDict) -> list[SideResult]:
    teams = [team.split(",") for team in query.getlist("side")]
    if len(teams) < 2 or sum(map(len, teams)) > MAX_PLAYERS:
        raise BadRequest(_("A report has two sides or more, and at most %d players.") % MAX_PLAYERS)
    return [
        SideResult([player_at(slug) for slug in team if slug != GUEST], 1, guests=team.count(GUEST))
        for team in teams
    ]


def stamp(moment: datetime) -> str:
    # Rounded up, so that a match at that very moment is not after it.
    return str(int(moment.timestamp()) + bool(moment.microsecond))


def read_stamp(text: str | None) -> datetime | None:
    seconds = _number(text, 0, 10**10)
    return datetime.fromtimestamp(seconds, UTC) if seconds else None


def _number(text: str | None, least: int, most: int) -> int:
    plain = text and text.isascii() and text.isdecimal() and len(text) < 12
    return min(max(int(text or 0) if plain else least, least), most)


def shape_of(sides: Sequence[SideResult]) -> str:
    if any(side.size > 1 for side in sides):
        return TEAMS
    return ONE if len(sides) == 2 else FREE_FOR_ALL


@dataclass
class Picker:
    """The list of players to choose from. Side 1 is the player's own."""

    player: Player
    category: Category
    shape: str
    query: QueryDict
    search: str

    def __post_init__(self) -> None:
        asked = _number(self.query.get("teams"), 2, MOST_TEAMS) + ("add-team" in self.query)
        self.teams = min(asked, MOST_TEAMS)
        self.numbers = range(1, self.teams + 1) if self.shape == TEAMS else range(2, 3)
        picks = {
            _number(name[1:], 0, 2**31): _number(self.query.get(name), 0, self.teams)
            for name in self.query
            if name.startswith("p")
        }
        others = Player.objects.exclude(pk=self.player.pk).order_by("search_key", "pk")
        picked = others.filter(pk__in=[pk for pk, side in picks.items() if side])
        self.picked = {each: picks[each.pk] for each in picked}
        self.guests = {n: _number(self.query.get(f"g{n}"), 0, MOST_GUESTS) for n in self.numbers}

    def groups(self) -> tuple[list[tuple[str, list[tuple[Player, int]]]], bool]:
        """Each heading's players, with the side picked for them, and whether there are more."""
        recent = [] if self.search else recent_company(self.player, self.category)[:MOST_LISTED]
        rest = players_matching(self.search).exclude(pk__in=[p.pk for p in (self.player, *recent)])
        others = list(rest[: MOST_LISTED + 1])
        listed = {*recent, *others[:MOST_LISTED]}
        groups = [
            (_("Chosen"), [each for each in self.picked if each not in listed]),
            (_("Recent"), recent),
            (_("Everyone else") if recent else _("Players"), others[:MOST_LISTED]),
        ]
        rows = [(title, [(p, self.picked.get(p, 0)) for p in found]) for title, found in groups]
        return [group for group in rows if group[1]], len(others) > MOST_LISTED

    def sides(self) -> list[SideResult]:
        if self.shape != TEAMS:
            players = [SideResult([each], 1) for each in (self.player, *self.picked)]
            return players + [SideResult([], 1, guests=1)] * self.guests[2]
        teams = defaultdict(list, {1: [self.player]})
        for each, number in self.picked.items():
            teams[number].append(each)
        sides = (SideResult(teams[n], 1, guests=self.guests[n]) for n in self.numbers)
        return [side for side in sides if side.size]
