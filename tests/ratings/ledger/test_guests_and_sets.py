import pytest
from django.core.exceptions import ValidationError

from contests.models import Player
from contests.players.merging import merge_players
from contests.results import record_match, with_sets
from contests.set_scores import read_sets
from ratings.engine import fair_play
from ratings.engine.history import MemoryReplay
from ratings.engine.rules import PRESETS
from ratings.engine.systems import adaptive
from ratings.ledger.history import read_past
from ratings.models import Entry
from tests import league

LINEUPS = [
    ["Ann", None],
    [[None, "Ann"], ["Bob", None]],
    [None, "Bob", None, "Ann"],
    ["Bob", [None, None]],
    ["Ann", "Bob"],
]


@pytest.mark.parametrize("preset", PRESETS)
def test_a_guest_is_rated_as_someone_who_plays_once(db, preset):
    hosts, control = league.category("hosts", preset), league.category("control", preset)
    strangers = (f"Stranger {n}" for n in range(99))
    for day, sides in enumerate(LINEUPS, 1):
        teams = [side if isinstance(side, list) else [side] for side in sides]
        league.play(hosts, *teams, played=league.day(day))
        named = [[name or next(strangers) for name in team] for team in teams]
        league.play(control, *named, played=league.day(day))
    expected = {name: league.ratings(control)[name] for name in ("Ann", "Bob")}
    assert league.ratings(hosts) == expected
    league.assert_exact()

    past = read_past(hosts.pk)
    replay = MemoryReplay(past.rules, past.openings)
    for match in past.matches():
        replay.rater.rate(replay.sides(match), match.at)
    assert sorted(state.rating for state in replay.states.values()) == sorted(expected.values())


def test_a_guest_hides_nothing_but_a_provisional_player_does(db):
    chess = league.category()
    matches = [league.play(chess, "Ann", None, played=league.day(day)) for day in (1, 2)]
    assert [Entry.objects.get(match=match).settled for match in matches] == [0, 1]


def test_guests_alone_make_no_match(db):
    with pytest.raises(ValidationError, match="not a guest"):
        league.play(league.category(), None, None)


def test_merges_and_fair_play_leave_guests_alone(db):
    chess = league.category()
    for day in range(1, 13):
        league.play(chess, "Ann" if day % 4 else "Anne", None, played=league.day(day))
    merge_players(duplicate=league.player("Anne"), survivor=league.player("Ann"))
    league.assert_exact()
    past = read_past(chess.pk)
    window = fair_play.observe(past.matches(), past.openings, past.rules, 0)
    assert list(fair_play.findings(window)) == []
    assert list(window.appearances) == [Player.objects.get().pk]


def gain_after(preset, text):
    """What a win between newcomers earns, once the usual margins are known."""
    category = league.category(f"c{Player.objects.count()}", preset)

    def play(text):
        names = [f"P{Player.objects.count() + n}" for n in (0, 1)]
        result = league.result(category, *names, played=league.day(1))
        match = record_match(with_sets(result, read_sets(text), winner_given=False))
        entry = Entry.objects.get(match=match, side=1)
        return entry.rating - entry.rating_before, entry.k

    play("11-8 11-8"), play("2-0")
    return play(text)


def test_only_adaptive_scores_count_set_points(db, monkeypatch):
    monkeypatch.setattr(adaptive, "FEWEST_MARGINS", 1)
    texts = "11-2 11-2", "12-10 12-10", "2-0"
    rout, close, plain = (gain_after("adaptive-scores", text) for text in texts)
    assert rout[0] > plain[0] > close[0]
    # Each unit has a usual margin of its own.
    assert (rout[1], plain[1]) == (6, 2)
    for preset in ("adaptive", "elo"):
        assert len({gain_after(preset, text) for text in texts}) == 1
