"""The audit trail, from which a match can be restored."""

from typing import Any

from django.contrib import admin, messages
from django.contrib.admin.views.main import ChangeList
from django.core.exceptions import PermissionDenied, ValidationError
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext, ngettext
from django.utils.translation import gettext_lazy as _

from arena_site.admin.base import HistoryAdmin, admin_page
from arena_site.admin.match_actions import checking_later_results, respond_or_ask
from arena_site.admin.replay_reports import note_edited, reporting_replays
from arena_site.posts.versions import Shown, check_seen
from contests.audit.recording import read_versions
from contests.audit.restoring import restore_match
from contests.audit.searching import search_trail
from contests.audit.wording import Wording
from contests.models import Revision

MOST_RESTORED_AT_ONCE = 2000


class WordedChangeList(ChangeList):
    def get_results(self, request: HttpRequest) -> None:
        super().get_results(request)
        wording = Wording(list(self.result_list), brief=True)
        for revision in self.result_list:
            revision.summary = wording.summary(revision)
            revision.who = wording.who(revision)


def _check_seen(request: HttpRequest, revision: Revision) -> ValidationError | None:
    """Restoring takes back every later change, so the page must have known of them."""
    latest = Revision.objects.filter(match_id=revision.match_id or 0).first() or revision
    return check_seen(request, {"latest": Shown(_("The latest change"), latest, state=latest.pk)})


@admin.register(Revision)
class RevisionAdmin(HistoryAdmin[Revision]):
    list_display = ["what", "summary", "who", "at"]
    list_filter = ["action", "at", "user"]
    list_per_page = 50
    show_full_result_count = False
    search_fields = ["match_id"]
    search_help_text = _("A player's name or id, a match's number, or a user's name.")
    actions = ["restore_selected"]

    class Media:
        css = {"all": ["arena/record-admin.css"]}

    def get_changelist(self, request: HttpRequest, **kwargs: Any) -> type[ChangeList]:
        return WordedChangeList

    def changelist_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        with reporting_replays(request):
            title = {"title": gettext("Audit trail")}
            return respond_or_ask(super().changelist_view, request, title)

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Revision], search_term: str
    ) -> tuple[QuerySet[Revision], bool]:
        return search_trail(queryset, search_term), False

    def has_restore_permission(self, request: HttpRequest) -> bool:
        # Bringing back a deleted match enters one.
        return request.user.has_perms(["contests.change_match", "contests.add_match"])

    def show(self, request: HttpRequest, obj: Revision) -> HttpResponse:
        wording, match_id = Wording([obj], brief=False), obj.match_id or 0
        lines, left_out = wording.comparison(obj)
        current = read_versions([match_id]).get(match_id)
        _check_seen(request, obj)
        return admin_page(
            self,
            request,
            "revision/compare.html",
            title=str(obj),
            revision=obj,
            who=wording.who(obj),
            subject=wording.subject(obj),
            lines=lines,
            left_out=left_out,
            exists=current is not None,
            changed_since=current != obj.after,
            restorable=obj.before not in (None, current) and self.has_restore_permission(request),
        )

    def act(self, request: HttpRequest, obj: Revision) -> HttpResponse:
        if not self.has_restore_permission(request):
            raise PermissionDenied
        if stale := _check_seen(request, obj):
            raise stale
        return respond_or_ask(self._restore, request, obj)

    def _restore(self, request: HttpRequest, obj: Revision) -> HttpResponse:
        with reporting_replays(request):
            with checking_later_results(request, [obj.match_id or 0]):
                match = restore_match(obj)
            note_edited(request, [match.pk])
            self.message_user(request, gettext("%s is restored.") % match, messages.SUCCESS)
        return redirect(Revision.objects.filter(match_id=match.pk).latest("pk"))

    @admin.action(
        description=_("Restore the matches as they were before these changes"),
        permissions=["restore"],
    )
    def restore_selected(self, request: HttpRequest, revisions: QuerySet[Revision]) -> None:
        chosen = revisions.filter(before__isnull=False).order_by("-pk")
        try:
            if chosen.count() > MOST_RESTORED_AT_ONCE:
                limit = gettext("Restore at most %d changes at a time.")
                raise ValidationError(limit % MOST_RESTORED_AT_ONCE)
            # Of several changes to one match, the earliest knows how it was before them all.
            earliest = {revision.match_id: revision for revision in chosen}
            with checking_later_results(request, [pk for pk in earliest if pk]):
                for revision in reversed(earliest.values()):
                    restore_match(revision)
        except ValidationError as error:
            reason = " ".join([gettext("Nothing was restored."), *error.messages])
            self.message_user(request, reason, messages.ERROR)
            return
        note_edited(request, filter(None, earliest))
        done = ngettext("%d match is restored.", "%d matches are restored.", len(earliest))
        self.message_user(request, done % len(earliest))

    @admin.display(description=_("change"))
    def what(self, revision: Revision) -> str:
        return str(revision)

    @admin.display(description=_("details"))
    def summary(self, revision: Any) -> str:
        return str(revision.summary)

    @admin.display(description=_("who"))
    def who(self, revision: Any) -> str:
        return str(revision.who)
