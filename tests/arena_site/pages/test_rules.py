import pytest

from ratings.engine.rules import PRESETS
from tests.arena_site.pages.visiting import change_rules, crowd, read
from tests.league import category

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
    assert f"Gold {start} {start - 200} 2" in page
    assert f"{start} to {start + 99}: 2 players" in page
    assert f"3 ranked players. The median is {start + 1}." in page
