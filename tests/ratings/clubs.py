"""Stored categories with something to find in them."""

from datetime import timedelta
from itertools import combinations

from contests.models import Match, Participant, StartingRating
from contests.transactions import writing
from tests.league import category, day, play, player
from tests.ratings.engine.histories import duels

REGULARS = ["Bo", "Cy", "Di", "Ed"]


def club_with_home_advantage(count=400):
    club, past = category("league", "glicko2", 5), duels(count, spread=150, advantage=110)
    players = [player(f"Team {number}") for number in range(20)]
    with writing():
        matches = Match.objects.bulk_create(
            Match(category=club, played_at=day(1) + timedelta(hours=m.id), first_side=1)
            for m in past
        )
        Participant.objects.bulk_create(
            Participant(
                match=match, player=players[s.players[0]], side=n, place=s.place, score=s.score
            )
            for match, source in zip(matches, past, strict=True)
            for n, s in enumerate(source.sides, 1)
        )
    return club


def settled_club(ratings=None):
    """Ann, at 1800, and four regulars at 1500 who have met each other."""
    club = category(provisional=5)
    with writing():
        for name, rating in (ratings or {"Ann": 1800, **dict.fromkeys(REGULARS, 1500)}).items():
            StartingRating.objects.create(
                category=club, player=player(name), rating=rating, deviation=50, matches=40
            )
        for pair in combinations(REGULARS, 2):
            play(club, *pair, played=day(1))
    return club


def throw(club, count=12, first_day=2):
    with writing():
        return [play(club, REGULARS[n % 4], "Ann", played=day(first_day + n)) for n in range(count)]
