from django.db import connection
from django.test.utils import CaptureQueriesContext

from contests.players.merging import merge_players
from ratings.fingerprints import board_fingerprint, start_counting_writes
from ratings.models import CategoryRules
from tests.league import category, play, player


def test_a_boards_fingerprint_reads_no_match_and_follows_results_but_not_rules(db):
    chess = category()
    play(chess, "Ann", "Bob")
    start_counting_writes(chess.pk)
    with CaptureQueriesContext(connection) as queries:
        first = board_fingerprint(chess.pk)
    assert not [query for query in queries if "contests_match" in query["sql"]]

    CategoryRules.objects.update(provisional_matches=3)
    assert board_fingerprint(chess.pk) == first
    merge_players(duplicate=player("Bob"), survivor=player("Robert"))
    assert board_fingerprint(chess.pk) != first
