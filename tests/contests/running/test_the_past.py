"""Nothing that an organiser does now rewrites what was decided before."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from datetime import date, timedelta
from random import Random

import pytest
from django.core.exceptions import ValidationError
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from contests.formats import FORMATS
from contests.formats.cards import NO_SCORES, PLAYED, TableResult
from contests.models import Contest, Match, Revision, Submission
from contests.results import correct_match, result_of
from contests.running import lifecycle
from contests.running.dates import UndatedRound, date_round, day_of
from contests.running.groups import order_group
from contests.running.recording import Remedy, checking_brackets
from contests.running.rounds import pair_next_round
from contests.running.series import read_series
from contests.running.substitutes import field_players, remove_substitute, set_regulars
from contests.running.tournaments import SECOND_WON, lineups
from contests.running.withdrawals import rejoin, withdraw
from contests.transactions import writing
from ratings.queries.standings import read_standings
from tests.contests.running.hall import (
    beats,
    column,
    enter,
    entrant,
    game,
    now_is,
    play_round,
    started,
    teams,
)
from tests.league import assert_exact, day, play, player

pytestmark = pytest.mark.django_db


def test_a_finalist_who_withdraws_gives_a_walkover_in_the_final():
    contest = started("knockout", "ABCDEF")
    play_round(contest)
    play_round(contest)
    withdraw(entrant(contest, "A"))
    lifecycle.finish(contest)
    assert column("rank") == {"B": 1, "A": 2, "C": 3, "D": 3, "E": 5, "F": 5}
    with pytest.raises(ValidationError, match="is finished"):
        withdraw(entrant(contest, "B"))


def test_a_win_by_forfeit_outlasts_the_winners_own_withdrawal():
    contest = started("round-robin", "ABCD")
    withdraw(entrant(contest, "D"))
    withdraw(entrant(contest, "A"))
    assert column("points") == {"A": 1, "B": 2, "C": 2, "D": 0}
    rejoin(entrant(contest, "D"))
    assert column("points") == {"A": 0, "B": 1, "C": 1, "D": 1}


def test_rejoining_leaves_the_forfeits_that_play_has_moved_past():
    contest = started("round-robin", "ABCD")
    withdraw(entrant(contest, "D"))
    beats(contest, "B", "C")
    beats(contest, "A", "B")
    rejoin(entrant(contest, "D"))
    assert column("points") == {"A": 2, "B": 1, "C": 0, "D": 0}


@pytest.mark.parametrize(("final_played", "open_rounds"), [(False, [1]), (True, [])])
def test_rejoining_a_knockout_reopens_a_walkover_unless_a_result_needs_it(
    final_played, open_rounds
):
    contest = started("knockout", "ABCD")
    withdraw(entrant(contest, "D"))
    beats(contest, "B", "C")
    if final_played:
        beats(contest, "A", "B")
    rejoin(entrant(contest, "D"))
    assert [table.round for table in now_is(contest).unplayed] == open_rounds


def test_leaving_a_battle_royale_is_going_out_at_that_point():
    contest = started("royale", "ABCDE")
    withdraw(entrant(contest, "E"))
    contest.entrants.filter(pk=entrant(contest, "D").pk).update(out_in=1)
    for name in "DC":
        withdraw(entrant(contest, name))
    assert column("rank") == {"A": 1, "B": 1, "C": 3, "D": 4}


def test_rating_change_is_fixed_at_the_finish_until_one_of_its_own_results_changes():
    contest = started("swiss", "ABCD", tie_breaks=["rating_change"])
    earlier = play(contest.category, "A", "X", played=day(1))
    with writing():  # so that the last results are not yet rated at the finish
        play_round(contest)
        lifecycle.finish(contest)
    assert list(column("rank"))[:2] == ["B", "A"]
    sides = [replace(side, place=3 - side.place) for side in result_of(earlier).sides]
    correct_match(earlier, replace(result_of(earlier), sides=sides))
    Match.objects.update(title="Renamed")
    assert list(column("rank"))[:2] == ["B", "A"]
    beats(contest, "D", "B")
    assert list(column("rank"))[:2] == ["A", "D"]


def renaming_queries(contest, name):
    contest.refresh_from_db()
    contest.name = name
    with CaptureQueriesContext(connection) as queries:
        lifecycle.change_settings(contest)
    return len(queries)


def test_renaming_costs_the_same_at_any_size_and_corrects_no_result():
    contest = started("knockout", "ABCDEFGH")
    beats(contest, "A", "H")
    Match.objects.update(title="Our own title")
    few = renaming_queries(contest, "Cup")
    for _ in range(3):
        play_round(contest)
    revisions = Revision.objects.count()
    assert renaming_queries(contest, "Shield") == few
    assert Revision.objects.count() == revisions
    stages = {f"Shield: {stage}" for stage in ("Quarter-finals", "Semi-finals", "Final")}
    assert set(Match.objects.values_list("title", flat=True)) == {"Our own title", *stages}


def days():
    return [day_of(match.played) for match in Match.objects.order_by("pairing__round")]


def test_rounds_have_their_own_dates():
    first, second, today = date(2024, 10, 2), date(2024, 10, 9), timezone.localdate()
    contest = started("round-robin", "ABC", date=first)
    play_round(contest)
    with pytest.raises(UndatedRound):
        play_round(contest)
    date_round(contest, 2, first)
    play_round(contest)
    date_round(contest, 2, second)
    date_round(contest, 3, today)
    play_round(contest)
    assert days() == [first, second, today]
    contest.date = first - timedelta(days=1)
    lifecycle.change_settings(contest)
    assert days() == [contest.date, second, today]
    for impossible in (date(2024, 1, 1), today + timedelta(days=9)):
        with pytest.raises(ValidationError):
            date_round(contest, 2, impossible)
    assert_exact()


def test_a_new_date_moves_every_round_of_the_first_day_and_passes_no_other():
    contest = started("round-robin", "ABC", date=date(2024, 10, 2))
    date_round(contest, 2, contest.date)
    date_round(contest, 3, date(2024, 10, 9))
    for _ in range(3):
        play_round(contest)
    contest.date = date(2024, 10, 3)
    lifecycle.change_settings(contest)
    assert days() == [date(2024, 10, 3), date(2024, 10, 3), date(2024, 10, 9)]
    contest.date = date(2024, 10, 10)
    with pytest.raises(ValidationError, match="Round 3 is dated before"):
        lifecycle.change_settings(contest)


class Organiser:
    """Each action returns what it may change: a table's position, or an entrant's id."""

    def __init__(self, contest, rng):
        self.pk, self.rng = contest.pk, rng

    @property
    def contest(self):
        return Contest.objects.get(pk=self.pk)

    def someone(self, **filters):
        entrants = self.contest.entrants.order_by("pk")
        return self.rng.choice(entrants.filter(**filters) or entrants)

    def result(self, *, again=False):
        contest = self.contest
        if contest.is_series:
            return self.game(again=again)
        if not contest.is_tournament:
            return self.line(self.someone())
        tournament = now_is(contest)
        tables = list(tournament.tables.values()) if again else tournament.unplayed
        if not tables:
            return pair_next_round(contest, tournament.last_round + 1)
        position = self.rng.choice(tables).position
        result = self.rng.choice([*list(TableResult)[:3] * 3, *TableResult, None])
        scores = NO_SCORES
        if result and (games := tournament.best_of(position)):
            winner_first = games // 2 + 1, self.rng.randint(0, games // 2 + 1)  # at times too many
            scores = winner_first[::-1] if result in SECOND_WON else winner_first
        enter(contest, position, result, scores=scores, remedy=self.rng.choice([None, *Remedy]))
        return position

    def best_of(self):
        contest, games = self.contest, self.rng.choice([1, 3, 5])
        name = self.rng.choice(["best_of", "final_best_of", "best_of_by_round"])
        contest.settings[name] = {"2": games} if name == "best_of_by_round" else games
        lifecycle.change_settings(contest)

    def group_order(self):
        group = self.rng.choice(now_is(self.contest).groups)
        places = {each.entrant: self.rng.random() for each in group.standings}
        ruling = self.rng.choice([places, None])
        order_group(self.contest, group.name, ruling, self.rng.choice([None, *Remedy]))
        return 0, 0  # before the knockout, all of which it may change

    def game(self, *, again):
        series = read_series(self.contest)
        number = self.rng.choice([*series.games]) if again and series.games else series.next_number
        field = [each for each in series.entrants.values() if not each.entrant.withdrawn]
        present = self.rng.sample(field, max(0, len(field) - self.rng.randrange(2)))
        game(series.contest, [[p.name for p in each.players] for each in present], number)
        return number, 1

    def line(self, one):
        value = self.rng.randint(1, 4)
        if self.contest.rules.is_judged:
            run = {"problem": value, "minute": value, "verdict": "AC", "score": value}
            Submission.objects.create(entrant=one, **run)
        else:
            setattr(one, self.contest.rules.ranked_by[0], value)
            one.save()
        return one.pk

    def correction(self):
        return self.result(again=True)

    def void(self):
        if matches := lifecycle.matches_of(self.contest).order_by("pk"):
            match = self.rng.choice(matches)
            position = (
                self.contest.pairings.filter(match=match).values_list("round", "table").first()
            )
            with checking_brackets([match.pk], Remedy.VOID):
                correct_match(match, replace(result_of(match), status="void"))
            return position
        return None

    def withdrawal(self):
        withdraw(self.someone())

    def rejoining(self):
        rejoin(self.someone(withdrawn=True))

    def late_entry(self):
        lifecycle.enter_players(self.contest, [player(f"Late {self.rng.randrange(3)}")])

    def picked(self, team):
        (lineup,) = lineups([team])
        return [each.pk for each in self.rng.sample(lineup.squad, len(lineup.players))]

    def substitution(self):
        contest = self.contest
        if not (contest.is_tournament and (tables := list(now_is(contest).tables.values()))):
            return None
        table = self.rng.choice(tables)
        team = self.rng.choice([table.first, table.second]).entrant
        field_players(team, table.round, self.picked(team))
        return table.position

    def new_regulars(self):
        team = self.someone()
        set_regulars(team, self.picked(team))

    def release(self):
        (lineup,) = lineups([self.someone()])
        for substitute in lineup.substitutes[:1]:
            remove_substitute(lineup.entrant, substitute)

    def finish(self):
        (lifecycle.finish if self.contest.is_live else lifecycle.reopen)(self.contest)


def counted(contest):
    """The played results that the standings rest on, by position or by entrant."""
    if contest.is_series:
        rows = read_standings(contest)
        assert [row.rank for row in rows] == [row.lineup.entrant.rank for row in rows]
        return {
            (number, 1): {row.lineup.pk: row.games[number] for row in rows if row.games[number]}
            for number in rows[0].games
        }
    if not contest.is_tournament:
        ranked = (row for row in read_standings(contest)[:] if row.rank)
        lines = {
            r.lineup.pk: (r.solved, r.points, r.out_in, r.lineup.entrant.place) for r in ranked
        }
        return {pk: line for pk, line in lines.items() if any(line)}
    tournament = now_is(contest)
    return {
        position: (table.match_id, table.result, table.first.pk, table.second.pk)
        for position, table in tournament.tables.items()
        if table.result and tournament.cards[table.first.pk][table.round - 1].outcome in PLAYED
    }


def rated_players(contest):
    """By position, where each table or game is a match."""
    seated = contest.pairings.exclude(match=None)
    found = defaultdict(set)
    for *position, pk in seated.values_list("round", "table", "match__participants__player"):
        found[tuple(position)].add(pk)
    return found


def downstream(slots, position):
    """This slot of a bracket, and the later ones that it feeds."""
    reached, found = set(), set()
    if slots and position and position[0] < slots[0].round:  # in a group, which feeds them all
        return {slot.position for slot in slots}
    for slot in slots:
        if slot.position == position or reached & set(slot.entrants):
            reached.update(slot.entrants)
            found.add(slot.position)
    return found


@pytest.mark.parametrize("seed", [0, 1, "teams"])
@pytest.mark.parametrize("format_", FORMATS)
def test_a_played_result_leaves_the_standings_only_with_one_that_it_depends_on(format_, seed):
    rng = Random(f"{format_} {seed}")
    begin = teams if seed == "teams" else started
    organiser = Organiser(begin(format_, "ABCDEF"[: rng.randint(5, 6)]), rng)
    actions = ["result"] * 6 + ["withdrawal", "rejoining"] * 2
    actions += ["correction", "void", "late_entry", "finish"]
    if FORMATS[format_].is_tournament:
        actions += ["result", "result", "best_of"] + ["group_order"] * FORMATS[format_].has_groups
    if seed == "teams":
        actions += ["result", "result", "substitution", "new_regulars"] * 3 + ["release"]
    most = 0
    for step in range(30):
        contest, action, changed = organiser.contest, rng.choice(actions), None
        before, rated = counted(contest), rated_players(contest)
        slots = now_is(contest).slots if contest.is_tournament else []
        with suppress(ValidationError), writing():
            changed = getattr(organiser, action)()
        after = counted(organiser.contest)
        lost = {key for key in before if after.get(key) != before[key]}
        if action in ("substitution", "new_regulars", "release"):
            assert not lost, (step, action)
        lost |= {at for at, now in rated_players(contest).items() if rated.get(at, now) != now}
        assert lost <= {changed, *downstream(slots, changed)}, (step, action)
        most = max(most, len(after))
    assert most >= 2
    assert_exact()
