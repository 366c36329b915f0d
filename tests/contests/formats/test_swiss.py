from random import Random

import pytest

from contests.formats import swiss
from contests.formats.cards import Meeting, Outcome, Points, SitOut, TableResult, score_cards
from contests.formats.swiss import NoLegalRound, default_rounds, pair_round
from contests.formats.tiebreaks import standings
from tests.contests.formats.simulation import Swiss

POINTS = Points()


def have_met(cards, one, other):
    return any(turn.opponent == other for turn in cards[one])


def may_have_bye(card):
    return not any(turn.outcome in (Outcome.FULL_BYE, Outcome.FORFEIT_WIN) for turn in card)


def breaks_colours(card, moves_first):
    played = (Outcome.WIN, Outcome.DRAW, Outcome.LOSS)
    history = [turn.moved_first for turn in card if turn.outcome in played] + [moves_first]
    surplus = history.count(moves_first) - history.count(not moves_first)
    return surplus > 2 or history[-3:] == [moves_first] * 3


def pair_breaks_colours(cards, first, second):
    return breaks_colours(cards[first], True) or breaks_colours(cards[second], False)


def legal_rounds(present, cards):
    """Every legal (pairs, bye), by brute force."""
    if len(present) % 2:
        for bye in present:
            if may_have_bye(cards[bye]):
                rest = [entrant for entrant in present if entrant != bye]
                yield from ((pairs, bye) for pairs, _ in legal_rounds(rest, cards))
    elif not present:
        yield [], None
    else:
        one, *others = present
        for other in others:
            if not have_met(cards, one, other):
                rest = [entrant for entrant in others if entrant != other]
                yield from (([(one, other), *p], None) for p, _ in legal_rounds(rest, cards))


def flaws(cards, pairs, bye, *, colours_chosen):
    """What the rules minimise, most important first."""
    broken = sum(
        pair_breaks_colours(cards, a, b) and (colours_chosen or pair_breaks_colours(cards, b, a))
        for a, b in pairs
    )
    bye_height = (POINTS.total(cards[bye]), -bye) if bye else ()
    gaps = sum((POINTS.total(cards[a]) - POINTS.total(cards[b])) ** 2 for a, b in pairs)
    return broken, bye_height, gaps


def assert_legal(present, cards, round_):
    seated = [entrant for pair in round_.pairs for entrant in pair]
    assert sorted(seated + ([round_.bye] if round_.bye else [])) == present
    assert not any(have_met(cards, *pair) for pair in round_.pairs)
    assert round_.bye is None or may_have_bye(cards[round_.bye])


@pytest.mark.parametrize("size", range(2, 11))
def test_small_fields_get_the_best_round_whenever_one_exists(size):
    refused = 0
    for seed in range(25):
        for present, cards, round_ in Swiss(Random(seed), size).play(rounds=size + 1):
            options = list(legal_rounds(present, cards)) if len(present) > 1 else []
            if round_ is None:
                assert not options
                refused += 1
                continue
            assert_legal(present, cards, round_)
            assert flaws(cards, round_.pairs, round_.bye, colours_chosen=True) == min(
                flaws(cards, *option, colours_chosen=False) for option in options
            )
    assert refused


@pytest.mark.parametrize("size", [*range(11, 66), 301])
def test_whole_events_keep_every_rule(size):
    for present, cards, round_ in Swiss(Random(size), size).play(default_rounds(size) + 1):
        assert_legal(present, cards, round_)
        assert not any(pair_breaks_colours(cards, *pair) for pair in round_.pairs)
        if round_.bye:
            eligible = [entrant for entrant in present if may_have_bye(cards[entrant])]
            assert round_.bye == min(eligible, key=lambda e: (POINTS.total(cards[e]), -e))


def test_a_narrow_search_widens_until_it_finds_the_round(monkeypatch):
    monkeypatch.setattr(swiss, "SMALL_FIELD", 0)
    monkeypatch.setattr(swiss, "FIRST_REACH", 1)
    for seed in range(25):
        for present, cards, round_ in Swiss(Random(seed), 9).play(rounds=9):
            options = list(legal_rounds(present, cards))
            assert bool(round_) == bool(options)
            if round_:
                best = min(flaws(cards, *option, colours_chosen=False) for option in options)
                assert flaws(cards, round_.pairs, round_.bye, colours_chosen=True)[:2] == best[:2]


def test_first_round_is_top_half_against_bottom_half_with_alternating_colours():
    entrants = list(range(1, 10))
    round_ = pair_round(entrants, score_cards(entrants, []), POINTS)
    assert round_.pairs == [(1, 5), (6, 2), (3, 7), (8, 4)]
    assert round_.bye == 9


def test_three_players_get_one_bye_each_and_no_fourth_round():
    entrants, meetings, byes = [1, 2, 3], [], []
    for number in (1, 2, 3):
        round_ = pair_round(entrants, score_cards(entrants, meetings, byes), POINTS)
        meetings.append(Meeting(number, *round_.pairs[0], TableResult.FIRST_WINS))
        byes.append(SitOut(number, round_.bye))
    assert sorted(bye.entrant for bye in byes) == entrants
    with pytest.raises(NoLegalRound):
        pair_round(entrants, score_cards(entrants, meetings, byes), POINTS)


@pytest.mark.parametrize(
    "result", [TableResult.FIRST_WINS, TableResult.DRAW, TableResult.SECOND_WINS]
)
def test_after_ab_cd_and_ac_bd_comes_ad_bc(result):
    a, b, c, d = entrants = [1, 2, 3, 4]
    meetings = [Meeting(*each, result) for each in [(1, a, b), (1, c, d), (2, a, c), (2, b, d)]]
    round_ = pair_round(entrants, score_cards(entrants, meetings), POINTS)
    assert sorted(map(sorted, round_.pairs)) == [[a, d], [b, c]]


def test_pairing_a_round_changes_no_standing():
    event = Swiss(Random(1), 21)
    for number, (_, cards, round_) in enumerate(event.play(rounds=5), start=1):
        paired = [Meeting(number, *pair) for pair in round_.pairs]
        byes = [SitOut(number, round_.bye)] if round_.bye else []
        after = score_cards(event.entrants, event.meetings + paired, event.sit_outs + byes)
        assert standings(after, POINTS) == standings(cards, POINTS)


@pytest.mark.parametrize(("size", "rounds"), [(2, 1), (3, 2), (8, 3), (9, 4), (1000, 10)])
def test_default_rounds(size, rounds):
    assert default_rounds(size) == rounds
