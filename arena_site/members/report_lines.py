"""A report in words, for its players and for the admin's queue."""

from typing import NamedTuple

from django.contrib.humanize.templatetags.humanize import ordinal
from django.utils import timezone
from django.utils.html import format_html, format_html_join
from django.utils.translation import gettext as _

from arena_site.pages.formatting import plain_number, when_text
from contests.models import Report
from contests.models.reports import State
from contests.reports.accounts import account_of, in_order
from contests.results import Result, SideResult
from contests.set_scores import shown_sets


class ReportLine(NamedTuple):
    report: Report
    text: str
    detail: str
    status: str


def report_line(report: Report) -> ReportLine:
    text = result_text(account_of(report))
    if not report.gives_result:
        text = format_html(_("Should not count: {result}"), result=text)
    where = report.contest.name if report.contest else report.category.name
    detail = f"{where} · {when_text(timezone.localtime(report.played_at))}"
    return ReportLine(report, text, detail, _status(report))


def result_text(result: Result) -> str:
    """The winner first. Each name is isolated, in case it is written right to left."""
    result = in_order(result, sorted(result.sides, key=lambda side: side.place))
    sides = result.sides
    if len(sides) > 2:
        rows = ((ordinal(side.place), _name(side), _bracketed(_score(side))) for side in sides)
        return format_html_join(", ", "{} {}{}", rows)
    one, other = sides
    drawn = one.place == other.place
    wording = _("{one} drew with {other}") if drawn else _("<b>{one}</b> beat {other}")
    score = "" if None in (one.score, other.score) else f" {_score(one)}–{_score(other)}"
    text = format_html(wording, one=_name(one), other=_name(other))
    return format_html("{}{}{}", text, score, _bracketed(shown_sets(result.sets)))


def _name(side: SideResult) -> str:
    return format_html("<bdi>{}</bdi>", side.name)


def _score(side: SideResult) -> str:
    return "" if side.score is None else plain_number(side.score)


def _bracketed(text: str) -> str:
    return f" ({text})" if text else ""


def _status(report: Report) -> str:
    if report.state in (State.DISPUTED, State.OBJECTION):
        return _("An admin will decide.")
    if report.state != State.PENDING:
        return ""
    if report.held_because:
        return f"{report.held_because} {_('An admin will decide.')}"
    if due := report.times_out_at:
        return _("It counts on %s unless it is disputed.") % when_text(timezone.localtime(due))
    if not report.opponent_has_login:
        return _("No opponent has a login, so an admin will decide.")
    return _("It counts once an opponent confirms it.")
