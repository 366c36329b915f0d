"""The demo's categories, and how a match in each turns out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from random import Random

from contests.results import places_from_scores

# From each side's form on the day, in rating points: their places, and their scores if kept.
Outcome = tuple[list[int], Sequence[float | None]]


def chess(forms: list[float], random: Random) -> Outcome:
    drawn = abs(forms[0] - forms[1]) < 70
    return ([1, 1] if drawn else places_from_scores(forms, lower_wins=False)), [None, None]


def first_to(target: int) -> Callable[[list[float], Random], Outcome]:
    def play(forms: list[float], random: Random) -> Outcome:
        lead = 2 + int(abs(forms[0] - forms[1]) / 110 + random.random())
        scores = [target if form == max(forms) else max(0, target - lead) for form in forms]
        return places_from_scores(scores, lower_wins=False), scores

    return play


def race(forms: list[float], random: Random) -> Outcome:
    seconds = [round(312 - form / 40, 1) for form in forms]
    return places_from_scores(seconds, lower_wins=True), seconds


def quiz(forms: list[float], random: Random) -> Outcome:
    points = [max(0, round(38 + form / 35)) for form in forms]
    return places_from_scores(points, lower_wins=False), points


@dataclass(frozen=True, kw_only=True)
class Game:
    name: str
    slug: str
    description: str
    preset: str
    provisional: int
    matches: int
    players: int
    outcome: Callable[[list[float], Random], Outcome]
    sides: tuple[int, int] = (2, 2)
    team_size: int = 1
    has_first_side: bool = False
    lower_score_wins: bool = False
    time_known: bool = True
    thrown: int = 0


GAMES = [
    Game(
        name="Chess",
        slug="chess",
        description="Rapid games, 15 minutes each. White is listed first.",
        preset="glicko2",
        provisional=30,
        matches=1800,
        players=64,
        outcome=chess,
        has_first_side=True,
    ),
    Game(
        name="Table tennis",
        slug="table-tennis",
        description="Singles, one game to 11.",
        preset="elo",
        provisional=10,
        matches=1000,
        players=40,
        outcome=first_to(11),
        thrown=15,
    ),
    Game(
        name="Table football",
        slug="table-football",
        description="Two against two, first to 10.",
        preset="elo-steady",
        provisional=10,
        matches=450,
        players=30,
        outcome=first_to(10),
        team_size=2,
    ),
    Game(
        name="Kart racing",
        slug="kart-racing",
        description="Eight laps. The score is the time in seconds.",
        preset="expected-rank",
        provisional=5,
        matches=140,
        players=36,
        outcome=race,
        sides=(5, 10),
        lower_score_wins=True,
    ),
    Game(
        name="Quiz night",
        slug="quiz-night",
        description="Teams of three, drawn from a hat.",
        preset="glicko2",
        provisional=10,
        matches=100,
        players=44,
        outcome=quiz,
        sides=(3, 5),
        team_size=3,
        time_known=False,
    ),
]
