"""Giving a posted result its place in a contest, so that each game is rated once.

Where a result may be one that is stored already, it is refused with a question, never guessed at.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import NamedTuple

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from arena_site.api.access import Refused, Written, require
from arena_site.api.match_bodies import NewMatch, new_result
from contests.core.actor import current_token
from contests.formats.ranks import ranks
from contests.models import Contest, Match, Revision, User
from contests.models.audit import Action
from contests.names import clean_name
from contests.reports.tables import filled
from contests.results import Result, check_result, record_match, result_of
from contests.running.dates import UndatedRound, when_played
from contests.running.recording import (
    Remedy,
    ResultsDependOnIt,
    as_match,
    checking_brackets,
    loose_match,
    seated_match,
    use_match,
)
from contests.running.series import entrants_in, read_series, record_game
from contests.running.tournaments import STORED_AS, Table, Tournament, read_tournament
from contests.set_scores import turned

Places = dict[int, int]  # by entrant, as 1, 2, 2, 4


class StoredGame(NamedTuple):
    round: int
    match_id: int
    places: Places


def record_posted(body: NewMatch, user: User, *, has_key: bool) -> Written:
    if body.contest is None:
        return _record_outside(body, user)
    contest = Contest.objects.filter(slug=clean_name(body.contest)).first()
    if contest is None:
        raise ValidationError(_("There is no contest “%s”.") % body.contest)
    result = new_result(body, user, contest.category)
    if result.category != contest.category:
        raise ValidationError(_("The contest is in the category “%s”.") % contest.category.slug)
    if result.status == Match.Status.VOID:
        raise ValidationError(_("A void match cannot be a contest's result."))
    check_result(result)
    posted = PostedGame(contest, body, result, has_key=has_key)
    if contest.is_tournament:
        return posted.record_at_table()
    if contest.is_series:
        return posted.record_in_series()
    raise Refused("not_open", _("This contest has no tables. Put its standings instead."))


def _record_outside(body: NewMatch, user: User) -> Written:
    if (body.round, body.table, body.use_match) != (None, None, None):
        raise ValidationError(_("`round`, `table` and `use_match` need `contest`."))
    result = new_result(body, user)
    rated = result.status == Match.Status.PLAYED
    if rated and not body.another_game and (seated := seated_match(result)):
        message = _(
            "%s already has a match between these players. "
            "If this is not that game, send it again with `another_game`."
        )
        raise Refused("maybe_stored", message % seated.pairing.contest, match_id=seated.pk)
    return Written(record_match(result).pk)


class PostedGame:
    def __init__(self, contest: Contest, body: NewMatch, result: Result, *, has_key: bool) -> None:
        self.contest, self.body, self.result, self.has_key = contest, body, result, has_key
        self.entrants = entrants_in(contest, result.sides)
        places = ranks([side.place for side in result.sides])
        self.places = dict(zip(self.entrants, places, strict=True))

    def record_in_series(self) -> Written:
        series = read_series(self.contest)
        stored = [
            StoredGame(n, game.match.pk, {pk: each.place for pk, each in game.finishes.items()})
            for n, game in series.played.items()
        ]
        is_open = self.contest.is_live and series.next_number is not None
        if repeat := self._repeat(stored, is_open=is_open):
            return repeat
        if self.body.use_match:
            raise ValidationError(_("`use_match` is for a table of a tournament."))
        return Written(record_game(self.contest, self.result, self.body.round).pk)

    def record_at_table(self) -> Written:
        tournament = read_tournament(self.contest)
        theirs = [
            table
            for table in tournament.tables.values()
            if {table.first.pk, table.second.pk} == set(self.entrants)
            and self.body.round in (None, table.round)
            and self.body.table in (None, table.number)
        ]
        stored = [
            StoredGame(table.round, table.match_id, _places_at(table))
            for table in theirs
            if table.match_id
        ]
        free = [table for table in theirs if not tournament.counted_result(table)]
        if repeat := self._repeat(stored, is_open=self.contest.is_live and bool(free)):
            return repeat
        moved_first = self.result.first_side and self.entrants[self.result.first_side - 1]
        table = min(free, key=lambda each: (each.first.pk != moved_first, each.round))
        try:
            return Written(self._fill(tournament, table).pk)
        except UndatedRound:
            message = _(
                "This contest is dated in the past, and round %d has no date. Give `played`."
            )
            raise Refused("undated_round", message % table.round, status=422) from None

    def _repeat(self, stored: Sequence[StoredGame], *, is_open: bool) -> Written | None:
        """The game that this repeats, or None if it is a new one with somewhere to go."""
        if named := next((game for game in stored if game.round == self.body.round), None):
            if named.match_id == self.body.use_match or self._is_exactly(named):
                return Written(named.match_id, repeated=True)
            message = _("This game already has another result. Correct its match instead.")
            raise Refused("not_open", message, match_id=named.match_id)
        if not is_open:
            message = _("%s has no such game waiting for a result.") % self.contest
            raise Refused("not_open", message, match_id=stored[-1].match_id if stored else None)
        for game in reversed(stored) if self.body.round is None else ():
            if game.places == self.places and not self._is_surely_not(game):
                message = _(
                    "Round %d has the same result, so this may be a repeat. "
                    "Give `round` to say which game it is."
                )
                raise Refused("which_round", message % game.round, match_id=game.match_id)
        return None

    def _is_exactly(self, game: StoredGame) -> bool:
        if game.places != self.places:
            return False
        stored = result_of(Match.objects.get(pk=game.match_id))
        return _particulars(stored) == _particulars(self.result)

    def _is_surely_not(self, game: StoredGame) -> bool:
        """A token that sent that game would repeat it word for word, and under the same key."""
        token = current_token()
        entered = Revision.objects.filter(match_id=game.match_id, action=Action.ENTERED)
        own = token is not None and entered.filter(token_id=token.pk).exists()
        return own and (self.has_key or not self._is_exactly(game))

    def _fill(self, tournament: Tournament, table: Table) -> Match:
        table = filled((tournament, table), self.result)
        played = self.result.played or when_played(tournament, table.round)
        match, loose_table = loose_match(tournament, table, played) or (None, table)
        if self.body.use_match:
            if not match or match.pk != self.body.use_match:
                message = _("Match %d cannot be this table's result.")
                raise ValidationError(message % self.body.use_match)
            table = loose_table
        elif match and not self.body.another_game:
            message = _(
                "A match between these players is already stored outside the contest. Send this "
                "again with `use_match` if it is that game, or with `another_game` if it is not."
            )
            raise Refused("maybe_stored", message, match_id=match.pk)
        else:
            usual = as_match(tournament, table, played)
            first_side = usual.first_side and self.entrants.index(table.first.pk) + 1
            match = record_match(
                replace(
                    self.result,
                    played=played,
                    title=self.result.title or usual.title,
                    first_side=self.result.first_side or first_side,
                )
            )
        use_match(tournament, table, match, keep_day=bool(self.result.played))
        return match


def _places_at(table: Table) -> Places:
    if table.result is None:
        return {}
    _status, first, second = STORED_AS[table.result]
    return {table.first.pk: first, table.second.pk: second}


def _particulars(result: Result) -> object:
    """What a result says besides its places, in whichever order it lists its sides."""
    sets = result.sets, turned(result.sets)
    return result.status, {
        (frozenset(side.member_ids), side.score, sets[bool(number)])
        for number, side in enumerate(result.sides)
    }


@contextmanager
def minding_later_results(match: Match, answer: str | None, user: User) -> Iterator[None]:
    """A change to a match. If a bracket has been played on from it, that needs an answer."""
    remedy = Remedy.named(answer)
    # These decide who plays on, which is for an organiser to say.
    if remedy in (Remedy.HAND_OVER, Remedy.KEEP_DRAW, Remedy.REDRAW):
        require(user, "contests.change_contest")
    try:
        with checking_brackets([match.pk], remedy):
            yield
    except ResultsDependOnIt as question:
        advice = _("Give one of `choices` as `later_results`.")
        detail = f"{question.heading} {'; '.join(question.dependents)}. {advice}"
        choices = [each.value for each in question.remedies]
        raise Refused("later_results", detail, status=422, choices=choices) from None
