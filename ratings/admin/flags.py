from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied, ValidationError
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import URLPattern, path
from django.utils.translation import gettext, ngettext
from django.utils.translation import gettext_lazy as _

from contests.jobs import start_job
from contests.models import Player, User
from contests.transactions import reading
from ratings.fair_play import reviewing
from ratings.fair_play.page import describe, latest_scans
from ratings.fair_play.scanning import scan_job
from ratings.fair_play.window_form import WindowForm
from ratings.models.flags import Flag

# What each decision needs, besides the permission to change flags.
DECISIONS = {"dismiss": [], "void": ["contests.change_match"], "bar": ["contests.change_player"]}


class StatusFilter(admin.SimpleListFilter):
    title, parameter_name = _("status"), "status"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        return [("reviewed", _("Reviewed"))]

    def choices(self, changelist: Any) -> Any:
        waiting, *others = super().choices(changelist)
        return [{**waiting, "display": Flag.Status.WAITING.label}, *others]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Flag]) -> QuerySet[Flag]:
        narrow = queryset.exclude if self.value() else queryset.filter
        return narrow(status=Flag.Status.WAITING)


@admin.register(Flag)
class FlagAdmin(admin.ModelAdmin[Flag]):
    list_display = ["player", "kind", "category", "matches", "status", "until"]
    list_filter = [StatusFilter, "kind", "category"]
    actions = None
    show_facets = admin.ShowFacets.NEVER

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def get_queryset(self, request: HttpRequest) -> QuerySet[Flag]:
        flags = super().get_queryset(request).filter(player__in=Player.objects.all())
        return flags.select_related("player", "category")

    def get_urls(self) -> list[URLPattern]:
        check = path("check/", self.admin_site.admin_view(self.check_view), name="fair_play_check")
        return [check, *super().get_urls()]

    @admin.display(description=_("matches"))
    def matches(self, flag: Flag) -> int:
        return len(flag.match_ids)

    def changelist_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        return super().changelist_view(request, {"title": gettext("Fair play")})

    def check_view(self, request: HttpRequest) -> HttpResponse:
        if not self.has_change_permission(request):
            raise PermissionDenied
        assert isinstance(request.user, User)
        form = WindowForm(request.POST if request.method == "POST" else None)
        if not form.is_valid():
            title = gettext("Check for unfair play")
            return self._page(request, "check", title=title, form=form, scans=latest_scans())
        days = (form.cleaned_data["since"], form.cleaned_data["until"])
        job = start_job(
            scan_job,
            title=gettext("Check for unfair play"),
            user=request.user,
            category_ids=[category.pk for category in form.categories()],
            days=[day and day.isoformat() for day in days],
        )
        return redirect(job)

    def change_view(
        self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any
    ) -> HttpResponse:
        if not self.has_view_permission(request):
            raise PermissionDenied
        flag = self.get_object(request, object_id)
        if flag is None:
            raise Http404
        may = {
            decision: self.has_change_permission(request) and request.user.has_perms(needed)
            for decision, needed in DECISIONS.items()
        }
        if request.method != "POST":
            title = f"{flag.get_kind_display()}: {flag.player}"
            with reading():
                return self._page(request, "page", title=title, may=may, **describe(flag))
        decision = request.POST.get("decision", "")
        if not may.get(decision):
            raise PermissionDenied
        try:
            message = self._decide(request, flag, decision)
        except ValidationError as error:
            messages.error(request, " ".join(error.messages))
            return redirect(flag)
        self.log_change(request, flag, message)
        messages.success(request, message)
        return redirect("admin:ratings_flag_changelist" if decision == "dismiss" else flag)

    def _decide(self, request: HttpRequest, flag: Flag, decision: str) -> str:
        assert isinstance(request.user, User)
        if decision == "dismiss":
            reviewing.dismiss(flag, request.user)
            return gettext("Dismissed. These matches will not raise that flag again.")
        if decision == "bar":
            reviewing.bar_player(flag, request.user)
            return gettext("Barred from the boards. Undo it on the player's page.")
        ticked = request.POST.getlist("match")
        chosen = [pk for pk in flag.match_ids if str(pk) in ticked]
        count = reviewing.void_matches(flag, chosen, request.user)
        done = ngettext(
            "Voided %d match. Ratings are replayed as if it had never been played.",
            "Voided %d matches. Ratings are replayed as if they had never been played.",
            count,
        )
        return done % count

    def _page(self, request: HttpRequest, name: str, **context: Any) -> HttpResponse:
        context = {**self.admin_site.each_context(request), "opts": self.opts, **context}
        return TemplateResponse(request, f"admin/ratings/flag/{name}.html", context)
