from datetime import date

import pytest
from django.core.exceptions import ValidationError

from contests.formats.cards import TableResult
from contests.models import Match, StartingRating
from contests.running import lifecycle
from contests.running.lifecycle import (
    enter_players,
    enter_team,
    grant_bye,
    remove_entrant,
)
from contests.running.rounds import pair_next_round, seat_together, swap_seats, undo_round
from contests.running.withdrawals import withdraw
from ratings.queries.contest_ratings import seeding_ratings
from tests.contests.running.hall import (
    beats,
    column,
    draft,
    enter,
    entrant,
    exported,
    now_is,
    pairs,
    play_round,
    started,
    table_of,
)
from tests.league import assert_exact, category, player, ratings

pytestmark = pytest.mark.django_db


def ids(contest, *names):
    return [entrant(contest, name).pk for name in names]


def test_seeding_follows_ratings_and_newcomers_stand_at_the_start_rating():
    contest = draft("ABCD")
    for name, rating in {"A": 1400, "C": 1900, "D": 1600}.items():
        StartingRating.objects.create(category=contest.category, player=player(name), rating=rating)
    lifecycle.start(contest, format="swiss", ratings=seeding_ratings(contest))
    assert "".join(map(str, now_is(contest).entrants.values())) == "CDBA"


def test_pairing_twice_makes_one_round_and_changes_no_standing():
    contest = started("swiss", "ABCDE")
    play_round(contest)
    before = exported()
    pair_next_round(contest, 2)
    pair_next_round(contest, 2)
    assert now_is(contest).last_round == 2
    assert contest.pairings.filter(round=2).count() == 3
    assert exported() == before


def test_a_round_waits_for_every_result():
    contest = started("swiss", "ABCD")
    beats(contest, "A", "C")
    with pytest.raises(ValidationError, match="D and B have no result"):
        pair_next_round(contest, 2)


def test_a_no_show_gives_the_point_and_moves_no_rating():
    contest = started("swiss", "AB")
    enter(contest, (1, 1), TableResult.SECOND_BY_FORFEIT)
    assert column("points") == {"B": 1, "A": 0}
    assert ratings(contest.category) == {}


def test_it_says_so_when_no_round_is_legal():
    contest = started("swiss", "ABCD", rounds=5)
    assert now_is(contest).planned_rounds == 3
    with pytest.raises(ValidationError, match="no round 4"):
        grant_bye(entrant(contest, "A"), 4)
    play_round(contest)
    for name in "BD":
        withdraw(entrant(contest, name))
    with pytest.raises(ValidationError, match="Round 2 cannot be paired"):
        pair_next_round(contest, 2)
    lifecycle.finish(contest)
    assert contest.state == "finished"


def test_late_entry_withdrawal_and_a_requested_bye():
    contest = started("swiss", "ABCDEF")
    play_round(contest)
    enter_players(contest, [player("G")])
    for name in "ABF":
        grant_bye(entrant(contest, name), 2)
    withdraw(entrant(contest, "F"))
    grant_bye(entrant(contest, "G"), 1)
    pair_next_round(contest, 2)
    assert sorted(sum(pairs(contest, 2), ())) == list("CDEG")
    play_round(contest)
    assert [column("points")[name] for name in "AFG"] == [1.5, 0, 0.5]
    with pytest.raises(ValidationError, match="already paired"):
        grant_bye(entrant(contest, "C"), 2)
    with pytest.raises(ValidationError, match="Withdraw them instead"):
        remove_entrant(entrant(contest, "G"))


def test_a_latecomer_can_play_the_entrant_with_the_bye():
    contest = started("swiss", "ABC")
    enter_players(contest, [player("D")])
    seat_together(contest, 1, *ids(contest, "C", "D"))
    assert pairs(contest, 1) == [("A", "B"), ("C", "D")]
    assert not now_is(contest).pairing_byes


def test_swapping_by_hand_keeps_the_rules():
    contest = started("swiss", "ABCD")
    swap_seats(contest, 1, *ids(contest, "B", "C"))
    assert pairs(contest, 1) == [("A", "B"), ("D", "C")]
    swap_seats(contest, 1, *ids(contest, "A", "B"))
    assert pairs(contest, 1)[0] == ("B", "A")
    play_round(contest)
    with pytest.raises(ValidationError, match="has a result"):
        swap_seats(contest, 1, *ids(contest, "A", "C"))
    pair_next_round(contest, 2)
    before = pairs(contest, 2)
    with pytest.raises(ValidationError, match="already met"):
        swap_seats(contest, 2, *ids(contest, "B", "C"))
    assert pairs(contest, 2) == before


def test_only_an_unplayed_round_can_be_undone():
    contest = started("swiss", "ABCD")
    play_round(contest)
    pair_next_round(contest, 2)
    beats(contest, "A", "B")
    with pytest.raises(ValidationError, match="has results"):
        undo_round(contest, 2)
    enter(contest, table_of(contest, "A", "B").position, None)
    undo_round(contest, 2)
    assert (now_is(contest).last_round, Match.objects.count()) == (1, 2)


def test_a_correction_keeps_the_match_and_replays():
    contest = started("swiss", "AB")
    beats(contest, "A", "B")
    match = Match.objects.get()
    beats(contest, "B", "A")
    assert Match.objects.values_list("pk", "played_at").get() == (match.pk, match.played_at)
    assert ratings(contest.category) == {"A": 1480, "B": 1520}


def test_a_void_match_scores_for_nobody_and_a_deleted_one_reopens_the_contest():
    contest = started("swiss", "AB")
    beats(contest, "A", "B")
    lifecycle.finish(contest)
    Match.objects.update(status="void")
    assert (column("points"), now_is(contest).contest.state) == ({"A": 0, "B": 0}, "finished")
    Match.objects.all().delete()
    assert now_is(contest).contest.state == "running"


def test_rating_change_can_be_a_tie_break():
    contest = draft("ABCD", tie_breaks=["rating_change"])
    StartingRating.objects.create(category=contest.category, player=player("A"), rating=2000)
    lifecycle.start(contest, format="swiss")
    play_round(contest)
    assert column("rank") == {"B": 1, "A": 2, "C": 3, "D": 4}


def test_teams_play_as_sides():
    contest = draft("")
    enter_team(contest, [player("A"), player("B")], "Reds")
    enter_team(contest, [player("C"), player("D")])
    lifecycle.start(contest, format="swiss")
    beats(contest, "C & D", "Reds")
    assert ratings(contest.category) == {"A": 1480, "B": 1480, "C": 1520, "D": 1520}


def test_a_round_robin_forfeits_what_a_leaver_has_left():
    contest = started("round-robin", "ABCD")
    play_round(contest)
    withdraw(entrant(contest, "A"))
    beats(contest, "C", "D")
    beats(contest, "B", "D")
    lifecycle.finish(contest)
    assert column("points") == {"B": 3, "C": 2, "A": 1, "D": 0}


def test_matches_follow_a_past_contest_to_another_date_and_category():
    contest = started("round-robin", "AB", date=date(2024, 5, 1))
    play_round(contest)
    assert Match.objects.get().played == date(2024, 5, 1)
    contest.date, contest.category = date(2024, 6, 2), category("blitz")
    lifecycle.change_settings(contest)
    assert Match.objects.get(category=contest.category).played == date(2024, 6, 2)
    assert_exact()


def test_deleting_a_contest_takes_its_matches_and_ratings_with_it():
    contest = started("swiss", "ABCD")
    play_round(contest)
    lifecycle.delete_contest(contest)
    assert (Match.objects.count(), ratings(contest.category)) == (0, {})
