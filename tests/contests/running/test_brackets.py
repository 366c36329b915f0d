"""Double elimination and groups as stored contests."""

import os
from contextlib import suppress
from dataclasses import replace
from datetime import date, timedelta
from random import Random

import pytest
from django.core.exceptions import ValidationError
from django.utils import timezone

from contests.formats.cards import TableResult
from contests.models import Match
from contests.results import correct_match, result_of
from contests.running import lifecycle
from contests.running.dates import date_round, date_rounds_from, day_of
from contests.running.groups import order_group
from contests.running.recording import Remedy, ResultsDependOnIt, checking_brackets
from contests.running.withdrawals import rejoin, withdraw
from contests.transactions import writing
from tests.contests.running.hall import (
    beats,
    column,
    draft,
    enter,
    entrant,
    exported,
    now_is,
    pairs,
    started,
    table_of,
)
from tests.contests.running.test_the_past import Organiser
from tests.league import assert_exact

pytestmark = pytest.mark.django_db

DOUBLE, GROUPS = "double-elimination", "groups-then-knockout"


def play_rounds(contest, count=20):
    """Whoever comes first in the alphabet wins. Two may meet more than once here."""
    with writing():
        for _ in range(count):
            tournament = now_is(contest)
            for table in tournament.unplayed:
                if table.round == tournament.current_round:
                    first = str(table.first) < str(table.second)
                    result = TableResult.FIRST_WINS if first else TableResult.SECOND_WINS
                    enter(contest, table.position, result)
            if not tournament.unplayed:
                return


def wins_at(contest, number, result=TableResult.FIRST_WINS, **options):
    position = next(slot.position for slot in now_is(contest).slots if slot.table == number)
    enter(contest, position, result, **options)


def assert_rated_in_order(contest):
    tournament = now_is(contest)
    order = list(Match.objects.order_by("played_at", "pk").values_list("pk", flat=True))
    played = [table for table in tournament.tables.values() if table.result]
    for table in (each for each in played if each.round in tournament.bracket_rounds):
        own = {table.first.pk, table.second.pk}
        mates = {
            e.entrant for pk in own if tournament.groups for e in tournament.group_of[pk].standings
        }
        for earlier in (each for each in played if each.round < table.round):
            through = own if earlier.round in tournament.bracket_rounds else mates
            if through & {earlier.first.pk, earlier.second.pk}:
                assert order.index(earlier.match_id) < order.index(table.match_id)


def test_a_grand_final_corrected_after_its_reset_asks_about_the_reset():
    contest = started(DOUBLE, "ABC")
    play_rounds(contest, 3)
    wins_at(contest, 4, TableResult.SECOND_WINS)
    wins_at(contest, 5, TableResult.SECOND_WINS)
    lifecycle.finish(contest)
    assert column("rank") == {"B": 1, "A": 2, "C": 3}
    with pytest.raises(ResultsDependOnIt, match="second match") as question:
        wins_at(contest, 4)
    assert question.value.remedies == [Remedy.VOID, Remedy.KEEP]
    wins_at(contest, 4, remedy=Remedy.VOID)
    assert column("rank") == {"A": 1, "B": 2, "C": 3}
    assert now_is(contest).contest.state == "finished"
    assert_exact()


def test_a_hand_over_follows_both_entrants_through_both_brackets():
    contest = started(DOUBLE, "ABCDE")
    play_rounds(contest)
    assert column("rank") == {"A": 1, "B": 2, "C": 3, "D": 4, "E": 5}
    beats(contest, "E", "D", remedy=Remedy.HAND_OVER)
    assert column("rank") == {"A": 1, "B": 2, "C": 3, "E": 4, "D": 5}
    assert (now_is(contest).strays, Match.objects.count()) == ([], 8)
    assert_exact()


def test_a_leaver_gives_a_walkover_in_both_brackets():
    contest = started(DOUBLE, "ABCD")
    play_rounds(contest, 1)
    withdraw(entrant(contest, "A"))
    play_rounds(contest)
    assert column("rank") == {"B": 1, "C": 2, "A": 3, "D": 4}


def test_a_table_is_dated_after_its_feeders_whatever_its_round_says():
    first_day = date(2024, 10, 2)
    contest = started(DOUBLE, "ABCD", date=first_day)
    play_rounds(contest, 1)
    date_rounds_from(now_is(contest), 3, first_day)
    wins_at(contest, 4)  # the winners' final, before the losers' first round
    date_round(contest, 2, timezone.localdate())
    play_rounds(contest)
    assert_rated_in_order(contest)
    with pytest.raises(ValidationError, match=r"\(Losers’ final\) cannot have been played before"):
        date_round(contest, 4, first_day)
    final = Match.objects.order_by("played_at", "pk").last()
    with pytest.raises(ValidationError, match="which leads to it"):
        correct_match(final, replace(result_of(final), played=first_day))


def test_a_knockout_that_was_stored_out_of_order_can_be_corrected_and_put_right():
    contest = started("knockout", "ABCD")
    play_rounds(contest)
    *semi_finals, final = Match.objects.order_by("pk")
    Match.objects.filter(pk=final.pk).update(played_at=timezone.now() - timedelta(days=2))
    final.refresh_from_db()
    correct_match(final, replace(result_of(final), title="Decider"))
    for match in semi_finals:
        correct_match(match, replace(result_of(match), played=final.played_at - timedelta(days=1)))
    assert_rated_in_order(contest)
    with pytest.raises(ValidationError, match="which leads to it"):
        correct_match(match, replace(result_of(match), played=timezone.now()))


def test_a_walkover_that_turns_out_to_have_been_played_is_rated_before_the_next_table():
    contest = started("knockout", "ABCD")
    withdraw(entrant(contest, "D"))
    play_rounds(contest)
    Match.objects.update(played_at=timezone.now() - timedelta(hours=1))
    beats(contest, "A", "D")
    assert_rated_in_order(contest)
    assert_exact()


def test_the_best_of_each_group_cross_over_and_the_rest_rank_by_their_place():
    contest = started(GROUPS, "ABCDEFG", third_place=True)  # ADE and BCFG
    play_rounds(contest, 3)
    assert pairs(contest, 4) == [("A", "C"), ("B", "D")]
    with pytest.raises(ValidationError, match="cannot be drawn"):
        enter(contest, (4, 1), TableResult.DRAW)
    play_rounds(contest)
    lifecycle.finish(contest)
    assert column("rank") == {"A": 1, "B": 2, "C": 3, "D": 4, "E": 5, "F": 5, "G": 7}
    assert exported()[2] == {
        "rank": "3",
        "player": "C",
        "group": "B",
        "group_place": "2",
        "points": "2.0",
    }
    assert {"Open: Group B, round 1", "Open: Final"} < {m.title for m in Match.objects.all()}


def test_the_first_groups_winners_have_the_byes():
    contest = started(GROUPS, "ABCDEF", groups=3)
    play_rounds(contest, 1)
    assert {name for pair in pairs(contest, 2) for name in pair} == set("CDEF")
    play_rounds(contest)
    assert Match.objects.count() == now_is(contest).rules.plan(6).matches == 8


def test_a_tie_at_the_line_goes_by_seed_until_the_organiser_rules():
    contest = started(GROUPS, "ABC")
    for winner, loser in ("AB", "BC", "CA"):
        beats(contest, winner, loser)
    assert (pairs(contest, 4), now_is(contest).groups[0].by_seed) == ([("A", "B")], True)
    order_group(contest, "A", {entrant(contest, name).pk: n for n, name in enumerate("CAB")})
    assert (pairs(contest, 4), now_is(contest).groups[0].by_seed) == ([("C", "A")], False)
    order_group(contest, "A", None)
    assert pairs(contest, 4) == [("A", "B")]


@pytest.mark.parametrize(("rounds", "final"), [(2, ("B", "C")), (3, ("A", "B"))])
def test_who_leaves_before_their_group_ends_makes_room_and_after_it_gives_a_walkover(rounds, final):
    contest = started(GROUPS, "ABCD")
    play_rounds(contest, rounds)
    withdraw(entrant(contest, "A"))
    play_rounds(contest)
    assert (pairs(contest, 4), column("rank")["B"]) == ([final], 1)
    rejoin(entrant(contest, "A"))
    assert (pairs(contest, 4), now_is(contest).strays) == ([final], [])


def test_who_leaves_after_going_out_in_a_group_keeps_their_place():
    contest = started(GROUPS, "ABCD")
    play_rounds(contest, 3)
    withdraw(entrant(contest, "C"))
    assert column("rank") == {"A": 1, "B": 1, "C": 3, "D": 4}


def test_a_correction_that_moves_a_qualifier_asks_even_if_they_have_yet_to_play():
    contest = started(GROUPS, "ABCDEF")  # ADE and BCF
    play_rounds(contest, 3)
    beats(contest, "A", "C")
    with pytest.raises(ResultsDependOnIt, match="Group A, place 2: E instead of D") as question:
        beats(contest, "E", "D")
    assert question.value.remedies == [Remedy.KEEP_DRAW, Remedy.REDRAW]
    beats(contest, "E", "D", remedy=Remedy.REDRAW)
    assert pairs(contest, 4) == [("A", "C"), ("B", "E")]
    enter(contest, table_of(contest, "C", "F").position, TableResult.DRAW)  # C is still second
    assert pairs(contest, 4) == [("A", "C"), ("B", "E")]


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ({"groups": 3}, "at least two entrants"),
        ({"groups": 2, "qualifiers": 3}, "smallest group"),
        ({"qualifiers": 1}, "must go through"),
    ],
)
def test_settings_that_do_not_suit_the_field_are_refused(settings, reason):
    with pytest.raises(ValidationError, match=reason):
        lifecycle.start(draft("ABCDE", **settings), format=GROUPS)


@pytest.mark.parametrize(
    ("settings", "reason"), [({"groups": 2}, "are drawn"), ({"qualifiers": 3}, "has begun")]
)
def test_settings_cannot_move_those_who_are_seated(settings, reason):
    contest = started(GROUPS, "ABCD")
    play_rounds(contest)
    contest.settings = settings
    with pytest.raises(ValidationError, match=reason):
        lifecycle.change_settings(contest)


class BracketOrganiser(Organiser):
    def remedy(self):
        return self.rng.choice([None, *Remedy])

    def match(self):
        return self.rng.choice(lifecycle.matches_of(self.contest).order_by("pk") or [None])

    def deletion(self):
        if match := self.match():
            with checking_brackets([match.pk], self.remedy()):
                match.delete()

    def new_date(self):
        round_ = self.rng.randint(1, now_is(self.contest).last_round)
        date_round(self.contest, round_, timezone.localdate() - timedelta(self.rng.randrange(4)))

    def new_time(self):
        if match := self.match():
            played = day_of(match.played) - timedelta(self.rng.randrange(2))
            correct_match(match, replace(result_of(match), played=played))

    def ruling(self):
        for group in now_is(self.contest).groups[:1]:
            places = {each.entrant: self.rng.random() for each in group.standings}
            order_group(self.contest, "A", self.rng.choice([places, None]), self.remedy())


@pytest.mark.parametrize("seed", range(6 if os.environ.get("CI") else 1))
@pytest.mark.parametrize("format_", [DOUBLE, GROUPS])
def test_no_action_leaves_a_result_adrift_or_out_of_order_and_every_event_can_end(format_, seed):
    rng = Random(f"{format_} {seed}")
    contest = started(
        format_, "ABCDEFG"[: rng.randint(4, 7)], date=timezone.localdate() - timedelta(3)
    )
    date_rounds_from(now_is(contest), 1, None)
    organiser = BracketOrganiser(contest, rng)
    actions = ["result"] * 14 + ["correction"] * 5 + ["rejoining", "new_date"] * 2
    actions += ["withdrawal", "void", "deletion", "new_time", "ruling"]
    with writing():
        for step in range(70):
            action = rng.choice(actions)
            with suppress(ValidationError), writing():
                getattr(organiser, action)()
            assert not now_is(contest).strays, (step, action)
            assert_rated_in_order(contest)
        while unplayed := now_is(contest).unplayed:
            try:
                enter(contest, unplayed[0].position, TableResult.FIRST_WINS, remedy=Remedy.VOID)
            except ResultsDependOnIt as question:
                enter(
                    contest,
                    unplayed[0].position,
                    TableResult.FIRST_WINS,
                    remedy=question.remedies[0],
                )
        lifecycle.finish(contest)
    assert all(slot.winner.settled for slot in now_is(contest).slots)
    assert_rated_in_order(contest)
    assert_exact()
