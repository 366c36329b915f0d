import random
from dataclasses import replace
from itertools import combinations
from math import exp, pi, sqrt
from statistics import fmean, pvariance

import pytest
from pytest import approx  # noqa: PT013

from benchmarks.simulations import Pool, correlation, ladder
from ratings.engine.backtest import Scorer
from ratings.engine.history import MemoryReplay, Opening, PastMatch, PastSide
from ratings.engine.odds import SCALE
from ratings.engine.rater import LOSS, WIN, Rater
from ratings.engine.rules import PRESETS
from ratings.engine.state import DAY, Side
from ratings.engine.systems import adaptive
from tests.ratings.engine.histories import duels
from tests.ratings.engine.matches import moves, rate, rater, solo

PLAIN, SCORES = PRESETS["adaptive"], PRESETS["adaptive-scores"]


def replayed(matches, rules=PLAIN, openings=None):
    replay = MemoryReplay(rules, openings or {})
    return replay, [replay.rater.rate(replay.sides(match), match.at) for match in matches]


def words(replay):
    return " ".join(text.message % text.numbers for text in replay.rater.system.learnt())


def mixed(count, trend=1):
    """Duels, uneven teams, fields and ties, in a pool whose newcomers are weak, or if -1 strong."""
    draw, matches = random.Random(1), []
    for number in range(count):
        pool = draw.sample(range(number // 10, number // 10 + 20), 12)
        teams = [pool[n * 3 :][: draw.randint(1, 3)] for n in range(draw.choice([2, 2, 2, 3, 4]))]
        first = draw.choice([None, 0, 1])
        sides = [
            PastSide(tuple(team), round(draw.gauss(trend * fmean(team) / 6, 1)), None, n == first)
            for n, team in enumerate(teams)
        ]
        matches.append(PastMatch(number, number * DAY, sides))
    return matches


def by_the_book(matches):
    """The formulas of docs/rating-rules.md, pair by pair: everyone's (m, v), and G and H."""
    players, beliefs = {}, {"G": [0.5, 0.3], "H": [0.0, 0.1]}
    for match in matches:
        n, sides = len(match.sides), []
        for side in match.sides:
            team = [
                players.setdefault(p, {"m": 0, "v": (243.2 / SCALE) ** 2, "c": 0})
                for p in side.players
            ]
            for p in team:
                if p["c"]:
                    p["v"] += (52.1 / SCALE) ** 2 * (match.at - p["at"]) / DAY / 365 + 0.04**2
            x = {"G": -fmean(15 / (15 + p["c"]) for p in team), "H": side.first}
            strength = fmean(p["m"] for p in team) + sum(beliefs[b][0] * x[b] for b in x)
            variance = sum(p["v"] for p in team) / len(team) ** 2
            sides.append({"team": team, "x": x, "r": strength, "V": variance, "S": 0, "I": 0})
        share, lessons = min(1, 3 / (n + 1)), {"G": [0, 0], "H": [0, 0]}
        for (a, one), (b, other) in combinations(zip(sides, match.sides, strict=True), 2):
            x = {name: a["x"][name] - b["x"][name] for name in beliefs}
            doubt = a["V"] + b["V"] + sum(beliefs[name][1] * x[name] ** 2 for name in x)
            kappa = 1 / sqrt(1 + pi * doubt / 8)
            p = 1 / (1 + exp(-kappa * (a["r"] - b["r"])))
            y = (one.place < other.place) + (one.place == other.place) / 2
            s, i = share * kappa * (y - p), share * kappa**2 * p * (1 - p)
            a["S"], b["S"], a["I"], b["I"] = a["S"] + s, b["S"] - s, a["I"] + i, b["I"] + i
            for name, lesson in lessons.items():
                lesson[:] = lesson[0] + s * x[name], lesson[1] + i * x[name] ** 2
        for side in sides:
            damp = 1 / (1 + side["V"] * side["I"] * (n - 2) / (n - 1))
            for p in side["team"]:
                gain = p["v"] / len(side["team"])
                p["m"] += gain * side["S"] * sqrt(damp)
                p.update(v=p["v"] - gain**2 * side["I"] * damp, c=p["c"] + 1, at=match.at)
        for name, belief in beliefs.items():
            belief[1] = 1 / (1 / belief[1] + lessons[name][1]) + 1e-7
            belief[0] += belief[1] * lessons[name][0]
        for p in (p for side in sides for p in side["team"]):
            p["m"] -= min(beliefs["G"][0], 0) * (15 / (14 + p["c"]) - 15 / (15 + p["c"]))
    return players, beliefs


@pytest.mark.parametrize("trend", [1, -1])
def test_it_follows_the_stated_formulas(trend, monkeypatch):
    monkeypatch.setattr(adaptive, "FEWEST_TO_SUSPECT", 0)
    monkeypatch.setattr(adaptive, "MOST_FIRST_SIDE_WINS", 1)
    matches = mixed(300, trend)
    replay, (players, beliefs) = replayed(matches)[0], by_the_book(matches)
    assert replay.rater.system.beliefs[:4] == approx([*beliefs["G"], *beliefs["H"]])
    assert beliefs["G"][0] * trend > 0
    for player, state in replay.states.items():
        assert state.rating + state.own[0] == approx(1500 + SCALE * players[player]["m"])
        assert state.deviation == approx(SCALE * sqrt(players[player]["v"]))


def test_worked_values():
    ((winner, loser),) = replayed([PastMatch(0, 0, [PastSide((1,), 1), PastSide((2,), 2)])])[1]
    assert (winner.rating, loser.rating) == approx((1612.25, 1398.60), abs=0.01)
    assert (winner.experience, winner.deviation) == approx((5.43, 218.49), abs=0.01)


@pytest.mark.parametrize("limits", [{}, {"floors": True, "minimum": 1400, "maximum": 1750}])
def test_a_win_never_lowers_a_rating_and_a_loss_never_raises_one(limits):
    changes = [c for match in replayed(mixed(1500), replace(PLAIN, **limits))[1] for c in match]
    assert any(change.adjustment for change in changes) == bool(limits)
    assert sum(c.outcome == WIN and c.experience < 0 for c in changes) > 20
    for change, move in zip(changes, moves(changes), strict=True):
        if change.outcome == WIN:
            assert move >= 0
        elif change.outcome == LOSS and change.actual == 0:
            assert move <= 0


@pytest.mark.parametrize(("brought", "place"), [(2300, 1), (50, 2)])
def test_a_rating_brought_from_beyond_a_limit_does_not_move_against_the_result(brought, place):
    system = rater("adaptive", maximum=2000)
    own, other = system.opening(brought, None, 50), system.opening(1500, None, 50)
    change = system.rate([Side([own], place), Side([other], 3 - place)], 0)[0]
    assert change.rating == change.rating_before == change.peak


def test_one_large_contest_spreads_newcomers_about_as_far_as_it_makes_them_surer():
    match = PastMatch(0, 0, [PastSide((place,), place) for place in range(1, 301)])
    (changes,) = replayed([match])[1]
    given_up = PLAIN.deviation**2 - changes[0].deviation ** 2
    assert pvariance(moves(changes)) == approx(given_up, rel=0.05)


def test_points_that_a_floor_gives_are_not_taken_back_as_experience():
    system = rater("adaptive", floors=True)
    held = system.opening(1700, 80, 50)
    for _ in range(40):
        change = system.rate([Side([system.opening(1500, 80, 50)], 1), Side([held], 2)], 0)[1]
    assert change.rating == change.floor == 1500
    assert system.forecast(Side([held], 1), Side([system.opening(1500, 80, 50)], 1), 0) == 0.5


def test_a_brought_rating_owes_experience_nothing():
    openings = {player: Opening(10 * player, None, 0) for player in range(10)}
    replay, changes = replayed(duels(200, spread=100), openings=openings)
    for match, rated in zip(duels(200, spread=100), changes, strict=True):
        for side, change in zip(match.sides, rated, strict=True):
            assert side.players[0] not in openings or change.experience == 0
    assert replay.rater.opening(1800, None, 0).rating == 1800


def test_a_ladder_of_ever_stronger_bots_keeps_its_order():
    ladder(pool := Pool(0))
    replay = replayed(pool.matches)[0]
    assert correlation(replay.states, pool.truths[-1]) > 0.95
    assert "head start" in words(replay)


def test_it_learns_the_advantage_and_says_so():
    assert "too few matches" in words(replayed(duels(10, advantage=100))[0])
    replay = replayed(duels(3000, spread=100, advantage=100))[0]
    assert replay.rater.system.advantage == approx(100, abs=15)
    assert f"first is worth {replay.rater.system.advantage:.0f} points" in words(replay)


@pytest.mark.parametrize("rules", [PLAIN, SCORES])
@pytest.mark.parametrize("layout", ["home-away", "winner-loser", "winner-first", "loser-first"])
def test_coin_flips_cannot_be_forecast_whoever_is_listed_first(rules, layout):
    matches = duels(2000, layout=layout.replace("loser-first", "winner-first"))
    if layout == "loser-first":
        matches = [
            m._replace(sides=[s._replace(first=not s.first) for s in m.sides]) for m in matches
        ]
    scorer = Scorer(matches, {}, 1000)
    assert scorer.score(scorer.forecast(rules)).log_loss > 0.69
    assert ("listed by result" in words(replayed(matches, rules)[0])) == layout.endswith("first")


def test_listing_the_winner_first_moves_no_rating():
    marked, unmarked = (duels(200, layout=layout) for layout in ("winner-first", "winner-loser"))
    assert replayed(marked)[1] == replayed(unmarked)[1]


def test_scores_count_by_their_distance_and_one_typing_slip_counts_little():
    matches = duels(300, spread=150)
    golf = [m._replace(sides=[s._replace(score=72 - s.score) for s in m.sides]) for m in matches]
    replay, changes = replayed(matches, SCORES)
    assert replayed(golf, SCORES)[1] == changes
    assert changes[:20] == replayed(matches)[1][:20]
    assert any(c.outcome == WIN and c.rating < c.rating_before for m in changes for c in m)

    def win(score, other_score=0):
        sides = [Side([replay.states[0]], 1, score), Side([replay.states[1]], 2, other_score)]
        return replay.rater.what_if(sides, matches[-1].at)[0].rating

    assert win(1) < win(5) < win(1000) == win(1_000_000)
    assert win(2, 2) == win(None)


def test_a_forecast_uses_what_was_learnt_and_asking_teaches_nothing():
    replay = replayed(duels(500, advantage=150))[0]
    beliefs, state = replay.rater.system.beliefs, replace(replay.states[0])
    sides = [Side([replay.states[0]], 1, None, True), Side([replay.states[1]], 2)]
    expected = replay.rater.what_if(sides, 60 * DAY)[0].expected
    assert (replay.rater.system.beliefs, replay.states[0]) == (beliefs, state)
    assert Rater(PLAIN, beliefs).forecast(*sides, 60 * DAY) == approx(expected)
    assert Rater(PLAIN).forecast(*sides, 60 * DAY) < expected - 0.1


def test_settings_that_it_learns_for_itself_have_no_effect():
    assert replace(PLAIN, advantage=100, margin_weight=1, usual_margin=3) == PLAIN


def test_a_grouped_field_is_close_to_working_out_every_pair(monkeypatch):
    draw = random.Random(3)
    field = [(draw.gauss(1500, 300), draw.uniform(40, 250)) for _ in range(600)]
    places = [round(draw.gauss(-rating, 200) / 5) for rating, _ in field]
    grouped = moves(rate(rater("adaptive"), solo(field), places))
    monkeypatch.setattr(adaptive, "LARGEST_DIRECT_FIELD", len(field))
    assert grouped == approx(moves(rate(rater("adaptive"), solo(field), places)), abs=1)
