"""The queue of players' reports: disputes, requests for corrections, and those that wait."""

from collections import defaultdict
from typing import Any, NamedTuple

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied, ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern, path
from django.utils.translation import gettext as _

from arena_site.admin.base import admin_page
from arena_site.admin.links import may, may_see
from arena_site.members.report_lines import ReportLine, report_line, result_text
from arena_site.posts.versions import version_of
from contests.models import Match, Report
from contests.reports.settling import accept, entered_meanwhile, reject
from contests.results import result_of
from contests.transactions import reading, writing

MOST_SHOWN = 100


class Case(NamedTuple):
    """One game, with every open account of it."""

    accounts: list[ReportLine]
    # The match to correct, or one entered meanwhile that may be this game, and what it says now.
    match: Match | None
    stored: str

    @property
    def first(self) -> Report:
        return self.accounts[0].report

    @property
    def version(self) -> str:
        told = [(line.report.pk, line.report.state, line.text) for line in self.accounts]
        return version_of(told, self.stored, self.match and (self.match.pk, self.match.status))


def _games() -> list[list[Report]]:
    games = defaultdict(list)
    for report in Report.objects.open().whole().order_by("pk"):
        games[report.disputes_id or report.pk].append(report)
    return list(games.values())


def _case(reports: list[Report]) -> Case:
    first = reports[0]
    asked_about = Match.objects.filter(pk=first.match_id or 0)
    match = asked_about.first() if first.is_correction else entered_meanwhile(first)
    stored = result_text(result_of(match)) if match else ""
    return Case([report_line(report) for report in reports], match, stored)


@admin.register(Report)
class ReportAdmin(admin.ModelAdmin[Report]):
    """Whoever may see matches sees the queue. Deciding takes the right to enter and change them."""

    def get_urls(self) -> list[URLPattern]:
        return [path("", self.admin_site.admin_view(self.queue), name="contests_report_changelist")]

    def get_model_perms(self, request: HttpRequest) -> dict[str, bool]:
        return {"view": may_see(request, "match")}

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        """No page deletes a report, but it goes with its category or contest."""
        return True

    def queue(self, request: HttpRequest) -> HttpResponse:
        may_decide = may(request, "add_match") and may(request, "change_match")
        if not (may_decide if request.method == "POST" else may_see(request, "match")):
            raise PermissionDenied
        if request.method == "POST":
            try:
                with writing():
                    done = self._decide(request)
                messages.success(request, done)
            except ValidationError as refusal:
                messages.error(request, " ".join(refusal.messages))
            return redirect(request.path)
        with reading():
            games = sorted(_games(), key=lambda reports: not reports[0].needs_admin)
            cases = [_case(reports) for reports in games[:MOST_SHOWN]]
        sections = [
            (_("For you to decide"), [case for case in cases if case.first.needs_admin]),
            (_("Waiting for an opponent"), [case for case in cases if not case.first.needs_admin]),
        ]
        return admin_page(
            self,
            request,
            "report/queue.html",
            title=_("Players’ reports"),
            sections=[section for section in sections if section[1]],
            left_out=len(games) - len(cases),
            may_decide=may_decide,
        )

    def _decide(self, request: HttpRequest) -> str:
        action = next((name for name in ("accept", "same") if name in request.POST), "reject")
        for reports in _games():
            report = next((r for r in reports if str(r.pk) == request.POST.get(action)), None)
            if report and (case := _case(reports)).version == request.POST.get("seen"):
                if action == "reject":
                    reject(report)
                    return _("Rejected. No rating has changed.")
                accept(report, same_as=case.match if action == "same" else None)
                return _("Accepted.")
        raise ValidationError(
            _("This was settled or changed while you had the page open, so nothing was done.")
        )
