"""Entering the result at a table. What is stored is an ordinary match."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace
from datetime import datetime, timedelta
from enum import StrEnum

from django.core.exceptions import ValidationError
from django.db.models import Exists, OuterRef, Q
from django.utils import timezone
from django.utils.translation import gettext as _

from contests import results
from contests.core.language import in_english
from contests.formats import FORMATS
from contests.formats.base import Position, TournamentFormat
from contests.formats.best_of import games_needed
from contests.formats.cards import NO_SCORES, Scores, TableResult
from contests.formats.series import SeriesFormat
from contests.models import Contest, Entrant, Match, Member, Pairing, Revision
from contests.models.audit import Action
from contests.models.contests import When
from contests.results import Result
from contests.running.dates import day_of, given_date, when_played
from contests.running.knock_on import KnockOn, Reseating
from contests.running.rating_order import check_new_times, dated_tables, fit_in, keep_in_order
from contests.running.scoreboards import match_lines
from contests.running.series import entrants_in
from contests.running.tournaments import (
    STORED_AS,
    Played,
    Table,
    Tournament,
    lineups,
    read_tournament,
    read_tournaments,
)
from contests.set_scores import Sets, stored_sets
from contests.transactions import current_write, writing

ONE_SITTING = timedelta(hours=12)


# The contests that `checking_contests` will look at once the write is made.
_checked_afterwards: ContextVar[frozenset[int]] = ContextVar("checked", default=frozenset())


class Remedy(StrEnum):
    """What becomes of a bracket when a result that it rests on is corrected."""

    KEEP_DRAW = "keep-draw"  # the group's order stays as it was, by the organiser's ruling
    REDRAW = "redraw"  # where no result loses its place
    HAND_OVER = "hand-over"  # to the entrant who now goes through
    VOID = "void"
    KEEP = "keep"  # as ordinary matches, outside the contest

    @classmethod
    def named(cls, answer: str | None) -> "Remedy | None":
        return next((each for each in cls if each == answer), None)

    @property
    def label(self) -> str:
        return {
            Remedy.KEEP_DRAW: _("Leave the knockout as it was drawn"),
            Remedy.REDRAW: _("Change who goes through"),
            Remedy.HAND_OVER: _("The right people played: move the results to them"),
            Remedy.VOID: _("Void them, to be played again"),
            Remedy.KEEP: _("Keep them rated, outside the contest"),
        }[self]


class ResultsDependOnIt(ValidationError):
    def __init__(self, effects: Sequence[KnockOn]) -> None:
        self.remedies = [remedy for remedy in Remedy if _serves(remedy, effects)]
        reseated = [_describe_reseating(each) for effect in effects for each in effect.reseated]
        lost = [describe(effect.before, table) for effect in effects for table in effect.lost]
        self.heading = _("Later results depend on this one:")
        if reseated:
            self.heading = _("The knockout has begun, and this changes who goes through:")
            lost = [_("Already played: %s") % each for each in lost]
        self.dependents, self.reseats = reseated + lost, bool(reseated)
        self.contests = ", ".join(effect.before.contest.name for effect in effects)
        advice = _("Choose what becomes of them on the organiser's screen of %(contest)s.")
        listed = "; ".join(self.dependents)
        super().__init__(f"{self.heading} {listed}. {advice % {'contest': self.contests}}")


def describe(tournament: Tournament, table: Table) -> str:
    stage = tournament.stage(table.position)
    names = {"first": table.first, "second": table.second, "stage": stage}
    return _("%(first)s against %(second)s (%(stage)s)") % names


def _describe_reseating(change: Reseating) -> str:
    text = _("Group %(group)s, place %(place)d: %(now)s instead of %(was)s")
    if not (change.now and change.was):
        text = _("Group %(group)s, place %(place)d: no longer %(was)s")
    if not change.was:
        text = _("Group %(group)s, place %(place)d: %(now)s")
    return text % (change._asdict() | {"group": change.group.name})


@in_english()
def match_title(tournament: Tournament, table: Table) -> str:
    return f"{tournament.contest.name}: {tournament.stage(table.position)}"


def _check_best_of(tournament: Tournament, table: Table) -> None:
    games = tournament.best_of(table.position)
    if not games:
        return
    lower_wins = tournament.contest.category.lower_score_wins
    if fault := table.fault_as_best_of(games, lower_wins=lower_wins):
        raise ValidationError(_(fault) % {"games": games, "needed": games_needed(games)})


def make_way(
    tournament: Tournament, changed: Table, remedy: Remedy | None, *, stored_before: bool = False
) -> None:
    """Refuse what the table cannot take, or apply the remedy to results that lose their place.

    Every way of entering a table's result passes here. Games that were `stored_before` need not
    fit a best of N that has been set since.
    """
    if changed.round in tournament.bracket_rounds and changed.result and not changed.win:
        raise ValidationError(_("A knockout match needs a winner: it cannot be drawn."))
    if not stored_before:
        _check_best_of(tournament, changed)
    _try_out(
        tournament, replace(changed, status=Match.Status.PLAYED if changed.result else ""), remedy
    )


def _try_out(tournament: Tournament, changed: Table, remedy: Remedy | None) -> None:
    if tournament.slots and tournament.contest.pk not in _checked_afterwards.get():
        after = replace(tournament, stored=tournament.stored | {changed.position: changed})
        _absorb([KnockOn(tournament, after)], remedy)


def _serves(remedy: Remedy, effects: Sequence[KnockOn]) -> bool:
    unseating = [effect for effect in effects if effect.lost]
    match remedy:
        case Remedy.KEEP_DRAW:
            return all(effect.kept_places for effect in effects)
        case Remedy.REDRAW:
            return not unseating
        case Remedy.HAND_OVER:
            return bool(unseating) and all(effect.handed_over for effect in unseating)
    return bool(unseating)


def _absorb(found: Iterable[KnockOn], remedy: Remedy | None) -> None:
    """Apply the remedy, or ask for one that serves."""
    effects = [effect for effect in found if effect]
    if effects and not (remedy and _serves(remedy, effects)):
        raise ResultsDependOnIt(effects)
    for effect in effects:
        if remedy is Remedy.KEEP_DRAW:
            set_group_places(effect.kept_places)
        elif remedy is Remedy.HAND_OVER:
            for table in effect.handed_over:
                _store(effect.after, table)
        else:
            release(effect.lost, void=remedy is Remedy.VOID)


def set_group_places(places: Mapping[int, int]) -> None:
    ruled = [Entrant(pk=pk, group_place=place) for pk, place in places.items()]
    Entrant.objects.bulk_update(ruled, ["group_place"])


def enter_result(
    tournament: Tournament,
    position: Position,
    result: TableResult | None,
    *,
    scores: Scores = NO_SCORES,
    sets: Sets = (),
    remedy: Remedy | None = None,
) -> None:
    """Enter, correct or (with None) clear a result. Read the tournament in the same write."""
    contest, table = tournament.contest, tournament.tables.get(position)
    if table is None:
        raise ValidationError(_("The entrants at this table are not known yet."))
    _check_no_stray(tournament, position)
    scores, sets = (scores, sets) if result else (NO_SCORES, ())
    if (result, scores, sets) == (table.result, table.scores, table.sets) and not table.is_void:
        return
    changed = replace(table, result=result, scores=scores, sets=sets)
    _check_scores(contest, changed)
    with writing():
        make_way(tournament, changed, remedy)
        _store(tournament, changed)


def loose_match(
    tournament: Tournament, table: Table, when: When | None = None
) -> tuple[Match, Table] | None:
    """A match from outside the contest that may be this open table's, and the table with it."""
    contest, zone = tournament.contest, timezone.get_current_timezone()
    if table.match_id or contest.began is None:
        return None
    last = day_of(when or when_played(tournament, table.round) or timezone.now())
    first = min(last, given_date(contest, table.round) or day_of(contest.began))
    days = results.midnight(first, zone), results.midnight(last + timedelta(days=1), zone)
    found = contest.category.matches.filter(pairing=None, contest=None, played_at__lt=days[1])
    found = found.filter(played_at__gte=days[0]).exclude(status=Match.Status.VOID)
    if isinstance(contest.began, datetime):
        found = found.filter(Q(time_known=False) | Q(played_at__gte=contest.began))
    for lineup in (table.first, table.second):
        found = found.filter(participants__player__in=lineup.squad)
    pairing = Pairing(round=table.round, table=table.number)
    for match in found.distinct().order_by("-played_at", "-pk"):
        played = map(Played._make, match.participants.values_list(*Played._fields))
        filled = Table.read(
            pairing, table.first, table.second, match.status, played, stored_sets(match.sets)
        )
        if filled.win or (filled.result and table.round not in tournament.bracket_rounds):
            return match, filled
    return None


def seated_match(result: Result) -> Match | None:
    return next(seated_matches(result), None)


def seated_matches(result: Result) -> Iterator[Match]:
    """A contest's games that may be the same one as this new result, the latest first."""
    sides = {frozenset(side.member_ids) for side in result.sides}
    if len(sides) < 2 or not all(side and all(side) for side in sides):
        return
    now = timezone.now()
    near = Q(played_at__date=day_of(result.played or now))
    if result.played is None:  # past midnight, or while a past round is typed up
        entered = Revision.objects.filter(match_id=OuterRef("pk"), action=Action.ENTERED)
        near |= Q(Exists(entered.filter(at__gte=now - ONE_SITTING)))
    # From the players' own tables: given the category, the planner would read all its matches.
    own = Member.objects.filter(player__in=[side.players[0] for side in result.sides[:2]])
    filled = Pairing.objects.exclude(match=None).order_by().values_list("match_id", flat=True)
    tables = filled.filter(first__in=own.values("entrant"), second__in=own.values("entrant"))
    series = own.filter(contest__format=SeriesFormat.name).values("contest")
    found = Match.objects.filter(near, pk__in=list(tables.union(filled.filter(contest__in=series))))
    for match in found.exclude(status=Match.Status.VOID).order_by("-pk"):
        teams = {players for players, _place in match_lines(match.pk)}
        if (match.category_id, teams) == (result.category.pk, sides):
            yield match


def use_match(
    tournament: Tournament, filled: Table, match: Match, *, keep_day: bool = False
) -> None:
    """Make what `loose_match` found the table's result, so that the game is rated once."""
    _check_no_stray(tournament, filled.position)
    with writing():
        make_way(tournament, filled, None)
        _seat(tournament.contest, filled, match)
        # Undoing the import that brought it must not empty the table.
        title = match.title or match_title(tournament, filled)
        Match.objects.filter(pk=match.pk).update(source=None, title=title)
        if keep_day:  # one that is out of order is then refused, and not moved
            keep_in_order(tournament, [match.pk])
        fit_in(tournament, match)


def _check_no_stray(tournament: Tournament, position: Position) -> None:
    if any(stray.position == position for stray in tournament.strays):
        raise ValidationError(_("Another match was played here. First say what becomes of it."))


def settle_strays(contest: Contest, *, void: bool) -> None:
    with writing():
        release(read_tournament(contest).strays, void=void)


def as_match(tournament: Tournament, table: Table, played: When | None) -> results.Result:
    assert table.result
    status, *places = STORED_AS[table.result]
    sides = zip((table.first, table.second), places, table.scores, strict=True)
    # A bracket lists the better seed first, which says nothing of who moved first.
    in_bracket = table.round in tournament.bracket_rounds
    return results.Result(
        category=tournament.contest.category,
        sides=[results.SideResult(lineup.players, place, score) for lineup, place, score in sides],
        played=played,
        status=status,
        first_side=1 if tournament.rules.records_first_move and not in_bracket else None,
        title=match_title(tournament, table),
        sets=table.sets,
    )


def _check_scores(contest: Contest, table: Table) -> None:
    first, second = table.scores
    if first is None and second is None:
        return
    if first is None or second is None:
        raise ValidationError(_("Give both scores, or neither."))
    lower_wins = contest.category.lower_score_wins
    places = results.places_from_scores([first, second], lower_wins=lower_wins)
    # Level scores may still have a winner, as after a shoot-out.
    if table.result and first != second and places != list(STORED_AS[table.result][1:]):
        message = _("The scores do not agree with the result. Those of %s come first.")
        raise ValidationError(message % table.first)


def _seat(contest: Contest, table: Table, match: Match | None) -> Pairing:
    return Pairing.objects.update_or_create(
        contest=contest,
        round=table.round,
        table=table.number,
        defaults={"first_id": table.first.pk, "second_id": table.second.pk, "match": match},
    )[0]


def _store(tournament: Tournament, table: Table) -> None:
    # Unlinked for the moment, so that it is not checked as a correction made from outside.
    pairing = _seat(tournament.contest, table, None)
    match = Match.objects.filter(pk=table.match_id).first() if table.match_id else None
    if not table.result:
        if match:
            match.delete()
        return
    if match:
        old, new = results.result_of(match), as_match(tournament, table, None)
        unrated = (old.status, new.status) == (Match.Status.UNRATED, Match.Status.PLAYED)
        status = old.status if unrated else new.status
        corrected = replace(
            old, sides=new.sides, status=status, first_side=new.first_side, sets=new.sets
        )
        pairing.match = results.correct_match(match, corrected)
    else:
        when = when_played(tournament, table.round)
        pairing.match = results.record_match(as_match(tournament, table, when))
    pairing.save()
    if not match:
        fit_in(tournament, pairing.match)


def release(tables: Iterable[Table], *, void: bool) -> None:
    match_ids = [table.match_id for table in tables]
    Pairing.objects.filter(match__in=match_ids).update(match=None)
    if void:
        Match.objects.filter(pk__in=match_ids).update(status=Match.Status.VOID)


def admit_correction(match: Match, result: Result) -> None:
    """Refuse what the match's table, or the bracket after it, cannot take."""
    pairing = Pairing.objects.filter(match=match).select_related("contest").first()
    if pairing is None:
        return
    if result.status == Match.Status.VOID:
        # A void in a bracket opens its slot again. In a group it would send others through unasked.
        if pairing.contest.rules.has_groups:
            tournament = read_tournament(pairing.contest)
            table = tournament.stored[pairing.round, pairing.table]
            if table.round not in tournament.bracket_rounds:
                voided = replace(table, status=result.status, result=None, scores=NO_SCORES)
                _try_out(tournament, voided, None)
        return
    if pairing.first is None:
        entrants_in(pairing.contest, result.sides)
        return
    played = [
        Played(pk, number, side.place, side.score)
        for number, side in enumerate(result.sides, start=1)
        for pk in side.member_ids
    ]
    first, second = lineups([pairing.first, pairing.second] if pairing.second else [])
    changed = Table.read(pairing, first, second, result.status, played, result.sets)
    if changed.result is None:
        message = _(
            "In %(contest)s this match is between %(first)s and %(second)s. "
            "To change who played, use its organiser's screen."
        )
        if first.is_team or second.is_team:
            message += " " + _("A substitute must first be added to the team there.")
        raise ValidationError(
            message % {"contest": pairing.contest, "first": first, "second": second}
        )
    rules = pairing.contest.rules
    assert isinstance(rules, TournamentFormat)
    if rules.has_bracket or rules.best_of or rules.best_of_by_round:
        known = match.pk in current_write().restored or _only_revives(match, result)
        tournament = read_tournament(pairing.contest)
        make_way(tournament, changed, None, stored_before=known)
        if tournament.slots and tournament.contest.pk not in _checked_afterwards.get():
            before, moment = dated_tables(tournament), results.moment_of(result.played)
            after = [t._replace(played_at=moment) if t.match_id == match.pk else t for t in before]
            check_new_times(tournament, before, after)


def _only_revives(match: Match, result: Result) -> bool:
    old = results.result_of(match)
    return old.status == Match.Status.VOID and (old.sides, old.sets) == (result.sides, result.sets)


@contextmanager
def checking_brackets(match_ids: Collection[int], remedy: Remedy | None) -> Iterator[None]:
    """A write to these matches. Later results that it unseats get the remedy, or it is refused."""
    with writing():
        formats = [name for name, each in FORMATS.items() if each.has_bracket]
        brackets = Contest.objects.filter(format__in=formats)
        contests = list(brackets.filter(pairings__match__in=match_ids).distinct())
        with checking_contests(contests, remedy):
            yield


@contextmanager
def checking_contests(contests: Sequence[Contest], remedy: Remedy | None) -> Iterator[None]:
    """A write that is judged as a whole, by what it has done to these brackets."""
    with writing():
        before = read_tournaments(contests)
        dates = list(map(dated_tables, before))
        reset = _checked_afterwards.set(frozenset(contest.pk for contest in contests))
        try:
            yield
        finally:
            _checked_afterwards.reset(reset)
        after = read_tournaments(contests)
        _absorb(map(KnockOn, before, after), remedy)
        for tournament, dated in zip(after, dates, strict=True):
            check_new_times(tournament, dated, dated_tables(tournament))
