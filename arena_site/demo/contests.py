"""One contest of each kind for the demo. The Swiss and the double elimination are under way."""

from datetime import datetime, time, timedelta
from random import Random

from django.utils import timezone
from django.utils.text import slugify

from arena_site.demo.history import NAMES
from contests.formats.cards import NO_SCORES, TableResult
from contests.formats.scoring import Verdict
from contests.formats.series import POINTS_PRESETS
from contests.models import Category, Contest, Player, Submission
from contests.models.contests import SignUp
from contests.results import Result, SideResult
from contests.running import lifecycle
from contests.running.dates import date_rounds_from
from contests.running.lifecycle import enter_players, enter_team, grant_bye
from contests.running.recording import enter_result
from contests.running.rounds import pair_next_round
from contests.running.series import read_series, record_game
from contests.running.sign_up import enter_oneself, set_checked_in
from contests.running.substitutes import add_substitute
from contests.running.tournaments import Table, read_tournament
from contests.set_scores import Sets, SetScore, sets_won, turned
from contests.transactions import writing
from ratings.boards import Boards
from ratings.categories import create_category
from ratings.queries.contest_ratings import seeding_ratings
from ratings.queries.lookups import read_ledgers

TEAMS = ["Off by One", "Null Pointers", "Greedy Geese", "The Invariants", "Heap of Trouble"]


def create_events(now: datetime, random: Random) -> None:
    demo = _Demo(now, random)
    with writing():
        demo.knockout()
        demo.round_robin()
        demo.royale()
        demo.series()
        demo.coding_contests()
        demo.swiss()
        demo.upcoming()
        demo.double_elimination()
        demo.groups()


class _Demo:
    def __init__(self, now: datetime, random: Random) -> None:
        self.today, self.random = timezone.localdate(now), random

    def draft(
        self, name: str, category: str, days_ago: int, description: str = "", **settings: object
    ) -> Contest:
        return Contest.objects.create(
            name=name,
            slug=slugify(name),
            category=Category.objects.get(slug=category),
            date=self.today - timedelta(days=days_ago),
            description=description,
            settings=settings,
        )

    def regulars(self, category: str, count: int) -> list[Player]:
        (ledger,) = read_ledgers(category__slug=category)
        ranked = [standing.player_id for standing in Boards([ledger]).of(ledger.pk).ranked()[:]]
        return list(Player.objects.filter(pk__in=self.random.sample(ranked, count)).order_by("pk"))

    def start(self, contest: Contest, format_: str, size: int) -> None:
        enter_players(contest, self.regulars(contest.category.slug, size))
        lifecycle.start(contest, format=format_, ratings=seeding_ratings(contest))
        if contest.is_tournament and not contest.started_at:
            date_rounds_from(read_tournament(contest), 1, contest.date)

    def play_round(self, contest: Contest, *, draws: float, leave: int = 0) -> None:
        tournament = read_tournament(contest)
        tables = tournament.tables_of(tournament.current_round)
        for table in tables[leave:]:
            result, scores = self.result(table, draws), NO_SCORES
            sets: Sets = ()
            if games := tournament.best_of(table.position):
                sets = self.sets(games)
                sets = sets if result is TableResult.FIRST_WINS else turned(sets)
                scores = sets_won(sets)
            elif not draws:
                losing = self.random.randrange(3, 10)
                scores = (11, losing) if result is TableResult.FIRST_WINS else (losing, 11)
            enter_result(tournament, table.position, result, scores=scores, sets=sets)

    def sets(self, best_of: int) -> Sets:
        """From the winner's side."""
        won, *rest = (SetScore(11, self.random.randrange(3, 10)) for _ in range(best_of))
        earlier = [*rest[: best_of // 2], *turned(tuple(rest[best_of // 2 :]))]
        earlier = earlier[: self.random.randint(best_of // 2, best_of - 1)]
        return (*self.random.sample(earlier, len(earlier)), won)

    def result(self, table: Table, draws: float) -> TableResult:
        if self.random.random() < draws:
            return TableResult.DRAW
        favourite_first = (table.first.entrant.seed or 0) < (table.second.entrant.seed or 0)
        upset = self.random.random() < 0.25
        return TableResult.FIRST_WINS if favourite_first != upset else TableResult.SECOND_WINS

    def play_out(self, contest: Contest, *, draws: float) -> None:
        while read_tournament(contest).unplayed:
            self.play_round(contest, draws=draws)
        lifecycle.finish(contest)

    def knockout(self) -> None:
        contest = self.draft(
            "Table Tennis Cup", "table-tennis", 9, third_place=True, best_of=3, final_best_of=5
        )
        self.start(contest, "knockout", 13)
        self.play_out(contest, draws=0)

    def double_elimination(self) -> None:
        description = "Lose twice and you are out."
        contest = self.draft("Second Chance Open", "table-tennis", 0, description)
        self.start(contest, "double-elimination", 11)
        for _round in range(3):
            self.play_round(contest, draws=0)

    def groups(self) -> None:
        contest = self.draft("Table Tennis Masters", "table-tennis", 20, groups=3)
        self.start(contest, "groups-then-knockout", 11)
        self.play_out(contest, draws=0)

    def round_robin(self) -> None:
        contest = self.draft("Champions' All-Play-All", "chess", 16)
        self.start(contest, "round-robin", 6)
        self.play_out(contest, draws=0.3)

    def swiss(self) -> None:
        description = "Five rounds of rapid, paired by the Dutch system as soon as a round ends."
        settings = {"rounds": 5, "dutch": True, "first_colour": "White", "time_control": "15 + 10"}
        contest = self.draft("Club Rapid Open", "chess", 0, description, **settings)
        self.start(contest, "swiss", 19)
        grant_bye(contest.entrants.get(seed=7), 2)
        for number in (2, 3, 4):
            self.play_round(contest, draws=0.2)
            pair_next_round(contest, number)
        self.play_round(contest, draws=0.2, leave=4)

    def royale(self) -> None:
        contest = self.draft("Last Kart Standing", "kart-racing", 5)
        self.start(contest, "royale", 11)
        order = self.random.sample(list(contest.entrants.order_by("pk")), 10)
        for entrant, round_ in zip(order, [1, 1, 1, 2, 2, 3, 3, 4, 5, 6], strict=True):
            entrant.out_in = round_
            entrant.save()
        lifecycle.finish(contest)

    def series(self) -> None:
        scoring = {"games": 5, "place_points": POINTS_PRESETS["Kart cup"], "dropped_games": 1}
        contest = self.draft(
            "Five Circuits Cup", "kart-racing", 3, "Five races; the best four count.", **scoring
        )
        self.start(contest, "series", 8)
        field = [lineup.players for lineup in read_series(contest).entrants.values()]
        for absent in (0, 0, 1, 0, 0):
            order = self.random.sample(field, len(field) - absent)
            sides = [SideResult(players, place) for place, players in enumerate(order, start=1)]
            record_game(contest, Result(category=contest.category, sides=sides))
        lifecycle.finish(contest)

    def announced(self, name: str, category: str, days_ahead: int, **columns: object) -> Contest:
        evening = datetime.combine(self.today + timedelta(days=days_ahead), time(19))
        start = timezone.make_aware(evening)
        return Contest.objects.create(
            name=name,
            slug=slugify(name),
            category=Category.objects.get(slug=category),
            sign_up=SignUp.OPEN,
            planned_start=start,
            entries_close=start - timedelta(minutes=15),
            **columns,
        )

    def upcoming(self) -> None:
        """The member whom the demo logs in can enter one, and is invited to a team in the other."""
        member, *others = (Player.objects.get(name=name) for name in NAMES[:10])
        blitz = self.announced("Blitz Night", "chess", 1, cap=12, check_in_opens=timezone.now())
        for entrant in enter_players(blitz, others)[::2]:
            set_checked_in(entrant, present=True)
        doubles = self.announced("Doubles Cup", "table-tennis", 10, cap=8, team_size=2)
        add_substitute(enter_team(doubles, others[:2], "Net Gains"), others[2])
        enter_team(doubles, others[3:5])
        enter_oneself(doubles, others[5], team="Top Spinners", mates=[member])

    def coding_contests(self) -> None:
        create_category(name="Coding", slug="coding", preset="expected-rank", provisional=2)
        coders = self.regulars("chess", 15)
        solo = self.draft("Puzzle Marathon", "coding", 30)
        enter_players(solo, coders)
        teams = self.draft("Team Code Sprint", "coding", 12)
        for number, name in enumerate(TEAMS):
            enter_team(teams, coders[number :: len(TEAMS)], name)
        for contest, format_ in ((solo, "points"), (teams, "icpc")):
            lifecycle.start(contest, format=format_)
            self.submit(contest)
            lifecycle.finish(contest)

    def submit(self, contest: Contest) -> None:
        runs = []
        for entrant in contest.entrants.order_by("pk"):
            skill, minute = self.random.uniform(0.6, 1), 0
            for difficulty, problem in enumerate("ABCDEF"):
                for _attempt in range(self.random.randrange(difficulty < 4, 4)):
                    minute += self.random.randrange(4, 12 + 4 * difficulty)
                    solved = self.random.random() < skill - difficulty / 9
                    run = Submission(entrant=entrant, problem=problem, minute=minute)
                    run.verdict = Verdict.ACCEPTED if solved else Verdict.WRONG_ANSWER
                    if contest.rules.scores_runs:
                        run.score = 100 if solved else self.random.randrange(0, 80, 10)
                    runs.append(run)
                    if solved:
                        break
        Submission.objects.bulk_create(runs)
