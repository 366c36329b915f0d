"""Two years of results in the demo's categories."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from random import Random
from statistics import fmean
from typing import NamedTuple

from arena_site.demo.games import Game
from arena_site.demo.members import Member
from contests.models import Match, Participant
from contests.results import SideResult, midnight
from ratings.categories import create_category

LENGTH = timedelta(days=730)
# Between two sides, this much luck gives about the odds that the ratings assume.
LUCK = 200
FIRST_SIDE_ADVANTAGE = 30
STATUS_WEIGHTS = {Match.Status.PLAYED: 197, Match.Status.FORFEIT: 1, Match.Status.UNRATED: 2}


class Played(NamedTuple):
    match: Match
    sides: list[SideResult]


class Season:
    """One category's matches, unsaved. Time runs from 0, two years ago, to 1, which is now."""

    def __init__(self, game: Game, members: list[Member], now: datetime, random: Random) -> None:
        self.game, self.now, self.random = game, now, random
        self.category = category = create_category(
            name=game.name, slug=game.slug, preset=game.preset, provisional=game.provisional
        )
        category.description, category.lower_score_wins = game.description, game.lower_score_wins
        category.save()
        self.knack = {m: random.gauss(0, 90) for m in random.sample(members, game.players)}

    def __iter__(self) -> Iterator[Played]:
        game, size = self.game, self.game.team_size
        for number in range(1, game.matches + 1):
            when = (number - self.random.random() / 2) / game.matches
            present = self._present(when)
            count = self.random.randint(*game.sides)
            teams = [present[side * size : (side + 1) * size] for side in range(count)]
            forms = [self._skill(team, when) + self.random.gauss(0, LUCK) for team in teams]
            forms[0] += FIRST_SIDE_ADVANTAGE if game.has_first_side else 0
            yield self._played(when, teams, forms)
        yield from self._thrown()

    def _thrown(self) -> Iterator[Played]:
        """A strong player loses on purpose, so that the fair play queue has a case in it."""
        strong = sorted(self._present(1), key=lambda member: -self._skill([member], 1))
        cheat = next(member for member in strong[2:] if not member.joined)
        for number in range(self.game.thrown):
            when = 0.985 + number / 20_000
            opponent = next(member for member in self._present(when) if member != cheat)
            yield self._played(when, [[cheat], [opponent]], [0, self.random.uniform(200, 700)])

    def _present(self, when: float) -> list[Member]:
        """In a random order, in which keener members tend to come first."""
        present = [member for member in self.knack if member.joined <= when <= member.left]
        return sorted(present, key=lambda member: self.random.expovariate(member.keenness))

    def _skill(self, team: list[Member], when: float) -> float:
        return fmean(member.talent + member.growth * when + self.knack[member] for member in team)

    def _played(self, when: float, teams: list[list[Member]], forms: list[float]) -> Played:
        moment = (self.now - (1 - when) * LENGTH).replace(second=0, microsecond=0)
        match = Match(
            category=self.category,
            played_at=moment if self.game.time_known else midnight(moment.date(), UTC),
            time_known=self.game.time_known,
            status=self.random.choices(list(STATUS_WEIGHTS), list(STATUS_WEIGHTS.values()))[0],
            first_side=1 if self.game.has_first_side else None,
        )
        players = [[member.player for member in team] for team in teams]
        return Played(match, list(map(SideResult, players, *self.game.outcome(forms, self.random))))


def store(history: list[Played]) -> None:
    history.sort(key=lambda played: played.match.played_at)
    Match.objects.bulk_create(match for match, _ in history)
    Participant.objects.bulk_create(
        Participant(match=match, player=player, side=number, place=side.place, score=side.score)
        for match, sides in history
        for number, side in enumerate(sides, 1)
        for player in side.players
    )
