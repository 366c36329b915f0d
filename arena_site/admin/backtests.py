"""A category's backtest page, where tuned rules are previewed and adopted."""

from typing import Any, NamedTuple

from django.contrib import admin, messages
from django.contrib.admin.models import CHANGE, LogEntry
from django.core.exceptions import PermissionDenied, ValidationError
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils.translation import gettext as _

from contests.core.jobs import start_job
from contests.models import Category, Player, User
from contests.transactions import reading
from ratings.backtests import (
    accuracy,
    adopt,
    against_current,
    backtest_job,
    changed_settings,
    conclusions,
    is_stale,
    labels,
    recommended,
    restore,
    restored,
    supports_tuned,
)
from ratings.engine.backtest import COIN_FLIP
from ratings.engine.rules import load_rules
from ratings.models import Backtest

# The plot's square, in the units of calibration.html: forecasts of 50-100%, results of 0-100%.
LEFT, TOP, WIDTH, HEIGHT = 50, 10, 290, 240
# A dot from fewer pairs would be mostly noise.
FEWEST_PAIRS = 5


class Dot(NamedTuple):
    x: int
    y: int
    forecast: str
    actual: str
    pairs: int


def describe(category: Category) -> dict[str, Any]:
    rules, adoption = category.rules.as_rules(), category.adoptions.last()
    context: dict[str, Any] = {"category": category, "floors": rules.floors, "adoption": adoption}
    if adoption:
        context["restored_settings"] = changed_settings(rules, restored(rules, adoption))
    backtest = Backtest.objects.filter(category=category).first()
    if backtest is None:
        return context

    tested, tuned = load_rules(backtest.current_rules), load_rules(backtest.tuned_rules)
    entries, rows = backtest.report["entries"], backtest.preview["rows"]
    players = Player.objects.in_bulk([row["player_id"] for row in rows])
    names = labels(backtest)
    verdict, *notes = conclusions(backtest)
    return {
        **context,
        "backtest": backtest,
        "verdict": verdict,
        "notes": notes,
        "recommended": recommended(backtest),
        "coin_flip": COIN_FLIP,
        "entries": [
            {
                **entry,
                "label": names[entry["name"]],
                "accuracy": accuracy(entry),
                "against_current": against_current(entry),
            }
            for entry in entries
        ],
        "curves": {entry["name"]: _dots(entry["calibration"]) for entry in entries[-2:]},
        "adopted": rules == tuned != tested,
        "outdated": rules not in (tested, tuned),
        "stale": is_stale(backtest),
        "settings": changed_settings(tested, tuned) if rules == tested else [],
        "supported": supports_tuned(backtest),
        "loses_floors": tested.floors and not tuned.floors,
        "board": [
            {**row, "player": players[row["player_id"]]}
            for row in rows
            if row["player_id"] in players
        ],
    }


def _dots(bins: list[list[Any]]) -> list[Dot]:
    return [
        Dot(
            round(LEFT + WIDTH * (2 * forecast - 1)),
            round(TOP + HEIGHT * (1 - actual)),
            f"{forecast:.0%}",
            f"{actual:.0%}",
            pairs,
        )
        for forecast, actual, pairs in bins
        if pairs >= FEWEST_PAIRS
    ]


@admin.register(Backtest)
class BacktestAdmin(admin.ModelAdmin[Backtest]):
    """One page for each category, whether or not it has been backtested."""

    def has_module_permission(self, request: HttpRequest) -> bool:
        return self.has_view_permission(request)

    def has_view_permission(self, request: HttpRequest, obj: Backtest | None = None) -> bool:
        return request.user.has_perm("contests.view_category") or self.may_tune(request)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Backtest | None = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Backtest | None = None) -> bool:
        # Deleting a category takes its backtest along.
        return request.user.has_perm("contests.delete_category")

    def may_tune(self, request: HttpRequest) -> bool:
        return request.user.has_perm("contests.change_category")

    def changelist_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        if not self.has_view_permission(request):
            raise PermissionDenied
        categories = Category.objects.values("pk", "name", "backtest__finished_at")
        return self._page(request, "list", title=_("Backtests"), categories=categories)

    def change_view(
        self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any
    ) -> HttpResponse:
        allowed = self.may_tune if request.method == "POST" else self.has_view_permission
        if not allowed(request):
            raise PermissionDenied
        category = Category.objects.filter(pk=_number(object_id)).first()
        if category is None:
            raise Http404
        if request.method == "POST":
            try:
                return self._act(request, category)
            except ValidationError as error:
                messages.error(request, " ".join(error.messages))
                return redirect(request.path)
        with reading():
            context = describe(category)
        title = _("Backtest and tune: %s") % category
        return self._page(request, "page", title=title, may_tune=self.may_tune(request), **context)

    def _act(self, request: HttpRequest, category: Category) -> HttpResponse:
        assert isinstance(request.user, User)
        if "adopt" in request.POST:
            adopt(category, request.POST["adopt"], previewed="unpreviewed" not in request.POST)
            self._done(request, category, _("Adopted the tuned rules. The ratings follow."))
        elif "restore" in request.POST:
            restore(category, _number(request.POST["restore"]))
            self._done(request, category, _("Restored the old rules. The ratings follow."))
        else:
            return redirect(
                start_job(
                    backtest_job,
                    title=_("Backtest and tune %s") % category,
                    user=request.user,
                    key=f"backtest:{category.pk}:{request.user.pk}",
                    category_id=category.pk,
                    keep_floors="keep_floors" in request.POST,
                )
            )
        return redirect(request.path)

    def _done(self, request: HttpRequest, category: Category, message: str) -> None:
        assert isinstance(request.user, User)
        LogEntry.objects.log_actions(
            request.user.pk, Category.objects.filter(pk=category.pk), CHANGE, message
        )
        messages.success(request, message)

    def _page(self, request: HttpRequest, name: str, **context: Any) -> HttpResponse:
        context = {**self.admin_site.each_context(request), "opts": self.opts, **context}
        return TemplateResponse(request, f"admin/ratings/backtest/{name}.html", context)


def _number(text: str) -> int:
    return int(text) if text.isdecimal() and len(text) < 19 else 0
