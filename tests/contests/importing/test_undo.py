from datetime import timedelta

import pytest
from django.core.exceptions import ValidationError
from django.urls import reverse
from django.utils import timezone

from arena_site.imports.results import undo_import
from arena_site.server import worker
from contests.core.progress import no_progress
from contests.importing import saving
from contests.models import (
    Category,
    Import,
    Match,
    Participant,
    Player,
    Receipt,
    Revision,
    StartingRating,
)
from contests.models.audit import Action
from contests.players.anonymising import anonymise
from tests import league
from tests.contests.importing.logs import CLEAN, log, ratings


def undo(source=None):
    undo_import(no_progress, (source or Import.objects.latest("pk")).pk)
    league.assert_exact()


def is_bare():
    models = Match, Participant, Player, Category, Receipt, StartingRating
    return not any(model._base_manager.exists() for model in models)


def test_undo_leaves_nothing_and_the_file_can_be_imported_again(load):
    load(CLEAN)
    undo()
    assert is_bare()
    assert "Matches added: 6" in load(CLEAN)
    assert Player.objects.filter(slug="dmitri").exists()


def test_players_that_others_use_stay_until_those_go_too(load):
    load(CLEAN)
    first = Import.objects.get()
    league.play(Category.objects.get(), "Zoë", "Eve")
    load(log("winner,loser", "Dmitri,Fay"))
    undo(first)
    assert set(ratings()) == {"Zoë", "Eve", "Dmitri", "Fay"}
    undo()
    assert set(Player.everything.values_list("name", flat=True)) == {"Zoë", "Eve"}


def test_an_anonymised_name_does_not_return_after_undo(load):
    load(CLEAN)
    anonymise(league.player("Zoë"))
    undo()
    load(CLEAN)
    assert len(ratings()) == 4
    assert "Zoë" not in ratings()


def test_an_import_and_its_undo_are_one_line_each_in_the_audit_trail(load):
    load(CLEAN)
    undo()
    actions = Revision.objects.order_by("pk").values_list("action", flat=True)
    assert list(actions) == [Action.IMPORTED, Action.IMPORT_UNDONE]


def test_rows_that_a_later_file_found_in_place_are_added_again(load):
    load(log("p1,p2,score1,score2", "Ann,Bob,3,1"))
    first = Import.objects.get()
    load(log("winner,loser", "Ann,Bob"))
    undo(first)
    assert "Matches added: 1" in load(log("winner,loser", "Ann,Bob"))


def test_undo_names_the_later_files_that_lose_matches(load, admin_client):
    load(CLEAN)
    first = Import.objects.get()
    load(CLEAN + "2025-04-06,Eve,Zoë,1,0\n")
    load("date,winner,loser\n2025-03-01,Zoë,Björn\n")
    page = admin_client.get(first.get_absolute_url())
    assert [count for _import, count in page.context["later"]] == [6, 1]
    assert ">Club<" in admin_client.get(reverse("admin:contests_import_changelist")).text
    assert "Import that file again" in undo_import(no_progress, first.pk)["message"]
    assert "Matches added: 6" in load(CLEAN + "2025-04-06,Eve,Zoë,1,0\n")


def test_undo_puts_replaced_matches_back(load):
    load(CLEAN)
    before = ratings()
    load(CLEAN.replace("Björn,Chloé", "Björn,Chloe"), "--changed", "replace")
    undo()
    assert ratings() == before
    assert Player.everything.count() == 4
    assert "Matches already on the site: 6" in load(CLEAN)


def test_undo_of_a_roster_puts_ratings_and_ids_back(load):
    load(CLEAN)
    load("name,rating\nZoë,1700\n", command="import_players")
    before = ratings()
    load("name,id,rating\nZoë,1,1900\nDmitri,2,1200\nEve,3,1000\n", command="import_players")
    undo()
    assert ratings() == before
    assert list(Player.everything.values_list("external_id", flat=True)) == [None] * 4


def test_an_import_is_unseen_until_done_and_a_failure_leaves_nothing(load, monkeypatch):
    def fail(saver):
        assert (Match.everything.count(), Match.objects.count(), Player.objects.count()) == (
            6,
            0,
            0,
        )
        raise KeyError

    monkeypatch.setattr(saving.Saver, "_publish", fail)
    with pytest.raises(KeyError):
        load(CLEAN)
    assert is_bare()


@pytest.fixture
def killed(load):
    """What an import leaves when its process dies just before it is shown."""
    load(CLEAN)
    Import.objects.update(state="pending", seen_at=timezone.now() - timedelta(minutes=1))


def test_the_worker_clears_away_a_killed_import(killed, run_jobs):
    worker.sweep()
    run_jobs()
    assert is_bare()
    assert Import.objects.get().state == "failed"


def test_a_killed_import_can_be_run_again_without_a_worker(killed, load):
    assert "Matches added: 6\nPlayers created: 4" in load(CLEAN)
    assert Match.everything.count() == 6


def test_undo_waits_for_an_import_under_way(load):
    load(CLEAN)
    source = Import.objects.get()
    Import.objects.create(file_name="long.csv", seen_at=timezone.now())
    with pytest.raises(ValidationError, match="under way"):
        undo(source)
