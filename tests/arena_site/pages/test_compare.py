import re

import pytest

from contests.models import Player
from ratings.engine.rules import PRESETS
from ratings.engine.tiers import shown
from tests.arena_site.pages.visiting import bring, read, source
from tests.league import category, day, play, player, ratings


def test_the_record_counts_only_rated_meetings_on_opposite_sides(client, db):
    chess = category()
    play(chess, "Ann", "Bob")
    play(chess, "Ann", "Bob", places=[1, 1])
    play(chess, "Cat", "Bob", "Ann")
    play(chess, "Cat", "Ann", "Bob")
    play(chess, ["Ann", "Bob"], "Cat")
    play(chess, "Bob", "Ann", status="void")
    assert "Ann ahead 2 Level 1 Bob ahead 1" in read(client, "/compare/?a=ann&b=bob")
    assert source(client, "/compare/?a=ann&b=bob").count("<polyline") == 2


def test_a_forfeit_is_a_meeting_that_the_record_does_not_count(client, db):
    chess, darts, address = category(), category("darts"), "/compare/?a=ann&b=bob"
    play(chess, "Ann", "Bob", status="void")
    play(chess, ["Ann", "Bob"], "Cat", status="forfeit")
    assert "They have not met" in read(client, address)
    play(darts, "Ann", "Bob", status="forfeit", played=day(2))
    page = read(client, address)
    assert "1 meeting was forfeited or not rated" in page
    assert not re.search("not met|Ann won", page)
    play(darts, "Bob", "Ann", played=day(3))
    play(darts, "Bob", "Ann", status="unrated", played=day(1))
    page = read(client, address)
    assert "Ann won 0 Drawn 0 Bob won 1 2 meetings were" in page
    assert re.search("Their meetings .* 3 Jan .* Forfeit .* 2 Jan .* Unrated .* 1 Jan", page)


def test_the_chance_of_winning(client, db):
    chess = category()
    bring(chess, "Ann", 1700)
    bring(chess, "Bob", 1500)
    assert "76% Chance of winning 24%" in read(client, "/compare/?a=ann&b=bob")


@pytest.mark.parametrize("preset", PRESETS)
def test_the_stakes_are_what_a_match_now_then_pays(client, db, preset):
    chess = category(preset=preset)
    play(chess, "Ann", "Bob", played=day(1))
    page = read(client, "/compare/?a=ann&b=bob").replace("−", "-")
    promised = [int(change) for change in re.search(r"Bob wins (\S+) (\S+)", page).groups()]
    before = ratings(chess)
    play(chess, "Bob", "Ann")
    assert promised == [
        shown(ratings(chess)[name]) - shown(before[name]) for name in ("Ann", "Bob")
    ]


def test_names_are_found_from_a_part_and_namesakes_are_offered(client, db):
    play(category(), "Zoë Smith", "Ann")
    Player.objects.create(name="Ann")
    assert "Zoë Smith won 1" in read(client, "/compare/?a=zoe&b=ann")
    assert "Who do you mean by “Ann”? Ann ann Ann ann-2" in read(client, "/compare/?a=zoe&b=Ann")
    assert "No player matches “xyz”" in read(client, "/compare/?a=zoe&b=xyz", status=404)
    assert "two different players" in read(client, "/compare/?a=ann&b=ann")
    assert '<option value="Zoë Smith">' in source(client, "/compare/?a=smi", "names-a")


def test_players_can_be_compared_before_anything_is_played(client, db):
    player("Ann"), player("Bob")
    assert "Name two players" in read(client, "/compare/?a=ann&b=bob")
    category()
    assert "They have not met" in read(client, "/compare/?a=ann&b=bob")
