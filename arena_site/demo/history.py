"""The demo's players, its games and their generated matches."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from random import Random
from statistics import fmean
from typing import NamedTuple

from contests.models import Match, Participant, Player
from contests.results import SideResult, midnight, places_from_scores
from ratings.categories import create_category
from ratings.seasons.periods import Length

NAMES = [
    "Ada Thornbury", "Bashir Oyelaran", "Carmen Izaguirre", "Dmitri Valkonen",
    "Eilidh Strachan", "Farida Benhaddou", "Gustavo Peçanha", "Hana Vondráková",
    "Ivo Marangoni", "Jun Takamine", "Kwame Ansong", "Leilani Kahananui",
    "Mateusz Żurawiec", "Nadia Ferreyra", "Oisín Ó Dálaigh", "Priya Raghunathan",
    "Quentin Desrosiers", "Rosa Lindqvist", "Samir Haddadin", "Tamsin O'Rourke",
    "Uma Venkataraman", "Viggo Søndergaard", "Wanjiru Kamotho", "Xavier Muñoz",
    "Yasemin Karagöz", "Zoë Whitlock", "林晓舟", "Алина Ветрова", "Νίκος Αστερίου",
    "ليلى النجار", "佐倉 みのり", "한서윤", "नेहा वर्मा", "נועם ברקאי", "Trần Minh Khuê",
    "Þóra Eldjárn", "Arlo Pemberton", "Beatriz Quintela", "Cyrus Daneshvar",
    "Delphine Achterberg", "Emeka Nwachukwu", "Freya Holloway", "Giorgi Lomidze",
    "Halima Warsame", "Isidro Balagtas", "Johanna Weißkopf", "Kit Marlowe-Reyes",
    "Lucian Brâncoveanu", "Maeve Tolliver", "Nikhil Sarkar", "Odile Fontenay",
    "Pita Taufahema", "Renske van Oord", "Silas Okonjo", "Tove Arnesen",
    "Ulises Paredes", "Vera Kalnins", "Wren Ashdown", "Тарас Гайовий", "周明远",
    "ธนา ศรีสุข", "Yara Sabbagh", "Zsófia Kertész", "Anouk Belrose",
]  # fmt: skip
# In the order of the names. A few have given none.
COUNTRIES = (
    "GB NG ES FI GB MA BR CZ IT JP GH US PL ES IE IN FR SE -- IE IN DK KE ES TR GB CN -- GR EG JP "
    "KR IN IL VN IS GB BR -- NL NG GB GE -- PH DE US RO IE IN FR NZ NL NG NO ES LV GB UA CN TH -- "
    "HU FR"
)
ORGANISATIONS = ["Harbour Works", "Mill Lane School", "Old Town", "Weir Street Library", ""]

# From each side's form on the day, in rating points: their places, and their scores if kept.
Outcome = tuple[list[int], Sequence[float | None]]

LENGTH = timedelta(days=730)
# Between two sides, this much luck gives about the odds that the ratings assume.
LUCK = 200
FIRST_SIDE_ADVANTAGE = 30
STATUS_WEIGHTS = {Match.Status.PLAYED: 197, Match.Status.FORFEIT: 1, Match.Status.UNRATED: 2}


@dataclass(frozen=True)
class Member:
    player: Player
    talent: float  # in rating points from the average
    growth: float  # points gained over the whole history
    keenness: float
    # When they came and went, as shares of the whole history.
    joined: float
    left: float


def _player(number: int, name: str) -> Player:
    country = COUNTRIES.split()[number].strip("-")
    organisation = ORGANISATIONS[number % len(ORGANISATIONS)]
    return Player.objects.create(name=name, country=country, organisation=organisation)


def create_members(random: Random) -> list[Member]:
    return [
        Member(
            _player(number, name),
            random.gauss(0, 170),
            random.gauss(20, 110),
            random.uniform(0.5, 2.5),
            *_stay(number, random),
        )
        for number, name in enumerate(NAMES)
    ]


def _stay(number: int, random: Random) -> tuple[float, float]:
    if number % 8 == 3:  # left over a year ago, and so is inactive
        return 0, random.uniform(0.36, 0.47)
    if number % 8 == 6:  # has only just come, and so is provisional
        return random.uniform(0.9, 0.97), 1
    return (random.uniform(0.1, 0.6) if number % 4 == 1 else 0), 1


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
    side_names: tuple[str, str] | None = None
    lower_score_wins: bool = False
    time_known: bool = True
    thrown: int = 0
    seasons: str = ""


GAMES = [
    Game(
        name="Chess",
        slug="chess",
        description="Rapid games, 15 minutes each. White is listed first.",
        preset="adaptive",
        provisional=10,
        matches=1800,
        players=64,
        outcome=chess,
        side_names=("White", "Black"),
        seasons=Length.QUARTERLY,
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
        seasons=Length.MONTHLY,
    ),
    Game(
        name="Table football",
        slug="table-football",
        description="Two against two, first to 10.",
        preset="adaptive-scores",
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
        seasons=Length.YEARLY,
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


class Played(NamedTuple):
    match: Match
    sides: list[SideResult]


class GameHistory:
    """One category's matches, unsaved. Time runs from 0, two years ago, to 1, which is now."""

    def __init__(self, game: Game, members: list[Member], now: datetime, random: Random) -> None:
        self.game, self.now, self.random = game, now, random
        self.category = category = create_category(
            name=game.name,
            slug=game.slug,
            preset=game.preset,
            provisional=game.provisional,
            seasons=game.seasons,
        )
        if game.side_names:
            category.first_side_name, category.second_side_name = game.side_names
            category.save()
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
            forms[0] += FIRST_SIDE_ADVANTAGE if game.side_names else 0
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
            first_side=1 if self.game.side_names else None,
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
