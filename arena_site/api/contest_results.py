"""Giving a posted result its place in a contest, so that each game is rated once.

Where a result may be one that is stored already, it is refused with a question, never guessed at.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from arena_site.api.access import Refused, Written, require
from arena_site.api.match_bodies import NewMatch, new_result
from contests.core.actor import current_token
from contests.formats.ranks import ranks
from contests.models import Contest, Match, Revision, User
from contests.models.audit import Action
from contests.names import clean_name
from contests.reports.accounts import agree, matches_like
from contests.reports.tables import filled
from contests.results import Result, check_result, moment_of, record_match, result_of
from contests.running.dates import UndatedRound, when_played
from contests.running.recording import (
    Remedy,
    ResultsDependOnIt,
    as_match,
    checking_brackets,
    loose_match,
    seated_matches,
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
    if body.use_match:
        require(user, "contests.change_match")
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
    if rated and not body.another_game and (seated := _entered_by_hand(result)):
        message = _(
            "This result has been entered in %s already. "
            "If it is another game, send it again with `another_game`."
        )
        raise Refused("maybe_stored", message % seated.pairing.contest, match_id=seated.pk)
    return Written(record_match(result).pk)


def _entered_by_hand(result: Result) -> Match | None:
    """A contest's game that is most likely this one. A ladder's many games must not be refused."""
    for match in seated_matches(result):
        posted = _entry_of(match.pk).exclude(token=None).exists()
        if not posted and agree(result, result_of(match)):
            # A round that is typed up afterwards has an old date, unlike the ladder's games.
            near = match.played_at if result.played else timezone.now()
            meet_often = any(_outside_contests(result, near))
            return None if meet_often else match
    return None


def _entry_of(match_id: int) -> QuerySet[Revision]:
    return Revision.objects.filter(match_id=match_id, action=Action.ENTERED)


def _outside_contests(result: Result, near: datetime) -> Iterator[tuple[Match, Result]]:
    return matches_like(result, near, Match.objects.filter(pairing=None, contest=None))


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
        number = self.body.round or series.next_number or 0
        is_open = self.contest.is_live and series.is_open(number) and self.body.table in (None, 1)
        if repeat := self._repeat(stored, is_open=is_open):
            return repeat
        if void := series.games.get(number):
            self._ask_if_voided(void.match.pk)
        since = self.contest.started_at
        loose = [
            match
            for match, told in _outside_contests(self.result, moment_of(self.result.played))
            if agree(self.result, told)
            and not (since and match.time_known and match.played_at < since)
        ]
        match = self._chosen(loose[-1] if loose else None)
        result = result_of(match) if match else self.result
        return Written(record_game(self.contest, result, number, stored=match).pk)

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
        earlier = tournament.stored.get(table.position)
        if earlier and earlier.match_id and earlier.is_void:
            self._ask_if_voided(earlier.match_id)
        elif earlier and earlier in tournament.strays:
            message = _("An earlier match at this table has lost its place. Void it first.")
            raise Refused("not_open", message, match_id=earlier.match_id)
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
            if game.places == self.places and not self._is_surely_not(game.match_id):
                message = _(
                    "Round %d has the same result, so this may be a repeat. "
                    "Give `round` to say which game it is."
                )
                raise Refused("which_round", message % game.round, match_id=game.match_id)
        return None

    def _is_exactly(self, game: StoredGame) -> bool:
        stored = result_of(Match.objects.get(pk=game.match_id))
        return game.places == self.places and _particulars(stored) == _particulars(self.result)

    def _is_surely_not(self, match_id: int) -> bool:
        """A token that sent that game would repeat it word for word, and under the same key."""
        token = current_token()
        if token is None or not _entry_of(match_id).filter(token_id=token.pk).exists():
            return False
        stored = result_of(Match.objects.get(pk=match_id))
        if stored.status == Match.Status.VOID:
            stored = replace(stored, status=self.result.status)
        return self.has_key or _particulars(stored) != _particulars(self.result)

    def _ask_if_voided(self, match_id: int) -> None:
        """A late retry must not bring back a game that has been voided since."""
        if self.body.another_game or self.body.use_match or self._is_surely_not(match_id):
            return
        if agree(self.result, result_of(Match.objects.get(pk=match_id))):
            message = _(
                "A game with this result has been voided here. "
                "If it has been played again, send this again with `another_game`."
            )
            raise Refused("maybe_stored", message, match_id=match_id)

    def _chosen(self, loose: Match | None) -> Match | None:
        """The match from outside the contest, if the request says that it is this game."""
        if self.body.use_match:
            if not loose or loose.pk != self.body.use_match:
                raise ValidationError(_("Match %d cannot be this game.") % self.body.use_match)
            return loose
        if loose and not self.body.another_game:
            message = _(
                "A match between these players is already stored outside the contest. Send this "
                "again with `use_match` if it is that game, or with `another_game` if it is not."
            )
            raise Refused("maybe_stored", message, match_id=loose.pk)
        return None

    def _fill(self, tournament: Tournament, table: Table) -> Match:
        table = filled((tournament, table), self.result)
        played = self.result.played or when_played(tournament, table.round)
        loose, loose_table = loose_match(tournament, table, played) or (None, table)
        if match := self._chosen(loose):
            table = loose_table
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
    """A change to a match, and the answer to what becomes of a bracket that rests on it."""
    remedy = Remedy.named(answer)
    # These decide who plays on, which is for an organiser to say.
    if remedy in (Remedy.HAND_OVER, Remedy.KEEP_DRAW, Remedy.REDRAW):
        require(user, "contests.change_contest")
    try:
        # With no answer the match's own checks apply, under which a void just opens its slot.
        with checking_brackets([match.pk], remedy) if remedy else nullcontext():
            yield
    except ResultsDependOnIt as question:
        advice = _("Give one of `choices` as `later_results`.")
        detail = f"{question.heading} {'; '.join(question.dependents)}. {advice}"
        choices = [each.value for each in question.remedies]
        raise Refused("later_results", detail, status=422, choices=choices) from None
