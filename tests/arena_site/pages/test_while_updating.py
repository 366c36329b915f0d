"""Every page stands while the ledger lags behind the results, whatever happened to them."""

from dataclasses import replace

import pytest

from contests.importing.undoing import hide
from contests.models import Import, Match, Player
from contests.players.merging import merge_players
from contests.results import correct_match
from contests.transactions import writing
from ratings.engine.rules import PRESETS
from ratings.ledger import replay
from tests import league
from tests.arena_site.pages.visiting import read, walk
from tests.contests.running import hall
from tests.league import category, day, play, player


def delete_a_player_and_their_matches(chess, go):
    Match.objects.filter(participants__player=player("Dee")).delete()
    player("Dee").delete()


def move_everything(chess, go):
    chess.matches.filter(title="").update(category=go, played_at=day(0))


def change_who_played(chess, go):
    for match in chess.matches.filter(title=""):
        correct_match(match, league.result(chess, "Cy", ["Eve", "Fay"], "Bob", played=day(9)))


def change_the_rules(chess, go):
    chess.rules.adopt(replace(PRESETS["elo"], provisional_matches=50))


def merge(chess, go):
    merge_players(duplicate=player("Dee"), survivor=player("Cy"))


def undo_the_import(chess, go):
    hide(Import.objects.get())


@pytest.mark.parametrize(
    "write",
    [
        delete_a_player_and_their_matches,
        move_everything,
        change_who_played,
        change_the_rules,
        merge,
        undo_the_import,
    ],
)
def test_the_last_complete_board_is_shown_and_no_page_breaks(
    client, db, tmp_path, monkeypatch, write
):
    with writing():
        chess, go = category("chess", "glicko2"), category("go")
        for number, sides in enumerate(
            [("Ann", "Bob"), ("Dee", "Ann"), (["Ann", "Dee"], "Bob"), ("Cy", "Ann")]
        ):
            play(chess, *sides, played=day(number + 1))
    (tmp_path / "file.csv").write_text(
        "date,winner,loser\n2025-01-07,Ann,Gil\n2025-01-08,Gil,Bob\n"
    )
    league.command("import_results", tmp_path / "file.csv", "--category", "chess")
    contest = hall.started("round-robin", ["Ann", "Bob"])
    hall.enter(contest, *next((p, hall.TableResult.DRAW) for p in hall.now_is(contest).tables))
    before = league.board(chess).ranked()[:]
    profiles = [
        each.get_absolute_url() for each in Player.objects.filter(name__in=["Ann", "Bob", "Cy"])
    ]

    monkeypatch.setattr(replay, "MOST_ENTRIES", 0)
    write(chess, go)

    assert league.board(chess).ranked()[:] == before
    assert "Updating" in read(client, "/categories/chess/")
    night = "/categories/chess/club-night/?player=ann&player=cy&make=pairs"
    # The last complete ledger still names Dee, whose address leads to Cy once they are merged.
    visited = walk(client, night, may_be_gone="^/matches/|gil|^/players/dee/")
    assert set(profiles) <= {address.partition("?")[0] for address in visited}
