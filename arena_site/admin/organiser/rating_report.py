"""Downloading a tournament's TRF, which holds its players' birth dates."""

from django.contrib import messages
from django.core.exceptions import PermissionDenied, ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.http import content_disposition_header

from arena_site.admin.organiser.base import first_page
from contests.importing.trf.writing import write_report
from contests.models import Contest
from contests.transactions import reading


def may_download(request: HttpRequest) -> bool:
    sees_players = map(request.user.has_perm, ["contests.view_player", "contests.change_player"])
    return request.user.has_perm("contests.change_contest") and any(sees_players)


def view(request: HttpRequest, contest_id: int) -> HttpResponse:
    if not may_download(request):
        raise PermissionDenied
    with reading():
        contest = get_object_or_404(Contest, pk=contest_id)
        try:
            response = HttpResponse(write_report(contest), "text/plain; charset=utf-8")
        except ValidationError as refusal:
            messages.error(request, " ".join(refusal.messages))
            return redirect(first_page(contest))
    response["Content-Disposition"] = content_disposition_header(True, f"{contest.slug}.trf") or ""
    return response
