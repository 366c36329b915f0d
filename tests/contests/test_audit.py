import re
from dataclasses import replace
from datetime import date

import pytest
from django.contrib.auth.models import Group
from django.core.exceptions import ValidationError
from django.core.management import call_command

from contests.audit.restoring import restore_match
from contests.models import Import, Match, Participant, Player, Revision, Site
from contests.players.anonymising import anonymise
from contests.players.merging import merge_players
from contests.results import correct_match, result_of
from contests.transactions import writing
from tests import league
from tests.arena_site.api.bots import Bot, duel

TRAIL = "/admin/contests/revision/"


@pytest.fixture
def chess(db):
    return league.category()


def actions():
    return list(Revision.objects.order_by("pk").values_list("action", flat=True))


def places(version):
    return [(side["players"], side["place"]) for side in version["sides"]]


def test_a_correction_is_one_line_with_both_versions(chess):
    match = league.play(chess, "Ann", "Bob", played=league.day(1))
    correct_match(match, league.result(chess, "Ann", "Bob", places=[2, 1], played=league.day(1)))
    correct_match(match, result_of(match))
    ann, bob, revision = league.player("Ann").pk, league.player("Bob").pk, Revision.objects.first()
    assert actions() == ["entered", "corrected"]
    assert places(revision.before) == [([ann], 1), ([bob], 2)]
    assert places(revision.after) == [([ann], 2), ([bob], 1)]


def newcomer(match):
    return Participant(match=match, player=league.player("Di"), side=4, place=4)


@pytest.mark.parametrize(
    ("write", "action"),
    [
        (lambda match: Match.objects.update(status="void"), "voided"),
        (lambda match: Match.objects.update(played_at=league.day(9)), "corrected"),
        (lambda match: match.participants.update(place=1), "corrected"),
        (lambda match: match.participants.last().delete(), "corrected"),
        (lambda match: newcomer(match).save(), "corrected"),
        (lambda match: Participant.objects.bulk_create([newcomer(match)]), "corrected"),
        (lambda match: Match.objects.all().delete(), "deleted"),
        (lambda match: match.delete(), "deleted"),
    ],
)
def test_any_write_from_the_shell_is_on_the_trail_and_can_be_taken_back(chess, write, action):
    details = {"scores": [3, 2.5, 0], "first_side": 2, "neutral": True, "title": "Final"}
    match = league.play(chess, "Ann", "Bob", "Cy", played=league.day(1), **details)
    result, ratings = result_of(match), league.ratings(chess)
    write(match)
    restore_match(Revision.objects.first())
    assert actions() == ["entered", action, "restored"]
    assert (result_of(Match.objects.get()), league.ratings(chess)) == (result, ratings)


def test_a_match_entered_and_changed_in_one_write_is_simply_entered(chess):
    with writing():
        match = league.play(chess, "Ann", "Bob")
        correct_match(match, replace(result_of(match), title="Final"))
    assert actions() == ["entered"]


def test_an_unaudited_write_leaves_no_line(chess):
    match = league.play(chess, "Ann", "Bob")
    with writing() as write:
        write.audited = False
        match.delete()
    assert actions() == ["entered"]


def test_the_trail_says_who_even_after_they_are_deleted(chess, boss, staff):
    Bot(boss.user).record(duel())
    selected = {"action": "delete_selected", "_selected_action": Match.objects.get().pk}
    clerk = staff("view_match", "delete_match", "delete_participant", name="clerk")
    clerk.post("/admin/contests/match/", {**selected, "post": "yes"})
    number = clerk.user.pk
    clerk.user.delete()
    page = boss.get(TRAIL).text
    assert actions() == ["entered", "deleted"]
    assert "boss, with the token “Game server”" in page
    assert f">Deleted login {number}<" in page
    assert "Chess: 1. Ann, 2. Bob" in page


def test_the_trail_is_searched_by_player_login_or_match(chess, boss):
    def found(term):
        lines = boss.get(TRAIL, {"q": term}).context["cl"].result_list
        return [(line.action, line.match_id) for line in reversed(lines)]

    first = league.play(chess, "Zoë Hart", "Bob")
    correct_match(first, league.result(chess, "Cy", "Bob"))
    second = league.play(chess, "Z Hart", "Dee")
    gone = second.pk
    Bot(boss.user).record(duel("Bobby", "Cy"))
    third = Match.objects.latest("pk").pk
    zoes = [("entered", first.pk), ("corrected", first.pk)]
    assert found("zoe") == found("Bob") == found(first.pk) == zoes
    assert found("boss") == [("entered", third)]

    merge_players(duplicate=league.player("Z Hart"), survivor=league.player("Zoë Hart"))
    assert found("Zoë Hart") == [*zoes, ("entered", gone), ("merged", None)]
    second.delete()
    league.player("Dee").delete()
    assert found("dee") == [("entered", gone), ("deleted", gone)]
    anonymous = anonymise(league.player("Zoë Hart"))
    assert found("Zoë Hart") == found("hart") == []
    assert len(found(anonymous.name)) == 6


def test_restoring_from_a_page_that_missed_a_later_change_is_refused(chess, boss):
    match = league.play(chess, "Ann", "Bob")
    correct_match(match, league.result(chess, "Bob", "Ann"))
    url = Revision.objects.first().get_absolute_url()
    seen = re.search(r'name="_seen" value="(.*?)"', boss.get(url).text)[1]
    Match.objects.update(status="void")
    assert "latest change is now" in boss.post(url, {"_seen": seen}, follow=True).text
    assert actions() == ["entered", "corrected", "voided"]


def test_a_deleted_match_returns_to_its_turn_and_its_import(chess):
    source = Import.objects.create(file_name="club.csv", state="done")
    first = league.play(chess, "Ann", "Bob", played=date(2025, 1, 1))
    league.play(chess, "Bob", "Cy", played=date(2025, 1, 1))
    Match.objects.update(source=source)
    pk, ratings = first.pk, league.ratings(chess)
    first.delete()
    site = Site.load()
    site.time_zone = "America/Lima"
    site.save()

    restored = restore_match(Revision.objects.first())
    assert (restored.pk, restored.source) == (pk, source)
    assert result_of(restored).played == date(2025, 1, 1)
    assert league.ratings(chess) == ratings


def test_a_match_of_an_undone_import_is_not_restored(chess):
    league.play(chess, "Ann", "Bob")
    Match.objects.update(source=Import.objects.create(file_name="club.csv", state="done"))
    Match.objects.all().delete()
    Import.objects.update(state="undone")
    with pytest.raises(ValidationError, match="has been undone"):
        restore_match(Revision.objects.first())


def test_a_deleted_player_comes_back_with_their_match(chess):
    league.play(chess, "Ann", "Bob").delete()
    Player.objects.get(name="Ann").delete()
    restore_match(Revision.objects.first())
    assert league.ratings(chess) == {"Ann": 1520, "Bob": 1480}


def test_a_bulk_mistake_is_restored_in_bulk(chess, boss):
    for number in range(1, 4):
        league.play(chess, "Ann", "Bob", played=league.day(number))
    ratings = league.ratings(chess)
    Match.objects.update(status="void")
    Match.objects.all().delete()
    chosen = list(Revision.objects.values_list("pk", flat=True))
    boss.post(TRAIL, {"action": "restore_selected", "_selected_action": chosen})
    assert league.ratings(chess) == ratings


def test_restoring_takes_permission_and_nobody_edits_the_trail(chess, boss, staff):
    league.play(chess, "Ann", "Bob").delete()
    revision = Revision.objects.first()
    url, reader = revision.get_absolute_url(), staff("view_revision")
    assert "1. Ann" in reader.get(url).text
    assert reader.post(url).status_code == 403
    reader.post(TRAIL, {"action": "restore_selected", "_selected_action": revision.pk})
    assert staff("add_match", "change_match", name="blind").post(url).status_code == 403
    assert not Match.objects.exists()
    assert boss.post(f"{TRAIL}{revision.pk}/delete/", {"post": "yes"}).status_code == 403
    assert "is restored" in boss.post(url, follow=True).text


def test_scorekeepers_enter_and_correct_results_and_nothing_else(scorekeeper):
    writes = {name for name in scorekeeper.user.get_all_permissions() if ".view_" not in name}
    assert writes == {"contests.add_match", "contests.change_match"}


def test_migrating_keeps_an_admins_edits_to_the_group(db):
    Group.objects.update(name="Referees")
    Group.objects.get().permissions.clear()
    call_command("migrate", verbosity=0, skip_checks=True)
    assert list(Group.objects.values_list("name", "permissions")) == [("Referees", None)]


@pytest.mark.parametrize("in_bulk", [False, True])
def test_restoring_reports_how_far_the_ratings_moved(db, boss, in_bulk):
    darts = league.category("darts")
    first = league.play(darts, "Ann", "Bob", played=league.day(1))
    league.play(darts, "Bob", "Cy", played=league.day(2))
    first.delete()
    line, admin = Revision.objects.get(action="deleted"), boss
    if in_bulk:
        chosen = {"action": "restore_selected", "_selected_action": line.pk}
        page = admin.post("/admin/contests/revision/", chosen, follow=True)
    else:
        page = admin.post(line.get_absolute_url(), follow=True)
    assert "Darts: ratings moved in 1 later match, and for 3 players." in page.text
