import re

from contests.models import Player
from tests.arena_site.pages.visiting import bring, crowd, read, source
from tests.league import category, day, play, player


def test_a_profile_gives_rank_percentile_tier_floor_peak_record_and_streaks(client, db):
    chess = category()
    crowd(chess, [1900, 1400, 1300])
    bring(chess, "Ann", 1650)
    bring(chess, "Bob", 1650)
    for number, places in enumerate([[1, 2], [1, 2], [1, 2], [1, 1], [2, 1], [2, 1]]):
        play(chess, "Ann", "Bob", places=places, played=day(number))
    page = read(client, "/players/ann/")
    assert "Overall 1654 Gold #2 of 5 Above 75% of the other ranked players. 46 to Plat" in page
    assert (
        "Won–drawn–lost 3–1–2 Percentile 75th To Platinum 46 points Peak 1673 Floor 1300"
        " Current streak 2 losses Most wins in a row 3 Most losses in a row 2"
    ) in page


def test_best_wins_most_played_opponents_and_best_teammates(client, db):
    chess = category()
    for name, rating in (("Ann", 1500), ("Bob", 1400), ("Cat", 1800), ("Dan", 1500)):
        bring(chess, name, rating)
    play(chess, "Ann", "Bob", played=day(1))
    play(chess, "Ann", "Cat", played=day(2))
    play(chess, "Ann", "Cat", played=day(3))
    play(chess, "Dan", "Ann", "Cat", played=day(4))
    play(chess, ["Cat", "Dan"], ["Ann", "Bob"], played=day(5))
    play(chess, ["Ann", "Eve"], ["Cat", "Bob"], played=day(6))
    page = read(client, "/players/ann/")
    assert "beaten v Cat Chess · 2 Jan 2025 1800 v Bob Chess · 1 Jan 2025 1400 Most" in page
    assert "Most played Ahead–level–behind Cat 4–0–1 Bob 2–0–0 Dan 0–0–2" in page
    assert "Best teammates Top half–middle–bottom Eve 1–0–0 Bob 0–0–1" in page


def test_second_of_many_is_a_podium_and_only_two_sides_make_losses_and_streaks(client, db):
    race = category(provisional=4)
    for number, place in enumerate([2, 1, 2, 5, 3]):
        field = [f"P{number}{other}" for other in range(7)]
        play(race, *field[: place - 1], "Ann", *field[place - 1 :], played=day(2 * number))
    page = read(client, "/players/ann/")
    assert "Wins 1 of 5 Podiums 4 Typical finish 2nd of 8" in page
    assert not re.search("lost|loss|streak", page)
    assert "P00 1 of 4 1 win, 1 podium typically 1st" in read(client, "/?q=p00")

    play(race, "Ann", "Bob", played=day(1))
    play(race, "Ann", "Bob", played=day(7))
    page = read(client, "/players/ann/")
    assert "Won–drawn–lost 2–0–0 between two sides" in page
    assert "Current streak 2 wins Most wins in a row 2 Most losses in a row 0" in page
    [position] = client.get("/api/v1/players/ann").json()["categories"]
    assert position["record"] == {"wins": 3, "draws": 0, "losses": 4}
    assert position["duel_record"] == {"wins": 2, "draws": 0, "losses": 0}
    assert list(position["field_record"].values()) == [5, 1, 4, 2, 8]
    [row] = client.get("/api/v1/board").json()["items"]
    assert row["form"] == ["win", "loss", "loss", "win", "loss"]
    assert [finish["place"] for finish in row["finishes"]] == [1, 2, 5, 1, 3]
    [row] = client.get("/api/v1/board/on-the-way?q=p10").json()["items"]
    assert (row["record"]["losses"], row["duel_record"]["losses"]) == (1, 0)
    assert row["field_record"]["podiums"] == 1


def test_squads_in_a_field_are_judged_by_the_half_that_they_finish_in(client, db):
    royale, rest = category(), [f"P{number}" for number in range(40)]
    play(royale, "Cat", ["Ann", "Bob"], "Dan")
    play(royale, "Cat", ["Ann", "Eve"], *rest)
    play(royale, "Cat", "Dan", ["Ann", "Fay"], "Eve")
    page = read(client, "/players/ann/")
    assert "Best teammates Top half–middle–bottom Eve 1–0–0 Bob 0–1–0 Fay 0–0–1" in page
    assert "P0" not in page.partition("Most played")[2].partition("Best teammates")[0]

    play(royale, ["Gus", "Hal"], ["Cat", "Dan"])
    assert "Best teammates W–D–L Hal 1–0–0" in read(client, "/players/gus/")


def test_match_history_is_paged_by_time_and_includes_what_was_not_rated(client, db):
    chess, darts = category(), category("darts")
    play(darts, "Bob", "Ann", played=day(30), scores=[3, 0.5])
    play(chess, "Ann", "Bob", played=day(29).date(), status="forfeit")
    for number in range(1, 20):
        play(chess, "Ann", f"Rival {number}", played=day(number))
    first = read(client, "/players/ann/")
    assert "Matches 21 L v Bob Darts · 30 Jan 2025 0.5–3 1480 W v Bob Forfeit" in first
    assert "Matches 21 W v Rival 1 Chess" in read(client, "/players/ann/?page=2")


def test_a_player_with_no_matches_has_a_profile(client, db):
    player("Ann")
    assert "No matches yet" in read(client, "/players/ann/")
    category()
    assert "The chart begins with" in read(client, "/players/ann/?category=chess")


def test_an_address_works_in_any_script_and_survives_a_rename(client, db):
    for name in ("李雷", "ليلى النجار", "नेहा शर्मा", "🎲"):
        someone = player(name)
        address = someone.get_absolute_url()
        assert name in read(client, address)
        someone.name = f"Renamed {someone.pk}"
        someone.save()
        assert someone.name in read(client, address)


def test_a_merged_players_address_redirects_until_the_merge_is_undone(client, db):
    jon, john = player("Jon"), player("John")
    Player.objects.filter(pk=jon.pk).update(merged_into=john)
    response = client.get("/players/jon/?range=1y")
    assert (response.status_code, response["Location"]) == (302, "/players/john/?range=1y")
    assert client.get("/api/v1/players/jon").json()["slug"] == "john"
    Player.everything.filter(pk=jon.pk).update(merged_into=None)
    assert client.get("/players/jon/").status_code == 200


def test_a_link_preview_names_the_player_and_their_rating(client, db):
    play(category(), "Ann", "Bob")
    page = source(client, "/players/ann/")
    assert "<title>Ann · Arena</title>" in page
    assert 'property="og:description" content="Chess: 1520 (#1)"' in page
