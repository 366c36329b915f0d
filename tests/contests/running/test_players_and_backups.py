"""Merging, anonymising and restoring, seen from a contest."""

import pytest

from contests.audit.restoring import restore_match
from contests.models import Match, Revision
from contests.models.audit import Action
from contests.players.anonymising import anonymise
from contests.players.merging import merge_players, undo_merge
from contests.running import lifecycle
from tests.contests.running.hall import column, play_round, started, table_of
from tests.league import assert_exact, player

pytestmark = pytest.mark.django_db


@pytest.fixture(params=["swiss", "knockout", "royale"])
def finished(request):
    """Ann Lee has beaten Bob."""
    contest = started(request.param, ["Ann Lee", "Bob"])
    if contest.is_tournament:
        play_round(contest)
    else:
        contest.entrants.filter(members__player__name="Bob").update(out_in=1)
    lifecycle.finish(contest)
    return contest


def test_a_merged_player_keeps_their_result_and_gets_it_back(finished):
    merge = merge_players(duplicate=player("Ann Lee"), survivor=player("Anne"))
    assert column("rank") == {"Anne": 1, "Bob": 2}
    undo_merge(merge)
    assert column("rank") == {"Ann Lee": 1, "Bob": 2}
    finished.refresh_from_db()
    assert (finished.state, Match.objects.count()) == ("finished", 1)
    assert_exact()


def test_an_anonymised_player_keeps_their_rank_without_their_name(finished, client):
    name = anonymise(player("Ann Lee")).name
    assert column("rank") == {name: 1, "Bob": 2}
    assert "Ann Lee" not in client.get("/contests/open/").text


def test_a_deleted_match_that_is_restored_returns_to_its_bracket():
    contest = started("knockout", "ABCD")
    play_round(contest)
    play_round(contest)
    Match.objects.filter(pk=table_of(contest, "A", "D").match_id).delete()
    restore_match(Revision.objects.get(action=Action.DELETED))
    assert column("rank") == {"A": 1, "B": 2, "C": 3, "D": 3}
