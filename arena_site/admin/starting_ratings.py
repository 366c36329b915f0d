"""The ratings that players bring to a category."""

from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, QueryDict
from django.utils.translation import gettext_lazy as _

from arena_site.admin.fields import PlainNumberInput, PlayerField, Typed
from arena_site.admin.replay_reports import ReportingAdmin
from contests.models import StartingRating
from contests.players.search import players_containing


class StartingRatingForm(forms.ModelForm[StartingRating]):
    player = PlayerField(label=_("Player"))

    class Meta:
        model = StartingRating
        fields = ["category", "player", "rating", "deviation", "matches", "established"]
        widgets = {"rating": PlainNumberInput, "deviation": PlainNumberInput}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial["player"] = Typed.of(self.instance.player) if self.instance.pk else None


@admin.register(StartingRating)
class StartingRatingAdmin(ReportingAdmin[StartingRating]):
    """A list of its own, not rows on the category's page, since there may be thousands."""

    form = StartingRatingForm
    list_display = ["player", "category", "rating", "deviation", "matches", "established"]
    list_filter = ["category"]
    list_select_related = ["player", "category"]
    ordering = ["player__search_key", "id"]
    search_fields = ["player__name"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[StartingRating]:
        return super().get_queryset(request).select_related("player", "category")

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[StartingRating], search_term: str
    ) -> tuple[QuerySet[StartingRating], bool]:
        if search_term.strip():
            queryset = queryset.filter(player__in=players_containing(search_term))
        return queryset, False

    def get_changeform_initial_data(self, request: HttpRequest) -> dict[str, Any]:
        filters = QueryDict(request.GET.get("_changelist_filters", ""))
        return {"category": filters.get("category__id__exact")}
