"""The fair play queue, each flag's page, and the form that starts a check."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import date
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied, ValidationError
from django.core.validators import MinValueValidator
from django.db.models import Count, QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import URLPattern, path
from django.utils.translation import gettext, ngettext
from django.utils.translation import gettext_lazy as _

from arena_site.pages.charts import Chart, Series, draw_chart
from arena_site.posts.versions import Shown, check_seen
from contests.audit.recording import read_versions
from contests.core.jobs import start_job
from contests.models import Category, Match, Participant, Player, User
from contests.models.matches import GUEST_NAME
from contests.results import EARLIEST_YEAR
from contests.transactions import reading
from ratings import fair_play
from ratings.engine.fair_play import BOOSTING
from ratings.engine.rater import LOSS, WIN
from ratings.engine.tiers import shown, shown_change
from ratings.ledger.points import micros
from ratings.models import Entry, Flag, Scan
from ratings.queries.rating_history import private_history

# What each decision needs, besides the permission to change flags.
DECISIONS = {
    "dismiss": [],
    "reopen": [],
    "void": ["contests.change_match"],
    "restore": ["contests.change_match"],
    "bar": ["contests.change_player"],
    "lift": ["contests.change_player"],
}
# All but voiding, which is of chosen matches, with what is said afterwards.
PLAIN_DECISIONS = {
    "dismiss": (fair_play.dismiss, _("Dismissed. These matches will not raise that flag again.")),
    "reopen": (fair_play.reopen, _("The flag waits for review again.")),
    "restore": (fair_play.restore_matches, _("The matches are restored, and the ratings follow.")),
    "bar": (fair_play.bar_player, _("Barred from the boards.")),
    "lift": (fair_play.lift_bar, _("The bar is lifted.")),
}


def _day(label: Any, help_text: Any) -> forms.DateField:
    return forms.DateField(
        label=label,
        help_text=help_text,
        required=False,
        input_formats=["%Y-%m-%d"],
        error_messages={"invalid": _("Enter a date as YYYY-MM-DD.")},
        validators=[MinValueValidator(date(EARLIEST_YEAR, 1, 1))],
        widget=forms.DateInput({"type": "date"}, "%Y-%m-%d"),
    )


class WindowForm(forms.Form):
    category = forms.ModelChoiceField(
        Category.objects.all(), label=_("Category"), required=False, empty_label=_("All")
    )
    since = _day(_("From"), _("If empty, 30 days before the end."))
    until = _day(_("To"), _("If empty, each category's latest match."))

    def clean(self) -> dict[str, Any]:
        since, until = self.cleaned_data.get("since"), self.cleaned_data.get("until")
        if since and until and since > until:
            raise ValidationError(_("The window ends before it begins."))
        return self.cleaned_data

    def categories(self) -> list[Category]:
        chosen = self.cleaned_data["category"]
        return [chosen] if chosen else list(Category.objects.all())


@dataclass(frozen=True)
class FlaggedMatch:
    """One of a flag's matches, as it stands now."""

    match: Match
    opponents: list[str]
    entry: Entry | None  # None once it is no longer rated
    # Worth voiding unasked: two sides, and not corrected since it was flagged.
    ticked: bool

    @property
    def move(self) -> str:
        if self.entry is None:
            return ""
        before, after = self.entry.rating_before, self.entry.rating
        return f"{shown(after)} ({shown_change(before, after):+d})"


def describe(flag: Flag) -> dict[str, Any]:
    found = Entry.objects.filter(match_id__in=flag.match_ids, player_id=flag.player_id)
    entries = {entry.match_id: entry for entry in found}
    opponents = _opponents(flag)
    suspect = WIN if flag.kind == BOOSTING else LOSS
    rows = []
    for match in Match.objects.filter(pk__in=flag.match_ids).order_by("played_at", "pk"):
        entry = entries.get(match.pk)
        ticked = entry is not None and entry.sides == 2 and entry.outcome == suspect
        rows.append(FlaggedMatch(match, opponents[match.pk], entry, ticked))
    return {
        "flag": flag,
        "evidence": fair_play.evidence(flag),
        "status": fair_play.present_status(flag),
        "stale": fair_play.is_stale(flag),
        "bar_stands": fair_play.bar_stands(flag),
        "still_void": fair_play.still_void(flag),
        "chart": _chart(flag),
        "rows": rows,
        "any_rated": bool(entries),
        "any_crowd": any(entry.sides > 2 for entry in entries.values()),
    }


def _shown(flag: Flag) -> dict[str, Shown]:
    results = read_versions(flag.match_ids)
    rated = sum(version["status"] == Match.Status.PLAYED for version in results.values())
    return {
        "status": Shown(_("The status"), fair_play.present_status(flag)),
        "matches": Shown(_("The number of rated matches"), rated, state=sorted(results.items())),
    }


def _chart(flag: Flag) -> Chart | None:
    """The window and as long again before it, to show what is usual for the player."""
    history = private_history(flag.player_id, flag.category_id)
    since, until = micros(flag.since), micros(flag.until)
    history = history[(history["at"] >= since - (until - since)) & (history["at"] <= until)]
    series = Series(flag.player.name, history)
    return draw_chart([series], flag.category.ledger.tiers, marked=flag.match_ids)


def _opponents(flag: Flag) -> defaultdict[int, list[str]]:
    """By match, for those with two sides."""
    taking_part = Participant.objects.filter(match_id__in=flag.match_ids)
    sizes = taking_part.values("match_id").annotate(sides=Count("side", distinct=True))
    rows = taking_part.filter(match_id__in=sizes.filter(sides=2).values("match_id"))
    own = dict(rows.filter(player_id=flag.player_id).values_list("match_id", "side"))
    names = defaultdict(list)
    for match_id, side, name in rows.order_by("pk").values_list("match_id", "side", "player__name"):
        if side != own.get(match_id):
            names[match_id].append(name or str(GUEST_NAME))
    return names


def latest_scans() -> list[tuple[Scan, bool, list[dict[str, Any]]]]:
    """Each category's latest check, with its unflagged players who had long runs both ways."""
    scans = list(Scan.objects.select_related("category").order_by("category__name"))
    players = Player.objects.in_bulk({row["player_id"] for scan in scans for row in scan.streaks})

    def streaks(scan: Scan) -> list[dict[str, Any]]:
        known = (row for row in scan.streaks if row["player_id"] in players)
        return [{**row, "player": players[row["player_id"]]} for row in known]

    return [(scan, fair_play.is_stale(scan), streaks(scan)) for scan in scans]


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
    list_display = ["player", "kind", "category", "matches", "present_status", "until"]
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

    @admin.display(description=_("status"), ordering="status")
    def present_status(self, flag: Flag) -> str:
        status = fair_play.present_status(flag)
        if flag.status == Flag.Status.WAITING and fair_play.is_stale(flag):
            return gettext("%s (out of date)") % status
        return status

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
            fair_play.scan_job,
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
        stale = check_seen(request, _shown(flag))
        if request.method != "POST":
            title = f"{flag.get_kind_display()}: {flag.player}"
            with reading():
                return self._page(request, "page", title=title, may=may, **describe(flag))
        decision = request.POST.get("decision", "")
        if not may.get(decision):
            raise PermissionDenied
        try:
            if stale:
                raise stale
            message = self._decide(request, flag, decision)
        except ValidationError as error:
            messages.error(request, " ".join(error.messages))
            return redirect(flag)
        self.log_change(request, flag, message)
        messages.success(request, message)
        return redirect("admin:ratings_flag_changelist" if decision == "dismiss" else flag)

    def _decide(self, request: HttpRequest, flag: Flag, decision: str) -> str:
        assert isinstance(request.user, User)
        if decision in PLAIN_DECISIONS:
            carry_out, message = PLAIN_DECISIONS[decision]
            carry_out(flag, request.user)
            return str(message)
        ticked = request.POST.getlist("match")
        chosen = [pk for pk in flag.match_ids if str(pk) in ticked]
        count = fair_play.void_matches(flag, chosen, request.user)
        done = ngettext(
            "Voided %d match. Ratings are replayed as if it had never been played.",
            "Voided %d matches. Ratings are replayed as if they had never been played.",
            count,
        )
        return done % count

    def _page(self, request: HttpRequest, name: str, **context: Any) -> HttpResponse:
        context = {**self.admin_site.each_context(request), "opts": self.opts, **context}
        return TemplateResponse(request, f"admin/ratings/flag/{name}.html", context)
