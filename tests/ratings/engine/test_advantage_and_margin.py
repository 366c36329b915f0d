import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx  # noqa: PT013

from ratings.engine.rules import PRESETS
from ratings.engine.state import Side
from tests.ratings.engine.matches import UNLIMITED, moves, player, rate, rater, solo

every_preset = pytest.mark.parametrize("preset", PRESETS)
# Those whose advantage is a setting, and not learnt.
set_presets = pytest.mark.parametrize(
    "preset", [name for name, rules in PRESETS.items() if "advantage" not in rules.unused]
)


def duel(system, ratings=(1500, 1500), scores=(None, None), places=(1, 2), first=None):
    return [Side([player(system, ratings[n])], places[n], scores[n], n == first) for n in range(2)]


@set_presets
def test_the_presets_ignore_the_first_side_and_the_scores(preset):
    system = rater(preset)
    assert system.rate(duel(system, scores=(9, 0), first=0), 0) == system.rate(duel(system), 0)


@set_presets
@pytest.mark.parametrize("others", [[1600], [1600, 1450, 1400]])
def test_the_first_side_is_judged_as_if_rated_higher(preset, others):
    system = rater(preset, advantage=100)
    sides = [Side([player(system, r)], n, first=n == 0) for n, r in enumerate([1500, *others])]
    changes = system.rate(sides, 0)
    assert moves(changes) == approx(moves(rate(rater(preset), solo([1600, *others]))))
    assert [(c.side_rating, c.advantage) for c in changes[:2]] == [(1500, 100), (1600, -100)]


@every_preset
def test_a_neutral_match_gives_nobody_the_advantage(preset):
    system = rater(preset, advantage=100)
    assert system.forecast(*duel(system), 0) == 0.5
    assert system.rate(duel(system), 0) == rate(rater(preset), solo([1500, 1500]))


def test_worked_advantage():
    elo = rater("elo", advantage=100)
    assert elo.forecast(*duel(elo, first=0), 0) == approx(0.640, abs=5e-4)
    assert moves(elo.rate(duel(elo, first=0), 0)) == approx([14.40, -14.40], abs=5e-3)


@pytest.mark.parametrize(
    ("ratings", "scores", "multiplier"),
    [
        ((1500, 1500), (2, 0), 1),
        ((1500, 1500), (1, 0), 0.625),
        ((1500, 1500), (5, 0), 2.125),
        ((1500, 1500), (67, 72), 2.125),  # lower is better
        ((1800, 1500), (5, 0), 1.673),
        ((1500, 1800), (5, 0), 2.577),
        ((1500, 1500), (1100, 7), 3),
        ((1500, 1500), (2, 2), 1),  # won on penalties
        ((1500, 1500), (2, None), 1),
    ],
)
def test_worked_margins(ratings, scores, multiplier):
    elo = rater("elo", margin_weight=1, usual_margin=2)
    changes = elo.rate(duel(elo, ratings, scores), 0)
    assert [change.margin for change in changes] == approx([multiplier] * 2, abs=5e-4)
    plain = moves(rate(rater("elo"), solo(ratings)))
    assert moves(changes) == approx([move * changes[0].margin for move in plain])


@every_preset
@given(
    ratings=st.tuples(st.floats(100, 4000), st.floats(100, 4000)),
    scores=st.tuples(st.floats(-1e9, 1e9), st.floats(-1e9, 1e9)),
    first=st.sampled_from([0, 1, None]),
    advantage=st.floats(-400, 400),
    weight=st.floats(0, 2),
)
def test_a_winner_never_loses_points_however_listed(
    preset, ratings, scores, first, advantage, weight
):
    system = rater(preset, advantage=advantage, margin_weight=weight, **UNLIMITED)
    changes = system.what_if(duel(system, ratings, scores, first=first), 0)
    assert moves(changes)[0] >= 0 >= moves(changes)[1]
    assert system.rate(duel(system, ratings, scores, first=first)[::-1], 0) == changes[::-1]


@every_preset
@given(
    teams=st.lists(
        st.lists(st.tuples(st.floats(100, 2000), st.floats(30, 350)), min_size=1, max_size=3),
        min_size=2,
        max_size=5,
    ),
    first=st.integers(0, 4),
    advantage=st.floats(-400, 400),
    weight=st.floats(0, 2),
)
def test_nor_does_any_member_of_a_winning_team_in_any_field(
    preset, teams, first, advantage, weight
):
    system = rater(preset, advantage=advantage, margin_weight=weight)
    sides = [
        Side([system.opening(*member, 40) for member in team], place, -7 * place, place == first)
        for place, team in enumerate(teams)
    ]
    assert min(moves(system.rate(sides, 0))[: len(teams[0])]) >= 0
