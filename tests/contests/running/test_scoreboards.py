from dataclasses import replace

import pytest
from django.core.exceptions import ValidationError
from django.db.models import ProtectedError

from contests.models import Contest, Match, Participant, Submission
from contests.results import correct_match, result_of
from contests.running import lifecycle
from tests.contests.running.hall import column, draft, entrant, started
from tests.league import assert_exact, category, day, ratings

pytestmark = pytest.mark.django_db


def submit(contest, name, *runs):
    for minute, verdict in runs:
        own = entrant(contest, name)
        Submission.objects.create(entrant=own, problem="A", minute=minute, verdict=verdict)


def places():
    return dict(Participant.objects.values_list("player__name", "place"))


@pytest.fixture
def contest():
    contest = started("icpc", "ABCD")
    submit(contest, "A", (10, "WA"), (20, "WA"), (30, "AC"))
    submit(contest, "B", (40, "AC"))
    submit(contest, "C", (50, "CE"))
    lifecycle.finish(contest)
    return contest


def test_it_is_one_match_without_those_who_submitted_nothing(contest):
    assert places() == {"B": 1, "A": 2, "C": 3}
    assert set(ratings(contest.category)) == set("ABC")


def test_a_rejudge_ranks_and_rates_again(contest):
    assert column("penalty")["A"] == 70
    Submission.objects.filter(minute=10).update(verdict="AC")
    assert column("penalty")["A"] == 10
    assert places() == {"A": 1, "B": 2, "C": 3}
    assert ratings(contest.category) == {"A": 1520, "B": 1500, "C": 1480}


def test_a_disqualification_ranks_and_rates_again(contest):
    contest.entrants.filter(members__player__name="B").update(disqualified=True)
    assert ratings(contest.category) == {"A": 1520, "C": 1480}
    assert_exact()


def test_the_penalty_is_settable_afterwards(contest):
    Contest.objects.update(settings={"penalty_minutes": 1})
    assert column("penalty") == {"A": 32, "B": 40, "C": 0}


def test_only_a_finished_contest_is_rated_whatever_happens_to_others(contest):
    other = draft("EF", slug="draft", format="icpc")
    submit(other, "E", (1, "AC"))
    submit(other, "F", (2, "AC"))
    Submission.objects.filter(minute=10).update(verdict="AC")
    assert set(ratings(contest.category)) == set("ABC")
    lifecycle.start(other)
    lifecycle.reopen(contest)
    assert (Match.objects.count(), ratings(contest.category)) == (0, {})


def test_its_match_cannot_be_made_to_disagree_with_it(contest):
    match, before = Match.objects.get(), places()
    fewer = replace(result_of(match), sides=result_of(match).sides[1:])
    with pytest.raises(ValidationError, match="come from the standings"):
        correct_match(match, fewer)
    with pytest.raises(ValidationError, match="come from the standings"):
        Participant.objects.filter(place=1).update(place=9)
    with pytest.raises(ProtectedError):
        match.delete()
    assert places() == before


def test_a_void_match_stays_void_through_a_rejudge(contest):
    Match.objects.update(status="void")
    Submission.objects.filter(minute=10).update(verdict="AC")
    assert (Match.objects.get().status, ratings(contest.category)) == ("void", {})


def test_the_contest_moves_with_its_match(contest):
    other = category("other")
    Match.objects.update(category=other, played_at=day(3))
    Submission.objects.filter(minute=10).update(verdict="AC")
    assert Contest.objects.values_list("category", "started_at").get() == (other.pk, day(3))
    assert Match.objects.values_list("category", "played_at").get() == (other.pk, day(3))


def test_a_contest_that_nobody_played_cannot_be_finished():
    contest = started("icpc", "AB")
    with pytest.raises(ValidationError, match="nothing can be rated"):
        lifecycle.finish(contest)
    assert Contest.objects.get().state == "running"


def test_a_battle_royale_ties_those_out_together():
    contest = started("royale", "ABCD")
    for name, round_ in {"A": 1, "B": 2, "C": 2}.items():
        contest.entrants.filter(pk=entrant(contest, name).pk).update(out_in=round_)
    lifecycle.finish(contest)
    assert places() == {"D": 1, "B": 2, "C": 2, "A": 4}
