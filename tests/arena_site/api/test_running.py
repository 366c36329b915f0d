import json
import random

import pytest
from django.db import connection

from arena_site.announcements.events import ready_tables
from contests.formats import FORMATS
from contests.formats.cards import TableResult
from contests.formats.swiss import Swiss
from contests.models import Contest, Entrant, Match, Player
from contests.players.anonymising import anonymise
from contests.running import lifecycle
from contests.running.recording import enter_result
from contests.running.series import record_game
from contests.running.tournaments import read_tournament
from tests import league
from tests.arena_site.api.bots import Bot, duel
from tests.arena_site.api.test_writing import at_once

NAMES = ["Ann", "Bob", "Cy", "Di", "Ed", "Flo", "Gus", "Hal"]


class Organiser(Bot):
    """A bot that runs the contest “cup”."""

    def put(self, format_, field=4, key=None, **details):
        entrants = [[name] for name in NAMES[:field]] if isinstance(field, int) else field
        body = {"name": "Cup", "category": "chess", "format": format_, "entrants": entrants}
        return self.request("PUT", "contests/cup", body | details, key)

    def step(self, name, body="", key=None):
        return self.request("POST", f"contests/cup/{name}", body, key)

    def start(self, *arguments, **details):
        for reply in (self.put(*arguments, **details), self.step("start")):
            assert reply.status_code == 200, reply.text

    def get(self, name):
        return self.request("GET", f"contests/cup/{name}").json()["items"]

    def ready(self):
        return [[side["name"] for side in table["sides"]] for table in self.get("ready")]

    def win(self, winner, loser, key=None, **details):
        return self.record(duel(winner, loser, contest="cup", **details), key)

    def board(self, lines, **details):
        return self.request("PUT", "contests/cup/standings", {"standings": lines, **details})

    def ranks(self):
        return {row["entrant"]["name"]: row["rank"] for row in self.get("standings")}


@pytest.fixture
def bot(boss):
    league.category()
    return Organiser(boss.user)


def refusal(reply):
    return reply.status_code, reply.json().get("code")


def twice(send):
    first, second = send(), send()
    assert first.status_code in (200, 201), first.text
    assert (second.status_code, second.json()) == (first.status_code, first.json())
    assert [reply.has_header("Idempotent-Replayed") for reply in (first, second)] == [False, True]
    return first.json()


def tap(position, result=TableResult.FIRST_WINS):
    enter_result(read_tournament(Contest.objects.get()), position, result)


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_runs_by_api_with_each_request_sent_twice_and_no_key(bot, name):
    draw, games = random.Random(1), 0
    size = {"groups-then-knockout": 6, "round-robin": 3, "double-round-robin": 3}.get(name, 4)
    contest = twice(lambda: bot.put(name, size, settings={"games": 3, "rounds": 3}))
    rules = Contest.objects.get().rules
    while step := contest["next_step"]:
        if step != "play":
            twice(lambda: bot.step({"pair": "rounds"}.get(step, step)))
        elif tables := bot.get("ready"):
            for table in tables:
                order = draw.sample(table["sides"], len(table["sides"]))
                sides = [{"players": s["players"], "place": n} for n, s in enumerate(order, 1)]
                body = {"contest": "cup", "round": table["round"], "sides": sides}
                assert twice(lambda body=body: bot.record(body))["table"] == table["table"]
                games += 1
        else:
            run = {"problem": "A", "verdict": "AC"}
            values = [
                {"submissions": [run | {"minute": n, "score": 9 - n}]}
                if rules.is_judged
                else {"place": n}
                if "place" in rules.ranked_by
                else {"out_in": 9 - n}
                for n in range(1, 5)
            ]
            lines = [{"players": [NAMES[n]], **each} for n, each in enumerate(values)]
            assert bot.board(lines).json() == bot.board(lines).json()
            assert bot.ranks() == {"Ann": 1, "Bob": 2, "Cy": 3, "Di": 4}
            games = 1
        contest = bot.request("GET", "contests/cup").json()
    assert (contest["state"], Match.objects.count()) == ("finished", games)
    assert len(bot.ranks()) == len(league.ratings()) == size
    assert bot.put(name, size, settings={"games": 3, "rounds": 3})["Idempotent-Replayed"]
    league.assert_exact()


def test_a_draft_is_seeded_as_listed_and_keeps_what_a_change_leaves_out(bot):
    league.play(league.Category.objects.get(), "Di", "Ann")
    bot.put("swiss", description="Fridays")
    Entrant.objects.update(checked_in=True)
    bot.put("knockout", [["Cy"], ["Ann"], ["Ed"], ["Di"]])
    bot.request("PUT", "contests/cup", {"name": "Open", "category": "chess"})
    assert bot.request("GET", "contests/cup").status_code == 404
    contest = bot.step("start", {"drop_absent": True}).json()
    assert (contest["name"], contest["description"]) == ("Open", "Fridays")
    assert [each["name"] for each in bot.get("entrants")] == ["Cy", "Ann", "Di"]
    assert bot.ready() == [["Ann", "Di"]]
    assert refusal(bot.put("swiss")) == (409, "started")


@pytest.mark.parametrize(
    ("details", "reason"),
    [
        ({"cap": 3}, "3 places are left"),
        ({"field": [["Ann", "Bob", "Cy"]], "team_size": 2}, "has 2 players"),
        ({"field": [[f"P{n}"] for n in range(101)]}, "limit is 100"),
        ({"field": [["Ann"], ["ann"]]}, "entered twice"),
        ({"field": [[{"external_id": "a@example.org"}]]}, "needs a name"),
        ({"settings": {"win_pionts": 3}}, "no such setting"),
        ({"settings": {"win_points": "3"}}, "win_points"),
        ({"settings": {"rounds": json.loads("[" * 300 + "]" * 300)}}, "settings"),
        ({"settings": {"\ud800": float("nan")}}, "setting"),
        ({"category": "go"}, "no category"),
        ({"name": " "}, "name"),
        ({"description": "\x00"}, "description"),
        ({"date": "0001-01-01T00:00+23:59"}, "year"),
        ({"planned_start": "2030-01-01", "entries_close": "2030-01-02"}, "entries_close"),
    ],
)
def test_a_bad_draft_stores_nothing(bot, details, reason):
    reply = bot.put("round-robin", **details)
    assert (reply.status_code, reason in reply.text) == (422, True), reply.text
    assert Contest.objects.count() == Player.objects.count() == 0


def test_an_upcoming_contest_is_listed_apart(bot, client):
    bot.put("swiss", sign_up="open", planned_start="2030-01-01T19:00Z", cap=8)
    assert client.get("/api/v1/contests").json()["items"] == []
    [contest] = client.get("/api/v1/contests?upcoming=true").json()["items"]
    assert (contest["entrants"], contest["planned_start"]) == (4, "2030-01-01T19:00:00Z")
    assert (len(bot.get("entrants")), bot.ready()) == (4, [])


def test_a_round_is_paired_once_and_only_when_the_last_is_over(bot):
    bot.start("swiss", settings={"rounds": 3})
    assert "no result yet" in bot.step("rounds").text
    for pair in bot.ready():
        bot.win(*pair)
    replies = at_once(lambda: bot.step("rounds"), 4)
    assert {reply.json()["round"] for reply in replies} == {2}
    assert sum("Idempotent-Replayed" not in reply for reply in replies) == 1
    one, other = bot.ready()
    bot.win(*one)
    assert bot.step("rounds").status_code == 422
    bot.win(*other)
    assert bot.step("rounds", {"round": 2}).json()["next_step"] == "pair"
    assert bot.step("rounds", key="3").json()["round"] == 3
    assert bot.step("finish").status_code == 422
    for pair in bot.ready():
        bot.win(*pair)
    assert refusal(bot.step("rounds")) == (409, "nothing_to_pair")
    assert bot.step("rounds", key="3").status_code == 200


@pytest.mark.parametrize("dutch", [False, True])
def test_pairing_thinks_outside_any_transaction(bot, monkeypatch, dutch):
    locked, pair_round = [], Swiss.pair_round

    def watched(rules, situation):
        locked.append(connection.in_atomic_block)
        return pair_round(rules, situation)

    monkeypatch.setattr(Swiss, "pair_round", watched)
    bot.start("swiss", settings={"rounds": 2, "dutch": dutch}, seeding="random")
    for pair in bot.ready():
        bot.win(*pair)
    assert bot.step("rounds", key="2").json()["round"] == 2
    assert locked == [False, False]


@pytest.mark.parametrize("name", ["double-elimination", "double-round-robin", "series"])
def test_the_same_result_again_is_a_second_game_only_if_the_bot_says_so(bot, name):
    bot.start(name, 2)
    if name == "double-elimination":
        bot.win("Ann", "Bob")
    first = bot.win("Bob", "Ann").json()
    again = bot.win("Bob", "Ann")
    assert (*refusal(again), again.json()["match"]) == (409, "which_round", first)
    assert bot.win("Bob", "Ann", round=first["round"]).json() == first
    assert refusal(bot.win("Ann", "Bob", round=first["round"])) == (409, "not_open")
    second = twice(lambda: bot.win("Bob", "Ann", key="second"))
    assert second["round"] == first["round"] + 1 == Match.objects.count()


def test_a_new_key_does_not_tell_a_game_from_one_that_the_organiser_entered(bot):
    bot.start("double-round-robin", 2)
    tap((1, 1))
    assert refusal(bot.win("Ann", "Bob", key="1")) == (409, "which_round")
    assert bot.win("Ann", "Bob", key="1", round=1)["Idempotent-Replayed"]
    assert Match.objects.count() == 1


def test_what_a_table_cannot_take_is_refused_and_stores_nothing(bot):
    bot.put("knockout")
    assert refusal(bot.win("Ann", "Di")) == (409, "not_open")
    bot.step("start")
    drawn = [{"players": [name], "place": 1} for name in ("Ann", "Di")]
    assert "cannot be drawn" in bot.win("Ann", "Di", sides=drawn).text
    assert "not an entrant" in bot.win("Ann", "Zed").text
    assert refusal(bot.win("Ann", "Bob")) == (409, "not_open")
    assert refusal(bot.win("Ann", "Di", round=2)) == (409, "not_open")
    assert bot.win("Ann", "Di", status="void").status_code == 422
    assert bot.win("Ann", "Di", category=league.category("go").slug).status_code == 422
    assert bot.record(duel("Ann", "Di", round=1)).status_code == 422
    assert (Match.objects.count(), Player.objects.count()) == (0, 4)
    match = bot.win("Di", "Ann").json()
    again = bot.win("Di", "Ann")
    assert (*refusal(again), again.json()["match"]) == (409, "not_open", match)


def test_a_table_takes_the_sides_in_any_order_with_their_sets_and_substitutes(bot):
    bot.start("round-robin", [["Ann"], {"name": "B", "players": ["Bob"], "substitutes": ["Cy"]}])
    match = bot.win("Cy", "Ann", sets="11-9 11-7").json()
    assert (match["first_side"], match["title"]) == (2, "Cup: Round 1")
    [table] = bot.get("pairings")
    assert (table["sets"], table["second"]["players"][0]["name"]) == ("9-11 7-11", "Cy")
    assert league.ratings() == {"Cy": 1520, "Ann": 1480}


def test_a_best_of_three_takes_no_fourth_game(bot):
    bot.start("knockout", 2, settings={"best_of": 3})
    assert "too many games" in bot.win("Bob", "Ann", sets="11-9 9-11 11-9 11-9").text
    assert not Match.objects.exists()
    assert bot.win("Bob", "Ann", sets="11-9 9-11 11-9").status_code == 201


def test_a_final_cannot_be_dated_before_its_semi_final(bot):
    bot.start("knockout", 3, date="2025-03-01")
    bot.win("Bob", "Cy", played="2025-03-14T20:00")
    assert bot.win("Bob", "Ann", played="2025-03-13").status_code == 422
    assert bot.win("Bob", "Ann", played="2025-03-15").status_code == 201


def test_a_round_robin_offers_each_entrant_one_table_at_a_time(bot):
    bot.start("round-robin")
    assert bot.ready() == [["Ann", "Di"], ["Bob", "Cy"]]
    assert bot.win("Ann", "Bob").json()["round"] == 2


def test_a_bot_may_play_ahead_of_the_round_that_is_announced(bot):
    bot.start("round-robin", 6)
    for pair in bot.ready()[:2]:
        bot.win(*pair)
    announced = [table.position for table in ready_tables(read_tournament(Contest.objects.get()))]
    assert announced == [(1, 3)]
    assert [(table["round"], table["table"]) for table in bot.get("ready")] == [(1, 3), (2, 3)]


def test_a_round_in_the_past_needs_its_date(bot):
    bot.start("double-round-robin", 2, date="2025-03-14")
    assert bot.win("Ann", "Bob").json()["played"] == "2025-03-14"
    assert refusal(bot.win("Bob", "Ann")) == (422, "undated_round")
    assert bot.win("Bob", "Ann", played="2025-03-21").json()["played"] == "2025-03-21"


@pytest.mark.parametrize(
    ("answer", "final", "ready"),
    [
        ("void", ("void", "Ann", None), [["Di", "Bob"]]),
        ("keep", ("played", "Ann", None), [["Di", "Bob"]]),
        ("hand-over", ("played", "Di", "cup"), []),
    ],
)
def test_a_correction_says_what_becomes_of_later_results(bot, answer, final, ready):
    bot.start("knockout")
    semi, _other, last = (
        f"/{bot.win(*pair).json()['id']}" for pair in [("Ann", "Di"), ("Bob", "Cy"), ("Ann", "Bob")]
    )
    flipped = {"sides": duel("Di", "Ann")["sides"]}
    asked = bot.send("PATCH", semi, flipped)
    assert refusal(asked) == (422, "later_results")
    assert asked.json()["choices"] == ["hand-over", "void", "keep"]
    for _time in range(2):
        assert bot.send("PATCH", semi, flipped | {"later_results": answer}).status_code == 200
    match = bot.send("PATCH", last, {}).json()
    assert (match["status"], match["sides"][0]["players"][0]["name"], match["contest"]) == final
    assert bot.ready() == ready
    league.assert_exact()


def test_groups_are_shown_and_a_correction_in_one_asks_about_the_knockout(bot):
    bot.start("groups-then-knockout", settings={"groups": 2, "qualifiers": 1})
    match = bot.win("Ann", "Di").json()["id"]
    bot.win("Cy", "Bob")
    assert bot.win("Cy", "Ann").json()["title"] == "Cup: Final"
    assert [table["group"] for table in bot.get("pairings")] == ["A", "B", ""]
    rows = [(row["rank"], row["group"], row["group_place"]) for row in bot.get("standings")]
    assert rows[:2] == [(1, "B", 1), (2, "A", 1)]
    flipped = {"sides": duel("Di", "Ann")["sides"]}
    assert "keep-draw" in bot.send("PATCH", f"/{match}", flipped).json()["choices"]
    reply = bot.send("PATCH", f"/{match}", flipped | {"later_results": "keep-draw"})
    assert (reply.status_code, bot.ranks()["Ann"], bot.ready()) == (200, 2, [])


def test_a_double_elimination_names_each_tables_section(bot):
    bot.start("double-elimination", settings={"final_best_of": 5})
    assert {(table["section"], table["best_of"]) for table in bot.get("pairings")} == {
        ("Winners’ bracket", None),
        ("Losers’ bracket", None),
        ("Grand final", 5),
    }


def test_a_voided_bracket_match_is_played_again(bot):
    bot.start("knockout", 3)
    semi = bot.win("Bob", "Cy").json()["id"]
    bot.win("Bob", "Ann")
    bot.send("POST", f"/{semi}/void", {"later_results": "void"})
    assert bot.win("Cy", "Bob", round=1).status_code == 201
    assert bot.win("Cy", "Ann", round=2).status_code == 201
    assert bot.step("finish").json()["state"] == "finished"


def test_a_plain_void_leaves_later_results_rated_until_their_table_is_needed(bot):
    bot.start("knockout", 3)
    semi, final = (bot.win(*pair).json()["id"] for pair in [("Bob", "Cy"), ("Bob", "Ann")])
    assert bot.send("POST", f"/{semi}/void").status_code == 200
    assert (bot.ready(), sorted(league.ratings())) == ([["Bob", "Cy"]], ["Ann", "Bob"])
    bot.send("PATCH", f"/{semi}", {"status": "played"})
    assert bot.ready() == []
    assert bot.send("PATCH", f"/{semi}", {"status": "void"}).status_code == 200
    bot.win("Cy", "Bob")
    blocked = bot.win("Cy", "Ann")
    assert (*refusal(blocked), blocked.json()["match"]["id"]) == (409, "not_open", final)
    bot.send("POST", f"/{final}/void")
    assert bot.win("Cy", "Ann").status_code == 201


@pytest.mark.parametrize("name", ["knockout", "series"])
@pytest.mark.parametrize("again", [{"another_game": True}, {"key": "replay"}])
def test_a_retry_does_not_bring_back_a_voided_game(bot, name, again):
    bot.start(name, 2)
    match = bot.win("Ann", "Bob", round=1).json()["id"]
    bot.send("POST", f"/{match}/void")
    assert refusal(bot.win("Ann", "Bob", round=1)) == (409, "maybe_stored")
    assert league.ratings() == {}
    twice(lambda: bot.win("Ann", "Bob", round=1, **again))
    assert league.ratings() == {"Ann": 1520, "Bob": 1480}


def test_a_ladder_loses_no_game_to_a_contest_between_the_same_two(bot):
    bot.start("double-round-robin", 2)
    bot.win("Ann", "Bob", round=1)
    tap((2, 1))
    assert [bot.record(duel("Ann", "Bob")).status_code for _game in range(2)] == [201, 201]
    assert bot.record(duel("Bob", "Ann")).status_code == 201


def test_a_game_of_a_series_is_rated_once_whichever_way_it_comes_first(bot):
    def race(*names):
        return {"sides": [{"players": [name], "place": n} for n, name in enumerate(names, 1)]}

    bot.start("series", 3)
    typed = league.result(league.Category.objects.get(), "Ann", "Bob", "Cy")
    record_game(Contest.objects.get(), typed)
    outside = {"category": "chess"}
    assert refusal(bot.record(race("Ann", "Bob", "Cy") | outside)) == (409, "maybe_stored")
    loose = bot.record(race("Cy", "Bob", "Ann") | outside).json()["id"]
    second = race("Cy", "Bob", "Ann") | {"contest": "cup", "round": 2}
    assert refusal(bot.record(second)) == (409, "maybe_stored")
    twice(lambda: bot.record(second | {"use_match": loose}))
    assert (bot.get("games")[1]["match"], Match.objects.count()) == (loose, 2)
    assert bot.ranks()["Bob"] == 3


def test_entrants_join_leave_and_check_in_one_at_a_time(bot):
    bot.put("swiss", 2, team_size=2)
    assert "has 2 players" in bot.step("entrants", {"players": ["Cy", "Di", "Ed"]}).text
    bot.put("swiss", 2, team_size=1, cap=3)
    twice(lambda: bot.step("entrants", {"players": ["Cy"]}))
    assert "is full" in bot.step("entrants", {"players": ["Di"]}).text
    assert "already in" in bot.step("entrants", {"players": ["Ann", "Bob"]}).text
    assert bot.step("withdrawals", {"players": ["Zed"]}).status_code == 422
    bot.step("entrants", {"players": ["Bob"], "checked_in": True})
    twice(lambda: bot.step("withdrawals", {"players": ["Bob"]}))
    rooks = {"name": "Rooks", "players": ["Di"], "substitutes": ["Ed"], "checked_in": True}
    twice(lambda: bot.step("entrants", rooks))
    twice(lambda: bot.step("entrants", {"players": ["Ann"], "checked_in": True}))
    bot.step("start", {"drop_absent": True})
    assert bot.ready() == [["Ann", "Rooks"]]
    twice(lambda: bot.step("entrants", {"players": ["Flo"]}))
    bot.step("withdrawals", {"players": ["Ann"]})
    twice(lambda: bot.step("entrants", {"players": ["Ann"]}))
    listed = [(each["name"], each["withdrawn"]) for each in bot.get("entrants")]
    assert listed == [("Ann", False), ("Rooks", False), ("Flo", False)]


def test_a_scoreboard_keeps_to_the_cap_and_the_team_size(bot):
    def placed(*teams):
        return [{"players": list(team), "place": n} for n, team in enumerate(teams, start=1)]

    bot.put("standings", 0, cap=3, team_size=2)
    for teams, reason in [("ABCD", "3 places are left"), (["ABC", "D"], "has 2 players")]:
        reply = bot.board(placed(*teams))
        assert (reply.status_code, reason in reply.text) == (422, True), reply.text
        assert (Contest.objects.get().state, Player.objects.count()) == ("draft", 0)
    bot.board(placed(*"ABC"))
    Contest.objects.update(cap=2)
    bot.board(placed(*"CBA"))
    assert "2 places are left" in bot.board(placed(*"ABCD")).text
    assert bot.ranks() == {"C": 1, "B": 2, "A": 3}


def test_lowering_the_cap_removes_nobody_and_admits_nobody(bot):
    bot.put("swiss", 4)
    assert bot.put("swiss", 4, cap=3).json()["entrants"] == 4
    assert "is full" in bot.put("swiss", 5).text


def test_a_series_rates_those_who_played_for_a_team(bot):
    teams = [{"players": ["Ann", "Bob"], "substitutes": ["Cy"]}, ["Di", "Ed"]]
    bot.start("series", teams, team_size=2)

    def game(*players):
        sides = [{"players": players, "place": 1}, {"players": ["Di", "Ed"], "place": 2}]
        return bot.record({"contest": "cup", "round": 1, "sides": sides})

    assert "more than their team fields" in game("Ann", "Bob", "Cy").text
    assert game("Ann", "Cy").status_code == 201
    assert league.ratings().keys() == {"Ann", "Cy", "Di", "Ed"}
    assert bot.ranks() == {"Ann & Bob": 1, "Di & Ed": 2}


def test_one_who_withdrew_from_a_draft_is_not_drawn_whoever_starts_it(bot):
    bot.put("knockout", 3)
    bot.step("withdrawals", {"players": ["Bob"]})
    lifecycle.start(Contest.objects.get())
    assert [each["name"] for each in bot.get("entrants")] == ["Ann", "Cy"]
    assert [each["stage"] for each in bot.get("pairings")] == ["Final"]


def test_a_return_needs_a_free_place(bot):
    bot.start("swiss", 3, cap=3)
    bot.step("withdrawals", {"players": ["Cy"]})
    bot.step("entrants", {"players": ["Di"]})
    assert "is full" in bot.step("entrants", {"players": ["Cy"]}).text


def test_a_game_tapped_in_the_admin_is_not_rated_again_without_contest(bot):
    bot.start("knockout", 2)
    tap((1, 1))
    again = bot.record(duel(), key="game")
    assert (*refusal(again), again.json()["match"]["contest"]) == (409, "maybe_stored", "cup")
    assert league.ratings() == {"Ann": 1520, "Bob": 1480}
    assert bot.record(duel(another_game=True), key="game").status_code == 201


@pytest.mark.parametrize("is_that_game", [True, False])
def test_a_game_stored_outside_the_contest_is_asked_about(bot, is_that_game):
    bot.start("knockout", 2)
    loose = bot.record(duel()).json()["id"]
    assert refusal(bot.win("Ann", "Bob")) == (409, "maybe_stored")
    assert bot.win("Ann", "Bob", use_match=loose + 1).status_code == 422
    answer = {"use_match": loose} if is_that_game else {"another_game": True}
    twice(lambda: bot.win("Ann", "Bob", round=1, **answer))
    assert (Match.objects.count(), bot.ready()) == (2 - is_that_game, [])


def test_a_withdrawal_forfeits_what_is_left(bot):
    bot.start("knockout")
    assert bot.step("withdrawals", {"players": ["Bob", "Zed"]}).status_code == 422
    twice(lambda: bot.step("withdrawals", {"players": ["Di", "Cy"]}))
    assert (bot.ready(), Player.objects.count()) == ([["Ann", "Bob"]], 4)
    assert refusal(bot.win("Di", "Ann")) == (409, "not_open")


def test_a_series_shows_its_games_and_warns_before_an_early_finish(bot):
    bot.start("series", 3, settings={"games": 2, "kill_points": 1})
    sides = [{"players": ["Bob"], "place": 1, "score": 4}, {"players": ["Ann"], "place": 2}]
    assert refusal(bot.record({"contest": "cup", "sides": sides, "round": 2})) == (409, "not_open")
    match = bot.record({"contest": "cup", "sides": sides}).json()["id"]
    assert bot.get("games") == [{"round": 1, "match": match, "status": "played"}]
    score = {"place": 1, "kills": 4, "points": 6, "dropped": False}
    assert [row["games"]["1"] for row in bot.get("standings")][::2] == [score, None]
    assert refusal(bot.step("finish")) == (409, "unsettled")
    assert bot.step("finish", {"anyway": True}).json()["state"] == "finished"


def test_putting_a_scoreboard_again_corrects_it(bot):
    def lines(*totals):
        return [
            {"players": [{"name": NAMES[n], "external_id": n}], "solved": solved, "penalty": time}
            for n, (solved, time) in enumerate(totals)
        ]

    bot.put("standings", 0)
    assert bot.board(lines((1, 9), (0, 0)), final=False).json()["state"] == "running"
    assert league.ratings() == {}
    replies = at_once(lambda: bot.board(lines((2, 90), (2, 50), (1, 5), (None, None))), 3)
    [match] = {reply.json()["match"] for reply in replies}
    assert bot.ranks() == {"Bob": 1, "Ann": 2, "Cy": 3, "Di": None}
    assert bot.board(lines((3, 90), (2, 50))).json()["match"] == match
    assert (league.ratings(), Player.objects.count()) == ({"Ann": 1520, "Bob": 1480}, 4)
    assert refusal(bot.board(lines((1, 9), (0, 0)), final=False)) == (409, "finished")


@pytest.mark.parametrize(
    ("name", "second", "reason"),
    [
        ("standings", {"players": ["ANN"], "place": 2}, "entered twice"),
        ("standings", {"players": ["Bob"], "points": 2}, "Give a place"),
        ("standings", {"players": ["Bob"]}, "Fewer than two"),
        ("icpc", {"players": ["Bob"], "place": 2}, "takes submissions"),
        ("swiss", {"players": ["Bob"], "place": 2}, "follow from its matches"),
    ],
)
def test_a_bad_scoreboard_stores_nothing(bot, name, second, reason):
    bot.put(name, 0)
    assert reason in bot.board([{"players": ["Ann"], "place": 1}, second]).json()["detail"]
    assert (Contest.objects.get().state, Player.objects.count()) == ("draft", 0)


def test_each_step_needs_its_permission(bot, staff, scorekeeper):
    changer, keeper = Organiser(staff("change_contest").user), Organiser(scorekeeper.user)
    assert changer.put("knockout").status_code == 403
    bot.put("knockout", 3)
    assert "may not add players" in changer.put("knockout").text
    assert [each.step("start").status_code for each in (keeper, changer)] == [403, 200]
    match = keeper.win("Bob", "Cy").json()["id"]
    adder = Organiser(staff("add_match").user)
    assert adder.win("Ann", "Bob", use_match=match).status_code == 403
    assert keeper.send("PATCH", f"/{match}", {"later_results": "hand-over"}).status_code == 403


def test_a_late_retry_under_its_key_undoes_nothing(bot):
    bot.put("swiss", key="draft")
    bot.put("knockout")
    assert bot.put("swiss", key="draft").json()["format"] == "knockout"
    assert bot.put("series", key="draft").status_code == 409
    Contest.objects.all().delete()
    assert bot.put("swiss", key="draft").status_code == 410


def test_an_external_id_is_looked_up_only_with_a_token(bot, client, staff):
    jo = Player.objects.create(name="Jo", external_id="jo/1@example.org")
    league.player("Ann")
    address = "players?external_id=jo/1@example.org"
    found = bot.request("GET", address)
    assert [each["slug"] for each in found.json()["items"]] == ["jo"]
    assert "no-store" in found["Cache-Control"]
    assert client.get(f"/api/v1/{address}").status_code == 401
    assert Bot(staff().user).request("GET", address).status_code == 403
    assert bot.request("GET", "players?external_id=").json()["count"] == 0
    anonymise(jo)
    assert bot.request("GET", address).json()["count"] == 0
