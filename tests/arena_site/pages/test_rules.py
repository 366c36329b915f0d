from dataclasses import replace

import pytest
from django.db.models import Avg

from ratings.engine.odds import SCALE
from ratings.engine.rules import PRESETS
from ratings.ledger.snapshots import unpack_floats
from ratings.models import Entry, Ledger
from ratings.queries.forecasts import track_record
from tests.arena_site.pages.visiting import change_rules, crowd, read
from tests.league import category
from tests.ratings.clubs import club_with_home_advantage

RULES = "/categories/chess/rules/"


def test_it_follows_the_live_settings(client, db):
    chess = category(provisional=12)
    assert "K is 40 for a player’s first 30 matches" in read(client, RULES)
    change_rules(chess, k_settled=30, start=1200, advantage=35, floors=False, maximum=2400)
    page = read(client, RULES)
    for said in ("and 30 after that", "starts at 1200", "12 rated matches", "+35 points"):
        assert said in page
    for said in ("no floors here", "above 2400", "Rated the same +15 0 −15", "Diamond 1600"):
        assert said in page


@pytest.mark.parametrize("preset", PRESETS)
def test_the_distribution_counts_every_ranked_player(client, db, preset):
    chess = category(preset=preset)
    assert "once a player has a rank" in read(client, RULES)
    start = PRESETS[preset].start
    crowd(chess, [start - 0.5, start + 1, start + 410])
    page = read(client, RULES)
    floor = f" {start - 200}" if PRESETS[preset].floors else ""
    assert f"Gold {start}{floor} 2" in page
    assert f"{start} to {start + 99}: 2 players" in page
    assert f"3 ranked players. The median is {start + 1}." in page


def test_it_says_when_there_are_too_few_matches_to_tell(client, db):
    category(preset="adaptive-scores")
    page = read(client, RULES)
    for said in ("Too few newcomers", "established players to tell", "Scores begin to count"):
        assert said in page


def test_it_tells_what_was_learnt_and_how_the_public_forecasts_held_up(client, db):
    club, address = club_with_home_advantage(), "/categories/league/rules/"
    club.rules.adopt(PRESETS["adaptive"])
    learnt = unpack_floats(Entry.objects.exclude(beliefs=None).in_order().last().beliefs)
    favourites = Entry.objects.filter(settled=1, expected__gt=0.5)
    means = favourites.aggregate(expected=Avg("expected"), scored=Avg("actual"))
    page = read(client, address)
    assert f"moving first is worth {SCALE * learnt[2]:.0f} points here" in page
    assert f"latest {favourites.count()} forecasts" in page
    assert "expected to score {expected:.0%}, and scored {scored:.0%}".format(**means) in page

    change_rules(club, provisional_matches=100)
    assert "too few matches between established players" in read(client, address)


def test_an_expected_rank_is_read_as_a_chance(client, db):
    club_with_home_advantage().rules.adopt(replace(PRESETS["expected-rank"], provisional_matches=5))
    record = track_record(Ledger.objects.get())
    assert 0.5 < record.scored < record.expected < 0.9
