"""Whom a player might play next, and fair pairs or even teams for a club night."""

import time
from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations
from math import log10
from typing import NamedTuple

import numpy as np
from django.db.models import Count, F, Max, Q, Sum
from django.utils import timezone

from contests.models import Participant, Player
from ratings.boards import Boards
from ratings.engine.matchmaking import closest, even_teams, fair_pairs
from ratings.engine.rater import DRAW, Rater
from ratings.engine.state import DAY, Side, State, mean_rating
from ratings.engine.tiers import shown
from ratings.ledger.points import micros
from ratings.models import Entry, Ledger
from ratings.queries.disclosure import is_established

SUGGESTIONS = 5
# "Lately" is within this many of the player's own matches.
RECENT_MATCHES = 5
SHORTLIST = 15

LATELY = 3 * DAY
RECENT_ENTRIES = 2000


class Suggestion(NamedTuple):
    player: Player
    matches: int
    met_lately: bool
    chance: float | None  # the asking player's; None unless both are established


def suggested_opponents(
    boards: Boards, category_id: int, player_id: int, match_ids: Sequence[int]
) -> list[Suggestion]:
    """In two queries. `match_ids` are the player's rated matches, or their last few, in order."""
    board, snapshot = boards.of(category_id), boards.snapshots[category_id]
    own = board.standing(player_id)
    if own is None or player_id in board.barred:
        return []
    eligible = board.active & (board.players != player_id) & ~np.isin(board.players, board.barred)
    if own.established:
        spots = np.flatnonzero(eligible & board.established)
        deviations = snapshot.states["deviation"][spots]
        order = closest(own.rating, own.deviation, board.ratings[spots], deviations, SHORTLIST)
    else:
        # Neighbours in rating would give a provisional rating away, so these go by experience.
        spots = np.flatnonzero(eligible)
        order = closest(own.matches, 0, board.matches[spots], np.zeros(len(spots)), SHORTLIST)
    shortlist = board.standings(spots[order], [None] * len(order))

    # The 0 keeps the number of queries the same when a list is empty.
    ids, recent = [0, *(s.player_id for s in shortlist)], [0, *match_ids[-RECENT_MATCHES:]]
    players = Player.everything.in_bulk(ids)
    meetings = Participant.objects.filter(match_id__in=recent, player_id__in=ids)
    met = set(meetings.values_list("player_id", flat=True))
    shortlist = [standing for standing in shortlist if standing.player_id in players]
    shortlist.sort(key=lambda standing: standing.player_id in met)

    rater, now = Rater(boards.ledgers[category_id].rules, snapshot.beliefs), time.time_ns() // 1000

    def side(pk: int) -> Side:
        return Side([snapshot.state_of(pk) or rater.newcomer()], 1)

    return [
        Suggestion(
            players[other.player_id],
            other.matches,
            other.player_id in met,
            rater.forecast(side(player_id), side(other.player_id), now)
            if own.established
            else None,
        )
        for other in shortlist[:SUGGESTIONS]
    ]


def latest_players(ledger: Ledger, count: int) -> list[Player]:
    """Those who played most recently."""
    states = Boards([ledger]).snapshots[ledger.pk].states
    latest = np.argsort(-states["at"], kind="stable")[:count]
    return list(Player.objects.filter(pk__in=[0, *states["player_id"][latest].tolist()]))


class Attendee(NamedTuple):
    player: Player
    state: State
    # The state is a guess from the public record, standing in for a provisional one.
    guessed: bool

    @property
    def rating(self) -> int | None:
        return None if self.guessed else shown(self.state.rating)


class Team(NamedTuple):
    members: list[Attendee]
    rating: int | None
    chance: float | None


# The ids of the players on each of two sides.
Lineup = Sequence[Sequence[int]]


class Draw(NamedTuple):
    """Who plays whom in one round."""

    games: Sequence[Lineup]
    resting: int | None = None

    @property
    def present(self) -> set[int]:
        playing = {pk for game in self.games for side in game for pk in side}
        return playing if self.resting is None else playing | {self.resting}


class ClubNight:
    def __init__(self, ledger: Ledger, present: Sequence[Player], *, private: bool) -> None:
        """Unless `private`, no provisional rating is used: the pairings would give it away."""
        snapshot = Boards([ledger]).snapshots[ledger.pk]
        self.ledger, self.rater = ledger, Rater(ledger.rules, snapshot.beliefs)
        states = {p.pk: snapshot.state_of(p.pk) or self.rater.newcomer() for p in present}
        hidden = [pk for pk in states if not is_established(states[pk], ledger.rules)]
        guesses = self._guesses([] if private else hidden)
        attendees = (Attendee(p, guesses.get(p.pk, states[p.pk]), p.pk in guesses) for p in present)
        self.attendees = sorted(attendees, key=lambda one: (-one.state.rating, one.player.pk))

    def teams(self) -> Draw:
        split = sorted(even_teams(self._strengths(self.attendees)))
        return Draw([[[self.attendees[spot].player.pk for spot in team] for team in split]])

    def pairs(self, earlier: Sequence[Draw] = ()) -> Draw:
        """`earlier` are the evening's rounds so far. They count with or without their results."""
        ids = [attendee.player.pk for attendee in self.attendees]
        spots, nobody = {pk: spot for spot, pk in enumerate(ids)}, len(ids)
        rounds = []
        for draw in earlier:
            singles = (sorted(spots.get(pk, -1) for pk in (*a, *b)) for a, b in draw.games)
            rounds.append({(g[0], g[1]) for g in singles if len(g) == 2 and g[0] >= 0})
            if draw.resting in spots:
                rounds[-1].add((spots[draw.resting], nobody))
        due = {spots[pk] for pk in self._due_to_sit_out(earlier)}
        pairs = fair_pairs(self._strengths(self.attendees), self._met(ids), rounds, due)
        games = [[[ids[a]], [ids[b]]] for a, b in pairs if b != nobody]
        return Draw(games, next((ids[a] for a, b in pairs if b == nobody), None))

    def _due_to_sit_out(self, earlier: Sequence[Draw]) -> set[int]:
        """Those whose last turn is longest ago, but if possible not one who has just come."""
        if not earlier:
            return {max(reversed(self.attendees), key=self._last_played).player.pk}
        turns = {draw.resting: number for number, draw in enumerate(earlier, 1)}
        last = {each.player.pk: turns.get(each.player.pk, 0) for each in self.attendees}
        due = {pk for pk in last if last[pk] == min(last.values())}
        return due & earlier[-1].present or due

    def _strengths(self, attendees: list[Attendee]) -> list[float]:
        """The ratings that forecasts go by, which may be ahead of the shown ones."""
        strength, now = self.rater.system.strength, micros(timezone.now())
        return [strength(Side([attendee.state], 1), now)[0] for attendee in attendees]

    def _last_played(self, attendee: Attendee) -> float:
        at = attendee.state.last_played
        return float("-inf") if at is None else at

    def forecast(self, lineup: Lineup) -> tuple[Team, Team]:
        by_id = {attendee.player.pk: attendee for attendee in self.attendees}
        one, other = ([by_id[pk] for pk in side] for side in lineup)
        if any(attendee.guessed for attendee in one + other):
            return Team(one, None, None), Team(other, None, None)
        sides = [Side([attendee.state for attendee in team], 1) for team in (one, other)]
        chance = self.rater.forecast(sides[0], sides[1], micros(timezone.now()))
        ratings = [shown(mean_rating(side.members)) for side in sides]
        return Team(one, ratings[0], chance), Team(other, ratings[1], 1 - chance)

    def _guesses(self, player_ids: list[int]) -> dict[int, State]:
        """The rating that each public record would earn against players at the start rating."""
        played = Participant.objects.filter(player_id__in=[0, *player_ids]).values("match_id")
        entries = Entry.objects.get_queryset().within(self.ledger.pk)
        entries = entries.filter(match_id__in=played, player_id__in=[0, *player_ids])
        # A draw scores a half; a finish in a larger match, the share of the other sides behind it.
        behind = (F("sides") - F("place")) * 1.0 / (F("sides") - 1)
        records = entries.values_list("player_id").annotate(
            Count("pk"),
            score=Sum(behind, default=0.0) - 0.5 * Count("pk", filter=Q(outcome=DRAW, sides=2)),
            last=Max("at"),
        )
        guesses = {pk: self.rater.newcomer() for pk in player_ids}
        for pk, count, score, last in records:
            # Four imagined draws keep a short record from counting for much.
            guesses[pk].rating += 400 * log10((score + 2) / (count - score + 2))
            guesses[pk].last_played = last
        return guesses

    def _met(self, player_ids: list[int]) -> set[tuple[int, int]]:
        """Positions in that list of the pairs who met in the category's last days of play."""
        entries = Entry.objects.filter(
            category_id=self.ledger.pk,
            at__gte=(self.ledger.latest_at or 0) - LATELY,
            player_id__in=player_ids,
            sides=2,
        )
        matches = defaultdict(list)
        rows = entries.order_by("-at", "-match_id").values_list("match_id", "player_id", "side")
        for match_id, player_id, side in rows[:RECENT_ENTRIES]:
            matches[match_id].append((player_ids.index(player_id), side))
        return {
            (one, other)
            for players in matches.values()
            for (one, side), (other, other_side) in combinations(sorted(players), 2)
            if side != other_side
        }
