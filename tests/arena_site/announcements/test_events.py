"""What is announced, and what is not."""

import json
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from arena_site.announcements import collecting, sending
from arena_site.announcements.models import Change, Delivery, Event, Known, Receiver
from arena_site.imports.results import undo_import
from contests.audit.wording import Wording
from contests.core.progress import no_progress
from contests.formats import FORMATS
from contests.models import Import, Match, Player, Revision
from contests.players.anonymising import anonymise
from contests.players.merging import merge_players
from contests.results import correct_match, result_of
from contests.running import lifecycle
from contests.running.rounds import pair_next_round
from contests.set_scores import stored_sets
from contests.transactions import writing
from ratings.engine.rules import SYSTEMS
from ratings.ledger import catching_up
from ratings.models import CategoryRules
from tests.arena_site.pages import test_provisional_ratings as provisional
from tests.arena_site.pages.visiting import bring, change_rules
from tests.arena_site.test_formats import run_in_admin
from tests.contests.running import hall
from tests.league import category, command, day, play, player, result

SITE = "https://arena.example"


@pytest.fixture
def chess(db):
    return category()


def void(match):
    correct_match(match, replace(result_of(match), status="void"))


def with_seasons(chess, length):
    rules = CategoryRules.objects.get(pk=chess.pk)
    rules.season_length, rules.season_matches = length, 1
    rules.save()


def set_clock(monkeypatch, *when):
    monkeypatch.setattr(timezone, "now", lambda: datetime(*when, tzinfo=UTC))


def test_a_result_comes_with_its_rating_changes_and_then_the_new_leader(chess, listen):
    for name in ("Ann", "Bob"):
        bring(chess, name, 1500)
    news = listen()
    match = play(chess, "Bob", "Ann", places=[2, 1], scores=[0, 2], sets=stored_sets("9-11 7-11"))
    told = news()
    change = told.events[0]["data"]["results"][0]["sides"][0]["players"][0]["change"]
    assert change > 0
    assert told.chat == [
        f"Ann beat Bob 2–0 · 11-9 11-7 · Chess\nAnn {1500 + change} (+{change}), "
        f"Bob {1500 - change} (−{change})\n{SITE}/matches/{match.pk}/",
        f"Ann takes the lead in Chess with {1500 + change}.\n{SITE}/categories/chess/",
    ]
    assert told.types == ["results.recorded", "leader.changed"]
    play(chess, "Ann", "Bob")
    assert news().types == ["results.recorded"]


def test_only_the_chosen_topics_and_nothing_from_before(chess, listen):
    play(chess, "Ann", "Bob")
    hall.started("swiss", ["Ann", "Bob"])
    news = listen(topics=["leaders", "pairings"])
    play(chess, "Ann", "Cat")
    assert news().types == []
    for _ in range(4):
        play(chess, "Cat", "Ann")
    assert news().types == ["leader.changed"]


def test_without_a_receiver_a_write_gains_one_query_and_stores_nothing(chess):
    with CaptureQueriesContext(connection) as queries:
        play(chess, "Ann", "Bob")
    [query] = [query["sql"] for query in queries if "announcements_" in query["sql"]]
    assert query.startswith("SELECT")


def test_a_write_that_is_rolled_back_is_not_announced(chess, listen):
    news = listen()
    with pytest.raises(ZeroDivisionError), writing():
        play(chess, "Ann", "Bob").pk / 0
    assert news().types == []


def test_nothing_is_said_until_the_ratings_are_in(chess, listen, monkeypatch):
    news = listen()
    with monkeypatch.context() as patch:
        patch.setattr(catching_up, "catch_up", lambda pk: None)
        play(chess, "Ann", "Bob")
    assert news().types == []
    catching_up.catch_up_fully()
    assert "Ann 1520, Bob 1480" in news().chat[0]


def test_a_correction_waits_for_its_own_ratings_and_for_no_later_result(chess, listen, monkeypatch):
    old = play(chess, "Ann", "Bob")
    news = listen(topics=["corrections", "leaders"])
    monkeypatch.setattr(catching_up, "catch_up", lambda pk: None)
    correct_match(old, result(chess, "Bob", "Ann", played=old.played))
    assert news().types == []
    catching_up.catch_up_fully()
    collecting.collect()
    play(chess, "Cat", "Dan")
    told = news()
    assert told.types == ["results.corrected", "leader.changed"]
    assert "Ratings now: Bob 1520, Ann 1480" in told.chat[0]


@pytest.mark.parametrize("undo", [void, Match.delete])
def test_a_result_taken_back_in_time_is_never_mentioned(chess, listen, undo):
    news = listen()
    undo(play(chess, "Ann", "Bob"))
    assert news().chat == []
    assert {delivery.state for delivery in Delivery.objects.all()} == {"outdated"}


def test_a_result_corrected_in_time_is_told_once_as_it_stands(chess, listen):
    news = listen(topics=["results", "corrections"])
    correct_match(play(chess, "Ann", "Bob"), result(chess, "Bob", "Ann"))
    [said] = news().chat
    assert said.startswith("Bob beat Ann")


def test_who_may_have_heard_a_result_hears_that_it_was_voided(chess, listen, network):
    news = listen(topics=["results", "corrections"])
    match, network.status = play(chess, "Ann", "Bob"), 504
    news()
    void(match)
    network.status = 200
    assert news().types == ["results.corrected"]


def test_a_correction_says_what_changed_and_who_leads_now(chess, listen):
    match = play(chess, "Ann", "Bob", played=day(1))
    news = listen()
    correct_match(match, result(chess, "Bob", "Ann", played=day(1)))
    corrected, leader = news().chat
    assert corrected.startswith(
        "Corrected: Bob beat Ann · Chess · 1 Jan 2025, 12:00 (was: Ann beat Bob)\nRatings now: "
    )
    assert leader.startswith("Bob takes the lead")
    correct_match(match, replace(result_of(match), title="Final"))
    assert news().chat == []
    correct_match(match, replace(result_of(match), played=day(2)))
    assert "(was: 1 Jan 2025, 12:00)" in news().chat[0]
    void(match)
    assert news().chat[0].startswith("Voided: Bob beat Ann")
    correct_match(match, replace(result_of(match), status="played"))
    [again] = news().chat
    assert again.startswith("Counts again: Bob beat Ann")
    match.delete()
    assert news().chat[0].startswith("Deleted: Bob beat Ann")


def test_neither_a_provisional_nor_a_barred_player_leads(db, listen):
    chess = category(provisional=5)
    bring(chess, "Ann", 1700)
    bring(chess, "Bob", 1600)
    bring(chess, "New", 2500, matches=0)
    news = listen(topics=["leaders"])
    play(chess, "New", "Bob")
    assert news().chat == []
    Player.objects.filter(name="Ann").update(barred=True)
    assert news().chat[0].startswith("Bob takes the lead")
    Player.objects.filter(name="Ann").update(barred=False)
    collecting.collect()
    Player.objects.filter(name="Ann").update(barred=True)
    assert "Ann" not in str(news().chat)


def test_a_bulk_action_on_many_matches_is_one_announcement(chess, listen, tmp_path):
    rows = [f"2025-01-01 10:00,A{n % 31},B{n % 37}" for n in range(120)]
    (file := tmp_path / "a.csv").write_text("\n".join(["date,winner,loser", *rows]))
    command("import_results", file, "--category", "chess")
    news = listen()
    Match.objects.update(status="void")
    told = news()
    [said], [event] = told.chat, told.events
    listed = said.count("Voided:")
    assert said.startswith("120 results were changed")
    assert said.endswith(f"… and {120 - listed} more\n{SITE}/categories/chess/")
    assert (len(event["data"]["match_ids"]), len(event["data"]["corrections"])) == (120, 100)


def test_results_that_pile_up_are_one_announcement_while_all_fit(chess, listen, monkeypatch):
    monkeypatch.setattr(sending, "MOST_DETAILED", 3)
    news, ids = listen(), []
    for name in ("Bob", "Cat", "Dan", "Eve"):
        ids.append(play(chess, "Ann", name).pk)
        collecting.collect()
    told = news()
    assert [said.count(" beat ") for said in told.chat] == [3, 0, 1]
    assert told.types == ["results.recorded", "leader.changed", "results.recorded"]
    assert [event["data"]["match_ids"] for event in told.events[::2]] == [ids[:3], ids[3:]]


def test_results_that_pile_up_never_pass_a_correction(chess, listen):
    old = play(chess, "Ann", "Bob")
    news = listen(topics=["results", "corrections"])
    play(chess, "Ann", "Cat")
    void(old)
    play(chess, "Ann", "Dan")
    assert news().types == ["results.recorded", "results.corrected", "results.recorded"]


def test_a_lead_that_is_lost_and_regained_while_it_waits_is_told_once(chess, listen):
    news = listen(topics=["leaders"])
    for winner, loser in ("Ann", "Bob"), ("Bob", "Ann"), ("Ann", "Bob"):
        play(chess, winner, loser)
        collecting.collect()
    assert Delivery.objects.filter(receiver__kind="chat").count() == 3
    assert [event["data"]["leaders"][0]["name"] for event in news().events] == ["Ann"]


def test_results_that_come_at_once_take_one_place_in_the_queue(chess, listen, monkeypatch):
    monkeypatch.setattr(collecting, "MOST_DETAILED", 3)
    listen(topics=["results"])
    for name in "BCDE":
        play(chess, "Ann", name)
    collecting.collect()
    queue = Delivery.objects.filter(receiver__kind="chat").order_by("pk")
    assert [len(each.subject["revisions"]) for each in queue] == [3, 1]


def test_an_import_is_one_announcement_and_so_is_its_undoing(chess, listen, tmp_path):
    play(chess, "Dan", "Eve", played=day(1))
    news = listen()
    (file := tmp_path / "a.csv").write_text(
        "date,winner,loser\n2025-02-01,Ann,Bob\n2025-02-02,Ann,Cat"
    )
    command("import_results", file, "--category", "chess")
    [said] = news().chat
    assert said.startswith("2 results were imported.\nTop of the Chess board: Ann with ")
    undo_import(no_progress, Import.objects.get().pk)
    [said] = news().chat
    assert said.startswith("An import of 2 results was undone.\nTop of the Chess board: Dan with ")

    command("import_results", file, "--category", "chess")
    undo_import(no_progress, Import.objects.get(state="done").pk)
    assert news().chat == []


def test_an_imported_contest_is_one_announcement_and_so_is_each_update(chess, listen, tmp_path):
    def load(*names):
        rows = [f"{rank},{name}" for rank, name in enumerate(names, 1)]
        (file := tmp_path / "cup.csv").write_text("\n".join(["rank,player", *rows]))
        options = "--slug", "cup", "--name", "Cup", "--date", "2025-01-01", "--replace"
        command("import_contest", file, "--category", "chess", *options)
        return news()

    news = listen()
    [said] = load("Ann", "Bob", "Cat").chat
    assert said.startswith("Final results of Cup\n1st: Ann\n2nd: Bob\n3rd: Cat\nTop of the Chess")
    assert load("Ann", "Bob", "Cat").chat == []
    told = load("Cat", "Bob", "Ann")
    [said], [event] = told.chat, told.events
    assert "1st: Cat\n2nd: Bob\n3rd: Ann\n1 result was corrected.\nTop of" in said
    assert (event["type"], event["data"]["import"]) == ("import.done", None)
    assert news().types == []
    line = Revision.objects.filter(match_id=None).first()
    assert Wording([line], brief=True).summary(line) == "Cup"


def test_a_correction_behind_the_winner_of_a_field_says_what_changed(chess, listen):
    match = play(chess, "Ann", "Bob", "Cat", "Dan")
    news = listen()
    correct_match(
        match, result(chess, "Ann", "Cat", "Bob", "Dan", places=[1, 2, 2, 4], played=match.played)
    )
    [said] = news().chat
    assert said.startswith("Corrected: Ann came first of 4 · 2nd: Cat & Bob · Chess · ")
    assert "(was: Ann came first of 4 · 2nd: Bob · 3rd: Cat)" in said


def test_a_write_has_only_its_own_category_looked_at(chess, listen):
    def queries():
        for _ in range(2):
            play(chess, "Ann", "Bob")
            with CaptureQueriesContext(connection) as found:
                collecting.collect()
        return len(found)

    news = listen(topics=["leaders"])
    alone = queries()
    go, *_others = [category(slug) for slug in ("go", "darts", "pool")]
    queries()
    assert queries() == alone
    bring(go, "Cat", 1700)
    assert news().chat[-1].startswith("Cat takes the lead in Go")
    change_rules(go, provisional_matches=1000)
    bring(go, "Dan", 1800, matches=999)
    assert news().chat == []
    change_rules(go, provisional_matches=1)
    assert news().chat[0].startswith("Dan takes the lead in Go")


def test_a_rebuild_and_a_merge_are_none(chess, listen):
    play(chess, "Anne", "Bob")
    news = listen()
    command("rebuild_ratings")
    assert news().types == []
    merge_players(duplicate=player("Anne"), survivor=player("Ann"))
    assert news().types == []


def test_no_name_is_stored_so_one_anonymised_meanwhile_is_not_sent(chess, listen):
    news = listen()
    correct_match(play(chess, "Zelda", "Bob"), result(chess, "Zelda", "Cat"))
    hall.started("swiss", ["Zelda", "Bob"])
    stored = list(Change.objects.values())
    collecting.collect()
    stored += [*Delivery.objects.values(), *Known.objects.values()]
    anonymise(player("Zelda"))
    told = news()
    assert len(told.chat) == 3
    assert "zelda" not in str([stored, told]).lower()


def test_a_swiss_is_announced_round_by_round_and_then_its_champion(chess, listen):
    news = listen(topics=["pairings", "champions"])
    contest = hall.started("swiss", ["Ann", "Bob", "Cat"], rounds=2)
    [(first, second)] = hall.pairs(contest, 1)
    assert news().chat == [
        f"Pairings for Open · Round 1\nTable 1: {first} v {second}\nBye: Cat\n{SITE}/contests/open/"
    ]
    hall.play_round(contest)
    assert news().chat == []
    Match.objects.get().delete()
    assert news().chat == []
    hall.play_round(contest)
    pair_next_round(contest, 2)
    assert "Round 2" in news().chat[0]
    hall.play_round(contest)
    lifecycle.finish(contest)
    [said] = news().chat
    assert said.startswith("Ann won Open.\n2nd: ")
    contest.description = "Thanks to all"
    contest.save()
    assert news().chat == []


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_has_its_results_and_its_champion_announced(admin_client, listen, name):
    news = listen()
    contest = run_in_admin(admin_client, name)
    told = news()
    assert (told.types[0], told.types.count("contest.won")) == ("results.recorded", 1)
    podium = told.events[told.types.index("contest.won")]["data"]["podium"]
    assert podium[0]["name"] == hall.exported(contest.slug)[0]["player"]
    assert not Delivery.objects.exclude(state="sent").exists()


def test_a_round_robin_waits_for_each_round(chess, listen):
    news = listen(topics=["pairings"])
    contest = hall.started("round-robin", ["Ann", "Bob", "Cat", "Dan"])
    for number in (1, 2):
        [event] = news().events
        assert [table["round"] for table in event["data"]["tables"]] == [number] * 2
        hall.play_round(contest)


def test_a_brackets_tables_are_announced_as_each_becomes_ready(chess, listen):
    news = listen(topics=["pairings"])
    contest = hall.started("knockout", list("ABCDEFGH"))
    assert len(news().events[0]["data"]["tables"]) == 4
    hall.beats(contest, "A", "H")
    assert news().chat == []
    hall.beats(contest, "D", "E")
    assert "\nTable 1: A v D\nhttps" in news().chat[0]
    hall.beats(contest, "E", "D")
    assert "\nTable 1: A v E\nhttps" in news().chat[0]


def test_a_correction_that_changes_an_old_champion_is_announced(chess, listen):
    contest = hall.started("knockout", ["Ann", "Bob"])
    hall.beats(contest, "Ann", "Bob")
    lifecycle.finish(contest)
    news = listen(topics=["champions"])
    correct_match(Match.objects.get(), result(chess, "Bob", "Ann"))
    assert news().chat[0].startswith("Bob is now the winner of Open.")


def test_a_large_round_fits_one_message_and_a_program_gets_all_its_boards(chess, listen):
    contest = hall.draft([])
    with writing():
        players = [Player.objects.create(name=f"P{n}") for n in range(240)]
    lifecycle.enter_players(contest, players)
    news = listen()
    lifecycle.start(contest, format="swiss")
    told = news()
    [said] = told.chat
    assert 1900 < len(said) <= 2000
    assert said.endswith(f"… and {120 - said.count('Table')} more\n{SITE}/contests/open/")
    assert len(told.events[0]["data"]["tables"]) == 120


def test_a_season_is_won_when_the_clock_ends_it(chess, listen, monkeypatch):
    set_clock(monkeypatch, 2025, 2, 28, 23, 59)
    play(chess, "Cat", "Dan", played=day(5))
    match = play(chess, "Ann", "Bob", played=day(40))
    news = listen(topics=["champions"])
    with_seasons(chess, "monthly")
    command("rebuild_ratings")
    assert news().chat == []
    set_clock(monkeypatch, 2025, 3, 1, 0, 1)
    assert news().chat == [
        "Ann won the February 2025 season of Chess.\n2nd: Bob\n"
        f"{SITE}/categories/chess/seasons/2025-02/"
    ]
    assert news().chat == []
    correct_match(match, result(chess, "Bob", "Ann", played=day(40)))
    told = news()
    assert told.chat[0].startswith("Bob is now the winner of the February")
    assert told.events[0]["data"]["podium"][0]["players"] == [{"name": "Bob", "slug": "bob"}]


def test_a_new_champion_of_an_old_season_is_announced_but_not_of_dozens(chess, listen):
    with_seasons(chess, "monthly")
    first, *_rest = [play(chess, "Ann", "Bob", played=day(1 + 31 * n)) for n in range(6)]
    news = listen(topics=["champions"])
    correct_match(first, result(chess, "Cat", "Bob", played=day(1)))
    [said] = news().chat
    assert said.startswith("Cat is now the winner of the January 2025 season of Chess.")
    Player.objects.filter(name="Ann").update(barred=True)
    seasons = [event["data"]["season"]["slug"] for event in news().events]
    assert seasons == ["2025-04", "2025-05", "2025-06"]


def test_closing_the_site_to_visitors_pauses_every_receiver(chess, listen):
    news = listen()
    play(chess, "Ann", "Bob")
    command("configure", "--visibility", "members")
    assert news().types == []
    Receiver.objects.update(paused=False)
    command("configure", "--name", "Club")
    assert Receiver.objects.active().count() == 2


@pytest.mark.parametrize("preset", [next(iter(system.presets)) for system in SYSTEMS.values()])
def test_no_message_gives_a_provisional_rating_away(listen, preset, monkeypatch, tmp_path):
    """New stays provisional, and Late is established on the way. Both are far above the rest."""
    set_clock(monkeypatch, 2025, 1, 31)
    chess = category(preset=preset, provisional=provisional.THRESHOLD)
    change_rules(chess, **{"damping": 0.05} if preset == "expected-rank" else {})
    with_seasons(chess, "monthly")
    bring(chess, "Ann", 1610, deviation=60)
    bring(chess, "Bob", 1390, deviation=60)
    bring(chess, "New", 4337, matches=0, deviation=80)
    bring(chess, "Late", 3456, matches=3, deviation=80)
    news, hidden, told = listen(), set(), []

    def hear():
        told.append(news())
        hidden.update(provisional.secrets())

    match = play(chess, "Ann", "New", played=day(2))
    hear()
    correct_match(match, result(chess, "New", "Ann", played=day(2)))
    hear()
    play(chess, ["Ann", "Bob"], ["New", "Late"], played=day(3))
    play(chess, "Bob", "Late", "New", "Ann", played=day(4))
    hear()
    play(chess, "Bob", "Late", played=day(5))
    hear()
    (file := tmp_path / "a.csv").write_text("date,winner,loser\n2025-01-06,New,Bob")
    command("import_results", file, "--category", "chess")
    hear()
    undo_import(no_progress, Import.objects.get().pk)
    contest = hall.started("knockout", ["New", "Ann"])
    hear()
    hall.beats(contest, "New", "Ann")
    lifecycle.finish(contest)
    hear()
    set_clock(monkeypatch, 2025, 2, 2)
    command("rebuild_ratings")
    hear()

    assert {kind for each in told for kind in each.types} == set(Event.values) - {"test"}
    data = [[each.chat, [event["data"] for event in each.events]] for each in told]
    found = provisional.numbers(json.dumps(data, ensure_ascii=False).replace("\\n", " "))
    # Ids carry on from earlier tests, so one may happen to equal a rating.
    assert found & hidden <= {*Match.objects.values_list("pk", flat=True)}
    assert any(number > 2500 for number in provisional.numbers(" ".join(told[3].chat)))


def test_the_docs_show_every_event():
    docs = (Path(__file__).parents[3] / "docs/announcements.md").read_text()
    assert [event for event in Event.values if f"`{event}`" not in docs] == []
