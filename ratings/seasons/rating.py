"""Rates one season's matches from a fresh start, and notes its feats. It touches no database."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple, TypedDict

import numpy as np

from ratings.boards import Board
from ratings.engine.history import MemoryReplay
from ratings.engine.rules import Rules
from ratings.engine.state import GUEST, STATE_FIELDS, Side, mean_rating
from ratings.engine.tiers import Tiers, shown, shown_change
from ratings.ledger.history import History
from ratings.ledger.snapshots import NOBODY, STATE, Snapshot, States
from ratings.queries.disclosure import is_established
from ratings.queries.recent_results import PODIUM

# Of the players who share a feat, only so many are named.
MOST_NAMED = 3


class Feat(TypedDict):
    value: int
    players: list[int]
    others: int


class Upset(TypedDict):
    value: int  # the rating points by which the winners were behind
    match: int
    winners: list[int]
    losers: list[int]


class Recap(TypedDict):
    """Every rating behind it was public in the season at the time, so all of it may be shown."""

    matches: int
    players: int
    most_improved: Feat | None
    biggest_upset: Upset | None
    longest_streak: Feat | None
    most_active: Feat | None


class RatedSeason(NamedTuple):
    states: States
    recap: Recap
    # Each is a place, a player and their rating.
    podium: list[tuple[int, int, float]]


def season_board(states: States, rules: Rules, barred: Sequence[int]) -> Board:
    """Whoever played in a season is active in it."""
    matches = np.ascontiguousarray(states["matches"])
    return Board(
        np.ascontiguousarray(states["player_id"]),
        states["rating"],
        matches,
        matches / rules.provisional_matches,
        np.ones(len(states), dtype=bool),
        barred,
        Tiers(rules),
        Snapshot(states, NOBODY, None),
    )


def rate_season(rules: Rules, history: History, barred: Sequence[int]) -> RatedSeason:
    replay, unhonoured = MemoryReplay(rules, {}), {*barred, GUEST}
    states, advance = replay.states, replay.rater.advance
    first_public: dict[int, float] = {}
    streaks: Counter[int] = Counter()
    longest: Counter[int] = Counter()
    upset: Upset | None = None
    matches = 0
    for match_id, at, rated in history.plain():
        matches += 1
        teams: list[list[int]] = [side[1] for side in rated]
        sides = [Side([states[pk] for pk in side[1]], *side[2:]) for side in rated]
        places = [side.place for side in sides]
        winner = places.index(min(places)) if places.count(min(places)) == 1 else None
        if winner is not None and unhonoured.isdisjoint(teams[winner]):
            gap, beaten = _gap_overcome(sides, winner, rules)
            if gap > (upset["value"] if upset else 0):
                winners, losers = sorted(teams[winner]), sorted(teams[beaten])
                upset = Upset(value=gap, match=match_id, winners=winners, losers=losers)
        advance(sides, at)
        for number, (team, side) in enumerate(zip(teams, sides, strict=True)):
            for pk, state in zip(team, side.members, strict=True):
                streaks[pk] = streak = streaks[pk] + 1 if number == winner else 0
                if streak > longest[pk]:
                    longest[pk] = streak
                if pk not in first_public and pk != GUEST and is_established(state, rules):
                    first_public[pk] = state.rating

    gains = {pk: shown_change(was, states[pk].rating) for pk, was in first_public.items()}
    recap = Recap(
        matches=matches,
        players=len(states),
        most_improved=_best(gains, unhonoured),
        biggest_upset=upset,
        longest_streak=_best(longest, unhonoured, least=2),
        most_active=_best({pk: state.matches for pk, state in states.items()}, unhonoured),
    )
    rows = [
        (pk, *(getattr(state, name) for name in STATE_FIELDS), state.last_played)
        for pk, state in sorted(states.items())
    ]
    packed = np.array(rows, STATE)
    return RatedSeason(packed, recap, podium_of(season_board(packed, rules, barred)))


def _gap_overcome(sides: Sequence[Side], winner: int, rules: Rules) -> tuple[int, int]:
    """How far the strongest other side was ahead, and which it is. Only ranked sides count."""
    ratings = {
        number: shown(mean_rating(side.members))
        for number, side in enumerate(sides)
        if all(is_established(state, rules) for state in side.members)
    }
    if winner not in ratings:
        return 0, winner
    strongest = max(ratings, key=ratings.__getitem__)
    return ratings[strongest] - ratings[winner], strongest


def _best(values: Mapping[int, int], left_out: Collection[int], least: int = 1) -> Feat | None:
    values = {pk: value for pk, value in values.items() if pk not in left_out}
    best = max(values.values(), default=0)
    if best < least:
        return None
    level = sorted(pk for pk, value in values.items() if value == best)
    return Feat(value=best, players=level[:MOST_NAMED], others=len(level[MOST_NAMED:]))


def podium_of(board: Board) -> list[tuple[int, int, float]]:
    ranked = board.ranked()
    top = ranked[:PODIUM]
    # Equal ratings share a place, so a podium may hold more than three.
    placed = int((ranked.ratings >= top[-1].rating).sum()) if top else 0
    return [(each.rank, each.player_id, each.rating) for each in ranked[:placed] if each.rank]
