from contests.formats import setting_faults
from contests.formats.series import Finish, SeriesFormat


def table(*games, **settings):
    """Each game lists entrants as they finished, with those who tied in one word."""
    by_number = {}
    for number, game in enumerate(games, start=1):
        by_number[number] = finishes = {}
        for tied in game.split():
            finishes |= dict.fromkeys(tied, Finish(len(finishes) + 1))
    found = SeriesFormat(**settings).standings("ABCD", by_number)
    return [(each.entrant, each.rank, each.points) for each in found]


def test_by_default_last_place_gets_one_and_each_above_it_one_more():
    assert table("A B C", "B A") == [("B", 1, 4), ("A", 2, 4), ("C", 3, 1), ("D", None, 0)]


def test_a_shared_place_shares_the_points_of_the_places_that_it_fills():
    assert table("A BCD", place_points=(10, 6, 3)) == [("A", 1, 10), *((e, 2, 3) for e in "BCD")]


def test_kills_score_even_outside_the_points():
    scores = SeriesFormat(place_points=(10,), kill_points=1.5).score_game(
        {1: Finish(1), 2: Finish(2, 8)}
    )
    assert [score.points for score in scores.values()] == [10, 12]


def test_a_missed_game_is_dropped_first():
    assert table("A B C", "A C", "C B A", place_points=(5, 3, 1), dropped_games=1)[:3] == [
        ("A", 1, 10),
        ("C", 2, 8),
        ("B", 3, 6),
    ]


def test_nothing_is_dropped_before_more_games_are_played_than_count():
    assert table("A B", "A B", games=3, dropped_games=1)[0] == ("A", 1, 4)
    assert table("A B", dropped_games=2)[0] == ("A", 1, 2)


def test_more_wins_break_a_tie_before_the_latest_game_does():
    assert table("A B C D", "C B A D", "D B A C", place_points=(4, 2, 1))[:2] == [
        ("A", 1, 6),
        ("B", 2, 6),
    ]


def test_settings_that_make_no_sense_are_refused():
    assert set(setting_faults({"place_points": [1, 2]})) == {"place_points"}
    assert set(setting_faults({"games": 3, "dropped_games": 3})) == {"dropped_games"}
