"""What becomes of a report: confirming, withdrawing, time-outs and an admin's decisions."""

from contextlib import suppress
from dataclasses import replace
from datetime import timedelta

from django.core.exceptions import PermissionDenied, ValidationError
from django.db.models import Count, Exists, OuterRef, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from contests.audit.recording import Consent, Reported
from contests.models import Match, Player, Report, ReportedPlayer, Revision, Site
from contests.models.audit import Action
from contests.models.categories import Policy
from contests.models.reports import OPEN, Role, State
from contests.reports.accounts import (
    account_of,
    adds_to,
    agree,
    matches_like,
    ordered_like,
    same_lineup,
)
from contests.reports.tables import record_at_table, seat_of, unplayed_tables
from contests.results import correct_match, record_match, result_of
from contests.running.recording import checking_brackets
from contests.transactions import current_write, writing


def reread(report: Report) -> Report:
    """Call it under the write lock, so that the answer stays true."""
    found = Report.objects.whole().filter(pk=report.pk).first()
    if found is None:
        raise ValidationError(_("This report has been deleted."))
    return found


def check_state(report: Report, *allowed: str) -> None:
    if report.state not in allowed:
        message = _("Nothing was done, since this report is now: %s.")
        raise ValidationError(message % report.get_state_display().lower())


def may_confirm(report: Report, player: Player) -> bool:
    line = report.line_of(player)
    return line is not None and line in report.opponent_lines and not line.player.barred


def start_waiting(report: Report) -> Report:
    """Apply the policy to an account that nobody has answered."""
    report.state, report.due_at, report.disputes, report.match = State.PENDING, None, None, None
    if report.policy == Policy.TRUST and not report.held_because:
        return _rate(report, Consent.TRUSTED)
    # Settled now, or an opponent who joined at the last minute would have no time to look.
    if report.policy == Policy.TIME_OUT and report.opponent_has_login:
        report.due_at = timezone.now() + timedelta(hours=report.category.report_hours)
    report.save()
    return report


def confirm(report: Report, player: Player) -> Report:
    """It is rated, unless it is held for an admin, who then sees that both sides agree."""
    with writing():
        report = reread(report)
        if not may_confirm(report, player):
            raise PermissionDenied
        if report.state == State.ACCEPTED:
            return report
        check_state(report, State.PENDING)
        report.lines.filter(player=player).update(role=Role.AGREED)
        report = reread(report)
        return report if report.held_because else _rate(report, Consent.CONFIRMED)


def withdraw(report: Report, player: Player) -> None:
    with writing():
        report = reread(report)
        if report.reporter != player:
            raise PermissionDenied
        if report.state == State.WITHDRAWN:
            return
        check_state(report, *OPEN)
        _close(report, State.WITHDRAWN)
        release(report.disputes)
        # Of those who objected, the first to give a result now has the report, and the rest go.
        objections = report.objections.open()
        heir = objections.filter(gives_result=True).whole().order_by("pk").first()
        objections.update(state=State.OVERTAKEN)
        if heir:
            start_waiting(heir)


def release(disputed: Report | None) -> None:
    """A report that nobody objects to any longer waits again, with a fresh time-out."""
    if disputed and not disputed.objections.open().exists():
        start_waiting(reread(disputed))


def time_out_reports() -> None:
    """For the worker's sweep. It takes the write lock only if something is due."""
    due = Report.objects.filter(state=State.PENDING, due_at__lte=timezone.now())
    for pk in list(due.order_by("played_at", "pk").values_list("pk", flat=True)):
        # A refused one goes to the admins, who are told why when they accept it.
        with suppress(ValidationError), writing(), timezone.override(Site.load().zone):
            report = due.whole().filter(pk=pk).first()
            if report and report.times_out_at:
                _rate(report, Consent.TIMED_OUT)
        due.filter(pk=pk).update(due_at=None)


def accept(report: Report, *, same_as: Match | None = None) -> Report:
    """An admin takes this account. The others of the same game are rejected.

    With `same_as`, it tells of that match, and corrects it where they differ.
    """
    with writing():
        report = reread(report)
        check_state(report, *OPEN)
        _accounts_with(report).exclude(pk=report.pk).update(state=State.REJECTED)
        if same_as or report.is_correction:
            return _correct(report, same_as.pk if same_as else report.match_id)
        report.match = None
        if not report.gives_result:
            return _close(report, State.ACCEPTED)
        return _rate(report, Consent.ADMIN)


def reject(report: Report) -> None:
    """An admin takes no account of this game. A rated match stays as it is."""
    with writing():
        report = reread(report)
        check_state(report, *OPEN)
        _accounts_with(report).update(state=State.REJECTED)


def _accounts_with(report: Report) -> QuerySet[Report]:
    first = report.disputes_id or report.pk
    return Report.objects.open().filter(Q(pk=first) | Q(disputes=first))


def _close(report: Report, state: State) -> Report:
    report.state, report.due_at = state, None
    report.save()
    return report


def _rate(report: Report, consent: Consent) -> Report:
    result = account_of(report)
    if report.contest:
        seat = seat_of(report, unplayed_tables([report.contest]))
        if seat is None:
            raise ValidationError(_("This table no longer waits for a result."))
        report.match = record_at_table(seat, result, report.played_at)
    elif consent != Consent.ADMIN and (twin := entered_meanwhile(report)):
        # Nothing stored tells one game from a rematch, so an admin says which it was.
        report.match = twin
        return _close(report, State.PENDING)
    else:
        report.match = record_match(result)
    _credit(report, consent)
    return _close(report, State.ACCEPTED)


def entered_meanwhile(report: Report) -> Match | None:
    """A match that may be this report's game, and that its reporter was not asked about."""
    if report.contest_id:
        return None
    result = account_of(report)
    claimed = Report.objects.filter(match=OuterRef("pk"), state=State.ACCEPTED)
    among = Match.objects.filter(~Exists(claimed))
    if report.after:
        entered = Revision.objects.filter(match_id=OuterRef("pk"), action=Action.ENTERED)
        since = Exists(entered.filter(at__gt=report.created_at))
        among = among.filter(Q(played_at__gt=report.after) | since)
    alike = list(matches_like(result, report.played_at, among))
    agreeing = [found for found in alike if agree(result, found[1])]
    return next((match for match, _stored in agreeing or alike), None)


def _correct(report: Report, match_id: int | None) -> Report:
    match = report.match = Match.objects.filter(pk=match_id or 0).first()
    if match is None:
        raise ValidationError(_("That match has been deleted."))
    stored, asked = result_of(match), account_of(report)
    if not report.gives_result:
        with checking_brackets([match.pk], None):
            correct_match(match, replace(stored, status=Match.Status.VOID))
    elif not same_lineup(stored, asked):
        raise ValidationError(_("The match now has other players. Correct it on its own page."))
    elif not agree(asked, stored) or adds_to(asked, stored):
        # In the match's own order, which says who moved first.
        asked = ordered_like(asked, stored)
        correct_match(match, replace(stored, sides=asked.sides, sets=asked.sets))
    _credit(report, Consent.ADMIN)
    return _close(report, State.ACCEPTED)


def _credit(report: Report, consent: Consent) -> None:
    confirmer = report.confirmer
    current_write().reported[report.match_id or 0] = Reported(
        by=report.reporter.pk, confirmer=confirmer.pk if confirmer else None, consent=consent.value
    )


def close_reports_of_lost_tables(contest_id: int) -> None:
    """The organiser's own result, a new pairing or the contest's end overtakes a report."""
    waiting = list(Report.objects.open().filter(contest=contest_id, match=None).whole())
    if waiting and waiting[0].contest:
        unplayed = unplayed_tables([waiting[0].contest])
        lost = [report.pk for report in waiting if seat_of(report, unplayed) is None]
        Report.objects.filter(pk__in=lost).update(state=State.OVERTAKEN)


def close_reports_against_oneself(player: Player) -> None:
    """After a merge, one player may stand twice in a report."""
    lines = ReportedPlayer.objects.filter(player=player).values("report")
    twice = lines.annotate(times=Count("pk")).filter(times__gt=1).values("report")
    Report.objects.open().filter(pk__in=twice).update(state=State.OVERTAKEN)
