import json
import re
from dataclasses import replace

import pytest
from django.contrib.admin.models import CHANGE, LogEntry
from django.db import connection

from contests.audit.restoring import restore_match
from contests.models import Contest, Entrant, Import, Job, Match, Player, Revision, Upload, User
from contests.names import search_key
from contests.players.anonymising import Anonymising, anonymise, carry_out
from contests.players.merging import merge_players
from contests.players.resolver import PlayerResolver, find_or_create_players, find_player
from contests.results import correct_match, result_of
from tests import league
from tests.arena_site.api.bots import Bot, duel


@pytest.fixture
def chess(db):
    return league.category()


def tables_holding(*words):
    found = set()
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            cursor.execute(f'SELECT * FROM "{table}"')
            text = search_key(str(cursor.fetchall()))
            escaped = [json.dumps(word).strip('"').replace("\\", "\\\\") for word in words]
            if any(search_key(word) in text for word in [*words, *escaped]):
                found.add(table)
    return found


def address(player):
    return f"/admin/contests/player/{player.pk}/anonymise/"


def form_of(page, *also):
    """What a browser would send, with the boxes beside these words ticked as well."""
    boxes = re.findall(r'name="change" value="(.*?)"( checked)?>(.*?)</label>', page.text, re.S)
    ticked = [key for key, checked, label in boxes if checked or any(w in label for w in also)]
    return dict(re.findall(r'"hidden" name="(.*?)" value="(.*?)"', page.text)) | {"change": ticked}


def offered(player):
    return {text.old: (text.new, text.sure) for text in Anonymising(player).texts}


def test_no_table_keeps_any_of_the_players_names_or_ids(chess, boss):
    admin, names = boss, ["Quixby", "Vantörk", "Qwixbee", "Zozo", "fide-771", "fide-772"]
    admin.post("/admin/contests/player/add/", {"name": "Zoë Vantörk", "external_id": "fide-771"})
    zoe = Player.objects.get()
    aliases = {"aliases-TOTAL_FORMS": 1, "aliases-INITIAL_FORMS": 0, "aliases-0-name": "Zozo"}
    renamed = {"name": "Zoë Quixby", "external_id": "fide-771", **aliases}
    admin.post(f"/admin/contests/player/{zoe.pk}/change/", renamed)
    login = User.objects.create_superuser("quixby", "quixby@example.org", last_name="Quixby")
    User.objects.filter(pk=login.pk).update(player=zoe)
    bot = Bot(login)
    bot.record(duel("Zozo", "Bob", title="ZOE QUIXBY v Bob"), key="Zoë Quixby 1")
    bot.record(duel({"name": "Zoe Qwixbee", "external_id": "fide-772"}, "Bob"), key="2")
    merge_players(duplicate=find_player("Zoe Qwixbee"), survivor=zoe)
    match = Match.objects.earliest("pk")
    correct_match(match, replace(result_of(match), title="Zoë Vantörk's first"))
    Import.objects.create(file_name="zoe_quixby.csv", state="done")
    Job.objects.create(
        title="Import zoe_quixby.csv",
        error="Zoë Quixby (fide-771) is in this match twice.",
        result={"message": "Is Zoe Qwixbee a duplicate?"},
    )
    added = [{"added": {"name": "starting rating", "object": "Zoë Quixby, Chess"}}]
    LogEntry.objects.log_actions(boss.user.pk, [chess], CHANGE, added)
    Upload.objects.create(file_name="new.csv", size=1, user=boss.user, preview=["Zoë Quixby"])
    cup = Contest.objects.create(name="Zoë Quixby Cup", slug="zoë-quixby-cup", category=chess)
    Entrant.objects.create(contest=cup, team="Team Zozo")
    ratings = sorted(league.ratings(chess).values())
    assert len(tables_holding(*names)) == 11

    admin.post(address(zoe), form_of(admin.get(address(zoe)), "Team Zozo"))
    assert tables_holding(*names) == set()
    assert sorted(league.ratings(chess).values()) == ratings
    assert Contest.objects.get().slug == "anonymous-cup"
    assert admin.get(zoe.get_absolute_url()).status_code == 404

    mentions = [("zoë  QUIXBY", ""), ("Zozo", ""), ("Zoe Qwixbee", "fide-772"), ("", "fide-771")]
    assert find_or_create_players(mentions) == [zoe] * 4
    assert {PlayerResolver().number(*mention) for mention in mentions} == {zoe.pk}
    assert tables_holding(*names) == set()


def test_importing_the_same_file_again_does_not_bring_the_name_back(db, tmp_path):
    file = tmp_path / "club.csv"
    file.write_text("date,winner,loser\n2025-01-01,Zoe Quixby,Bob\n")
    league.command("import_results", file, "--category", "chess")
    anonymise(find_player("Zoe Quixby"))
    league.command("import_results", file, "--category", "chess")
    file.write_text(file.read_text() + "2025-01-02,Bob,zoe quixby\n")
    league.command("import_results", file, "--category", "chess")
    assert (Player.everything.count(), Match.objects.count()) == (2, 2)
    assert tables_holding("Quixby") == set()


def test_the_log_of_a_starting_rating_loses_an_earlier_name_and_id(chess, boss):
    admin = boss
    admin.post("/admin/contests/player/add/", {"name": "Zoe Vantork", "external_id": "fide-770"})
    zoe = Player.objects.get()
    start = chess.starting_ratings.create(player=zoe, rating=1700)
    admin.post(f"/admin/contests/startingrating/{start.pk}/delete/", {"post": "yes"})
    zoe.name, zoe.external_id = "Zoe Quixby", "fide-771"
    zoe.save()
    zoe.aliases.all().delete()
    anonymise(zoe)
    assert tables_holding("Vantork", "fide-770") == set()
    assert LogEntry.objects.filter(object_repr=f"Anonymous {zoe.pk}, Chess").exists()


def test_a_starting_ratings_log_loses_an_id_that_only_an_import_gave(chess, boss):
    zoe = Player.objects.create(name="Zoe", external_id="fide-770")
    start = chess.starting_ratings.create(player=zoe, rating=1700)
    LogEntry.objects.log_actions(boss.user.pk, [start], CHANGE)
    Player.objects.update(external_id="fide-771")
    anonymise(zoe)
    assert tables_holding("fide-770") == set()


def test_a_namesake_keeps_their_name_where_their_id_stands_beside_it(chess, boss):
    zoe, namesake = (Player.objects.create(name="Zoe", external_id=number) for number in "12")
    LogEntry.objects.log_actions(
        boss.user.pk, [chess.starting_ratings.create(player=namesake, rating=1700)], CHANGE
    )
    anonymise(zoe)
    assert LogEntry.objects.get().object_repr == "Zoe (2), Chess"


def test_an_id_first_seen_afterwards_is_not_kept_either(db):
    zoe = anonymise(league.player("Zoe"))
    assert find_or_create_players([("Zoe", "fide-9")]) == [zoe]
    assert (find_player("", "fide-9"), find_player("Zoe", "fide-10")) == (zoe, None)
    assert tables_holding("fide-9") == set()


@pytest.mark.parametrize(
    ("name", "title", "afterwards"),
    [
        ("Ann", "Annual: Ann v Ann Lee", "Annual: {} v Ann Lee"),
        ("李雷", "决赛李雷对韩梅", "决赛{}对韩梅"),
        ("O'Neil (Jr)", "O’Neil (Jr) wins", "{} wins"),
        (".*", "Final .*", "Final {}"),
    ],
)
def test_only_the_name_goes_from_a_title(chess, name, title, afterwards):
    league.play(chess, name, "Ann Lee", title=title)
    anonymise(league.player(name))
    assert Match.objects.get().title == afterwards.format("Anonymous")


def test_no_title_or_login_ties_the_name_to_the_number(chess):
    league.play(chess, "Jan Kowalski", "Bob", title="Jan Kowalski Cup, final")
    league.play(chess, "Ann", "Bob", title="Jan Kowalski Cup, semi-final")
    login = User.objects.create_user("jan", player=league.player("Jan Kowalski"))
    jan = anonymise(login.player)
    league.play(chess, jan.name, "Bob", title="Jan Kowalski Cup, replay")
    assert {match.title.partition(",")[0] for match in Match.objects.all()} == {"Anonymous Cup"}
    assert User.objects.get(player=jan).username == f"login-{login.pk}"


def test_a_word_of_the_name_is_listed_and_ticked_only_where_it_must_be_them(chess):
    league.play(chess, "Jan Kowalski", "Stone", title="Kowalski v Stone, club final")
    for title in ("Kowalski's rematch", "Eva Kowalski v Stone", "Jan Kowalski Cup", "January"):
        league.play(chess, "Eva Kowalski", "Stone", title=title)
    jan = league.player("Jan Kowalski")
    assert offered(jan) == {
        "Kowalski v Stone, club final": ("Anonymous v Stone, club final", True),
        "Jan Kowalski Cup": ("Anonymous Cup", True),
        "Kowalski's rematch": ("Anonymous's rematch", False),
        "Eva Kowalski v Stone": ("Eva Anonymous v Stone", False),
    }


def test_a_name_that_is_an_ordinary_word_changes_only_what_is_ticked(chess, boss):
    chess.description = "Anyone may join"
    chess.save()
    Contest.objects.create(name="May Open", slug="spring", category=chess)
    for title in ("May Open, round 1", "May v Bob", "May's farewell"):
        league.play(chess, "Bob" if "farewell" in title else "May", "Cy", title=title)
    may = league.player("May")
    page = boss.get(address(may))
    assert "Anyone may join" in page.text
    boss.post(address(may), form_of(page, "farewell"))
    chess.refresh_from_db()
    assert (chess.description, Contest.objects.get().name) == ("Anyone may join", "May Open")
    assert {match.title for match in Match.objects.all()} == {
        "May Open, round 1",
        "Anonymous v Bob",
        "Anonymous's farewell",
    }
    assert offered(Player.objects.get(pk=may.pk)) == {}


def test_logins_that_were_deleted_or_never_linked_leave_no_name(chess, boss):
    deleted, unlinked, sister = map(
        User.objects.create_superuser, ["kowalski", "jkowalski", "eva.kowalska"]
    )
    User.objects.filter(pk=sister.pk).update(first_name="Jan", last_name="Doe")
    for login in (deleted, unlinked):
        Bot(login).record(duel("Jan Kowalski", "Bob"))
        LogEntry.objects.log_actions(boss.user.pk, [login], CHANGE)
    deleted.delete()
    Revision.objects.create(action="imported", username="jan.kowalski")
    LogEntry.objects.log_actions(boss.user.pk, [User(pk=999, username="jankowalski")], CHANGE)
    jan = league.player("Jan Kowalski")
    assert {login.username: login.sure for login in Anonymising(jan).logins} == {
        "jkowalski": False,
        "eva.kowalska": False,
        "jan.kowalski": True,
        "jankowalski": True,
    }
    boss.post(address(jan), form_of(boss.get(address(jan)), "<b>jkowalski"))
    assert tables_holding("Kowalski") == set()
    assert User.objects.get(pk=unlinked.pk).username == f"login-{unlinked.pk}"
    assert User.objects.filter(username="eva.kowalska", first_name="Jan").exists()


def test_a_mention_made_since_the_page_was_opened_is_shown_first(chess, boss):
    league.play(chess, "Bob", "Cy", title="For Kowalski")
    jan = league.player("Jan Kowalski")
    sent = form_of(boss.get(address(jan)), "For Kowalski")
    league.play(chess, "Bob", "Cy", title="Kowalski Shield")
    again = boss.post(address(jan), sent)
    assert "Kowalski Shield" in again.text
    assert form_of(again)["change"] == sent["change"]
    assert find_player("Jan Kowalski").name == "Jan Kowalski"


def test_mentions_past_the_last_box_share_one(chess, boss, monkeypatch):
    monkeypatch.setattr("arena_site.admin.anonymising.MOST_BOXES", 1)
    for number in range(3):
        league.play(chess, "Jan Kowalski", "Bob", title=f"Kowalski, game {number}")
    url = address(league.player("Jan Kowalski"))
    sent = form_of(boss.get(url))
    boss.post(url, sent)
    assert (len(sent["change"]), tables_holding("Kowalski")) == (2, set())


def test_restoring_a_deleted_namesakes_match_does_not_tell_who_was_anonymised(chess, boss):
    league.play(chess, "Jan Kowalski", "Bob").delete()
    league.player("Jan Kowalski").delete()
    jan = league.player("Jan Kowalski")
    plan = Anonymising(jan)
    carry_out(plan, {text.key: False for text in plan.texts})
    restored = restore_match(Revision.objects.get(action="deleted"))
    assert {each.player.name for each in restored.participants.all()} == {"Jan Kowalski", "Bob"}


def test_anonymising_takes_its_own_permission(staff):
    url = f"/admin/contests/player/{league.player('Zoe').pk}/anonymise/"
    clerk = staff("change_player", "delete_player")
    assert clerk.get(url).status_code == clerk.post(url).status_code == 403
    assert Player.objects.get().name == "Zoe"
