"""What a player may say: a result, that a report is wrong, or that a rated match is."""

from dataclasses import replace
from datetime import datetime, timedelta
from enum import Enum, auto
from typing import Any, NamedTuple

from django.core.exceptions import PermissionDenied, ValidationError
from django.db.models import Exists, OuterRef, Q
from django.utils import timezone
from django.utils.translation import gettext as _

from contests.core.clock import lately
from contests.models import Category, Match, Player, Report, ReportedPlayer
from contests.models.categories import Policy
from contests.models.reports import MAX_NOTE_LENGTH, Role, State
from contests.names import clean_name
from contests.reports.accounts import (
    account_of,
    adds_to,
    agree,
    matches_like,
    same_lineup,
    stored_side,
)
from contests.reports.settling import (
    check_state,
    confirm,
    may_confirm,
    release,
    reread,
    start_waiting,
)
from contests.reports.tables import Seat, filled
from contests.results import Result, check_result, result_of
from contests.running.recording import seated_match
from contests.set_scores import write_sets
from contests.transactions import writing

REPORTS_PER_HOUR = 30
MAX_PLAYERS = 40
# A waiting report may be of the same game for longer than a rated match: it wants an answer anyway.
SAME_REPORT_WITHIN = timedelta(hours=24)
# The same report again so soon may be one form, sent from a second tab.
OWN_REPEAT_WITHIN = timedelta(minutes=1)
CLOCKS_DIFFER_BY = timedelta(minutes=5)


class Outcome(Enum):
    RATED = auto()
    PENDING = auto()
    # Somebody had told of this game already, and the accounts agree, or differ.
    SAME_GAME = auto()
    DISPUTED = auto()
    # They agree, and the second adds scores. Those can move ratings, so an admin accepts them.
    ADDS_SCORES = auto()


class Filed(NamedTuple):
    report: Report
    outcome: Outcome


class Told(NamedTuple):
    """A game that is already known, as a waiting report or as a match."""

    source: Report | Match
    result: Result


def file_report(
    player: Player,
    result: Result,
    *,
    after: datetime | None = None,
    seat: Seat | None = None,
    same_as: Told | None = None,
) -> Filed:
    """File the player's account of a game that they were in, under its category's policy.

    It takes the result's category, sides, sets and time. For a rematch, `after` says that this is
    none of the games played up to then, and `same_as` that it is that one. `seat` is the contest's
    table. Read `same_as` and `seat` in the same write.
    """
    with writing():
        result = replace(result, category=Category.objects.get(pk=result.category.pk))
        check_may_report(player, result, seat)
        played_at = _played_at(result)
        where: dict[str, Any] = {"after": after}
        if seat:
            filled(seat, result)
            where = {"contest": seat[0].contest, "round": seat[1].round, "table": seat[1].number}
        if same_as:
            known = [same_as]
        elif (
            own := _own_table(player, result, where) if seat else own_repeats(player, result, after)
        ):
            known = own
        else:
            known = already_told(player, result, after=after, seat=seat)
        if twin := next((told for told in known if agree(told.result, result)), None):
            return _second(twin, player, result)
        if known:
            return Filed(_object(known[-1].source, player, result, played_at), Outcome.DISPUTED)
        report = start_waiting(_store(player, result, played_at, **where))
        return Filed(report, Outcome.PENDING if report.is_open else Outcome.RATED)


def already_told(
    player: Player, result: Result, *, after: datetime | None = None, seat: Seat | None = None
) -> list[Told]:
    """The recent games between these sides of which the player has said nothing, reports first."""
    played_at = _played_at(result)
    spoke = ReportedPlayer.objects.filter(player=player).exclude(role="")
    waiting = Report.objects.of(player).filter(state__in=[State.PENDING, State.DISPUTED])
    matches = Match.objects.filter(~Exists(spoke.filter(report__match=OuterRef("pk"))))
    if seat:
        tournament, table = seat
        waiting = waiting.filter(contest=tournament.contest, round=table.round, table=table.number)
        matches = matches.none()
    else:
        near = played_at - SAME_REPORT_WITHIN, played_at + SAME_REPORT_WITHIN
        waiting = waiting.filter(category=result.category, contest=None, played_at__range=near)
        waiting = waiting.exclude(pk__in=spoke.values("report"))
        objected = spoke.filter(report__state=State.OBJECTION, report__disputes=OuterRef("pk"))
        waiting = waiting.filter(~Exists(objected))
        if after:
            waiting = waiting.filter(played_at__gt=after)
            matches = matches.filter(played_at__gt=after)
    reports = [Told(each, account_of(each)) for each in waiting.whole().order_by("played_at")]
    found = dict(matches_like(result, played_at, matches))
    if (seated := seated_match(result)) and matches.filter(pk=seated.pk).exists():
        found[seated] = result_of(seated)
    return [told for told in reports if same_lineup(told.result, result)] + [
        Told(*each) for each in found.items()
    ]


def own_repeats(player: Player, result: Result, after: datetime | None) -> list[Told]:
    """The player's own reports that have just said the same."""
    own = Report.objects.by(player).filter(
        lately("created_at", OWN_REPEAT_WITHIN),
        state__in=[State.PENDING, State.DISPUTED, State.ACCEPTED],
        category=result.category,
        contest=None,
    )
    if after:
        own = own.filter(Q(after=after) | Q(played_at__gt=after))
    return [
        Told(each, account)
        for each in own.whole().order_by("played_at")
        if abs(each.played_at - _played_at(result)) < OWN_REPEAT_WITHIN
        and agree(account := account_of(each), result)
    ]


def object_to(
    source: Report | Match, player: Player, result: Result | None = None, *, note: str = ""
) -> Report:
    """Dispute a report, or ask to correct a match. With no result, it should not count at all."""
    with writing():
        if isinstance(source, Report):
            source = reread(source)
            if source.line_of(player) in (None, source.reporter_line):
                raise PermissionDenied
            check_state(source, State.PENDING, State.DISPUTED)
            told = account_of(source)
        else:
            told = result_of(source)
            _check_in(player, told)
        if result:
            check_result(result)
            if not same_lineup(result, told):
                raise ValidationError(_("These are not the players of that game."))
            if agree(result, told) and not adds_to(result, told):
                raise ValidationError(_("That is what it says already."))
        if len(note) > MAX_NOTE_LENGTH:
            raise ValidationError(_("A note holds at most %d characters.") % MAX_NOTE_LENGTH)
        details = {"note": clean_name(note), "gives_result": result is not None}
        return _object(source, player, result or told, source.played_at, **details)


def make_rematch(objection: Report, player: Player) -> Report:
    """What was taken for a second account of one game was a game of its own."""
    with writing():
        objection = reread(objection)
        if objection.reporter != player:
            raise PermissionDenied
        check_state(objection, State.OBJECTION)
        if not objection.may_be_rematch:
            raise ValidationError(_("This is about that very game. Report another one afresh."))
        check_may_report(player, account_of(objection))
        disputed = objection.disputes
        report = start_waiting(objection)
        release(disputed)
        return report


def _check_in(player: Player, result: Result) -> None:
    if not any(player in side.players for side in result.sides):
        raise PermissionDenied(_("You can report only matches that you were in."))


def check_may_report(player: Player, result: Result, seat: Seat | None = None) -> None:
    _check_in(player, result)
    if seat and not seat[0].contest.players_report:
        raise ValidationError(_("The organiser enters the results of %s.") % seat[0].contest)
    if not seat and result.category.report_policy == Policy.ADMINS:
        raise ValidationError(_("Only admins enter results in %s.") % result.category)
    ids = {each.pk for side in result.sides for each in side.players}
    if sum(side.size for side in result.sides) > MAX_PLAYERS:
        raise ValidationError(_("A report holds at most %d players.") % MAX_PLAYERS)
    barred = dict(Player.objects.filter(pk__in=ids).values_list("pk", "barred"))
    if barred.keys() != ids:
        raise ValidationError(_("A player in this match has been merged or deleted."))
    if barred[player.pk]:
        raise ValidationError(_("You are barred from the boards, so an admin enters your results."))
    check_result(result)
    if _played_at(result) > timezone.now() + CLOCKS_DIFFER_BY:
        raise ValidationError(_("That time is still to come."))


def _played_at(result: Result) -> datetime:
    played = result.played or timezone.now().replace(microsecond=0)
    assert isinstance(played, datetime), "A report has a time of day."
    return played


def _own_table(player: Player, result: Result, where: dict[str, Any]) -> list[Told]:
    own = [Told(r, account_of(r)) for r in Report.objects.by(player).open().filter(**where).whole()]
    if own and not agree(own[0].result, result):
        raise ValidationError(_("You have reported this table. Withdraw that report first."))
    return own


def _second(twin: Told, player: Player, result: Result) -> Filed:
    """An opponent's agreement confirms a report. A teammate's is only noted."""
    source = twin.source
    if isinstance(source, Match):
        report = _store(player, result, _played_at(result), state=State.ACCEPTED, match=source)
    elif source.state == State.PENDING and may_confirm(source, player):
        report = confirm(source, player)
    else:
        source.lines.filter(player=player, role="").update(role=Role.AGREED)
        report = reread(source)
    match = Match.objects.filter(pk=report.match_id or 0).first()
    if match and report.state == State.ACCEPTED and adds_to(result, twin.result):
        return Filed(object_to(match, player, result), Outcome.ADDS_SCORES)
    return Filed(report, Outcome.SAME_GAME)


def _object(
    source: Report | Match, player: Player, result: Result, played_at: datetime, **details: Any
) -> Report:
    about: dict[str, Any] = {"match": source}
    if isinstance(source, Report):
        Report.objects.filter(pk=source.pk).update(state=State.DISPUTED, due_at=None)
        source.lines.filter(player=player, role=Role.AGREED).update(role="")
        about = {name: getattr(source, name) for name in ("contest", "round", "table")}
        about["disputes"] = source
    # A player has one objection to a game: the latest.
    Report.objects.by(player).filter(state=State.OBJECTION, **about).update(state=State.WITHDRAWN)
    if not details and not about.get("contest"):
        details["after"] = source.played_at  # which holds if it turns out to be a rematch
    return _store(player, result, played_at, state=State.OBJECTION, **about, **details)


def _store(player: Player, result: Result, played_at: datetime, **details: Any) -> Report:
    last_hour = Report.objects.by(player).filter(lately("created_at", timedelta(hours=1)))
    if last_hour.count() >= REPORTS_PER_HOUR:
        message = _("You have sent %d reports in an hour. Wait a little, or ask an admin.")
        raise ValidationError(message % REPORTS_PER_HOUR)
    # Matches of one second are rated as they were stored, which would be in order of confirmation.
    while Report.objects.filter(category=result.category, played_at=played_at).exists():
        played_at += timedelta(seconds=1)
    sides, sets = [stored_side(side) for side in result.sides], write_sets(result.sets)
    report = Report.objects.create(
        category=result.category, played_at=played_at, sides=sides, sets=sets, **details
    )
    ReportedPlayer.objects.bulk_create(
        ReportedPlayer(
            report=report, player=each, side=number, role=Role.REPORTED if each == player else ""
        )
        for number, side in enumerate(result.sides, 1)
        for each in side.players
    )
    return reread(report)
