"""Two years of results in one of the demo's categories."""

from datetime import UTC, datetime, timedelta
from random import Random
from statistics import fmean

from arena_site.demo.games import Game
from arena_site.demo.members import Member
from contests.models import Category, Match, Participant
from contests.results import midnight
from ratings.categories import create_category

LENGTH = timedelta(days=730)
# Between two sides, this much luck gives about the odds that the ratings assume.
LUCK = 200
FIRST_SIDE_ADVANTAGE = 30
STATUS_WEIGHTS = {Match.Status.PLAYED: 197, Match.Status.FORFEIT: 1, Match.Status.UNRATED: 2}


def create_history(game: Game, members: list[Member], now: datetime, random: Random) -> None:
    category = create_category(
        name=game.name, slug=game.slug, preset=game.preset, provisional=game.provisional
    )
    category.description, category.lower_score_wins = game.description, game.lower_score_wins
    category.save()
    regulars = random.sample(members, game.players)
    knack = {member.player.pk: random.gauss(0, 90) for member in regulars}
    matches, finishes = [], []
    for number in range(1, game.matches + 1):
        elapsed = (number - random.random() / 2) / game.matches
        match = _match(game, category, now - (1 - elapsed) * LENGTH, random)
        teams = _teams(game, regulars, elapsed, random)
        forms = [
            fmean(m.talent + m.growth * elapsed + knack[m.player.pk] for m in team)
            + random.gauss(0, LUCK)
            for team in teams
        ]
        forms[0] += FIRST_SIDE_ADVANTAGE if game.has_first_side else 0
        places, scores = game.outcome(forms, random)
        matches.append(match)
        finishes.append(zip(teams, places, scores, strict=True))
    Match.objects.bulk_create(matches)
    Participant.objects.bulk_create(
        Participant(match=match, player=member.player, side=side, place=place, score=score)
        for match, finish in zip(matches, finishes, strict=True)
        for side, (team, place, score) in enumerate(finish, 1)
        for member in team
    )


def _match(game: Game, category: Category, moment: datetime, random: Random) -> Match:
    moment = moment.replace(second=0, microsecond=0)
    return Match(
        category=category,
        played_at=moment if game.time_known else midnight(moment.date(), UTC),
        time_known=game.time_known,
        status=random.choices(list(STATUS_WEIGHTS), list(STATUS_WEIGHTS.values()))[0],
        first_side=1 if game.has_first_side else None,
    )


def _teams(game: Game, members: list[Member], elapsed: float, random: Random) -> list[list[Member]]:
    present = [member for member in members if member.joined <= elapsed <= member.left]
    # A draw without replacement in which keener members tend to come first.
    present.sort(key=lambda member: random.expovariate(member.keenness))
    size, count = game.team_size, random.randint(*game.sides)
    return [present[side * size : (side + 1) * size] for side in range(count)]
